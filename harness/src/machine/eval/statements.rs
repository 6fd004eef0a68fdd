//! Runs statements and closes scopes.

use super::loops::Meter;
use crate::Kind;
use crate::machine::Thread;
use crate::machine::lifetime::Use;
use crate::machine::reporting::Blame;
use crate::machine::sync::{GateKind, Owner, Work};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::{Expr, Label, Stmt, StmtKind};

/// How control leaves a statement.
#[derive(Debug, PartialEq)]
pub(super) enum Exit {
    Next,
    Break(Label),
    Continue(Label),
    /// The value is owned, but without ARC.
    Return(Value),
}

impl Thread<'_> {
    pub(super) fn scope(&self, body: &[Stmt]) -> Flow<Exit> {
        self.scope_then(body, || Ok(Exit::Next))
    }

    /// Runs `body` and, if control reaches its end, `last`. Then ends what it began, in reverse.
    fn scope_then(&self, body: &[Stmt], last: impl FnOnce() -> Flow<Exit>) -> Flow<Exit> {
        let (mut exit, mut reached) = (Ok(Exit::Next), 0);
        while matches!(exit, Ok(Exit::Next)) && reached < body.len() {
            exit = self.execute(&body[reached]);
            reached += 1;
        }
        if matches!(exit, Ok(Exit::Next)) {
            exit = last();
        }
        self.finally(exit, || {
            body[..reached].iter().rev().try_for_each(|stmt| match &stmt.kind {
                StmtKind::Declare(local, _) => self.end_local(*local),
                StmtKind::Defer(body) => self.scope(body).map(drop),
                _ => Ok(()),
            })
        })
    }

    pub(super) fn sequence(&self, body: &[Stmt], value: &Expr) -> Flow<Value> {
        let span = self.span.get();
        let exit = self.scope_then(body, || self.result(value).map(Exit::Return))?;
        self.span.set(span);
        match exit {
            Exit::Return(value) if self.counts_references() => self.settle(Reply::Owned(value)),
            Exit::Return(value) => Ok(value),
            _ => Err(self.unsupported("a jump out of an expression")),
        }
    }

    /// The value of a full expression. It is owned, but without ARC.
    pub(super) fn result(&self, expr: &Expr) -> Flow<Value> {
        self.full_expression(|| {
            if self.counts_references() { self.own(self.operand(expr)?) } else { self.eval(expr) }
        })
    }

    pub(super) fn test(&self, condition: &Expr) -> Flow<bool> {
        self.full_expression(|| Ok(self.is_true(&self.eval(condition)?)))
    }

    fn execute(&self, stmt: &Stmt) -> Flow<Exit> {
        if stmt.span.line > 0 {
            self.span.set(stmt.span);
        }
        self.count_step()?;
        match &stmt.kind {
            StmtKind::Expr(expr) => _ = self.full_expression(|| self.eval(expr))?,
            StmtKind::Declare(local, value) => self.full_expression(|| {
                let value =
                    value.as_ref().map_or(Ok(Value::Nil.into()), |value| self.operand(value));
                self.declare(*local, value?)
            })?,
            StmtKind::Scope(label, body) => {
                let exit = self.scope(body)?;
                return Ok(if label.is_some_and(|label| exit == Exit::Break(label)) {
                    Exit::Next
                } else {
                    exit
                });
            }
            StmtKind::If(condition, then, otherwise) => {
                return self.scope(if self.test(condition)? { then } else { otherwise });
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat, Meter::new(self, stmt)),
            StmtKind::ForEach(label, local, elements, body) => {
                return self.for_each(*label, *local, elements, body, Meter::new(self, stmt));
            }
            StmtKind::Break(label) => return Ok(Exit::Break(*label)),
            StmtKind::Continue(label) => return Ok(Exit::Continue(*label)),
            StmtKind::Return(value) => {
                return value
                    .as_ref()
                    .map_or(Ok(Value::Nil), |value| self.result(value))
                    .map(Exit::Return);
            }
            StmtKind::Defer(_) => {}
            StmtKind::Catch(body, error, handler) => return self.catch(body, *error, handler),
            StmtKind::Pool(body) => return self.with_pool(|| self.scope(body)),
            StmtKind::Synchronized(object, body) => return self.synchronized(object, body),
            StmtKind::Assert(condition, text) => {
                if !self.test(condition)? {
                    return Err(self.crash_on_value(
                        Kind::Assertion,
                        Blame::LastRead,
                        format_args!("assertion failed: {text}"),
                    ));
                }
            }
            StmtKind::Parallel(functions) => {
                let work =
                    functions.iter().map(|&function| Work::call(Value::Function(function), []));
                self.run_in_parallel(work)?;
            }
        }
        Ok(Exit::Next)
    }

    fn synchronized(&self, object: &Expr, body: &[Stmt]) -> Flow<Exit> {
        let object = self.result(object)?;
        if let Value::Object(id) = object {
            self.use_object(id, Use::Argument("@synchronized"))?;
        }
        if object == Value::Nil {
            return self.scope(body);
        }
        let monitor = self.implicit_gate(Owner::Value(object.clone()), GateKind::Monitor);
        self.acquire(monitor)?;
        let exit = self.scope(body)?;
        self.relinquish(monitor)?;
        if self.counts_references() {
            self.release_value(&object)?;
        }
        Ok(exit)
    }
}
