//! Declares what the outline names, so that a body can use anything in any file.

use locktwo_harness::program::{
    ClassId, Function, FunctionId, Global, GlobalId, Initialiser, Language, Name, Program, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes;
use super::outline::{Outline, Routine};
use super::token::{Result, Token};
use super::types::CType;
use crate::Note;

/// A function that has been declared, and whose body is still to be lowered.
pub(super) enum Job<'t> {
    /// A method or a C function.
    Routine(FunctionId, &'t Routine<'t>),
    /// A global's first value, and its type.
    Initialiser(FunctionId, &'t [Token], &'t CType),
}

/// What a name at file scope stands for.
#[derive(Clone, Debug)]
pub(super) enum Symbol {
    Function(FunctionId),
    Global(GlobalId, CType),
}

/// The names at file scope.
#[derive(Debug, Default)]
pub(super) struct Symbols {
    pub classes: FxHashMap<Name, ClassId>,
    pub ivars: FxHashMap<(ClassId, Name), CType>,
    /// Methods that categories add to the system's classes, by whether they are class methods and
    /// by selector. The program has no class to put them in, so they are called as functions.
    /// There is no function if several classes have the selector.
    pub category_methods: FxHashMap<(bool, Name), Option<FunctionId>>,
    /// Variables that are declared `extern`. Unless they are defined too, their values are unknown.
    pub externs: FxHashSet<Name>,
    /// Whether the program declares a `count`, which need not be Foundation's `NSUInteger`.
    pub has_own_count: bool,
    /// By name and, for a `static`, by file.
    linked: FxHashMap<(Name, Option<u32>), Symbol>,
    /// The last `static` of each name, for the files that import its header.
    statics: FxHashMap<Name, Symbol>,
}

impl Symbols {
    /// Adds the outline's classes, globals and empty functions to `program`.
    pub(super) fn declare<'t>(
        outline: &'t Outline<'t>,
        language: &dyn Fn(u32) -> Language,
        program: &mut Program,
        notes: &mut Vec<Note>,
    ) -> Result<(Self, Vec<Job<'t>>)> {
        let (symbols, jobs, writable) = Default::default();
        let mut declarer = Declarer { symbols, jobs, writable, language, program, notes };
        declarer.globals(outline);
        declarer.functions(outline)?;
        classes::declare(&mut declarer, outline)?;
        declarer.symbols.has_own_count = declarer.program.classes.iter().any(|class| {
            class.methods.contains_key("count") || class.ivars.iter().any(|it| it.name == "count")
        });
        Ok((declarer.symbols, declarer.jobs))
    }

    /// What `name` means in `file`.
    pub(super) fn find(&self, name: &Name, file: u32) -> Option<&Symbol> {
        let linked = |file| self.linked.get(&(name.clone(), file));
        linked(Some(file)).or_else(|| linked(None)).or_else(|| self.statics.get(name))
    }

    fn link(&mut self, key: (Name, Option<u32>), symbol: Symbol) -> Option<Symbol> {
        if key.1.is_some() {
            self.statics.insert(key.0.clone(), symbol.clone());
        }
        self.linked.insert(key, symbol)
    }
}

/// The state of [`Symbols::declare`].
pub(super) struct Declarer<'a, 't> {
    pub symbols: Symbols,
    pub jobs: Vec<Job<'t>>,
    /// Whether a property has a setter, by its class, its name and whether it is a class property.
    pub writable: FxHashMap<(ClassId, Name, bool), bool>,
    pub language: &'a dyn Fn(u32) -> Language,
    pub program: &'a mut Program,
    pub notes: &'a mut Vec<Note>,
}

impl<'t> Declarer<'_, 't> {
    fn globals(&mut self, outline: &'t Outline<'t>) {
        for (specifiers, declarator) in &outline.globals {
            let variable = declarator.variable();
            let (name, span) = (variable.name.clone(), variable.span);
            if declarator.parameters.is_some() {
                continue;
            } else if specifiers.is_extern && declarator.initialiser.is_none() {
                self.symbols.externs.insert(name);
                continue;
            }
            let key = (name.clone(), specifiers.is_static.then_some(span.file));
            let id = match self.symbols.linked.get(&key) {
                Some(&Symbol::Global(tentative, _)) => tentative,
                _ => self.program.add_global(Global { variable, initialiser: Initialiser::Zero }),
            };
            self.symbols.link(key, Symbol::Global(id, declarator.ty.clone()));
            if let Some(value) = declarator.initialiser {
                let function = self.function(name, span);
                self.program[id].initialiser = Initialiser::Eager(function);
                self.jobs.push(Job::Initialiser(function, value.rest, &declarator.ty));
            }
        }
    }

    fn functions(&mut self, outline: &'t Outline<'t>) -> Result<()> {
        for routine in &outline.functions {
            let id = self.routine(routine.name.clone(), routine, None);
            let key = (routine.name.clone(), routine.is_static.then_some(routine.start.span.file));
            if self.symbols.link(key, Symbol::Function(id)).is_some() {
                return Err(routine.start.invalid(format!("`{}` is defined twice", routine.name)));
            }
            if routine.name == "main" {
                self.program.main = Some(id);
            }
        }
        Ok(())
    }

    fn function(&mut self, name: Name, span: Span) -> FunctionId {
        let language = (self.language)(span.file);
        self.program.add_function(Function { name, language, span, ..Function::default() })
    }

    /// Declares a function that `routine`'s body will fill.
    pub(super) fn routine(
        &mut self,
        name: Name,
        routine: &'t Routine<'t>,
        class: Option<ClassId>,
    ) -> FunctionId {
        let id = self.function(name, routine.start.span);
        self.program[id].class = class;
        self.program[id].returns = routine.returns.clone();
        self.jobs.push(Job::Routine(id, routine));
        id
    }
}
