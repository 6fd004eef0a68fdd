//! Statements, and the top-level code.

use std::sync::Arc;

use locktwo_harness::program::{
    BinaryOp, Expr, Label, Literal, LocalId, Loop, LoopKind, Name, Stmt, StmtKind, Type, Variable,
};

use super::expressions::primitive;
use super::frame::{BindingKind, Privilege, Target, TargetKind};
use super::operators::not;
use super::patterns::TRUE;
use super::symbols::TypeId;
use super::types::Ty;
use super::{Lowering, declaration};
use crate::swift::ast::{self, Declaration, ExprKind, Pattern};

impl Lowering<'_> {
    /// Top-level code, whose variables are globals that it initialises as it reaches them.
    pub(super) fn script(&mut self, script: &[ast::Stmt]) -> Vec<Stmt> {
        let global = |lowering: &Self, stmt| {
            let Declaration::Variable(variable) = declaration(stmt)? else { return None };
            let mut members = lowering.symbols.members(TypeId::PROGRAM, &variable.name);
            members.find(|it| it.variable().is_some_and(|it| Arc::ptr_eq(it, variable))).cloned()
        };
        let globals: Vec<_> = script.iter().map(|stmt| global(self, stmt)).collect();
        let stored = globals.iter().flatten().filter(|global| global.is_stored());
        self.symbols.scripted.extend(stored.map(|global| global.id));

        let mut body = Vec::new();
        for (stmt, global) in script.iter().zip(globals) {
            self.frame.span = stmt.span;
            if declaration(stmt).is_none() {
                self.statement(stmt, None, false, &mut body);
            } else if let Some(global) = global.filter(|global| global.is_stored())
                && let Some(variable) = global.variable()
                && let Some(value) = &variable.value
            {
                let written = self.written(&variable.ty);
                let (value, ty) = self.expr(value, &written);
                self.variable_types.insert(global.id, variable.inferred(written.or(&ty.settled())));
                let store = Expr::Global(self.global(&global)).assign(value);
                body.push(self.stmt(store));
            }
        }
        body
    }

    /// A list of statements in a scope of its own. If it `yields`, a lone expression is returned.
    pub(super) fn block(&mut self, stmts: &[ast::Stmt], yields: bool) -> Vec<Stmt> {
        let outer = self.frame.span;
        let body = self.scoped(|lowering| {
            let is_type =
                |it: &&Declaration| matches!(it, Declaration::Type(_) | Declaration::Alias(..));
            let mut types = stmts.iter().filter_map(declaration).filter(is_type).peekable();
            if types.peek().is_some() {
                lowering.declare_all(types, &lowering.frame.context.clone());
            }
            let mut body = Vec::new();
            for stmt in stmts {
                lowering.statement(stmt, None, yields && stmts.len() == 1, &mut body);
            }
            body
        });
        self.frame.span = outer;
        body
    }

    fn statement(
        &mut self,
        stmt: &ast::Stmt,
        name: Option<&Name>,
        yields: bool,
        out: &mut Vec<Stmt>,
    ) {
        self.frame.span = stmt.span;
        let kind = match &stmt.kind {
            ast::StmtKind::Expr(expr) if yields && !expr.is_assignment() => {
                self.return_value_of(expr)
            }
            ast::StmtKind::Expr(expr) => self.effect(expr),
            ast::StmtKind::Declaration(Declaration::Variable(variable)) => {
                self.local_variable(variable)
            }
            ast::StmtKind::Declaration(Declaration::Function(function)) => {
                self.nested_function(function)
            }
            ast::StmtKind::Declaration(_) => return,
            ast::StmtKind::Destructure(pattern, value) => {
                StmtKind::Expr(self.destructure(pattern, value, out))
            }
            ast::StmtKind::If(conditions, then, otherwise) => {
                self.labelled(name, TargetKind::Block, |lowering, label| {
                    let mut body = Vec::new();
                    let (test, then) = lowering.scoped(|it| {
                        (it.conditions(conditions, &mut body), it.block(then, yields))
                    });
                    let branch = StmtKind::If(test, then, lowering.block(otherwise, yields));
                    if body.is_empty() && name.is_none() {
                        return branch;
                    }
                    body.push(lowering.at_line(branch));
                    StmtKind::Scope(name.map(|_| label), body)
                })
            }
            ast::StmtKind::Guard(conditions, otherwise) => {
                // The `else` sees none of the names that the conditions bind.
                let otherwise = self.block(otherwise, false);
                let mut declared = Vec::new();
                let test = self.conditions(conditions, &mut declared);
                out.extend(declared);
                StmtKind::If(not(test), otherwise, Vec::new())
            }
            ast::StmtKind::While(conditions, body) => {
                self.repeat(name, LoopKind::While, conditions, body)
            }
            ast::StmtKind::Repeat(body, conditions) => {
                self.repeat(name, LoopKind::DoWhile, conditions, body)
            }
            ast::StmtKind::For(sequence, arm) => self.for_each(name, sequence, arm),
            ast::StmtKind::Switch(subject, arms) => self.switch(name, subject, arms, yields),
            ast::StmtKind::Do(body, arms) => {
                self.labelled(name, TargetKind::Block, |lowering, label| {
                    let body = lowering.block(body, false);
                    StmtKind::Scope(
                        Some(label),
                        if arms.is_empty() {
                            body
                        } else {
                            vec![lowering.catching(body, arms, label)]
                        },
                    )
                })
            }
            ast::StmtKind::Labelled(name, inner) => {
                return self.statement(inner, Some(name), false, out);
            }
            ast::StmtKind::Defer(body) => {
                // Observers do run for what an initialiser defers.
                let privilege = self.frame.privilege;
                if privilege == Privilege::Own {
                    self.frame.privilege = Privilege::None;
                }
                let body = self.block(body, false);
                self.frame.privilege = privilege;
                StmtKind::Defer(body)
            }
            ast::StmtKind::Break(name) => {
                self.leave(name, |kind| kind != TargetKind::Block, StmtKind::Break)
            }
            ast::StmtKind::Continue(name) => {
                self.leave(name, |kind| kind == TargetKind::Loop, StmtKind::Continue)
            }
            ast::StmtKind::Fallthrough => self.fall_through(),
            ast::StmtKind::Return(Some(value)) => self.return_value_of(value),
            ast::StmtKind::Return(None) => {
                StmtKind::Return(self.frame.is_initialiser.then_some(Expr::Local(LocalId(0))))
            }
            ast::StmtKind::Throw(error) => {
                StmtKind::Expr(primitive("swift_throw", [self.expr(error, &Ty::Unknown).0]))
            }
        };
        out.push(Stmt { kind, span: stmt.span });
    }

    fn effect(&mut self, expr: &ast::Expr) -> StmtKind {
        let (value, ty) = self.expr(expr, &Ty::Unknown);
        let delegates = matches!(&expr.kind, ExprKind::Call(callee, _)
            if matches!(&callee.kind, ExprKind::Member(_, name) if name == "init"));
        if self.frame.is_initialiser && delegates && matches!(ty, Ty::Optional(_)) {
            // An initialiser fails when the one that it delegates to does.
            let failed = value.binary(BinaryOp::Identical, Expr::NIL);
            let fail = self.at_line(StmtKind::Return(Some(Expr::NIL)));
            return StmtKind::If(failed, vec![fail], Vec::new());
        }
        StmtKind::Expr(value)
    }

    fn return_value_of(&mut self, expr: &ast::Expr) -> StmtKind {
        let (value, ty) = self.expr(expr, &self.frame.returns.clone());
        let earlier = &self.frame.returned;
        self.frame.returned = match ty {
            Ty::Optional(_) | Ty::Unwrapped(_) => earlier.wrapped().or(ty.wrapped()).optional(),
            _ => earlier.or(&ty),
        };
        StmtKind::Return(Some(value))
    }

    fn local_variable(&mut self, variable: &ast::Variable) -> StmtKind {
        if !variable.is_plain() {
            return StmtKind::Expr(
                self.unsupported("a local variable that is computed, observed or lazy"),
            );
        }
        let written = self.written(&variable.ty);
        let (value, ty) = variable.value.as_ref().map(|value| self.expr(value, &written)).unzip();
        let ty = variable.inferred(written.or(&ty.unwrap_or_default().settled()));
        let storage: Type =
            if written.is_vague() { self.inferred_storage(&ty) } else { self.storage(&ty) };
        // A `let` with no value is assigned later.
        let is_constant = !variable.mutable && value.is_some();
        let kind = if is_constant { BindingKind::Constant } else { BindingKind::Variable };
        let ownership = variable.modifiers.ownership();
        let local = Variable { ownership, ..Variable::new(variable.name.clone(), storage) };
        StmtKind::Declare(self.bind(local, ty, kind), value)
    }

    fn labelled(
        &mut self,
        name: Option<&Name>,
        kind: TargetKind,
        lower: impl FnOnce(&mut Self, Label) -> StmtKind,
    ) -> StmtKind {
        let label = Label(self.frame.targets.len() as u32);
        self.frame.targets.push(Target { name: name.cloned(), label, kind });
        let lowered = self.scoped(|lowering| lower(lowering, label));
        self.frame.targets.pop();
        lowered
    }

    fn leave(
        &self,
        name: &Option<Name>,
        suits: fn(TargetKind) -> bool,
        jump: fn(Label) -> StmtKind,
    ) -> StmtKind {
        let is_meant =
            |it: &&Target| if name.is_some() { it.name == *name } else { suits(it.kind) };
        match self.frame.targets.iter().rev().find(is_meant) {
            Some(target) => jump(target.label),
            None => StmtKind::Expr(self.unsupported("`break` or `continue` outside a loop")),
        }
    }

    fn repeat(
        &mut self,
        name: Option<&Name>,
        kind: LoopKind,
        conditions: &[ast::Condition],
        body: &[ast::Stmt],
    ) -> StmtKind {
        self.labelled(name, TargetKind::Loop, |lowering, label| {
            let mut scope = Vec::new();
            let condition = lowering.conditions(conditions, &mut scope);
            let body = lowering.block(body, false);
            let repeat = Loop { label, kind, condition, step: None, body };
            scope.push(lowering.at_line(StmtKind::Loop(Box::new(repeat))));
            StmtKind::Scope(None, scope)
        })
    }

    fn for_each(&mut self, name: Option<&Name>, sequence: &ast::Expr, arm: &ast::Arm) -> StmtKind {
        let (sequence, ty) = self.expr(sequence, &Ty::Unknown);
        let (held, index) = (self.hidden_local(), self.hidden_local());
        let count = primitive("swift_count", [Expr::Local(held)]);
        let indices = Expr::int(0).binary(BinaryOp::Range, count);
        let value = primitive("swift_element", [Expr::Local(held), Expr::Local(index)]);
        let ty = self.element_of(&ty);
        self.labelled(name, TargetKind::Loop, |lowering, label| {
            let mut body = Vec::new();
            if let [(Pattern::Bind { name, mutable: false }, None)] = arm.patterns.as_slice() {
                let local = lowering.bind(
                    Variable::new(name.clone(), Type::Any),
                    ty,
                    BindingKind::Constant,
                );
                body.push(lowering.at_line(StmtKind::Declare(local, Some(value))));
                body.extend(lowering.block(&arm.body, false));
            } else {
                let element = lowering.hidden_local();
                body.push(lowering.at_line(StmtKind::Declare(element, Some(value))));
                let test = lowering.arm(arm, &Expr::Local(element), &ty, &mut body);
                let matched = lowering.block(&arm.body, false);
                body.push(lowering.at_line(StmtKind::If(test, matched, Vec::new())));
            }
            let whole = [
                StmtKind::Declare(held, Some(sequence)),
                StmtKind::ForEach(label, index, indices, body),
            ];
            StmtKind::Scope(None, whole.map(|kind| lowering.at_line(kind)).into())
        })
    }

    fn switch(
        &mut self,
        name: Option<&Name>,
        subject: &ast::Expr,
        arms: &[ast::Arm],
        yields: bool,
    ) -> StmtKind {
        let (value, ty) = self.expr(subject, &Ty::Unknown);
        let (subject, falls) = (self.hidden_local(), self.hidden_local());
        self.labelled(name, TargetKind::Switch(falls), |lowering, label| {
            let mut body = vec![
                lowering.at_line(StmtKind::Declare(subject, Some(value))),
                lowering
                    .at_line(StmtKind::Declare(falls, Some(Expr::Literal(Literal::Bool(false))))),
            ];
            for arm in arms {
                let mut scope = Vec::new();
                let (test, mut matched) = lowering.scoped(|it| {
                    (
                        it.arm(arm, &Expr::Local(subject), &ty, &mut scope),
                        it.block(&arm.body, yields),
                    )
                });
                if !matches!(
                    arm.body.last(),
                    Some(ast::Stmt { kind: ast::StmtKind::Fallthrough, .. })
                ) {
                    matched.push(lowering.at_line(StmtKind::Break(label)));
                }
                let test = Expr::Local(falls).binary(BinaryOp::Or, test);
                scope.push(lowering.at_line(StmtKind::If(test, matched, Vec::new())));
                body.push(lowering.at_line(StmtKind::Scope(None, scope)));
            }
            StmtKind::Scope(Some(label), body)
        })
    }

    /// `body` with its `catch` clauses, which leave the scope `label`. What none takes is thrown on.
    fn catching(&mut self, body: Vec<Stmt>, arms: &[ast::Arm], label: Label) -> Stmt {
        let (error, ty) = (self.hidden_local(), self.standard("Error", []));
        let clause = |arm| {
            self.scoped(|lowering| {
                let mut scope = Vec::new();
                let test = lowering.arm(arm, &Expr::Local(error), &ty, &mut scope);
                let mut matched = lowering.block(&arm.body, false);
                matched.push(lowering.at_line(StmtKind::Break(label)));
                scope.push(lowering.at_line(StmtKind::If(test, matched, Vec::new())));
                lowering.at_line(StmtKind::Scope(None, scope))
            })
        };
        let mut handler: Vec<_> = arms.iter().map(clause).collect();
        handler.push(self.stmt(primitive("swift_throw", [Expr::Local(error)])));
        self.at_line(StmtKind::Catch(body, error, handler))
    }

    fn fall_through(&self) -> StmtKind {
        StmtKind::Expr(match self.frame.targets.last() {
            Some(&Target { kind: TargetKind::Switch(falls), .. }) => {
                Expr::Local(falls).assign(TRUE)
            }
            _ => self.unsupported("`fallthrough` inside another statement"),
        })
    }
}
