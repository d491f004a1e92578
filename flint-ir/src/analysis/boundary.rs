//! What an open program may not assume.
//!
//! A phrase of the top level is compiled as a whole program, but other phrases run before and after
//! it. They meet it in two ways only:
//!
//! - **Values cross**, through `top.import` and `top.export`. All that such a value reaches keeps
//!   the representation that its type has by declaration, and may be read, written, called or kept
//!   by code that no pass sees. A pass that treats every primitive it does not know as an escape
//!   needs to know only the [types](Program::crossing_types), if it changes declarations.
//! - **Their code runs** in any call of an unknown function, and may do whatever any program does.
//!   So the [`Census`](super::Census) of an open program says that it does. The one exception is that
//!   no phrase forks.
//!
//! A phrase may also be stopped between any two stores, and later phrases see what it left. So one
//! assignment of the source must stay one store.

use crate::{Primitive, Program, Term, TypeId};

impl Program {
    /// The types at which values come from other phrases or go to them. A closed program has none.
    pub fn crossing_types(&self) -> Vec<TypeId> {
        use Primitive::{TopExport, TopImport, WeakGet, WeakNew};
        let mut crossing = Vec::new();
        if self.is_open {
            // A weak pointer hides the type of its target.
            self.walk(self.main, &mut |_, term| {
                if let Term::Primitive(operation) = term
                    && let TopImport | TopExport | WeakNew | WeakGet = operation.primitive
                {
                    crossing.extend(&self.types[operation.types]);
                }
            });
        }
        crossing
    }
}
