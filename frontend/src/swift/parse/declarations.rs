//! Types, functions and variables.

use std::sync::Arc;

use itertools::Itertools;
use locktwo_harness::program::Name;
use tree_sitter::Node;

use super::statements::Names;
use super::{Body, Parsed, Parser, child, children, find, inside, items, split, sugar};
use crate::swift::ast::{
    Accessor, Accessors, Case, Declaration, Expr, ExprKind, Function, Modifiers, Nominal,
    NominalKind, Parameter, Pattern, Stmt, StmtKind, Type, Variable,
};

/// Capitalised attributes of a property that are no property wrappers.
const PLAIN_ATTRIBUTES: [&str; 6] =
    ["IBInspectable", "IBOutlet", "MainActor", "NSCopying", "NSManaged", "ObservationIgnored"];

impl Parser<'_> {
    /// What `node` declares. Imports and operator declarations are nothing.
    pub(super) fn declaration(&mut self, node: Node) -> Parsed<Vec<Declaration>> {
        let parts = children(node);
        Ok(match node.kind() {
            "class_declaration" | "protocol_declaration" => {
                let nominal = self.nested(node, 1, |parser| parser.nominal(node, &parts))?;
                vec![Declaration::Type(Arc::new(nominal))]
            }
            "function_declaration"
            | "protocol_function_declaration"
            | "init_declaration"
            | "deinit_declaration"
            | "subscript_declaration" => {
                vec![Declaration::Function(Arc::new(self.function(node, &parts)?))]
            }
            "property_declaration" | "protocol_property_declaration" => {
                let declared = self.bindings(node)?.into_iter().filter_map(|it| match it.kind {
                    StmtKind::Declaration(variable) => Some(variable),
                    _ => None,
                });
                declared.collect()
            }
            "typealias_declaration" => {
                let name = self.name(self.field(node, "name")?);
                vec![Declaration::Alias(name, self.ty(split(&parts, "=").1)?)]
            }
            "enum_entry" => {
                let cases = items(split(&parts, "case").1).into_iter();
                cases.map(|case| self.enum_case(case)).collect::<Parsed<_>>()?
            }
            _ => Vec::new(),
        })
    }

    fn modifiers(&self, parts: &[Node]) -> Modifiers {
        let listed = find(parts, "modifiers").map(children).unwrap_or_default();
        let words = listed.into_iter().map(|modifier| match child(modifier, "user_type") {
            Some(attribute) => self.name(attribute),
            None => self.text(modifier).split_whitespace().collect(),
        });
        let loose = parts.iter().filter(|it| matches!(it.kind(), "attribute" | "class" | "actor"));
        Modifiers(
            words.chain(loose.map(|&it| self.text(it).trim_start_matches('@').into())).collect(),
        )
    }

    fn generics(&self, parts: &[Node]) -> Vec<Name> {
        let list = find(parts, "type_parameters").map(children).unwrap_or_default();
        list.into_iter()
            .filter_map(|it| child(it, "type_identifier"))
            .map(|it| self.name(it))
            .collect()
    }

    fn nominal(&mut self, node: Node, parts: &[Node]) -> Parsed<Nominal> {
        let kind = match self.field(node, "declaration_kind")?.kind() {
            "struct" => NominalKind::Struct,
            "enum" => NominalKind::Enum,
            "protocol" => NominalKind::Protocol,
            "extension" => NominalKind::Extension,
            _ => NominalKind::Class,
        };
        let name = self.field(node, "name")?;
        let mut nominal = Nominal {
            kind,
            path: match self.ty(&[name])? {
                Type::Named(path, _) if !path.is_empty() => path,
                _ => vec![self.name(name)],
            },
            modifiers: self.modifiers(parts),
            generics: self.generics(parts),
            inherits: Vec::new(),
            members: Vec::new(),
            span: self.span(name),
        };
        for &part in parts.iter().filter(|part| part.kind() == "inheritance_specifier") {
            nominal.inherits.push(self.ty(&children(part))?);
        }
        for member in children(self.field(node, "body")?) {
            if member.kind() == "associatedtype_declaration" {
                nominal.generics.push(self.name(self.field(member, "name")?));
            }
            nominal.members.extend(self.declaration(member)?);
        }
        sugar::complete(&mut nominal);
        Ok(nominal)
    }

    fn enum_case(&mut self, parts: &[Node]) -> Parsed<Declaration> {
        let list = find(parts, "enum_type_parameters").map(children).unwrap_or_default();
        let mut payload = Vec::new();
        for item in items(inside(&list)) {
            let (declared, default) = split(item, "=");
            payload.push(Parameter {
                label: find(declared, "simple_identifier").map(|label| self.name(label)),
                ty: self.ty(declared)?,
                default: self.initial_value(default)?,
                ..Parameter::default()
            });
        }
        let raw = split(parts, "=").1.first().map(|&value| self.text(value).into());
        Ok(Declaration::Case(Arc::new(Case { name: self.name(parts[0]), payload, raw })))
    }

    fn initial_value(&mut self, nodes: &[Node]) -> Parsed<Option<Arc<Expr>>> {
        (!nodes.is_empty()).then(|| self.expression(nodes).map(Arc::new)).transpose()
    }

    fn function(&mut self, node: Node, parts: &[Node]) -> Parsed<Function> {
        let name = match node.kind() {
            "deinit_declaration" => "deinit".into(),
            "subscript_declaration" => "subscript".into(),
            _ => self.name(self.field(node, "name")?),
        };
        let (list, after) = split(split(parts, "(").1, ")");
        let result = split(after, "->").1;
        let mut function = Function {
            modifiers: self.modifiers(parts),
            generics: self.generics(parts),
            returns: if result.is_empty() { Type::VOID } else { self.ty(result)? },
            failable: find(parts, "?").is_some(),
            span: self.span(find(parts, "(").unwrap_or(node)),
            name,
            ..Function::default()
        };
        let has_labels = function.name != "subscript"
            && function.name.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let mut written = Vec::new();
        for item in items(list) {
            let declared = find(item, "parameter").map(children).unwrap_or_default();
            let (names, ty) = split(&declared, ":");
            let label = names.first().filter(|_| has_labels || names.len() > 1);
            function.parameters.push(Parameter {
                label: label.map(|&label| self.name(label)).filter(|label| label != "_"),
                name: names.last().map(|&name| self.name(name)).unwrap_or_default(),
                ty: self.ty(ty)?,
                default: self.initial_value(split(item, "=").1)?,
                variadic: find(ty, "...").is_some(),
                autoclosure: ty.iter().any(|&part| self.text(part).contains("@autoclosure")),
            });
            written.extend(ty.iter().copied());
        }
        written.extend(result);
        let written = written.into_iter().filter(|part| part.kind().ends_with("type"));
        function.written_types = written.map(|ty| self.text(ty)).join(", ");

        let name = function.full_name();
        let outer = std::mem::replace(&mut self.body, Body { name, ..Body::default() });
        if let Some(body) = find(parts, "function_body") {
            function.body = match self.unreadable(body) {
                Some(refusal) => refusal,
                None => self.block(&children(body))?,
            };
        }
        function.accessors = self.accessors(parts)?;
        let body = std::mem::replace(&mut self.body, outer);
        (function.delegates, function.calls_super) = (body.calls_self_init, body.calls_super_init);
        Ok(function)
    }

    /// A `let` or `var`, as a statement for each name or pattern.
    pub(super) fn bindings(&mut self, node: Node) -> Parsed<Vec<Stmt>> {
        let parts = children(node);
        let modifiers = self.modifiers(&parts);
        let mutable = find(&parts, "value_binding_pattern").is_none_or(|it| self.text(it) == "var");
        let mut statements = Vec::new();
        // In `var x, y: Int` the type comes after the names that it is for.
        let mut ty = Type::Inferred;
        for item in items(&parts).into_iter().rev() {
            let Some(pattern) = find(item, "pattern") else { continue };
            let span = self.span(pattern);
            let value = split(split(item, "=").1, "willset_didset_block").0;
            if !value.is_empty() || find(item, "type_annotation").is_some() {
                ty = self.annotation(item)?;
            }
            let names = if mutable { Names::Var } else { Names::Let };
            let kinds = match self.pattern(&[pattern], names)? {
                _ if find(&parts, "async").is_some() => {
                    vec![StmtKind::Expr(self.unsupported(node))]
                }
                Pattern::Bind { name, .. } => {
                    let variable = Variable {
                        value: self.initial_value(value)?,
                        accessors: self.accessors(item)?,
                        modifiers: modifiers.clone(),
                        ty: ty.clone(),
                        wrapper: None,
                        name,
                        mutable,
                        span,
                    };
                    let variables = match self.wrapper(&parts)? {
                        Some((ty, arguments)) => sugar::wrap(variable, ty, arguments),
                        None => vec![variable],
                    };
                    let declare = |it| StmtKind::Declaration(Declaration::Variable(Arc::new(it)));
                    variables.into_iter().map(declare).collect()
                }
                _ if value.is_empty() => vec![StmtKind::Expr(self.unsupported(node))],
                pattern => vec![StmtKind::Destructure(pattern, self.expression(value)?)],
            };
            statements.extend(kinds.into_iter().rev().map(|kind| Stmt { kind, span }));
        }
        statements.reverse();
        Ok(statements)
    }

    /// The type and the arguments of the property wrapper among a variable's attributes.
    fn wrapper(&mut self, parts: &[Node]) -> Parsed<Option<(Type, sugar::Arguments)>> {
        let listed = find(parts, "modifiers").map(children).unwrap_or_default();
        for attribute in listed.iter().chain(parts).filter(|part| part.kind() == "attribute") {
            let parts = children(*attribute);
            let name = find(&parts, "user_type").map_or("", |name| self.text(name));
            if name.starts_with(char::is_uppercase) && !PLAIN_ATTRIBUTES.contains(&name) {
                let mut arguments = Vec::new();
                for item in items(inside(parts.get(2..).unwrap_or_default())) {
                    let argument = self.argument(item)?;
                    arguments.push((argument.label, Arc::new(argument.value)));
                }
                return Ok(Some((self.ty(&parts)?, arguments)));
            }
        }
        Ok(None)
    }

    fn accessors(&mut self, parts: &[Node]) -> Parsed<Accessors> {
        let mut accessors = Accessors::default();
        let kinds = ["computed_property", "willset_didset_block", "protocol_property_requirements"];
        let Some(block) = kinds.iter().find_map(|kind| find(parts, kind)) else {
            return Ok(accessors);
        };
        let accessor =
            |body, span| Accessor { parameter: None, modifiers: Modifiers::default(), body, span };
        if let Some(refusal) = self.unreadable(block) {
            let setter = ExprKind::Unsupported("a setter with a syntax error".into());
            accessors.set =
                Some(accessor(vec![setter.at(self.span(block)).into()], self.span(block)));
            accessors.get = Some(accessor(refusal, self.span(block)));
            return Ok(accessors);
        }
        for clause in children(block) {
            let (slot, usual) = match clause.kind() {
                "statements" => {
                    accessors.get = Some(accessor(self.block(&[clause])?, self.span(block)));
                    continue;
                }
                "computed_getter" | "getter_specifier" => (&mut accessors.get, None),
                "computed_setter" | "setter_specifier" => (&mut accessors.set, Some("newValue")),
                "computed_modify" => {
                    let body = vec![self.unsupported(clause).into()];
                    accessors.set = Some(accessor(body, self.span(clause)));
                    continue;
                }
                "willset_clause" => (&mut accessors.will_set, Some("newValue")),
                "didset_clause" => (&mut accessors.did_set, None),
                _ => continue,
            };
            let parts = children(clause);
            self.body.mentions_old_value = false;
            let body = self.block(&parts)?;
            let old = clause.kind() == "didset_clause" && self.body.mentions_old_value;
            let usual = usual.or(old.then_some("oldValue")).map(Name::from);
            let mutation = parts.iter().find_map(|&part| child(part, "mutation_modifier"));
            *slot = Some(Accessor {
                parameter: find(&parts, "simple_identifier").map(|it| self.name(it)).or(usual),
                modifiers: Modifiers(mutation.map(|word| self.name(word)).into_iter().collect()),
                ..accessor(body, self.span(clause))
            });
        }
        Ok(accessors)
    }
}
