//! Swift's syntax, with operators grouped by precedence and the compiler's sugar written out.

use std::sync::Arc;

use locktwo_harness::program::{Literal, Name, Ownership, Span};

/// A type as it is written. `[T]` and `[K: V]` are named.
#[derive(Clone, Debug, Default)]
pub(super) enum Type {
    /// Not written, or not understood.
    #[default]
    Inferred,
    /// A dotted path and its generic arguments.
    Named(Vec<Name>, Vec<Type>),
    Optional(Box<Type>),
    /// `T!`.
    Unwrapped(Box<Type>),
    Tuple(Vec<(Option<Name>, Type)>),
    Function(Vec<Type>, Box<Type>),
    Inout(Box<Type>),
    /// The type of a property, for a parameter of a memberwise initialiser.
    OfProperty(Name),
}

impl Type {
    pub(super) const VOID: Self = Self::Tuple(Vec::new());

    /// A type of the standard library, whatever the program declares under that name.
    pub(super) fn standard(name: &str, arguments: Vec<Type>) -> Self {
        Self::Named(vec!["Swift".into(), name.into()], arguments)
    }
}

#[derive(Debug)]
pub(super) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum ExprKind {
    Literal(Literal),
    Interpolation(Vec<Expr>),
    /// An identifier, `self`, `super`, `_`, `$0` or an operator.
    Name(Name),
    Type(Type),
    /// `.name`.
    Implicit(Name),
    Member(Box<Expr>, Name),
    Call(Box<Expr>, Vec<Argument>),
    Subscript(Box<Expr>, Vec<Argument>),
    /// Postfix `!`.
    Unwrap(Box<Expr>),
    /// Postfix `?`, which leaves the enclosing [`ExprKind::Chain`] on nil.
    Bind(Box<Expr>),
    Chain(Box<Expr>),
    Prefix(Name, Box<Expr>),
    /// Assignments too. A one-sided range has the extreme `Int` for its other side.
    Infix(Name, Box<Expr>, Box<Expr>),
    Ternary(Box<Expr>, Box<Expr>, Box<Expr>),
    Cast(Cast, Box<Expr>, Type),
    /// `try?`, or `try!` if forced. A plain `try` leaves no trace.
    Try {
        forced: bool,
        body: Box<Expr>,
    },
    Tuple(Vec<Argument>),
    Array(Vec<Expr>),
    Dictionary(Vec<(Expr, Expr)>),
    Closure(Box<Closure>),
    /// `#selector`, with the method's base name.
    Selector(Name),
    /// An initial value that a synthesized declaration also uses.
    Shared(Arc<Expr>),
    Unsupported(Name),
}

impl ExprKind {
    pub(super) fn at(self, span: Span) -> Expr {
        Expr { kind: self, span }
    }
}

impl Expr {
    pub(super) fn name(name: impl Into<Name>, span: Span) -> Self {
        ExprKind::Name(name.into()).at(span)
    }

    pub(super) fn member(self, name: impl Into<Name>) -> Self {
        let span = self.span;
        ExprKind::Member(Box::new(self), name.into()).at(span)
    }

    pub(super) fn call(self, arguments: Vec<Argument>) -> Self {
        let span = self.span;
        ExprKind::Call(Box::new(self), arguments).at(span)
    }

    pub(super) fn infix(self, operator: impl Into<Name>, right: Expr) -> Self {
        let span = self.span;
        ExprKind::Infix(operator.into(), Box::new(self), Box::new(right)).at(span)
    }

    pub(super) fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it starts with `.name`.
    pub(super) fn is_implicit(&self) -> bool {
        match &self.kind {
            ExprKind::Member(base, _) | ExprKind::Call(base, _) => base.is_implicit(),
            kind => matches!(kind, ExprKind::Implicit(_)),
        }
    }

    pub(super) fn is_integer(&self) -> bool {
        match &self.kind {
            ExprKind::Prefix(_, inner) => inner.is_integer(),
            kind => matches!(kind, ExprKind::Literal(Literal::Int(_))),
        }
    }

    pub(super) fn is_assignment(&self) -> bool {
        match &self.kind {
            ExprKind::Chain(inner) => inner.is_assignment(),
            kind => matches!(kind, ExprKind::Infix(operator, ..) if operator == "="),
        }
    }

    /// Whether the place where it stands can change its type.
    pub(super) fn takes_type_from_context(&self) -> bool {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Array(_) | ExprKind::Dictionary(_) => true,
            ExprKind::Closure(_) => true,
            ExprKind::Infix(_, left, _) => left.is_implicit(),
            ExprKind::Name(name) => name.starts_with(|it: char| "<>+-*/".contains(it)),
            _ => self.is_implicit() || self.is_integer(),
        }
    }

    /// The type that a callee such as `[Int]` spells.
    pub(super) fn as_collection_type(&self) -> Option<Type> {
        matches!(self.kind, ExprKind::Array(_) | ExprKind::Dictionary(_)).then(|| self.as_type())?
    }

    /// The type that this spells, as `[String: Int]` does in `[String: Int]()`.
    pub(super) fn as_type(&self) -> Option<Type> {
        Some(match &self.kind {
            ExprKind::Type(ty) => ty.clone(),
            ExprKind::Name(name) => Type::Named(vec![name.clone()], Vec::new()),
            ExprKind::Member(outer, name) => match outer.as_type()? {
                Type::Named(path, _) => Type::Named([path, vec![name.clone()]].concat(), vec![]),
                _ => return None,
            },
            ExprKind::Chain(inner) => inner.as_type()?,
            ExprKind::Bind(inner) => Type::Optional(Box::new(inner.as_type()?)),
            ExprKind::Array(items) if items.len() == 1 => {
                Type::standard("Array", vec![items[0].as_type()?])
            }
            ExprKind::Dictionary(items) if items.len() == 1 => {
                Type::standard("Dictionary", vec![items[0].0.as_type()?, items[0].1.as_type()?])
            }
            ExprKind::Tuple(items) if items.len() == 1 => items[0].value.as_type()?,
            ExprKind::Tuple(items) => {
                let item = |item: &Argument| Some((item.label.clone(), item.value.as_type()?));
                Type::Tuple(items.iter().map(item).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cast {
    Is,
    As,
    Conditional,
    Forced,
}

#[derive(Debug)]
pub(super) struct Argument {
    pub label: Option<Name>,
    pub value: Expr,
    /// Whether it is a closure after the parentheses.
    pub trailing: bool,
}

impl Argument {
    pub(super) fn new(label: Option<Name>, value: Expr) -> Self {
        Self { label, value, trailing: false }
    }
}

#[derive(Debug, Default)]
pub(super) struct Closure {
    pub captures: Vec<(Name, Ownership, Expr)>,
    /// As declared, or `$0` up to the highest that the body uses.
    pub parameters: Vec<(Name, Type)>,
    pub returns: Type,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub(super) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        Self { span: expr.span, kind: StmtKind::Expr(expr) }
    }
}

#[derive(Debug)]
pub(super) enum StmtKind {
    Expr(Expr),
    Declaration(Declaration),
    /// `let (a, b) = …` or `let _ = …`.
    Destructure(Pattern, Expr),
    If(Vec<Condition>, Vec<Stmt>, Vec<Stmt>),
    Guard(Vec<Condition>, Vec<Stmt>),
    While(Vec<Condition>, Vec<Stmt>),
    Repeat(Vec<Stmt>, Vec<Condition>),
    /// The sequence, and the arm that each element is tried against.
    For(Expr, Box<Arm>),
    Switch(Expr, Vec<Arm>),
    Do(Vec<Stmt>, Vec<Arm>),
    Labelled(Name, Box<Stmt>),
    Defer(Vec<Stmt>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Fallthrough,
    Return(Option<Expr>),
    Throw(Expr),
}

/// A `case` or a `catch`: patterns, each with its `where`, and what runs if one matches.
#[derive(Debug)]
pub(super) struct Arm {
    pub patterns: Vec<(Pattern, Option<Expr>)>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub(super) enum Condition {
    Test(Expr),
    /// `case pattern = value`. `let x = value` is `case let x? = value`.
    Match(Pattern, Expr),
}

#[derive(Debug)]
pub(super) enum Pattern {
    Wildcard,
    Bind { name: Name, mutable: bool },
    Tuple(Vec<Pattern>),
    Some(Box<Pattern>),
    Case(Type, Name, Vec<Pattern>),
    Cast(Box<Pattern>, Type),
    Equal(Expr),
}

#[derive(Clone, Debug)]
pub(super) enum Declaration {
    Type(Arc<Nominal>),
    Alias(Name, Type),
    Variable(Arc<Variable>),
    Function(Arc<Function>),
    Case(Arc<Case>),
}

/// The keywords and attributes before a declaration, without `@`.
#[derive(Clone, Debug, Default)]
pub(super) struct Modifiers(pub Vec<Name>);

impl Modifiers {
    pub(super) fn has(&self, word: &str) -> bool {
        self.0.iter().any(|modifier| modifier == word)
    }

    pub(super) fn is_static(&self) -> bool {
        self.has("static") || self.has("class")
    }

    pub(super) fn ownership(&self) -> Ownership {
        if self.has("weak") {
            Ownership::Weak
        } else if self.has("unowned") || self.has("unowned(safe)") {
            Ownership::Unowned
        } else if self.has("unowned(unsafe)") {
            Ownership::Unretained
        } else {
            Ownership::Strong
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NominalKind {
    Class,
    Struct,
    Enum,
    Protocol,
    Extension,
}

#[derive(Debug)]
pub(super) struct Nominal {
    pub kind: NominalKind,
    /// Longer than one name only for an extension.
    pub path: Vec<Name>,
    pub modifiers: Modifiers,
    /// For a protocol, its associated types.
    pub generics: Vec<Name>,
    pub inherits: Vec<Type>,
    pub members: Vec<Declaration>,
    pub span: Span,
}

/// A getter, a setter or an observer.
#[derive(Debug)]
pub(super) struct Accessor {
    /// `newValue`, `oldValue` or what stands for them. None if the body cannot mention it.
    pub parameter: Option<Name>,
    pub modifiers: Modifiers,
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Debug, Default)]
pub(super) struct Accessors {
    pub get: Option<Accessor>,
    pub set: Option<Accessor>,
    pub will_set: Option<Accessor>,
    pub did_set: Option<Accessor>,
}

#[derive(Debug, Default)]
pub(super) struct Variable {
    pub name: Name,
    pub modifiers: Modifiers,
    pub mutable: bool,
    pub ty: Type,
    pub value: Option<Arc<Expr>>,
    pub accessors: Accessors,
    /// If it has a property wrapper: what makes the wrapper from `wrappedValue`.
    pub wrapper: Option<Expr>,
    pub span: Span,
}

impl Variable {
    pub(super) fn is_observed(&self) -> bool {
        self.accessors.will_set.is_some() || self.accessors.did_set.is_some()
    }

    pub(super) fn is_stored(&self) -> bool {
        self.accessors.get.is_none() && !self.modifiers.has("override")
    }

    pub(super) fn is_lazy(&self) -> bool {
        self.modifiers.has("lazy")
    }

    /// Whether reading and writing it run none of the program's code.
    pub(super) fn is_plain(&self) -> bool {
        self.is_stored() && !self.is_observed() && !self.is_lazy()
    }

    pub(super) fn is_settable(&self) -> bool {
        self.mutable && (self.accessors.get.is_none() || self.accessors.set.is_some())
    }
}

/// A function, or one named `init`, `deinit` or `subscript`.
#[derive(Debug, Default)]
pub(super) struct Function {
    pub name: Name,
    pub modifiers: Modifiers,
    pub generics: Vec<Name>,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    /// `init?`.
    pub failable: bool,
    /// For an initialiser: whether it calls `self.init`.
    pub delegates: bool,
    /// For an initialiser: whether it calls `super.init`.
    pub calls_super: bool,
    pub body: Vec<Stmt>,
    /// For a subscript.
    pub accessors: Accessors,
    /// Its parameters' and result's types as written, which tell overloads apart.
    pub written_types: String,
    pub span: Span,
}

impl Function {
    /// Such as `pay(_:to:)`.
    pub(super) fn full_name(&self) -> Name {
        full_name(&self.name, self.parameters.iter().map(|parameter| &parameter.label))
    }
}

/// `base(label:_:)`.
pub(super) fn full_name<'a>(base: &str, labels: impl Iterator<Item = &'a Option<Name>>) -> Name {
    let labels = labels.flat_map(|label| [label.as_deref().unwrap_or("_"), ":"]);
    [base, "("].into_iter().chain(labels).chain([")"]).collect()
}

#[derive(Debug, Default)]
pub(super) struct Parameter {
    pub label: Option<Name>,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Arc<Expr>>,
    pub variadic: bool,
    pub autoclosure: bool,
}

#[derive(Debug)]
pub(super) struct Case {
    pub name: Name,
    pub payload: Vec<Parameter>,
    /// Its raw value as written.
    pub raw: Option<String>,
}
