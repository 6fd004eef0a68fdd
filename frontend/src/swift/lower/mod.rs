//! Lowers Swift's syntax to a program.
//!
//! Inference is best-effort: where it gives up, the type is [`Ty::Unknown`] and members are found
//! by name at run time. Nothing in a body is refused here. What cannot be lowered becomes
//! [`Expr::Unsupported`], which matters only if it is run.

mod arguments;
mod calls;
mod classes;
mod closures;
mod expressions;
mod frame;
mod intrinsics;
mod layout;
mod names;
mod operators;
mod patterns;
mod places;
mod routines;
mod statements;
mod symbols;
mod types;

use std::collections::VecDeque;
use std::rc::Rc;

use locktwo_harness::program::{Expr, FunctionId, GlobalId, Name, Program, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast;
use crate::ErrorKind;
use crate::input::Files;
use frame::Frame;
use routines::Role;
use symbols::{Context, Member, MemberId, Symbols, TypeId};
use types::{Signature, Ty};

/// Why a program was refused, and the line at fault.
type Refusal = (Span, ErrorKind);

/// How many expressions may be lowered for each byte of source. Synthesized declarations share
/// their initial values, so nesting those would otherwise take exponential time.
const FUEL_PER_BYTE: usize = 8;
/// The same for the prelude as a whole.
const PRELUDE_FUEL: usize = 20_000;

/// Work that waits until the entry point has given the globals their types.
enum Job {
    Class(TypeId),
    Global(Rc<Member>, GlobalId),
    Routine(Rc<Member>, Role, FunctionId),
}

struct Lowering<'a> {
    /// The lines of each file, for assertions to quote.
    lines: Vec<Vec<&'a str>>,
    program: &'a mut Program,
    symbols: Symbols,
    /// The function being lowered, and those around it if it is a closure.
    frame: Frame,
    outer: Vec<Frame>,
    jobs: VecDeque<Job>,
    routines: FxHashMap<(MemberId, Role), FunctionId>,
    /// The routines whose bodies have been lowered, or are being.
    started: FxHashSet<FunctionId>,
    globals: FxHashMap<MemberId, GlobalId>,
    variable_types: FxHashMap<MemberId, Ty>,
    signatures: FxHashMap<MemberId, Rc<Signature>>,
    /// The classes that Objective-C files declared, and their selectors.
    objc_classes: FxHashMap<Name, Expr>,
    objc_selectors: FxHashSet<Name>,
    /// How deep expressions and the inferences that they wait for are nested.
    depth: usize,
    fuel: usize,
    refusal: Option<Refusal>,
}

/// Adds `sources` to `program`, with as much of `prelude` as they use.
pub(super) fn lower(
    files: &Files,
    prelude: &[ast::Stmt],
    sources: &[Vec<ast::Stmt>],
    program: &mut Program,
) -> Result<(), Refusal> {
    let mut lowering = Lowering::new(files, program);
    let is_code = |stmt: &&ast::Stmt| declaration(stmt).is_none();
    let mut scripts = sources.iter().filter(|source| source.iter().any(|stmt| is_code(&stmt)));
    let script = scripts.next();
    if let Some(second) = scripts.flatten().find(is_code) {
        let cause = "only one file may have statements at the top level";
        return Err((second.span, ErrorKind::Invalid(cause.into())));
    }

    lowering.declare_all(prelude.iter().filter_map(declaration), &Context::PRELUDE);
    let declarations = sources.iter().flatten().filter_map(declaration);
    lowering.declare_all(declarations, &Context::PROGRAM);
    lowering.entry_point(script.map(Vec::as_slice));
    while let Some(job) = lowering.jobs.pop_front().filter(|_| lowering.refusal.is_none()) {
        match job {
            Job::Class(ty) => lowering.define_class(ty),
            Job::Global(member, global) => lowering.define_global(&member, global),
            Job::Routine(member, role, function) => lowering.define(&member, role, function),
        }
    }
    lowering.check_structs();
    lowering.refusal.map_or(Ok(()), Err)
}

fn declaration(stmt: &ast::Stmt) -> Option<&ast::Declaration> {
    match &stmt.kind {
        ast::StmtKind::Declaration(declaration) => Some(declaration),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    fn new(files: &'a Files, program: &'a mut Program) -> Self {
        let classes = program.classes.iter();
        let named = classes.clone().zip(0..).map(|(class, index)| {
            (class.name.clone(), Expr::Class(locktwo_harness::program::ClassId(index)))
        });
        let selectors = classes.flat_map(|it| it.methods.keys().chain(it.class_methods.keys()));
        let bytes: usize = files.ids().map(|file| files[file].text.len()).sum();
        Self {
            objc_classes: named.collect(),
            objc_selectors: selectors.cloned().collect(),
            symbols: Symbols::new(),
            frame: Frame::new("main".into(), Context::PROGRAM, Span::default()),
            outer: Vec::new(),
            jobs: VecDeque::new(),
            routines: FxHashMap::default(),
            started: FxHashSet::default(),
            globals: FxHashMap::default(),
            variable_types: FxHashMap::default(),
            signatures: FxHashMap::default(),
            depth: 0,
            fuel: PRELUDE_FUEL + FUEL_PER_BYTE * bytes,
            refusal: None,
            lines: files.ids().map(|file| files[file].text.lines().collect()).collect(),
            program,
        }
    }

    fn refuse(&mut self, span: Span, kind: ErrorKind) {
        self.refusal.get_or_insert((span, kind));
    }

    /// Makes `main` of the top-level code, or else of a `main()` that needs no instance.
    fn entry_point(&mut self, script: Option<&[ast::Stmt]>) {
        let is_entry = |it: &&Rc<Member>| it.is_static && it.parameters().is_empty();
        let mains = self.symbols.named("main").iter().filter(|it| !it.context.prelude);
        let main = mains.filter(|it| it.function().is_some()).find(is_entry).cloned();
        let body = match (script, main) {
            (Some(script), _) => self.script(script),
            (None, Some(main)) => {
                self.frame.span = main.span();
                let base = self.static_base(main.owner);
                let call = self.dispatch(base, &main, Role::Body, Vec::new());
                vec![self.stmt(call)]
            }
            (None, None) => return,
        };
        let span = body.first().map_or_else(Span::default, |first| first.span);
        if self.program.main.is_some() {
            self.refuse(span, ErrorKind::Invalid("the program has a `main` already".into()));
        }
        let mut function = std::mem::take(&mut self.frame.function);
        (function.body, function.span) = (body, span);
        self.program.main = Some(self.program.add_function(function));
    }
}
