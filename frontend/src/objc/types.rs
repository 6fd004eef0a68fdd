//! C's types as far as a run depends on them, and those that the system's headers define.

use locktwo_harness::program::{
    Class, ClassId, ClassKind, Name, Ownership, Program, Span, Type, Variable,
};
use rustc_hash::FxHashMap;

use super::token::{Result, Token};
use crate::{ErrorKind, MAX_NESTING};

/// The most words in a struct or an array. Each is a cell that every execution sets up.
const MAX_WORDS: usize = 1024;

/// What the model's [`Type`] does not tell apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Plain,
    /// A name that nothing here declares. It could be a class, a block or a number.
    Unknown(Name),
    /// A class's name, which a `*` makes an object.
    Class(Name),
    /// A C pointer, which keeps nothing alive.
    Pointer,
    /// An `NSError **`, through which ARC stores only what it has autoreleased.
    ErrorPointer,
    /// An array, which is a struct of its elements.
    Array,
    /// `_Atomic`.
    Atomic,
    /// Storage that the model has no type for, described.
    Opaque(&'static str),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct CType {
    pub ty: Type,
    pub form: Form,
    /// The ownership qualifier, if one was written.
    pub ownership: Option<Ownership>,
}

impl From<Type> for CType {
    fn from(ty: Type) -> Self {
        Self { ty, ..Self::default() }
    }
}

impl From<Form> for CType {
    fn from(form: Form) -> Self {
        Self { form, ..Self::default() }
    }
}

impl CType {
    pub(super) fn id() -> Self {
        Type::Object("id".into()).into()
    }

    pub(super) fn is_retainable(&self) -> bool {
        matches!(self.ty, Type::Object(_) | Type::Block)
    }

    pub(super) fn is_error(&self) -> bool {
        matches!(&self.ty, Type::Object(class) if class == "NSError")
    }

    pub(super) fn pointer(self) -> Self {
        match self.form {
            Form::Unknown(name) | Form::Class(name) => {
                Self { ty: Type::Object(name), form: Form::Plain, ownership: self.ownership }
            }
            _ if self.is_error() => Form::ErrorPointer.into(),
            _ => Form::Pointer.into(),
        }
    }

    pub(super) fn variable(&self, name: Name, span: Span) -> Variable {
        let usual =
            if self.form == Form::Pointer { Ownership::Unretained } else { Ownership::Strong };
        let ownership = self.ownership.unwrap_or(usual);
        Variable { ownership, span, ..Variable::new(name, self.ty.clone()) }
    }
}

pub(super) fn int(bytes: u8, signed: bool) -> Type {
    Type::Int { bytes, signed }
}

/// A struct's measurements.
#[derive(Clone, Copy, Debug)]
struct Layout {
    size: usize,
    alignment: usize,
    words: usize,
    depth: usize,
}

/// The names of types and of integer constants.
#[derive(Debug, Default)]
pub(super) struct Types {
    /// Typedefs and classes by name, and tags as `struct Name`.
    named: FxHashMap<Name, CType>,
    /// Enumerators and `const` integers.
    pub constants: FxHashMap<Name, i64>,
    layouts: FxHashMap<ClassId, Layout>,
    arrays: FxHashMap<(String, usize), CType>,
}

impl Types {
    pub(super) fn define(&mut self, name: Name, ty: CType) {
        self.named.insert(name, ty);
    }

    /// Whether `name` is a type's, and no class's.
    pub(super) fn is_typedef(&self, name: &str) -> bool {
        match self.named.get(name) {
            Some(ty) => !matches!(ty.form, Form::Class(_)),
            None => system_scalar(name).is_some() || system_struct(name).is_some(),
        }
    }

    pub(super) fn lookup(
        &mut self,
        name: &str,
        at: &Token,
        program: &mut Program,
    ) -> Result<CType> {
        if let Some(known) = self.named.get(name).cloned().or_else(|| system_scalar(name)) {
            return Ok(known);
        }
        let Some((proper_name, fields)) = system_struct(name) else {
            return Ok(Form::Unknown(name.into()).into());
        };
        if proper_name != name {
            return self.lookup(proper_name, at, program);
        }
        let mut ivars = Vec::new();
        for (field, ty) in fields {
            ivars.push(Variable::new(*field, self.lookup(ty, at, program)?.ty));
        }
        let ty = self.add_struct(name.into(), ivars, at, program)?;
        self.define(name.into(), ty.clone());
        Ok(ty)
    }

    pub(super) fn add_struct(
        &mut self,
        name: Name,
        ivars: Vec<Variable>,
        at: &Token,
        program: &mut Program,
    ) -> Result<CType> {
        let mut whole = Layout { size: 0, alignment: 1, words: 0, depth: 1 };
        for field in ivars.iter().map(|field| self.layout(&field.ty)) {
            whole.size = whole.size.next_multiple_of(field.alignment) + field.size;
            whole.alignment = whole.alignment.max(field.alignment);
            whole.words += field.words;
            whole.depth = whole.depth.max(field.depth + 1);
        }
        whole.size = whole.size.next_multiple_of(whole.alignment);
        if whole.depth > MAX_NESTING {
            return Err(at.fault(ErrorKind::TooDeep));
        }
        if whole.words > MAX_WORDS {
            return Ok(Form::Opaque("a struct of more than 1,024 fields").into());
        }
        let class =
            Class { name, kind: ClassKind::Struct, ivars, span: at.span, ..Class::default() };
        let id = program.add_class(class);
        self.layouts.insert(id, whole);
        Ok(Type::Struct(id).into())
    }

    pub(super) fn array(
        &mut self,
        element: &CType,
        length: Option<usize>,
        at: &Token,
        program: &mut Program,
    ) -> Result<CType> {
        let fits = |&length: &usize| length <= MAX_WORDS / self.layout(&element.ty).words;
        let is_plain = !matches!(element.form, Form::Opaque(_) | Form::Atomic);
        let Some(length) = length.filter(|length| is_plain && fits(length)) else {
            return Ok(Form::Opaque("an array that is large, atomic or of unknown length").into());
        };
        let key = (format!("{element:?}"), length);
        if let Some(known) = self.arrays.get(&key) {
            return Ok(known.clone());
        }
        let fields = (0..length).map(|index| element.variable(index.to_string().into(), at.span));
        let array = self.add_struct(format!("[{length}]").into(), fields.collect(), at, program)?;
        let array = CType { form: Form::Array, ..array };
        self.arrays.insert(key, array.clone());
        Ok(array)
    }

    pub(super) fn size_of(&self, ty: &Type) -> usize {
        self.layout(ty).size
    }

    fn layout(&self, ty: &Type) -> Layout {
        let scalar = |size, alignment| Layout { size, alignment, words: 1, depth: 0 };
        match *ty {
            Type::Struct(id) => {
                Layout { words: self.layouts[&id].words.max(1), ..self.layouts[&id] }
            }
            Type::Bool => scalar(1, 1),
            Type::Int { bytes, .. } | Type::Float(bytes) => scalar(bytes.into(), bytes.into()),
            Type::Padding(bytes) => scalar(bytes as usize, 1),
            Type::Any | Type::Object(_) | Type::Block => scalar(8, 8),
        }
    }
}

fn system_scalar(name: &str) -> Option<CType> {
    if let Some(inner) = name.strip_prefix("atomic_") {
        let ty = match inner {
            "int" | "uint" => int(4, inner == "int"),
            "long" | "llong" => Type::LONG,
            "ulong" | "ullong" => int(8, false),
            "flag" => Type::Bool,
            "bool" | "size_t" | "intptr_t" | "uintptr_t" => system_scalar(inner)?.ty,
            _ => return None,
        };
        return Some(CType { ty, form: Form::Atomic, ownership: None });
    }
    let ty = match name {
        "id" | "instancetype" => return Some(CType::id()),
        "BOOL" | "bool" | "_Bool" | "Boolean" => Type::Bool,
        "int8_t" | "SInt8" => int(1, true),
        "uint8_t" | "UInt8" | "Byte" => int(1, false),
        "int16_t" | "SInt16" => int(2, true),
        "uint16_t" | "UInt16" | "unichar" => int(2, false),
        "int32_t" | "SInt32" | "OSStatus" | "pid_t" => int(4, true),
        "uint32_t" | "UInt32" | "uint" | "u_int32_t" | "useconds_t" | "qos_class_t" => {
            int(4, false)
        }
        "NSInteger" | "int64_t" | "SInt64" | "ssize_t" | "ptrdiff_t" | "intptr_t" | "CFIndex"
        | "NSComparisonResult" | "time_t" => Type::LONG,
        "NSUInteger" | "uint64_t" | "UInt64" | "size_t" | "uintptr_t" | "NSStringEncoding"
        | "dispatch_time_t" => int(8, false),
        "Float32" => Type::Float(4),
        "CGFloat" | "Float64" | "NSTimeInterval" | "CFTimeInterval" | "CFAbsoluteTime"
        | "CLLocationDegrees" => Type::Float(8),
        "dispatch_block_t" => Type::Block,
        "dispatch_queue_t"
        | "dispatch_queue_global_t"
        | "dispatch_queue_main_t"
        | "dispatch_group_t"
        | "dispatch_semaphore_t"
        | "dispatch_source_t"
        | "dispatch_data_t" => Type::Object(name.into()),
        "void"
        | "Class"
        | "SEL"
        | "IMP"
        | "Method"
        | "Ivar"
        | "objc_property_t"
        | "NSZone"
        | "FILE"
        | "va_list"
        | "dispatch_once_t"
        | "dispatch_queue_attr_t"
        | "os_unfair_lock"
        | "OSSpinLock"
        | "pthread_t"
        | "pthread_attr_t"
        | "pthread_mutex_t"
        | "pthread_mutexattr_t"
        | "pthread_rwlock_t"
        | "pthread_cond_t"
        | "pthread_once_t"
        | "__auto_type" => Type::Any,
        "os_unfair_lock_t" | "CFTypeRef" | "CFStringRef" | "CFArrayRef" | "CFDictionaryRef" => {
            return Some(Form::Pointer.into());
        }
        _ => return None,
    };
    Some(ty.into())
}

/// A struct's proper name, and its fields with the names of their types.
fn system_struct(name: &str) -> Option<(&'static str, &'static [(&'static str, &'static str)])> {
    const REAL: &str = "CGFloat";
    Some(match name {
        "CGPoint" | "NSPoint" => ("CGPoint", &[("x", REAL), ("y", REAL)]),
        "CGSize" | "NSSize" => ("CGSize", &[("width", REAL), ("height", REAL)]),
        "CGVector" => ("CGVector", &[("dx", REAL), ("dy", REAL)]),
        "CGRect" | "NSRect" => ("CGRect", &[("origin", "CGPoint"), ("size", "CGSize")]),
        "NSRange" => ("NSRange", &[("location", "NSUInteger"), ("length", "NSUInteger")]),
        "UIOffset" => ("UIOffset", &[("horizontal", REAL), ("vertical", REAL)]),
        "UIEdgeInsets" | "NSEdgeInsets" => {
            ("UIEdgeInsets", &[("top", REAL), ("left", REAL), ("bottom", REAL), ("right", REAL)])
        }
        "CGAffineTransform" => (
            "CGAffineTransform",
            &[("a", REAL), ("b", REAL), ("c", REAL), ("d", REAL), ("tx", REAL), ("ty", REAL)],
        ),
        "CLLocationCoordinate2D" => {
            ("CLLocationCoordinate2D", &[("latitude", REAL), ("longitude", REAL)])
        }
        "CMTime" => (
            "CMTime",
            &[
                ("value", "int64_t"),
                ("timescale", "int32_t"),
                ("flags", "uint32_t"),
                ("epoch", "int64_t"),
            ],
        ),
        _ => return None,
    })
}
