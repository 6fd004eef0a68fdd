//! What a name, a member or a subscript refers to.

use std::rc::Rc;

use locktwo_harness::program::{Expr, LocalId, Name};

use super::Lowering;
use super::arguments::Given;
use super::frame::{Binding, BindingKind, Privilege};
use super::places::{Access, Operand};
use super::symbols::{Member, TypeId};
use super::types::{Bindings, Ty};
use crate::swift::ast::{self, NominalKind};

/// The members that a name may mean, and what they are members of.
pub(super) struct Candidates {
    /// None for globals.
    pub base: Option<Operand>,
    pub members: Vec<Rc<Member>>,
}

impl Lowering<'_> {
    pub(super) fn name(&mut self, name: &Name, expected: &Ty) -> Operand {
        if name == "super" {
            return self.super_operand();
        }
        if let Some(binding) = self.local(name) {
            return match &binding.kind {
                BindingKind::Function(it) => self.reference(None, name, &it.parameters, expected),
                _ => local_operand(binding),
            };
        }
        if !name.starts_with(|it: char| it.is_alphanumeric() || "_$".contains(it) || !it.is_ascii())
        {
            return self.operator_reference(name, expected);
        }
        if let Some(found) = self.unqualified(name, |_, _| true) {
            return self.chosen(found, expected);
        }
        let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if is_type || self.type_named(name, &self.frame.context.clone()).is_some() {
            let ty = self.written(&ast::Type::Named(vec![name.clone()], Vec::new()));
            return self.metatype(ty);
        }
        match self.foreign_self() {
            Some(this) => self.member(this, name, expected),
            None => Operand::value(Expr::CallExternal(name.clone(), Vec::new()), Ty::ASSUMED),
        }
    }

    fn super_operand(&mut self) -> Operand {
        let Some(this) = self.local("self") else { return self.refused("`super` here") };
        let inherited = self.symbols[self.frame.context.owner].inherits.first();
        let ty = inherited.cloned().unwrap_or(Ty::ASSUMED);
        let ty = if matches!(this.ty, Ty::Meta(_)) { ty.meta() } else { ty };
        Operand { access: Access::Super(Expr::Local(this.local)), ty }
    }

    /// `self`, if it inherits from a class whose members are not known.
    pub(super) fn foreign_self(&mut self) -> Option<Operand> {
        let owner = self.frame.context.owner;
        let root = std::iter::successors(Some(owner), |&ty| self.symbols.superclass(ty));
        let root = root.take(self.symbols[owner].lineage.len()).last()?;
        let is_foreign = self.symbols[root].kind == NominalKind::Class
            && matches!(self.symbols[root].inherits.first(), Some(Ty::Foreign(_)));
        is_foreign.then(|| self.local("self").map(local_operand)).flatten()
    }

    /// The members that a bare `name` means in the innermost scope where `suits` accepts some.
    pub(super) fn unqualified(
        &mut self,
        name: &str,
        suits: impl Fn(&mut Self, &Rc<Member>) -> bool,
    ) -> Option<Candidates> {
        let context = self.frame.context.clone();
        for scope in self.symbols.scopes(&context) {
            let mut members = self.visible(self.symbols.members(scope, name));
            members.retain(|member| suits(self, member));
            if members.is_empty() {
                continue;
            }
            let wants_self = scope == context.owner && !scope.is_module();
            let needs_self = members.iter().any(|it| !it.is_static || !it.has("static"));
            let needs_self = needs_self && !members.iter().all(|it| it.is_case());
            let this = (wants_self && needs_self).then(|| self.local("self")).flatten();
            // Inside `[weak self]`, a bare name means the `self` that was unwrapped.
            let this = this.map(|it| local_operand(Binding { ty: self.own_type(&it.ty), ..it }));
            let is_instance = this.as_ref().is_some_and(|it| !matches!(it.ty, Ty::Meta(_)));
            if is_instance && members.iter().any(|it| !it.is_static) {
                members.retain(|it| !it.is_static);
                return Some(Candidates { base: this, members });
            }
            members.retain(|it| it.is_static);
            if !members.is_empty() {
                let base = this.filter(|_| !is_instance).or_else(|| self.static_base(scope));
                return Some(Candidates { base, members });
            }
        }
        None
    }

    fn own_type(&self, of_self: &Ty) -> Ty {
        let extends_optional = self.symbols.standard("Optional") == Some(self.frame.context.owner);
        if extends_optional { of_self.clone() } else { of_self.wrapped().clone() }
    }

    fn visible<'m>(&self, members: impl Iterator<Item = &'m Rc<Member>>) -> Vec<Rc<Member>> {
        members.filter(|it| it.context.prelude || !self.frame.context.prelude).cloned().collect()
    }

    pub(super) fn static_base(&mut self, owner: TypeId) -> Option<Operand> {
        (!owner.is_module()).then(|| self.metatype(self.self_type(owner)))
    }

    /// A type as a value.
    pub(super) fn metatype(&mut self, ty: Ty) -> Operand {
        let value = match &ty {
            Ty::Nominal(id, _) => match self.class_id(*id) {
                Some(class) => Expr::Class(class),
                None if self.symbols[*id].prelude => Expr::text(self.symbols[*id].name.clone()),
                None => self.foreign_class(&self.symbols[*id].name),
            },
            Ty::Foreign(name) => self.foreign_class(name),
            Ty::Generic(name) => self.unsupported(format!("the generic type `{name}` as a value")),
            _ => Expr::NIL,
        };
        Operand::value(value, ty.meta())
    }

    fn foreign_class(&self, name: &Name) -> Expr {
        self.objc_classes.get(name).cloned().unwrap_or_else(|| Expr::External(name.clone()))
    }

    /// The members called `name` that `base` has. If its type does not tell, any type's will do.
    pub(super) fn members_of(
        &mut self,
        mut base: Operand,
        name: &str,
    ) -> (Operand, Vec<Rc<Member>>) {
        if let Ty::Unwrapped(_) = base.ty {
            base = base.unwrapped();
        }
        let (instance, is_static) = match &base.ty {
            Ty::Meta(instance) => (&**instance, true),
            other => (other, false),
        };
        let suits = |member: &&Rc<Member>| member.is_static == is_static || name == "init";
        let mut members = match self.nominal_of(instance) {
            Some((id, _)) => self.visible(self.symbols.members(id, name).filter(suits)),
            None => Vec::new(),
        };
        if members.is_empty() && (instance.is_vague() || self.is_protocol(instance)) {
            let named = self.symbols.named(name).iter().filter(|it| !it.owner.is_module());
            members = self.visible(named.filter(suits));
            members.sort_by_key(|member| member.context.prelude);
            // A member that only classes have is not changed in place.
            if !is_static && members.iter().all(|it| self.symbols.is_class(it.owner)) {
                base.ty = self.standard("AnyObject", []);
            }
        }
        (base, members)
    }

    pub(super) fn member(&mut self, base: Operand, name: &Name, expected: &Ty) -> Operand {
        if name == "self" {
            return base;
        }
        if let Ty::Meta(instance) = &base.ty
            && let Some(found) = self.type_member(instance, name)
        {
            return found;
        }
        let (base, members) = self.members_of(base, name);
        if !members.is_empty() {
            return self.chosen(Candidates { base: Some(base), members }, expected);
        }
        let (name, ty) = match &base.ty {
            Ty::Tuple(items) => {
                let labelled = items.iter().position(|(label, _)| label.as_ref() == Some(name));
                match labelled.or(name.parse().ok()).and_then(|at| Some((at, items.get(at)?))) {
                    Some((index, (_, ty))) => (index.to_string().into(), ty.clone()),
                    None => return self.refused(format!("the tuple element `{name}`")),
                }
            }
            Ty::Meta(instance) if self.standard_name(instance).is_some() => {
                return self.unmodelled(instance, name, Vec::new());
            }
            Ty::Meta(instance) if name.starts_with(char::is_uppercase) => {
                let name = format!("{}.{name}", self.type_name(instance));
                return self.metatype(Ty::Foreign(name.into()));
            }
            _ if name.parse::<usize>().is_ok() => (name.clone(), Ty::Unknown),
            ty if self.is_library_value(ty) => {
                let (ty, receiver) = (ty.clone(), self.read(base));
                return self.unmodelled(&ty, name, vec![receiver]);
            }
            _ => (name.clone(), Ty::ASSUMED),
        };
        Operand { access: Access::Named(Box::new(base), name), ty }
    }

    /// A nested type, or what the compiler works out about a type.
    pub(super) fn type_member(&mut self, ty: &Ty, name: &Name) -> Option<Operand> {
        match ty {
            Ty::Nominal(_, arguments) if self.standard_name(ty) == Some("MemoryLayout") => {
                Some(self.memory_layout(arguments.first()?, name))
            }
            Ty::Nominal(id, _) => self.nested_type(*id, name).map(|nested| self.metatype(nested)),
            Ty::Foreign(module) if ["Swift", "Foundation", "Dispatch"].contains(&&**module) => {
                let ty = self.written(&ast::Type::standard(name, Vec::new()));
                Some(self.metatype(ty))
            }
            _ => None,
        }
    }

    /// Whether the prelude says all that can be done with a `ty`, so that it takes no messages.
    pub(super) fn is_library_value(&self, ty: &Ty) -> bool {
        self.standard_name(ty).is_some() && !self.is_protocol(ty)
    }

    pub(super) fn type_name(&self, ty: &Ty) -> Name {
        match ty.wrapped() {
            Ty::Nominal(id, _) => self.symbols[*id].name.clone(),
            Ty::Foreign(name) | Ty::Generic(name) => name.clone(),
            _ => Name::default(),
        }
    }

    /// A member of `ty` that nothing declares, which the interpreter lists as an assumption.
    pub(super) fn unmodelled(&self, ty: &Ty, name: &str, arguments: Vec<Expr>) -> Operand {
        let name = format!("{}.{name}", self.type_name(ty));
        Operand::value(Expr::CallExternal(name.into(), arguments), Ty::ASSUMED)
    }

    /// The type that `.name` is a member of.
    pub(super) fn implicit_base(&mut self, name: &str, expected: &Ty) -> Operand {
        let mut ty = expected.wrapped().clone();
        let has = |id| name == "init" || self.symbols.members(id, name).any(|it| it.is_static);
        if !self.nominal_of(&ty).is_some_and(|(id, _)| has(id)) && !matches!(ty, Ty::Foreign(_)) {
            let statics = self.symbols.named(name).iter();
            let statics = self.visible(statics.filter(|it| it.is_static && !it.owner.is_module()));
            match statics.iter().min_by_key(|it| (it.context.prelude, !it.is_case())) {
                Some(member) => ty = self.self_type(member.owner).substitute(&Bindings::default()),
                None if ty.is_vague() => ty = Ty::ASSUMED,
                None => {}
            }
        }
        self.metatype(ty)
    }

    /// The variable or the case among `found`, or else a function as a value.
    fn chosen(&mut self, found: Candidates, expected: &Ty) -> Operand {
        let Candidates { base, members } = found;
        let is_value = |it: &&Rc<Member>| it.function().is_none() && it.parameters().is_empty();
        match members.iter().find(is_value) {
            Some(case) if case.is_case() => {
                let ty = self.self_type(case.owner).substitute(&Bindings::default());
                Operand::value(self.enum_case(case, Vec::new()), ty.or(expected.wrapped()))
            }
            Some(variable) => self.variable(base, variable),
            None => {
                let arity = |it: &&Rc<Member>| match expected.wrapped() {
                    Ty::Function(parameters, _) => it.parameters().len() == parameters.len(),
                    _ => true,
                };
                let function = members.iter().find(arity).unwrap_or(&members[0]);
                self.reference(base, &function.name, function.parameters(), expected)
            }
        }
    }

    pub(super) fn variable(&mut self, base: Option<Operand>, member: &Rc<Member>) -> Operand {
        let bindings = base.as_ref().map(|base| self.bindings(&base.ty)).unwrap_or_default();
        let ty = self.variable_type(member).substitute(&bindings);
        let is_plain = member.is_stored() && member.variable().is_some_and(|it| it.is_plain());
        let is_late = self.is_found_late(base.as_ref(), member);
        let is_privileged = self.is_privileged(base.as_ref(), member) && !member.has("lazy");
        let access = match base {
            _ if member.is_stored() && is_privileged || is_plain && !is_late => {
                self.stored(base, member)
            }
            // The interpreter takes this straight to the ivar, unless a checked fix has put a lock between.
            Some(base)
                if is_plain
                    && self.is_reference(&base.ty)
                    && !self.symbols.overridden.contains(&member.name) =>
            {
                Access::Storage(self.read(base).member(member.name.clone()))
            }
            _ => Access::Accessor(base.map(Box::new), member.clone(), Vec::new()),
        };
        Operand { access, ty }
    }

    /// Whether the function being lowered reaches `member` of `base` without its observers.
    pub(super) fn is_privileged(&self, base: Option<&Operand>, member: &Member) -> bool {
        let this = Expr::Local(LocalId(0));
        let is_self = base.is_some_and(|base| match &base.access {
            Access::Storage(Expr::Deref(pointer)) => **pointer == this,
            Access::Value(place) | Access::Storage(place) => *place == this,
            _ => false,
        });
        match self.frame.privilege {
            Privilege::None => false,
            Privilege::Own => is_self && member.owner == self.frame.context.owner,
            Privilege::Observed(observed) => observed == member.id && (is_self || member.is_static),
        }
    }

    /// The storage of a stored variable.
    pub(super) fn stored(&mut self, base: Option<Operand>, member: &Rc<Member>) -> Access {
        match base {
            Some(base) if !member.is_static && self.symbols.is_class(member.owner) => {
                Access::Storage(self.read(base).field(member.name.clone()))
            }
            Some(base) if !member.is_static => Access::Field(Box::new(base), member.name.clone()),
            _ => Access::Storage(Expr::Global(self.global(member))),
        }
    }

    pub(super) fn subscript(&mut self, base: Operand, arguments: &[ast::Argument]) -> Operand {
        let (base, members) = self.members_of(base, "subscript");
        let mut given = Given::all(arguments);
        let Some(member) = self.choose(&members, &mut given) else {
            let ty = base.ty.clone();
            let mut values = vec![self.read(base)];
            values.extend(self.untyped_arguments(given));
            return self.unmodelled(&ty, "subscript", values);
        };
        let (values, ty) = self.apply_signature(Some(&base), &member, given, &Ty::Unknown);
        Operand { access: Access::Accessor(Some(Box::new(base)), member, values), ty }
    }
}

pub(super) fn local_operand(binding: Binding) -> Operand {
    let local = Expr::Local(binding.local);
    let access = match binding.kind {
        BindingKind::Constant | BindingKind::Function(_) => Access::Value(local),
        BindingKind::Variable => Access::Storage(local),
        BindingKind::Pointer => Access::Storage(Expr::Deref(Box::new(local))),
    };
    Operand { access, ty: binding.ty }
}
