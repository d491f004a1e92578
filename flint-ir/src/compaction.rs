//! Renumbering a program's nodes in the order of its text.
//!
//! Passes leave what they drop in the arenas, and put what they make at the end. After a few, a
//! traversal misses the cache at almost every body and every variable, and most of each side table
//! stands for nothing.

use std::mem::{replace, take};

use la_arena::Arena;

use crate::{
    Atom, Body, BodyId, Declaration, Function, Program, SideTable, Span, Term, Variable,
    VariableMap,
};

impl Program {
    /// Keeps in the arenas only what `main` reaches, in the order of the text. The program means and
    /// prints the same, but every variable, body and function gets a new id.
    pub fn compact(&mut self) {
        fn emptied<T>(arena: &mut Arena<T>) -> Arena<T> {
            replace(arena, Arena::with_capacity(arena.len()))
        }
        let main = self.main;
        let mut compaction = Compaction {
            variables: emptied(&mut self.variables),
            bodies: emptied(&mut self.bodies),
            functions: emptied(&mut self.functions),
            tail_sites: take(&mut self.tail_sites),
            renamed: VariableMap::default(),
            program: self,
        };
        self.main = compaction.body(main);
    }
}

/// Moves nodes from the former arenas, which it holds, to the program's.
struct Compaction<'program> {
    program: &'program mut Program,
    variables: Arena<Declaration>,
    bodies: Arena<Body>,
    functions: Arena<Function>,
    tail_sites: SideTable<Body, Span>,
    renamed: VariableMap<Option<Variable>>,
}

impl Compaction<'_> {
    fn body(&mut self, former: BodyId) -> BodyId {
        let id = self.program.bodies.alloc(Body::default());
        self.program.tail_sites[id] = self.tail_sites[former];
        let mut body = take(&mut self.bodies[former]);
        for binding in &mut body.bindings {
            self.bind(&mut binding.variables);
            self.term(&mut binding.term);
        }
        self.term(&mut body.tail);
        self.program[id] = body;
        id
    }

    fn bind(&mut self, variables: &mut [Variable]) {
        for variable in variables {
            let former = replace(variable, self.program.variables.alloc(self.variables[*variable]));
            self.renamed[former] = Some(*variable);
        }
    }

    fn term(&mut self, term: &mut Term) {
        term.for_each_operand_mut(|atom| {
            if let Atom::Variable(variable) = atom {
                *variable = self.renamed[*variable].expect("a variable is bound before its uses");
            }
        });
        match term {
            Term::Switch { arms, default, .. } => {
                for arm in arms {
                    self.bind(&mut arm.fields);
                    arm.body = self.body(arm.body);
                }
                *default = default.map(|body| self.body(body));
            }
            Term::Branch { then, otherwise, .. } => {
                (*then, *otherwise) = (self.body(*then), self.body(*otherwise));
            }
            Term::Handle { body, exception, handler } => {
                *body = self.body(*body);
                self.bind(std::slice::from_mut(exception));
                *handler = self.body(*handler);
            }
            Term::Functions(functions) => {
                for id in functions {
                    let Function { ref mut parameters, body, .. } = self.functions[*id];
                    let mut parameters = take(parameters);
                    self.bind(&mut parameters);
                    let function =
                        Function { parameters, body: self.body(body), ..self.functions[*id] };
                    *id = self.program.functions.alloc(function);
                }
            }
            Term::Abstraction { body, .. } => *body = self.body(*body),
            Term::Unpack { contents, body, .. } => {
                self.bind(std::slice::from_mut(contents));
                *body = self.body(*body);
            }
            Term::Return(_)
            | Term::Call { .. }
            | Term::Raise { .. }
            | Term::Unreachable
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Primitive(_)
            | Term::Instantiate { .. }
            | Term::Pack { .. } => {}
        }
    }
}
