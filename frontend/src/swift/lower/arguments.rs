//! Matches a call's arguments to parameters, and chooses among overloads.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use locktwo_harness::program::{Expr, Literal, Name};

use super::Lowering;
use super::places::Operand;
use super::routines::Role;
use super::symbols::Member;
use super::types::{Bindings, Signature, Ty};
use crate::swift::ast::{self, ExprKind, Parameter};

/// An argument of a call.
pub(super) struct Given<'e> {
    pub label: Option<Name>,
    trailing: bool,
    value: Argument<'e>,
}

enum Argument<'e> {
    Written(&'e ast::Expr),
    /// Lowered already, because its type was needed to choose the function.
    Lowered(Operand),
}

impl<'e> Given<'e> {
    pub(super) fn all(arguments: &'e [ast::Argument]) -> Vec<Self> {
        let given = |it: &'e ast::Argument| Self {
            label: it.label.clone(),
            trailing: it.trailing,
            value: Argument::Written(&it.value),
        };
        arguments.iter().map(given).collect()
    }

    pub(super) fn lowered(operand: Operand) -> Self {
        Self { label: None, trailing: false, value: Argument::Lowered(operand) }
    }

    /// When to lower it: what has a type of its own goes first, and tells the rest what to be.
    fn turn(&self) -> u8 {
        match &self.value {
            Argument::Written(ast::Expr { kind: ExprKind::Closure(_), .. }) => 2,
            Argument::Written(expr) => u8::from(expr.takes_type_from_context()),
            Argument::Lowered(_) => 0,
        }
    }
}

/// For each parameter, the arguments that it takes.
pub(super) fn match_labels(
    parameters: &[Parameter],
    types: &[Ty],
    given: &[Given],
) -> Option<Vec<Range<usize>>> {
    let is_required = |parameter: &Parameter| parameter.default.is_none() && !parameter.variadic;
    let mut required = parameters.iter().filter(|it| is_required(it)).count();
    let mut next = 0;
    let mut take = |(parameter, ty): (&Parameter, &Ty)| {
        let start = next;
        required -= usize::from(is_required(parameter));
        let takes = given.get(next).is_some_and(|argument| match argument.label {
            None if argument.trailing => {
                let can_spare = given.len() - next > required;
                is_required(parameter) || can_spare && matches!(ty.wrapped(), Ty::Function(..))
            }
            _ => argument.label == parameter.label,
        });
        next += usize::from(takes);
        if takes && parameter.variadic {
            next +=
                given[next..].iter().take_while(|it| it.label.is_none() && !it.trailing).count();
        }
        (takes || !is_required(parameter)).then_some(start..next)
    };
    let ranges = parameters.iter().zip(types).map(&mut take).collect::<Option<_>>()?;
    (next == given.len()).then_some(ranges)
}

/// What is being called.
pub(super) struct Callee<'c> {
    pub parameters: &'c [Parameter],
    pub signature: &'c Signature,
    /// None for a nested function, whose default arguments are in scope at the call.
    pub member: Option<&'c Rc<Member>>,
}

impl Lowering<'_> {
    pub(super) fn accepts(&mut self, member: &Member, given: &[Given]) -> bool {
        member.variable().is_none()
            && match_labels(member.parameters(), &self.signature(member).parameters, given)
                .is_some()
    }

    /// The function that suits the arguments best. Of equals, the first.
    pub(super) fn choose(
        &mut self,
        members: &[Rc<Member>],
        given: &mut [Given],
    ) -> Option<Rc<Member>> {
        let possible: Vec<_> = members.iter().filter(|it| self.accepts(it, given)).collect();
        if possible.len() < 2 {
            return possible.first().copied().cloned();
        }
        let types: Vec<_> = given.iter_mut().map(|argument| self.argument_type(argument)).collect();
        let score = |member: &&Rc<Member>| {
            let signature = self.signature(member);
            let ranges = match_labels(member.parameters(), &signature.parameters, given)?;
            let omitted = ranges.iter().filter(|range| range.is_empty()).count();
            let pairs = signature.parameters.iter().zip(ranges);
            let pairs = pairs.flat_map(|(declared, range)| range.map(move |at| (declared, at)));
            let fit: Option<usize> = pairs
                .map(|(declared, at)| self.argument_fit(declared, &types[at], &given[at]))
                .sum();
            Some((fit?, std::cmp::Reverse(omitted)))
        };
        let scores: Vec<_> = possible.iter().map(score).collect();
        let best = scores.iter().position_min_by_key(|&&score| std::cmp::Reverse(score))?;
        Some(possible[best].clone())
    }

    fn argument_fit(&self, declared: &Ty, actual: &Ty, argument: &Given) -> Option<usize> {
        let is_literal = argument.turn() == 1;
        let adapts =
            |family| self.conforms(declared.wrapped(), family) && self.conforms(actual, family);
        let is_text = |ty| matches!(self.standard_name(ty), Some("String" | "Character"));
        let adapts = adapts("Numeric") || is_text(declared.wrapped()) && is_text(actual);
        self.fit(declared, actual).or((is_literal && adapts).then_some(1))
    }

    /// As much of an argument's type as can be told before its parameter is known.
    pub(super) fn argument_type(&mut self, argument: &mut Given) -> Ty {
        let expr = match argument.value {
            Argument::Written(expr) => expr,
            Argument::Lowered(ref operand) => return operand.ty.clone(),
        };
        let operand = match &expr.kind {
            ExprKind::Closure(_) => return Ty::Function(Vec::new(), Box::default()),
            ExprKind::Literal(literal) => return self.literal(literal, &Ty::Unknown).ty,
            ExprKind::Array(_) => return self.standard("Array", []),
            _ if expr.takes_type_from_context() => return Ty::Unknown,
            ExprKind::Prefix(operator, place) if operator == "&" => {
                self.operand(place, &Ty::Unknown)
            }
            _ => {
                let (value, ty) = self.expr(expr, &Ty::Unknown);
                Operand::value(value, ty)
            }
        };
        let ty = operand.ty.clone();
        argument.value = Argument::Lowered(operand);
        ty
    }

    /// The values to pass to `member`, which accepts them, and the type of its result.
    pub(super) fn apply_signature(
        &mut self,
        base: Option<&Operand>,
        member: &Rc<Member>,
        given: Vec<Given>,
        expected: &Ty,
    ) -> (Vec<Expr>, Ty) {
        let bindings = base.map(|base| self.bindings(&base.ty)).unwrap_or_default();
        let signature = self.signature(member);
        let callee =
            Callee { parameters: member.parameters(), signature: &signature, member: Some(member) };
        self.pass(&callee, bindings, given, expected)
    }

    pub(super) fn pass(
        &mut self,
        callee: &Callee,
        mut bindings: Bindings,
        given: Vec<Given>,
        expected: &Ty,
    ) -> (Vec<Expr>, Ty) {
        let Callee { parameters, signature, .. } = *callee;
        let Some(ranges) = match_labels(parameters, &signature.parameters, &given) else {
            return (vec![self.unsupported("a call with these labels")], Ty::Unknown);
        };
        if !self.is_protocol(expected.wrapped()) && *expected != Ty::VOID {
            self.unify(&signature.returns, expected.wrapped(), &mut bindings);
        }
        let owners =
            ranges.iter().enumerate().flat_map(|(owner, range)| range.clone().map(move |_| owner));
        let mut values = vec![Expr::NIL; given.len()];
        let in_turn = given.into_iter().zip(owners).enumerate();
        for (at, (argument, owner)) in in_turn.sorted_by_key(|(_, (it, _))| it.turn()) {
            let declared = &signature.parameters[owner];
            let hint = declared.substitute(&bindings);
            let (value, ty) = match argument.value {
                Argument::Written(expr) if parameters[owner].autoclosure => {
                    self.autoclosure(expr, &hint)
                }
                Argument::Lowered(operand) if parameters[owner].autoclosure => {
                    self.constant_closure(operand)
                }
                value => self.argument(value, &hint),
            };
            self.unify(declared, &ty, &mut bindings);
            values[at] = value;
        }

        let mut values = values.into_iter();
        let each = ranges.into_iter().enumerate().map(|(at, range)| match range.len() {
            count if parameters[at].variadic => {
                Expr::CallExternal("swift_array".into(), values.by_ref().take(count).collect())
            }
            0 => self.default_argument(callee, at),
            _ => values.next().unwrap_or(Expr::NIL),
        });
        let values = each.collect();
        let result = signature.returns.substitute(&bindings);
        (
            values,
            if matches!(expected, Ty::Optional(_)) && result.is_vague() {
                expected.clone()
            } else {
                result
            },
        )
    }

    fn default_argument(&mut self, callee: &Callee, at: usize) -> Expr {
        let Some(default) = &callee.parameters[at].default else { return Expr::NIL };
        match (&default.kind, callee.member) {
            (ExprKind::Literal(Literal::Nil), _) => Expr::NIL,
            (_, Some(member)) => Expr::Call(self.routine(member, Role::Default(at)), Vec::new()),
            (_, None) => self.expr(default, &callee.signature.parameters[at]).0,
        }
    }

    fn argument(&mut self, argument: Argument, hint: &Ty) -> (Expr, Ty) {
        let operand =
            match argument {
                Argument::Written(ast::Expr {
                    kind: ExprKind::Prefix(operator, place), ..
                }) if operator == "&" => self.operand(place, &Ty::Unknown),
                Argument::Written(expr) => return self.expr(expr, hint),
                Argument::Lowered(operand) if matches!(hint, Ty::Inout(_)) => operand,
                Argument::Lowered(operand) => {
                    let operand = self.coerce(operand, hint);
                    let ty = operand.ty.clone();
                    return (self.read(operand), ty);
                }
            };
        let ty = operand.ty.clone();
        (self.address(operand), ty)
    }

    /// The arguments of a closure with these parameter types.
    pub(super) fn positional_arguments(&mut self, given: Vec<Given>, types: &[Ty]) -> Vec<Expr> {
        let hints = types.iter().chain(std::iter::repeat(&Ty::Unknown));
        given.into_iter().zip(hints).map(|(it, hint)| self.argument(it.value, hint).0).collect()
    }

    /// The arguments of a function that is declared nowhere, which may be C's.
    pub(super) fn untyped_arguments(&mut self, given: Vec<Given>) -> Vec<Expr> {
        let lower = |argument: Given| {
            let (value, ty) = self.argument(argument.value, &Ty::ASSUMED);
            match self.standard_name(ty.wrapped()) {
                Some("UnsafeMutablePointer") => Expr::AddressOf(Box::new(value.field("pointee"))),
                _ => value,
            }
        };
        given.into_iter().map(lower).collect()
    }
}
