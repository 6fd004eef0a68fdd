//! Groups operators as Swift does.
//!
//! The grammar's own grouping cannot be trusted: it reads `a + b.c()` as `(a + b.c)()`. So an
//! expression is laid out flat, in source order, and parsed again by precedence.

use std::iter::Peekable;

use locktwo_harness::program::Literal;
use tree_sitter::Node;

use super::{Parsed, Parser, Refusal, children, split};
use crate::ErrorKind;
use crate::swift::ast::{Cast, Closure, Expr, ExprKind, Type};

#[derive(Clone)]
enum Token<'n> {
    /// An operand. Until it is expanded, any expression.
    Operand(Node<'n>),
    Prefix(Node<'n>),
    Infix(Node<'n>),
    /// `? then :`
    Ternary(Vec<Node<'n>>),
    /// The operator, and the type.
    Cast(Node<'n>, Vec<Node<'n>>),
    /// `.name`, a call, a subscript, `!`, `?` or `...`.
    Postfix(Node<'n>),
}

type Tokens<'n> = Peekable<std::vec::IntoIter<Token<'n>>>;

const ASSIGNMENT: u8 = 1;
const TERNARY: u8 = 2;
const COALESCING: u8 = 7;
const CAST: u8 = 8;
const RANGE: u8 = 9;

fn precedence(operator: &str) -> u8 {
    match operator {
        "<<" | ">>" | "&<<" | "&>>" => 12,
        "*" | "/" | "%" | "&" | "&*" => 11,
        "+" | "-" | "|" | "^" | "&+" | "&-" => 10,
        "..<" | "..." => RANGE,
        "??" => COALESCING,
        "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "~=" => 6,
        "&&" => 5,
        "||" => 4,
        _ if operator.ends_with('=') => ASSIGNMENT,
        _ => 3,
    }
}

fn operand_or_postfix(node: Node) -> Token {
    match node.kind() {
        "?" | "navigation_suffix" | "call_suffix" | "constructor_suffix" => Token::Postfix(node),
        _ => Token::Operand(node),
    }
}

fn is_operator(node: Node) -> bool {
    matches!(node.kind(), "bang" | "custom_operator") || !node.is_named()
}

/// The tokens one level inside `node`, if it is an operator's.
fn expand(node: Node) -> Option<Vec<Token>> {
    fn plain<'n>(nodes: &[Node<'n>]) -> Vec<Token<'n>> {
        nodes.iter().copied().map(operand_or_postfix).collect()
    }
    let parts = children(node);
    let ((&first, rest), (&last, most)) = (parts.split_first()?, parts.split_last()?);
    // Where the left operand ends. A `?` after it is its sibling.
    let middle = 1 + rest.iter().take_while(|it| it.kind() == "?" && it.child_count() > 0).count();
    let (left, operator, right) = (&parts[..middle], parts.get(middle), parts.get(middle + 1..));
    Some(match node.kind() {
        "call_expression" if is_operator(first) => {
            [vec![Token::Prefix(first)], plain(rest)].concat()
        }
        "call_expression"
        | "constructor_expression"
        | "navigation_expression"
        | "directly_assignable_expression" => plain(&parts),
        "prefix_expression"
        | "try_expression"
        | "await_expression"
        | "open_start_range_expression" => [vec![Token::Prefix(first)], plain(rest)].concat(),
        "postfix_expression" | "open_end_range_expression" => {
            [plain(most), vec![Token::Postfix(last)]].concat()
        }
        "as_expression" | "check_expression" => {
            [plain(left), vec![Token::Cast(*operator?, right?.to_vec())]].concat()
        }
        "ternary_expression" => {
            let (then, otherwise) = split(right?, ":");
            [plain(left), vec![Token::Ternary(then.to_vec())], plain(otherwise)].concat()
        }
        "assignment"
        | "multiplicative_expression"
        | "additive_expression"
        | "range_expression"
        | "infix_expression"
        | "nil_coalescing_expression"
        | "equality_expression"
        | "comparison_expression"
        | "conjunction_expression"
        | "disjunction_expression"
        | "bitwise_operation" => {
            [plain(left), vec![Token::Infix(*operator?)], plain(right?)].concat()
        }
        _ => return None,
    })
}

fn flatten<'n>(nodes: &[Node<'n>]) -> Vec<Token<'n>> {
    let mut pending: Vec<_> = nodes.iter().rev().copied().map(operand_or_postfix).collect();
    let mut flat = Vec::new();
    while let Some(token) = pending.pop() {
        match if let Token::Operand(node) = token { expand(node) } else { None } {
            Some(inner) => pending.extend(inner.into_iter().rev()),
            None => flat.push(token),
        }
    }
    flat
}

/// A bound on the height of the tree that `tokens` make.
fn height(tokens: &[Token]) -> usize {
    let is_postfix = |token: &Token| matches!(token, Token::Postfix(_));
    let longest_chain = tokens.split(|token| !is_postfix(token)).map(<[_]>::len).max();
    let others = tokens.iter().filter(|it| !is_postfix(it) && !matches!(it, Token::Operand(_)));
    (others.count() + longest_chain.unwrap_or(0)).max(1)
}

/// Applies `wrap` inside the optional chain that `expr` is, or else to `expr`.
fn in_chain(expr: Expr, wrap: impl FnOnce(Expr) -> Expr) -> Expr {
    match expr.kind {
        ExprKind::Chain(inner) => ExprKind::Chain(Box::new(wrap(*inner))).at(expr.span),
        _ => wrap(expr),
    }
}

impl Parser<'_> {
    /// The expression that these siblings spell.
    pub(super) fn expression(&mut self, nodes: &[Node]) -> Parsed<Expr> {
        let Some(&first) = nodes.first() else {
            return Err(Refusal(0..0, ErrorKind::Syntax("expected an expression".into())));
        };
        let tokens = flatten(nodes);
        self.nested(first, height(&tokens), |parser| {
            let tokens = &mut tokens.into_iter().peekable();
            let expr = parser.binary(first, tokens, ASSIGNMENT)?;
            Ok(if tokens.peek().is_none() { expr } else { parser.unsupported(first) })
        })
    }

    fn binary(&mut self, whole: Node, tokens: &mut Tokens, lowest: u8) -> Parsed<Expr> {
        let mut left = self.unary(whole, tokens)?;
        loop {
            let level = match tokens.peek() {
                Some(&Token::Infix(operator)) => precedence(self.text(operator).trim()),
                Some(Token::Ternary(_)) => TERNARY,
                Some(Token::Cast(..)) => CAST,
                _ => 0,
            };
            let Some(token) = tokens.next_if(|_| level >= lowest) else { return Ok(left) };
            let groups_left = !matches!(level, ASSIGNMENT | TERNARY | COALESCING);
            let (span, next) = (left.span, level + u8::from(groups_left));
            left = match token {
                Token::Infix(operator) => {
                    let (operator, right) =
                        (self.name(operator), self.binary(whole, tokens, next)?);
                    match level {
                        ASSIGNMENT => in_chain(left, |target| target.infix(operator, right)),
                        _ => left.infix(operator, right),
                    }
                }
                Token::Ternary(then) => {
                    let then = Box::new(self.expression(&then)?);
                    let otherwise = Box::new(self.binary(whole, tokens, next)?);
                    ExprKind::Ternary(Box::new(left), then, otherwise).at(span)
                }
                Token::Cast(operator, ty) => {
                    let cast = match self.text(operator).trim() {
                        "is" => Cast::Is,
                        "as?" => Cast::Conditional,
                        "as!" => Cast::Forced,
                        _ => Cast::As,
                    };
                    ExprKind::Cast(cast, Box::new(left), self.ty(&ty)?).at(span)
                }
                _ => self.unsupported(whole),
            };
        }
    }

    fn unary(&mut self, whole: Node, tokens: &mut Tokens) -> Parsed<Expr> {
        let operand = match tokens.next() {
            Some(Token::Prefix(dot)) if dot.kind() == "." => match tokens.next() {
                Some(Token::Operand(name)) => {
                    ExprKind::Implicit(self.name(name)).at(self.span(name))
                }
                _ => self.unsupported(whole),
            },
            Some(Token::Prefix(operator)) => return self.prefix(operator, whole, tokens),
            Some(Token::Operand(path)) if path.kind() == "key_path_expression" => {
                return self.key_path(path, tokens);
            }
            Some(Token::Operand(node)) => self.operand(node)?,
            // The grammar reads `!(a)` as a call of `!`.
            Some(Token::Postfix(call)) => self.tuple(call, |parser| parser.arguments(call))?,
            _ => self.unsupported(whole),
        };
        self.postfixes(operand, tokens)
    }

    fn prefix(&mut self, operator: Node, whole: Node, tokens: &mut Tokens) -> Parsed<Expr> {
        let (name, span) = (self.name(operator), self.span(operator));
        Ok(match name.as_str() {
            "try" => self.binary(whole, tokens, ASSIGNMENT)?,
            "try?" | "try!" => {
                let body = Box::new(self.binary(whole, tokens, ASSIGNMENT)?);
                ExprKind::Try { forced: name == "try!", body }.at(span)
            }
            "await" => {
                let body = Box::new(self.binary(whole, tokens, ASSIGNMENT)?);
                ExprKind::Prefix(name, body).at(span)
            }
            "..<" | "..." => {
                let start = ExprKind::Literal(Literal::Int(i64::MIN)).at(span);
                start.infix(name, self.unary(whole, tokens)?)
            }
            _ => ExprKind::Prefix(name, Box::new(self.unary(whole, tokens)?)).at(span),
        })
    }

    /// `\.a.b`, as the closure `{ $0.a.b }`.
    fn key_path(&mut self, path: Node, tokens: &mut Tokens) -> Parsed<Expr> {
        let span = self.span(path);
        let names = children(path).into_iter().filter(|part| part.kind() == "simple_identifier");
        let root = names.fold(Expr::name("$0", span), |base, name| base.member(self.name(name)));
        let body = vec![self.postfixes(root, tokens)?.into()];
        let closure =
            Closure { parameters: vec![("$0".into(), Type::Inferred)], body, ..Closure::default() };
        Ok(ExprKind::Closure(Box::new(closure)).at(span))
    }

    fn postfixes(&mut self, mut expr: Expr, tokens: &mut Tokens) -> Parsed<Expr> {
        let mut is_chain = false;
        while let Some(Token::Postfix(node)) = tokens.next_if(|it| matches!(it, Token::Postfix(_)))
        {
            let span = expr.span;
            expr = match node.kind() {
                "navigation_suffix" => {
                    let name = self.name(self.field(node, "suffix")?);
                    self.body.calls_self_init |= name == "init" && expr.as_name() == Some("self");
                    self.body.calls_super_init |= name == "init" && expr.as_name() == Some("super");
                    expr.member(name)
                }
                "call_suffix" | "constructor_suffix" => self.application(expr, node)?,
                "?" => {
                    is_chain = true;
                    ExprKind::Bind(Box::new(expr)).at(span)
                }
                "bang" => ExprKind::Unwrap(Box::new(expr)).at(span),
                "..." => expr.infix("..<", ExprKind::Literal(Literal::Int(i64::MAX)).at(span)),
                _ => self.unsupported(node),
            };
        }
        let span = expr.span;
        Ok(if is_chain { ExprKind::Chain(Box::new(expr)).at(span) } else { expr })
    }

    /// A call, a subscript, or generic arguments that the mask has bracketed.
    fn application(&mut self, callee: Expr, suffix: Node) -> Parsed<Expr> {
        let (span, arguments) = (callee.span, self.arguments(suffix)?);
        Ok(match (self.text(suffix).trim_start().chars().next(), callee) {
            (Some('['), base) => ExprKind::Subscript(Box::new(base), arguments).at(span),
            (Some('<'), generic) => {
                let types = arguments.iter().map(|it| it.value.as_type().unwrap_or_default());
                match generic.as_type() {
                    Some(Type::Named(path, _)) => {
                        ExprKind::Type(Type::Named(path, types.collect())).at(span)
                    }
                    _ => self.unsupported(suffix),
                }
            }
            // The grammar can give trailing closures a call of their own.
            (Some('{'), Expr { kind: ExprKind::Call(callee, mut first), .. }) => {
                first.extend(arguments);
                callee.call(first)
            }
            (_, callee) => callee.call(arguments),
        })
    }
}
