//! Functions by their qualified names.

use hashbrown::HashMap;

use crate::{BodyId, Name, Program, Term, Variable};

/// The definitions of functions and abstractions, by [name](crate::Declaration::qualified_name).
///
/// A polymorphic function is found as its abstraction, and after `clone` as its copies. A name
/// outlasts the passes that change a function's arguments or specialise it to them, so a pass that
/// relies on what `List.map` means stands before those. It should also be first in the pipeline, or
/// `lcontract` will have inlined a function that is used once.
///
/// ```
/// # use flint_ir::QualifiedNames;
/// let source = "fn Box.id(x: int) = x  fn Box.id#2(x: real) = x  tfn id[a] = fn(x: a) => x";
/// let program = flint_ir::parse(source)?;
/// let names = QualifiedNames::new(&program);
/// assert_eq!((names.functions("Box.id").len(), names.functions("id").len()), (2, 1));
/// assert!(names.library_functions("Box.id").is_empty());
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct QualifiedNames {
    all: HashMap<Name, Vec<Variable>>,
    library: HashMap<Name, Vec<Variable>>,
}

impl QualifiedNames {
    /// Analyses a whole program.
    pub fn new(program: &Program) -> Self {
        let mut names = Self::default();
        names.collect(program, program.main, None);
        names
    }

    /// The variables that define a function of this name, in the order of the text.
    pub fn functions(&self, name: impl Into<Name>) -> &[Variable] {
        self.all.get(&name.into()).map_or(&[], Vec::as_slice)
    }

    /// Those of them that a built-in library defines. There are none if the program does not use it.
    pub fn library_functions(&self, name: impl Into<Name>) -> &[Variable] {
        self.library.get(&name.into()).map_or(&[], Vec::as_slice)
    }

    /// `abstraction` is the name of the one whose body this is, which stands for its function too.
    fn collect(&mut self, program: &Program, body: BodyId, abstraction: Option<Name>) {
        for binding in &program[body].bindings {
            let mut inner = None;
            if let Term::Functions(_) | Term::Abstraction { .. } = binding.term {
                for &variable in &binding.variables {
                    let name = program[variable].qualified_name();
                    inner = matches!(binding.term, Term::Abstraction { .. }).then_some(name);
                    if abstraction != Some(name) {
                        self.all.entry(name).or_default().push(variable);
                        if program.library_name(variable).is_some() {
                            self.library.entry(name).or_default().push(variable);
                        }
                    }
                }
            }
            program.for_each_body(&binding.term, |_, body| self.collect(program, body, inner));
        }
        program.for_each_body(&program[body].tail, |_, body| self.collect(program, body, None));
    }
}
