//! How often, and how, each variable is used.

use std::num::NonZeroU32;
use std::ops::Range;

use hashbrown::HashMap;

use crate::{Atom, BodyId, FunctionId, Primitive, Program, Term, Variable, VariableMap, Variables};

/// The uses of every variable of a program, and the references within its groups of functions.
#[derive(Clone, Debug, Default)]
pub struct Census {
    counts: VariableMap<Counts>,
    /// For each function that mentions its own group, its part of `mentions`.
    siblings: HashMap<Variable, Range<usize>>,
    mentions: Vec<Variable>,
    size: usize,
    sets_rounding_mode: bool,
    captures_continuations: bool,
    traces_exceptions: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    uses: u32,
    applications: u32,
    recursive: u32,
    /// While a function's group is being counted: how many groups are open, down to that one.
    level: Option<NonZeroU32>,
}

impl Census {
    /// Counts a whole program.
    pub fn new(program: &Program) -> Self {
        // Another phrase may do any of these.
        let census = Self {
            sets_rounding_mode: program.is_open,
            captures_continuations: program.is_open,
            traces_exceptions: program.is_open,
            ..Self::default()
        };
        let mut counter = Counter { program, census, open: Vec::new() };
        counter.body(program.main);
        counter.census
    }

    /// The [size](Program::size) of the program.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many times the variable is mentioned.
    #[inline]
    pub fn uses(&self, variable: Variable) -> u32 {
        self.counts[variable].uses
    }

    /// How many of those mentions call or instantiate it.
    #[inline]
    pub fn applications(&self, variable: Variable) -> u32 {
        self.counts[variable].applications
    }

    /// Whether the variable is mentioned other than to call or instantiate it.
    #[inline]
    pub fn escapes(&self, variable: Variable) -> bool {
        self.uses(variable) > self.applications(variable)
    }

    /// How many mentions of a function lie in the bodies of its own group.
    pub fn recursive_uses(&self, function: Variable) -> u32 {
        self.counts[function].recursive
    }

    /// The members of a function's group that its body mentions, once for each mention.
    pub fn siblings_mentioned(&self, function: Variable) -> &[Variable] {
        self.siblings.get(&function).map_or(&[], |range| &self.mentions[range.clone()])
    }

    /// Whether the program can change how reals are rounded.
    pub fn sets_rounding_mode(&self) -> bool {
        self.sets_rounding_mode
    }

    /// Whether a call can return twice, so that even top-level bindings may run again.
    pub fn captures_continuations(&self) -> bool {
        self.captures_continuations
    }

    /// Whether it matters where an exception is raised, since a handler has `exn.trace`.
    pub fn traces_exceptions(&self) -> bool {
        self.traces_exceptions
    }
}

struct Counter<'program> {
    program: &'program Program,
    census: Census,
    /// For each enclosing group, the members that its current one has mentioned so far.
    open: Vec<Variables>,
}

impl Counter<'_> {
    fn body(&mut self, body: BodyId) {
        let body = &self.program[body];
        for binding in &body.bindings {
            match &binding.term {
                Term::Functions(functions) => self.group(&binding.variables, functions),
                term => self.term(term),
            }
        }
        self.term(&body.tail);
    }

    fn group(&mut self, members: &[Variable], functions: &[FunctionId]) {
        self.census.size += members.len();
        let level = NonZeroU32::new(self.open.len() as u32 + 1);
        members.iter().for_each(|&member| self.census.counts[member].level = level);
        for (&member, &function) in members.iter().zip(functions) {
            self.open.push(Variables::new());
            self.body(self.program[function].body);
            if let Some(mentioned) = self.open.pop().filter(|it| !it.is_empty()) {
                let Census { siblings, mentions, .. } = &mut self.census;
                siblings.insert(member, mentions.len()..mentions.len() + mentioned.len());
                mentions.extend_from_slice(&mentioned);
            }
        }
        members.iter().for_each(|&member| self.census.counts[member].level = None);
    }

    #[inline(always)]
    fn term(&mut self, term: &Term) {
        let census = &mut self.census;
        census.size += 1;
        match term {
            Term::Call { function: Atom::Variable(applied), .. }
            | Term::Instantiate { abstraction: Atom::Variable(applied), .. } => {
                census.counts[*applied].applications += 1;
            }
            Term::Primitive(operation) => {
                census.sets_rounding_mode |= operation.primitive == Primitive::SetRoundingMode;
                census.captures_continuations |= operation.primitive == Primitive::ControlCapture;
                census.traces_exceptions |= operation.primitive == Primitive::ExceptionTrace;
            }
            _ => {}
        }
        term.for_each_operand(|atom| {
            if let Atom::Variable(variable) = atom {
                self.mention(variable);
            }
        });
        self.program.for_each_body(term, |_, body| self.body(body));
    }

    #[inline(always)]
    fn mention(&mut self, variable: Variable) {
        let counts = &mut self.census.counts[variable];
        counts.uses += 1;
        if let Some(level) = counts.level {
            counts.recursive += 1;
            self.open[level.get() as usize - 1].push(variable);
        }
    }
}
