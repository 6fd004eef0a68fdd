//! Turns tree-sitter's concrete tree into the [syntax](super::ast) that lowering reads.

mod declarations;
mod expressions;
mod mask;
mod operators;
mod statements;
mod sugar;
mod types;

use std::ops::Range;

use locktwo_harness::program::{Name, Span};
use tree_sitter::Node;

use super::ast::Stmt;
use crate::{ErrorKind, MAX_NESTING};

/// Why a text was refused, and the bytes at fault.
#[derive(Debug)]
pub(super) struct Refusal(pub Range<usize>, pub ErrorKind);

type Parsed<T> = Result<T, Refusal>;

/// Parses a file. Without a `file`, the text is the project's own, and its spans have no line.
pub(super) fn parse(text: &str, file: Option<u32>, defines: &[String]) -> Parsed<Vec<Stmt>> {
    let mut grammar = tree_sitter::Parser::new();
    grammar
        .set_language(&tree_sitter_swift::LANGUAGE.into())
        .expect("the grammar suits this tree-sitter");
    let mut masked = mask::mask(text, defines);
    masked.push(b'\n');
    let tree = grammar.parse(masked, None).expect("a parser with a language yields a tree");
    let mut parser = Parser { text, file, depth: 0, body: Body::default() };
    if let Some(error) = first_error(tree.root_node(), |node| !is_contained(node)) {
        return Err(parser.syntax_error(error));
    }
    parser.statements(&children(tree.root_node()))
}

struct Parser<'t> {
    text: &'t str,
    file: Option<u32>,
    depth: usize,
    body: Body,
}

/// What has been seen in the function being parsed.
#[derive(Default)]
struct Body {
    /// For `#function`.
    name: Name,
    /// One more than the highest `$n` in the innermost closure.
    anonymous_parameters: usize,
    calls_self_init: bool,
    calls_super_init: bool,
    mentions_old_value: bool,
}

impl<'t> Parser<'t> {
    fn text(&self, node: Node) -> &'t str {
        self.text.get(node.start_byte()..node.end_byte().min(self.text.len())).unwrap_or_default()
    }

    fn name(&self, node: Node) -> Name {
        self.text(node).trim().trim_matches('`').into()
    }

    fn span(&self, node: Node) -> Span {
        let line = node.start_position().row as u32 + 1;
        self.file.map(|file| Span { file, line }).unwrap_or_default()
    }

    /// Runs `parse` `levels` deeper, which bounds the height of the tree that it builds.
    fn nested<T>(
        &mut self,
        node: Node,
        levels: usize,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth + levels > MAX_NESTING {
            return Err(Refusal(node.byte_range(), ErrorKind::TooDeep));
        }
        self.depth += levels;
        let parsed = parse(self);
        self.depth -= levels;
        parsed
    }

    /// The start of a construct, to name it in a message.
    fn excerpt(&self, node: Node) -> String {
        self.text(node).trim().lines().next().unwrap_or_default().chars().take(40).collect()
    }

    fn syntax_error(&self, node: Node) -> Refusal {
        let message = if node.is_missing() {
            format!("expected `{}`", node.kind())
        } else if node.byte_range().is_empty() {
            "something is missing here".into()
        } else {
            format!("unexpected `{}`", self.excerpt(node))
        };
        Refusal(node.byte_range(), ErrorKind::Syntax(message))
    }

    /// The child in `field`, which the grammar requires.
    fn field<'n>(&self, node: Node<'n>, field: &str) -> Parsed<Node<'n>> {
        node.child_by_field_name(field).ok_or_else(|| self.syntax_error(node))
    }
}

/// Whether an error in `node` spoils only that body, which matters only if it is run.
fn is_contained(node: Node) -> bool {
    let is_closed =
        || children(node).last().is_some_and(|end| end.kind() == "}" && !end.is_missing());
    matches!(node.kind(), "function_body" | "computed_property") && is_closed()
}

fn first_error<'n>(root: Node<'n>, enter: impl Fn(Node) -> bool) -> Option<Node<'n>> {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.is_error() || node.is_missing() {
            return Some(node);
        }
        if node.has_error() && enter(node) {
            let parts = children(node);
            // A token that is missing may be one that the tree hides.
            if !parts.iter().any(Node::has_error) {
                return Some(node);
            }
            pending.extend(parts.into_iter().rev());
        }
    }
    None
}

/// The children of `node`, without comments.
fn children(node: Node) -> Vec<Node> {
    let is_code = |child: &Node| !matches!(child.kind(), "comment" | "multiline_comment");
    node.children(&mut node.walk()).filter(is_code).collect()
}

fn find<'n>(nodes: &[Node<'n>], kind: &str) -> Option<Node<'n>> {
    nodes.iter().copied().find(|node| node.kind() == kind)
}

fn child<'n>(node: Node<'n>, kind: &str) -> Option<Node<'n>> {
    find(&children(node), kind)
}

/// The nodes before and after the first of `kind`. If there is none, all are before.
fn split<'s, 'n>(nodes: &'s [Node<'n>], kind: &str) -> (&'s [Node<'n>], &'s [Node<'n>]) {
    match nodes.iter().position(|node| node.kind() == kind) {
        Some(at) => (&nodes[..at], &nodes[at + 1..]),
        None => (nodes, &[]),
    }
}

/// The items of a list, split at the commas outside parentheses.
fn items<'s, 'n>(nodes: &'s [Node<'n>]) -> Vec<&'s [Node<'n>]> {
    let mut level = 0;
    let is_separator = |node: &Node| {
        level += i32::from(node.kind() == "(") - i32::from(node.kind() == ")");
        level == 0 && node.kind() == ","
    };
    nodes.split(is_separator).filter(|item| !item.is_empty()).collect()
}

/// `nodes` without the brackets around them.
fn inside<'s, 'n>(nodes: &'s [Node<'n>]) -> &'s [Node<'n>] {
    nodes.get(1..nodes.len().saturating_sub(1)).unwrap_or_default()
}
