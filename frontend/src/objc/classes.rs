//! Joins each class's interfaces, extensions, categories and implementations, and synthesizes its
//! ivars and accessors as the compiler would.

use itertools::Itertools;
use locktwo_harness::program::{
    Class, ClassId, Global, Initialiser, Language, Method, Name, Ownership, Property, Span, Storage,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Container, Outline, Synthesis};
use super::properties::PropertyDeclaration;
use super::symbols::{Declarer, Symbol};
use super::token::Result;
use super::types::{CType, Form};
use crate::{ErrorKind, MAX_NESTING, Note};

/// The methods by which a class answers messages that it has no method for.
const FORWARDING: [&str; 3] =
    ["resolveInstanceMethod:", "forwardingTargetForSelector:", "forwardInvocation:"];

/// The protocols that have been defined, by name.
type Protocols<'t> = FxHashMap<&'t Name, &'t Container<'t>>;

/// Everything written about one class.
struct Parts<'t> {
    id: ClassId,
    containers: Vec<&'t Container<'t>>,
}

impl<'t> Parts<'t> {
    /// The `@implementation` of the class itself, or of one of its categories.
    fn implementation(&self, category: &Option<Name>) -> Option<&'t Container<'t>> {
        self.containers
            .iter()
            .copied()
            .find(|it| it.is_implementation() && it.category == *category)
    }

    /// Whether the class is the program's, and not just the subject of its categories.
    fn is_own(&self) -> bool {
        self.containers.iter().any(|it| it.category.is_none() && !it.is_extension)
    }
}

pub(super) fn declare<'t>(declarer: &mut Declarer<'_, 't>, outline: &'t Outline<'t>) -> Result<()> {
    let protocols: Protocols = outline.protocols.iter().map(|it| (&it.name.text, it)).collect();
    let mut classes = gather(declarer, outline);
    for parts in &classes {
        inherit(declarer, parts);
    }
    let depth = |parts: &Parts| declarer.program.ancestry(parts.id).take(MAX_NESTING + 1).count();
    if let Some(parts) = classes.iter().find(|parts| depth(parts) > MAX_NESTING) {
        let name = parts.containers[0].name;
        let ancestors = declarer.program.ancestry(parts.id).take(MAX_NESTING);
        return Err(match ancestors.duplicates().next() {
            Some(_) => name.invalid(format!("`{}` inherits from itself", name.text)),
            None => name.fault(ErrorKind::TooDeep),
        });
    }

    // What a class synthesizes depends on what it inherits.
    classes.sort_by_cached_key(depth);
    for parts in &classes {
        ivars(declarer, parts)?;
        methods(declarer, parts)?;
        let adopted = adopted(parts, &protocols);
        declarer.program[parts.id].protocols = adopted.iter().copied().cloned().collect();
        properties(declarer, parts, adopted.iter().filter_map(|it| protocols.get(it).copied()))?;
        methods_elsewhere(declarer, parts);
    }

    // A selector that the program's own classes answer has to be looked up when it is sent.
    for parts in classes.iter().filter(|parts| parts.is_own()) {
        let class = &declarer.program[parts.id];
        for (is_class, methods) in [(false, &class.methods), (true, &class.class_methods)] {
            for selector in methods.keys() {
                declarer.symbols.category_methods.remove(&(is_class, selector.clone()));
            }
        }
    }
    Ok(())
}

/// Adds an empty class for each name. With no `main`, the properties of a protocol that no class
/// adopts are to be checked too, so it gets a class to stand for it.
fn gather<'t>(declarer: &mut Declarer<'_, 't>, outline: &'t Outline<'t>) -> Vec<Parts<'t>> {
    let adopted: FxHashSet<_> = outline.classes.iter().flat_map(|it| &it.protocols).collect();
    let unadopted = outline.protocols.iter().filter(|protocol| {
        declarer.program.main.is_none()
            && !protocol.properties.is_empty()
            && !adopted.contains(&protocol.name.text)
    });
    let mut groups: Vec<Vec<&Container>> = Vec::new();
    let mut positions = FxHashMap::default();
    for container in outline.classes.iter().chain(unadopted) {
        let key = (&container.name.text, container.keyword.is("@protocol"));
        let position = *positions.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(container);
    }

    let add = |containers: Vec<&'t Container<'t>>| {
        let first = containers[0];
        let parts = Parts { id: declarer.program.add_class(Class::default()), containers };
        let name = first.name.text.clone();
        let home = parts.implementation(&None).unwrap_or(first).name.span.file;
        let class = &mut declarer.program[parts.id];
        (class.language, class.span) = ((declarer.language)(home), first.name.span);
        if first.keyword.is("@protocol") {
            class.name = name;
        } else if parts.is_own() {
            class.name = name.clone();
            declarer.symbols.classes.insert(name, parts.id);
        } else {
            class.name = format!("{name}({})", first.category.as_deref().unwrap_or("")).into();
            class.foreign_superclass = Some(name).filter(|name| name != "NSObject");
        }
        parts
    };
    groups.into_iter().map(add).collect()
}

fn inherit(declarer: &mut Declarer, parts: &Parts) {
    let class = &mut declarer.program[parts.id];
    match parts.containers.iter().find_map(|it| it.superclass).map(|name| &name.text) {
        Some(name) if name == "NSObject" => {}
        Some(name) => {
            class.superclass = declarer.symbols.classes.get(name).copied();
            class.foreign_superclass = class.superclass.is_none().then(|| name.clone());
        }
        None => {}
    }
    // Where not all its methods can be known, a message that none of them answers is an assumption.
    let lacks_interface =
        parts.containers.iter().all(|it| it.is_implementation() || it.is_extension);
    let mut methods = parts.containers.iter().flat_map(|it| &it.methods);
    let forwards = methods.any(|method| FORWARDING.contains(&&*method.name));
    if lacks_interface || forwards || parts.containers.iter().any(|it| it.is_incomplete) {
        class.foreign_superclass.get_or_insert_with(|| class.name.clone());
    }
}

fn ivars(declarer: &mut Declarer, parts: &Parts) -> Result<()> {
    for ivar in parts.containers.iter().flat_map(|it| &it.ivars) {
        let Some(name) = ivar.name else { continue };
        if declarer.symbols.ivars.insert((parts.id, ivar.name()), ivar.ty.clone()).is_some() {
            return Err(name.invalid(format!("the ivar `{}` is declared twice", name.text)));
        }
        declarer.program[parts.id].ivars.push(ivar.variable());
    }
    Ok(())
}

/// Adds the methods that have bodies. A category's replaces the class's own.
fn methods<'t>(declarer: &mut Declarer<'_, 't>, parts: &Parts<'t>) -> Result<()> {
    let implementations = parts.containers.iter().filter(|it| it.is_implementation());
    let (mut categories, is_own) = (FxHashSet::default(), parts.is_own());
    for container in implementations.sorted_by_key(|it| it.category.is_some()) {
        let class_name = &container.name.text;
        if !categories.insert(&container.category) {
            return Err(container.name.invalid(format!("`{class_name}` is implemented twice")));
        }
        let mut seen = FxHashSet::default();
        for method in container.methods.iter().filter(|method| method.body.is_some()) {
            let name = format!("{}[{class_name} {}]", method.start.text, method.name);
            let key = (method.is_static, method.name.clone());
            if !seen.insert(key.clone()) {
                return Err(method.start.invalid(format!("{name} is defined twice")));
            }
            let function = declarer.routine(name.into(), method, Some(parts.id));
            if !is_own {
                let known = declarer.symbols.category_methods.entry(key);
                known.and_modify(|it| *it = None).or_insert(Some(function));
            }
            let class = &mut declarer.program[parts.id];
            let table =
                if method.is_static { &mut class.class_methods } else { &mut class.methods };
            table.insert(method.name.clone(), Method::Function(function));
        }
    }
    Ok(())
}

/// Adds the methods of each interface whose implementation is not here. A method that an
/// implementation leaves out is missing at run time too.
fn methods_elsewhere(declarer: &mut Declarer, parts: &Parts) {
    let class = &mut declarer.program[parts.id];
    for container in
        parts.containers.iter().filter(|it| parts.implementation(&it.category).is_none())
    {
        for method in &container.methods {
            let table =
                if method.is_static { &mut class.class_methods } else { &mut class.methods };
            table.entry(method.name.clone()).or_insert(Method::Unmodelled);
        }
    }
}

/// The protocols that a class adopts, and those that they do.
fn adopted<'t>(parts: &Parts<'t>, protocols: &Protocols<'t>) -> Vec<&'t Name> {
    let mut pending: Vec<_> = parts.containers.iter().flat_map(|it| &it.protocols).rev().collect();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            found.push(name);
            pending.extend(protocols.get(name).into_iter().flat_map(|it| &it.protocols));
        }
    }
    found
}

/// Where a property's accessors come from, if they are not written by hand.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// An interface or an extension: the compiler synthesizes them.
    Class,
    /// A protocol or a category: only `@synthesize` could.
    Promise,
    /// An interface whose implementation is not here.
    Header,
}

fn properties<'t>(
    declarer: &mut Declarer<'_, 't>,
    parts: &Parts<'t>,
    protocols: impl Iterator<Item = &'t Container<'t>>,
) -> Result<()> {
    let is_implemented = parts.implementation(&None).is_some();
    let origin = |container: &Container| match &container.category {
        category @ Some(_) if parts.implementation(category).is_some() => Origin::Promise,
        Some(_) if !is_implemented => Origin::Header,
        Some(_) => Origin::Promise,
        None if !is_implemented => Origin::Header,
        None if container.keyword.is("@protocol") => Origin::Promise,
        None => Origin::Class,
    };
    let mut declared: Vec<(PropertyDeclaration, Origin)> = Vec::new();
    let mut positions = FxHashMap::default();
    let own = parts
        .containers
        .iter()
        .copied()
        .sorted_by_key(|it| (it.category.is_some(), it.is_extension));
    for container in own.chain(protocols) {
        for property in &container.properties {
            let key = (&property.name.text, property.attributes.is_class);
            let position = *positions.entry(key).or_insert(declared.len());
            match declared.get_mut(position) {
                Some((earlier, _)) if container.is_extension => earlier.redeclare(property),
                Some(_) => {}
                None => {
                    let mut property = property.clone();
                    property.is_private = container.is_extension;
                    declared.push((property, origin(container)));
                }
            }
        }
    }

    let syntheses = parts.containers.iter().flat_map(|it| &it.syntheses);
    let syntheses: FxHashMap<_, _> = syntheses.map(|it| (&it.property.text, it)).collect();
    let ivars = declarer.program[parts.id].ivars.iter().map(|ivar| ivar.name.clone());
    let mut builder = Builder { ivars: ivars.zip(0..).collect(), declarer, class: parts.id };
    for (declaration, origin) in &declared {
        builder.add(declaration, *origin, syntheses.get(&declaration.name.text).copied());
    }
    // Such as `finished = _finished`, for a property that NSOperation declares.
    for ivar in parts.containers.iter().flat_map(|it| &it.syntheses).filter_map(|it| it.ivar) {
        if !builder.ivars.contains_key(&ivar.text) {
            builder.add_ivar(ivar.text.clone(), CType::default(), ivar.span);
        }
    }
    if declared.iter().any(|(_, origin)| *origin == Origin::Header) {
        declarer.notes.push(Note::HeaderOnly(declarer.program[parts.id].name.clone()));
    }
    Ok(())
}

/// Adds properties to a class that has its ivars and methods.
struct Builder<'b, 'a, 't> {
    declarer: &'b mut Declarer<'a, 't>,
    class: ClassId,
    ivars: FxHashMap<Name, usize>,
}

impl Builder<'_, '_, '_> {
    fn add(
        &mut self,
        declaration: &PropertyDeclaration,
        origin: Origin,
        synthesis: Option<&Synthesis>,
    ) {
        let class = &self.declarer.program[self.class];
        let ivar_name = match synthesis.and_then(|it| it.ivar) {
            Some(ivar) => ivar.text.clone(),
            None => format!("_{}", declaration.name.text).into(),
        };
        let ivar = self.ivars.get(&ivar_name).copied();
        let ownership = ivar.map(|ivar| class.ivars[ivar].ownership);
        let mut property = declaration.resolve(class.language == Language::ObjC, ownership);

        let methods = if property.is_class { &class.class_methods } else { &class.methods };
        let is_hand_written = methods.contains_key(&property.getter)
            && (property.readonly || methods.contains_key(&property.setter));
        let is_synthesized = match (origin, synthesis) {
            _ if matches!(declaration.ty.form, Form::Opaque(_)) => false,
            (Origin::Header, _) => true,
            _ if property.is_class => false,
            (_, Some(synthesis)) => synthesis.ivar.is_some(),
            (Origin::Class, None) => !is_hand_written && !self.is_inherited(&property),
            (Origin::Promise, None) => false,
        };
        if is_synthesized {
            property.storage = Some(match ivar {
                Some(ivar) if !property.is_class => Storage::Ivar(ivar),
                _ => self.synthesize_storage(&property, ivar_name, &declaration.ty),
            });
        } else if is_hand_written {
            // Findings on the variable that such accessors guard by convention name the property.
            property.storage = match property.is_class {
                true => self.static_behind(&property, &ivar_name),
                false => ivar.map(Storage::Ivar),
            };
        }
        let key = (self.class, property.name.clone(), property.is_class);
        self.declarer.writable.insert(key, !property.readonly);
        self.declarer.program[self.class].add_property(property);
    }

    /// Whether a superclass has all the accessors that `property` needs.
    fn is_inherited(&self, property: &Property) -> bool {
        self.declarer.program.ancestry(self.class).skip(1).any(|class| {
            let key = (class, property.name.clone(), property.is_class);
            self.declarer.writable.get(&key).is_some_and(|&writable| writable || property.readonly)
        })
    }

    fn synthesize_storage(&mut self, property: &Property, name: Name, ty: &CType) -> Storage {
        let ownership = match ty.is_retainable() {
            true => property.semantics.ownership(),
            false if matches!(ty.form, Form::Pointer | Form::Unknown(_)) => Ownership::Unretained,
            false => Ownership::Strong,
        };
        let ty = CType { ownership: Some(ownership), ..ty.clone() };
        if !property.is_class {
            return Storage::Ivar(self.add_ivar(name, ty, property.span));
        }
        let name = format!("{}.{}", self.declarer.program[self.class].name, property.name);
        let global = Global {
            variable: ty.variable(name.into(), property.span),
            initialiser: Initialiser::Zero,
        };
        Storage::Global(self.declarer.program.add_global(global))
    }

    fn add_ivar(&mut self, name: Name, ty: CType, span: Span) -> usize {
        let ivars = &mut self.declarer.program[self.class].ivars;
        ivars.push(ty.variable(name.clone(), span));
        self.ivars.insert(name.clone(), ivars.len() - 1);
        self.declarer.symbols.ivars.insert((self.class, name), ty);
        ivars.len() - 1
    }

    fn static_behind(&self, property: &Property, underscored: &Name) -> Option<Storage> {
        let program = &*self.declarer.program;
        let Method::Function(getter) = program[self.class].class_methods[&property.getter] else {
            return None;
        };
        [underscored, &property.name].into_iter().find_map(|name| {
            match self.declarer.symbols.find(name, program[getter].span.file)? {
                Symbol::Global(global, _) => Some(Storage::Global(*global)),
                Symbol::Function(_) => None,
            }
        })
    }
}
