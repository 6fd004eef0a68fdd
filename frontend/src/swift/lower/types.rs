//! Resolved types, and the inference of generic arguments.

use std::rc::Rc;

use itertools::Itertools;
use locktwo_harness::program::Name;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::routines::Role;
use super::symbols::{Context, Member, TypeId, TypeName};
use crate::MAX_NESTING;
use crate::swift::ast::{self, NominalKind};

/// A type with more parts is taken as unknown, or `let b = (a, a)` could double it on every line.
const MAX_PARTS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Ty {
    /// Inference gave up.
    #[default]
    Unknown,
    Nominal(TypeId, Vec<Ty>),
    Optional(Box<Ty>),
    /// `T!`.
    Unwrapped(Box<Ty>),
    Tuple(Vec<(Option<Name>, Ty)>),
    Function(Vec<Ty>, Box<Ty>),
    Inout(Box<Ty>),
    /// The type of a type.
    Meta(Box<Ty>),
    Generic(Name),
    /// Declared in no Swift file. What an unmodelled call yields has an empty name.
    Foreign(Name),
}

/// What is known of the generic parameters, `Self` among them.
pub(super) type Bindings = FxHashMap<Name, Ty>;

#[derive(Debug)]
pub(super) struct Signature {
    pub parameters: Vec<Ty>,
    pub returns: Ty,
}

impl Ty {
    pub(super) const VOID: Self = Self::Tuple(Vec::new());
    pub(super) const ASSUMED: Self = Self::Foreign(Name::new_static(""));

    /// Optionals do not nest: nil is nil at any depth.
    pub(super) fn optional(&self) -> Self {
        Self::Optional(Box::new(self.wrapped().clone()))
    }

    pub(super) fn meta(self) -> Self {
        Self::Meta(Box::new(self))
    }

    pub(super) fn wrapped(&self) -> &Self {
        match self {
            Self::Optional(inner) | Self::Unwrapped(inner) => inner.wrapped(),
            _ => self,
        }
    }

    /// The type of a variable that is given a value of this type.
    pub(super) fn settled(self) -> Self {
        if matches!(self, Self::Unwrapped(_)) { self.optional() } else { self }
    }

    pub(super) fn is_vague(&self) -> bool {
        matches!(self, Self::Unknown | Self::Generic(_))
    }

    /// This type, with what it leaves unknown taken from `other`.
    pub(super) fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) => other.clone(),
            (Self::Optional(inner), _) => inner.or(other.wrapped()).optional(),
            (Self::Nominal(id, ours), Self::Nominal(same, theirs)) if id == same => {
                let each =
                    ours.iter().cloned().zip_longest(theirs.clone()).map(|it| it.or_default());
                Self::Nominal(*id, each.map(|(ours, theirs)| ours.or(&theirs)).collect())
            }
            _ => self.clone(),
        }
    }

    fn parts(&self) -> usize {
        1 + match self {
            Self::Unknown | Self::Generic(_) | Self::Foreign(_) => 0,
            Self::Optional(one) | Self::Unwrapped(one) | Self::Inout(one) | Self::Meta(one) => {
                one.parts()
            }
            Self::Nominal(_, many) => many.iter().map(Self::parts).sum(),
            Self::Tuple(items) => items.iter().map(|(_, ty)| ty.parts()).sum(),
            Self::Function(many, one) => many.iter().map(Self::parts).sum::<usize>() + one.parts(),
        }
    }

    pub(super) fn bounded(self) -> Self {
        if self.parts() > MAX_PARTS { Self::Unknown } else { self }
    }

    /// Replaces every generic parameter. One that is not bound becomes unknown.
    pub(super) fn substitute(&self, bindings: &Bindings) -> Self {
        let one = |ty: &Self| Box::new(ty.substitute(bindings));
        let many = |types: &[Self]| types.iter().map(|ty| ty.substitute(bindings)).collect();
        match self {
            Self::Unknown | Self::Foreign(_) => self.clone(),
            Self::Generic(name) => bindings.get(name).cloned().unwrap_or_default(),
            Self::Nominal(id, arguments) => Self::Nominal(*id, many(arguments)),
            Self::Optional(inner) => one(inner).optional(),
            Self::Unwrapped(inner) => Self::Unwrapped(one(inner)),
            Self::Inout(inner) => Self::Inout(one(inner)),
            Self::Meta(inner) => Self::Meta(one(inner)),
            Self::Tuple(items) => {
                Self::Tuple(items.iter().map(|(label, ty)| (label.clone(), *one(ty))).collect())
            }
            Self::Function(parameters, returns) => Self::Function(many(parameters), one(returns)),
        }
        .bounded()
    }
}

impl Lowering<'_> {
    /// A type of the prelude.
    pub(super) fn standard(&self, name: &str, arguments: impl Into<Vec<Ty>>) -> Ty {
        self.symbols.standard(name).map_or(Ty::Unknown, |id| Ty::Nominal(id, arguments.into()))
    }

    /// The name of `ty`, if it is the prelude's.
    pub(super) fn standard_name(&self, ty: &Ty) -> Option<&str> {
        let &Ty::Nominal(id, _) = ty else { return None };
        self.symbols[id].prelude.then(|| self.symbols[id].name.as_str())
    }

    pub(super) fn conforms(&self, ty: &Ty, standard: &str) -> bool {
        matches!(ty, Ty::Nominal(id, _) if self.symbols.conforms(*id, standard))
    }

    pub(super) fn is_protocol(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Nominal(id, _) if self.symbols[*id].kind == NominalKind::Protocol)
    }

    /// The declaration that has the members of `ty`, and its generic arguments.
    pub(super) fn nominal_of(&self, ty: &Ty) -> Option<(TypeId, Vec<Ty>)> {
        match ty {
            Ty::Nominal(id, arguments) => Some((*id, arguments.clone())),
            Ty::Optional(inner) => Some((self.symbols.standard("Optional")?, vec![*inner.clone()])),
            _ => None,
        }
    }

    fn instantiate(&self, id: TypeId, arguments: Vec<Ty>) -> Ty {
        if self.symbols.standard("Optional") == Some(id) {
            return arguments.into_iter().next().unwrap_or_default().optional();
        }
        Ty::Nominal(id, arguments)
    }

    /// The type of `self` inside `id`.
    pub(super) fn self_type(&self, id: TypeId) -> Ty {
        self.instantiate(id, self.symbols[id].generics.iter().cloned().map(Ty::Generic).collect())
    }

    /// Resolves a type written in the function being lowered.
    pub(super) fn written(&mut self, ty: &ast::Type) -> Ty {
        let context = self.frame.context.clone();
        let mut bindings = Bindings::from_iter([("Self".into(), self.self_type(context.owner))]);
        let outer = self.symbols.scopes(&context).into_iter();
        let names = outer.flat_map(|id| &self.symbols[id].generics).chain(&context.generics);
        bindings.extend(names.map(|name| (name.clone(), Ty::Generic(name.clone()))));
        self.resolve(ty, &context).substitute(&bindings)
    }

    pub(super) fn resolve(&mut self, ty: &ast::Type, context: &Context) -> Ty {
        let mut one = |ty: &ast::Type| self.resolve(ty, context);
        match ty {
            ast::Type::Inferred => Ty::Unknown,
            ast::Type::Optional(inner) => one(inner).optional(),
            ast::Type::Unwrapped(inner) => Ty::Unwrapped(Box::new(one(inner))),
            ast::Type::Inout(inner) => Ty::Inout(Box::new(one(inner))),
            ast::Type::Tuple(items) => {
                Ty::Tuple(items.iter().map(|(label, ty)| (label.clone(), one(ty))).collect())
            }
            ast::Type::Function(parameters, returns) => {
                Ty::Function(parameters.iter().map(&mut one).collect(), Box::new(one(returns)))
            }
            ast::Type::OfProperty(name) => {
                let property = self.symbols.members(context.owner, name).next().cloned();
                property.map_or(Ty::Unknown, |property| self.variable_type(&property))
            }
            ast::Type::Named(path, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(one).collect();
                match self.path(path, context) {
                    Some(Ty::Nominal(id, _)) if !arguments.is_empty() => {
                        self.instantiate(id, arguments)
                    }
                    Some(ty) => ty,
                    None => Ty::Foreign(path.join(".").into()),
                }
            }
        }
        .bounded()
    }

    fn path(&mut self, path: &[Name], context: &Context) -> Option<Ty> {
        let (first, rest) = path.split_first()?;
        if !rest.is_empty() && ["Swift", "Foundation", "Dispatch"].contains(&first.as_str()) {
            return self.path(&rest[..1], &Context::PRELUDE);
        }
        rest.iter().try_fold(self.type_named(first, context)?, |outer, name| match outer {
            _ if name == "Type" => Some(outer.meta()),
            Ty::Nominal(id, _) => self.nested_type(id, name),
            Ty::Generic(_) => Some(Ty::Generic(name.clone())),
            _ => None,
        })
    }

    /// The type that an unqualified name means.
    pub(super) fn type_named(&mut self, name: &Name, context: &Context) -> Option<Ty> {
        if name == "Self" || context.generics.contains(name) {
            return Some(Ty::Generic(name.clone()));
        }
        self.symbols.scopes(context).into_iter().find_map(|scope| self.nested_type(scope, name))
    }

    pub(super) fn nested_type(&mut self, outer: TypeId, name: &Name) -> Option<Ty> {
        let mut lineage = self.symbols[outer].lineage.iter().copied();
        let has = |id: &TypeId| {
            self.symbols[*id].types.contains_key(name) || self.symbols[*id].generics.contains(name)
        };
        let id = lineage.find(has)?;
        Some(match self.symbols[id].types.get(name).cloned() {
            None => Ty::Generic(name.clone()),
            Some(TypeName::Declared(nested)) => self.instantiate(nested, Vec::new()),
            Some(TypeName::Resolved(ty)) => ty,
            Some(TypeName::Alias(ty, context)) => {
                self.symbols[id].types.insert(name.clone(), TypeName::Resolved(Ty::Unknown));
                let ty = self.deeper(|it| it.resolve(&ty, &context));
                self.symbols[id].types.insert(name.clone(), TypeName::Resolved(ty.clone()));
                ty
            }
        })
    }

    /// Follows one declaration to another, unless the chain is too long already.
    fn deeper(&mut self, infer: impl FnOnce(&mut Self) -> Ty) -> Ty {
        // One link can hold a type or an expression that is itself nested to the limit.
        const LINK: usize = 16;
        if self.depth > 2 * MAX_NESTING {
            return Ty::Unknown;
        }
        self.depth += LINK;
        let ty = infer(self);
        self.depth -= LINK;
        ty
    }

    /// A variable's type, as written or as its initial value has it.
    pub(super) fn variable_type(&mut self, member: &Rc<Member>) -> Ty {
        if let Some(known) = self.variable_types.get(&member.id) {
            return known.clone();
        }
        let Some(variable) = member.variable() else { return Ty::Unknown };
        let written = self.resolve(&variable.ty, &member.context);
        self.variable_types.insert(member.id, written.clone());
        let is_partial = match &written {
            Ty::Nominal(id, arguments) => arguments.len() < self.symbols[*id].generics.len(),
            other => *other == Ty::Unknown,
        };
        if !is_partial || variable.value.is_none() || self.symbols.scripted.contains(&member.id) {
            return written;
        }
        self.deeper(|lowering| {
            let function = lowering.routine(member, Role::Initial);
            lowering.define(member, Role::Initial, function);
            lowering.variable_types[&member.id].clone()
        })
    }

    pub(super) fn signature(&mut self, member: &Member) -> Rc<Signature> {
        if let Some(known) = self.signatures.get(&member.id) {
            return known.clone();
        }
        let made = self.self_type(member.owner);
        let returns = match member.function() {
            Some(init) if init.name == "init" && init.failable => made.optional(),
            Some(function) if function.name != "init" => {
                self.resolve(&function.returns, &member.context)
            }
            _ => made,
        };
        let parameters = member.parameters().iter();
        let parameters = parameters.map(|it| self.resolve(&it.ty, &member.context)).collect();
        let signature = Rc::new(Signature { parameters, returns });
        self.signatures.insert(member.id, signature.clone());
        signature
    }

    /// The generic arguments that a receiver gives to its members.
    pub(super) fn bindings(&mut self, receiver: &Ty) -> Bindings {
        let receiver = if let Ty::Meta(instance) = receiver { instance } else { receiver };
        let mut bindings = Bindings::from_iter([("Self".into(), receiver.clone())]);
        let Some((id, arguments)) = self.nominal_of(receiver) else { return bindings };
        bindings.extend(self.symbols[id].generics.iter().cloned().zip(arguments));
        for ancestor in self.symbols[id].lineage.clone() {
            for name in self.symbols[ancestor].generics.clone() {
                if !bindings.contains_key(&name)
                    && let Some(alias) = self.nested_type(id, &name)
                {
                    bindings.insert(name, alias.substitute(&bindings));
                }
            }
            for inherited in &self.symbols[ancestor].inherits {
                let Ty::Nominal(inherited, arguments) = inherited else { continue };
                for (name, argument) in self.symbols[*inherited].generics.iter().zip(arguments) {
                    let argument = argument.substitute(&bindings);
                    bindings.entry(name.clone()).or_insert(argument);
                }
            }
        }
        bindings
    }

    /// What a `for` over `sequence` yields.
    pub(super) fn element_of(&mut self, sequence: &Ty) -> Ty {
        match sequence.wrapped() {
            Ty::Foreign(_) => Ty::ASSUMED,
            sequence => self.bindings(sequence).remove("Element").unwrap_or_default(),
        }
    }

    /// Learns the generic parameters in `declared` from the type of a value that it was given.
    pub(super) fn unify(&mut self, declared: &Ty, actual: &Ty, bindings: &mut Bindings) {
        match (declared, actual) {
            (_, Ty::Unknown) => {}
            (Ty::Generic(name), _) => {
                let bound = bindings.entry(name.clone()).or_default();
                // An integer literal, as in `reduce(0)`, may turn out to have been floating.
                let widens =
                    self.conforms(actual, "FloatingPoint") && self.conforms(bound, "Numeric");
                *bound = if widens { actual.clone() } else { bound.or(&actual.clone().settled()) };
            }
            (Ty::Optional(inner) | Ty::Unwrapped(inner), _) => {
                self.unify(inner, actual.wrapped(), bindings);
            }
            (Ty::Meta(inner), Ty::Meta(actual)) | (Ty::Inout(inner), Ty::Inout(actual)) => {
                self.unify(inner, actual, bindings);
            }
            (Ty::Inout(inner), _) => self.unify(inner, actual, bindings),
            (Ty::Nominal(id, arguments), _) if !arguments.is_empty() => {
                let mut known = self.bindings(actual.wrapped());
                for (name, argument) in self.symbols[*id].generics.clone().iter().zip(arguments) {
                    self.unify(argument, &known.remove(name).unwrap_or_default(), bindings);
                }
            }
            (Ty::Tuple(ours), Ty::Tuple(theirs)) => {
                for ((_, ours), (_, theirs)) in ours.iter().zip(theirs) {
                    self.unify(ours, theirs, bindings);
                }
            }
            (Ty::Function(ours, our_result), Ty::Function(theirs, their_result)) => {
                for (ours, theirs) in ours.iter().zip(theirs) {
                    self.unify(ours, theirs, bindings);
                }
                self.unify(our_result, their_result, bindings);
            }
            _ => {}
        }
    }

    /// How well a value of type `actual` suits `declared`, to choose among overloads. `None` means
    /// that it cannot, and zero that nothing says either way.
    pub(super) fn fit(&self, declared: &Ty, actual: &Ty) -> Option<usize> {
        match (declared, actual) {
            _ if declared.is_vague() || actual.is_vague() => Some(0),
            _ if self.standard_name(declared) == Some("Any") => Some(0),
            (Ty::Inout(inner), _) => self.fit(inner, actual),
            (Ty::Optional(inner) | Ty::Unwrapped(inner), _) => {
                Some(self.fit(inner, actual.wrapped())?.saturating_sub(1))
            }
            (_, Ty::Unwrapped(inner)) => self.fit(declared, inner),
            (Ty::Nominal(id, ours), Ty::Nominal(same, theirs)) if id == same => {
                ours.iter().zip(theirs).try_fold(4, |sum, (a, b)| Some(sum + self.fit(a, b)?))
            }
            (Ty::Nominal(base, _), Ty::Nominal(derived, _)) => {
                self.symbols[*derived].lineage.contains(base).then_some(2)
            }
            (Ty::Meta(ours), Ty::Meta(theirs)) => self.fit(ours, theirs),
            (Ty::Function(..), Ty::Function(..)) | (Ty::Tuple(_), Ty::Tuple(_)) => Some(4),
            (Ty::Foreign(_), _) | (_, Ty::Foreign(_)) => Some(4 * usize::from(declared == actual)),
            _ => None,
        }
    }
}
