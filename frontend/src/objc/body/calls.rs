//! Lowers calls and messages.

use locktwo_harness::program::{Expr, Name, Ownership, Stmt, StmtKind, Type, Variable};

use super::expressions::{bare, call, name_of};
use super::syntax::Node;
use super::{Lowerer, direct, outside_subset, part};
use crate::ErrorKind;
use crate::objc::token::{Result, Token, spell};
use crate::objc::types::CType;

/// Whether `name` is `assert`, `NSAssert`, `NSCAssert2`, `NSParameterAssert` or one of their kin.
fn is_assertion(name: &str) -> bool {
    matches!(
        name.trim_end_matches(['1', '2', '3', '4', '5']),
        "assert" | "NSAssert" | "NSCAssert" | "NSParameterAssert" | "NSCParameterAssert"
    )
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, node: Node) -> Result<Expr> {
        let (callee, arguments) = (part(node, "function")?, part(node, "arguments")?.children());
        if let Some(name) = name_of(callee)
            && self.declared(name)?.is_none()
        {
            return self.call_external(name, &arguments);
        }
        // `(*function)(…)` calls the function itself.
        let callee = match self.expression(callee)? {
            Expr::Deref(function) if bare(callee).start().is("*") => *function,
            callee => callee,
        };
        let arguments = self.expressions(&arguments)?;
        Ok(match callee {
            Expr::Block(function, captures) if captures.is_empty() => {
                Expr::Call(function, arguments)
            }
            callee => Expr::Invoke(Box::new(callee), arguments),
        })
    }

    fn call_external(&mut self, name: &Token, arguments: &[Node]) -> Result<Expr> {
        if is_assertion(&name.text)
            && let Some(&condition) = arguments.first()
        {
            // `NSAssert` names `self`, so a block that uses it keeps `self` alive.
            if name.text.starts_with("NS") && !name.text.starts_with("NSC") && self.method.is_some()
            {
                self.identifier(&name.with(name.kind, "self"))?;
            }
            let kind =
                StmtKind::Assert(self.expression(condition)?, spell(condition.tokens()).into());
            return Ok(Expr::Sequence(vec![Stmt { kind, span: name.span }], Box::new(Expr::NIL)));
        }
        if name.is_any(&["va_start", "va_arg", "setjmp", "longjmp"]) {
            return Err(name.fault(ErrorKind::Unsupported(format!("`{}`", name.text))));
        }
        let arguments = self.expressions(arguments)?;
        if name.is("@") {
            return Ok(call("@()", arguments));
        }
        direct::lower(name, arguments)
    }

    /// ARC passes `&error` as the address of an unretained stand-in, and assigns that afterwards.
    pub(super) fn write_back_error(&mut self, mut call: Expr, node: Node) -> Expr {
        let (Expr::Send(.., arguments)
        | Expr::SendSuper(.., arguments)
        | Expr::Call(_, arguments)
        | Expr::Invoke(_, arguments)) = &mut call
        else {
            return call;
        };
        let locals = &self.frame.function.locals;
        let error = arguments.iter_mut().find_map(|argument| {
            let Expr::AddressOf(place) = argument else { return None };
            let Expr::Local(local) = &mut **place else { return None };
            CType::from(locals[local.0 as usize].ty.clone()).is_error().then_some(local)
        });
        let Some(error) = error.filter(|_| self.is_arc()) else { return call };

        let stand_in =
            Variable { ownership: Ownership::Unretained, ..locals[error.0 as usize].clone() };
        let (stand_in, result) =
            (self.frame.function.add_local(stand_in), self.temporary("result"));
        let error = Expr::Local(std::mem::replace(error, stand_in));
        let steps = [
            StmtKind::Declare(stand_in, Some(error.clone())),
            StmtKind::Declare(result, Some(call)),
            StmtKind::Expr(error.assign(Expr::Local(stand_in))),
        ];
        let steps = steps.map(|kind| Stmt { kind, span: node.start().span });
        Expr::Sequence(steps.into(), Box::new(Expr::Local(result)))
    }

    pub(super) fn message(&mut self, node: Node) -> Result<Expr> {
        let receiver = part(node, "receiver")?;
        let (mut selector, mut arguments) = (String::new(), Vec::new());
        for (field, child) in node.fields() {
            match (field, child.kind()) {
                (Some("method"), _) | (_, ":") => selector.push_str(&child.start().text),
                (Some("receiver"), _) | (_, "[" | "]" | ",") => {}
                _ => arguments.push(self.expression(child)?),
            }
        }
        if selector.is_empty() || selector.contains(':') == arguments.is_empty() {
            return Err(outside_subset(node));
        }
        // The library makes these, so their type must exist even if the program never names it.
        if selector.starts_with("rangeOf") {
            self.types.lookup("NSRange", node.start(), self.program)?;
        }
        self.send(receiver, selector.into(), arguments, Expr::send)
    }

    /// A message or dot syntax. `usual` builds it, unless the method can be found now: that of
    /// `super`, or of a category on one of the system's classes.
    pub(super) fn send(
        &mut self,
        receiver: Node,
        selector: Name,
        mut arguments: Vec<Expr>,
        usual: impl FnOnce(Expr, Name, Vec<Expr>) -> Expr,
    ) -> Result<Expr> {
        let object = match name_of(receiver) {
            Some(name) if name.is("super") => {
                let this =
                    self.receiver().ok_or_else(|| name.invalid("`super` is outside a method"))?;
                return Ok(Expr::SendSuper(Box::new(this), selector, arguments));
            }
            Some(name)
                if name.text.starts_with(char::is_uppercase)
                    && !self.symbols.externs.contains(&name.text)
                    && self.declared(name)?.is_none() =>
            {
                Expr::External(name.text.clone())
            }
            _ => self.expression(receiver)?,
        };
        let in_class_method = self.method.as_ref().is_some_and(|method| method.is_class_method);
        let is_class = matches!(object, Expr::Class(_) | Expr::External(_))
            || in_class_method && name_of(receiver).is_some_and(|name| name.is("self"));
        let is_struct = name_of(receiver)
            .and_then(|name| self.type_of(&name.text))
            .is_some_and(|it| matches!(it.ty, Type::Struct(_)));
        let Some(&Some(function)) =
            self.symbols.category_methods.get(&(is_class, selector.clone())).filter(|_| !is_struct)
        else {
            return Ok(usual(object, selector, arguments));
        };
        let this = self.temporary("self");
        arguments.insert(0, Expr::Local(this));
        let called = Box::new(Expr::Call(function, arguments));
        let unless_nil =
            Expr::Conditional(Box::new(Expr::Local(this)), called, Box::new(Expr::NIL));
        let first =
            Stmt { kind: StmtKind::Declare(this, Some(object)), span: receiver.start().span };
        Ok(Expr::Sequence(vec![first], Box::new(unless_nil)))
    }
}
