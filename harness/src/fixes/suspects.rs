//! Works out which properties some findings are about.

use itertools::Itertools;

use super::site::Site;
use crate::Finding;
use crate::program::{Expr, FunctionId, Method, Name, Node, Program, Span};

/// The properties worth editing, the likeliest first.
pub(super) fn of(program: &Program, findings: &[Finding]) -> Vec<(Name, Site)> {
    let site = |name: Name| Site::named(program, &name).map(|site| (name, site));
    let suspects = |finding: &Finding| {
        let mut names = Vec::from_iter(finding.property.clone());
        // Every edge of a cycle is as good a place to break it.
        let words = finding.details.iter().flat_map(|detail| detail.split_whitespace());
        names.extend(words.filter_map(|word| slot_owner(program, word)));
        let named = names.into_iter().filter_map(site).collect_vec();
        if named.is_empty() {
            near(program, finding.span).into_iter().filter_map(site).collect()
        } else {
            named
        }
    };
    findings.iter().flat_map(suspects).unique_by(|(name, _)| name.clone()).collect()
}

/// `Session.token` for the slot `Session#1.token`, where a superclass may have declared it.
fn slot_owner(program: &Program, slot: &str) -> Option<Name> {
    let (class, rest) = slot.split_once('#')?;
    let (_, name) = rest.split_once('.')?;
    let mut classes = program.ancestry(program.class_named(class)?).map(|class| &program[class]);
    let class =
        classes.find(|class| class.properties.iter().any(|property| property.name == name))?;
    Some(format!("{}.{name}", class.name).into())
}

/// The properties that the line at `span` mentions, or whose accessors it is in.
fn near(program: &Program, span: Span) -> Vec<Name> {
    let (mut members, mut functions) = (Vec::new(), Vec::new());
    for (function, id) in program.functions.iter().zip(0..) {
        for mut stmt in function.body.iter().cloned() {
            // A walk visits a statement just after its expressions.
            let mut seen = Vec::new();
            stmt.walk(&mut |node| match node {
                Node::Expr(Expr::Member(_, name)) => seen.push(name.clone()),
                Node::Stmt(stmt) if stmt.span == span => {
                    members.append(&mut seen);
                    functions.push(Some(Method::Function(FunctionId(id))));
                }
                Node::Stmt(_) => seen.clear(),
                Node::Expr(_) => {}
            });
        }
    }

    let mut names = Vec::new();
    for class in &program.classes {
        for property in &class.properties {
            let inside = class.accessors(property).iter().any(|method| functions.contains(method));
            if inside || members.contains(&property.name) {
                names.push(format!("{}.{}", class.name, property.name).into());
            }
        }
    }
    names
}
