//! How often, and how, each variable is used.

use hashbrown::HashMap;

use crate::{Atom, BodyId, Primitive, Program, Term, Variable, VariableMap};

/// The uses of every variable of a program, and the references within its groups of functions.
#[derive(Clone, Debug, Default)]
pub struct Census {
    counts: VariableMap<Counts>,
    siblings: HashMap<Variable, Vec<Variable>>,
    sets_rounding_mode: bool,
    captures_continuations: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    uses: u32,
    applications: u32,
    recursive: u32,
    /// For a function: the first variable of its group.
    group: Option<Variable>,
    /// For the first variable of a group: the member whose body is being counted.
    open_member: Option<Variable>,
}

impl Census {
    /// Counts a whole program.
    pub fn new(program: &Program) -> Self {
        let mut census = Self::default();
        census.count_body(program, program.main);
        census
    }

    /// How many times the variable is mentioned.
    pub fn uses(&self, variable: Variable) -> u32 {
        self.counts[variable].uses
    }

    /// How many of those mentions call or instantiate it.
    pub fn applications(&self, variable: Variable) -> u32 {
        self.counts[variable].applications
    }

    /// Whether the variable is mentioned other than to call or instantiate it.
    pub fn escapes(&self, variable: Variable) -> bool {
        self.uses(variable) > self.applications(variable)
    }

    /// How many mentions of a function lie in the bodies of its own group.
    pub fn recursive_uses(&self, function: Variable) -> u32 {
        self.counts[function].recursive
    }

    /// The members of a function's group that its body mentions, once for each mention.
    pub fn siblings_mentioned(&self, function: Variable) -> &[Variable] {
        self.siblings.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether the program can change how reals are rounded.
    pub fn sets_rounding_mode(&self) -> bool {
        self.sets_rounding_mode
    }

    /// Whether a call can return twice, so that even top-level bindings may run again.
    pub fn captures_continuations(&self) -> bool {
        self.captures_continuations
    }

    fn count_body(&mut self, program: &Program, body: BodyId) {
        for binding in &program[body].bindings {
            if let Term::Functions(functions) = &binding.term {
                let Some(&first) = binding.variables.first() else { continue };
                for &member in &binding.variables {
                    self.counts[member].group = Some(first);
                }
                for (&member, &function) in binding.variables.iter().zip(functions) {
                    self.counts[first].open_member = Some(member);
                    self.count_body(program, program[function].body);
                }
                self.counts[first].open_member = None;
            } else {
                self.count_term(program, &binding.term);
            }
        }
        self.count_term(program, &program[body].tail);
    }

    fn count_term(&mut self, program: &Program, term: &Term) {
        match term {
            Term::Call { function: Atom::Variable(applied), .. }
            | Term::Instantiate { abstraction: Atom::Variable(applied), .. } => {
                self.counts[*applied].applications += 1;
            }
            Term::Primitive(operation) => {
                self.sets_rounding_mode |= operation.primitive == Primitive::SetRoundingMode;
                self.captures_continuations |= operation.primitive == Primitive::ControlCapture;
            }
            _ => {}
        }
        term.for_each_operand(|atom| {
            if let Atom::Variable(variable) = atom {
                self.count_use(variable);
            }
        });
        program.for_each_body(term, |_, body| self.count_body(program, body));
    }

    fn count_use(&mut self, variable: Variable) {
        self.counts[variable].uses += 1;
        let group = self.counts[variable].group;
        if let Some(member) = group.and_then(|first| self.counts[first].open_member) {
            self.counts[variable].recursive += 1;
            self.siblings.entry(member).or_default().push(variable);
        }
    }
}
