//! A program paired with the accessors that it runs on.

use std::fmt;
use std::sync::Arc;

use locktwo_runtime::{Runtime, WeakTable};
use smol_str::format_smolstr;

use super::layout::{Layout, VariableId};
use super::methods::MethodTable;
use crate::Accessors;
use crate::engine::LockId;
use crate::program::{
    ClassId, Expr, GlobalId, Method, Name, Node, Ownership, Program, Property, Storage,
};

/// What is under test, with all that its executions have in common worked out once.
pub struct Subject {
    pub(crate) program: Program,
    pub(crate) accessors: Arc<dyn Accessors>,
    pub(crate) runtime: Runtime<LockId>,
    pub(crate) weak_table: WeakTable<LockId>,
    pub(crate) layouts: Vec<Layout>,
    pub(crate) globals: Layout,
    /// Each class's instance methods, and its class methods.
    methods: Vec<[MethodTable; 2]>,
    /// Whether a weak or unowned variable, or an associated object, can tell when any object goes.
    pub(crate) has_observers: bool,
}

impl Subject {
    /// Prepares `program` to run on `accessors`.
    pub fn new(mut program: Program, accessors: Arc<dyn Accessors>) -> Self {
        let mut locks = 0;
        let mut new_lock = || {
            locks += 1;
            LockId(locks - 1)
        };
        let runtime = Runtime::new(program.stripes, &mut new_lock);
        let weak_table = WeakTable::new(program.stripes, &mut new_lock);

        let layouts = Layout::of_classes(&program);
        let mut globals = Layout::object();
        for id in 0..program.globals.len() as u32 {
            globals.push(&program, &layouts, VariableId::Global(GlobalId(id)));
        }
        let has_observers = (program.classes.iter().flat_map(|class| &class.ivars))
            .chain(program.globals.iter().map(|global| &global.variable))
            .chain(program.functions.iter().flat_map(|function| &function.locals))
            .any(|variable| matches!(variable.ownership, Ownership::Weak | Ownership::Unowned));
        let has_observers = has_observers || associates_objects(&mut program);
        let methods = (program.classes.iter())
            .map(|class| [MethodTable::new(&class.methods), MethodTable::new(&class.class_methods)])
            .collect();
        Self { program, accessors, runtime, weak_table, layouts, globals, methods, has_observers }
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn layout(&self, class: ClassId) -> &Layout {
        &self.layouts[class.0 as usize]
    }

    /// The method that answers `selector`, and the class that has it.
    pub(crate) fn method(
        &self,
        class: ClassId,
        is_class: bool,
        selector: &str,
    ) -> Option<(ClassId, Method)> {
        self.program.ancestry(class).find_map(|id| {
            Some((id, self.methods[id.0 as usize][usize::from(is_class)].get(selector)?))
        })
    }

    pub(crate) fn property(&self, class: ClassId, is_class: bool, name: &str) -> Option<&Property> {
        let mut properties =
            self.program.ancestry(class).flat_map(|id| &self.program[id].properties);
        properties.find(|property| property.is_class == is_class && property.name == name)
    }

    /// The ivar or field called `name`, in `class` or a superclass.
    pub(crate) fn ivar(&self, class: ClassId, name: &str) -> Option<(ClassId, u32)> {
        self.program.ancestry(class).find_map(|id| {
            Some((id, self.program[id].ivars.iter().position(|ivar| ivar.name == name)? as u32))
        })
    }

    /// The variable's name without its class. One behind a property has the property's.
    pub(crate) fn short_name(&self, id: VariableId) -> &Name {
        let name = &self.program[id].name;
        let VariableId::Ivar(class, index) = id else { return name };
        let backs = |property: &&Property| match property.storage {
            Some(storage) => storage == Storage::Ivar(index as usize),
            // Hand-written accessors conventionally use `_name`.
            None => name.strip_prefix('_') == Some(&property.name),
        };
        self.program[class].properties.iter().find(backs).map_or(name, |property| &property.name)
    }

    /// What findings call the variable, such as `Session.token`.
    pub(crate) fn label(&self, id: VariableId) -> Name {
        match id {
            VariableId::Ivar(class, _) => {
                format_smolstr!("{}.{}", self.program[class].name, self.short_name(id))
            }
            _ => self.program[id].name.clone(),
        }
    }

    /// Such as `property stripe 3`.
    pub(crate) fn lock_name(&self, lock: LockId) -> String {
        let (lock, stripes) = (lock.0 as usize, self.program.stripes);
        let table = ["property", "struct", "C++ object", "weak"][(lock / stripes).min(3)];
        format!("{table} stripe {}", lock % stripes)
    }
}

fn associates_objects(program: &mut Program) -> bool {
    let mut found = false;
    for stmt in program.functions.iter_mut().flat_map(|function| &mut function.body) {
        stmt.walk(&mut |node| {
            found |= matches!(node, Node::Expr(Expr::CallExternal(name, _)) if name == "objc_setAssociatedObject");
        });
    }
    found
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Subject").field("program", &self.program).finish_non_exhaustive()
    }
}
