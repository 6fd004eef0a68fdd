//! Operands: names, literals, collections and closures.

use locktwo_harness::program::{Literal, Name};
use tree_sitter::Node;

use super::{Parsed, Parser, child, children, find, inside, items, split};
use crate::swift::ast::{Argument, Closure, Expr, ExprKind, Modifiers, Type};

/// More anonymous parameters than any function type has.
const MAX_ANONYMOUS: usize = 64;

impl Parser<'_> {
    pub(super) fn unsupported(&self, node: Node) -> Expr {
        ExprKind::Unsupported(format!("`{}`", self.excerpt(node)).into()).at(self.span(node))
    }

    pub(super) fn operand(&mut self, node: Node) -> Parsed<Expr> {
        let (text, span, parts) = (self.text(node), self.span(node), children(node));
        let kind = match node.kind() {
            "simple_identifier" if text == "()" => ExprKind::Tuple(Vec::new()),
            "simple_identifier" | "self_expression" | "super_expression" => {
                self.body.mentions_old_value |= text == "oldValue";
                if let Some(Ok(index @ ..MAX_ANONYMOUS)) = text.strip_prefix('$').map(str::parse) {
                    self.body.anonymous_parameters = self.body.anonymous_parameters.max(index + 1);
                }
                ExprKind::Name(self.name(node))
            }
            "nil_literal" => ExprKind::Literal(Literal::Nil),
            "boolean_literal" => ExprKind::Literal(Literal::Bool(text == "true")),
            "integer_literal" | "hex_literal" | "oct_literal" | "bin_literal" | "real_literal" => {
                let Some(number) = number(text) else { return Ok(self.unsupported(node)) };
                ExprKind::Literal(number)
            }
            "line_string_literal" | "multi_line_string_literal" | "raw_string_literal" => {
                self.string(node)?
            }
            "special_literal" => ExprKind::Literal(match text {
                "#line" => Literal::Int(span.line.into()),
                "#function" => Literal::Text(self.body.name.clone()),
                _ => Literal::Text("main.swift".into()),
            }),
            "tuple_expression" => {
                let items = items(inside(&parts)).into_iter();
                return self.tuple(node, |parser| items.map(|it| parser.argument(it)).collect());
            }
            "array_literal" => {
                let items = items(inside(&parts)).into_iter();
                ExprKind::Array(items.map(|item| self.expression(item)).collect::<Parsed<_>>()?)
            }
            "dictionary_literal" => {
                let pairs = items(inside(&parts)).into_iter().map(|item| split(item, ":"));
                let pairs = pairs.filter(|(key, _)| !key.is_empty());
                let pairs =
                    pairs.map(|(key, it)| Ok((self.expression(key)?, self.expression(it)?)));
                ExprKind::Dictionary(pairs.collect::<Parsed<_>>()?)
            }
            "lambda_literal" => ExprKind::Closure(Box::new(self.closure(&parts)?)),
            "if_statement" | "switch_statement" => {
                let closure = Closure { body: self.statements(&[node])?, ..Closure::default() };
                return Ok(ExprKind::Closure(Box::new(closure)).at(span).call(Vec::new()));
            }
            "user_type" | "array_type" | "dictionary_type" => match self.ty(&[node])? {
                // The grammar cannot tell `a.b` from the name of a nested type.
                Type::Named(path, arguments) if arguments.is_empty() && !path.is_empty() => {
                    let root = Expr::name(path[0].clone(), span);
                    let members =
                        |_: &mut Self| Ok(path[1..].iter().cloned().fold(root, Expr::member));
                    return self.nested(node, path.len(), members);
                }
                ty => ExprKind::Type(ty),
            },
            "selector_expression" => {
                let method = text.split('(').nth(1).and_then(|path| path.rsplit('.').next());
                ExprKind::Selector(method.unwrap_or_default().trim_end_matches(')').trim().into())
            }
            "bang" | "custom_operator" => ExprKind::Name(self.name(node)),
            _ if !node.is_named() => ExprKind::Name(self.name(node)),
            _ => return Ok(self.unsupported(node)),
        };
        Ok(kind.at(span))
    }

    /// A tuple, or one expression in parentheses.
    pub(super) fn tuple(
        &mut self,
        node: Node,
        items: impl FnOnce(&mut Self) -> Parsed<Vec<Argument>>,
    ) -> Parsed<Expr> {
        let mut items = items(self)?;
        Ok(match items.as_slice() {
            // Parentheses end an optional chain, so there they stay.
            [one] if !matches!(one.value.kind, ExprKind::Chain(_)) => items.remove(0).value,
            _ => ExprKind::Tuple(items).at(self.span(node)),
        })
    }

    /// `value` or `label: value`.
    pub(super) fn argument(&mut self, nodes: &[Node]) -> Parsed<Argument> {
        Ok(match split(nodes, ":") {
            (&[label], []) if nodes.len() > 1 => Argument::new(None, self.unsupported(label)),
            (&[label], value @ [_, ..]) => {
                Argument::new(Some(self.name(label)), self.expression(value)?)
            }
            _ => Argument::new(None, self.expression(nodes)?),
        })
    }

    /// The arguments of a call, with its trailing closures.
    pub(super) fn arguments(&mut self, suffix: Node) -> Parsed<Vec<Argument>> {
        let (mut arguments, mut label) = (Vec::new(), None);
        for part in children(suffix) {
            match part.kind() {
                "value_arguments" => {
                    for item in children(part).into_iter().filter(Node::is_named) {
                        arguments.push(self.argument(&children(item))?);
                    }
                }
                "simple_identifier" => label = Some(self.name(part)),
                "lambda_literal" => {
                    let value = self.operand(part)?;
                    arguments.push(Argument { label: label.take(), value, trailing: true });
                }
                _ => {}
            }
        }
        Ok(arguments)
    }

    fn closure(&mut self, parts: &[Node]) -> Parsed<Closure> {
        let mut closure = Closure::default();
        let captures = find(parts, "capture_list").map(children).unwrap_or_default();
        for item in captures.into_iter().filter(Node::is_named) {
            let (name, parts) = (self.field(item, "name")?, children(item));
            let modifier = find(&parts, "ownership_modifier").map(|word| self.name(word));
            let value = match split(&parts, "=").1 {
                [] => Expr::name(self.name(name), self.span(name)),
                value => self.expression(value)?,
            };
            let ownership = Modifiers(modifier.into_iter().collect()).ownership();
            closure.captures.push((self.name(name), ownership, value));
        }

        let signature = find(parts, "lambda_function_type").map(children).unwrap_or_default();
        let list = find(&signature, "lambda_function_type_parameters").map(children);
        for parameter in list.into_iter().flatten().filter(Node::is_named) {
            let parts = children(parameter);
            let (names, ty) = split(&parts, ":");
            let name = names.last().map(|&name| self.name(name)).unwrap_or_default();
            closure.parameters.push((name, self.ty(ty)?));
        }
        closure.returns = self.ty(split(&signature, "->").1)?;

        let outer = std::mem::take(&mut self.body.anonymous_parameters);
        closure.body = self.block(parts)?;
        let used = std::mem::replace(&mut self.body.anonymous_parameters, outer);
        closure.parameters.extend((0..used).map(|at| (format!("${at}").into(), Type::Inferred)));
        Ok(closure)
    }

    /// A string's text is cut from the source, around the interpolations that the grammar found.
    fn string(&mut self, node: Node) -> Parsed<ExprKind> {
        let (whole, span) = (self.text(node).trim_start(), self.span(node));
        let hashes = whole.len() - whole.trim_start_matches('#').len();
        let multiline = whole[hashes..].starts_with("\"\"\"") && whole.contains('\n');
        let delimiter = hashes + if multiline { 3 } else { 1 };
        let mut start = node.end_byte() - whole.len() + delimiter;
        let mut end = node.end_byte().saturating_sub(delimiter);
        let mut line_break = "\n";
        if let Some(last) = self.text.get(start..end).filter(|_| multiline) {
            // The closing line gives the indentation that every line loses.
            line_break = last.rfind('\n').map_or("\n", |at| &last[at..]);
            end = end.saturating_sub(line_break.len());
        }
        let escape = format!("\\{}", "#".repeat(hashes));
        let source = self.text;
        let literal = |range: std::ops::Range<usize>, is_first: bool| {
            let text = source.get(range).unwrap_or_default().replace(line_break, "\n");
            let text = text.strip_prefix('\n').filter(|_| is_first).unwrap_or(&text);
            ExprKind::Literal(Literal::Text(unescape(text, &escape)))
        };

        let parts: Vec<_> = children(node)
            .into_iter()
            .flat_map(
                |it| if it.kind() == "raw_str_interpolation" { children(it) } else { vec![it] },
            )
            .collect();
        let mut pieces = Vec::new();
        for part in parts {
            match part.kind() {
                "\\(" | "raw_str_interpolation_start" => {
                    let open = part.end_byte() - escape.len() - 1;
                    pieces.push(literal(start..open, pieces.is_empty()).at(span));
                }
                "interpolated_expression" if child(part, ":").is_some() => {
                    pieces.push(self.unsupported(part));
                }
                "interpolated_expression" => pieces.push(self.expression(&children(part))?),
                ")" => start = part.end_byte(),
                _ => {}
            }
        }
        let last = literal(start..end, pieces.is_empty());
        if pieces.is_empty() {
            return Ok(last);
        }
        pieces.push(last.at(span));
        Ok(ExprKind::Interpolation(pieces))
    }
}

fn number(text: &str) -> Option<Literal> {
    let digits = text.replace('_', "");
    let (radix, rest) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    let integer = u64::from_str_radix(rest, radix).map(|bits| Literal::Int(bits as i64));
    integer.or_else(|_| digits.parse().map(Literal::Float)).ok()
}

/// `escape` is a backslash, with a raw string's `#`s.
fn unescape(mut text: &str, escape: &str) -> Name {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once(escape) {
        plain.push_str(before);
        let mut rest = after.chars();
        let escaped = rest.next();
        text = rest.as_str();
        plain.extend(match escaped {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('0') => Some('\0'),
            Some('\n') => None,
            Some('u') => {
                let digits;
                (digits, text) = text.trim_start_matches('{').split_once('}').unwrap_or((text, ""));
                u32::from_str_radix(digits, 16).ok().and_then(char::from_u32)
            }
            other => other,
        });
    }
    (plain + text).into()
}
