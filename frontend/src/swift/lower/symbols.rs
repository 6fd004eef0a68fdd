//! The table of declared types and their members.

use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use locktwo_harness::program::{ClassId, Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::types::Ty;
use crate::swift::ast::{self, Declaration, NominalKind};
use crate::{ErrorKind, MAX_NESTING};

/// A declared type, or one of the two modules, whose static members are the globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(usize);

impl TypeId {
    const PRELUDE: Self = Self(0);
    pub(super) const PROGRAM: Self = Self(1);

    pub(super) fn is_module(self) -> bool {
        matches!(self, Self::PRELUDE | Self::PROGRAM)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MemberId(usize);

/// Where code is written, which decides the names that it sees.
#[derive(Clone, Debug)]
pub(super) struct Context {
    pub owner: TypeId,
    /// The prelude sees nothing of the program.
    pub prelude: bool,
    /// The generic parameters of the functions around it.
    pub generics: Vec<Name>,
}

impl Context {
    pub(super) const PRELUDE: Self =
        Self { owner: TypeId::PRELUDE, prelude: true, generics: Vec::new() };
    pub(super) const PROGRAM: Self =
        Self { owner: TypeId::PROGRAM, prelude: false, generics: Vec::new() };
}

/// What the name of a type stands for.
#[derive(Clone, Debug)]
pub(super) enum TypeName {
    Declared(TypeId),
    /// A `typealias`, until its first use.
    Alias(ast::Type, Context),
    Resolved(Ty),
}

#[derive(Debug)]
pub(super) struct Nominal {
    /// With the names of the types around it.
    pub name: Name,
    pub kind: NominalKind,
    /// Whether its values come from the interpreter's library, so that it has no class.
    pub builtin: bool,
    pub prelude: bool,
    /// Whether it is an actor's, so that no two threads reach its properties at once.
    pub isolated: bool,
    pub parent: TypeId,
    pub generics: Vec<Name>,
    /// The superclass and protocols that it and its extensions name.
    pub inherits: Vec<Ty>,
    /// Itself, its superclasses and then its protocols: the order in which members are found.
    pub lineage: Vec<TypeId>,
    pub members: Vec<Rc<Member>>,
    members_by_name: FxHashMap<Name, Vec<Rc<Member>>>,
    pub types: FxHashMap<Name, TypeName>,
    pub class: Option<ClassId>,
    pub span: Span,
}

impl Nominal {
    /// Whether the program, not the prelude or the system, declares it with instances.
    pub(super) fn is_own(&self) -> bool {
        !self.prelude && !self.builtin && self.kind != NominalKind::Protocol
    }
}

/// A variable, a function or an enum case.
#[derive(Debug)]
pub(super) struct Member {
    pub id: MemberId,
    pub name: Name,
    pub owner: TypeId,
    pub declaration: Declaration,
    pub context: Context,
    pub is_static: bool,
    /// Whether a protocol only asks for it.
    pub is_requirement: bool,
}

impl Member {
    pub(super) fn variable(&self) -> Option<&Arc<ast::Variable>> {
        if let Declaration::Variable(variable) = &self.declaration { Some(variable) } else { None }
    }

    pub(super) fn function(&self) -> Option<&Arc<ast::Function>> {
        if let Declaration::Function(function) = &self.declaration { Some(function) } else { None }
    }

    pub(super) fn is_case(&self) -> bool {
        matches!(self.declaration, Declaration::Case(_))
    }

    /// What a value of this case holds as its tag: `idle`, or `failed(code:)`.
    pub(super) fn case_name(&self) -> Name {
        match self.parameters() {
            [] => self.name.clone(),
            payload => ast::full_name(&self.name, payload.iter().map(|value| &value.label)),
        }
    }

    pub(super) fn parameters(&self) -> &[ast::Parameter] {
        match &self.declaration {
            Declaration::Function(function) => &function.parameters,
            Declaration::Case(case) => &case.payload,
            _ => &[],
        }
    }

    pub(super) fn accessors(&self) -> Option<&ast::Accessors> {
        let of_variable = self.variable().map(|it| &it.accessors);
        of_variable.or(self.function().map(|it| &it.accessors))
    }

    pub(super) fn has(&self, modifier: &str) -> bool {
        let of_variable = self.variable().map(|it| &it.modifiers);
        of_variable.or(self.function().map(|it| &it.modifiers)).is_some_and(|it| it.has(modifier))
    }

    pub(super) fn span(&self) -> Span {
        self.variable().map(|it| it.span).or(self.function().map(|it| it.span)).unwrap_or_default()
    }

    pub(super) fn is_stored(&self) -> bool {
        !self.is_requirement && self.variable().is_some_and(|it| it.is_stored())
    }
}

#[derive(Debug, Default)]
pub(super) struct Symbols {
    types: Vec<Nominal>,
    member_count: usize,
    /// Every member, for a receiver of unknown type, and for operators.
    by_name: FxHashMap<Name, Vec<Rc<Member>>>,
    /// The names of the properties that some class overrides.
    pub overridden: FxHashSet<Name>,
    /// The full names that one type declares twice, so that only types tell them apart.
    pub overloaded: FxHashSet<Name>,
    full_names: FxHashSet<(TypeId, bool, Name)>,
    /// The globals that top-level code initialises as it goes.
    pub scripted: FxHashSet<MemberId>,
}

impl Index<TypeId> for Symbols {
    type Output = Nominal;

    fn index(&self, id: TypeId) -> &Nominal {
        &self.types[id.0]
    }
}

impl IndexMut<TypeId> for Symbols {
    fn index_mut(&mut self, id: TypeId) -> &mut Nominal {
        &mut self.types[id.0]
    }
}

impl Symbols {
    pub(super) fn new() -> Self {
        let mut symbols = Self::default();
        for context in [Context::PRELUDE, Context::PROGRAM] {
            symbols.add_type(Name::default(), NominalKind::Enum, &context, Span::default());
        }
        symbols
    }

    /// Adds a type that is built in until it is said otherwise.
    fn add_type(&mut self, name: Name, kind: NominalKind, context: &Context, span: Span) -> TypeId {
        let (id, parent) = (TypeId(self.types.len()), context.owner);
        self.types.push(Nominal {
            name: self.qualified(parent, &name),
            builtin: true,
            prelude: context.prelude,
            isolated: false,
            generics: Vec::new(),
            inherits: Vec::new(),
            lineage: vec![id],
            members: Vec::new(),
            members_by_name: FxHashMap::default(),
            types: FxHashMap::default(),
            class: None,
            kind,
            parent,
            span,
        });
        self[parent].types.insert(name, TypeName::Declared(id));
        id
    }

    fn add_member(&mut self, declaration: &Declaration, context: &Context, is_requirement: bool) {
        let (owner, mut context) = (context.owner, context.clone());
        let (name, is_static) = match declaration {
            Declaration::Variable(variable) => {
                if variable.modifiers.has("override") {
                    self.overridden.insert(variable.name.clone());
                }
                (&variable.name, variable.modifiers.is_static())
            }
            Declaration::Function(function) => {
                let is_static = function.modifiers.is_static();
                if !self.full_names.insert((owner, is_static, function.full_name()))
                    && !context.prelude
                    && self[owner].kind != NominalKind::Protocol
                {
                    self.overloaded.insert(function.full_name());
                }
                context.generics.extend(function.generics.iter().cloned());
                (&function.name, is_static)
            }
            Declaration::Case(case) => (&case.name, true),
            Declaration::Type(_) | Declaration::Alias(..) => return,
        };
        let member = Rc::new(Member {
            id: MemberId(self.member_count),
            name: name.clone(),
            declaration: declaration.clone(),
            is_static: is_static || owner.is_module(),
            owner,
            context,
            is_requirement,
        });
        self.member_count += 1;
        self.by_name.entry(name.clone()).or_default().push(member.clone());
        self[owner].members_by_name.entry(name.clone()).or_default().push(member.clone());
        self[owner].members.push(member);
    }

    /// `Owner.name`, or `name` alone in a module.
    pub(super) fn qualified(&self, owner: TypeId, name: &str) -> Name {
        if owner.is_module() { name.into() } else { format!("{}.{name}", self[owner].name).into() }
    }

    /// A type of the prelude.
    pub(super) fn standard(&self, name: &str) -> Option<TypeId> {
        match self[TypeId::PRELUDE].types.get(name)? {
            TypeName::Declared(id) => Some(*id),
            _ => None,
        }
    }

    /// The members called `name` in any type.
    pub(super) fn named(&self, name: &str) -> &[Rc<Member>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The members called `name` that `ty` declares or inherits, nearest first.
    pub(super) fn members(&self, ty: TypeId, name: &str) -> impl Iterator<Item = &Rc<Member>> {
        let all = self[ty].lineage.iter().filter_map(move |&ty| self[ty].members_by_name.get(name));
        // A type that conforms has a member of its own for each requirement.
        all.flatten().filter(move |it| !it.is_requirement || self[ty].kind == NominalKind::Protocol)
    }

    /// The types and then the modules in which an unqualified name is sought.
    pub(super) fn scopes(&self, context: &Context) -> Vec<TypeId> {
        let outward = std::iter::successors(Some(context.owner), |&ty| Some(self[ty].parent));
        let modules = (!context.prelude).then_some(TypeId::PROGRAM).into_iter();
        outward.take_while(|ty| !ty.is_module()).chain(modules).chain([TypeId::PRELUDE]).collect()
    }

    pub(super) fn superclass(&self, ty: TypeId) -> Option<TypeId> {
        let first = self[ty].inherits.first().filter(|_| self[ty].kind == NominalKind::Class);
        match first? {
            Ty::Nominal(id, _) if self[*id].kind == NominalKind::Class => Some(*id),
            _ => None,
        }
    }

    pub(super) fn conforms(&self, ty: TypeId, standard: &str) -> bool {
        self.standard(standard).is_some_and(|protocol| self[ty].lineage.contains(&protocol))
    }

    /// Whether every value of `ty` is a reference.
    pub(super) fn is_class(&self, ty: TypeId) -> bool {
        let is_class = |&ty: &TypeId| self[ty].kind == NominalKind::Class;
        self[ty].kind == NominalKind::Class
            || self[ty].kind == NominalKind::Protocol
                && (self.conforms(ty, "AnyObject") || self[ty].lineage.iter().any(is_class))
    }
}

/// A declaration or an extension, whose inheritance clause waits until all names are known.
type Declared = (TypeId, Arc<ast::Nominal>, Context);

impl Lowering<'_> {
    /// Enters `declarations`, which may name each other in any order.
    pub(super) fn declare_all<'d>(
        &mut self,
        declarations: impl Iterator<Item = &'d Declaration>,
        context: &Context,
    ) {
        let first_new = self.symbols.types.len();
        let (mut declared, mut extensions) = (Vec::new(), Vec::new());
        for declaration in declarations {
            match declaration {
                Declaration::Type(it) if it.kind == NominalKind::Extension => extensions.push(it),
                _ => self.declare(declaration, context, false, &mut declared),
            }
        }
        // An extension of `A` may declare the `A.B` that another extends.
        for extension in extensions.into_iter().sorted_by_key(|it| it.path.len()) {
            let named = ast::Type::Named(extension.path.clone(), Vec::new());
            let extended = self.resolve(&named, context);
            let id = self.nominal_of(&extended).map(|(id, _)| id).unwrap_or_else(|| {
                let name = extension.path.join(".").into();
                self.symbols.add_type(name, NominalKind::Class, context, extension.span)
            });
            self.declare_members(id, extension, context, &mut declared);
        }

        for (id, nominal, context) in &declared {
            for inherited in &nominal.inherits {
                let inherited = self.resolve(inherited, context);
                self.symbols[*id].inherits.push(inherited);
            }
        }
        // An extension's new conformance reaches the earlier types that inherit from it too.
        let is_extended = declared.iter().any(|(id, ..)| id.0 < first_new);
        for id in (if is_extended { 0 } else { first_new }..self.symbols.types.len()).map(TypeId) {
            if self.refusal.is_none() {
                self.trace_lineage(id);
            }
            if self.symbols[id].is_own() {
                self.class_id(id);
            }
        }
    }

    fn declare(
        &mut self,
        declaration: &Declaration,
        context: &Context,
        is_requirement: bool,
        declared: &mut Vec<Declared>,
    ) {
        match declaration {
            Declaration::Type(nominal) if nominal.kind == NominalKind::Extension => {}
            Declaration::Type(nominal) => {
                let name = nominal.path[0].clone();
                let id = self.symbols.add_type(name, nominal.kind, context, nominal.span);
                let entry = &mut self.symbols[id];
                entry.builtin = context.prelude && nominal.modifiers.has("builtin");
                entry.isolated = ["actor", "MainActor"].iter().any(|it| nominal.modifiers.has(it));
                entry.generics.clone_from(&nominal.generics);
                self.declare_members(id, nominal, context, declared);
            }
            Declaration::Alias(name, ty) => {
                let alias = TypeName::Alias(ty.clone(), context.clone());
                self.symbols[context.owner].types.insert(name.clone(), alias);
            }
            _ => self.symbols.add_member(declaration, context, is_requirement),
        }
    }

    fn declare_members(
        &mut self,
        id: TypeId,
        nominal: &Arc<ast::Nominal>,
        context: &Context,
        declared: &mut Vec<Declared>,
    ) {
        let inner = Context { owner: id, ..context.clone() };
        declared.push((id, nominal.clone(), inner.clone()));
        for member in &nominal.members {
            self.declare(member, &inner, nominal.kind == NominalKind::Protocol, declared);
        }
    }

    fn trace_lineage(&mut self, id: TypeId) {
        let symbols = &self.symbols;
        let classes = std::iter::successors(Some(id), |&ty| symbols.superclass(ty));
        let mut lineage: Vec<_> = classes.take(MAX_NESTING + 1).collect();
        let mut next = 0;
        while let Some(&ty) = lineage.get(next).filter(|_| lineage.len() <= MAX_NESTING) {
            for inherited in &symbols[ty].inherits {
                // An enum also names the type of its raw values there.
                if let &Ty::Nominal(inherited, _) = inherited
                    && matches!(symbols[inherited].kind, NominalKind::Protocol | NominalKind::Class)
                    && !lineage.contains(&inherited)
                {
                    lineage.push(inherited);
                }
            }
            next += 1;
        }
        let Nominal { name, span, .. } = &symbols[id];
        if lineage[1..].contains(&id) {
            self.refuse(*span, ErrorKind::Invalid(format!("`{name}` inherits from itself")));
        } else if lineage.len() > MAX_NESTING {
            self.refuse(*span, ErrorKind::TooDeep);
        } else {
            self.symbols[id].lineage = lineage;
        }
    }
}
