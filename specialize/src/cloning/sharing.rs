//! Which abstractions share their copies.
//!
//! A shared function cannot be inlined, and no typed rewrite changes a type that it can see inside.
//! That price is the same however little code the sharing saves, and most sharing saves very little.
//! So in `shape` mode one walk forecasts how many exact copies each abstraction would need, and only
//! those whose copies would be bulky are shared.
//!
//! A large program is mostly cold, and its size matters more, so there all but small functions are
//! shared. Half measures would make it larger than `full` does: one shared function is enough to keep
//! a datatype polymorphic, and the copies of the others would still be there.

use flint_ir::{
    Atom, BodyId, Census, Inlining, PassOption, Program, Report, Term, TypeList, Variable,
};
use hashbrown::{HashMap, HashSet};

use super::Specialization;

/// A call of a shared function takes about as much code as a copy of this size.
pub(super) const SMALL: PassOption<usize> =
    PassOption::new("small", "9", "in shape mode, copy any function of at most this many terms");

pub(super) const HOT: PassOption<usize> =
    PassOption::new("hot", "200", "the same for one that is used in a loop of a small program");

pub(super) const SAVING: PassOption<usize> = PassOption::new(
    "saving",
    "1000",
    "in a small program, share only to save this many terms, and a quarter of it",
);

pub(super) const LARGE: PassOption<usize> =
    PassOption::new("large", "100000", "a program of more terms than this is not small");

/// In a small program, sharing one function must also save a part in this many of the whole.
const LEAST_PART: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Bulky { saving: usize },

    Marked,
    Small { size: usize },
    Hot { size: usize },
    FewCopies { saving: usize, wanted: usize },
}

impl Verdict {
    pub(super) fn explain(self) -> String {
        match self {
            Self::Bulky { saving } => format!("sharing saves up to {saving} terms"),
            Self::Marked => "it is not shared, since it is marked `inline`".into(),
            Self::Small { size } => format!("it is not shared, since it has only {size} terms"),
            Self::Hot { size } => {
                format!("it is not shared, since it is used in a loop and has only {size} terms")
            }
            Self::FewCopies { saving, wanted } => {
                format!("it is not shared, since that would save {saving} terms, and not {wanted}")
            }
        }
    }
}

pub(super) enum Sharing {
    Nothing,
    /// By each abstraction's body, which the copies of an enclosing abstraction have in common.
    Chosen(HashMap<BodyId, Verdict>),
    Everything,
}

impl Sharing {
    pub(super) fn new(mode: Specialization, program: &Program, report: &Report) -> Self {
        match mode {
            Specialization::Full => Self::Nothing,
            Specialization::Shape => Self::Chosen(verdicts(program, report)),
            Specialization::AllShapes => Self::Everything,
        }
    }

    pub(super) fn verdict(&self, body: BodyId) -> Option<Verdict> {
        let Self::Chosen(verdicts) = self else { return None };
        verdicts.get(&body).copied()
    }

    pub(super) fn shares(&self, body: BodyId) -> bool {
        matches!(self, Self::Everything)
            || matches!(self.verdict(body), Some(Verdict::Bulky { .. }))
    }
}

fn verdicts(program: &Program, report: &Report) -> HashMap<BodyId, Verdict> {
    let (census, finished, known) = (Census::new(program), Vec::new(), HashMap::new());
    let mut survey =
        Survey { program, census, finished, known, instances: HashMap::new(), terms: 0, marks: 0 };
    survey.body(program.main, Place { abstraction: None, is_in_loop: false });

    let [small, hot, saving] = [SMALL, HOT, SAVING].map(|option| report.option(&option));
    let (hot, wanted) = match survey.terms {
        terms if terms <= report.option(&LARGE) => (hot, saving.max(terms / LEAST_PART)),
        _ => (0, 0),
    };
    let mut copies = HashMap::<Variable, usize>::new();
    // A use lies in an abstraction that ends later, so that one's forecast is ready.
    let decide = |variable: &Variable| {
        let &Abstraction { body, size, is_marked, is_hot, ref uses } = &survey.known[variable];
        let instances = uses.iter().map(|(_, within)| within.map_or(1, |outer| copies[&outer]));
        let count = instances.fold(0, usize::saturating_add);
        copies.insert(*variable, count);
        let saving = count.saturating_sub(1).saturating_mul(size);
        let verdict = match size {
            _ if is_marked => Verdict::Marked,
            _ if size <= small => Verdict::Small { size },
            _ if is_hot && size <= hot => Verdict::Hot { size },
            _ if saving < wanted => Verdict::FewCopies { saving, wanted },
            _ => Verdict::Bulky { saving },
        };
        (body, verdict)
    };
    survey.finished.iter().rev().map(decide).collect()
}

struct Survey<'a> {
    program: &'a Program,
    census: Census,
    /// The abstractions, in the order in which they end.
    finished: Vec<Variable>,
    known: HashMap<Variable, Abstraction>,
    /// The abstraction that each instance is of.
    instances: HashMap<Variable, Variable>,
    /// How many terms have been met.
    terms: usize,
    /// How many functions have been met that are marked `inline`.
    marks: usize,
}

struct Abstraction {
    body: BodyId,
    size: usize,
    is_marked: bool,
    is_hot: bool,
    /// Each list of arguments, with the abstraction in each copy of which it is another instance.
    uses: HashSet<(TypeList, Option<Variable>)>,
}

#[derive(Clone, Copy)]
struct Place {
    abstraction: Option<Variable>,
    is_in_loop: bool,
}

impl Survey<'_> {
    fn body(&mut self, body: BodyId, place: Place) {
        self.program[body].bindings.iter().for_each(|it| self.term(&it.variables, &it.term, place));
        self.term(&[], &self.program[body].tail, place);
    }

    fn term(&mut self, variables: &[Variable], term: &Term, place: Place) {
        let program = self.program;
        self.terms += 1;
        match *term {
            Term::Abstraction { body, .. } => {
                let (terms, marks) = (self.terms, self.marks);
                self.body(body, Place { abstraction: Some(variables[0]), ..place });
                let (size, is_marked) = (self.terms - terms, self.marks > marks);
                let abstraction =
                    Abstraction { body, size, is_marked, is_hot: false, uses: HashSet::new() };
                self.known.insert(variables[0], abstraction);
                self.finished.push(variables[0]);
            }
            Term::Instantiate { abstraction: Atom::Variable(used), types } => {
                let Some(abstraction) = self.known.get_mut(&used) else { return };
                let is_fixed = program[used].depth.binders() == 0
                    && program.types[types].iter().all(|&ty| program.types.is_closed(ty));
                abstraction.uses.insert((types, place.abstraction.filter(|_| !is_fixed)));
                variables.iter().for_each(|&instance| _ = self.instances.insert(instance, used));
            }
            Term::Call { function: Atom::Variable(callee), .. } if place.is_in_loop => {
                if let Some(used) = self.instances.get(&callee) {
                    self.known.get_mut(used).expect("it has been instantiated").is_hot = true;
                }
            }
            Term::Functions(ref group) => {
                for (&variable, &function) in variables.iter().zip(group) {
                    self.marks += usize::from(program[function].inlining == Inlining::Always);
                    let is_in_loop = place.is_in_loop || self.census.recursive_uses(variable) > 0;
                    self.body(program[function].body, Place { is_in_loop, ..place });
                }
            }
            _ => program.for_each_body(term, |_, inner| self.body(inner, place)),
        }
    }
}
