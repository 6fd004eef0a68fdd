//! Prints a lowered plan as Objective-C.

use std::collections::BTreeSet;

use itertools::Itertools;
use locktwo_harness::program::{
    Atomicity, BinaryOp, Class, ClassKind, CopyEntry, Direct, Expr, Function, Language, Literal,
    Method, Ownership, Program, Property, Semantics, Stmt, StmtKind, Transfer, Type, Variable,
};

use super::Page;

const OFFSET: &str =
    "#define OFFSET(ivar) ivar_getOffset(class_getInstanceVariable([Host class], #ivar))";
const COPY_HELPER: &str = "static void assign(void *to, const void *from) { *(CppObject *)to = *(const CppObject *)from; }";

pub(super) fn print(program: &Program, page: &mut Page) {
    let main = &program[program.main.expect("a lowered plan has a main function")];
    let (classes, structs): (Vec<&Class>, Vec<&Class>) =
        program.classes.iter().partition(|class| class.kind == ClassKind::Reference);

    // The code comes first, since it decides what has to be declared above it.
    let mut printer = Printer { program, glue: BTreeSet::new(), names_ivars: false };
    let mut code = Page::default();
    classes.iter().for_each(|class| printer.implementation(class, &mut code));
    code.block("int main(void) ", "", |page| {
        printer.statements(main, &main.body, page);
        page.line("return 0;");
    });

    if main.language == Language::ObjCManual {
        page.line("#pragma locktwo no-arc");
    }
    for class in structs.iter().filter(|class| class.kind == ClassKind::CppObject) {
        page.line(format_args!("#pragma locktwo cpp-object {}", class.name));
    }
    page.line("#import <Foundation/Foundation.h>");
    if printer.glue.contains(OFFSET) {
        page.line("#import <objc/runtime.h>");
    }
    page.gap();
    for class in structs {
        let fields = class.ivars.iter().map(|field| printer.variable(field)).join("; ");
        page.line(format_args!("typedef struct {{ {fields}; }} {};", class.name));
    }
    page.gap();
    printer.glue.iter().for_each(|line| page.line(line));
    for class in classes {
        page.gap();
        printer.interface(class, page);
    }
    page.gap();
    for global in &program.globals {
        page.line(format_args!("static {};", printer.variable(&global.variable)));
    }
    page.gap();
    page.text += &code.text;
}

struct Printer<'a> {
    program: &'a Program,
    /// The prototypes and helpers that the direct calls need.
    glue: BTreeSet<String>,
    /// Whether the code names the host's ivars, which are private unless they are spelled out.
    names_ivars: bool,
}

impl<'a> Printer<'a> {
    fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Any => "void".into(),
            Type::Int { bytes: 1, .. } | Type::Padding(_) => "char".into(),
            Type::Int { .. } => "long".into(),
            Type::Object(class) if class == "id" => "id".into(),
            Type::Object(class) => format!("{class} *"),
            Type::Struct(class) => self.program[*class].name.to_string(),
            _ => unreachable!("no plan lowers to {ty:?}"),
        }
    }

    fn declarator(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Padding(size) => format!("char {name}[{size}]"),
            _ => format!("{} {name}", self.type_name(ty)).replace("* ", "*"),
        }
    }

    fn variable(&self, variable: &Variable) -> String {
        let qualifier = match variable.ownership {
            Ownership::Strong => "",
            Ownership::Weak => "__weak ",
            Ownership::Unowned | Ownership::Unretained => "__unsafe_unretained ",
        };
        format!("{qualifier}{}", self.declarator(&variable.ty, &variable.name))
    }

    fn interface(&self, class: &Class, page: &mut Page) {
        let superclass = class.superclass.map_or("NSObject", |id| &self.program[id].name);
        let head = format!("@interface {} : {superclass}", class.name);
        let synthesized = class.ivars.len() == class.properties.len();
        if class.ivars.is_empty() || (synthesized && !self.names_ivars) {
            page.line(head);
        } else {
            page.block(head + " ", "", |page| {
                page.line("@public");
                class.ivars.iter().for_each(|ivar| page.line(self.variable(ivar) + ";"));
            });
        }
        class.properties.iter().for_each(|property| page.line(self.property(property, class)));
        for (selector, function) in self.methods(class) {
            if matches!(selector, "use" | "numbered:") {
                page.line(self.signature(selector, function) + ";");
            }
        }
        page.line("@end");
    }

    fn property(&self, property: &Property, class: &Class) -> String {
        let atomicity =
            if property.atomicity == Atomicity::Atomic { "atomic" } else { "nonatomic" };
        let semantics = match property.semantics {
            Semantics::Strong if class.language == Language::ObjCManual => "retain",
            Semantics::Strong => "strong",
            Semantics::Copy => "copy",
            Semantics::Weak => "weak",
            Semantics::Unowned | Semantics::Assign => "assign",
        };
        let declarator = self.declarator(&property.ty, &property.name);
        format!("@property ({atomicity}, {semantics}) {declarator};")
    }

    fn signature(&self, selector: &str, function: &Function) -> String {
        let parameter = match &function.locals[1..function.parameters] {
            [] => String::new(),
            [Variable { ty: Type::Any, name, .. }] => format!("(NSZone *){name}"),
            [Variable { ty, name, .. }, ..] => format!("({}){name}", self.type_name(ty)),
        };
        format!("- ({}){selector}{parameter}", self.type_name(&function.returns))
    }

    fn methods(&self, class: &'a Class) -> Vec<(&'a str, &'a Function)> {
        let bodies = class.methods.iter().filter_map(|(selector, method)| match method {
            Method::Function(function) => Some((selector.as_str(), &self.program[*function])),
            _ => None,
        });
        bodies.collect()
    }

    fn implementation(&mut self, class: &'a Class, page: &mut Page) {
        page.line(format_args!("@implementation {}", class.name));
        for (selector, function) in self.methods(class) {
            let head = self.signature(selector, function) + " ";
            page.block(head, "", |page| self.statements(function, &function.body, page));
        }
        page.line("@end");
        page.gap();
    }

    fn statements(&mut self, function: &Function, body: &[Stmt], page: &mut Page) {
        for statement in body {
            match &statement.kind {
                StmtKind::Expr(expr) => page.line(self.expr(function, expr) + ";"),
                StmtKind::Return(Some(expr)) => {
                    page.line(format_args!("return {};", self.expr(function, expr)));
                }
                StmtKind::Declare(local, value) => {
                    let local = self.variable(&function.locals[local.0 as usize]);
                    let value =
                        value.as_ref().map(|value| format!(" = {}", self.expr(function, value)));
                    page.line(format_args!("{local}{};", value.unwrap_or_default()));
                }
                StmtKind::Pool(body) => {
                    page.block("@autoreleasepool ", "", |page| {
                        self.statements(function, body, page)
                    });
                }
                StmtKind::Parallel(threads) => {
                    page.gap();
                    page.line("dispatch_queue_t queue = dispatch_get_global_queue(0, 0);");
                    page.line("dispatch_group_t group = dispatch_group_create();");
                    for thread in threads.iter().map(|&thread| &self.program[thread]) {
                        page.block("dispatch_group_async(group, queue, ^", ");", |page| {
                            self.statements(thread, &thread.body, page);
                        });
                    }
                    page.line("dispatch_group_wait(group, DISPATCH_TIME_FOREVER);");
                    if function.language == Language::ObjCManual {
                        page.line("dispatch_release(group);");
                    }
                    page.gap();
                }
                other => unreachable!("no plan lowers to {other:?}"),
            }
        }
    }

    fn expr(&mut self, function: &Function, expr: &Expr) -> String {
        let program = self.program;
        let mut print = |expr| self.expr(function, expr);
        match expr {
            Expr::Local(local) => function.locals[local.0 as usize].name.to_string(),
            Expr::Global(global) => program[*global].variable.name.to_string(),
            Expr::Class(class) => program[*class].name.to_string(),
            Expr::External(name) => name.to_string(),
            Expr::Literal(Literal::Nil) => "nil".into(),
            Expr::Literal(Literal::Int(value)) => value.to_string(),
            Expr::Literal(Literal::Text(text)) => format!("@{text:?}"),
            Expr::Field(object, name) => {
                let text = format!("{}->{name}", print(object));
                self.names_ivars |= matches!(**object, Expr::Global(_));
                text
            }
            Expr::Member(object, name) => format!("{}.{name}", print(object)),
            Expr::Assign(place, value) => format!("{} = {}", print(place), print(value)),
            Expr::Binary(BinaryOp::Add, left, right) => {
                format!("{} + {}", print(left), print(right))
            }
            Expr::Struct(class, values) => {
                let fields = program[*class].ivars.iter().zip(values);
                let mut fields = fields
                    .filter(|(field, _)| !matches!(field.ty, Type::Padding(_)))
                    .map(|(field, value)| format!(".{} = {}", field.name, print(value)));
                format!("({}){{{}}}", program[*class].name, fields.join(", "))
            }
            Expr::Send(receiver, selector, arguments) => {
                let receiver = print(receiver);
                format!("[{receiver} {selector}{}]", arguments.iter().map(print).join(""))
            }
            Expr::SendSuper(_, selector, _) => format!("[super {selector}]"),
            // The one C function that a plan calls is `printf`, whose format is a C string.
            Expr::CallExternal(name, arguments) => {
                format!(
                    "{name}({})",
                    arguments.iter().map(print).join(", ").trim_start_matches('@')
                )
            }
            Expr::Direct(call) => self.direct(function, call),
            other => unreachable!("no plan lowers to {other:?}"),
        }
    }

    fn direct(&mut self, function: &Function, call: &Direct) -> String {
        let flag = |atomicity| if atomicity == Atomicity::Atomic { "YES" } else { "NO" };
        match call {
            Direct::GetProperty { slot, atomicity } => {
                let arguments = format!("host, NULL, {}, {}", self.offset(slot), flag(*atomicity));
                self.call("id", "objc_getProperty", "id, SEL, ptrdiff_t, BOOL", arguments)
            }
            &Direct::SetProperty { ref slot, ref value, atomicity, transfer, specialised } => {
                let (offset, value) = (self.offset(slot), self.expr(function, value));
                if specialised {
                    let name = format!(
                        "objc_setProperty_{}atomic{}",
                        if atomicity == Atomicity::Atomic { "" } else { "non" },
                        if transfer == Transfer::Retain { "" } else { "_copy" },
                    );
                    let arguments = format!("host, NULL, {value}, {offset}");
                    return self.call("void", &name, "id, SEL, id, ptrdiff_t", arguments);
                }
                let should_copy = match transfer {
                    Transfer::Retain => 0,
                    Transfer::Copy => 1,
                    Transfer::MutableCopy => 2,
                };
                let arguments =
                    format!("host, NULL, {offset}, {value}, {}, {should_copy}", flag(atomicity));
                self.call(
                    "void",
                    "objc_setProperty",
                    "id, SEL, ptrdiff_t, id, BOOL, signed char",
                    arguments,
                )
            }
            Direct::StoreStrong { slot, value } => {
                let arguments =
                    format!("&{}, {}", self.expr(function, slot), self.expr(function, value));
                self.call("void", "objc_storeStrong", "id __strong *, id", arguments)
            }
            Direct::LoadWeak { slot } => {
                let arguments = format!("&{}", self.expr(function, slot));
                self.call("id", "objc_loadWeak", "id __weak *", arguments)
            }
            Direct::StoreWeak { slot, value } => {
                let arguments =
                    format!("&{}, {}", self.expr(function, slot), self.expr(function, value));
                self.call("id", "objc_storeWeak", "id __weak *, id", arguments)
            }
            Direct::Copy { entry, destination, source, atomicity } => {
                let (to, from) = (self.expr(function, destination), self.expr(function, source));
                let (name, is_struct) = match entry {
                    CopyEntry::CopyStruct => ("objc_copyStruct", true),
                    CopyEntry::GetStruct => ("objc_getPropertyStruct", true),
                    CopyEntry::SetStruct => ("objc_setPropertyStruct", true),
                    CopyEntry::CopyCppObject => ("objc_copyCppObjectAtomic", false),
                    CopyEntry::GetCppObject => ("objc_getCppObjectAtomic", false),
                    CopyEntry::SetCppObject => ("objc_setCppObjectAtomic", false),
                };
                if is_struct {
                    let arguments =
                        format!("&{to}, &{from}, sizeof(Bytes), {}, NO", flag(*atomicity));
                    self.call(
                        "void",
                        name,
                        "void *, const void *, ptrdiff_t, BOOL, BOOL",
                        arguments,
                    )
                } else {
                    self.glue.insert(COPY_HELPER.into());
                    let parameters = "void *, const void *, void (*)(void *, const void *)";
                    self.call("void", name, parameters, format!("&{to}, &{from}, assign"))
                }
            }
        }
    }

    /// A call of an entry point, which no public header declares.
    fn call(&mut self, returns: &str, name: &str, parameters: &str, arguments: String) -> String {
        self.glue.insert(format!("extern {returns} {name}({parameters});"));
        format!("{name}({arguments})")
    }

    fn offset(&mut self, slot: &Expr) -> String {
        match slot {
            Expr::Field(_, name) if name != "isa" => {
                self.glue.insert(OFFSET.into());
                format!("OFFSET({name})")
            }
            _ => "0".into(),
        }
    }
}
