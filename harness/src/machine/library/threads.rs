//! `NSThread`, POSIX threads, run loops and sleeps.

use super::dispatch::MAIN;
use super::object::name_in;
use super::{Answer, Call};
use crate::Kind;
use crate::machine::eval::Receiver;
use crate::machine::object::Body;
use crate::machine::sync::{GateKind, MAIN_QUEUE, Owner, Queueing, Task, Work};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::Name;

pub(super) fn call(call: &Call) -> Answer {
    let thread = call.thread;
    // A thread's handle is the address of the variable that it was first stored in.
    let join_group = |handle: usize| {
        call.variable(handle).map(|owner| thread.implicit_gate(owner, GateKind::Group))
    };
    match call.name {
        // Every shared access is already a chance to switch.
        "sleep" | "usleep" | "nanosleep" | "sched_yield" | "pthread_yield_np"
        | "pthread_detach" => {}
        "pthread_main_np" => return Ok(Some(i64::from(thread.is_on_main_queue.get()).into())),
        "pthread_create" => {
            thread.write_slot(call.slot(0)?, &call[0], None)?;
            let work =
                Work::call(call[2].clone(), [thread.take(Reply::Borrowed(call[3].clone()))?]);
            thread.spawn(Task { group: Some(join_group(0)?), ..work.into() })?;
        }
        "pthread_join" => match &call[0] {
            Value::Pointer(slot) => {
                _ = thread.await_group(
                    thread.implicit_gate(Owner::Cell(slot.cell.index), GateKind::Group),
                    false,
                )?
            }
            _ => return Ok(None),
        },
        "CFRunLoopRun" => return Err(thread.idle()),
        "CFRunLoopRunInMode" => thread.turn_run_loop()?,
        _ => return Ok(None),
    }
    Ok(Some(0.into()))
}

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let (thread, this) = (call.thread, &receiver.value);
    let class = if let Value::External(class) = this { class.as_str() } else { "" };
    let block = || thread.adopt(&call[0]).map(|block| Work::call(block, []));
    let new_thread = |work| {
        Ok(Some(Reply::Owned(Value::Object(
            thread.new_object("NSThread", Body::Thread(Some(work)))?,
        ))))
    };
    let selector = |index: usize| name_in(&call[index]).cloned().unwrap_or_default();
    let lifetime =
        || thread.implicit_gate(Owner::Named(thread.name_of(this).into()), GateKind::Group);
    let is_started = || match *this {
        Value::Object(id) if let Body::Thread(work) = &thread.state().object(id)?.body => {
            Some(work.is_none())
        }
        _ => None,
    };
    match (class, call.name) {
        ("NSThread", "detachNewThreadWithBlock:") => thread.spawn(block()?.into())?,
        ("NSThread", "detachNewThreadSelector:toTarget:withObject:") => {
            thread.spawn(call.message(&call[1], selector(0), &call[2])?.into())?;
        }
        ("NSThread", "initWithBlock:") => return new_thread(block()?),
        ("NSThread", "initWithTarget:selector:object:") => {
            return new_thread(call.message(&call[0], selector(1), &call[2])?);
        }
        ("NSThread", "sleepForTimeInterval:" | "sleepUntilDate:") => {}
        ("NSThread", "currentThread") | ("NSRunLoop", "currentRunLoop" | "mainRunLoop") => {
            return Ok(Some(Reply::Borrowed(this.clone())));
        }
        ("NSThread", "isMainThread") => return Ok(Some(thread.is_on_main_queue.get().into())),
        ("NSRunLoop", "run") => return Err(thread.idle()),
        ("NSRunLoop", "runUntilDate:" | "runMode:beforeDate:") => {
            return thread.turn_run_loop().map(|()| Some(true.into()));
        }

        (_, "performSelectorInBackground:withObject:") => {
            thread.spawn(call.message(this, selector(0), &call[1])?.into())?
        }
        (_, "performSelectorOnMainThread:withObject:waitUntilDone:") => {
            let perform =
                || thread.discard(thread.send(receiver, &selector(0), &[call[1].clone()])?);
            if !call[2].is_true() {
                thread.spawn(Task {
                    queue: Queueing::Now(MAIN_QUEUE, false),
                    ..call.message(this, selector(0), &call[1])?.into()
                })?;
            } else if thread.is_on_main_queue.get() {
                perform()?;
            } else {
                call.sync(&Value::External(MAIN.into()), false, perform)?;
            }
        }
        (_, "start" | "setName:" | "setQualityOfService:" | "setThreadPriority:")
            if let Value::Object(id) = *this =>
        {
            let work = match thread.state().object_mut(id).map(|object| &mut object.body) {
                Some(Body::Thread(work)) if call.name == "start" => work.take(),
                Some(Body::Thread(_)) => return Ok(Some(Reply::NIL)),
                _ => return Ok(None),
            };
            let started_twice = || {
                thread.crash(
                    Kind::Exception,
                    this.into(),
                    format_args!("{} is started twice", thread.name_of(this)),
                )
            };
            let work = work.ok_or_else(started_twice)?;
            thread.spawn(Task { group: Some(lifetime()), ..work.into() })?;
        }
        (_, "isFinished" | "finished") if let Some(is_started) = is_started() => {
            return Ok(Some((is_started && thread.await_group(lifetime(), true)?).into()));
        }
        _ => return Ok(None),
    }
    Ok(Some(Reply::NIL))
}

impl Call<'_> {
    /// A message for another thread to send.
    fn message(&self, target: &Value, selector: Name, argument: &Value) -> Flow<Work> {
        self.thread.retain_value(target)?;
        self.thread.retain_value(argument)?;
        Ok(Work::send(target.clone(), selector, argument.clone()))
    }
}
