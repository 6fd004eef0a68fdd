//! Swift's `throw`. An error unwinds as a halt does, but what it passes through still cleans up.

use super::statements::Exit;
use crate::Kind;
use crate::engine::Halted;
use crate::machine::Thread;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::Value;
use crate::program::{LocalId, Stmt};

/// What a thread needs for errors.
#[derive(Debug, Default)]
pub(crate) struct Errors {
    /// How many `do` blocks with a `catch` it is in.
    catchers: u32,
    /// The error on its way to one, with a reference.
    thrown: Option<Value>,
}

impl Thread<'_> {
    pub(crate) fn throw(&self, error: &Value) -> Halted {
        if self.errors.borrow().catchers == 0 {
            let message = format!("nothing catches the error {}", self.name_of(error));
            return self.crash_on_value(Kind::Trap, Blame::LastRead, message);
        }
        if self.retain_value(error).is_ok() {
            self.errors.borrow_mut().thrown = Some(error.clone());
        }
        Halted
    }

    /// Runs `clean_up` after something that ended with `result`, unless the thread has halted.
    pub(crate) fn finally<T>(
        &self,
        result: Flow<T>,
        clean_up: impl FnOnce() -> Flow<()>,
    ) -> Flow<T> {
        if result.is_ok() {
            return clean_up().and(result);
        }
        let error = self.errors.borrow_mut().thrown.take().ok_or(Halted)?;
        clean_up()?;
        self.errors.borrow_mut().thrown = Some(error);
        result
    }

    pub(super) fn catch(&self, body: &[Stmt], local: LocalId, handler: &[Stmt]) -> Flow<Exit> {
        self.errors.borrow_mut().catchers += 1;
        let result = self.scope(body);
        self.errors.borrow_mut().catchers -= 1;
        let Some(error) = self.errors.borrow_mut().thrown.take() else { return result };
        self.full_expression(|| self.declare(local, self.temporary(error).into()))?;
        self.finally(self.scope(handler), || self.end_local(local))
    }
}
