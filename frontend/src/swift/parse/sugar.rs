//! The declarations that the compiler writes: initialisers, raw values and wrapped properties.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use locktwo_harness::program::{Literal, Name, Span};
use rustc_hash::FxHashSet;

use crate::swift::ast::{
    Accessor, Accessors, Argument, Case, Closure, Declaration, Expr, ExprKind, Function, Modifiers,
    Nominal, NominalKind, Parameter, StmtKind, Type, Variable,
};

/// The labels and values in a property wrapper's attribute.
pub(super) type Arguments = Vec<(Option<Name>, Arc<Expr>)>;

/// Adds the members that `nominal` gets without asking.
pub(super) fn complete(nominal: &mut Nominal) {
    let is_init = |it: &Declaration| matches!(it, Declaration::Function(it) if it.name == "init");
    match nominal.kind {
        _ if nominal.modifiers.has("builtin") => {}
        NominalKind::Struct if !nominal.members.iter().any(is_init) => {
            nominal.members.push(Declaration::Function(Arc::new(memberwise(nominal))));
        }
        NominalKind::Enum => nominal.members.extend(enum_members(nominal)),
        _ => {}
    }
}

fn memberwise(nominal: &Nominal) -> Function {
    let span = Span::default();
    let variables = nominal.members.iter().filter_map(|member| match member {
        Declaration::Variable(variable) if !variable.modifiers.is_static() => Some(variable),
        _ => None,
    });
    let wrapped = variables.clone().filter(|variable| variable.wrapper.is_some());
    let wrappers: FxHashSet<_> = wrapped.map(|variable| format!("_{}", variable.name)).collect();
    let mut init = Function {
        name: "init".into(),
        modifiers: Modifiers(vec!["memberwise".into()]),
        span: nominal.span,
        ..Function::default()
    };
    for variable in variables {
        let Variable { name, value, ty, mutable, wrapper, .. } = &**variable;
        let is_own = variable.is_stored() && !wrappers.contains(name.as_str());
        if !(is_own && (*mutable || value.is_none()) || wrapper.is_some()) {
            continue;
        }
        let literal = |literal| Arc::new(ExprKind::Literal(literal).at(span));
        let starts_nil = *mutable && matches!(ty, Type::Optional(_) | Type::Unwrapped(_));
        let default = match value {
            _ if variable.is_lazy() => Some(literal(Literal::Unset)),
            None if starts_nil => Some(literal(Literal::Nil)),
            value => value.clone(),
        };
        let (label, ty) = (Some(name.clone()), Type::OfProperty(name.clone()));
        init.parameters.push(Parameter {
            label,
            name: name.clone(),
            ty,
            default,
            ..Parameter::default()
        });
        let target = Expr::name("self", span).member(name.clone());
        init.body.push(target.infix("=", Expr::name(name.clone(), span)).into());
    }
    init
}

/// `rawValue`, `init(rawValue:)`, `allCases` and `<`, as far as the enum's conformances ask.
fn enum_members(nominal: &Nominal) -> Vec<Declaration> {
    let cases = nominal.members.iter().filter_map(|member| match member {
        Declaration::Case(case) => Some(&**case),
        _ => None,
    });
    let cases: Vec<&Case> = cases.collect();
    let inherited = nominal.inherits.iter().filter_map(|ty| match ty {
        Type::Named(path, _) => path.last().map(Name::as_str),
        _ => None,
    });
    let inherited: Vec<_> = inherited.collect();
    let all = cases.iter().map(|case| format!(".`{}`", case.name)).join(", ");

    let mut source = String::new();
    let is_raw = |name: &&&str| {
        let numeric = name.trim_end_matches(char::is_numeric);
        ["String", "Character", "Int", "UInt", "Double", "Float"].contains(&numeric)
    };
    if let Some(raw) = inherited.first().filter(is_raw) {
        let (mut getter, mut init, mut next) = (String::new(), String::new(), 0_i64);
        for Case { name, raw: written, .. } in &cases {
            let implied = if *raw == "String" { format!("\"{name}\"") } else { next.to_string() };
            let value = written.clone().unwrap_or(implied);
            next = value.parse().unwrap_or(next).saturating_add(1);
            _ = writeln!(getter, "case .`{name}`: return {value}");
            _ = writeln!(init, "case {value}: self = .`{name}`");
        }
        _ = writeln!(source, "var rawValue: {raw} {{ switch self {{\n{getter}}} }}");
        _ = writeln!(
            source,
            "init?(rawValue: {raw}) {{ switch rawValue {{\n{init}default: return nil }} }}"
        );
    } else if inherited.contains(&"Comparable") && cases.iter().all(|it| it.payload.is_empty()) {
        _ = writeln!(
            source,
            "static func < (a: Self, b: Self) -> Bool {{\nlet all: [Self] = [{all}]"
        );
        source += "return all.firstIndex(of: a)! < all.firstIndex(of: b)! }\n";
    }
    if inherited.contains(&"CaseIterable") {
        _ = writeln!(source, "static var allCases: [Self] {{ return [{all}] }}");
    }
    if source.is_empty() {
        return Vec::new();
    }
    let parsed = super::parse(&format!("extension E {{\n{source}}}"), None, &[]);
    match parsed.ok().and_then(|mut file| file.pop()).map(|statement| statement.kind) {
        Some(StmtKind::Declaration(Declaration::Type(extension))) => extension.members.clone(),
        _ => Vec::new(),
    }
}

/// `@Wrapper var x`, as the stored `_x` and the computed `x` and `$x`.
pub(super) fn wrap(mut variable: Variable, wrapper: Type, arguments: Arguments) -> Vec<Variable> {
    let (span, storage) = (variable.span, Name::from(format!("_{}", variable.name)));
    let shared = |value: &Arc<Expr>| ExprKind::Shared(value.clone()).at(span);
    let make = |wrapped: Option<Expr>| {
        let wrapped = wrapped.map(|value| {
            let value = match variable.ty.clone() {
                Type::Inferred => value,
                ty => ExprKind::Cast(crate::swift::ast::Cast::As, Box::new(value), ty).at(span),
            };
            Argument::new(Some("wrappedValue".into()), value)
        });
        let others = arguments.iter().map(|(label, it)| Argument::new(label.clone(), shared(it)));
        ExprKind::Type(wrapper.clone()).at(span).call(wrapped.into_iter().chain(others).collect())
    };
    let initial = match (&variable.value, &variable.ty) {
        (Some(value), _) => Some(make(Some(shared(value)))),
        (None, _) if !arguments.is_empty() => Some(make(None)),
        (None, Type::Optional(_)) => Some(make(Some(ExprKind::Literal(Literal::Nil).at(span)))),
        (None, _) => None,
    };
    let maker = Closure {
        parameters: vec![("$0".into(), Type::Inferred)],
        body: vec![make(Some(Expr::name("$0", span))).into()],
        ..Closure::default()
    };

    let accessor = |parameter: Option<&str>, body: Expr| {
        let (parameter, modifiers) = (parameter.map(Name::from), Modifiers::default());
        Some(Accessor { parameter, modifiers, body: vec![body.into()], span })
    };
    let through = |name: &str| Expr::name(storage.clone(), span).member(name);
    let hidden = |name: Name| {
        let words = variable.modifiers.is_static().then_some("static").into_iter();
        let modifiers = Modifiers(words.chain(["synthesized"]).map(Name::from).collect());
        Variable { name, modifiers, mutable: true, span, ..Variable::default() }
    };
    let stored = Variable {
        ty: if initial.is_some() { Type::Inferred } else { wrapper.clone() },
        value: initial.map(Arc::new),
        ..hidden(storage.clone())
    };
    let get = accessor(None, through("projectedValue"));
    let projected = Variable {
        accessors: Accessors { get, ..Accessors::default() },
        ..hidden(format!("${}", variable.name).into())
    };
    let store = through("wrappedValue").infix("=", Expr::name("newValue", span));
    variable.accessors.get = accessor(None, through("wrappedValue"));
    variable.accessors.set = accessor(Some("newValue"), store);
    variable.wrapper = Some(ExprKind::Closure(Box::new(maker)).at(span));
    vec![stored, variable, projected]
}
