//! Names in a body: locals, what blocks capture, ivars, globals and constants.

use locktwo_harness::program::{
    Capture, ClassId, Expr, Function, GlobalId, Label, Literal, LocalId, Name, Span, Stmt,
    StmtKind, Type, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::syntax::Node;
use crate::ErrorKind;
use crate::objc::declarations::Declarator;
use crate::objc::symbols::{Symbol, Symbols};
use crate::objc::token::{Cursor, Result, Token};
use crate::objc::types::{CType, Form};

/// The method's own `self`, which ivars and `super` mean even where a local called `self` hides it.
const RECEIVER: &str = "self of the method";

/// How the names of the system's string constants end.
const STRING_CONSTANTS: [&str; 7] =
    ["Key", "Notification", "Exception", "Domain", "Mode", "Modes", "AttributeName"];

#[derive(Clone, Debug)]
pub(super) enum Binding {
    Local {
        /// How many blocks deep it is declared.
        frame: usize,
        id: LocalId,
        ty: CType,
        /// `__block`.
        by_reference: bool,
    },
    Static(GlobalId, CType),
}

pub(super) type Scope = FxHashMap<Name, Binding>;

/// A function or a block that is being lowered.
pub(super) struct Frame {
    pub function: Function,
    /// What `break` and `continue` mean here.
    pub exits: (Option<Label>, Option<Label>),
    pub captures: Vec<Capture>,
    /// The block's local for each local of the frame around it.
    captured: FxHashMap<LocalId, LocalId>,
    /// What the frame around it does just before it makes the block.
    prologue: Vec<Stmt>,
}

impl Frame {
    pub(super) fn new(function: Function) -> Self {
        let (exits, captures, captured, prologue) = Default::default();
        Self { function, exits, captures, captured, prologue }
    }

    fn capture(&mut self, around: &mut Frame, local: LocalId, by_reference: bool) -> LocalId {
        *self.captured.entry(local).or_insert_with(|| {
            let variable = around.function.locals[local.0 as usize].clone();
            let mut outer = local;
            // It is in a box only because its address is taken, and the block is due a copy.
            if variable.shared && !by_reference {
                outer = around.function.add_local(variable.clone());
                let kind = StmtKind::Declare(outer, Some(Expr::Local(local)));
                self.prologue.push(Stmt { kind, span: self.function.span });
            }
            let inner = self.function.add_local(variable);
            self.captures.push(Capture { outer, inner });
            inner
        })
    }
}

/// The tokens of `objc_copyStruct(&host->_a,`.
const COPY_PREFIX: usize = 7;

/// The variables whose addresses `tokens` may take.
pub(super) fn addressed(tokens: &[Token]) -> FxHashSet<Name> {
    let operand = |(at, _): (usize, &Token)| {
        let mut rest = tokens[at + 1..].iter().skip_while(|token| token.is("("));
        let name = rest.next().filter(|name| name.is_word())?;
        (!rest.next()?.is("->")).then(|| name.text.clone())
    };
    let is_prefix = |at: usize| at == 0 || !tokens[at - 1].is_word() || tokens[at - 1].is("return");
    // A direct copy keeps no pointer, so its local stays on the stack, as a generated plan's does.
    let is_copied = |at: usize| {
        let before = tokens[..at].iter().rev().take(COPY_PREFIX);
        let callee = before.skip_while(|token| !token.is_any(&["(", ")"])).nth(1);
        callee.is_some_and(|callee| super::direct::copy_entry(&callee.text).is_some())
    };
    tokens
        .iter()
        .enumerate()
        .filter(|&(at, it)| it.is("&") && is_prefix(at) && !is_copied(at))
        .filter_map(operand)
        .collect()
}

/// The declared type of the variable `name`.
pub(super) fn type_of(
    name: &Name,
    scopes: &[Scope],
    ancestry: &[ClassId],
    symbols: &Symbols,
    file: u32,
) -> Option<CType> {
    if let Some(Binding::Local { ty, .. } | Binding::Static(_, ty)) = find(scopes, name) {
        return Some(ty.clone());
    }
    ivar(name, ancestry, symbols).or_else(|| match symbols.find(name, file)? {
        Symbol::Global(_, ty) => Some(ty.clone()),
        Symbol::Function(_) => None,
    })
}

fn find<'s>(scopes: &'s [Scope], name: &str) -> Option<&'s Binding> {
    scopes.iter().rev().find_map(|scope| scope.get(name))
}

fn ivar(name: &Name, ancestry: &[ClassId], symbols: &Symbols) -> Option<CType> {
    ancestry.iter().find_map(|&class| symbols.ivars.get(&(class, name.clone())).cloned())
}

impl Lowerer<'_> {
    /// Runs `lower` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = lower(self);
        self.scopes.pop();
        result
    }

    /// Runs `lower` in `function`, which is written inside the present one.
    pub(super) fn within<T>(
        &mut self,
        function: Function,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (Frame, T) {
        self.outer_frames.push(std::mem::replace(&mut self.frame, Frame::new(function)));
        let result = self.scoped(lower);
        let around = self.outer_frames.pop().expect("it was pushed above");
        (std::mem::replace(&mut self.frame, around), result)
    }

    pub(super) fn bind(&mut self, name: Name, binding: Binding) {
        self.scopes.last_mut().expect("a function's own scope is never left").insert(name, binding);
    }

    pub(super) fn declare(&mut self, declarator: &Declarator, by_reference: bool) -> LocalId {
        let (name, ty) = (declarator.name(), declarator.ty.clone());
        let in_memory =
            matches!(ty.form, Form::Array | Form::Atomic) || self.addressed.contains(&name);
        let variable = Variable { shared: by_reference || in_memory, ..declarator.variable() };
        let id = self.frame.function.add_local(variable);
        self.bind(name, Binding::Local { frame: self.outer_frames.len(), id, ty, by_reference });
        id
    }

    pub(super) fn declare_self(&mut self, ty: CType, span: Span) {
        let id = self.frame.function.add_local(ty.variable("self".into(), span));
        let binding = Binding::Local { frame: 0, id, ty, by_reference: false };
        self.bind(RECEIVER.into(), binding.clone());
        self.bind("self".into(), binding);
    }

    pub(super) fn declare_parameters(&mut self, parameters: &[Declarator]) {
        parameters.iter().for_each(|parameter| _ = self.declare(parameter, false));
        self.frame.function.parameters = self.frame.function.locals.len();
    }

    /// A local that the source does not name.
    pub(super) fn temporary(&mut self, name: &str) -> LocalId {
        self.frame.function.add_local(Variable::new(name, Type::Any))
    }

    /// The classes whose ivars can be named here.
    pub(super) fn ancestry(&self) -> Vec<ClassId> {
        let class = self.frame.function.class;
        let class = class.filter(|_| self.method.as_ref().is_some_and(|it| !it.is_class_method));
        class.into_iter().flat_map(|class| self.program.ancestry(class)).collect()
    }

    pub(super) fn type_of(&self, name: &Name) -> Option<CType> {
        type_of(name, &self.scopes, &self.ancestry(), self.symbols, self.frame.function.span.file)
    }

    /// A local or a static. Each block between here and a local's declaration captures it.
    fn variable(&mut self, name: &str) -> Option<Expr> {
        match *find(&self.scopes, name)? {
            Binding::Static(global, _) => Some(Expr::Global(global)),
            Binding::Local { frame, mut id, by_reference, .. } => {
                let mut frames = self.outer_frames.iter_mut().chain([&mut self.frame]).skip(frame);
                let mut around = frames.next()?;
                for block in frames {
                    id = block.capture(around, id, by_reference);
                    around = block;
                }
                Some(Expr::Local(id))
            }
        }
    }

    /// The method's `self`, if this is in a method.
    pub(super) fn receiver(&mut self) -> Option<Expr> {
        self.variable(RECEIVER)
    }

    /// What the program declares `name` to be.
    pub(super) fn declared(&mut self, name: &Token) -> Result<Option<Expr>> {
        let text = &name.text;
        if let Some(CType { form: Form::Opaque(what), .. }) = self.type_of(text) {
            return Err(name.fault(ErrorKind::Unsupported(format!("`{text}`, which is {what}"))));
        }
        if let Some(variable) = self.variable(text) {
            return Ok(Some(variable));
        }
        if ivar(text, &self.ancestry(), self.symbols).is_some() {
            return Ok(self.receiver().map(|receiver| receiver.field(text.clone())));
        }
        Ok(match self.symbols.find(text, name.span.file) {
            Some(Symbol::Global(global, _)) => Some(Expr::Global(*global)),
            Some(Symbol::Function(function)) => Some(Expr::Block(*function, Vec::new())),
            None => match self.symbols.classes.get(text) {
                Some(&class) => Some(Expr::Class(class)),
                None => self.types.constants.get(text).copied().map(Expr::int),
            },
        })
    }

    /// A name as a value.
    pub(super) fn identifier(&mut self, name: &Token) -> Result<Expr> {
        if let Some(declared) = self.declared(name)? {
            return Ok(declared);
        }
        let function = self.outer_frames.first().unwrap_or(&self.frame).function.name.clone();
        let is_foreign = name.text.contains(char::is_uppercase) && !name.text.starts_with('_')
            || name.is("errno")
            || self.symbols.externs.contains(&name.text);
        Ok(match (&*name.text, &self.method) {
            ("nil" | "Nil" | "NULL" | "nullptr", _) => Expr::NIL,
            ("true" | "false", _) => Expr::int(name.is("true").into()),
            ("_cmd", Some(method)) => Expr::Literal(Literal::Selector(method.selector.clone())),
            ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" | "__FILE__", _) => {
                Expr::text(function)
            }
            ("stdout" | "stderr", _) => Expr::text(name.text.clone()),
            // Only the identity of such a string matters to most programs.
            (text, _) if is_foreign && STRING_CONSTANTS.iter().any(|end| text.ends_with(end)) => {
                Expr::text(text)
            }
            _ if is_foreign => self.unknown(name.text.clone()),
            (text, _) => return Err(name.invalid(format!("`{text}` is not declared"))),
        })
    }

    /// A block literal.
    pub(super) fn block(&mut self, node: Node) -> Result<Expr> {
        let body = node.children().pop().ok_or_else(|| super::outside_subset(node))?;
        let tokens = node.tokens();
        let heading = tokens.get(1..tokens.len() - body.tokens().len()).unwrap_or_default();
        let mut heading = Cursor::new(heading, node.start());
        let result = heading.until(&["("]);
        let (returns, parameters) = self.read(|reader| {
            let returns = (!result.is_empty()).then(|| reader.parameter(result)).transpose()?;
            let parameters = heading.group("(").map(|list| reader.parameters(list)).transpose()?;
            Ok((returns.map(|it| it.ty.ty).unwrap_or_default(), parameters.unwrap_or_default()))
        })?;

        let Function { name, language, class, .. } =
            &self.outer_frames.first().unwrap_or(&self.frame).function;
        let block = Function {
            name: format!("block in {name}").into(),
            language: *language,
            class: *class,
            returns,
            span: node.start().span,
            ..Function::default()
        };
        let (Frame { function, captures, prologue, .. }, body) = self.within(block, |this| {
            this.declare_parameters(&parameters);
            this.branch(body)
        });
        let block =
            Expr::Block(self.program.add_function(Function { body: body?, ..function }), captures);
        Ok(if prologue.is_empty() { block } else { Expr::Sequence(prologue, Box::new(block)) })
    }
}
