//! Makes up threads for a program with no entry point: each property's accessors race in pairs.

mod extract;
mod reach;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::program::{
    Class, ClassId, ClassKind, Expr, Language, Method, Name, Program, Property, Semantics,
    StmtKind, Variable,
};
use crate::search::{self, Budget, Report};
use crate::{Accessors, Finding, Kind, Subject, Unsupported};
pub(crate) use reach::reach;
use values::Maker;
pub(crate) use values::is_initialiser;

/// Two calls that run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Race {
    /// A set against a get, once a first value is in place.
    SetGet,
    /// A set against a set, likewise.
    SetSet,
    /// The first two gets, which is where a lazy getter fails.
    GetGet,
}

impl Race {
    /// For threads 1 and 2, whether it sets.
    pub fn sets(self) -> [bool; 2] {
        [self != Self::GetGet, self == Self::SetSet]
    }
}

/// Why a property could not be checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// It is `@dynamic`, or declared in a category that is implemented elsewhere.
    #[error("its accessors are not in the input")]
    NoAccessors,
    /// An accessor or an initialiser uses something outside the subset.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// The class refuses the made-up values even on one thread, so a failure would say nothing.
    #[error("the made-up values do not suit it: {}", .0.message)]
    Refused(Box<Finding>),
}

/// One property to make up threads for.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    program: &'a Program,
    class: ClassId,
    index: usize,
}

/// The properties that threads could share, in the order of declaration.
///
/// That leaves out the library's, the instance properties of structs, which are copied, and a
/// private property that hand-written accessors use, which is raced through them.
pub fn targets(program: &Program) -> impl Iterator<Item = Target<'_>> {
    program.classes.iter().zip(0..).flat_map(move |(class, id)| {
        let backing = used_by_accessors(program, class);
        let shared = move |(_, property): &(usize, &Property)| {
            property.span.line > 0
                && (class.kind == ClassKind::Reference || property.is_class)
                && !(property.is_private && backing.contains(property.name.trim_start_matches('_')))
        };
        let target = move |(index, _)| Target { program, class: ClassId(id), index };
        class.properties.iter().enumerate().filter(shared).map(target)
    })
}

/// The names that the hand-written accessors of `class`'s visible properties mention, themselves
/// or through their helpers.
fn used_by_accessors(program: &Program, class: &Class) -> FxHashSet<Name> {
    let body = |method| if let Method::Function(function) = method { Some(function) } else { None };
    let visible = class.properties.iter().filter(|property| !property.is_private);
    let accessors = visible.flat_map(|property| class.accessors(property)).flatten();
    let callee = |expr: &Expr| match expr {
        Expr::Call(function, _) => Some(*function),
        Expr::Send(_, name, _) | Expr::Member(_, name) => body(*class.methods.get(name)?),
        _ => None,
    };
    let mut names = FxHashSet::default();
    for function in reach(program, accessors.filter_map(body), callee) {
        reach::visit(program, function, |expr| match expr {
            Expr::Member(_, name) | Expr::Field(_, name) | Expr::Send(_, name, _) => {
                names.insert(name.trim_start_matches('_').into());
            }
            Expr::Global(global) => {
                let name = program[*global].variable.name.rsplit('.').next().unwrap_or_default();
                names.insert(name.trim_start_matches('_').into());
            }
            _ => {}
        });
    }
    names
}

impl Class {
    /// What `property`'s getter and setter run.
    pub(crate) fn accessors(&self, property: &Property) -> [Option<Method>; 2] {
        let methods = if property.is_class { &self.class_methods } else { &self.methods };
        [&property.getter, &property.setter].map(|selector| methods.get(selector).copied())
    }
}

impl<'a> Target<'a> {
    /// Its name as findings give it, such as `Session.token`.
    pub fn name(&self) -> Name {
        format!("{}.{}", self.class().name, self.property().name).into()
    }

    /// The class that declares it.
    pub fn class(&self) -> &'a Class {
        &self.program[self.class]
    }

    /// Its declaration.
    pub fn property(&self) -> &'a Property {
        &self.class().properties[self.index]
    }

    /// Whether either accessor has a body.
    pub fn is_hand_written(&self) -> bool {
        self.accessors().iter().any(|method| matches!(method, Some(Method::Function(_))))
    }

    /// The races that its accessors allow.
    pub fn races(&self) -> &'static [Race] {
        let runs = |method| !matches!(method, None | Some(Method::Unmodelled));
        match self.accessors() {
            [getter, _] if !runs(getter) => &[],
            [_, setter] if !runs(setter) => &[Race::GetGet],
            [Some(Method::Getter(_)), _] => &[Race::SetGet, Race::SetSet],
            _ => &[Race::SetGet, Race::SetSet, Race::GetGet],
        }
    }

    /// The program that runs `race`. The made-up code has the line of the property's declaration.
    pub fn program(&self, race: Race) -> Program {
        self.build(race, true)
    }

    /// Searches each of [`Target::races`].
    pub fn check(
        &self,
        accessors: &Arc<dyn Accessors>,
        budget: &Budget,
    ) -> Result<Vec<(Race, Report)>, Obstacle> {
        if self.races().is_empty() {
            return Err(Obstacle::NoAccessors);
        }
        let search = |program| search::check(&Subject::new(program, accessors.clone()), budget);
        let refusal = |report: &Report| {
            let mut findings = report.failures.iter().map(|failure| &failure.finding);
            findings
                .find(|finding| {
                    matches!(finding.kind, Kind::Assertion | Kind::Trap | Kind::Exception)
                })
                .cloned()
        };
        let check = |&race: &Race| {
            let report = search(self.program(race))?;
            if refusal(&report).is_some()
                && let Some(finding) = refusal(&search(self.build(race, false))?)
            {
                return Err(Obstacle::Refused(Box::new(finding)));
            }
            Ok((race, report))
        };
        self.races().iter().map(check).collect()
    }

    fn accessors(&self) -> [Option<Method>; 2] {
        self.class().accessors(self.property())
    }

    /// Synthesized accessors run none of the program's code, unless they copy one of its objects.
    /// Such a property is raced alone, so a header costs time in proportion to its length.
    fn surroundings(&self) -> (Program, ClassId, usize) {
        let property = self.property();
        let copies_own = property.semantics == Semantics::Copy
            && values::class_of(self.program, &property.ty).is_some();
        if self.is_hand_written() || copies_own || property.storage.is_none() {
            (self.program.clone(), self.class, self.index)
        } else {
            let (program, class) = extract::alone(self.program, self.class(), property);
            (program, class, 0)
        }
    }

    fn build(&self, race: Race, at_once: bool) -> Program {
        let (program, class, index) = self.surroundings();
        let property = program[class].properties[index].clone();
        let language = match self.class().language {
            Language::ObjCManual => Language::ObjC,
            language => language,
        };
        let mut maker = Maker::new(program, language, property.span, self.is_hand_written());

        // The instance lives in a global, so `dealloc` and what it forgets play no part.
        let receiver = if property.is_class {
            Expr::Class(class)
        } else {
            let instance = maker.instance(class);
            maker.keep(instance)
        };
        let place = receiver.member(property.name.clone());
        let set = |maker: &mut Maker| {
            let mut value = maker.value(&property.ty);
            let owns = matches!(property.semantics, Semantics::Strong | Semantics::Copy);
            if !owns && values::is_reference(&property.ty) {
                value = maker.keep(value);
            }
            StmtKind::Expr(place.clone().assign(value))
        };

        if race != Race::GetGet {
            let first = set(&mut maker);
            let first = StmtKind::Pool(vec![maker.stmt(first)]);
            maker.prepare(first);
        }
        let threads = race.sets().map(|sets| {
            let mut thread = maker.function(if sets { "set" } else { "get" });
            let call = if sets {
                set(&mut maker)
            } else {
                let result = thread.add_local(Variable::new("result", property.ty.clone()));
                StmtKind::Declare(result, Some(place.clone()))
            };
            let call = maker.stmt(call);
            thread.body.push(maker.stmt(StmtKind::Pool(vec![call])));
            maker.program.add_function(thread)
        });
        if at_once {
            maker.prepare(StmtKind::Parallel(threads.into()));
        } else {
            for thread in threads {
                maker.prepare(StmtKind::Parallel(vec![thread]));
            }
        }
        maker.finish()
    }
}
