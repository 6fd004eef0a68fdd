//! Prints a plan as a small source file that a person can read, edit and check again.
//!
//! What is printed is the plan's lowered program, so the two cannot drift apart. The printers
//! know only the constructs that lowering makes.

mod objc;
mod swift;

use std::fmt::{Display, Write};

use locktwo_harness::generate::{Dialect, Plan};
use locktwo_harness::program::Program;

use crate::FORMAT_VERSION;

/// The text of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reproducer {
    /// The source.
    pub text: String,
    /// The extension that tells its language: `m` or `swift`.
    pub extension: &'static str,
}

/// The source of `plan`: Swift for a Swift plan, and otherwise Objective-C.
pub fn print(plan: &Plan) -> Reproducer {
    let program = plan.lower();
    let mut page = Page::default();
    page.line("// Written by locktwo. `locktwo check` on this file searches its interleavings.");
    let extension = if plan.dialect == Dialect::Swift {
        pragmas(&program, "// ", &mut page);
        swift::print(&program, &mut page);
        "swift"
    } else {
        pragmas(&program, "", &mut page);
        objc::print(&program, &mut page);
        "m"
    };
    Reproducer { text: page.text, extension }
}

/// What neither language can say.
fn pragmas(program: &Program, prefix: &str, page: &mut Page) {
    page.line(format_args!("{prefix}#pragma locktwo version {FORMAT_VERSION}"));
    if program.stripes != Program::default().stripes {
        page.line(format_args!("{prefix}#pragma locktwo stripes {}", program.stripes));
    }
    for class in &program.classes {
        for ivar in &class.ivars {
            if let Some(stripe) = ivar.stripe {
                let place = format_args!("{}.{} {stripe}", class.name, ivar.name);
                page.line(format_args!("{prefix}#pragma locktwo place {place}"));
            }
        }
    }
}

/// Lines of text, indented by the braces that are open.
#[derive(Default)]
struct Page {
    text: String,
    depth: usize,
}

impl Page {
    fn line(&mut self, line: impl Display) {
        // Writing to a string cannot fail.
        _ = writeln!(self.text, "{:indent$}{line}", "", indent = 4 * self.depth);
    }

    /// One empty line, unless a block has just opened.
    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") && !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
    }

    /// `head {`, what `body` writes, and `}tail`.
    fn block(&mut self, head: impl Display, tail: &str, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head}{{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        if self.text.ends_with("{\n") {
            self.text.pop();
            _ = writeln!(self.text, "}}{tail}");
            return;
        }
        if self.text.ends_with("\n\n") {
            self.text.pop();
        }
        self.line(format_args!("}}{tail}"));
    }
}
