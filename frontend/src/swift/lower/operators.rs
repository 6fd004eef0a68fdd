//! Operators: the built-in ones, assignments, and those that a program declares.

use std::rc::Rc;

use locktwo_harness::program::{BinaryOp, Expr, Literal, Name, StmtKind, UnaryOp};

use super::Lowering;
use super::arguments::Given;
use super::expressions::primitive;
use super::frame::{conditional, is_present};
use super::names::Candidates;
use super::places::{Access, Operand};
use super::symbols::Member;
use super::types::Ty;
use crate::swift::ast::{self, ExprKind};

fn arithmetic(operator: &str) -> Option<BinaryOp> {
    Some(match operator {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Subtract,
        "*" => BinaryOp::Multiply,
        "/" => BinaryOp::Divide,
        "%" => BinaryOp::Remainder,
        "<<" => BinaryOp::ShiftLeft,
        ">>" => BinaryOp::ShiftRight,
        "&" => BinaryOp::BitAnd,
        "|" => BinaryOp::BitOr,
        "^" => BinaryOp::BitXor,
        _ => return None,
    })
}

/// A comparison, and how it follows from `==` or `<`: whether swapped, and whether negated.
fn comparison(operator: &str) -> Option<(BinaryOp, &'static str, bool, bool)> {
    Some(match operator {
        "==" => (BinaryOp::Equal, "==", false, false),
        "!=" => (BinaryOp::NotEqual, "==", false, true),
        "<" => (BinaryOp::Less, "<", false, false),
        ">" => (BinaryOp::Greater, "<", true, false),
        "<=" => (BinaryOp::LessOrEqual, "<", true, true),
        ">=" => (BinaryOp::GreaterOrEqual, "<", false, true),
        _ => return None,
    })
}

pub(super) fn not(value: Expr) -> Expr {
    Expr::Unary(UnaryOp::Not, Box::new(value))
}

impl Lowering<'_> {
    pub(super) fn prefix(&mut self, operator: &Name, inner: &ast::Expr, expected: &Ty) -> Operand {
        let (value, ty) = self.expr(inner, expected.wrapped());
        let operand = self.forced(Operand::value(value, ty));
        if let Some(declared) = self.declared_operator(operator, &[&operand.ty]) {
            return self.call_operator(&declared, vec![operand]);
        }
        let op = match operator.as_str() {
            "+" => return operand,
            "-" => UnaryOp::Negate,
            "!" => UnaryOp::Not,
            "~" => UnaryOp::Complement,
            _ => return self.refused(format!("`{operator}`")),
        };
        let ty = operand.ty.clone();
        Operand::value(Expr::Unary(op, Box::new(self.read(operand))), ty)
    }

    fn forced(&self, operand: Operand) -> Operand {
        if matches!(operand.ty, Ty::Unwrapped(_)) { operand.unwrapped() } else { operand }
    }

    pub(super) fn infix(
        &mut self,
        operator: &Name,
        left: &ast::Expr,
        right: &ast::Expr,
        expected: &Ty,
    ) -> Operand {
        let boolean = self.standard("Bool", []);
        let value = match operator.as_str() {
            "=" => {
                let (value, target) = self.assignment(left, right);
                return Operand::value(self.assign(target, value), Ty::VOID);
            }
            "&&" => self.condition(left).binary(BinaryOp::And, self.condition(right)),
            "||" => self.condition(left).binary(BinaryOp::Or, self.condition(right)),
            "??" => {
                let (left, ty) = self.expr(left, &expected.optional());
                let (right, other) = self.expr(right, &ty.wrapped().or(expected).optional());
                let is_optional = matches!(other, Ty::Optional(_));
                let ty = ty.wrapped().or(other.wrapped());
                let value = left.binary(BinaryOp::Coalesce, right);
                return Operand::value(value, if is_optional { ty.optional() } else { ty });
            }
            "===" | "!==" => {
                let [(left, _), (right, _)] = self.pair(left, right, &Ty::Unknown, Ty::optional);
                let same = left.binary(BinaryOp::Identical, right);
                if operator == "===" { same } else { not(same) }
            }
            "..<" | "..." => return self.range(operator == "...", left, right),
            "~=" => {
                let (subject, ty) = self.expr(right, &Ty::Unknown);
                let subject = Operand::value(self.temporary(subject), ty);
                self.matches_value(left, subject)
            }
            _ if comparison(operator).is_some() => {
                let [left, right] = self.pair(left, right, &Ty::Unknown, Ty::optional);
                self.compare(
                    operator,
                    Operand::value(left.0, left.1),
                    Operand::value(right.0, right.1),
                )
            }
            _ if operator.ends_with('=') => return self.update(operator, left, right),
            _ => {
                let hint = if self.is_protocol(expected.wrapped()) {
                    &Ty::Unknown
                } else {
                    expected.wrapped()
                };
                let operands = self.pair(left, right, hint, |ty| ty.wrapped().clone());
                let is_guess = [left, right].iter().any(|it| it.is_integer())
                    && operands.iter().any(|(_, ty)| ty.is_vague());
                let [left, right] =
                    operands.map(|(value, ty)| self.forced(Operand::value(value, ty)));
                let result = self.combine(operator, left, right);
                return if is_guess { Operand { ty: Ty::Unknown, ..result } } else { result };
            }
        };
        Operand::value(value, boolean)
    }

    fn combine(&mut self, operator: &str, left: Operand, right: Operand) -> Operand {
        if let Some(declared) = self.declared_operator(operator, &[&left.ty, &right.ty]) {
            return self.call_operator(&declared, vec![left, right]);
        }
        let ty = match self.conforms(&right.ty, "FloatingPoint") {
            true => right.ty.clone(),
            false => left.ty.or(&right.ty),
        };
        let storage = self.storage(&ty);
        let (left, right) = (self.read(left), self.read(right));
        let value = match (arithmetic(operator), operator.strip_prefix('&').and_then(arithmetic)) {
            (Some(op), _) => left.binary(op, right),
            (None, Some(_)) => {
                let wrapped =
                    primitive("swift_wrapping", [Expr::text(&operator[1..]), left, right]);
                Expr::Convert(storage, Box::new(wrapped))
            }
            _ => self.unsupported(format!("the operator `{operator}`")),
        };
        Operand::value(value, ty)
    }

    /// A range of integers. Any other is a pair of bounds.
    fn range(&mut self, is_closed: bool, start: &ast::Expr, end: &ast::Expr) -> Operand {
        let [(start, ty), (end, other)] = self.pair(start, end, &Ty::Unknown, Ty::clone);
        let is_discrete =
            |ty: &Ty| !self.conforms(ty, "FloatingPoint") && !self.conforms(ty, "Collection");
        if !is_discrete(&ty) || !is_discrete(&other) {
            let Ty::Nominal(id, _) = self.standard("Interval", []) else {
                return self.refused("a range");
            };
            let Some(class) = self.class_id(id) else { return self.refused("a range") };
            let bounds = vec![start, end, Expr::Literal(Literal::Bool(is_closed))];
            return Operand::value(Expr::Struct(class, bounds), Ty::Nominal(id, vec![other]));
        }
        let range = if is_closed {
            primitive("swift_closed_range", [start, end])
        } else {
            start.binary(BinaryOp::Range, end)
        };
        Operand::value(range, self.standard("Range", [self.standard("Int", [])]))
    }

    pub(super) fn compare(&mut self, operator: &str, left: Operand, right: Operand) -> Expr {
        let Some((op, basis, is_swapped, is_negated)) = comparison(operator) else {
            return Expr::NIL;
        };
        let is_nil = |it: &Operand| matches!(it.access, Access::Value(Expr::Literal(Literal::Nil)));
        if is_nil(&left) || is_nil(&right) {
            let same = self.read(left).binary(BinaryOp::Identical, self.read(right));
            return if is_negated { not(same) } else { same };
        }
        if let Some(declared) = self.declared_operator(operator, &[&left.ty, &right.ty]) {
            let result = self.call_operator(&declared, vec![left, right]);
            return self.read(result);
        }

        // Generic code learns only at run time whether the operands' type has its own operator.
        let types = [left.ty.wrapped().clone(), right.ty.wrapped().clone()];
        let declared: Vec<_> = match types.iter().all(Ty::is_vague) {
            true => self.operators(basis, 2).into_iter().take(crate::MAX_NESTING / 4).collect(),
            false => self.declared_operator(basis, &[&types[0], &types[1]]).into_iter().collect(),
        };
        let (left, right) = (self.read(left), self.read(right));
        if declared.is_empty() {
            return left.binary(op, right);
        }
        let mut operands = [self.temporary(left), self.temporary(right)];
        let built_in = operands[0].clone().binary(op, operands[1].clone());
        if is_swapped {
            operands.reverse();
        }
        declared.iter().fold(built_in, |otherwise, member| {
            let parameters = self.operator_parameters(member);
            let tests = operands.iter().zip(&parameters).map(|(value, ty)| match ty.is_vague() {
                true => is_present(value.clone()),
                false => self.type_test(value.clone(), ty),
            });
            let applies =
                super::patterns::join(BinaryOp::And, tests.collect()).unwrap_or(Expr::NIL);
            let values = operands.iter().map(|it| Operand::value(it.clone(), Ty::Unknown));
            let result = self.call_operator(member, values.collect());
            let result = self.read(result);
            conditional(applies, if is_negated { not(result) } else { result }, otherwise)
        })
    }

    fn operators(&self, name: &str, arity: usize) -> Vec<Rc<Member>> {
        let suits = |it: &&Rc<Member>| it.parameters().len() == arity && !it.is_requirement;
        self.symbols.named(name).iter().filter(suits).cloned().collect()
    }

    fn operator_parameters(&mut self, member: &Member) -> Vec<Ty> {
        let bindings = self.bindings(&self.self_type(member.owner));
        self.signature(member).parameters.iter().map(|ty| ty.substitute(&bindings)).collect()
    }

    /// The declared operator that is known to suit operands of these types.
    fn declared_operator(&mut self, name: &str, types: &[&Ty]) -> Option<Rc<Member>> {
        let is_built_in =
            arithmetic(name.trim_end_matches('=')).is_some() || comparison(name).is_some();
        let scored = self.operators(name, types.len()).into_iter().filter_map(|member| {
            let parameters = self.operator_parameters(&member);
            let each = parameters.iter().zip(types).map(|(declared, actual)| {
                let is_number =
                    self.conforms(declared, "Numeric") && self.conforms(actual, "Numeric");
                self.fit(declared, actual).or(is_number.then_some(0))
            });
            let fits: Vec<_> = each.collect::<Option<_>>()?;
            // A number on one side is not enough to take an operator from the numbers.
            let is_telling = |(fit, ty): (&usize, &&Ty)| *fit > 0 && !self.conforms(ty, "Numeric");
            let is_certain =
                fits.iter().zip(types).any(is_telling) || fits.iter().all(|&it| it > 0);
            (is_certain || !is_built_in && name != "!")
                .then(|| (fits.iter().sum::<usize>(), member))
        });
        scored.max_by_key(|(score, _)| *score).map(|(_, member)| member)
    }

    fn call_operator(&mut self, member: &Rc<Member>, operands: Vec<Operand>) -> Operand {
        let found =
            Candidates { base: self.static_base(member.owner), members: vec![member.clone()] };
        let given = operands.into_iter().map(Given::lowered).collect();
        self.call_among(found, &member.name, given, &Ty::Unknown)
    }

    /// The value and the target of `target = value`. The value is ready before any accessor runs.
    fn assignment<'e>(&mut self, target: &'e ast::Expr, value: &ast::Expr) -> (Expr, Target<'e>) {
        if matches!(target.kind, ExprKind::Tuple(_)) || target.as_name() == Some("_") {
            return (self.expr(value, &Ty::Unknown).0, Target::Written(target));
        }
        let target = self.operand(target, &Ty::Unknown);
        (self.expr(value, &target.ty).0, Target::Lowered(target))
    }

    fn assign(&mut self, target: Target, value: Expr) -> Expr {
        let target = match target {
            Target::Lowered(target) => target,
            Target::Written(target) if target.as_name() == Some("_") => return value,
            Target::Written(ast::Expr { kind: ExprKind::Tuple(items), .. }) => {
                let tuple = self.temporary(value);
                for (at, item) in items.iter().enumerate() {
                    let element = tuple.clone().member(at.to_string());
                    let store =
                        self.enclosed(|it| it.assign(Target::Written(&item.value), element));
                    self.run(StmtKind::Expr(store));
                }
                return Expr::NIL;
            }
            Target::Written(target) => self.operand(target, &Ty::Unknown),
        };
        let is_simple = matches!(target.access, Access::Storage(_));
        let value = if is_simple { value } else { self.temporary(value) };
        self.initialise_wrapper(&target, &value).unwrap_or_else(|| self.write(target, value))
    }

    /// `place += value` and its kin.
    fn update(&mut self, operator: &str, place: &ast::Expr, value: &ast::Expr) -> Operand {
        let target = self.operand(place, &Ty::Unknown);
        let target = self.forced(target);
        let (value, ty) = self.expr(value, &target.ty);
        let value = Operand::value(self.temporary(value), ty);
        if let Some(declared) = self.declared_operator(operator, &[&target.ty, &value.ty]) {
            return self.call_operator(&declared, vec![target, value]);
        }
        let ty = target.ty.clone();
        let place = self.open(target);
        let old = Operand::value(place.clone(), ty);
        let new = self.combine(operator.strip_suffix('=').unwrap_or(operator), old, value);
        Operand::value(place.assign(self.read(new)), Ty::VOID)
    }
}

/// The left side of an assignment. `_` and a tuple of places are no operands.
enum Target<'e> {
    Written(&'e ast::Expr),
    Lowered(Operand),
}
