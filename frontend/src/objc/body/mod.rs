//! Lowers the bodies of functions, methods and blocks.
//!
//! A construct outside the subset becomes [`Expr::Unsupported`], which is an error only if a run
//! reaches it. So is a mistake that a compiler would refuse. Only a limit refuses the whole file.

mod calls;
mod direct;
mod expressions;
mod initialisers;
mod scopes;
mod statements;
mod syntax;

use locktwo_harness::program::{
    Expr, Function, FunctionId, Label, Language, Name, Program, Stmt, StmtKind, Type,
};
use rustc_hash::FxHashSet;
use tree_sitter::Parser;

use self::scopes::{Frame, Scope};
use self::syntax::{Node, Syntax};
use super::declarations::Reader;
use super::outline::Routine;
use super::symbols::{Job, Symbols};
use super::token::{Fault, Result, Token, spell};
use super::types::{CType, Form, Types};
use crate::{ErrorKind, MAX_NESTING};

/// Fills in the function of each job.
pub(super) fn lower(
    jobs: &[Job],
    symbols: &Symbols,
    types: &mut Types,
    program: &mut Program,
) -> Result<()> {
    let mut parser = syntax::parser();
    for job in jobs {
        let (&Job::Routine(id, _) | &Job::Initialiser(id, ..)) = job;
        let mut lowerer = Lowerer::new(id, symbols, types, program);
        let body = match job {
            Job::Routine(_, routine) => lowerer.routine(routine, &mut parser),
            Job::Initialiser(_, value, ty) => lowerer.global(value, ty, &mut parser),
        };
        let body = body.or_else(|fault| deferred(fault).map(|stmt| vec![stmt]))?;
        let function = lowerer.frame.function;
        program[id] = Function { body, ..function };
    }
    Ok(())
}

/// A statement that reports `fault` if it is run.
fn deferred(fault: Fault) -> Result<Stmt> {
    let construct = match fault.kind {
        ErrorKind::Unsupported(construct) => construct,
        ErrorKind::Syntax(why) => format!("code with a syntax error ({why})"),
        ErrorKind::Invalid(why) => format!("code that does not compile ({why})"),
        _ => return Err(fault),
    };
    Ok(Stmt { kind: StmtKind::Expr(Expr::Unsupported(construct.into())), span: fault.span })
}

fn unexpected(token: &Token) -> Fault {
    token.fault(ErrorKind::Syntax(format!("near `{:.40}`", token.text.as_str())))
}

/// The fault of a node that nothing lowers.
fn outside_subset(node: Node) -> Fault {
    let tokens = node.tokens();
    let text = spell(&tokens[..tokens.len().min(12)]);
    node.start().fault(ErrorKind::Unsupported(format!("`{text:.60}`")))
}

/// The child that the grammar calls `name`.
fn part<'a>(node: Node<'a>, name: &str) -> Result<Node<'a>> {
    node.field(name).ok_or_else(|| outside_subset(node))
}

/// The method whose body is being lowered.
struct Method {
    selector: Name,
    is_class_method: bool,
}

/// Lowers one function, and the blocks inside it.
struct Lowerer<'a> {
    symbols: &'a Symbols,
    types: &'a mut Types,
    program: &'a mut Program,
    method: Option<Method>,
    /// The innermost function or block.
    frame: Frame,
    /// Those around it, outermost first.
    outer_frames: Vec<Frame>,
    scopes: Vec<Scope>,
    /// The names that follow an `&` anywhere in the body.
    addressed: FxHashSet<Name>,
    labels: u32,
    depth: usize,
}

impl<'a> Lowerer<'a> {
    fn new(
        id: FunctionId,
        symbols: &'a Symbols,
        types: &'a mut Types,
        program: &'a mut Program,
    ) -> Self {
        Self {
            frame: Frame::new(program[id].clone()),
            symbols,
            types,
            program,
            method: None,
            outer_frames: Vec::new(),
            scopes: vec![Scope::default()],
            addressed: FxHashSet::default(),
            labels: 0,
            depth: 0,
        }
    }

    fn routine(&mut self, routine: &Routine, parser: &mut Parser) -> Result<Vec<Stmt>> {
        let tokens = routine.body.unwrap_or_default();
        self.addressed = scopes::addressed(tokens);
        if let Some(class) = self.frame.function.class {
            let is_class_method = routine.is_static;
            self.method = Some(Method { selector: routine.name.clone(), is_class_method });
            let ty = if is_class_method {
                Type::Any
            } else {
                Type::Object(self.program[class].name.clone())
            };
            self.declare_self(ty.into(), routine.start.span);
        }
        self.declare_parameters(&routine.parameters);
        let syntax = Syntax::body(parser, tokens, self.types).map_err(unexpected)?;
        self.branch(syntax.root().ok_or_else(|| unexpected(routine.start))?)
    }

    fn global(&mut self, value: &[Token], ty: &CType, parser: &mut Parser) -> Result<Vec<Stmt>> {
        self.addressed = scopes::addressed(value);
        let lowered =
            Syntax::value(parser, value, self.types).map_err(unexpected).and_then(|syntax| {
                self.initialiser(syntax.root().ok_or_else(|| unexpected(&value[0]))?, &ty.ty)
            });
        // Every global is initialised before `main`, even one that only unrun methods use.
        let lowered =
            lowered.or_else(|fault| deferred(fault).map(|_| self.unknown(spell(value).into())))?;
        let is_used = !matches!(ty.form, Form::Opaque(_));
        Ok(vec![Stmt { kind: StmtKind::Return(is_used.then_some(lowered)), span: value[0].span }])
    }

    /// A value from outside the program, which is an assumption.
    fn unknown(&self, name: Name) -> Expr {
        Expr::CallExternal(name, Vec::new())
    }

    /// Runs `lower` one level further into the tree.
    fn nested<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(node.start().fault(ErrorKind::TooDeep));
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    /// Reads types and declarators, with the variables in scope known to `typeof`.
    fn read<T>(&mut self, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        let (scopes, symbols) = (&self.scopes, self.symbols);
        let ancestry = self.ancestry();
        let file = self.frame.function.span.file;
        let type_of = |name: &str| scopes::type_of(&name.into(), scopes, &ancestry, symbols, file);
        read(&mut Reader { types: self.types, program: self.program, type_of: &type_of })
    }

    fn is_arc(&self) -> bool {
        self.frame.function.language == Language::ObjC
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }
}
