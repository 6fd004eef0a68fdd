//! Statements, conditions and patterns.

use locktwo_harness::program::Literal;
use tree_sitter::Node;

use super::{Parsed, Parser, child, children, find, first_error, inside, items, split};
use crate::swift::ast::{Arm, Condition, Expr, ExprKind, Pattern, Stmt, StmtKind, Type};

/// What a bare name in a pattern means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Compare,
    Let,
    Var,
}

impl Parser<'_> {
    /// The statements among `parts`, which are the children of a node with braces.
    pub(super) fn block(&mut self, parts: &[Node]) -> Parsed<Vec<Stmt>> {
        let Some(list) = find(parts, "statements") else { return Ok(Vec::new()) };
        self.nested(list, 1, |parser| parser.statements(&children(list)))
    }

    /// What stands for a body that the grammar could not read, so that only running it fails.
    pub(super) fn unreadable(&self, body: Node) -> Option<Vec<Stmt>> {
        let error = first_error(body, |_| true)?;
        let construct = format!("code with a {}", self.syntax_error(error).1);
        Some(vec![ExprKind::Unsupported(construct.into()).at(self.span(error)).into()])
    }

    pub(super) fn statements(&mut self, nodes: &[Node]) -> Parsed<Vec<Stmt>> {
        let (mut statements, mut label) = (Vec::new(), None);
        for &node in nodes.iter().filter(|node| node.is_named() || node.kind() == "fallthrough") {
            let span = self.span(node);
            match node.kind() {
                "statement_label" => label = Some(self.text(node).trim_end_matches(':').into()),
                "shebang_line" | "diagnostic" | "throw_keyword" => {}
                "property_declaration" => statements.extend(self.bindings(node)?),
                kind if kind.ends_with("_declaration") => {
                    let declared = self.declaration(node)?.into_iter();
                    statements
                        .extend(declared.map(|it| Stmt { kind: StmtKind::Declaration(it), span }));
                }
                _ => {
                    let mut kind = self.statement(node)?;
                    if let Some(label) = label.take() {
                        kind = StmtKind::Labelled(label, Box::new(Stmt { kind, span }));
                    }
                    statements.push(Stmt { kind, span });
                }
            }
        }
        self.join_throws(nodes, &mut statements);
        Ok(statements)
    }

    /// At the top level the grammar leaves `throw` beside its operand.
    fn join_throws(&self, nodes: &[Node], statements: &mut [Stmt]) {
        let Some(keyword) = find(nodes, "throw_keyword") else { return };
        let thrown = statements.iter_mut().find(|it| it.span.line >= self.span(keyword).line);
        if let Some(statement) = thrown {
            statement.kind = match std::mem::replace(&mut statement.kind, StmtKind::Fallthrough) {
                StmtKind::Expr(error) => StmtKind::Throw(error),
                other => other,
            };
        }
    }

    fn statement(&mut self, node: Node) -> Parsed<StmtKind> {
        let parts = children(node);
        let after_keyword = parts.get(1..).unwrap_or_default();
        let (head, body) = split(after_keyword, "{");
        Ok(match node.kind() {
            "if_statement" => {
                let (then, otherwise) = split(body, "else");
                let (conditions, then) = (self.conditions(head)?, self.block(then)?);
                let otherwise = match find(otherwise, "if_statement") {
                    Some(next) => self.nested(next, 1, |parser| parser.statements(&[next]))?,
                    None => self.block(otherwise)?,
                };
                StmtKind::If(conditions, then, otherwise)
            }
            "guard_statement" => {
                StmtKind::Guard(self.conditions(split(head, "else").0)?, self.block(body)?)
            }
            "while_statement" => StmtKind::While(self.conditions(head)?, self.block(body)?),
            "repeat_while_statement" => {
                StmtKind::Repeat(self.block(body)?, self.conditions(split(body, "while").1)?)
            }
            "for_statement" => {
                let pattern = self.pattern(&[self.field(node, "item")?], Names::Let)?;
                let sequence = self.expression(split(split(head, "in").1, "where_clause").0)?;
                let patterns = vec![(pattern, self.where_clause(head)?)];
                StmtKind::For(sequence, Box::new(Arm { patterns, body: self.block(body)? }))
            }
            "switch_statement" => {
                let subject = self.expression(head)?;
                let entries = body.iter().filter(|entry| entry.kind() == "switch_entry");
                StmtKind::Switch(subject, entries.map(|&it| self.case(it)).collect::<Parsed<_>>()?)
            }
            "do_statement" => {
                let tried = self.block(body)?;
                let catches = body.iter().filter(|part| part.kind() == "catch_block");
                StmtKind::Do(tried, catches.map(|&it| self.catch(it)).collect::<Parsed<_>>()?)
            }
            "control_transfer_statement" => {
                let label = after_keyword.first().map(|&label| self.name(label));
                match parts.first().map(Node::kind) {
                    Some("break") => StmtKind::Break(label),
                    Some("continue") => StmtKind::Continue(label),
                    Some("throw_keyword") => StmtKind::Throw(self.expression(after_keyword)?),
                    Some("return") if after_keyword.is_empty() => StmtKind::Return(None),
                    Some("return") => StmtKind::Return(Some(self.expression(after_keyword)?)),
                    _ => StmtKind::Expr(self.unsupported(node)),
                }
            }
            _ if self.text(node) == "fallthrough" => StmtKind::Fallthrough,
            // The grammar reads `defer` as a call.
            "call_expression" if parts.first().is_some_and(|&it| self.text(it) == "defer") => {
                let closure = parts.last().and_then(|&suffix| child(suffix, "lambda_literal"));
                StmtKind::Defer(self.block(&closure.map(children).unwrap_or_default())?)
            }
            _ => StmtKind::Expr(self.expression(&[node])?),
        })
    }

    fn where_clause(&mut self, parts: &[Node]) -> Parsed<Option<Expr>> {
        let clause = find(parts, "where_clause").map(children);
        clause.map(|clause| self.expression(split(&clause, "where_keyword").1)).transpose()
    }

    fn case(&mut self, entry: Node) -> Parsed<Arm> {
        let parts = children(entry);
        let mut patterns = Vec::new();
        for item in items(split(split(&parts, ":").0, "case").1) {
            let (pattern, filter) = split(item, "where_keyword");
            let filter = (!filter.is_empty()).then(|| self.expression(filter)).transpose()?;
            patterns.push((self.pattern(pattern, Names::Compare)?, filter));
        }
        if patterns.is_empty() {
            patterns.push((Pattern::Wildcard, None));
        }
        let mut body = self.block(&parts)?;
        body.extend(self.statements(find(&parts, "fallthrough").as_slice())?);
        Ok(Arm { patterns, body })
    }

    fn catch(&mut self, node: Node) -> Parsed<Arm> {
        let parts = children(node);
        let pattern = match find(&parts, "pattern") {
            Some(pattern) => self.pattern(&[pattern], Names::Compare)?,
            None => Pattern::Bind { name: "error".into(), mutable: false },
        };
        Ok(Arm { patterns: vec![(pattern, self.where_clause(&parts)?)], body: self.block(&parts)? })
    }

    fn conditions(&mut self, nodes: &[Node]) -> Parsed<Vec<Condition>> {
        items(nodes).into_iter().map(|item| self.condition(item)).collect()
    }

    fn condition(&mut self, nodes: &[Node]) -> Parsed<Condition> {
        let (first, span) = (nodes[0], self.span(nodes[0]));
        let (target, value) = split(nodes, "=");
        let target = split(target, "type_annotation").0;
        Ok(match first.kind() {
            "availability_condition" => {
                let holds = Literal::Bool(self.text(first).starts_with("#available"));
                Condition::Test(ExprKind::Literal(holds).at(span))
            }
            "case" => {
                Condition::Match(self.pattern(target, Names::Compare)?, self.expression(value)?)
            }
            "value_binding_pattern" => {
                let value = self.expression(if value.is_empty() { &target[1..] } else { value })?;
                Condition::Match(Pattern::Some(Box::new(self.pattern(target, Names::Let)?)), value)
            }
            _ => Condition::Test(self.expression(nodes)?),
        })
    }

    pub(super) fn pattern(&mut self, nodes: &[Node], names: Names) -> Parsed<Pattern> {
        let (Some((&first, rest)), Some((&last, most))) = (nodes.split_first(), nodes.split_last())
        else {
            return Ok(Pattern::Wildcard);
        };
        Ok(match first.kind() {
            "case" => self.pattern(rest, Names::Compare)?,
            "value_binding_pattern" if self.text(first) == "var" => {
                self.pattern(rest, Names::Var)?
            }
            "value_binding_pattern" => self.pattern(rest, Names::Let)?,
            "is" => Pattern::Cast(Box::new(Pattern::Wildcard), self.ty(rest)?),
            _ if last.kind() == "?" => Pattern::Some(Box::new(self.pattern(most, names)?)),
            "pattern" | "switch_pattern" => {
                let inner = self.nested(first, 1, |it| it.pattern(&children(first), names))?;
                match split(rest, "as").1 {
                    [] => inner,
                    ty => Pattern::Cast(Box::new(inner), self.ty(ty)?),
                }
            }
            "wildcard_pattern" => Pattern::Wildcard,
            "(" => tuple_pattern(self.patterns(inside(nodes), names)?),
            "." | "user_type" => {
                let (ty, case) = split(nodes, ".");
                let Some((&name, payload)) = case.split_first() else {
                    return Err(self.syntax_error(first));
                };
                Pattern::Case(self.ty(ty)?, self.name(name), self.patterns(inside(payload), names)?)
            }
            _ => as_pattern(self.expression(nodes)?, names),
        })
    }

    fn patterns(&mut self, list: &[Node], names: Names) -> Parsed<Vec<Pattern>> {
        items(list).into_iter().map(|item| self.pattern(&item[item.len() - 1..], names)).collect()
    }
}

fn tuple_pattern(mut items: Vec<Pattern>) -> Pattern {
    if items.len() == 1 { items.remove(0) } else { Pattern::Tuple(items) }
}

/// The pattern that the grammar read as `expr`.
fn as_pattern(expr: Expr, names: Names) -> Pattern {
    let each = |items: Vec<crate::swift::ast::Argument>| {
        items.into_iter().map(|item| as_pattern(item.value, names)).collect()
    };
    match expr.kind {
        ExprKind::Name(name) if name == "_" => Pattern::Wildcard,
        ExprKind::Name(name) if names != Names::Compare => {
            Pattern::Bind { name, mutable: names == Names::Var }
        }
        ExprKind::Tuple(items) => tuple_pattern(each(items)),
        ExprKind::Chain(inner) if matches!(inner.kind, ExprKind::Bind(_)) => {
            as_pattern(*inner, names)
        }
        ExprKind::Bind(inner) => Pattern::Some(Box::new(as_pattern(*inner, names))),
        ExprKind::Cast(_, inner, ty) => Pattern::Cast(Box::new(as_pattern(*inner, names)), ty),
        ExprKind::Implicit(name) => Pattern::Case(Type::Inferred, name, Vec::new()),
        ExprKind::Call(callee, payload) => match &callee.kind {
            ExprKind::Implicit(name) => Pattern::Case(Type::Inferred, name.clone(), each(payload)),
            ExprKind::Member(ty, name) => {
                Pattern::Case(ty.as_type().unwrap_or_default(), name.clone(), each(payload))
            }
            _ => Pattern::Equal(callee.call(payload)),
        },
        _ => Pattern::Equal(expr),
    }
}
