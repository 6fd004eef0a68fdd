//! Visits every statement and expression of a body, for passes that edit a program.

use super::{Direct, Expr, Stmt, StmtKind};

/// What a walk visits.
#[derive(Debug)]
pub enum Node<'a> {
    /// A statement.
    Stmt(&'a mut Stmt),
    /// An expression.
    Expr(&'a mut Expr),
}

fn walk_stmts(body: &mut [Stmt], visit: &mut impl FnMut(Node)) {
    body.iter_mut().for_each(|stmt| stmt.walk(visit));
}

fn walk_exprs<'a>(exprs: impl IntoIterator<Item = &'a mut Expr>, visit: &mut impl FnMut(Node)) {
    exprs.into_iter().for_each(|expr| expr.walk(visit));
}

impl Stmt {
    /// Visits everything inside this statement and then the statement, so that what `visit` puts
    /// in a node's place is not visited again. Blocks' bodies are functions of their own.
    pub fn walk(&mut self, visit: &mut impl FnMut(Node)) {
        match &mut self.kind {
            StmtKind::Expr(expr) | StmtKind::Assert(expr, _) => expr.walk(visit),
            StmtKind::Declare(_, expr) | StmtKind::Return(expr) => walk_exprs(expr, visit),
            StmtKind::Scope(_, body) | StmtKind::Defer(body) | StmtKind::Pool(body) => {
                walk_stmts(body, visit);
            }
            StmtKind::If(condition, then, otherwise) => {
                condition.walk(visit);
                walk_stmts(then, visit);
                walk_stmts(otherwise, visit);
            }
            StmtKind::Catch(body, _, handler) => {
                walk_stmts(body, visit);
                walk_stmts(handler, visit);
            }
            StmtKind::Loop(repeat) => {
                repeat.condition.walk(visit);
                walk_stmts(&mut repeat.body, visit);
                walk_exprs(&mut repeat.step, visit);
            }
            StmtKind::ForEach(_, _, expr, body) | StmtKind::Synchronized(expr, body) => {
                expr.walk(visit);
                walk_stmts(body, visit);
            }
            StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Parallel(_) => {}
        }
        visit(Node::Stmt(self));
    }
}

impl Expr {
    /// Visits everything inside this expression, and then the expression.
    pub fn walk(&mut self, visit: &mut impl FnMut(Node)) {
        match self {
            Self::Local(_)
            | Self::Global(_)
            | Self::Literal(_)
            | Self::Class(_)
            | Self::External(_)
            | Self::Block(..)
            | Self::Unsupported(_) => {}
            Self::Field(one, _)
            | Self::Member(one, _)
            | Self::Deref(one)
            | Self::AddressOf(one)
            | Self::Unary(_, one)
            | Self::Convert(_, one)
            | Self::Unwrap(one) => one.walk(visit),
            Self::Index(first, second)
            | Self::Assign(first, second)
            | Self::Binary(_, first, second)
            | Self::Lazy(first, second)
            | Self::Update { place: first, value: second, .. } => {
                walk_exprs([&mut **first, second], visit);
            }
            Self::Conditional(first, second, third) => {
                walk_exprs([&mut **first, second, third], visit)
            }
            Self::Struct(_, many)
            | Self::Tuple(many)
            | Self::Call(_, many)
            | Self::CallExternal(_, many) => walk_exprs(many, visit),
            Self::Send(first, _, many)
            | Self::SendSuper(first, _, many)
            | Self::Invoke(first, many) => {
                first.walk(visit);
                walk_exprs(many, visit);
            }
            Self::Direct(call) => match &mut **call {
                Direct::GetProperty { slot, .. } | Direct::LoadWeak { slot } => slot.walk(visit),
                Direct::SetProperty { slot, value, .. }
                | Direct::StoreStrong { slot, value }
                | Direct::StoreWeak { slot, value }
                | Direct::Copy { destination: slot, source: value, .. } => {
                    walk_exprs([slot, value], visit)
                }
            },
            Self::Sequence(body, value) => {
                walk_stmts(body, visit);
                value.walk(visit);
            }
        }
        visit(Node::Expr(self));
    }
}
