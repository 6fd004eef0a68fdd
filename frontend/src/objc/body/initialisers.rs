//! Lowers the lists in braces that initialise structs and arrays.

use locktwo_harness::program::{ClassId, Expr, Literal, Type};

use super::syntax::Node;
use super::{Lowerer, outside_subset, part};
use crate::objc::constant::evaluate;
use crate::objc::token::Result;

impl Lowerer<'_> {
    /// The first value of a variable of type `ty`.
    pub(super) fn initialiser(&mut self, node: Node, ty: &Type) -> Result<Expr> {
        if node.kind() != "initializer_list" {
            return self.expression(node);
        }
        self.nested(node, |this| match (ty, &node.children()[..]) {
            (&Type::Struct(id), items) => this.structure(id, items),
            (_, []) => Ok(Expr::NIL),
            (_, &[only]) => this.initialiser(only, ty),
            _ => Err(outside_subset(node)),
        })
    }

    fn structure(&mut self, id: ClassId, items: &[Node]) -> Result<Expr> {
        let mut whole = Expr::Struct(id, Vec::new());
        // The next field to fill: its position in each struct on the way to it.
        let mut path = vec![(id, 0)];
        for &item in items {
            let mut node = item;
            if item.kind() == "initializer_pair" {
                (path, node) = (self.designated(id, item)?, part(item, "value")?);
            }
            let mut ty = self
                .field_at(&path)
                .ok_or_else(|| item.start().invalid("there are more values than fields"))?;
            let value = self.initialiser(node, &ty)?;
            // Inner braces may be left out. A number cannot be the struct itself.
            while let (Type::Struct(inner), true) = (&ty, is_number(&value)) {
                path.push((*inner, 0));
                ty = self.field_at(&path).ok_or_else(|| outside_subset(item))?;
            }
            *self.slot(&mut whole, &path) = value;
            while let Some((within, position)) = path.pop() {
                if position + 1 < self.program[within].ivars.len() {
                    path.push((within, position + 1));
                    break;
                }
            }
        }
        Ok(whole)
    }

    /// The path that `.origin.x` or `[2]` names.
    fn designated(&self, id: ClassId, pair: Node) -> Result<Vec<(ClassId, usize)>> {
        let mut path = Vec::new();
        let mut ty = Type::Struct(id);
        for (_, designator) in
            pair.fields().into_iter().filter(|(field, _)| *field == Some("designator"))
        {
            let missing = || designator.start().invalid("there is no such field");
            let Type::Struct(within) = ty else { return Err(missing()) };
            let position = match designator.tokens() {
                [_dot, name] => {
                    self.program[within].ivars.iter().position(|it| it.name == name.text)
                }
                [_, index @ .., _] => {
                    evaluate(index, &|name| self.types.constants.get(name).copied())
                        .and_then(|index| index.try_into().ok())
                }
                _ => None,
            };
            path.push((within, position.ok_or_else(missing)?));
            ty = self.field_at(&path).ok_or_else(missing)?;
        }
        Ok(path)
    }

    fn field_at(&self, path: &[(ClassId, usize)]) -> Option<Type> {
        let &(within, position) = path.last()?;
        Some(self.program[within].ivars.get(position)?.ty.clone())
    }

    /// The expression for the field at `path`. The fields before it start as zero.
    fn slot<'e>(&self, mut value: &'e mut Expr, path: &[(ClassId, usize)]) -> &'e mut Expr {
        for &(within, position) in path {
            if !matches!(value, Expr::Struct(..)) {
                *value = Expr::Struct(within, Vec::new());
            }
            let Expr::Struct(_, fields) = value else { unreachable!("it was just made one") };
            let zero = |ty: &Type| match *ty {
                Type::Struct(id) => Expr::Struct(id, Vec::new()),
                _ => Expr::NIL,
            };
            let missing = self.program[within].ivars.iter().take(position + 1).skip(fields.len());
            fields.extend(missing.map(|field| zero(&field.ty)));
            value = &mut fields[position];
        }
        value
    }
}

fn is_number(value: &Expr) -> bool {
    matches!(
        value,
        Expr::Literal(Literal::Int(_) | Literal::Float(_) | Literal::Nil)
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::Convert(..)
    )
}
