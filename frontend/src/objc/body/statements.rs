//! Lowers statements.

use locktwo_harness::program::{
    BinaryOp, Expr, Function, Global, Initialiser, Label, LocalId, Loop, LoopKind, Node as Visited,
    Stmt, StmtKind,
};

use super::scopes::Binding;
use super::syntax::Node;
use super::{Lowerer, deferred, outside_subset, part};
use crate::ErrorKind;
use crate::objc::declarations::Declarator;
use crate::objc::token::{Cursor, Result};
use crate::objc::types::Form;

impl Lowerer<'_> {
    /// A statement that is a scope of its own, such as a loop's body.
    pub(super) fn branch(&mut self, node: Node) -> Result<Vec<Stmt>> {
        let is_list = node.kind() == "compound_statement" && node.start().is("{");
        self.scoped(|this| this.statements(&if is_list { node.children() } else { vec![node] }))
    }

    /// Statements in the present scope.
    pub(super) fn statements(&mut self, nodes: &[Node]) -> Result<Vec<Stmt>> {
        let mut body = Vec::new();
        for &node in nodes {
            let span = node.start().span;
            match self.nested(node, |this| this.statement(node)) {
                Ok(kinds) => body.extend(kinds.into_iter().map(|kind| Stmt { kind, span })),
                Err(fault) => body.push(deferred(fault)?),
            }
        }
        Ok(body)
    }

    fn statement(&mut self, node: Node) -> Result<Vec<StmtKind>> {
        let stray = || node.start().invalid(format!("`{}` is outside a loop", node.start().text));
        let kind = match node.kind() {
            "declaration" | "type_definition" | "struct_specifier" | "enum_specifier" => {
                return self.declaration(node);
            }
            "compound_statement" if node.start().is("{") => {
                StmtKind::Scope(None, self.branch(node)?)
            }
            "compound_statement" => {
                StmtKind::Pool(self.scoped(|this| this.statements(&node.children()))?)
            }
            "expression_statement" => match self.operand(node)? {
                // A statement in an expression, as `assert` is, needs no value here.
                Some(Expr::Sequence(mut body, value)) if body.len() == 1 && *value == Expr::NIL => {
                    match body.remove(0).kind {
                        assertion @ StmtKind::Assert(..) => assertion,
                        kind => StmtKind::Scope(None, vec![Stmt { kind, span: node.start().span }]),
                    }
                }
                Some(expr) => StmtKind::Expr(expr),
                None => return Ok(Vec::new()),
            },
            "return_statement" => StmtKind::Return(self.operand(node)?),
            "throw_statement" => match self.operand(node)? {
                Some(exception) => StmtKind::Expr(Expr::CallExternal(
                    "objc_exception_throw".into(),
                    vec![exception],
                )),
                None => return Err(outside_subset(node)),
            },
            "break_statement" => StmtKind::Break(self.frame.exits.0.ok_or_else(stray)?),
            "continue_statement" => StmtKind::Continue(self.frame.exits.1.ok_or_else(stray)?),
            "if_statement" => self.conditional(node)?,
            "while_statement" => self.repeat(LoopKind::While, node)?,
            "do_statement" => self.repeat(LoopKind::DoWhile, node)?,
            "for_statement" => self.scoped(|this| this.for_loop(node))?,
            "switch_statement" => self.scoped(|this| this.switch(node))?,
            "try_statement" => self.try_finally(node)?,
            "synchronized_statement" => match node.children()[..] {
                [object, body] => {
                    StmtKind::Synchronized(self.expression(object)?, self.branch(body)?)
                }
                _ => return Err(outside_subset(node)),
            },
            "labeled_statement" => StmtKind::Scope(None, self.statements(&node.children()[1..])?),
            _ => return Err(outside_subset(node)),
        };
        Ok(vec![kind])
    }

    /// The expression that a statement holds, if it holds one.
    pub(super) fn operand(&mut self, node: Node) -> Result<Option<Expr>> {
        node.children().pop().map(|operand| self.expression(operand)).transpose()
    }

    fn declaration(&mut self, node: Node) -> Result<Vec<StmtKind>> {
        let (specifiers, declarators) =
            self.read(|reader| reader.declaration(&mut node.cursor()))?;
        let nodes = node.fields().into_iter().filter(|(field, _)| *field == Some("declarator"));
        let mut values = nodes.filter_map(|(_, declarator)| declarator.field("value"));
        let mut statements = Vec::new();
        for declarator in
            declarators.iter().filter(|it| it.parameters.is_none() && !specifiers.is_extern)
        {
            let value =
                declarator.initialiser.map(|_| values.next().ok_or_else(|| outside_subset(node)));
            let value =
                value.transpose()?.filter(|_| !matches!(declarator.ty.form, Form::Opaque(_)));
            if specifiers.is_static {
                self.declare_static(declarator, value)?;
                continue;
            }
            let local = self.declare(declarator, specifiers.by_reference);
            let mut value =
                value.map(|value| self.initialiser(value, &declarator.ty.ty)).transpose()?;
            // A variable is in scope in its own initialiser: a `__block` block can call itself.
            let later = value.take_if(|value| mentions(value, local));
            statements.push(StmtKind::Declare(local, value));
            statements.extend(later.map(|value| StmtKind::Expr(Expr::Local(local).assign(value))));
        }
        Ok(statements)
    }

    fn declare_static(&mut self, declarator: &Declarator, value: Option<Node>) -> Result<()> {
        let variable = declarator.variable();
        let (name, span) = (variable.name.clone(), variable.span);
        let global = self.program.add_global(Global { variable, initialiser: Initialiser::Zero });
        self.bind(name.clone(), Binding::Static(global, declarator.ty.clone()));
        let Some(value) = value else { return Ok(()) };

        // The value is lowered in a function of its own, which must not come to capture anything.
        let language = self.frame.function.language;
        let function = Function { name, language, span, ..Function::default() };
        let (frame, lowered) =
            self.within(function, |this| this.initialiser(value, &declarator.ty.ty));
        if !frame.captures.is_empty() {
            return Err(value.start().invalid("a static's first value must be a constant"));
        }
        let body = vec![Stmt { kind: StmtKind::Return(Some(lowered?)), span }];
        let function = self.program.add_function(Function { body, ..frame.function });
        self.program[global].initialiser = Initialiser::Eager(function);
        Ok(())
    }

    fn conditional(&mut self, node: Node) -> Result<StmtKind> {
        let condition = self.expression(part(node, "condition")?)?;
        let then = self.branch(part(node, "consequence")?)?;
        let otherwise = node.field("alternative").and_then(|clause| clause.children().pop());
        let otherwise = otherwise.map(|otherwise| self.branch(otherwise)).transpose()?;
        Ok(StmtKind::If(condition, then, otherwise.unwrap_or_default()))
    }

    /// The body of a loop that `label` names.
    fn loop_body(&mut self, label: Label, body: Node) -> Result<Vec<Stmt>> {
        let outside = std::mem::replace(&mut self.frame.exits, (Some(label), Some(label)));
        let body = self.branch(body);
        self.frame.exits = outside;
        body
    }

    fn repeat(&mut self, kind: LoopKind, node: Node) -> Result<StmtKind> {
        let label = self.label();
        let condition = node.field("condition").map(|it| self.expression(it)).transpose()?;
        let step = node.field("update").map(|it| self.expression(it)).transpose()?;
        let is_open = kind == LoopKind::Counted && (condition.is_none() || step.is_none());
        let kind = if is_open { LoopKind::While } else { kind };
        let body = self.loop_body(label, part(node, "body")?)?;
        let condition = condition.unwrap_or(Expr::int(1));
        Ok(StmtKind::Loop(Box::new(Loop { label, kind, condition, step, body })))
    }

    fn for_loop(&mut self, node: Node) -> Result<StmtKind> {
        if node.field("body").is_none() {
            return self.for_in(node);
        }
        let span = node.start().span;
        let mut body = match node.field("initializer") {
            Some(first) if first.kind() == "declaration" => self.statements(&[first])?,
            Some(first) => vec![Stmt { kind: StmtKind::Expr(self.expression(first)?), span }],
            None => Vec::new(),
        };
        body.push(Stmt { kind: self.repeat(LoopKind::Counted, node)?, span });
        Ok(StmtKind::Scope(None, body))
    }

    fn for_in(&mut self, node: Node) -> Result<StmtKind> {
        let heading = Cursor::new(&node.tokens()[1..], node.start()).group("(");
        let ([.., collection, body], Some(mut heading)) = (&node.children()[..], heading) else {
            return Err(outside_subset(node));
        };
        let (label, span) = (self.label(), node.start().span);
        let collection = self.expression(*collection)?;
        let element = heading.until(&["in"]);
        let (local, mut statements) = match element.rest {
            // The variable was declared earlier.
            [name] => {
                let local = self.temporary(&name.text);
                let kind = StmtKind::Expr(self.identifier(name)?.assign(Expr::Local(local)));
                (local, vec![Stmt { kind, span }])
            }
            _ => {
                let declarator = self.read(|reader| reader.parameter(element))?;
                (self.declare(&declarator, false), Vec::new())
            }
        };
        statements.extend(self.loop_body(label, *body)?);
        Ok(StmtKind::ForEach(label, local, collection, statements))
    }

    /// First finds the number of the case to enter at, and then runs each case from there on.
    fn switch(&mut self, node: Node) -> Result<StmtKind> {
        let (label, span) = (self.label(), node.start().span);
        let (subject, entry) = (self.temporary("switch"), self.temporary("case"));
        let value = self.expression(part(node, "condition")?)?;
        let cases = part(node, "body")?.children();
        if let Some(&other) = cases.iter().find(|case| case.kind() != "case_statement") {
            return Err(other
                .start()
                .fault(ErrorKind::Unsupported("a statement outside every `case`".into())));
        }
        let default = cases.iter().position(|case| case.field("value").is_none());
        let mut tests = vec![
            StmtKind::Declare(subject, Some(value)),
            StmtKind::Declare(entry, Some(Expr::int(default.unwrap_or(cases.len()) as i64))),
        ];
        let mut bodies = Vec::new();
        for (number, case) in (0..).zip(cases) {
            let value = case.field("value").map(|value| self.expression(value)).transpose()?;
            let statements = &case.children()[value.is_some().into()..];
            tests.extend(value.map(|value| {
                let enter = Expr::Local(entry).assign(Expr::int(number));
                let enter = Stmt { kind: StmtKind::Expr(enter), span };
                StmtKind::If(
                    Expr::Local(subject).binary(BinaryOp::Equal, value),
                    vec![enter],
                    Vec::new(),
                )
            }));
            let outside = self.frame.exits.0.replace(label);
            let body = self.scoped(|this| this.statements(statements));
            self.frame.exits.0 = outside;
            let is_reached = Expr::Local(entry).binary(BinaryOp::LessOrEqual, Expr::int(number));
            bodies.push(StmtKind::If(is_reached, body?, Vec::new()));
        }
        let body = tests.into_iter().chain(bodies).map(|kind| Stmt { kind, span });
        Ok(StmtKind::Scope(Some(label), body.collect()))
    }

    /// An exception is a finding and ends the execution, so no `@catch` is ever entered.
    fn try_finally(&mut self, node: Node) -> Result<StmtKind> {
        let clauses = node.children();
        let (&body, clauses) = clauses.split_first().ok_or_else(|| outside_subset(node))?;
        let mut statements = Vec::new();
        for finally in clauses.iter().filter(|clause| clause.kind() == "finally_clause") {
            let kind = StmtKind::Defer(self.statements(&finally.children())?);
            statements.push(Stmt { kind, span: finally.start().span });
        }
        statements.extend(self.branch(body)?);
        Ok(StmtKind::Scope(None, statements))
    }
}

fn mentions(value: &mut Expr, local: LocalId) -> bool {
    let mut found = false;
    value.walk(&mut |visited| match visited {
        Visited::Expr(Expr::Local(id)) => found |= *id == local,
        Visited::Expr(Expr::Block(_, captures)) => {
            found |= captures.iter().any(|it| it.outer == local)
        }
        _ => {}
    });
    found
}
