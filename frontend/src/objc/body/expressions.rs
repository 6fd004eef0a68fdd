//! Lowers expressions, but for calls and messages.

use locktwo_harness::program::{
    BinaryOp, Expr, Literal, Node as Visited, Property, Stmt, StmtKind, Type, UnaryOp,
};

use super::syntax::Node;
use super::{Lowerer, outside_subset, part};
use crate::ErrorKind;
use crate::objc::constant::{number, operator, unquote};
use crate::objc::token::{Kind, Result, Token};
use crate::objc::types::{CType, Form};

pub(super) fn call(function: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::CallExternal(function.into(), arguments.into())
}

fn address(place: Expr) -> Expr {
    Expr::AddressOf(Box::new(place))
}

/// `node` without the parentheses around it, and without a `+`, which changes nothing.
pub(super) fn bare(mut node: Node) -> Node {
    loop {
        let inner = match node.kind() {
            "parenthesized_expression" => {
                node.children().pop().filter(|it| it.kind() != "compound_statement")
            }
            "unary_expression" if operator_of(node) == "+" => node.field("argument"),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

fn operator_of<'a>(node: Node<'a>) -> &'a str {
    node.field("operator").map_or("", Node::kind)
}

/// The name that `node` is, if it is one.
pub(super) fn name_of<'a>(node: Node<'a>) -> Option<&'a Token> {
    Some(bare(node)).filter(|node| node.kind() == "identifier").map(Node::start)
}

impl Lowerer<'_> {
    pub(super) fn expressions(&mut self, nodes: &[Node]) -> Result<Vec<Expr>> {
        nodes.iter().map(|&node| self.expression(node)).collect()
    }

    /// An expression for its value.
    pub(super) fn expression(&mut self, node: Node) -> Result<Expr> {
        let place = self.place(node)?;
        Ok(match self.form_of(node) {
            Form::Atomic => call("atomic_load", [address(place)]),
            Form::Array => address(place),
            _ => place,
        })
    }

    /// An expression that may be assigned to, or have its address taken.
    fn place(&mut self, node: Node) -> Result<Expr> {
        let node = bare(node);
        self.nested(node, |this| match node.kind() {
            "identifier" => this.identifier(node.start()),
            "number_literal" => literal(node),
            "array_literal" => Ok(call("@[]", this.expressions(&node.children())?)),
            "dictionary_literal" => {
                let pairs: Vec<_> = node.children().into_iter().flat_map(Node::children).collect();
                Ok(call("@{}", this.expressions(&pairs)?))
            }
            "block_literal" => this.block(node),
            "message_expression" => this.message(node).map(|it| this.write_back_error(it, node)),
            "call_expression" => this.call(node).map(|it| this.write_back_error(it, node)),
            "field_expression" => this.member(node),
            "subscript_expression" => this.subscript(node),
            "assignment_expression" => this.assignment(node),
            "update_expression" => this.increment(node),
            "unary_expression" | "pointer_expression" => this.unary(node),
            "binary_expression" => this.binary(node),
            "conditional_expression" => this.choice(node),
            "comma_expression" => this.comma(node),
            "parenthesized_expression" => this.scoped(|this| this.statement_expression(node)),
            "cast_expression" | "compound_literal_expression" => this.cast(node),
            "sizeof_expression" => this.size_of(node),
            _ => Err(outside_subset(node)),
        })
    }

    /// The declared type of a variable or an ivar. The types of other expressions are not inferred.
    fn declared_type(&self, node: Node) -> Option<CType> {
        let node = bare(node);
        match node.kind() {
            "identifier" => self.type_of(&node.start().text),
            "field_expression" if operator_of(node) == "->" => {
                let Type::Object(class) = self.type_of(&name_of(node.field("argument")?)?.text)?.ty
                else {
                    return None;
                };
                let name = &node.field("field")?.start().text;
                let mut ancestry = self.program.ancestry(*self.symbols.classes.get(&class)?);
                ancestry.find_map(|class| self.symbols.ivars.get(&(class, name.clone())).cloned())
            }
            _ => None,
        }
    }

    fn form_of(&self, node: Node) -> Form {
        self.declared_type(node).map(|ty| ty.form).unwrap_or_default()
    }

    fn member(&mut self, node: Node) -> Result<Expr> {
        let (object, name) = (part(node, "argument")?, part(node, "field")?.start().text.clone());
        if operator_of(node) == "." {
            return self.send(object, name, Vec::new(), |object, name, _| object.member(name));
        }
        let lowered = self.expression(object)?;
        let is_pointer = self.form_of(object) == Form::Pointer;
        Ok(if is_pointer { Expr::Deref(Box::new(lowered)) } else { lowered }.field(name))
    }

    fn subscript(&mut self, node: Node) -> Result<Expr> {
        let collection = part(node, "argument")?;
        let lowered = match self.form_of(collection) {
            Form::Array => self.place(collection)?,
            _ => self.expression(collection)?,
        };
        Ok(Expr::Index(Box::new(lowered), Box::new(self.expression(part(node, "index")?)?)))
    }

    fn assignment(&mut self, node: Node) -> Result<Expr> {
        let (left, value) = (part(node, "left")?, self.expression(part(node, "right")?)?);
        if let Some((op, _)) = operator_of(node).strip_suffix('=').and_then(operator) {
            return self.update(left, op, value, false);
        }
        let left = bare(left);
        if left.kind() == "field_expression" && operator_of(left) == "." {
            let (object, name) = (part(left, "argument")?, &part(left, "field")?.start().text);
            return self.send(
                object,
                Property::usual_setter(name),
                vec![value],
                |object, _, mut value| object.member(name.clone()).assign(value.remove(0)),
            );
        }
        let place = self.place(left)?;
        if left.kind() == "pointer_expression"
            && self.is_arc()
            && self.form_of(part(left, "argument")?) == Form::ErrorPointer
        {
            return Ok(place.assign(call("objc_autorelease", [call("objc_retain", [value])])));
        }
        match self.form_of(left) {
            Form::Atomic => Ok(call("atomic_store", [address(place), value])),
            _ => Ok(assignable(place, left)?.assign(value)),
        }
    }

    fn increment(&mut self, node: Node) -> Result<Expr> {
        let op = if operator_of(node) == "++" { BinaryOp::Add } else { BinaryOp::Subtract };
        let postfix = !node.start().is_any(&["++", "--"]);
        let operand = part(node, "argument")?;
        // The grammar reads `!i++` as `(!i)++`.
        if let ("unary_expression", Some(inner)) = (operand.kind(), operand.field("argument")) {
            return Ok(prefix(
                operator_of(operand),
                self.update(inner, op, Expr::int(1), postfix)?,
            ));
        }
        if let ("cast_expression", Some(inner)) = (operand.kind(), operand.field("value")) {
            let ty = self.cast_type(operand)?.ty;
            return Ok(Expr::Convert(ty, Box::new(self.update(inner, op, Expr::int(1), postfix)?)));
        }
        self.update(operand, op, Expr::int(1), postfix)
    }

    fn update(&mut self, node: Node, op: BinaryOp, value: Expr, postfix: bool) -> Result<Expr> {
        let place = assignable(self.place(node)?, node)?;
        if self.form_of(node) != Form::Atomic {
            return Ok(Expr::Update {
                place: Box::new(place),
                op,
                value: Box::new(value),
                postfix,
            });
        }
        let function = match op {
            BinaryOp::Add => "atomic_fetch_add",
            BinaryOp::Subtract => "atomic_fetch_sub",
            BinaryOp::BitAnd => "atomic_fetch_and",
            BinaryOp::BitOr => "atomic_fetch_or",
            BinaryOp::BitXor => "atomic_fetch_xor",
            _ => {
                return Err(node
                    .start()
                    .fault(ErrorKind::Unsupported("this operator on an atomic variable".into())));
            }
        };
        let operand = self.temporary("operand");
        let old = call(function, [address(place), Expr::Local(operand)]);
        let result = if postfix { old } else { old.binary(op, Expr::Local(operand)) };
        let first = Stmt { kind: StmtKind::Declare(operand, Some(value)), span: node.start().span };
        Ok(Expr::Sequence(vec![first], Box::new(result)))
    }

    fn unary(&mut self, node: Node) -> Result<Expr> {
        let operand = part(node, "argument")?;
        Ok(match operator_of(node) {
            "&" => match self.place(operand)? {
                function @ Expr::Block(..) => function,
                Expr::Deref(pointer) => *pointer,
                place => address(assignable(place, operand)?),
            },
            "*" => Expr::Deref(Box::new(self.expression(operand)?)),
            op => prefix(op, self.expression(operand)?),
        })
    }

    fn binary(&mut self, node: Node) -> Result<Expr> {
        let (op, _) = operator(operator_of(node)).ok_or_else(|| outside_subset(node))?;
        let (left, right) = (part(node, "left")?, part(node, "right")?);
        let mut operands = [self.expression(left)?, self.expression(right)?];
        // Integers are signed at run time. With their top bits flipped they order as unsigned ones.
        if matches!(operator_of(node), "<" | "<=" | ">" | ">=")
            && self.is_unsigned(left).zip(self.is_unsigned(right)).is_some_and(|(a, b)| a || b)
        {
            operands = operands.map(|it| it.binary(BinaryOp::BitXor, Expr::int(i64::MIN)));
        }
        let [left, right] = operands;
        Ok(left.binary(op, right))
    }

    /// If `node` is plainly an integer, whether it is an `NSUInteger`, as in `array.count - 1`.
    fn is_unsigned(&self, node: Node) -> Option<bool> {
        let node = bare(node);
        if let Some(Type::Int { bytes, signed }) = self.declared_type(node).map(|it| it.ty) {
            return Some(bytes == 8 && !signed);
        }
        match (node.kind(), node.tokens()) {
            ("number_literal", [only]) if only.kind == Kind::Number => {
                matches!(number(only)?, Literal::Int(_)).then_some(false)
            }
            ("field_expression", [.., name]) | ("message_expression", [.., name, _]) => {
                (name.is("count") && !self.symbols.has_own_count).then_some(true)
            }
            ("binary_expression", _) if matches!(operator_of(node), "+" | "-" | "*") => Some(
                self.is_unsigned(node.field("left")?)? | self.is_unsigned(node.field("right")?)?,
            ),
            _ => None,
        }
    }

    fn choice(&mut self, node: Node) -> Result<Expr> {
        let condition = self.expression(part(node, "condition")?)?;
        let then = node.field("consequence").map(|then| self.expression(then)).transpose()?;
        let otherwise = self.expression(part(node, "alternative")?)?;
        Ok(match then {
            Some(then) => {
                Expr::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise))
            }
            None => condition.binary(BinaryOp::Coalesce, otherwise),
        })
    }

    fn comma(&mut self, node: Node) -> Result<Expr> {
        let kind = StmtKind::Expr(self.expression(part(node, "left")?)?);
        let value = self.expression(part(node, "right")?)?;
        Ok(Expr::Sequence(vec![Stmt { kind, span: node.start().span }], Box::new(value)))
    }

    /// `({ …; value; })`.
    fn statement_expression(&mut self, node: Node) -> Result<Expr> {
        let mut nodes = node.children().pop().ok_or_else(|| outside_subset(node))?.children();
        let last = nodes.pop_if(|last| last.kind() == "expression_statement");
        let outside = std::mem::take(&mut self.frame.exits);
        let body = self.statements(&nodes);
        self.frame.exits = outside;
        let value = last.map(|last| self.operand(last)).transpose()?.flatten();

        let mut sequence = Expr::Sequence(body?, Box::new(value.unwrap_or(Expr::NIL)));
        let mut returns = false;
        sequence.walk(&mut |it| {
            returns |= matches!(it, Visited::Stmt(Stmt { kind: StmtKind::Return(_), .. }))
        });
        if returns {
            return Err(node
                .start()
                .fault(ErrorKind::Unsupported("a `return` inside an expression".into())));
        }
        Ok(sequence)
    }

    fn cast_type(&mut self, node: Node) -> Result<CType> {
        let inside = node.cursor().group("(").ok_or_else(|| outside_subset(node))?;
        Ok(self.read(|reader| reader.parameter(inside))?.ty)
    }

    /// A cast or a compound literal.
    fn cast(&mut self, node: Node) -> Result<Expr> {
        let ty = self.cast_type(node)?;
        let value = self.initialiser(part(node, "value")?, &ty.ty)?;
        let qualifier = node.tokens().get(1).map_or("", |token| &token.text);
        Ok(match (qualifier, ty.ty) {
            ("__bridge_retained", _) => call("CFBridgingRetain", [value]),
            ("__bridge_transfer", _) => call("CFBridgingRelease", [value]),
            (_, ty @ (Type::Bool | Type::Int { .. } | Type::Float(_))) => {
                Expr::Convert(ty, Box::new(value))
            }
            _ => value,
        })
    }

    fn size_of(&mut self, node: Node) -> Result<Expr> {
        let ty = match (node.field("type"), node.field("value").map(bare)) {
            (Some(ty), _) => Some(self.read(|reader| reader.parameter(ty.cursor()))?.ty),
            (_, Some(value)) if value.kind() == "subscript_expression" => {
                match self.declared_type(part(value, "argument")?) {
                    Some(CType { ty: Type::Struct(array), .. }) => {
                        self.program[array].ivars.first().map(|element| element.ty.clone().into())
                    }
                    _ => None,
                }
            }
            (_, value) => value.and_then(|value| self.declared_type(value)),
        };
        let ty = ty.filter(|ty| !matches!(ty.form, Form::Unknown(_) | Form::Opaque(_)));
        Ok(Expr::int(self.types.size_of(&ty.ok_or_else(|| outside_subset(node))?.ty) as i64))
    }
}

fn prefix(operator: &str, operand: Expr) -> Expr {
    match (operator, operand) {
        ("-", Expr::Literal(Literal::Int(value))) => Expr::int(value.wrapping_neg()),
        ("-", Expr::Literal(Literal::Float(value))) => Expr::Literal(Literal::Float(-value)),
        ("-", operand) => Expr::Unary(UnaryOp::Negate, Box::new(operand)),
        ("!", operand) => Expr::Unary(UnaryOp::Not, Box::new(operand)),
        ("~", operand) => Expr::Unary(UnaryOp::Complement, Box::new(operand)),
        (_, operand) => operand,
    }
}

fn assignable(place: Expr, node: Node) -> Result<Expr> {
    match place {
        Expr::Local(_)
        | Expr::Global(_)
        | Expr::Field(..)
        | Expr::Member(..)
        | Expr::Index(..)
        | Expr::Deref(_) => Ok(place),
        _ => Err(outside_subset(node)),
    }
}

/// A number, a character, strings side by side, a selector, or `@` and a number.
fn literal(node: Node) -> Result<Expr> {
    let value = |token: &Token| {
        let value = number(token).map(Expr::Literal);
        value.ok_or_else(|| token.invalid(format!("`{:.40}` is not a number", token.text.as_str())))
    };
    match node.tokens() {
        [selector] if selector.kind == Kind::Selector => {
            Ok(Expr::Literal(Literal::Selector(selector.text.clone())))
        }
        strings @ [first, ..] if first.kind == Kind::String => {
            Ok(Expr::text(strings.iter().map(unquote).collect::<String>()))
        }
        [number] => value(number),
        [_at, number] => Ok(call("@()", [value(number)?])),
        [_at, sign, number] => Ok(call("@()", [prefix(&sign.text, value(number)?)])),
        _ => Err(outside_subset(node)),
    }
}
