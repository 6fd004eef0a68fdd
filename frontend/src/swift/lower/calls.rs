//! Calls of functions, methods, initialisers and closures.

use std::rc::Rc;

use locktwo_harness::program::{Expr, Literal, Name, Property};

use super::Lowering;
use super::arguments::{Callee, Given};
use super::frame::{Binding, BindingKind, conditional};
use super::names::{Candidates, local_operand};
use super::places::{Access, Operand};
use super::routines::Role;
use super::symbols::Member;
use super::types::{Bindings, Signature, Ty};
use crate::swift::ast::{self, ExprKind, NominalKind};

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Argument],
        expected: &Ty,
    ) -> Operand {
        let given = Given::all(arguments);
        match &callee.kind {
            ExprKind::Name(name) => self.call_by_name(name, arguments, expected),
            ExprKind::Member(base, name) if base.as_name() == Some("Swift") => {
                self.intrinsic(name, arguments).unwrap_or_else(|| {
                    let outer = std::mem::replace(&mut self.frame.context.prelude, true);
                    let found = self.unqualified(name, |_, member| member.owner.is_module());
                    self.frame.context.prelude = outer;
                    match found {
                        Some(found) => self.call_among(found, name, given, expected),
                        None => self.call_external(name, given),
                    }
                })
            }
            ExprKind::Member(base, name) => {
                let hint = if base.is_implicit() { expected } else { &Ty::Unknown };
                let base = self.operand(base, hint);
                self.call_method(base, name, given, expected)
            }
            ExprKind::Bind(method)
                if let ExprKind::Member(base, name) = &method.kind
                    && self.symbols.named(name).iter().any(|it| it.has("optional")) =>
            {
                let base = self.operand(base, &Ty::Unknown);
                self.call_if_implemented(base, name, given, expected)
            }
            ExprKind::Implicit(name) if name == "some" && arguments.len() == 1 => {
                let (value, ty) = self.expr(&arguments[0].value, expected.wrapped());
                Operand::value(value, ty.optional())
            }
            ExprKind::Implicit(name) => {
                let base = self.implicit_base(name, expected);
                self.call_method(base, name, given, expected)
            }
            ExprKind::Closure(_) => {
                let hint = Ty::Function(Vec::new(), Box::new(expected.clone()));
                let closure = self.operand(callee, &hint);
                self.invoke(closure, given, expected)
            }
            _ => {
                let callee = self.operand(callee, &Ty::Unknown);
                self.invoke(callee, given, expected)
            }
        }
    }

    fn call_by_name(&mut self, name: &Name, arguments: &[ast::Argument], expected: &Ty) -> Operand {
        let given = Given::all(arguments);
        let is_callable = |ty: &Ty| !matches!(ty, Ty::Nominal(..) | Ty::Tuple(_));
        if let Some(binding) = self.local(name).filter(|it| is_callable(it.ty.wrapped())) {
            return self.call_local(binding, given, expected);
        }
        let found = self.unqualified(name, |lowering, member| match member.variable() {
            Some(_) => is_callable(lowering.variable_type(member).wrapped()),
            None => lowering.accepts(member, &given),
        });
        if let Some(found) = found {
            return self.call_among(found, name, given, expected);
        }
        if let Some(result) = self.intrinsic(name, arguments) {
            return result;
        }
        let is_type = self.type_named(name, &self.frame.context.clone()).is_some();
        if is_type || self.objc_classes.contains_key(name) {
            let ty = self.name(name, &Ty::Unknown);
            return self.invoke(ty, given, expected);
        }
        if name.starts_with(char::is_uppercase) {
            return Operand { ty: Ty::Foreign(name.clone()), ..self.call_external(name, given) };
        }
        self.call_external(name, given)
    }

    /// A function that is declared nowhere: one of C's that the interpreter knows, or an assumption.
    fn call_external(&mut self, name: &Name, given: Vec<Given>) -> Operand {
        let is_labelled = given.iter().any(|argument| argument.label.is_some());
        let name = if is_labelled { full_name(name, &given) } else { name.clone() };
        let ty = if self.frame.context.prelude { Ty::Unknown } else { Ty::ASSUMED };
        Operand::value(Expr::CallExternal(name, self.untyped_arguments(given)), ty)
    }

    fn call_local(&mut self, binding: Binding, given: Vec<Given>, expected: &Ty) -> Operand {
        let (BindingKind::Function(function), Ty::Function(parameters, returns)) =
            (&binding.kind, &binding.ty)
        else {
            return self.invoke(local_operand(binding), given, expected);
        };
        let signature = Signature { parameters: parameters.clone(), returns: *returns.clone() };
        let callee =
            Callee { parameters: &function.parameters, signature: &signature, member: None };
        let (mut values, ty) = self.pass(&callee, Bindings::default(), given, expected);
        values.insert(0, Expr::Local(binding.local));
        Operand::value(Expr::Invoke(Box::new(Expr::Local(binding.local)), values), ty)
    }

    /// Calls a value: a closure, or a type.
    pub(super) fn invoke(&mut self, callee: Operand, given: Vec<Given>, expected: &Ty) -> Operand {
        let (parameters, returns) = match callee.ty.wrapped().clone() {
            Ty::Meta(_) => return self.call_method(callee, &"init".into(), given, expected),
            Ty::Nominal(..) => {
                return self.call_method(callee, &"callAsFunction".into(), given, expected);
            }
            Ty::Function(parameters, returns) => (parameters, *returns),
            _ => (Vec::new(), Ty::Unknown),
        };
        let closure = Box::new(self.read(callee));
        Operand::value(
            Expr::Invoke(closure, self.positional_arguments(given, &parameters)),
            returns,
        )
    }

    fn call_method(
        &mut self,
        base: Operand,
        name: &Name,
        given: Vec<Given>,
        expected: &Ty,
    ) -> Operand {
        if let Ty::Meta(instance) = &base.ty {
            if self.standard_name(instance) == Some("MemoryLayout") {
                return self.memory_layout_of_value(name, given);
            }
            let is_function = self.symbols.named(name).iter().any(|it| it.variable().is_none());
            if let Some(nested) = self.type_member(instance, name) {
                return self.invoke(nested, given, expected);
            } else if name.starts_with(char::is_uppercase) && !is_function {
                let nested = self.member(base, name, &Ty::Unknown);
                return self.invoke(nested, given, expected);
            }
        }
        let (base, members) = self.members_of(base, name);
        self.call_among(Candidates { base: Some(base), members }, name, given, expected)
    }

    /// `delegate.method?()`, for a requirement that is `optional`.
    fn call_if_implemented(
        &mut self,
        base: Operand,
        name: &Name,
        mut given: Vec<Given>,
        expected: &Ty,
    ) -> Operand {
        let (base, members) = self.members_of(base, name);
        let Some(method) = self.choose(&members, &mut given) else {
            let closure = self.member(base, name, &Ty::Unknown).bound();
            return self.invoke(closure, given, expected);
        };
        let (ty, receiver) = (base.ty.clone(), self.read(base));
        let receiver = self.temporary(receiver);
        let selector = Expr::Literal(Literal::Selector(self.selector(&method, Role::Body)));
        let responds = receiver.clone().send("respondsToSelector:", [selector]);
        let base = Operand::value(conditional(responds, receiver, Expr::NIL), ty).bound();
        self.call_among(
            Candidates { base: Some(base), members: vec![method] },
            name,
            given,
            expected,
        )
    }

    pub(super) fn call_among(
        &mut self,
        found: Candidates,
        name: &Name,
        mut given: Vec<Given>,
        expected: &Ty,
    ) -> Operand {
        let Candidates { base, members } = found;
        let Some(member) = self.choose(&members, &mut given) else {
            let variable = members.iter().find(|member| member.variable().is_some());
            let closure = match (variable, base) {
                (Some(variable), base) => self.variable(base, variable),
                (None, Some(base)) if matches!(base.ty, Ty::Tuple(_)) => {
                    self.member(base, name, &Ty::Unknown)
                }
                (None, Some(base)) => return self.call_undeclared(base, name, given),
                (None, None) => return self.call_external(name, given),
            };
            return self.invoke(closure, given, expected);
        };
        let (values, ty) = self.apply_signature(base.as_ref(), &member, given, expected);
        match base {
            _ if member.is_case() => Operand::value(self.enum_case(&member, values), ty),
            Some(base) if name == "init" => self.initialise(base, &member, values, ty),
            base => Operand::value(self.dispatch(base, &member, Role::Body, values), ty),
        }
    }

    /// Calls an initialiser: on a type to make a value, or on `self` or `super` to delegate.
    fn initialise(
        &mut self,
        base: Operand,
        init: &Rc<Member>,
        values: Vec<Expr>,
        ty: Ty,
    ) -> Operand {
        let has_class = self.symbols.is_class(init.owner) && !self.symbols[init.owner].builtin;
        let Ty::Meta(made) = base.ty.clone() else {
            let inherits_builtin = !has_class && matches!(base.access, Access::Super(_));
            if inherits_builtin && values.is_empty() {
                return Operand::value(Expr::NIL, Ty::VOID);
            }
            let result = self.dispatch(Some(base.clone()), init, Role::Body, values);
            let is_value = matches!(base.access, Access::Storage(_));
            let result = if is_value { self.write(base, result) } else { result };
            return Operand::value(result, ty);
        };
        let is_own = matches!(*made, Ty::Nominal(id, _) if self.symbols[id].is_own());
        let is_class = self.is_reference(&made);
        let blank = match self.symbols[init.owner].class {
            _ if has_class || is_own && is_class || init.is_requirement => {
                self.read(base).send("alloc", [])
            }
            Some(class) if self.symbols[init.owner].kind == NominalKind::Struct => {
                Expr::Struct(class, Vec::new())
            }
            _ => Expr::NIL,
        };
        // An inherited initialiser makes the subclass.
        let is_inherited =
            matches!((&*made, ty.wrapped()), (Ty::Nominal(a, _), Ty::Nominal(b, _)) if a != b);
        let result = if is_inherited { *made.clone() } else { ty.wrapped().clone() };
        let ty = if matches!(ty, Ty::Optional(_)) { result.optional() } else { result.clone() };
        if is_own && is_class && self.symbols[init.owner].builtin && values.is_empty() {
            return Operand::value(blank, ty);
        }
        let value = self.dispatch(Some(Operand::value(blank, result)), init, Role::Body, values);
        if init.context.prelude && self.conforms(&ty, "Numeric") {
            return Operand::value(Expr::Convert(self.storage(&ty), Box::new(value)), ty);
        }
        Operand::value(value, ty)
    }

    /// A method that no Swift declaration has: Objective-C's, the implied `init()`, or unmodelled.
    fn call_undeclared(&mut self, base: Operand, name: &Name, given: Vec<Given>) -> Operand {
        let selector = self.objc_selector(name, &given).unwrap_or_else(|| full_name(name, &given));
        let (is_super, ty) = (matches!(base.access, Access::Super(_)), base.ty.clone());
        let receiver = self.read(base);
        let mut values = self.untyped_arguments(given);
        let is_implied = selector == "init()";
        let call = match &ty {
            Ty::Meta(made) if name == "init" => {
                let is_opaque = self.is_library_value(made) && matches!(receiver, Expr::Literal(_));
                let call = match receiver {
                    Expr::External(_) | Expr::Literal(_) => {
                        let labels = selector.trim_start_matches("init");
                        Expr::CallExternal(
                            format!("{}{labels}", self.type_name(made)).into(),
                            values,
                        )
                    }
                    class if is_implied => class.send("alloc", []),
                    class => class.send("alloc", []).send(selector, values),
                };
                return Operand::value(call, if is_opaque { Ty::ASSUMED } else { *made.clone() });
            }
            Ty::Meta(ty) if self.is_library_value(ty) => {
                return self.unmodelled(ty, &selector, values);
            }
            _ if is_implied => Expr::NIL,
            _ if is_super => Expr::SendSuper(Box::new(receiver), selector, values),
            _ if self.is_library_value(&ty) => {
                values.insert(0, receiver);
                return self.unmodelled(&ty, &selector, values);
            }
            _ => receiver.send(selector, values),
        };
        Operand::value(call, Ty::ASSUMED)
    }

    /// The selector in the program's Objective-C that Swift would import with these labels.
    fn objc_selector(&self, name: &Name, given: &[Given]) -> Option<Name> {
        let Some((first, rest)) = given.split_first() else {
            return self.objc_selectors.get(name).cloned();
        };
        let label = first.label.as_deref().map(Property::usual_setter);
        let label = label.as_deref().map_or(":", |setter| &setter["set".len()..]);
        let rest: String =
            rest.iter().flat_map(|it| [it.label.as_deref().unwrap_or(""), ":"]).collect();
        let spelled =
            |with| self.objc_selectors.get(&*format!("{name}{with}{label}{rest}")).cloned();
        ["", "With"].into_iter().find_map(spelled)
    }

    pub(super) fn enum_case(&mut self, case: &Member, payload: Vec<Expr>) -> Expr {
        let Some(class) = self.class_id(case.owner) else { return self.unsupported("this case") };
        let payload = if payload.is_empty() { Expr::NIL } else { Expr::Tuple(payload) };
        Expr::Struct(class, vec![Expr::text(case.case_name()), payload])
    }

    /// Whether `member` is found by its name at run time, as all those of the program's classes are.
    pub(super) fn is_found_late(&self, base: Option<&Operand>, member: &Member) -> bool {
        let Some(base) = base else { return false };
        let ty = if let Ty::Meta(instance) = &base.ty { instance } else { &base.ty };
        let is_certain = self
            .nominal_of(ty)
            .is_some_and(|(id, _)| self.symbols[id].lineage.contains(&member.owner));
        let owner = &self.symbols[member.owner];
        if member.is_requirement || !is_certain && !owner.prelude && !owner.builtin {
            return true;
        }
        let is_direct = self.is_unlisted(member) && !self.symbols.overridden.contains(&member.name);
        owner.is_own() && owner.kind == NominalKind::Class && !is_direct
    }

    /// Runs a method or an accessor. A setter's new value is the last of `values`.
    pub(super) fn dispatch(
        &mut self,
        base: Option<Operand>,
        member: &Rc<Member>,
        role: Role,
        mut values: Vec<Expr>,
    ) -> Expr {
        let is_late = self.is_found_late(base.as_ref(), member);
        if member.is_stored() && !is_late && !self.has_code(member, role) {
            let storage = Operand { access: self.stored(base, member), ty: Ty::Unknown };
            return match values.pop() {
                Some(value) => self.write(storage, value),
                None => self.read(storage),
            };
        }
        let mutates = self.mutates(member, role);
        let Some(base) = base else { return Expr::Call(self.routine(member, role), values) };
        if !is_late {
            values.insert(0, if mutates { self.address(base) } else { self.read(base) });
            return Expr::Call(self.routine(member, role), values);
        }
        let selector = self.selector(member, role);
        if let Access::Super(this) = base.access {
            return Expr::SendSuper(Box::new(this), selector, values);
        }
        let receiver = if mutates { self.open_base(base) } else { self.read(base) };
        if member.variable().is_none() {
            return receiver.send(selector, values);
        }
        let property = receiver.member(member.name.clone());
        values.into_iter().fold(property, Expr::assign)
    }
}

fn full_name(name: &str, given: &[Given]) -> Name {
    ast::full_name(name, given.iter().map(|argument| &argument.label))
}
