//! Expressions: literals, collections, casts, and the way to every other kind.

use locktwo_harness::program::{BinaryOp, Expr, Literal, Name, StmtKind};

use super::Lowering;
use super::arguments::Given;
use super::frame::{conditional, is_present};
use super::places::Operand;
use super::types::Ty;
use crate::swift::ast::{self, Cast, ExprKind};
use crate::{ErrorKind, MAX_NESTING};

/// Deeper than source within the limit goes, with the inferences and closures that lowering adds.
const MAX_DEPTH: usize = 4 * MAX_NESTING;

pub(super) fn primitive(name: &'static str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::CallExternal(Name::new_static(name), arguments.into())
}

impl Lowering<'_> {
    /// Lowers a whole expression. `expected` is a hint, for what has no type of its own.
    pub(super) fn expr(&mut self, expr: &ast::Expr, expected: &Ty) -> (Expr, Ty) {
        let mut ty = Ty::Unknown;
        let value = self.enclosed(|lowering| {
            let operand = lowering.operand(expr, expected);
            let operand = lowering.coerce(operand, expected);
            ty = operand.ty.clone();
            lowering.read(operand)
        });
        (value, ty)
    }

    /// Unwraps a `T!` where a `T` is wanted.
    pub(super) fn coerce(&self, operand: Operand, expected: &Ty) -> Operand {
        let is_wanted = matches!(expected, Ty::Nominal(..) | Ty::Function(..))
            && self.standard_name(expected) != Some("Any");
        if is_wanted && matches!(operand.ty, Ty::Unwrapped(_)) {
            operand.unwrapped()
        } else {
            operand
        }
    }

    pub(super) fn refused(&self, construct: impl Into<Name>) -> Operand {
        Operand::value(self.unsupported(construct), Ty::Unknown)
    }

    /// Lowers part of an expression, whose steps join those of the whole.
    pub(super) fn operand(&mut self, expr: &ast::Expr, expected: &Ty) -> Operand {
        let Some(fuel) = self.fuel.checked_sub(1).filter(|_| self.depth < MAX_DEPTH) else {
            self.refuse(self.frame.span, ErrorKind::TooDeep);
            return Operand::value(Expr::NIL, Ty::Unknown);
        };
        (self.fuel, self.depth) = (fuel, self.depth + 1);
        let outer = std::mem::replace(&mut self.frame.span, expr.span);
        let operand = self.bare_operand(expr, expected);
        (self.frame.span, self.depth) = (outer, self.depth - 1);
        Operand { ty: operand.ty.bounded(), ..operand }
    }

    fn bare_operand(&mut self, expr: &ast::Expr, expected: &Ty) -> Operand {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, expected),
            ExprKind::Interpolation(pieces) => {
                let pieces: Vec<_> = pieces.iter().map(|piece| self.description(piece)).collect();
                Operand::value(primitive("swift_describe", pieces), self.standard("String", []))
            }
            ExprKind::Name(name) => self.name(name, expected),
            ExprKind::Type(ty) => {
                let ty = self.written(ty);
                self.metatype(ty)
            }
            ExprKind::Implicit(name) if name == "none" && matches!(expected, Ty::Optional(_)) => {
                Operand::value(Expr::NIL, expected.clone())
            }
            ExprKind::Implicit(name) => {
                let base = self.implicit_base(name, expected);
                self.member(base, name, expected)
            }
            ExprKind::Member(base, name) => {
                let base =
                    self.operand(base, if base.is_implicit() { expected } else { &Ty::Unknown });
                self.member(base, name, expected)
            }
            ExprKind::Call(callee, arguments) => match callee.as_collection_type() {
                Some(ty) => self.call(&ExprKind::Type(ty).at(expr.span), arguments, expected),
                None => self.call(callee, arguments, expected),
            },
            ExprKind::Subscript(base, arguments) => {
                let base = self.operand(base, &Ty::Unknown);
                self.subscript(base, arguments)
            }
            ExprKind::Unwrap(inner) => self.operand(inner, &expected.optional()).unwrapped(),
            ExprKind::Bind(inner) => self.operand(inner, &Ty::Unknown).bound(),
            ExprKind::Chain(inner) => {
                let (value, ty) = self.expr(inner, &expected.optional());
                Operand::value(value, ty.optional())
            }
            ExprKind::Prefix(operator, inner) => self.prefix(operator, inner, expected),
            ExprKind::Infix(operator, left, right) => self.infix(operator, left, right, expected),
            ExprKind::Ternary(test, then, otherwise) => {
                let test = self.condition(test);
                let [(then, first), (otherwise, second)] =
                    self.pair(then, otherwise, expected, Ty::clone);
                let ty = if matches!(second, Ty::Optional(_)) {
                    second.or(&first)
                } else {
                    first.or(&second)
                };
                Operand::value(conditional(test, then, otherwise), ty)
            }
            ExprKind::Cast(cast, inner, ty) => self.cast(*cast, inner, ty),
            ExprKind::Try { forced, body } => self.attempt(*forced, body, expected),
            ExprKind::Tuple(items) => self.tuple(items, expected),
            ExprKind::Array(items) => self.array(items, expected),
            ExprKind::Dictionary(pairs) => self.dictionary(pairs, expected),
            ExprKind::Closure(closure) => self.closure(closure, expected),
            ExprKind::Selector(name) => {
                Operand::value(Expr::Literal(Literal::Selector(name.clone())), Ty::ASSUMED)
            }
            ExprKind::Shared(inner) => self.operand(inner, expected),
            ExprKind::Unsupported(construct) => self.refused(construct.clone()),
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        self.expr(expr, &self.standard("Bool", [])).0
    }

    /// Lowers two expressions of one type. Whichever has a type of its own gives the other a hint.
    pub(super) fn pair(
        &mut self,
        left: &ast::Expr,
        right: &ast::Expr,
        expected: &Ty,
        hint: impl Fn(&Ty) -> Ty,
    ) -> [(Expr, Ty); 2] {
        let is_swapped = left.takes_type_from_context() && !right.takes_type_from_context()
            || left.is_integer() && !right.is_integer() && !right.is_implicit();
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let first = self.expr(first, expected);
        let second = self.expr(second, &hint(&first.1.or(expected)));
        if is_swapped { [second, first] } else { [first, second] }
    }

    pub(super) fn literal(&self, literal: &Literal, expected: &Ty) -> Operand {
        let wanted = expected.wrapped();
        let (literal, ty) = match literal {
            Literal::Int(value) if self.conforms(wanted, "FloatingPoint") => {
                (Literal::Float(*value as f64), wanted.clone())
            }
            Literal::Int(_) | Literal::Float(_)
                if self.conforms(wanted, "Numeric") && !self.is_protocol(wanted) =>
            {
                let is_integer = matches!(literal, Literal::Int(_));
                let fits = is_integer || self.conforms(wanted, "FloatingPoint");
                (literal.clone(), if fits { wanted.clone() } else { self.standard("Double", []) })
            }
            Literal::Int(_) => (literal.clone(), self.standard("Int", [])),
            Literal::Float(_) => (literal.clone(), self.standard("Double", [])),
            Literal::Bool(_) => (literal.clone(), self.standard("Bool", [])),
            Literal::Text(_) => (literal.clone(), self.standard("String", [])),
            Literal::Nil => (Literal::Nil, expected.optional()),
            Literal::Unset | Literal::Selector(_) => (literal.clone(), Ty::Unknown),
        };
        Operand::value(Expr::Literal(literal), ty)
    }

    fn tuple(&mut self, items: &[ast::Argument], expected: &Ty) -> Operand {
        if let [only] = items {
            let (value, ty) = self.expr(&only.value, expected);
            return Operand::value(value, ty);
        }
        let hints = if let Ty::Tuple(hints) = expected.wrapped() { hints.as_slice() } else { &[] };
        let each = items.iter().enumerate().map(|(at, item)| {
            let (label, hint) = hints.get(at).cloned().unwrap_or_default();
            let (value, ty) = self.expr(&item.value, &hint);
            (value, (item.label.clone().or(label), hint.or(&ty)))
        });
        let (values, types) = each.unzip();
        Operand::value(Expr::Tuple(values), Ty::Tuple(types))
    }

    /// Lowers the elements of a collection, and finds the type that they share.
    fn elements<'e>(
        &mut self,
        items: impl Iterator<Item = &'e ast::Expr>,
        hint: Ty,
    ) -> (Vec<Expr>, Ty) {
        let (mut values, mut shared) = (Vec::new(), hint.clone());
        for item in items {
            let (value, ty) = self.expr(item, &shared);
            let differs = hint.is_vague() && self.fit(shared.wrapped(), ty.wrapped()).is_none();
            shared = if differs { self.standard("Any", []) } else { shared.or(&ty) };
            values.push(value);
        }
        (values, shared)
    }

    fn array(&mut self, items: &[ast::Expr], expected: &Ty) -> Operand {
        let expected = expected.wrapped();
        if self.conforms(expected, "OptionSet") && self.is_library_value(expected) {
            let (options, _) = self.elements(items.iter(), expected.clone());
            let all = super::patterns::join(BinaryOp::BitOr, options).unwrap_or(Expr::int(0));
            return Operand::value(all, expected.clone());
        }
        let hint = if self.conforms(expected, "Collection") {
            self.element_of(expected)
        } else {
            Ty::Unknown
        };
        let (values, element) = self.elements(items.iter(), hint);
        match self.standard_name(expected) {
            Some("Set") => {
                let array = Operand::value(
                    primitive("swift_array", values),
                    self.standard("Array", [element]),
                );
                let set = self.metatype(expected.clone());
                self.invoke(set, vec![Given::lowered(array)], expected)
            }
            _ => {
                Operand::value(primitive("swift_array", values), self.standard("Array", [element]))
            }
        }
    }

    fn dictionary(&mut self, pairs: &[(ast::Expr, ast::Expr)], expected: &Ty) -> Operand {
        let mut hints = self.bindings(expected.wrapped());
        let [key, value] = ["Key", "Value"].map(|name| hints.remove(name).unwrap_or_default());
        let (keys, key) = self.elements(pairs.iter().map(|(key, _)| key), key);
        let (values, value) = self.elements(pairs.iter().map(|(_, value)| value), value);
        let pairs = keys.into_iter().zip(values).map(|(key, value)| Expr::Tuple(vec![key, value]));
        let dictionary = primitive("swift_dictionary", pairs.collect::<Vec<_>>());
        Operand::value(dictionary, self.standard("Dictionary", [key, value]))
    }

    fn cast(&mut self, cast: Cast, inner: &ast::Expr, ty: &ast::Type) -> Operand {
        let ty = self.written(ty);
        let (value, actual) = self.expr(inner, if cast == Cast::As { &ty } else { &Ty::Unknown });
        if cast == Cast::As {
            // `print(x as Any)` is how an optional is printed.
            let is_shown =
                matches!(actual, Ty::Optional(_)) && self.standard_name(&ty) == Some("Any");
            return Operand::value(value, if is_shown { actual } else { ty });
        }
        let value = self.temporary(value);
        let test = self.type_test(value.clone(), &ty);
        if cast == Cast::Is {
            return Operand::value(test, self.standard("Bool", []));
        }
        let result = Operand::value(conditional(test, value, Expr::NIL), ty.optional());
        if cast == Cast::Forced && *ty.wrapped() == ty { result.unwrapped() } else { result }
    }

    /// Whether `value` is a `ty`. Generic arguments are not compared.
    pub(super) fn type_test(&self, value: Expr, ty: &Ty) -> Expr {
        match ty.wrapped() {
            Ty::Nominal(..) | Ty::Foreign(_) => {
                primitive("swift_is", [value, Expr::text(self.type_name(ty))])
            }
            _ => is_present(value),
        }
    }

    /// `try?`, or `try!` if it is forced.
    fn attempt(&mut self, forced: bool, body: &ast::Expr, expected: &Ty) -> Operand {
        let (value, ty) = self.expr(body, expected);
        let (result, error) = (self.spill(Expr::NIL), self.hidden_local());
        let trap = forced
            .then(|| self.stmt(primitive("swift_trap", [Expr::text("`try!` meets an error")])));
        let body = vec![self.stmt(result.clone().assign(value))];
        self.run(StmtKind::Catch(body, error, Vec::from_iter(trap)));
        Operand::value(result, if forced { ty } else { ty.optional() })
    }
}
