//! Operators and conversions. Those on strings and collections are the library's.

use std::cmp::Ordering;

use crate::Kind;
use crate::machine::object::Body;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::{Value, wrap};
use crate::machine::{Thread, library};
use crate::program::{BinaryOp, Expr, Language, Type, UnaryOp};

impl Thread<'_> {
    /// Whether `value` came from an unmodelled call.
    pub(crate) fn is_opaque(&self, value: &Value) -> bool {
        self.has_body(value, |body| matches!(body, Body::Opaque))
    }

    /// The same. If so, what is made of it is a guess.
    pub(crate) fn is_guess(&self, value: &Value) -> bool {
        let is_opaque = self.is_opaque(value);
        if is_opaque {
            self.guess();
        }
        is_opaque
    }

    pub(crate) fn is_true(&self, value: &Value) -> bool {
        self.is_guess(value) || value.is_true()
    }

    /// The integer that a cast makes of `value`. An object gives its address.
    pub(crate) fn to_int(&self, value: &Value) -> i64 {
        match *value {
            _ if let Some(number) = value.as_int() => number,
            Value::Object(id) if !self.is_guess(value) => {
                self.state().object(id).map_or(id.0, |it| it.address) as i64
            }
            _ => {
                self.guess();
                1
            }
        }
    }

    /// `value` as a variable of type `ty` holds it.
    pub(crate) fn convert(&self, ty: &Type, value: Value) -> Flow<Value> {
        Ok(match (ty, value) {
            (_, Value::Unset) => Value::Unset,
            (Type::Object(_) | Type::Block, Value::Int(0))
                if self.language() != Language::Swift =>
            {
                Value::Nil
            }
            (Type::Any | Type::Object(_) | Type::Block, value) => value,
            (Type::Padding(_), _) => Value::Nil,
            (Type::Bool, value) => Value::Bool(self.is_true(&value)),
            (&Type::Int { bytes, signed }, value) => {
                Value::Int(wrap(self.to_int(&value), bytes, signed))
            }
            (&Type::Float(bytes), value) => {
                let number = value.as_float().unwrap_or_else(|| self.to_int(&value) as f64);
                Value::Float(if bytes == 4 { (number as f32).into() } else { number })
            }
            (&Type::Struct(class), Value::Record(record)) if record.class == Some(class) => {
                Value::Record(record)
            }
            (&Type::Struct(class), Value::Record(record)) => {
                self.new_record(class, &record.fields)?
            }
            (&Type::Struct(class), value) => {
                self.is_guess(&value);
                self.new_record(class, &[])?
            }
        })
    }

    pub(super) fn unary(&self, op: UnaryOp, value: &Value) -> Flow<Value> {
        Ok(match (op, value) {
            (UnaryOp::Not, _) => Value::Bool(!self.is_true(value)),
            (UnaryOp::Negate, Value::Float(number)) => Value::Float(-number),
            (UnaryOp::Negate, _) => Value::Int(self.to_int(value).wrapping_neg()),
            (UnaryOp::Complement, _) => Value::Int(!self.to_int(value)),
        })
    }

    pub(super) fn update(
        &self,
        place: &Expr,
        op: BinaryOp,
        value: &Expr,
        postfix: bool,
    ) -> Flow<Value> {
        let value = self.eval(value)?;
        let place = self.place(place)?;
        let old = self.load_place(&place)?;
        // An optional chain that ends in nil assigns nothing.
        if old == Value::Nil && self.language() == Language::Swift {
            return Ok(Value::Nil);
        }
        let new = self.operate(op, &old, &value)?;
        self.store_place(&place, new.clone().into())?;
        Ok(if postfix { old } else { new })
    }

    pub(super) fn binary(&self, op: BinaryOp, left: Value, right: &Expr) -> Flow<Value> {
        match op {
            BinaryOp::And => {
                Ok(Value::Bool(self.is_true(&left) && self.is_true(&self.eval(right)?)))
            }
            BinaryOp::Or => {
                Ok(Value::Bool(self.is_true(&left) || self.is_true(&self.eval(right)?)))
            }
            BinaryOp::Coalesce => {
                let is_there = if self.language() == Language::Swift {
                    left != Value::Nil
                } else {
                    left.is_true()
                };
                if is_there { Ok(left) } else { self.eval(right) }
            }
            _ => self.operate(op, &left, &self.eval(right)?),
        }
    }

    /// Applies an operator that needs both its operands.
    pub(crate) fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Flow<Value> {
        let is_swift = self.language() == Language::Swift;
        let is_number =
            |value: &Value| value.as_int().is_some() && !(is_swift && *value == Value::Nil);
        if !is_number(left) || !is_number(right) {
            let is_guess = self.is_guess(left) | self.is_guess(right);
            if is_swift
                && !is_guess
                && op != BinaryOp::Identical
                && let Some(reply) = library::operate(self, op, left, right)?
            {
                return self.settle(reply);
            }
            match op {
                BinaryOp::Equal | BinaryOp::Identical => return Ok(Value::Bool(left == right)),
                BinaryOp::NotEqual => return Ok(Value::Bool(left != right)),
                _ if matches!(left, Value::Pointer(_)) => {
                    return Err(self.unsupported("pointer arithmetic"));
                }
                _ => {}
            }
        }
        match (left, right) {
            (Value::Float(_), _) | (_, Value::Float(_)) => {
                let [left, right] =
                    [left, right].map(|it| it.as_float().unwrap_or_else(|| self.to_int(it) as f64));
                float_arithmetic(op, left, right)
                    .ok_or_else(|| self.unsupported("a bitwise operator on a float"))
            }
            _ => self.integer_arithmetic(op, self.to_int(left), self.to_int(right)),
        }
    }

    fn integer_arithmetic(&self, op: BinaryOp, left: i64, right: i64) -> Flow<Value> {
        let trap = |message| self.crash_on_value(Kind::Trap, Blame::LastRead, message);
        let exact = match op {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Subtract => left.checked_sub(right),
            BinaryOp::Multiply => left.checked_mul(right),
            _ => Some(0),
        };
        Ok(Value::Int(match op {
            _ if exact.is_none() && self.language() == Language::Swift => {
                return Err(trap("arithmetic overflows"));
            }
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Subtract => left.wrapping_sub(right),
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide | BinaryOp::Remainder if right == 0 => {
                return Err(trap("division by zero"));
            }
            BinaryOp::Divide => left.wrapping_div(right),
            BinaryOp::Remainder => left.wrapping_rem(right),
            BinaryOp::ShiftLeft => left.wrapping_shl(right as u32),
            BinaryOp::ShiftRight => left.wrapping_shr(right as u32),
            BinaryOp::BitAnd | BinaryOp::And => left & right,
            BinaryOp::BitOr | BinaryOp::Or => left | right,
            BinaryOp::BitXor => left ^ right,
            BinaryOp::Range if left > right => return Err(trap("a range ends before it starts")),
            BinaryOp::Range => return Ok(Value::Range(left, right)),
            _ => {
                return Ok(
                    compare(op, Some(left.cmp(&right))).map_or(Value::Int(left), Value::Bool)
                );
            }
        }))
    }
}

fn float_arithmetic(op: BinaryOp, left: f64, right: f64) -> Option<Value> {
    Some(Value::Float(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left % right,
        _ => return compare(op, left.partial_cmp(&right)).map(Value::Bool),
    }))
}

/// The result of `op` on operands in this order, if it is a comparison.
pub(crate) fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<bool> {
    Some(match op {
        BinaryOp::Equal | BinaryOp::Identical => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => !order.is_some_and(Ordering::is_eq),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}
