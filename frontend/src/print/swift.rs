//! Prints a lowered plan as Swift.

use itertools::Itertools;
use locktwo_harness::program::{
    BinaryOp, Class, ClassKind, Expr, Function, Literal, Method, Program, Property, Semantics,
    Stmt, StmtKind, Type,
};

use super::Page;

pub(super) fn print(program: &Program, page: &mut Page) {
    let printer = Printer { program };
    page.line("import Foundation");
    for class in &program.classes {
        page.gap();
        printer.class(class, page);
    }
    page.gap();
    page.line("let host = Host()");
    for global in &program.globals[1..] {
        page.line(printer.variable(&global.variable.name, &global.variable.ty));
    }
    // Swift's initialiser does what the first statements do: make the host, and unset what is lazy.
    let main = &program[program.main.expect("a lowered plan has a main function")];
    let unsets = |statement: &&Stmt| {
        matches!(&statement.kind, StmtKind::Expr(Expr::Assign(_, value))
            if **value == Expr::Literal(Literal::Unset))
    };
    printer.statements(main, main.body[1..].iter().skip_while(unsets), page);
    page.text.truncate(page.text.trim_end().len() + 1);
}

struct Printer<'a> {
    program: &'a Program,
}

impl Printer<'_> {
    /// A `var` that starts as zero.
    fn variable(&self, name: &str, ty: &Type) -> String {
        match ty {
            Type::Object(class) => format!("var {name}: {class}?"),
            Type::Struct(class) => format!("var {name} = {}()", self.program[*class].name),
            Type::Int { bytes: 1, .. } => format!("var {name}: Int8 = 0"),
            _ => format!("var {name} = 0"),
        }
    }

    fn body(&self, method: Option<&Method>) -> Option<&Function> {
        match method {
            Some(Method::Function(function)) => Some(&self.program[*function]),
            _ => None,
        }
    }

    fn class(&self, class: &Class, page: &mut Page) {
        let keyword = if class.kind == ClassKind::Reference { "class" } else { "struct" };
        let superclass = class.superclass.map(|id| format!(": {}", self.program[id].name));
        page.block(
            format!("{keyword} {}{} ", class.name, superclass.unwrap_or_default()),
            "",
            |page| {
                if !class.properties.is_empty() {
                    class
                        .properties
                        .iter()
                        .for_each(|property| self.property(property, class, page));
                    return;
                }
                class.ivars.iter().for_each(|ivar| page.line(self.variable(&ivar.name, &ivar.ty)));
                for (selector, method) in &class.methods {
                    let Some(function) = self.body(Some(method)) else { continue };
                    let head = match (selector.as_str(), &function.returns) {
                        ("dealloc", _) => "deinit ".into(),
                        ("numbered:", _) => "func numbered(_ value: Int) -> Token ".into(),
                        (name, Type::Any) => format!("func {name}() "),
                        (name, _) => format!("@discardableResult func {name}() -> Int "),
                    };
                    page.block(head, "", |page| self.statements(function, &function.body, page));
                }
            },
        );
    }

    fn property(&self, property: &Property, class: &Class, page: &mut Page) {
        let variable = self.variable(&property.name, &property.ty);
        if let Some(getter) = self.body(class.methods.get(&property.getter)) {
            let [Stmt { kind: StmtKind::Return(Some(Expr::Lazy(_, value))), .. }] =
                &getter.body[..]
            else {
                unreachable!("only a lazy property has a getter of its own");
            };
            page.line(format_args!("lazy {variable} = {}", self.expr(getter, value)));
        } else if let Some(setter) = self.body(class.methods.get(&property.setter)) {
            page.block(variable + " ", "", |page| {
                page.block("didSet ", "", |page| self.statements(setter, setter.body.last(), page));
            });
        } else {
            page.line(match property.semantics {
                Semantics::Weak => format!("weak {variable}"),
                Semantics::Unowned => format!("unowned {variable}"),
                _ => variable,
            });
        }
    }

    fn statements<'s>(
        &self,
        function: &Function,
        body: impl IntoIterator<Item = &'s Stmt>,
        page: &mut Page,
    ) {
        for statement in body {
            match &statement.kind {
                StmtKind::Expr(expr) => page.line(self.expr(function, expr)),
                StmtKind::Return(Some(expr)) => {
                    page.line(format_args!("return {}", self.expr(function, expr)));
                }
                StmtKind::Declare(local, Some(value)) => {
                    let name = &function.locals[local.0 as usize].name;
                    page.line(format_args!("let {name} = {}", self.expr(function, value)));
                }
                StmtKind::Parallel(threads) => {
                    page.gap();
                    page.line("let group = DispatchGroup()");
                    for thread in threads.iter().map(|&thread| &self.program[thread]) {
                        page.block("DispatchQueue.global().async(group: group) ", "", |page| {
                            self.statements(thread, &thread.body, page);
                        });
                    }
                    page.line("group.wait()");
                    page.gap();
                }
                other => unreachable!("no Swift plan lowers to {other:?}"),
            }
        }
    }

    fn expr(&self, function: &Function, expr: &Expr) -> String {
        let print = |expr| self.expr(function, expr);
        match expr {
            Expr::Local(local) => function.locals[local.0 as usize].name.to_string(),
            Expr::Global(global) => self.program[*global].variable.name.to_string(),
            Expr::Literal(Literal::Nil) => "nil".into(),
            Expr::Literal(Literal::Int(value)) => value.to_string(),
            Expr::Field(object, name) | Expr::Member(object, name) => {
                format!("{}.{name}", print(object))
            }
            Expr::Assign(place, value) => match (&**place, &**value) {
                // A struct's bytes are `Int8`, and the globals that record them are not.
                (Expr::Global(_), Expr::Member(of, _)) if matches!(**of, Expr::Local(_)) => {
                    format!("{} = Int({})", print(place), print(value))
                }
                _ => format!("{} = {}", print(place), print(value)),
            },
            Expr::Binary(BinaryOp::Coalesce, left, right) => {
                format!("{} ?? {}", print(left), print(right))
            }
            Expr::Struct(class, values) => {
                let fields = self.program[*class].ivars.iter().zip(values);
                let mut fields =
                    fields.map(|(field, value)| format!("{}: {}", field.name, print(value)));
                format!("{}({})", self.program[*class].name, fields.join(", "))
            }
            Expr::Send(receiver, selector, arguments) => match (&**receiver, &arguments[..]) {
                (Expr::Class(class), _) => format!("{}()", self.program[*class].name),
                (_, []) => format!("{}?.{selector}()", print(receiver)),
                (_, [argument, ..]) => {
                    let name = selector.trim_end_matches(':');
                    format!("{}.{name}({})", print(receiver), print(argument))
                }
            },
            // The one function that a plan calls starts with a separator and a terminator.
            Expr::CallExternal(_, arguments) => {
                format!("print({})", arguments.iter().skip(2).map(print).join(", "))
            }
            other => unreachable!("no Swift plan lowers to {other:?}"),
        }
    }
}
