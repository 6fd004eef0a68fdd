//! Closures, nested functions, and functions used as values.

use std::sync::Arc;

use locktwo_harness::program::{Expr, Function, Name, Ownership, Stmt, StmtKind, Type, Variable};

use super::Lowering;
use super::frame::{BindingKind, Frame};
use super::places::{Access, Operand};
use super::types::Ty;
use crate::swift::ast::{self, Argument, Closure, ExprKind};

/// The name under which a closure that the compiler writes captures a value.
const CAPTURED: &str = "$captured";

impl Lowering<'_> {
    /// A block whose parameters and body `lower` gives, and the type of its result.
    fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Vec<Stmt>) -> (Expr, Ty) {
        let outermost = &self.outer.first().unwrap_or(&self.frame).function;
        let name = format!("closure in {}", outermost.name).into();
        let mut frame = Frame::new(name, self.frame.context.clone(), self.frame.span);
        frame.function.class = self.frame.function.class;
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        let body = lower(self);
        let parent = self.outer.pop().expect("the frame was pushed above");
        let frame = std::mem::replace(&mut self.frame, parent);
        let function = self.program.add_function(Function { body, ..frame.function });
        let widens = self.conforms(&frame.returned, "FloatingPoint");
        let result = if widens { frame.returned } else { frame.returns.or(&frame.returned) };
        (Expr::Block(function, frame.captures), result)
    }

    pub(super) fn closure(&mut self, closure: &Closure, expected: &Ty) -> Operand {
        let (hints, result) = match expected.wrapped() {
            Ty::Function(parameters, result) => (parameters.as_slice(), &**result),
            _ => (&[][..], &Ty::Unknown),
        };
        let values: Vec<_> =
            closure.captures.iter().map(|it| self.expr(&it.2, &Ty::Unknown)).collect();
        self.scoped(|lowering| {
            let mut list = Vec::new();
            for ((name, ownership, _), (value, ty)) in closure.captures.iter().zip(values) {
                let ty = if *ownership == Ownership::Weak { ty.optional() } else { ty };
                let variable =
                    Variable { ownership: *ownership, ..Variable::new(name.clone(), Type::Any) };
                let local = lowering.bind(variable, ty, BindingKind::Constant);
                list.push(lowering.at_line(StmtKind::Declare(local, Some(value))));
            }
            let mut parameters = Vec::new();
            let (block, result) = lowering.nested(|lowering| {
                let mut body = lowering.closure_parameters(closure, hints, &mut parameters);
                // The list captures what it names, whether or not the body uses it.
                closure.captures.iter().for_each(|(name, ..)| _ = lowering.local(name));
                let returns = lowering.written(&closure.returns).or(result);
                body.extend(lowering.returning(returns, &closure.body));
                body
            });
            let block = if list.is_empty() { block } else { Expr::Sequence(list, Box::new(block)) };
            Operand::value(block, Ty::Function(parameters, Box::new(result)))
        })
    }

    /// Declares the parameters, and gives the statements that take apart a single tuple.
    fn closure_parameters(
        &mut self,
        closure: &Closure,
        hints: &[Ty],
        types: &mut Vec<Ty>,
    ) -> Vec<Stmt> {
        if let ([hint], 2..) = (hints, closure.parameters.len()) {
            let tuple = self.hidden_local();
            self.frame.function.parameters = 1;
            types.push(hint.clone());
            let items = if let Ty::Tuple(items) = hint { items.as_slice() } else { &[] };
            let each = closure.parameters.iter().enumerate().map(|(at, (name, _))| {
                let ty = items.get(at).map(|(_, ty)| ty.clone()).unwrap_or_default();
                let local =
                    self.bind(Variable::new(name.clone(), Type::Any), ty, BindingKind::Constant);
                let element = Expr::Local(tuple).member(at.to_string());
                self.at_line(StmtKind::Declare(local, Some(element)))
            });
            return each.collect();
        }
        for at in 0..closure.parameters.len().max(hints.len()) {
            let (name, written) = closure.parameters.get(at).cloned().unwrap_or_default();
            let ty = self.written(&written).or(hints.get(at).unwrap_or(&Ty::Unknown));
            self.bind_parameter(&name, ty.clone(), Type::Any);
            types.push(ty);
        }
        Vec::new()
    }

    pub(super) fn autoclosure(&mut self, expr: &ast::Expr, expected: &Ty) -> (Expr, Ty) {
        let (block, result) = self.nested(|lowering| {
            let hint = if let Ty::Function(_, result) = expected { result } else { &Ty::Unknown };
            let value;
            (value, lowering.frame.returned) = lowering.expr(expr, hint);
            vec![lowering.at_line(StmtKind::Return(Some(value)))]
        });
        (block, Ty::Function(Vec::new(), Box::new(result)))
    }

    /// A closure that yields a value which has been lowered already.
    pub(super) fn constant_closure(&mut self, value: Operand) -> (Expr, Ty) {
        self.scoped(|lowering| {
            let captured = lowering.capture(value);
            lowering.autoclosure(&captured, &Ty::Unknown)
        })
    }

    /// Evaluates `operand` now, and gives a name for it.
    fn capture(&mut self, operand: Operand) -> ast::Expr {
        let (ty, value) = (operand.ty.clone(), self.read(operand));
        let local = self.bind(Variable::new(CAPTURED, Type::Any), ty, BindingKind::Constant);
        self.run(StmtKind::Declare(local, Some(value)));
        ast::Expr::name(CAPTURED, self.frame.span)
    }

    /// `{ $0, $1… in body }`.
    fn forwarding(&mut self, arity: usize, body: ast::Expr, expected: &Ty) -> Operand {
        let parameters = (0..arity).map(|at| (format!("${at}").into(), ast::Type::Inferred));
        let closure = Closure {
            parameters: parameters.collect(),
            body: vec![body.into()],
            ..Closure::default()
        };
        self.closure(&closure, expected)
    }

    /// A function or a method as a value: a closure that calls it, and keeps its receiver.
    pub(super) fn reference(
        &mut self,
        base: Option<Operand>,
        name: &Name,
        parameters: &[ast::Parameter],
        expected: &Ty,
    ) -> Operand {
        let span = self.frame.span;
        self.scoped(|lowering| {
            let callee = match base {
                Some(Operand { access: Access::Super(_), .. }) => {
                    ast::Expr::name("super", span).member(name.clone())
                }
                Some(base) => lowering.capture(base).member(name.clone()),
                None => ast::Expr::name(name.clone(), span),
            };
            let arguments = parameters.iter().enumerate().map(|(at, parameter)| {
                Argument::new(parameter.label.clone(), ast::Expr::name(format!("${at}"), span))
            });
            lowering.forwarding(parameters.len(), callee.call(arguments.collect()), expected)
        })
    }

    /// An operator as a value, as in `sorted(by: <)`.
    pub(super) fn operator_reference(&mut self, operator: &Name, expected: &Ty) -> Operand {
        let [first, second] = ["$0", "$1"].map(|name| ast::Expr::name(name, self.frame.span));
        match expected.wrapped() {
            Ty::Function(parameters, _) if parameters.len() == 1 => {
                let body = ExprKind::Prefix(operator.clone(), Box::new(first)).at(second.span);
                self.forwarding(1, body, expected)
            }
            _ => self.forwarding(2, first.infix(operator.clone(), second), expected),
        }
    }

    pub(super) fn nested_function(&mut self, function: &Arc<ast::Function>) -> StmtKind {
        let outer = self.frame.context.generics.len();
        self.frame.context.generics.extend(function.generics.iter().cloned());
        let parameters = function.parameters.iter().map(|it| self.written(&it.ty)).collect();
        let returns = self.written(&function.returns);
        let ty = Ty::Function(parameters, Box::new(returns.clone()));
        let variable = Variable::new(function.name.clone(), Type::Block);
        let kind = BindingKind::Function(function.clone());
        let (block, _) = self.nested(|lowering| {
            lowering.frame.function.name = function.full_name();
            lowering.bind(variable.clone(), ty.clone(), kind.clone());
            lowering.frame.function.parameters = 1;
            lowering.bind_parameters(&function.parameters);
            lowering.returning(returns, &function.body)
        });
        self.frame.context.generics.truncate(outer);
        StmtKind::Declare(self.bind(variable, ty, kind), Some(block))
    }
}
