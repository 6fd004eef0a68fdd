//! Numbers, data, and the immutable objects that are no more than their fields, such as `NSError`.

use std::sync::Arc;

use super::super::dispatch::FOREVER;
use super::{Answer, Call, count};
use crate::Kind;
use crate::engine::Halted;
use crate::machine::containers::{Contents, Family, MAX_LENGTH};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value, wrap};
use crate::program::{Name, Type};

pub(super) const NULL: Value = Value::External(Name::new_static("NSNull"));

/// `form` is the selector, less any `init`, `new` or noun.
pub(super) fn construct(call: &Call, class: &str, form: &str, is_mutable: bool) -> Answer {
    let fields = |class, names: &[&'static str]| {
        let fields = names.iter().zip(0..).map(|(&name, index)| (name, call[index].clone()));
        call.make(Contents::Fields(class, fields.collect()), false)
    };
    let data = |bytes| call.make(Contents::Data(bytes), is_mutable);
    Ok(Some(match (class, form) {
        ("Number", _)
            if let Some(ty) =
                form.strip_prefix("With").and_then(|it| scalar(it.strip_suffix(':')?)) =>
        {
            Reply::Borrowed(call.boxed(&call.thread.convert(&ty, call[0].clone())?))
        }
        ("Value", _) if form.starts_with("With") && call.arguments.len() == 1 => {
            Reply::Borrowed(Value::Boxed(Arc::new(call[0].clone())))
        }
        ("Null", "") => Reply::Borrowed(NULL),
        ("CharacterSet", "whitespaceCharacterSet" | "whitespaceAndNewlineCharacterSet") => {
            Reply::Borrowed(Value::External(form.into()))
        }

        ("Data", "") => data(Vec::new())?,
        ("Data", "WithData:") => data(call.bytes(&call[0])?)?,
        ("Data", "WithLength:") => data(vec![0; call.length(0)])?,
        ("Data", "WithBytes:length:") => data(call.raw_bytes()?)?,

        ("Error", "WithDomain:code:userInfo:") => {
            fields("NSError", &["domain", "code", "userInfo"])?
        }
        ("Exception", "WithName:reason:userInfo:") => {
            fields("NSException", &["name", "reason", "userInfo"])?
        }
        ("Exception", "raise:format:") => {
            return Err(call.throw(&call[0], &Value::Text(call.format(1)?.into()))?);
        }
        ("URL", "URLWithString:" | "WithString:") => fields("NSURL", &["absoluteString"])?,
        ("URL", "fileURLWithPath:") => fields("NSURL", &["path"])?,
        ("Date", "distantFuture") => Reply::Borrowed(FOREVER),
        ("Date", "" | "now" | "WithTimeIntervalSinceNow:") => fields("NSDate", &[])?,
        ("Date", "WithTimeIntervalSince1970:") => fields("NSDate", &["timeIntervalSince1970"])?,
        ("UUID", "" | "UUID") => {
            // No two calls, on any threads, are made at the same address.
            let text = format!(
                "00000000-0000-4000-8000-{:012X}",
                call.thread.next_address.get() & 0xffff_ffff_ffff
            );
            call.make(
                Contents::Fields("NSUUID", vec![("UUIDString", Value::Text(text.into()))]),
                false,
            )?
        }
        _ => return Ok(None),
    }))
}

/// The type in a name such as `numberWithUnsignedInt:` or `unsignedIntValue`.
fn scalar(name: &str) -> Option<Type> {
    let name = name.to_ascii_lowercase();
    let int = |bytes| Type::Int { bytes, signed: !name.starts_with("unsigned") };
    Some(match name.trim_start_matches("unsigned") {
        "bool" => Type::Bool,
        "char" => int(1),
        "short" => int(2),
        "int" => int(4),
        "integer" | "long" | "longlong" => int(8),
        "float" => Type::Float(4),
        "double" => Type::Float(8),
        _ => return None,
    })
}

pub(super) fn send(call: &Call, this: &Value, family: Family) -> Answer {
    match this {
        Value::Boxed(inner) => number(call, inner),
        _ if family == Family::Data => data(call, this),
        _ => field(call, this),
    }
}

fn number(call: &Call, inner: &Value) -> Answer {
    let name = call.name.strip_suffix("Value");
    Ok(Some(match (call.name, &call[0]) {
        ("stringValue", _) => call.new_string(call.describe(inner)?)?,
        ("compare:", Value::Boxed(other)) => {
            let order = inner.as_float().partial_cmp(&other.as_float());
            order.map_or(0, |order| order as i64).into()
        }
        ("compare:" | "isEqualToNumber:", Value::Nil) => {
            return Err(call.raise(&Value::Nil, "is given nil"));
        }
        _ if let Some(ty) = name.and_then(scalar) => {
            Reply::Borrowed(call.thread.convert(&ty, inner.clone())?)
        }
        _ if name.is_some() && inner.as_int().is_none() => Reply::Borrowed(inner.clone()),
        _ => return Ok(None),
    }))
}

fn data(call: &Call, this: &Value) -> Answer {
    let change = |change: &dyn Fn(&mut Vec<u8>)| {
        call.thread.mutate(call.mutable(this)?, call.name, |contents| {
            if let Contents::Data(bytes) = contents {
                change(bytes);
            }
            Reply::NIL
        })
    };
    Ok(Some(match call.name {
        "length" => count(call.read(this, Contents::len)?),
        "subdataWithRange:" => {
            let bytes = call.bytes(this)?;
            let part =
                bytes.get(call.range(0)).ok_or_else(|| call.out_of_bounds(this, bytes.len()))?;
            call.make(Contents::Data(part.to_vec()), false)?
        }
        "appendData:" | "appendBytes:length:" | "setData:" => {
            let new =
                if call.arguments.len() == 2 { call.raw_bytes()? } else { call.bytes(&call[0])? };
            change(&|bytes| {
                bytes.truncate(if call.name == "setData:" { 0 } else { bytes.len() });
                bytes.extend(&new);
            })?
        }
        "setLength:" | "increaseLengthBy:" => {
            let length = call.length(0);
            change(&|bytes| {
                bytes.resize(
                    if call.name == "setLength:" { length } else { bytes.len() + length },
                    0,
                )
            })?
        }
        _ => return Ok(None),
    }))
}

fn field(call: &Call, this: &Value) -> Answer {
    if call.name == "localizedDescription" {
        let key = Value::Text("NSLocalizedDescriptionKey".into());
        return match call.get(&call.field(this, "userInfo")?.unwrap_or_default(), &key)? {
            Some(entry) => Ok(Some(Reply::Borrowed(entry.value))),
            None => call.new_string(call.describe(this)?).map(Some),
        };
    } else if call.name == "raise" {
        return Err(call.throw_object(this)?);
    }
    Ok(call.field(this, call.name)?.map(Reply::Borrowed))
}

impl Call<'_> {
    /// A number or a struct as an object, which is immortal as a tagged pointer is.
    pub(super) fn boxed(&self, value: &Value) -> Value {
        Value::Boxed(Arc::new(match value {
            Value::Float(_) | Value::Record(_) => value.clone(),
            _ => Value::Int(self.thread.to_int(value)),
        }))
    }

    pub(super) fn bytes(&self, value: &Value) -> Flow<Vec<u8>> {
        self.uses(value)?;
        self.read(
            value,
            |it| if let Contents::Data(bytes) = it { bytes.clone() } else { Vec::new() },
        )
    }

    /// An argument that is a number of bytes. Any past the limit will be refused.
    fn length(&self, index: usize) -> usize {
        (self.int(index) as usize).min(MAX_LENGTH + 1)
    }

    /// What `bytes:length:` points at: a C string, an integer, or an array of bytes.
    fn raw_bytes(&self) -> Flow<Vec<u8>> {
        let pointee = match &self[0] {
            Value::Pointer(_) => self.thread.read_slot(self.slot(0)?, None)?,
            other => other.clone(),
        };
        let mut bytes = match pointee {
            Value::Text(text) => text.as_bytes().to_vec(),
            Value::Int(number) => number.to_le_bytes().to_vec(),
            Value::Record(array) if array.fields.len() >= self.length(1) => array
                .fields
                .iter()
                .map(|byte| wrap(self.thread.to_int(byte), 1, false) as u8)
                .collect(),
            _ => {
                self.thread.guess();
                Vec::new()
            }
        };
        bytes.resize(self.length(1), 0);
        Ok(bytes)
    }

    fn field(&self, this: &Value, name: &str) -> Flow<Option<Value>> {
        self.read(this, |contents| match contents {
            Contents::Fields(_, fields) => {
                fields.iter().find(|(field, _)| *field == name).map(|(_, value)| value.clone())
            }
            _ => None,
        })
    }

    /// `@throw`.
    pub(super) fn throw_object(&self, exception: &Value) -> Flow<Halted> {
        let name = self.field(exception, "name")?.unwrap_or_else(|| exception.clone());
        self.throw(&name, &self.field(exception, "reason")?.unwrap_or_default())
    }

    fn throw(&self, name: &Value, reason: &Value) -> Flow<Halted> {
        let message = format!("{} is raised: {}", self.describe(name)?, self.describe(reason)?);
        Ok(self.thread.crash_on_value(Kind::Exception, (&Value::Nil).into(), message))
    }
}
