//! Message dispatch: to the program's own methods, or else to the library.

use smol_str::format_smolstr;

use super::{Place, Receiver};
use crate::machine::lifetime::Use;
use crate::machine::sync::Owner;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::machine::{Thread, library};
use crate::program::{ClassId, Language, Method, Name, Storage};

/// Whether `selector` starts with the word `family`, by Cocoa's naming rules.
pub(crate) fn is_in_family(selector: &str, family: &str) -> bool {
    let rest = selector.trim_start_matches('_').strip_prefix(family);
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()))
}

fn makes_object(selector: &str) -> bool {
    ["alloc", "new", "copy", "mutableCopy"].iter().any(|family| is_in_family(selector, family))
}

/// Whether the caller of this library method or function owns its result.
pub(super) fn gives_ownership(name: &str) -> bool {
    makes_object(name)
        || is_in_family(name, "init")
        || ["Create", "Copy", "_create", "_copy"].iter().any(|word| name.contains(word))
}

impl Thread<'_> {
    /// The class whose methods `receiver` answers with, and whether those are its class methods.
    pub(crate) fn behaviour(&self, receiver: &Value) -> (Option<ClassId>, bool) {
        match *receiver {
            Value::Class(class) => (Some(class), true),
            _ => (self.class_of(receiver), false),
        }
    }

    pub(crate) fn send(
        &self,
        receiver: &Receiver,
        selector: &str,
        arguments: &[Value],
    ) -> Flow<Reply> {
        match receiver.value {
            Value::Nil => return Ok(Reply::NIL),
            // These check the object themselves, and a release has a kind of finding of its own.
            Value::Object(_) if matches!(selector, "retain" | "release") => {}
            Value::Object(id) => self.use_object(id, Use::Message(selector))?,
            Value::Class(class) => self.initialise_class(class)?,
            _ => {}
        }
        self.dispatch(self.behaviour(&receiver.value).0, receiver, selector, arguments)
    }

    pub(super) fn send_super(
        &self,
        receiver: &Receiver,
        selector: &str,
        arguments: &[Value],
    ) -> Flow<Reply> {
        if receiver.value == Value::Nil {
            return Ok(Reply::NIL);
        }
        let superclass = self.lexical_class().and_then(|class| self.program[class].superclass);
        self.dispatch(superclass, receiver, selector, arguments)
    }

    /// Sends `+initialize` to `class` and its superclasses, if this is their first message.
    fn initialise_class(&self, class: ClassId) -> Flow<()> {
        let Some((_, Method::Function(function))) = self.subject.method(class, true, "initialize")
        else {
            return Ok(());
        };
        let receiver = Value::Class(class);
        let owner = Owner::Named(self.program[class].name.clone());
        if self.is_inside(&owner) {
            return Ok(());
        }
        self.check_stack()?;
        self.program[class]
            .superclass
            .map_or(Ok(()), |superclass| self.initialise_class(superclass))?;
        self.once(owner, || self.discard(self.call_method(function, &receiver.into(), &[])?))
    }

    /// Looks `selector` up from `start`, and runs what it finds.
    fn dispatch(
        &self,
        start: Option<ClassId>,
        receiver: &Receiver,
        selector: &str,
        arguments: &[Value],
    ) -> Flow<Reply> {
        let is_class = matches!(receiver.value, Value::Class(_));
        let Some((class, method)) =
            start.and_then(|class| self.subject.method(class, is_class, selector))
        else {
            return library::send(self, receiver, selector, arguments);
        };
        let name = || self.method_name(class, is_class, selector);
        match method {
            Method::Function(function) => {
                Ok(match self.call_method(function, receiver, arguments)? {
                    Reply::Borrowed(value) if makes_object(selector) => Reply::Owned(value),
                    reply => reply,
                })
            }
            Method::Getter(index) | Method::Setter(index) => {
                let property = &self.program[class].properties[index];
                let value = matches!(method, Method::Setter(_))
                    .then(|| arguments.first().cloned().unwrap_or_default());
                if let (Value::Record(_), Some(Storage::Ivar(field))) =
                    (&receiver.value, property.storage)
                {
                    let field = Place::Field(Box::new(receiver.clone()), field);
                    return match value {
                        Some(value) => self.store_place(&field, value.into()).map(|()| Reply::NIL),
                        None => self.load_place(&field).map(Reply::Borrowed),
                    };
                }
                self.traced_call(name, || match value {
                    Some(value) => self
                        .synthesized_set(&receiver.value, class, property, &value)
                        .map(|()| Reply::NIL),
                    None => self.synthesized_get(&receiver.value, class, property),
                })
            }
            Method::Unmodelled => library::assume(self, &name(), &receiver.value, arguments),
        }
    }

    /// A method's name as a backtrace shows it.
    fn method_name(&self, class: ClassId, is_class: bool, selector: &str) -> Name {
        let class = &self.program[class];
        match class.language {
            Language::Swift => format_smolstr!("{}.{selector}", class.name),
            _ => format_smolstr!("{}[{} {selector}]", if is_class { '+' } else { '-' }, class.name),
        }
    }
}
