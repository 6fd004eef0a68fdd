//! Reads everything outside function bodies.
//!
//! A body is only marked off by its braces here, so what it holds cannot upset the rest of its file.

use locktwo_harness::program::{Name, Type};

use super::declarations::{Declarator, Reader, Specifiers, skip_trailing_annotations};
use super::preprocess::angle_group;
use super::properties::PropertyDeclaration;
use super::token::{Cursor, Kind, Result, Token};
use super::types::{CType, Form};
use crate::ErrorKind;

/// A method or a C function.
#[derive(Debug)]
pub(super) struct Routine<'t> {
    /// Its name or its selector.
    pub name: Name,
    pub start: &'t Token,
    /// `static` on a function, or `+` on a method.
    pub is_static: bool,
    pub returns: Type,
    pub parameters: Vec<Declarator<'t>>,
    /// Its body, with the braces.
    pub body: Option<&'t [Token]>,
}

/// What `@synthesize` or `@dynamic` says of one property.
#[derive(Debug)]
pub(super) struct Synthesis<'t> {
    pub property: &'t Token,
    /// There is none for `@dynamic`.
    pub ivar: Option<&'t Token>,
}

/// An `@interface`, an `@implementation` or a `@protocol`, up to its `@end`.
#[derive(Debug)]
pub(super) struct Container<'t> {
    pub keyword: &'t Token,
    pub name: &'t Token,
    pub superclass: Option<&'t Token>,
    pub category: Option<Name>,
    /// It is a class extension: a category with no name.
    pub is_extension: bool,
    pub protocols: Vec<Name>,
    pub ivars: Vec<Declarator<'t>>,
    pub properties: Vec<PropertyDeclaration<'t>>,
    pub methods: Vec<Routine<'t>>,
    pub syntheses: Vec<Synthesis<'t>>,
    /// It uses a macro that is not defined, which may add methods.
    pub is_incomplete: bool,
}

impl Container<'_> {
    pub(super) fn is_implementation(&self) -> bool {
        self.keyword.is("@implementation")
    }
}

/// The declarations of all the files, in order.
#[derive(Debug, Default)]
pub(super) struct Outline<'t> {
    pub classes: Vec<Container<'t>>,
    pub protocols: Vec<Container<'t>>,
    pub functions: Vec<Routine<'t>>,
    pub globals: Vec<(Specifiers, Declarator<'t>)>,
}

impl<'t> Outline<'t> {
    pub(super) fn read(&mut self, reader: &mut Reader, mut cursor: Cursor<'t>) -> Result<()> {
        while let Some(token) = next_item(reader, &mut cursor) {
            match &*token.text {
                "@interface" | "@implementation" => {
                    let container = self.container(reader, &mut cursor)?;
                    self.classes.push(container);
                }
                "@protocol" if !cursor.peek(2).is_some_and(|it| it.is_any(&[";", ","])) => {
                    let container = self.container(reader, &mut cursor)?;
                    self.protocols.push(container);
                }
                "@class" | "@protocol" | "@import" | "using" => _ = cursor.until(&[";", "@end"]),
                "extern" if cursor.peek(1).is_some_and(|it| it.kind == Kind::String) => {
                    cursor.rest = &cursor.rest[2..];
                    cursor.group("{").map(|inside| self.read(reader, inside)).transpose()?;
                }
                "@compatibility_alias" | "template" | "namespace" | "class" => {
                    return Err(token.fault(ErrorKind::Unsupported(format!("`{}`", token.text))));
                }
                _ => self.declaration(reader, &mut cursor)?,
            }
        }
        Ok(())
    }

    fn declaration(&mut self, reader: &mut Reader, cursor: &mut Cursor<'t>) -> Result<()> {
        let (specifiers, declarators) = reader.declaration(cursor)?;
        for declarator in declarators {
            match (declarator.name, declarator.parameters) {
                (Some(name), Some(parameters)) if cursor.at("{") => {
                    self.functions.push(Routine {
                        name: name.text.clone(),
                        start: name,
                        is_static: specifiers.is_static,
                        returns: declarator.ty.ty,
                        parameters: reader.parameters(parameters)?,
                        body: Some(cursor.advance()),
                    });
                    return Ok(());
                }
                _ => self.globals.push((specifiers.clone(), declarator)),
            }
        }
        cursor.expect(";")
    }

    fn container(&mut self, reader: &mut Reader, cursor: &mut Cursor<'t>) -> Result<Container<'t>> {
        let mut container = heading(reader, cursor)?;
        if let Some(ivars) = cursor.group("{") {
            container.ivars = reader.fields(ivars)?;
        }
        loop {
            let is_macro_call =
                cursor.here().looks_like_macro() && cursor.peek(1).is_some_and(|it| it.is("("));
            container.is_incomplete |= is_macro_call && container.is_implementation();
            let Some(token) = next_item(reader, cursor)
                .filter(|token| !token.is_any(&["@interface", "@implementation"]))
            else {
                let unended = format!("this {} has no @end", container.keyword.text);
                return Err(container.keyword.fault(ErrorKind::Syntax(unended)));
            };
            match &*token.text {
                "@end" => {
                    cursor.advance();
                    return Ok(container);
                }
                "@optional" | "@required" => _ = cursor.advance(),
                "@class" => _ = cursor.until(&[";", "@end"]),
                "@property" => {
                    container.properties.extend(PropertyDeclaration::read(reader, cursor)?)
                }
                "@synthesize" | "@dynamic" => syntheses(cursor, &mut container.syntheses)?,
                "-" | "+" => container.methods.push(method(reader, cursor)?),
                _ => self.declaration(reader, cursor)?,
            }
        }
    }
}

/// Passes stray semicolons and annotations, and gives the token after them.
fn next_item<'t>(reader: &Reader, cursor: &mut Cursor<'t>) -> Option<&'t Token> {
    loop {
        reader.skip_annotations(cursor);
        if !cursor.eat(";") {
            return cursor.peek(0);
        }
    }
}

fn heading<'t>(reader: &mut Reader, cursor: &mut Cursor<'t>) -> Result<Container<'t>> {
    let keyword = &cursor.advance()[0];
    let name = cursor.word()?;
    if !keyword.is("@protocol") {
        reader.types.define(name.text.clone(), Form::Class(name.text.clone()).into());
    }
    let mut protocols = angle_list(cursor);
    if cursor.at(":") || cursor.at("(") {
        for parameter in protocols.drain(..) {
            reader.types.define(parameter, CType::id());
        }
    }
    let superclass = if cursor.eat(":") { Some(cursor.word()?) } else { None };
    let is_extension = cursor.at("(") && cursor.here().reach == 1;
    let category = cursor.group("(").and_then(|name| name.peek(0)).map(|name| name.text.clone());
    while cursor.at("<") {
        // Type arguments may come before the protocols.
        protocols = angle_list(cursor);
        if protocols.is_empty() {
            return Err(cursor.expected("a list of protocols"));
        }
    }
    cursor.eat(";");
    let (ivars, properties, methods, syntheses) = Default::default();
    Ok(Container {
        keyword,
        name,
        superclass,
        category,
        is_extension,
        protocols,
        ivars,
        properties,
        methods,
        syntheses,
        is_incomplete: false,
    })
}

/// The first word of each item of a `<…>`.
fn angle_list(cursor: &mut Cursor) -> Vec<Name> {
    let (list, rest) = cursor.rest.split_at(angle_group(cursor.rest));
    cursor.rest = rest;
    let items = list.split(|token| token.is(","));
    items.filter_map(|item| Some(item.iter().find(|it| it.is_word())?.text.clone())).collect()
}

fn syntheses<'t>(cursor: &mut Cursor<'t>, found: &mut Vec<Synthesis<'t>>) -> Result<()> {
    let is_dynamic = cursor.advance()[0].is("@dynamic");
    cursor.group("(");
    loop {
        let property = cursor.word()?;
        let ivar = if cursor.eat("=") { cursor.word()? } else { property };
        found.push(Synthesis { property, ivar: (!is_dynamic).then_some(ivar) });
        if !cursor.eat(",") {
            return cursor.expect(";");
        }
    }
}

fn method<'t>(reader: &mut Reader, cursor: &mut Cursor<'t>) -> Result<Routine<'t>> {
    let mut typed = |cursor: &mut Cursor<'t>| match cursor.group("(") {
        Some(inside) => reader.parameter(inside).map(|parameter| parameter.ty),
        None => Ok(CType::id()),
    };
    let start = &cursor.advance()[0];
    let returns = typed(cursor)?.ty;
    let mut selector = if cursor.at(":") { String::new() } else { cursor.word()?.text.to_string() };
    let mut parameters = Vec::new();
    while cursor.eat(":") {
        selector.push(':');
        let ty = typed(cursor)?;
        let name = Some(cursor.word()?);
        parameters.push(Declarator {
            name,
            ty,
            parameters: None,
            initialiser: None,
            is_bit_field: false,
        });
        if cursor.peek(1).is_some_and(|colon| colon.is(":")) {
            selector.push_str(&cursor.word()?.text);
        }
    }
    if cursor.eat(",") {
        cursor.expect("...")?;
    }
    skip_trailing_annotations(cursor)?;
    let is_declaration = cursor.eat(";");
    let body = cursor.at("{").then(|| cursor.advance());
    if body.is_none() && !is_declaration {
        return Err(cursor.expected("`;` or a body"));
    }
    Ok(Routine {
        name: selector.into(),
        start,
        is_static: start.is("+"),
        returns,
        parameters,
        body,
    })
}
