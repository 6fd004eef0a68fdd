//! Frames and their locals, and the functions and blocks that get them.

use std::sync::Arc;

use locktwo_runtime::Id;

use super::statements::Exit;
use super::{Operand, Place};
use crate::Kind;
use crate::machine::layout::VariableId;
use crate::machine::lifetime::Use;
use crate::machine::memory::Slot;
use crate::machine::object::{Body, Captured, Closure, Object};
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::machine::{Thread, library};
use crate::program::{Capture, ClassId, FunctionId, Language, LocalId, Ownership, Variable};

const MAX_CALLS: u32 = 512;

/// The running function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    function: FunctionId,
    pub(super) language: Language,
    /// Where its share of the thread's locals starts, and of its temporaries.
    locals: usize,
    pub(super) temporaries: usize,
    calls: u32,
    /// Its block, if nothing on this thread keeps that alive while it runs.
    exposed: Option<Id>,
}

impl Frame {
    /// What a thread has before it calls anything.
    pub(crate) fn outermost(language: Language) -> Self {
        Self {
            function: FunctionId(0),
            language,
            locals: 0,
            temporaries: 0,
            calls: 0,
            exposed: None,
        }
    }
}

/// A local's value, or its box.
#[derive(Clone, Debug, Default)]
pub(crate) struct Local {
    pub(crate) value: Value,
    hold: Hold,
}

/// Who keeps a local's value alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Hold {
    #[default]
    Borrowed,
    Owned,
    /// The running block does.
    Captured,
}

fn is_boxed(variable: &Variable) -> bool {
    variable.shared || matches!(variable.ownership, Ownership::Weak | Ownership::Unowned)
}

impl Thread<'_> {
    /// The class that the running function is written in.
    pub(super) fn lexical_class(&self) -> Option<ClassId> {
        self.program[self.frame.get().function].class
    }

    fn locate(&self, local: LocalId) -> (usize, VariableId) {
        let frame = self.frame.get();
        (frame.locals + local.0 as usize, VariableId::Local(frame.function, local))
    }

    pub(super) fn local(&self, local: LocalId) -> Flow<Place> {
        let (index, variable) = self.locate(local);
        if let Some(block) = self.frame.get().exposed
            && self.locals.borrow()[index].hold == Hold::Captured
        {
            self.use_object(block, Use::Ivar(&self.program[variable].name))?;
        }
        if !is_boxed(&self.program[variable]) {
            return Ok(Place::Local(index, variable));
        }
        self.box_slot(self.box_of(local)?).map(Place::Slot)
    }

    /// The box of a local, which is made on first use.
    fn box_of(&self, local: LocalId) -> Flow<Id> {
        let (index, variable) = self.locate(local);
        if let Value::Object(id) = self.locals.borrow()[index].value {
            return Ok(id);
        }
        let id = self.new_box(variable)?;
        self.set_local(index, Value::Object(id), Hold::Owned).map(|()| id)
    }

    pub(super) fn set_local(&self, index: usize, value: Value, hold: Hold) -> Flow<()> {
        let old = std::mem::replace(&mut self.locals.borrow_mut()[index], Local { value, hold });
        if old.hold == Hold::Owned { self.release_value(&old.value) } else { Ok(()) }
    }

    /// Starts a local's life.
    pub(super) fn declare(&self, local: LocalId, operand: Operand) -> Flow<()> {
        match self.local(local)? {
            Place::Local(index, variable) => self.store_local(index, variable, operand),
            _ if operand.value == Value::Nil => Ok(()),
            boxed => self.store_place(&boxed, operand),
        }
    }

    /// Starts a local's life with a value that someone else keeps alive.
    pub(super) fn bind(&self, local: LocalId, value: Value) -> Flow<()> {
        let (index, variable) = self.locate(local);
        if is_boxed(&self.program[variable]) {
            return self.declare(local, value.into());
        }
        self.set_local(index, self.convert(&self.program[variable].ty, value)?, Hold::Borrowed)
    }

    pub(super) fn end_local(&self, local: LocalId) -> Flow<()> {
        self.set_local(self.locate(local).0, Value::Nil, Hold::Borrowed)
    }

    /// Gives a global its first value, which is what `function` returns.
    pub(crate) fn initialise(&self, slot: Slot, function: FunctionId) -> Flow<()> {
        let caller = self.frame.get();
        self.frame.set(Frame { language: self.program[function].language, ..caller });
        self.full_expression(|| {
            let mark = self.temporaries.borrow().len();
            let value = self.settle(self.call(function, &[])?)?;
            self.store_place(
                &Place::Slot(slot),
                Operand { temporary: self.last_temporary(&value, mark), value },
            )
        })?;
        self.frame.set(caller);
        Ok(())
    }

    pub(crate) fn call(&self, function: FunctionId, arguments: &[Value]) -> Flow<Reply> {
        self.in_frame(function, None, || self.run_function(arguments.iter(), false))
    }

    /// Calls a method. A struct's `mutating` one puts its `self` back where it came from.
    pub(super) fn call_method(
        &self,
        function: FunctionId,
        receiver: &super::Receiver,
        arguments: &[Value],
    ) -> Flow<Reply> {
        let (reply, changed) = self.in_frame(function, None, || {
            let reply =
                self.run_function(std::iter::once(&receiver.value).chain(arguments), true)?;
            if !self.program[function].mutating {
                return Ok((reply, None));
            }
            let this = self.load_place(&self.local(LocalId(0))?)?;
            let changed = (this != receiver.value).then(|| self.take(Reply::Borrowed(this)));
            Ok((reply, changed.transpose()?))
        })?;
        if let Some(this) = changed {
            self.store_place(&receiver.place, self.temporary(this).into())?;
        }
        Ok(reply)
    }

    fn in_frame<T>(
        &self,
        id: FunctionId,
        exposed: Option<Id>,
        body: impl FnOnce() -> Flow<T>,
    ) -> Flow<T> {
        let (function, caller, span) = (&self.program[id], self.frame.get(), self.span.get());
        if caller.calls >= MAX_CALLS {
            return Err(self.exceed("512 calls deep"));
        }
        let (locals, temporaries) = (self.locals.borrow().len(), self.temporaries.borrow().len());
        self.locals.borrow_mut().resize_with(locals + function.locals.len(), Local::default);
        let language = function.language;
        self.frame.set(Frame {
            function: id,
            language,
            locals,
            temporaries,
            calls: caller.calls + 1,
            exposed,
        });
        let result = self.traced_call(
            || function.name.clone(),
            || {
                self.finally(self.full_expression(body), || {
                    // Past the function's own locals are the blocks on its stack.
                    let count = self.locals.borrow().len() - locals;
                    (0..count as u32).rev().try_for_each(|local| self.end_local(LocalId(local)))
                })
            },
        );
        self.finally(result, || {
            self.locals.borrow_mut().truncate(locals);
            self.frame.set(caller);
            self.span.set(span);
            Ok(())
        })
    }

    fn run_function<'v>(
        &self,
        mut arguments: impl Iterator<Item = &'v Value>,
        has_self: bool,
    ) -> Flow<Reply> {
        let function = &self.program[self.frame.get().function];
        for index in 0..function.parameters as u32 {
            let value = arguments.next().cloned().unwrap_or_default();
            // ARC retains each parameter but `self`. Swift's callers keep theirs alive.
            if function.language == Language::ObjC && !(has_self && index == 0) {
                self.declare(LocalId(index), value.into())?;
            } else {
                self.bind(LocalId(index), value)?;
            }
        }
        let result = match self.scope(&function.body)? {
            Exit::Return(value) => value,
            _ => Value::Nil,
        };
        let converted = self.convert(&function.returns, result.clone())?;
        if !self.counts_references() {
            return Ok(Reply::Borrowed(converted));
        }
        if result.is_counted() && converted != result {
            self.retain_value(&converted)?;
            self.release_value(&result)?;
        }
        Ok(Reply::Owned(converted))
    }

    pub(super) fn new_block(&self, function: FunctionId, captures: &[Capture]) -> Flow<Reply> {
        if captures.is_empty() {
            return Ok(Reply::Borrowed(Value::Function(function)));
        }
        let captures =
            captures.iter().map(|&capture| self.capture(capture)).collect::<Flow<_>>()?;
        let name = if self.language() == Language::Swift { "closure" } else { "block" };
        let closure = Closure { function, captures, is_on_stack: !self.counts_references() };
        let id = self.new_object(name, Body::Block(Arc::new(closure)))?;
        if self.counts_references() {
            return Ok(Reply::Owned(Value::Object(id)));
        }
        // Without ARC a literal is on the stack, and goes when its function returns.
        self.locals.borrow_mut().push(Local { value: Value::Object(id), hold: Hold::Owned });
        Ok(Reply::Borrowed(Value::Object(id)))
    }

    /// `Block_copy`: retains `block`, or if it is on the stack, makes one that owns its captures.
    pub(crate) fn copy_block(&self, block: &Value) -> Flow<Value> {
        let Some(Closure { function, mut captures, .. }) = self.stack_block(block) else {
            return self.take(Reply::Borrowed(block.clone()));
        };
        for capture in &mut captures {
            let variable = &self.program[VariableId::Local(function, capture.local)];
            capture.is_retained |= variable.ownership == Ownership::Strong;
            if capture.is_retained {
                self.retain_value(&capture.value)?;
            }
        }
        let closure = Closure { function, captures, is_on_stack: false };
        self.new_object("block", Body::Block(Arc::new(closure))).map(Value::Object)
    }

    pub(super) fn stack_block(&self, block: &Value) -> Option<Closure> {
        let Value::Object(id) = *block else { return None };
        match self.state().object(id)? {
            Object { body: Body::Block(closure), died: None, .. } if closure.is_on_stack => {
                Some((**closure).clone())
            }
            _ => None,
        }
    }

    fn capture(&self, Capture { outer, inner }: Capture) -> Flow<Captured> {
        let id = self.locate(outer).1;
        let variable = &self.program[id];
        let value = if !is_boxed(variable) {
            self.load_place(&self.local(outer)?)?
        } else if variable.shared || self.language() == Language::Swift {
            Value::Object(self.box_of(outer)?)
        } else {
            // `objc_copyWeak`: the block's reference does not follow later assignments.
            let copy = self.new_box(id)?;
            let place = Place::Slot(self.box_slot(copy)?);
            self.full_expression(|| {
                let Place::Slot(original) = self.local(outer)? else { return Ok(()) };
                self.store_place(
                    &place,
                    self.temporary(self.take(self.load_slot(original)?)?).into(),
                )
            })?;
            return Ok(Captured { local: inner, value: Value::Object(copy), is_retained: true });
        };
        let is_retained = is_boxed(variable)
            || variable.ownership == Ownership::Strong && self.counts_references();
        if is_retained {
            self.retain_value(&value)?;
        }
        Ok(Captured { local: inner, value, is_retained })
    }

    /// Calls a block that the caller keeps alive.
    pub(crate) fn invoke(&self, block: &Value, arguments: &[Value]) -> Flow<Reply> {
        self.invoke_block(block, arguments, false)
    }

    /// An exposed block may be freed while it runs, so each use of a captured variable checks it.
    pub(super) fn invoke_block(
        &self,
        block: &Value,
        arguments: &[Value],
        is_exposed: bool,
    ) -> Flow<Reply> {
        let id = match *block {
            Value::Function(function) => return self.call(function, arguments),
            Value::Nil => {
                return Err(self.crash(Kind::Trap, Blame::LastRead, "a nil block is called"));
            }
            Value::Object(id) => id,
            _ => {
                return library::assume(
                    self,
                    "a function from outside the program",
                    block,
                    arguments,
                );
            }
        };
        self.use_object(id, Use::Call)?;
        let closure = match self.state().object(id).map(|object| &object.body) {
            Some(Body::Block(closure)) => Some(Arc::clone(closure)),
            Some(_) => None,
            None => return Ok(Reply::NIL),
        };
        let Some(closure) = closure else {
            return library::assume(self, "a block from outside the program", block, arguments);
        };
        self.in_frame(closure.function, is_exposed.then_some(id), || {
            for capture in &closure.captures {
                self.set_local(
                    self.locate(capture.local).0,
                    capture.value.clone(),
                    Hold::Captured,
                )?;
            }
            self.run_function(arguments.iter(), false)
        })
    }
}
