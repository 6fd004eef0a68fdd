//! Reads C declarations: specifiers, declarators, structs and enums.

use locktwo_harness::program::{Name, Ownership, Program, Type, Variable};

use super::constant::evaluate;
use super::token::{Cursor, Kind, Result, Token};
use super::types::{CType, Form, Types, int};
use crate::ErrorKind;

/// Words that qualify a type or say how a variable is stored.
pub(super) const QUALIFIERS: [&str; 19] = [
    "const",
    "volatile",
    "restrict",
    "_Atomic",
    "static",
    "extern",
    "inline",
    "__inline__",
    "register",
    "__block",
    "__weak",
    "__strong",
    "__unsafe_unretained",
    "__autoreleasing",
    "__bridge",
    "__bridge_retained",
    "__bridge_transfer",
    "__thread",
    "_Thread_local",
];

/// The keywords that make up arithmetic types.
pub(super) const ARITHMETIC: [&str; 8] =
    ["char", "short", "int", "long", "signed", "unsigned", "float", "double"];

/// Words that qualify a method's types, and are ordinary names elsewhere.
const CONTEXTUAL: [&str; 9] =
    ["nullable", "nonnull", "null_unspecified", "oneway", "in", "out", "inout", "bycopy", "byref"];

/// What a declaration says of all its declarators.
#[derive(Clone, Debug, Default)]
pub(super) struct Specifiers {
    pub ty: CType,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_const: bool,
    /// `__block`.
    pub by_reference: bool,
}

/// One thing declared.
#[derive(Clone, Debug)]
pub(super) struct Declarator<'t> {
    pub name: Option<&'t Token>,
    /// Its type or, for a function, that of its result.
    pub ty: CType,
    /// A function's parameter list.
    pub parameters: Option<Cursor<'t>>,
    pub initialiser: Option<Cursor<'t>>,
    pub is_bit_field: bool,
}

impl Declarator<'_> {
    pub(super) fn name(&self) -> Name {
        self.name.map(|name| name.text.clone()).unwrap_or_default()
    }

    pub(super) fn variable(&self) -> Variable {
        self.ty.variable(self.name(), self.name.map(|name| name.span).unwrap_or_default())
    }
}

/// Reads declarations, and adds the types that they define.
pub(super) struct Reader<'a> {
    pub types: &'a mut Types,
    pub program: &'a mut Program,
    /// The type of a variable in scope, for `typeof`.
    pub type_of: &'a dyn Fn(&str) -> Option<CType>,
}

impl Reader<'_> {
    /// Reads up to the `;` or the function body that ends a declaration.
    pub(super) fn declaration<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
    ) -> Result<(Specifiers, Vec<Declarator<'t>>)> {
        let mut specifiers = self.specifiers(cursor)?;
        let mut declarators = Vec::new();
        while !cursor.is_empty() && !cursor.at(";") {
            let start = *cursor;
            let declarator = self.declarator(&mut specifiers, cursor)?;
            if declarator.name.is_none() && !declarator.is_bit_field {
                return Err(start.expected("a name"));
            }
            self.remember(&specifiers, &declarator);
            declarators.push(declarator);
            if !cursor.eat(",") {
                break;
            }
        }
        if specifiers.is_typedef {
            declarators.clear();
        }
        Ok((specifiers, declarators))
    }

    /// Notes a typedef, or a constant that an array's length could name.
    fn remember(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        if specifiers.is_typedef {
            if let Type::Struct(id) = declarator.ty.ty
                && self.program[id].name.starts_with("struct ")
            {
                self.program[id].name = declarator.name();
            }
            let ty = if declarator.parameters.is_some() {
                CType::default()
            } else {
                declarator.ty.clone()
            };
            self.types.define(declarator.name(), ty);
        } else if specifiers.is_const
            && let Some(value) = declarator.initialiser.and_then(|value| self.constant(value))
        {
            self.types.constants.insert(declarator.name(), value);
        }
    }

    /// A type with one declarator, which need not have a name: a parameter, or a cast's inside.
    pub(super) fn parameter<'t>(&mut self, mut cursor: Cursor<'t>) -> Result<Declarator<'t>> {
        let mut specifiers = self.specifiers(&mut cursor)?;
        let mut declarator = self.declarator(&mut specifiers, &mut cursor)?;
        if matches!(declarator.ty.form, Form::Array | Form::Opaque(_)) {
            declarator.ty = Form::Pointer.into();
        }
        Ok(declarator)
    }

    pub(super) fn parameters<'t>(&mut self, list: Cursor<'t>) -> Result<Vec<Declarator<'t>>> {
        let is_none = |it: &Cursor| it.rest.len() == 1 && it.here().is_any(&["void", "..."]);
        list.list().filter(|it| !is_none(it)).map(|parameter| self.parameter(parameter)).collect()
    }

    /// The members between a struct's or a class's braces.
    pub(super) fn fields<'t>(&mut self, mut inside: Cursor<'t>) -> Result<Vec<Declarator<'t>>> {
        let mut fields = Vec::new();
        while !inside.is_empty() {
            if inside.eat_if(|token| token.kind == Kind::AtWord || token.is(";")).is_none() {
                fields.extend(self.declaration(&mut inside)?.1);
                inside.expect(";")?;
            }
        }
        Ok(fields)
    }

    /// Passes macros such as `API_AVAILABLE(…)` that stand before a declaration.
    pub(super) fn skip_annotations(&self, cursor: &mut Cursor) {
        while let [name, after @ ..] = cursor.rest
            && name.looks_like_macro()
            && !name.is_any(&QUALIFIERS)
            && !self.types.is_typedef(&name.text)
        {
            let is_type = match after {
                [next, ..] if next.is_any(&["*", ")"]) => true,
                [open, next, ..] if open.is("(") => next.is_any(&["^", "*"]),
                [next, end, ..] => next.is_word() && end.is_any(&[";", ",", "="]),
                _ => false,
            };
            if is_type || name.is("__attribute__") {
                return;
            }
            cursor.advance();
            cursor.group("(");
        }
    }

    pub(super) fn specifiers(&mut self, cursor: &mut Cursor) -> Result<Specifiers> {
        let mut specifiers = Specifiers::default();
        let (mut named, mut arithmetic) = (None, Vec::new());
        let (mut ownership, mut atomic) = (None, false);
        loop {
            let has_type = named.is_some() || !arithmetic.is_empty();
            if !has_type && cursor.rest.len() > 1 {
                self.skip_annotations(cursor);
            }
            let is_specifier = |it: &Token| it.is_any(&QUALIFIERS) || it.is_any(&ARITHMETIC);
            let Some(word) = cursor.eat_if(|it| it.is_word() && (!has_type || is_specifier(it)))
            else {
                break;
            };
            match &*word.text {
                "typedef" => specifiers.is_typedef = true,
                "static" => specifiers.is_static = true,
                "extern" => specifiers.is_extern = true,
                "const" => specifiers.is_const = true,
                "__block" => specifiers.by_reference = true,
                "__thread" | "_Thread_local" | "__attribute__" => return Err(unsupported(word)),
                "_Atomic" => {
                    atomic = true;
                    if let Some(inside) = cursor.group("(") {
                        named = Some(self.parameter(inside)?.ty);
                    }
                }
                "struct" | "union" | "enum" => named = Some(self.tagged(word, cursor)?),
                "typeof" => named = Some(self.type_of(cursor)?),
                _ if word.is_any(&QUALIFIERS) => ownership = ownership_of(word).or(ownership),
                _ if word.is_any(&ARITHMETIC) => arithmetic.push(&*word.text),
                _ if word.is_any(&CONTEXTUAL) => {}
                name => named = Some(self.types.lookup(name, word, self.program)?),
            }
        }
        specifiers.ty = match named {
            Some(ty) => ty,
            None if arithmetic.is_empty() => return Err(cursor.expected("a declaration")),
            None => arithmetic_type(&arithmetic).into(),
        };
        specifiers.ty.ownership = ownership.or(specifiers.ty.ownership);
        if atomic {
            specifiers.ty.form = Form::Atomic;
        }
        Ok(specifiers)
    }

    fn type_of(&mut self, cursor: &mut Cursor) -> Result<CType> {
        let inside = cursor.group("(").ok_or_else(|| cursor.expected("`(`"))?;
        let mut subject = inside.rest.iter().filter(|token| !token.is_any(&["(", ")"]));
        Ok(match (subject.next(), subject.next(), subject.next()) {
            (Some(name), None, _) => (self.type_of)(&name.text).unwrap_or_default(),
            (Some(star), Some(_), None) if star.is("*") => Form::Class("id".into()).into(),
            _ => CType::default(),
        })
    }

    pub(super) fn declarator<'t>(
        &mut self,
        specifiers: &mut Specifiers,
        cursor: &mut Cursor<'t>,
    ) -> Result<Declarator<'t>> {
        let mut ty = specifiers.ty.clone();
        while let Some(token) = cursor.eat_if(|it| it.is("*") || it.is_any(&QUALIFIERS)) {
            if token.is("*") {
                ty = ty.pointer();
            }
            specifiers.by_reference |= token.is("__block");
            ty.ownership = ownership_of(token).or(ty.ownership);
        }
        if cursor.peek(1).is_some_and(|next| next.is_word() && !next.looks_like_macro()) {
            cursor.eat_if(Token::looks_like_macro);
        }

        let mut declarator = if let Some(mut inner) = cursor.group("(") {
            // `(^name)(…)` or `(*name)(…)`. What the call takes and gives does not matter.
            let is_block = inner.eat("^");
            if !is_block && !inner.at("*") {
                return Err(inner.expected("`^` or `*`"));
            }
            let base = if is_block { Type::Block } else { Type::Any };
            specifiers.ty.ownership = ty.ownership;
            let ty = CType { ownership: ty.ownership, ..base.into() };
            let mut within = Specifiers { ty, ..specifiers.clone() };
            while cursor.group("(").or_else(|| cursor.group("[")).is_some() {}
            self.declarator(&mut within, &mut inner)?
        } else {
            let name = cursor.eat_if(Token::is_word);
            let parameters = cursor.group("(");
            Declarator { name, ty, parameters, initialiser: None, is_bit_field: false }
        };

        let lengths: Vec<_> = std::iter::from_fn(|| cursor.group("[")).collect();
        declarator.is_bit_field = cursor.eat(":") && !cursor.until(&[",", ";"]).is_empty();
        skip_trailing_annotations(cursor)?;
        if cursor.eat("=") {
            let value = cursor.until(&[",", ";"]);
            if value.is_empty() {
                return Err(cursor.expected("a value"));
            }
            declarator.initialiser = Some(value);
        }
        for length in lengths.into_iter().rev() {
            declarator.ty = self.array(&declarator, length)?;
        }
        Ok(declarator)
    }

    fn array(&mut self, of: &Declarator, brackets: Cursor) -> Result<CType> {
        let length = match of.initialiser {
            Some(mut value) if brackets.is_empty() => value.group("{").map(|it| it.list().count()),
            _ => self.constant(brackets).and_then(|length| length.try_into().ok()),
        };
        match length.map(u16::try_from) {
            Some(Ok(bytes)) if of.name().starts_with("_pad") && of.ty.ty == int(1, true) => {
                Ok(Type::Padding(bytes.into()).into())
            }
            _ => self.types.array(&of.ty, length, brackets.here(), self.program),
        }
    }

    fn constant(&self, tokens: Cursor) -> Option<i64> {
        evaluate(tokens.rest, &|name| self.types.constants.get(name).copied())
    }

    /// What follows `struct`, `union` or `enum`.
    fn tagged(&mut self, keyword: &Token, cursor: &mut Cursor) -> Result<CType> {
        let tag = cursor.eat_if(Token::is_word).map_or("", |tag| &tag.text);
        let name = Name::from(format!("{} {tag}", keyword.text));
        let underlying = if keyword.is("enum") && cursor.eat(":") {
            Some(self.specifiers(&mut cursor.until(&["{", ";"]))?.ty)
        } else {
            None
        };
        let ty = match (&*keyword.text, cursor.group("{")) {
            ("enum", body) if body.is_some() || underlying.is_some() => {
                body.map(|body| self.enumerators(body)).transpose()?;
                let ty = underlying.clone().unwrap_or(int(4, true).into());
                // `typedef NS_ENUM(NSInteger, Name) {…};` names the type by its tag alone.
                if underlying.is_some() {
                    self.types.define(tag.into(), ty.clone());
                }
                ty
            }
            ("union", _) => Form::Opaque("a union").into(),
            (_, Some(body)) => {
                let fields = self.fields(body)?;
                let fields = fields.iter().map(Declarator::variable).collect();
                self.types.add_struct(name.clone(), fields, keyword, self.program)?
            }
            (_, None) => {
                let known = if self.types.is_typedef(&name) { &name } else { tag };
                let ty = self.types.lookup(known, keyword, self.program)?;
                return Ok(if matches!(ty.form, Form::Unknown(_)) { CType::default() } else { ty });
            }
        };
        self.types.define(name, ty.clone());
        Ok(ty)
    }

    /// An enumerator whose value comes from a system header stays unknown, as the header's are.
    fn enumerators(&mut self, body: Cursor) -> Result<()> {
        let mut next = Some(0);
        for mut enumerator in body.list() {
            let name = enumerator.word()?;
            enumerator.until(&["="]);
            let value = if enumerator.eat("=") { self.constant(enumerator) } else { next };
            self.types.constants.extend(value.map(|value| (name.text.clone(), value)));
            next = value.map(|value| value.wrapping_add(1));
        }
        Ok(())
    }
}

/// Passes macros such as `NS_SWIFT_NAME(…)` that stand after a declarator or a selector.
pub(super) fn skip_trailing_annotations(cursor: &mut Cursor) -> Result<()> {
    while let Some(name) = cursor.eat_if(Token::looks_like_macro) {
        if name.is("__attribute__") {
            return Err(unsupported(name));
        }
        cursor.group("(");
    }
    Ok(())
}

fn unsupported(word: &Token) -> super::token::Fault {
    let what = if word.is("__attribute__") {
        "an attribute that runs code"
    } else {
        "thread-local storage"
    };
    word.fault(ErrorKind::Unsupported(what.into()))
}

fn ownership_of(qualifier: &Token) -> Option<Ownership> {
    match &*qualifier.text {
        "__strong" => Some(Ownership::Strong),
        "__weak" => Some(Ownership::Weak),
        "__unsafe_unretained" => Some(Ownership::Unretained),
        _ => None,
    }
}

fn arithmetic_type(words: &[&str]) -> Type {
    let has = |word| words.contains(&word);
    let sizes = [("double", 8), ("float", 4), ("char", 1), ("short", 2), ("long", 8)];
    let bytes = sizes.into_iter().find(|(word, _)| has(*word)).map_or(4, |(_, bytes)| bytes);
    if has("double") || has("float") { Type::Float(bytes) } else { int(bytes, !has("unsigned")) }
}
