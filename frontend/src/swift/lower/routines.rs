//! The bodies of declarations: functions, initialisers, accessors and initial values.

use std::rc::Rc;

use locktwo_harness::program::{
    Expr, Function, FunctionId, Literal, LocalId, Name, Property, Stmt, StmtKind, Type, Variable,
};

use super::frame::{BindingKind, Frame, Privilege};
use super::names::local_operand;
use super::places::{Access, Operand};
use super::symbols::Member;
use super::types::Ty;
use super::{Job, Lowering};
use crate::swift::ast::{self, ExprKind, NominalKind};

/// Which of a declaration's functions is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Body,
    Get,
    Set,
    /// A variable's initial value. Only a lazy one takes `self`.
    Initial,
    /// The default value of the parameter at this position.
    Default(usize),
}

const THIS: Expr = Expr::Local(LocalId(0));

impl Lowering<'_> {
    /// The function for `role`. Its body is lowered later.
    pub(super) fn routine(&mut self, member: &Rc<Member>, role: Role) -> FunctionId {
        *self.routines.entry((member.id, role)).or_insert_with(|| {
            let function = self.program.add_function(Function::default());
            self.jobs.push_back(Job::Routine(member.clone(), role, function));
            function
        })
    }

    pub(super) fn selector(&self, member: &Member, role: Role) -> Name {
        let name = match member.function() {
            Some(function) if function.name == "deinit" => return "dealloc".into(),
            Some(function) if self.symbols.overloaded.contains(&function.full_name()) => {
                format!("{} {}", function.full_name(), function.written_types).into()
            }
            Some(function) => function.full_name(),
            None => member.name.clone(),
        };
        if role == Role::Set { Property::usual_setter(&name) } else { name }
    }

    /// Whether `role` is more than a load or a store.
    pub(super) fn has_code(&self, member: &Member, role: Role) -> bool {
        match (member.variable(), role) {
            (Some(variable), Role::Get) => !variable.is_stored() || variable.is_lazy(),
            (Some(variable), _) => variable.accessors.set.is_some() || variable.is_observed(),
            (None, Role::Set) => self.is_settable(member),
            (None, _) => true,
        }
    }

    pub(super) fn is_settable(&self, member: &Member) -> bool {
        match member.variable() {
            Some(variable) => variable.is_settable(),
            None => member.accessors().is_some_and(|accessors| accessors.set.is_some()),
        }
    }

    /// Whether `role` takes a pointer to `self`.
    pub(super) fn mutates(&self, member: &Member, role: Role) -> bool {
        let says = |accessor: fn(&ast::Accessors) -> &Option<ast::Accessor>, word| {
            let accessor = member.accessors().and_then(|it| accessor(it).as_ref());
            accessor.is_some_and(|it| it.modifiers.has(word))
        };
        !member.is_static
            && !self.symbols.is_class(member.owner)
            && match role {
                Role::Body => member.has("mutating"),
                Role::Get => member.has("lazy") || says(|it| &it.get, "mutating"),
                Role::Set => !says(|it| &it.set, "nonmutating"),
                Role::Initial => member.has("lazy"),
                Role::Default(_) => false,
            }
    }

    /// Lowers the body of `function`, unless that has been done.
    pub(super) fn define(&mut self, member: &Rc<Member>, role: Role, function: FunctionId) {
        if !self.started.insert(function) {
            return;
        }
        let title = member.function().map_or(member.name.clone(), |function| function.full_name());
        let title = self.symbols.qualified(member.owner, &title);
        let name = match role {
            Role::Body => title,
            Role::Get => format!("{title}.getter").into(),
            Role::Set => format!("{title}.setter").into(),
            Role::Initial => format!("initial value of {title}").into(),
            Role::Default(at) => format!("default argument {at} of {title}").into(),
        };
        let frame = Frame::new(name, member.context.clone(), member.span());
        let suspended =
            (std::mem::replace(&mut self.frame, frame), std::mem::take(&mut self.outer));
        self.frame.function.class = self.symbols[member.owner].class;

        let has_self = match role {
            Role::Initial => member.has("lazy"),
            Role::Default(_) => false,
            _ => true,
        };
        if has_self && !member.owner.is_module() {
            self.bind_self(member, role);
        }
        let body = match (role, member.function(), member.variable()) {
            (Role::Default(at), ..) => self.default_value(member, at),
            (_, Some(function), _) => self.function_body(member, function, role),
            (Role::Initial, _, Some(variable)) => self.initial_value(member, variable),
            (_, _, Some(variable)) => self.accessor_body(member, variable, role),
            (_, None, None) => Vec::new(),
        };
        let frame = std::mem::replace(&mut self.frame, suspended.0);
        self.outer = suspended.1;
        self.program[function] = Function { body, ..frame.function };
    }

    fn bind_self(&mut self, member: &Member, role: Role) {
        let ty = self.self_type(member.owner);
        let owner = &self.symbols[member.owner];
        let is_made_here =
            member.name == "init" && (owner.builtin || owner.kind != NominalKind::Class);
        let (storage, ty, kind) = if member.is_static {
            (Type::Any, ty.meta(), BindingKind::Constant)
        } else if self.mutates(member, role) {
            (Type::Any, ty, BindingKind::Pointer)
        } else {
            let kind = if is_made_here { BindingKind::Variable } else { BindingKind::Constant };
            (self.inferred_storage(&ty), ty, kind)
        };
        self.bind(Variable::new("self", storage), ty, kind);
        self.frame.function.parameters = 1;
    }

    /// Declares the next parameter.
    pub(super) fn bind_parameter(&mut self, name: &Name, ty: Ty, storage: Type) {
        match ty {
            Ty::Inout(ty) => {
                self.bind(Variable::new(name.clone(), Type::Any), *ty, BindingKind::Pointer)
            }
            ty => self.bind(Variable::new(name.clone(), storage), ty, BindingKind::Constant),
        };
        self.frame.function.parameters += 1;
    }

    pub(super) fn bind_parameters(&mut self, parameters: &[ast::Parameter]) {
        for parameter in parameters {
            let ty = self.written(&parameter.ty);
            let ty = if parameter.variadic { self.standard("Array", [ty]) } else { ty };
            let storage = match parameter.ty {
                // It may be the mark of a lazy property that has no value yet.
                ast::Type::OfProperty(_) => Type::Any,
                _ if self.frame.context.prelude => Type::Any,
                _ => self.storage(&ty),
            };
            self.bind_parameter(&parameter.name, ty, storage);
        }
    }

    /// Lowers statements whose result is declared as `returns`.
    pub(super) fn returning(&mut self, returns: Ty, body: &[ast::Stmt]) -> Vec<Stmt> {
        if self.conforms(&returns, "FloatingPoint") {
            self.frame.function.returns = self.storage(&returns);
        }
        let yields = returns != Ty::VOID;
        self.frame.returns = returns;
        self.block(body, yields)
    }

    fn return_value(&self, value: Expr) -> Stmt {
        self.at_line(StmtKind::Return(Some(value)))
    }

    fn default_value(&mut self, member: &Member, at: usize) -> Vec<Stmt> {
        let parameter = &member.parameters()[at];
        let ty = self.written(&parameter.ty);
        let value = match &parameter.default {
            Some(default) if parameter.autoclosure => self.autoclosure(default, &ty).0,
            Some(default) => self.expr(default, &ty).0,
            None => Expr::NIL,
        };
        vec![self.return_value(value)]
    }

    fn initial_value(&mut self, member: &Member, variable: &ast::Variable) -> Vec<Stmt> {
        let Some(value) = &variable.value else { return Vec::new() };
        let written = self.written(&variable.ty);
        let (value, ty) = self.expr(value, &written);
        self.variable_types.insert(member.id, variable.inferred(written.or(&ty.settled())));
        vec![self.return_value(value)]
    }

    fn function_body(
        &mut self,
        member: &Rc<Member>,
        function: &ast::Function,
        role: Role,
    ) -> Vec<Stmt> {
        self.bind_parameters(&function.parameters);
        let returns = self.written(&function.returns);
        if matches!(function.name.as_str(), "init" | "deinit") {
            self.frame.privilege = Privilege::Own;
        }
        match role {
            Role::Get => self.accessor(function.accessors.get.as_ref(), None, returns),
            Role::Set => self.accessor(function.accessors.set.as_ref(), Some(returns), Ty::VOID),
            _ if function.name == "init" => self.initialiser(member, function),
            _ => self.returning(returns, &function.body),
        }
    }

    /// A getter, or a setter whose new value has the type `takes`.
    fn accessor(
        &mut self,
        accessor: Option<&ast::Accessor>,
        takes: Option<Ty>,
        returns: Ty,
    ) -> Vec<Stmt> {
        if let Some(ty) = takes {
            let name = accessor.and_then(|it| it.parameter.clone()).unwrap_or_default();
            let storage = self.inferred_storage(&ty);
            self.bind_parameter(&name, ty, storage);
        }
        match accessor {
            Some(accessor) => {
                self.frame.function.span = accessor.span;
                self.returning(returns, &accessor.body)
            }
            None => vec![self.stmt(self.unsupported("an accessor that is not declared"))],
        }
    }

    fn initialiser(&mut self, member: &Member, init: &ast::Function) -> Vec<Stmt> {
        self.frame.is_initialiser = true;
        let owner = &self.symbols[member.owner];
        let mut body = Vec::new();
        if let (NominalKind::Struct, Some(class), false) = (owner.kind, owner.class, init.delegates)
        {
            let is_passed = |field: &Member| {
                member.has("memberwise") && init.parameters.iter().any(|it| it.name == field.name)
            };
            let fields = self.fields(member.owner);
            let values = fields.iter().map(|field| match self.first_value(field) {
                Some(value) if !is_passed(field) => value,
                _ => self.zero(field),
            });
            let value = Expr::Struct(class, values.collect());
            body.push(self.stmt(THIS.assign(value)));
        }
        body.extend(self.returning(Ty::VOID, &init.body));
        if !init.delegates && !init.calls_super && self.symbols.superclass(member.owner).is_some() {
            let call = ast::Expr::name("super", init.span).member("init").call(Vec::new());
            let call = self.expr(&call, &Ty::Unknown).0;
            body.push(self.stmt(call));
        }
        body.push(self.return_value(THIS));
        body
    }

    /// What a field holds until its initialiser assigns it.
    fn zero(&mut self, field: &Rc<Member>) -> Expr {
        match self.field_storage(field) {
            Type::Struct(class) => Expr::Struct(class, Vec::new()),
            _ => Expr::NIL,
        }
    }

    /// What a stored property holds before any initialiser runs, unless that is zero.
    pub(super) fn first_value(&mut self, field: &Rc<Member>) -> Option<Expr> {
        let variable = field.variable()?;
        Some(match &variable.value.as_ref()?.kind {
            _ if variable.is_lazy() => Expr::Literal(Literal::Unset),
            ExprKind::Literal(literal) => {
                let ty = self.variable_type(field);
                let literal = self.literal(literal, &ty);
                self.read(literal)
            }
            _ => Expr::Call(self.routine(field, Role::Initial), Vec::new()),
        })
    }

    fn accessor_body(
        &mut self,
        member: &Rc<Member>,
        variable: &ast::Variable,
        role: Role,
    ) -> Vec<Stmt> {
        let (ty, accessors) = (self.variable_type(member), &variable.accessors);
        if accessors.get.is_some() {
            return match role {
                Role::Get => self.accessor(accessors.get.as_ref(), None, ty),
                _ => self.accessor(accessors.set.as_ref(), Some(ty), Ty::VOID),
            };
        }
        // What lies under the observers: the storage, or the property that this one overrides.
        let under = if variable.is_stored() {
            let this = self.local("self").map(local_operand);
            Operand { access: self.stored(this, member), ty: ty.clone() }
        } else {
            let inherited = ast::Expr::name("super", variable.span).member(member.name.clone());
            self.operand(&inherited, &ty)
        };
        if role == Role::Set {
            return self.observed_setter(member, accessors, under);
        }
        let value = self.enclosed(|lowering| match variable.is_lazy() {
            true => {
                let this = Vec::from_iter((!member.owner.is_module()).then_some(THIS));
                let initial = Expr::Call(lowering.routine(member, Role::Initial), this);
                Expr::Lazy(Box::new(lowering.open(under)), Box::new(initial))
            }
            false => lowering.read(under),
        });
        vec![self.return_value(value)]
    }

    fn observed_setter(
        &mut self,
        member: &Member,
        observers: &ast::Accessors,
        under: Operand,
    ) -> Vec<Stmt> {
        self.frame.privilege = Privilege::Observed(member.id);
        let new = Expr::Local(self.hidden_local());
        self.frame.function.parameters += 1;
        let mut body = Vec::new();
        let mut old = Expr::NIL;
        if observers.did_set.as_ref().is_some_and(|observer| observer.parameter.is_some()) {
            let (local, value) = (self.hidden_local(), self.enclosed(|it| it.read(under.clone())));
            body.push(self.at_line(StmtKind::Declare(local, Some(value))));
            old = Expr::Local(local);
        }
        let ty = under.ty.clone();
        body.extend(observers.will_set.as_ref().map(|it| self.observer(it, new.clone(), &ty)));
        let store = self.enclosed(|it| it.write(under, new));
        // The store belongs to the line of the assignment that called the setter.
        body.push(store.into());
        body.extend(observers.did_set.as_ref().map(|it| self.observer(it, old, &ty)));
        body
    }

    /// An observer's body, in a scope that its `return` leaves.
    fn observer(&mut self, observer: &ast::Accessor, value: Expr, ty: &Ty) -> Stmt {
        self.scoped(|lowering| {
            let variable = Variable::new(observer.parameter.clone().unwrap_or_default(), Type::Any);
            let local = lowering.bind(variable, ty.clone(), BindingKind::Constant);
            let mut body = vec![lowering.at_line(StmtKind::Declare(local, Some(value)))];
            body.extend(lowering.block(&observer.body, false));
            let label = locktwo_harness::program::Label(u32::MAX);
            for stmt in &mut body {
                stmt.walk(&mut |node| {
                    if let locktwo_harness::program::Node::Stmt(stmt) = node
                        && matches!(stmt.kind, StmtKind::Return(_))
                    {
                        stmt.kind = StmtKind::Break(label);
                    }
                });
            }
            lowering.at_line(StmtKind::Scope(Some(label), body))
        })
    }

    /// In an initialiser, assigning a wrapped property that has no wrapper yet makes one.
    pub(super) fn initialise_wrapper(&mut self, target: &Operand, value: &Expr) -> Option<Expr> {
        let Access::Accessor(Some(base), member, _) = &target.access else { return None };
        let maker = member.variable()?.wrapper.as_ref()?;
        let name = format!("_{}", member.name);
        let storage = self.symbols.members(member.owner, &name).next()?.clone();
        let is_first = self.frame.is_initialiser && storage.variable()?.value.is_none();
        if !is_first || !self.is_privileged(Some(base), member) {
            return None;
        }
        let wrapper = Expr::Invoke(Box::new(self.expr(maker, &Ty::Unknown).0), vec![value.clone()]);
        let storage = self.variable(Some((**base).clone()), &storage);
        Some(self.write(storage, wrapper))
    }
}

impl ast::Variable {
    /// Its type, given that of its initial value.
    pub(super) fn inferred(&self, ty: Ty) -> Ty {
        if self.modifiers.has("weak") { ty.optional() } else { ty }
    }
}
