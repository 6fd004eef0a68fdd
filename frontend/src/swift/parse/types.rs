//! Types as they are written.

use tree_sitter::Node;

use super::{Parsed, Parser, children, find, inside, items, split};
use crate::swift::ast::Type;

impl Parser<'_> {
    /// A type with its modifiers and any `!`.
    pub(super) fn ty(&mut self, nodes: &[Node]) -> Parsed<Type> {
        let is_type = |node: &&Node| node.kind().ends_with("type");
        let Some(&node) = nodes.iter().find(is_type) else { return Ok(Type::Inferred) };
        let mut ty = self.nested(node, 1, |parser| parser.bare_type(node))?;
        if find(nodes, "!").is_some() {
            ty = Type::Unwrapped(Box::new(ty));
        }
        if find(nodes, "parameter_modifiers").is_some_and(|it| self.text(it).contains("inout")) {
            ty = Type::Inout(Box::new(ty));
        }
        Ok(ty)
    }

    /// The type in the annotation among `nodes`, if there is one.
    pub(super) fn annotation(&mut self, nodes: &[Node]) -> Parsed<Type> {
        self.ty(&find(nodes, "type_annotation").map(children).unwrap_or_default())
    }

    fn types(&mut self, nodes: &[Node]) -> Parsed<Vec<Type>> {
        items(nodes).into_iter().map(|item| self.ty(item)).collect()
    }

    fn bare_type(&mut self, node: Node) -> Parsed<Type> {
        let parts = children(node);
        Ok(match node.kind() {
            "user_type" if self.text(node) == "()" => Type::VOID,
            "user_type" => {
                let names = parts.iter().filter(|part| part.kind() == "type_identifier");
                let path = names.map(|&name| self.name(name)).collect();
                let arguments = parts.last().filter(|last| last.kind() == "type_arguments");
                let arguments = arguments.copied().map(children).unwrap_or_default();
                Type::Named(path, self.types(inside(&arguments))?)
            }
            "array_type" => Type::standard("Array", vec![self.ty(&parts)?]),
            "dictionary_type" => {
                let (key, value) = split(&parts, ":");
                Type::standard("Dictionary", vec![self.ty(key)?, self.ty(value)?])
            }
            "optional_type" => Type::Optional(Box::new(self.ty(&parts)?)),
            "tuple_type" => match self.tuple_items(&parts)? {
                mut one if one.len() == 1 => one.remove(0).1,
                many => Type::Tuple(many),
            },
            "function_type" => {
                let (before, after) = split(&parts, "->");
                let list = find(before, "tuple_type").map(children).unwrap_or_default();
                let parameters = self.tuple_items(&list)?.into_iter().map(|(_, ty)| ty).collect();
                Type::Function(parameters, Box::new(self.ty(after)?))
            }
            "opaque_type" | "existential_type" | "protocol_composition_type" => self.ty(&parts)?,
            _ => Type::Inferred,
        })
    }

    fn tuple_items(&mut self, parts: &[Node]) -> Parsed<Vec<(Option<smol_str::SmolStr>, Type)>> {
        let items = parts.iter().filter(|part| part.kind() == "tuple_type_item");
        items
            .map(|&item| {
                let parts = children(item);
                let label = find(&parts, "simple_identifier").map(|label| self.name(label));
                Ok((label, self.ty(&parts)?))
            })
            .collect()
    }
}
