//! Writes the set-up of a made-up program, and values that fit a declared type.

use crate::program::{
    Capture, Class, ClassId, ClassKind, Expr, Function, FunctionId, Global, Initialiser, Language,
    Literal, Method, Name, Program, Span, Stmt, StmtKind, Type, Variable,
};

/// How many initialisers deep arguments are made. Past that they are nil, which ends a cycle.
const NESTING: usize = 3;

const COPY: &str = "copyWithZone:";

/// The program's own class for objects of type `ty`.
pub(super) fn class_of(program: &Program, ty: &Type) -> Option<ClassId> {
    let Type::Object(name) = ty else { return None };
    program.class_named(name).filter(|&class| program[class].kind == ClassKind::Reference)
}

pub(super) fn is_reference(ty: &Type) -> bool {
    matches!(ty, Type::Object(_) | Type::Block)
}

/// A program whose `main` is being made up.
pub(super) struct Maker {
    pub(super) program: Program,
    language: Language,
    span: Span,
    /// Whether the program's own code will look at the values.
    is_inspected: bool,
    main: Vec<Stmt>,
    /// How many values have been made. Each differs from the last, so that a tear shows.
    made: i64,
    nesting: usize,
}

impl Maker {
    pub(super) fn new(
        program: Program,
        language: Language,
        span: Span,
        is_inspected: bool,
    ) -> Self {
        Self { program, language, span, is_inspected, main: Vec::new(), made: 0, nesting: 0 }
    }

    pub(super) fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt { kind, span: self.span }
    }

    pub(super) fn function(&self, name: &str) -> Function {
        let (language, span) = (self.language, self.span);
        Function { name: name.into(), language, span, ..Function::default() }
    }

    /// Appends to `main`.
    pub(super) fn prepare(&mut self, kind: StmtKind) {
        self.main.push(self.stmt(kind));
    }

    /// Evaluates `value` in `main`, and keeps it alive for good.
    pub(super) fn keep(&mut self, value: Expr) -> Expr {
        let variable = Variable::new("", Type::Object("id".into()));
        let global = self.program.add_global(Global { variable, initialiser: Initialiser::Zero });
        self.prepare(StmtKind::Expr(Expr::Global(global).assign(value)));
        Expr::Global(global)
    }

    pub(super) fn finish(mut self) -> Program {
        let body = std::mem::take(&mut self.main);
        let main =
            Function { body: vec![self.stmt(StmtKind::Pool(body))], ..self.function("main") };
        self.program.main = Some(self.program.add_function(main));
        self.program
    }

    /// A new value of type `ty`. An object is no constant if that can be helped: those cannot die.
    pub(super) fn value(&mut self, ty: &Type) -> Expr {
        self.made += 1;
        self.nth_value(ty, self.made)
    }

    fn nth_value(&mut self, ty: &Type, n: i64) -> Expr {
        match ty {
            Type::Bool => Expr::Literal(Literal::Bool(n % 2 == 1)),
            Type::Int { .. } | Type::Any => Expr::int(n),
            Type::Float(_) => Expr::Literal(Literal::Float(n as f64)),
            Type::Padding(_) => Expr::NIL,
            Type::Block => self.block(),
            Type::Struct(id) => {
                let fields = self.program[*id].ivars.clone();
                Expr::Struct(*id, fields.iter().map(|field| self.nth_value(&field.ty, n)).collect())
            }
            Type::Object(name) => match class_of(&self.program, ty) {
                Some(class) => self.instance(class),
                None => {
                    let constant = || constant(name, n).filter(|_| self.is_inspected);
                    library_object(name, n).or_else(constant).unwrap_or_else(|| self.stand_in(name))
                }
            },
        }
    }

    /// A new instance of one of the program's classes, made by its designated initialiser.
    pub(super) fn instance(&mut self, class: ClassId) -> Expr {
        if self.nesting == NESTING {
            return Expr::NIL;
        }
        if self.copies_elsewhere(class) {
            self.add_copy_method(class);
        }
        let allocated = Expr::Class(class).send("alloc", []);
        let Some((selector, function)) = self.initialiser(class) else { return allocated };
        let function = &self.program[function];
        let parameters: Vec<_> =
            function.locals.iter().take(function.parameters).skip(1).cloned().collect();

        self.nesting += 1;
        let mut argument = |parameter: &Variable| {
            let value = self.value(&parameter.ty);
            // The initialiser may not own it.
            if is_reference(&parameter.ty) { self.keep(value) } else { value }
        };
        let arguments: Vec<_> = parameters.iter().map(&mut argument).collect();
        self.nesting -= 1;
        allocated.send(selector, arguments)
    }

    /// The nearest class's initialiser that does the most. The others delegate to it, or only
    /// refuse to be called.
    fn initialiser(&self, class: ClassId) -> Option<(Name, FunctionId)> {
        self.program.ancestry(class).find_map(|class| {
            let initialisers =
                self.program[class].methods.iter().filter_map(|(selector, method)| {
                    let &Method::Function(function) = method else { return None };
                    is_initialiser(selector).then(|| (selector.clone(), function))
                });
            initialisers.min_by_key(|(selector, function)| {
                let decodes = selector.to_lowercase().contains("coder");
                (
                    decodes,
                    std::cmp::Reverse(assignments(&self.program, *function)),
                    self.program[*function].parameters,
                )
            })
        })
    }

    /// Whether the input has no body for `class`'s copy method only because it is a header.
    fn copies_elsewhere(&self, class: ClassId) -> bool {
        let mut classes = self.program.ancestry(class).map(|class| &self.program[class]);
        let has_code = |method: &Method| matches!(method, Method::Function(_));
        !classes.any(|class| class.methods.values().any(has_code))
    }

    /// An instance of a class that the input only names. A message to it is an assumption.
    fn stand_in(&mut self, name: &Name) -> Expr {
        let name: &Name = &match name.as_str() {
            "id" | "NSObject" => "Object".into(),
            name => name.trim_start_matches("Swift.").into(),
        };
        let class = self.program.class_named(name).unwrap_or_else(|| {
            let class = self.program.add_class(Class {
                name: name.clone(),
                foreign_superclass: Some(name.clone()),
                ..Class::default()
            });
            self.add_copy_method(class);
            class
        });
        Expr::Class(class).send("alloc", [])
    }

    fn add_copy_method(&mut self, class: ClassId) {
        let copy = StmtKind::Return(Some(Expr::Class(class).send("alloc", [])));
        let function = Function {
            name: format!("-[{} {COPY}]", self.program[class].name).into(),
            class: Some(class),
            parameters: 2,
            locals: vec![Variable::new("self", Type::Any), Variable::new("zone", Type::Any)],
            body: vec![self.stmt(copy)],
            ..Function::default()
        };
        let function = self.program.add_function(function);
        self.program[class].methods.insert(COPY.into(), Method::Function(function));
    }

    /// A block that does nothing. It captures a number, since one that captures nothing is immortal.
    fn block(&mut self) -> Expr {
        let number = || Variable::new("number", Type::LONG);
        let (mut block, mut maker) = (self.function("block"), self.function("make_block"));
        let capture =
            Capture { outer: maker.add_local(number()), inner: block.add_local(number()) };
        let block = Expr::Block(self.program.add_function(block), vec![capture]);
        maker.body = vec![
            self.stmt(StmtKind::Declare(capture.outer, Some(Expr::int(self.made)))),
            self.stmt(StmtKind::Return(Some(block))),
        ];
        Expr::Call(self.program.add_function(maker), Vec::new())
    }
}

/// Whether `selector` is in the `init` family: `initWithName:` is, and `initial` is not.
pub(crate) fn is_initialiser(selector: &str) -> bool {
    selector.strip_prefix("init").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn assignments(program: &Program, function: FunctionId) -> usize {
    let mut count = 0;
    super::reach::visit(program, function, |expr| {
        let stores = matches!(expr, Expr::Assign(place, _) if !matches!(**place, Expr::Local(_)));
        count += usize::from(stores);
    });
    count
}

/// A new object of a class that the library models, which hand-written accessors can then use.
fn library_object(name: &str, n: i64) -> Option<Expr> {
    let class = |name: &str| Expr::External(name.into());
    let call = |name: &str, arguments: &[Expr]| Expr::CallExternal(name.into(), arguments.into());
    Some(match name.replace("Mutable", "").as_str() {
        "NSString" => {
            class(name).send("stringWithFormat:", [Expr::text("value %ld"), Expr::int(n)])
        }
        // A mutable one, so that copying it makes another.
        family @ ("NSArray" | "NSSet" | "NSDictionary" | "NSData") => {
            class(&family.replace("NS", "NSMutable")).send("new", [])
        }
        "NSURL" => class(name).send("URLWithString:", [Expr::text(format!("value-{n}"))]),
        "NSDate" | "NSLock" | "NSRecursiveLock" => class(name).send("new", []),
        "DispatchQueue" | "dispatch_queue_t" => {
            call("dispatch_queue_create", &[Expr::text("queue"), Expr::NIL])
        }
        "DispatchSemaphore" | "dispatch_semaphore_t" => {
            call("dispatch_semaphore_create", &[Expr::int(1)])
        }
        "Swift.Array" => call("swift_array", &[]),
        "Swift.Set" => call("swift_set", &[]),
        "Swift.Dictionary" => call("swift_dictionary", &[]),
        _ => return None,
    })
}

/// A value of a type that the library models only as constants.
fn constant(name: &str, n: i64) -> Option<Expr> {
    match name {
        "NSNumber" => Some(Expr::External(name.into()).send("numberWithInteger:", [Expr::int(n)])),
        "Swift.String" => Some(Expr::text(format!("value {n}"))),
        _ => None,
    }
}
