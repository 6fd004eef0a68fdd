//! Looking up classes, methods and properties by name.
//!
//! A `Method` is a tuple of the class that has it and its selector, and a list of them is a tuple
//! too. Neither is counted, so `free` has nothing to do.

use itertools::Itertools;
use smol_str::format_smolstr;

use super::super::object::{class_of, name_in};
use super::{Answer, Call};
use crate::Kind;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::{ClassId, ClassKind, Method, Name, Property, Type};

const METACLASS: &str = "the metaclass of ";

/// What `NSObject` gives every class. A look-up of another of its methods finds nothing.
const INHERITED: [&str; 14] = [
    "init",
    "dealloc",
    "self",
    "class",
    "superclass",
    "description",
    "hash",
    "isEqual:",
    "copy",
    "retain",
    "release",
    "autorelease",
    "respondsToSelector:",
    "isKindOfClass:",
];
const INHERITED_BY_CLASSES: [&str; 4] = ["alloc", "new", "allocWithZone:", "initialize"];

pub(super) fn call(call: &Call) -> Answer {
    let (thread, subject) = (call.thread, &call[0]);
    let class = call.as_class(subject);
    let name = |index: usize| name_in(&call[index]).cloned().unwrap_or_default();
    let class_name = || Name::from(thread.name_of(subject).trim_start_matches(METACLASS));
    Ok(Some(Reply::Borrowed(match (call.name, class) {
        ("objc_getClass" | "objc_lookUpClass" | "NSClassFromString" | "objc_getMetaClass", _) => {
            let name = call.string(subject)?;
            match thread
                .program
                .class_named(&name)
                .filter(|&it| thread.program[it].kind == ClassKind::Reference)
            {
                Some(class) => call.class_value(class, call.name == "objc_getMetaClass"),
                // The system has classes that are not modelled.
                None if name.starts_with("NS") || name.starts_with("UI") => {
                    Value::External(name.into())
                }
                None => Value::Nil,
            }
        }
        ("object_getClass", Some((class, _))) => call.class_value(class, true),
        ("object_getClass", None) => call.uses(subject).map(|()| class_of(thread, subject))?,
        ("object_getClassName", _) => {
            Value::Text(thread.name_of(&class_of(thread, subject)).into())
        }
        ("NSStringFromClass" | "NSStringFromSelector", _) if *subject == Value::Nil => Value::Nil,
        ("class_getName" | "NSStringFromClass", _) => Value::Text(class_name()),
        ("class_isMetaClass", _) => Value::Bool(class.is_some_and(|(_, is_meta)| is_meta)),
        ("class_getSuperclass", Some((class, is_meta))) => match thread.program[class].superclass {
            Some(superclass) => call.class_value(superclass, is_meta),
            None => call.ask(&Value::Class(class), "superclass", &[])?,
        },
        ("class_getSuperclass", None) if name(0) == "NSObject" => Value::Nil,

        ("sel_registerName" | "sel_getUid" | "NSSelectorFromString", _) => {
            Value::Selector(call.text(0)?.into())
        }
        ("sel_getName" | "NSStringFromSelector" | "NSStringFromProtocol", _) => {
            Value::Text(name(0))
        }
        ("sel_isEqual", _) => Value::Bool(*subject == call[1]),
        (
            "class_getInstanceMethod" | "class_getClassMethod" | "class_respondsToSelector",
            Some((class, is_meta)),
        ) => match call.method(class, is_meta || call.name == "class_getClassMethod", &name(1)) {
            Some(method) if call.name == "class_respondsToSelector" => {
                Value::Bool(method.is_true())
            }
            Some(method) => method,
            None => return Ok(None),
        },
        ("class_copyMethodList", Some((class, is_meta))) => {
            call.list(call.methods(class, is_meta))?
        }
        ("method_getName", _) if let Value::Record(method) = subject => {
            method.fields.last().cloned().unwrap_or_default()
        }
        ("free", _) if matches!(subject, Value::Record(_) | Value::Nil) => Value::Nil,
        _ => return Ok(None),
    })))
}

/// What the program's own objects and classes answer.
pub(super) fn send(call: &Call, this: &Value) -> Answer {
    let thread = call.thread;
    let (class, is_class) = thread.behaviour(this);
    let responds = |class, is_class| {
        let method = name_in(&call[0]).and_then(|selector| call.method(class, is_class, selector));
        method.map(|method| Reply::from(method.is_true()))
    };
    Ok(match (call.name, this, class) {
        ("objectAtIndexedSubscript:", Value::Record(list), None) => {
            let outside =
                || thread.crash(Kind::Trap, this.into(), "an index is outside a list of methods");
            Some(Reply::Borrowed(
                list.fields.get(call.int(0) as usize).cloned().ok_or_else(outside)?,
            ))
        }
        ("description" | "debugDescription", Value::Class(_), _) => {
            Some(call.new_string(thread.name_of(this))?)
        }
        ("description" | "debugDescription", Value::Object(_), _) => {
            Some(call.new_string(call.default_description(this))?)
        }
        ("instancesRespondToSelector:", _, Some(class)) => responds(class, false),
        ("respondsToSelector:", _, Some(class)) => responds(class, is_class),
        // With nothing observing, which would be an assumption, these do nothing.
        ("willChangeValueForKey:" | "didChangeValueForKey:", _, Some(_)) => Some(Reply::NIL),
        ("valueForKey:" | "setValue:forKey:", Value::Object(_), Some(class)) => {
            let key = call.text(call.arguments.len().saturating_sub(1))?;
            thread
                .subject
                .property(class, false, &key)
                .map(|it| call.code_value(this, it))
                .transpose()?
        }
        _ => None,
    })
}

impl Call<'_> {
    /// One of the program's classes, and whether `value` is its metaclass.
    fn as_class(&self, value: &Value) -> Option<(ClassId, bool)> {
        match value {
            Value::Class(class) => Some((*class, false)),
            Value::External(name) => {
                Some((self.thread.program.class_named(name.strip_prefix(METACLASS)?)?, true))
            }
            _ => None,
        }
    }

    fn class_value(&self, class: ClassId, is_meta: bool) -> Value {
        match is_meta {
            true => {
                Value::External(format_smolstr!("{METACLASS}{}", self.thread.program[class].name))
            }
            false => Value::Class(class),
        }
    }

    /// A method, or nil. There is no answer if a superclass from outside might have it.
    fn method(&self, class: ClassId, is_meta: bool, selector: &Name) -> Option<Value> {
        let program = self.thread.program;
        let owner = match self.thread.subject.method(class, is_meta, selector) {
            Some((owner, _)) => self.class_value(owner, is_meta),
            None if INHERITED.contains(&&**selector)
                || is_meta && INHERITED_BY_CLASSES.contains(&&**selector) =>
            {
                Value::External("NSObject".into())
            }
            None => {
                return program
                    .ancestry(class)
                    .all(|it| program[it].foreign_superclass.is_none())
                    .then_some(Value::Nil);
            }
        };
        Some(Value::record(None, vec![owner, Value::Selector(selector.clone())]))
    }

    /// A class's own methods: those that are written, in order, and then those that are synthesized.
    fn methods(&self, id: ClassId, is_meta: bool) -> Vec<Value> {
        let class = &self.thread.program[id];
        let methods = if is_meta { &class.class_methods } else { &class.methods };
        let methods = methods.iter().sorted_by_key(|(_, method)| match **method {
            Method::Function(function) => (0, function.0 as usize, 0),
            Method::Getter(property) => (1, property, 0),
            Method::Setter(property) => (1, property, 1),
            Method::Unmodelled => (2, 0, 0),
        });
        methods.filter_map(|(selector, _)| self.method(id, is_meta, selector)).collect()
    }

    /// A list whose length goes where the second argument points.
    fn list(&self, items: Vec<Value>) -> Flow<Value> {
        if self[1].is_true() {
            self.thread.write_slot(self.slot(1)?, &Value::Int(items.len() as i64), None)?;
        }
        Ok(if items.is_empty() { Value::Nil } else { Value::record(None, items) })
    }

    /// Key-value coding of a declared property, which boxes and unboxes what is no object.
    fn code_value(&self, this: &Value, property: &Property) -> Flow<Reply> {
        let is_object = matches!(property.ty, Type::Any | Type::Object(_) | Type::Block);
        if self.name == "valueForKey:" {
            let value = self.ask(this, &property.getter, &[])?;
            return Ok(Reply::Borrowed(if is_object { value } else { self.boxed(&value) }));
        }
        let value = match &self[0] {
            Value::Nil if !is_object => return Err(self.raise(this, "is given nil for a number")),
            Value::Boxed(inner) if !is_object => (**inner).clone(),
            value => value.clone(),
        };
        match property.readonly {
            true => super::super::assume(
                self.thread,
                "`setValue:forKey:` on a readonly property",
                this,
                self.arguments,
            ),
            false => self.ask(this, &property.setter, &[value]).map(|_| Reply::NIL),
        }
    }
}
