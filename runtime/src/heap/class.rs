//! Classes and metaclasses: ivar offsets, method lists and lookup.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::{fmt, iter};

use super::{Exception, Heap, Object, Strong};
use crate::{Id, Primitives, Std};

pub(super) const WORD: usize = size_of::<usize>();

/// What an ivar holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// An object, which the ivar owns.
    Strong,
    /// An object, until that is deallocated.
    Weak,
    /// This many words of plain data, at least one: a scalar or a struct.
    Words(usize),
}

/// An instance variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ivar {
    name: String,
    offset: usize,
    storage: Storage,
}

impl Ivar {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its distance in bytes from the start of an instance, where the class lies.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// What it holds.
    pub fn storage(&self) -> Storage {
        self.storage
    }
}

type Imp<Receiver, P> = Box<dyn Fn(&Receiver, &[&Object<P>]) -> Option<Strong<P>> + Send + Sync>;
type DeallocHook<P> = Box<dyn Fn(&Object<P>) + Send + Sync>;

enum Method<P: Primitives> {
    Instance(Imp<Object<P>, P>),
    Class(Imp<Class<P>, P>),
}

struct Definition<P: Primitives> {
    name: String,
    /// Its place in the registry. A class has an even one, and its metaclass the next.
    index: usize,
    superclass: Option<Arc<Self>>,
    /// Inherited ones first.
    ivars: Arc<[Ivar]>,
    instance_size: usize,
    methods: BTreeMap<String, Method<P>>,
    dealloc: Option<DeallocHook<P>>,
}

impl<P: Primitives> Definition<P> {
    fn empty(name: &str, index: usize, superclass: Option<Arc<Self>>) -> Self {
        Self {
            name: name.to_owned(),
            index,
            superclass,
            ivars: Arc::new([]),
            instance_size: WORD,
            methods: BTreeMap::new(),
            dealloc: None,
        }
    }
}

/// Every class of a heap. None is ever removed, so an object names its class by index.
pub(super) struct Registry<P: Primitives>(RwLock<Vec<Arc<Definition<P>>>>);

const ROOT: usize = 0;

impl<P: Primitives> Registry<P> {
    pub(super) fn with_root() -> Self {
        let root = Arc::new(Definition::empty("NSObject", ROOT, None));
        let metaclass = Definition::empty("NSObject", ROOT + 1, Some(Arc::clone(&root)));
        Self(RwLock::new(vec![root, Arc::new(metaclass)]))
    }

    fn read(&self) -> RwLockReadGuard<'_, Vec<Arc<Definition<P>>>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<P: Primitives> Heap<P> {
    /// `NSObject`, from which every class descends.
    pub fn root_class(&self) -> Class<P> {
        self.class_at(Id(ROOT))
    }

    /// The class called `name`.
    pub fn class(&self, name: &str) -> Option<Class<P>> {
        let index = self.0.classes.read().iter().position(|class| class.name == name)?;
        Some(self.class_at(Id(index)))
    }

    pub(super) fn class_at(&self, id: Id) -> Class<P> {
        Class { heap: self.clone(), definition: Arc::clone(&self.0.classes.read()[id.0]) }
    }
}

/// A class or a metaclass. It never changes, and lives as long as its heap.
///
/// ```
/// use locktwo_runtime::heap::Heap;
///
/// let heap = Heap::default();
/// let class = (heap.root_class().subclass("Node"))
///     .class_method("new", |class, _| class.instantiate().ok())
///     .method("self", |this, _| Some(this.retain()))
///     .register()?;
/// assert!(class.selectors().eq(["self"]));
/// assert!(class.metaclass().selectors().eq(["new"]));
///
/// let node = class.send("new", &[])?.unwrap();
/// assert_eq!(node.send("self", &[])?, Some(node));
/// # Ok::<(), locktwo_runtime::heap::Exception>(())
/// ```
pub struct Class<P: Primitives = Std> {
    heap: Heap<P>,
    definition: Arc<Definition<P>>,
}

impl<P: Primitives> Class<P> {
    /// The most bytes that an instance may take. Apple's runtime keeps the size in 32 bits.
    pub const MAX_INSTANCE_SIZE: usize = u32::MAX as usize;

    /// Its name, which a metaclass shares with its class.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The heap that it belongs to.
    pub fn heap(&self) -> &Heap<P> {
        &self.heap
    }

    /// Its superclass. That of the root metaclass is the root class.
    pub fn superclass(&self) -> Option<Self> {
        let definition = Arc::clone(self.definition.superclass.as_ref()?);
        Some(Self { heap: self.heap.clone(), definition })
    }

    /// The class that holds its class methods. That of any metaclass is the root metaclass.
    pub fn metaclass(&self) -> Self {
        self.heap.class_at(Id(if self.is_metaclass() { ROOT } else { self.definition.index } + 1))
    }

    /// Whether it is a metaclass.
    pub fn is_metaclass(&self) -> bool {
        self.definition.index % 2 == 1
    }

    /// The bytes that an instance takes: a word for its class, and then its ivars.
    pub fn instance_size(&self) -> usize {
        self.definition.instance_size
    }

    /// Its ivars in order of offset, inherited ones included.
    pub fn ivars(&self) -> &[Ivar] {
        &self.definition.ivars
    }

    /// The ivar called `name`.
    pub fn ivar(&self, name: &str) -> Option<&Ivar> {
        self.ivars().iter().find(|ivar| ivar.name == name)
    }

    /// The selectors of its own methods, sorted.
    pub fn selectors(&self) -> impl Iterator<Item = &str> {
        self.definition.methods.keys().map(String::as_str)
    }

    /// Whether it or a superclass has a method for `selector`.
    pub fn instances_respond_to(&self, selector: &str) -> bool {
        self.lookup(selector).is_some()
    }

    /// Calls a class method.
    ///
    /// # Errors
    /// If the metaclass has no such method.
    pub fn send(
        &self,
        selector: &str,
        arguments: &[&Object<P>],
    ) -> Result<Option<Strong<P>>, Exception> {
        match self.metaclass().lookup(selector) {
            Some(Method::Class(method)) => Ok(method(self, arguments)),
            _ => Err(Exception::UnrecognizedSelector(selector.to_owned())),
        }
    }

    /// Allocates an instance whose ivars are all zero.
    ///
    /// # Errors
    /// If this is a metaclass.
    pub fn instantiate(&self) -> Result<Strong<P>, Exception> {
        self.require_class()?;
        Ok(Strong::allocate(self, None))
    }

    /// Starts to define a subclass.
    pub fn subclass(&self, name: &str) -> ClassBuilder<P> {
        ClassBuilder {
            class: Definition::empty(name, 0, Some(Arc::clone(&self.definition))),
            metaclass: Definition::empty(name, 0, Some(self.metaclass().definition)),
            ivars: Vec::new(),
            superclass: self.clone(),
        }
    }

    pub(super) fn id(&self) -> Id {
        Id(self.definition.index)
    }

    pub(super) fn layout(&self) -> &Arc<[Ivar]> {
        &self.definition.ivars
    }

    pub(super) fn require_class(&self) -> Result<(), Exception> {
        if self.is_metaclass() { Err(self.incompatible()) } else { Ok(()) }
    }

    pub(super) fn incompatible(&self) -> Exception {
        Exception::IncompatibleClass(self.name().to_owned())
    }

    pub(super) fn run_dealloc_hooks(&self, object: &Object<P>) {
        self.ancestry().filter_map(|class| class.dealloc.as_ref()).for_each(|hook| hook(object));
    }

    fn ancestry(&self) -> impl Iterator<Item = &Definition<P>> {
        iter::successors(Some(&*self.definition), |class| class.superclass.as_deref())
    }

    fn lookup(&self, selector: &str) -> Option<&Method<P>> {
        self.ancestry().find_map(|class| class.methods.get(selector))
    }
}

impl<P: Primitives> Object<P> {
    /// Calls an instance method.
    ///
    /// # Errors
    /// If the object's class has no such method.
    pub fn send(
        &self,
        selector: &str,
        arguments: &[&Self],
    ) -> Result<Option<Strong<P>>, Exception> {
        match self.class().lookup(selector) {
            Some(Method::Instance(method)) => Ok(method(self, arguments)),
            _ => Err(Exception::UnrecognizedSelector(selector.to_owned())),
        }
    }
}

impl<P: Primitives> Clone for Class<P> {
    fn clone(&self) -> Self {
        Self { heap: self.heap.clone(), definition: Arc::clone(&self.definition) }
    }
}

impl<P: Primitives> PartialEq for Class<P> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.definition, &other.definition)
    }
}

impl<P: Primitives> Eq for Class<P> {}

impl<P: Primitives> fmt::Debug for Class<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_metaclass() { "Metaclass" } else { "Class" };
        f.debug_tuple(kind).field(&self.name()).finish()
    }
}

/// A class that is being defined. See [`Class::subclass`].
///
/// The heap owns its methods, so one that captures an object or a class of that heap leaks both.
/// Reach them through the receiver instead.
#[must_use = "the class does not exist until it is registered"]
pub struct ClassBuilder<P: Primitives = Std> {
    superclass: Class<P>,
    class: Definition<P>,
    metaclass: Definition<P>,
    ivars: Vec<(String, Storage)>,
}

impl<P: Primitives> ClassBuilder<P> {
    /// Adds an ivar after those that it has.
    pub fn ivar(mut self, name: &str, storage: Storage) -> Self {
        self.ivars.push((name.to_owned(), storage));
        self
    }

    /// Adds an instance method. The caller owns its result.
    pub fn method(
        mut self,
        selector: &str,
        method: impl Fn(&Object<P>, &[&Object<P>]) -> Option<Strong<P>> + Send + Sync + 'static,
    ) -> Self {
        self.class.methods.insert(selector.to_owned(), Method::Instance(Box::new(method)));
        self
    }

    /// Adds a class method, which goes to the metaclass.
    pub fn class_method(
        mut self,
        selector: &str,
        method: impl Fn(&Class<P>, &[&Object<P>]) -> Option<Strong<P>> + Send + Sync + 'static,
    ) -> Self {
        self.metaclass.methods.insert(selector.to_owned(), Method::Class(Box::new(method)));
        self
    }

    /// Sets what runs when an instance loses its last reference, before the superclass's hook.
    ///
    /// It runs once, with no stripe held and the ivars intact, and may use any property. If it
    /// lets a new reference escape, the memory stays until that is released too.
    pub fn on_dealloc(mut self, hook: impl Fn(&Object<P>) + Send + Sync + 'static) -> Self {
        self.class.dealloc = Some(Box::new(hook));
        self
    }

    /// Lays out the ivars and adds the class and its metaclass to the heap.
    ///
    /// # Errors
    /// If its name or an ivar's is taken, it is too large, or its superclass is a metaclass.
    pub fn register(self) -> Result<Class<P>, Exception> {
        let Self { superclass, mut class, mut metaclass, ivars: added } = self;
        superclass.require_class()?;

        let mut ivars = superclass.ivars().to_vec();
        let mut offset = superclass.instance_size();
        for (name, storage) in added {
            if ivars.iter().any(|ivar| ivar.name == name) {
                return Err(Exception::Redefined(name));
            }
            ivars.push(Ivar { name, offset, storage });
            let words = if let Storage::Words(words) = storage { words.max(1) } else { 1 };
            offset = offset.saturating_add(words.saturating_mul(WORD));
        }
        if offset > Class::<P>::MAX_INSTANCE_SIZE {
            return Err(Exception::TooLarge(class.name));
        }
        (class.ivars, class.instance_size) = (ivars.into(), offset);

        let heap = superclass.heap;
        let mut classes = heap.0.classes.0.write().unwrap_or_else(PoisonError::into_inner);
        if classes.iter().any(|other| other.name == class.name) {
            return Err(Exception::Redefined(class.name));
        }
        (class.index, metaclass.index) = (classes.len(), classes.len() + 1);
        let definition = Arc::new(class);
        classes.extend([Arc::clone(&definition), Arc::new(metaclass)]);
        Ok(Class { heap: heap.clone(), definition })
    }
}
