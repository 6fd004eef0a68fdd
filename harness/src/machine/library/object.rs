//! What every object and class answers: `NSObject`, and the functions that count references.

use locktwo_runtime::Id;

use super::{Answer, Call, assume};
use crate::Kind;
use crate::machine::Thread;
use crate::machine::eval::Receiver;
use crate::machine::object::Body;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::{ClassKind, Language, Name};

const POOL: &str = "NSAutoreleasePool";

/// How the selectors start that `NSObject` answers in the real frameworks, and that are not
/// modelled. Sending one is an assumption, and not an exception.
const INHERITED: &[&str] = &[
    "accessibility",
    "addObserver",
    "autoContent",
    "awake",
    "cancelPrevious",
    "class",
    "debugDescription",
    "description",
    "dictionaryWithValues",
    "didChange",
    "forward",
    "instance",
    "isProxy",
    "method",
    "mutableArrayValue",
    "mutableSetValue",
    "observ",
    "performSelector",
    "removeObserver",
    "setAccessibility",
    "setValue",
    "valueFor",
    "willChange",
    "zone",
];

pub(super) fn call(call: &Call) -> Answer {
    let (thread, value) = (call.thread, &call[0]);
    Ok(Some(match call.name {
        "objc_retain" | "CFRetain" | "dispatch_retain" => {
            thread.retain_value(value)?;
            Reply::Borrowed(value.clone())
        }
        "Block_copy" | "_Block_copy" => Reply::Owned(thread.copy_block(value)?),
        "objc_release" | "CFRelease" | "dispatch_release" | "Block_release" | "_Block_release" => {
            thread.release_value(value)?;
            Reply::NIL
        }
        "objc_autorelease" | "CFAutorelease" => {
            thread.autorelease_value(value);
            Reply::Borrowed(value.clone())
        }
        "abort" | "__builtin_trap" => {
            return Err(thread.crash_on_value(Kind::Trap, Blame::LastRead, "the program aborts"));
        }
        "exit" => return Err(thread.exit()),
        _ => return Ok(None),
    }))
}

/// Makes an instance of one of the program's classes.
pub(super) fn create(call: &Call, receiver: &Receiver) -> Answer {
    let thread = call.thread;
    Ok(Some(match (&receiver.value, call.name) {
        (&Value::Class(class), "alloc")
            if thread.subject.method(class, true, "allocWithZone:").is_some() =>
        {
            thread.send(receiver, "allocWithZone:", &[Value::Nil])?
        }
        (&Value::Class(class), "alloc" | "allocWithZone:") => match thread.program[class].kind {
            ClassKind::Reference => Reply::Owned(Value::Object(thread.new_instance(class)?)),
            _ => Reply::Borrowed(thread.new_record(class, &[])?),
        },
        (Value::Class(_), "new") => {
            let object = thread.take(thread.send(receiver, "alloc", &[])?)?;
            match thread.send(&object.clone().into(), "init", &[])? {
                Reply::Owned(result) => {
                    thread.release_value(&object).map(|()| Reply::Owned(result))?
                }
                // Without ARC, `init` has taken over the reference.
                Reply::Borrowed(result) => Reply::Owned(result),
            }
        }
        (this, "init") if thread.class_of(this).is_some() => Reply::Borrowed(this.clone()),
        _ => return Ok(None),
    }))
}

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let (thread, this) = (call.thread, &receiver.value);
    let forward = |selector: &str, arguments: &[Value]| thread.send(receiver, selector, arguments);
    let itself = || Reply::Borrowed(this.clone());
    Ok(Some(match (this, call.name) {
        (Value::External(class), "init" | "new") if class == POOL => {
            thread.pool.borrow_mut().push(Id::NIL);
            itself()
        }
        (Value::External(class), "drain" | "release") if class == POOL => {
            let start = thread.pool.borrow().iter().rposition(|id| id.is_nil());
            start.map_or(Ok(()), |start| thread.drain_pool(start))?;
            Reply::NIL
        }
        (Value::External(class), "init" | "new") if class == "NSObject" => {
            Reply::Owned(Value::Object(thread.new_object("NSObject", Body::Root)?))
        }
        // A class from outside stands in for its instance until that is initialised.
        (Value::External(_), "alloc" | "allocWithZone:") => itself(),
        (Value::External(_), "init" | "new") => return Ok(None),
        (Value::Class(_), "initialize" | "load") => Reply::NIL,
        (_, "init" | "self") => itself(),

        (_, "retain") => thread.retain_value(this).map(|()| itself())?,
        (_, "release") => thread.release_value(this).map(|()| Reply::NIL)?,
        (_, "autorelease") => {
            thread.autorelease_value(this);
            itself()
        }
        (&Value::Object(id), "dealloc") => thread.dispose(id).map(|()| Reply::NIL)?,
        // Beside other threads it would depend on the order of every retain and release.
        (&Value::Object(id), "retainCount") if thread.state().threads.len() == 1 => {
            i64::from(thread.state().object(id).map_or(0, |object| object.count)).into()
        }

        (Value::Object(_), "copy") => forward("copyWithZone:", &[Value::Nil])?,
        (Value::Object(_), "mutableCopy") => forward("mutableCopyWithZone:", &[Value::Nil])?,
        (_, "copy" | "copyWithZone:") if copies_as_itself(thread, this) => {
            Reply::Owned(thread.copy_block(this)?)
        }

        (Value::Class(_) | Value::External(_), "class") => itself(),
        (_, "class") => Reply::Borrowed(class_of(thread, this)),
        (_, "superclass") if let Some(class) = thread.behaviour(this).0 => {
            let class = &thread.program[class];
            let outside =
                || Value::External(class.foreign_superclass.clone().unwrap_or("NSObject".into()));
            Reply::Borrowed(class.superclass.map_or_else(outside, Value::Class))
        }
        (_, "isMemberOfClass:") => (class_of(thread, this) == call[0]).into(),
        (_, "isKindOfClass:" | "isSubclassOfClass:") if !thread.is_opaque(this) => {
            is_kind_of(thread, this, &call[0]).into()
        }
        (_, "conformsToProtocol:")
            if let (Some(class), Some(name)) = (thread.behaviour(this).0, name_in(&call[0])) =>
        {
            thread
                .program
                .ancestry(class)
                .any(|class| thread.program[class].protocols.contains(name))
                .into()
        }
        (_, "respondsToSelector:")
            if let ((Some(class), is_class), Some(name)) =
                (thread.behaviour(this), name_in(&call[0])) =>
        {
            thread.subject.method(class, is_class, name).is_some().into()
        }
        (
            _,
            "performSelector:"
            | "performSelector:withObject:"
            | "performSelector:withObject:withObject:",
        ) if let Some(selector) = name_in(&call[0]) => forward(selector, &call.arguments[1..])?,
        (Value::Object(_), "hash") => thread.to_int(this).into(),
        (_, "hash") => 1.into(),
        (_, "isEqual:") if !thread.is_opaque(this) => (*this == call[0]).into(),
        _ => return Ok(None),
    }))
}

/// The name in a selector, a protocol or a string constant.
pub(super) fn name_in(value: &Value) -> Option<&Name> {
    match value {
        Value::Selector(name) | Value::Text(name) | Value::External(name) => Some(name),
        _ => None,
    }
}

fn copies_as_itself(thread: &Thread, value: &Value) -> bool {
    !matches!(value, Value::Object(_))
        || thread.has_body(value, |body| matches!(body, Body::Block(_)))
}

pub(super) fn class_of(thread: &Thread, value: &Value) -> Value {
    match *value {
        _ if let Some(class) = thread.class_of(value) => Value::Class(class),
        Value::Object(id) => thread
            .state()
            .object(id)
            .map_or(Value::Nil, |it| Value::External(it.class_name.clone())),
        Value::Text(_) => Value::External("NSString".into()),
        Value::Boxed(ref inner) if inner.as_int().is_none() => Value::External("NSValue".into()),
        Value::Boxed(_) => Value::External("NSNumber".into()),
        _ => value.clone(),
    }
}

fn is_kind_of(thread: &Thread, value: &Value, wanted: &Value) -> bool {
    match (class_of(thread, value), wanted) {
        (_, Value::External(name)) if name == "NSObject" => true,
        (Value::Class(class), _) => thread.program.ancestry(class).any(|class| {
            *wanted == Value::Class(class)
                || name_in(wanted)
                    .is_some_and(|it| thread.program[class].foreign_superclass.as_ref() == Some(it))
        }),
        (Value::External(class), Value::External(name)) => {
            class == *name || class.replacen("Mutable", "", 1) == *name
        }
        _ => false,
    }
}

/// A message that nothing answers. It is an exception only if the receiver's class is wholly known.
pub(super) fn unrecognised(call: &Call, receiver: &Value) -> Flow<Reply> {
    let (thread, selector) = (call.thread, call.name);
    if matches!(*receiver, Value::Object(id) if thread.state().object(id).is_none()) {
        // A wild pointer, whose use has been reported.
        return Ok(Reply::NIL);
    }
    let is_known = match thread.behaviour(receiver).0 {
        Some(class) => thread.program.ancestry(class).all(|class| {
            let class = &thread.program[class];
            // Swift's compiler has checked the call, so it is to an extension from elsewhere.
            class.foreign_superclass.is_none()
                && class.language != Language::Swift
                && class.kind == ClassKind::Reference
        }),
        None => thread.has_body(receiver, |body| matches!(body, Body::Root)),
    };
    let is_class = matches!(receiver, Value::Class(_) | Value::External(_));
    let class = thread.name_of(&class_of(thread, receiver));
    let name = match thread.language() {
        Language::Swift => format!("{class}.{selector}"),
        _ => format!("{}[{class} {selector}]", if is_class { '+' } else { '-' }),
    };
    if is_known
        && !INHERITED.iter().any(|start| selector.starts_with(start))
        && selector != "retainCount"
    {
        let message = format!("{name}: unrecognised selector sent to {}", thread.name_of(receiver));
        return Err(thread.crash(Kind::Exception, receiver.into(), message));
    }
    assume(thread, &name, receiver, call.arguments)
}
