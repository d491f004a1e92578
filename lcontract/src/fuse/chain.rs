//! What each of the Basis's functions means: a source, perhaps a stage, and a sink.

use flint_ir::{Atom, Definitions, Name, Place, Program, Term, Type, TypeId, Variable};
use hashbrown::HashMap;

/// One call of a function of the Basis.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub(super) place: Place,
    /// The function, as the user knows it.
    pub(super) label: &'static str,
    pub(super) source: Source,
    pub(super) stage: Option<Stage>,
    pub(super) sink: Sink,
}

/// Calls that are to be one loop.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    /// Where they stand, first to last.
    pub(super) places: Vec<Place>,
    pub(super) source: Source,
    pub(super) stages: Vec<Stage>,
    pub(super) sink: Sink,
    /// Whether a search may stop at its answer. If not, the stages still run on the rest.
    pub(super) stops_early: bool,
    /// The [guards](Callback::guard) of its functions, in ascending order.
    pub(super) guards: Vec<usize>,
}

/// Where the elements come from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// The integers from zero up to `count`. It raises `Size` if that is negative, or if it `is_length`
    /// of a vector and too great.
    Count {
        count: Atom,
        is_length: bool,
    },
    List(Atom),
    /// One list and then another.
    Append(Atom, Atom),
    /// A vector. It is an array only in a link that continues a chain, since no stage reads one.
    Vector(Atom),
}

/// What becomes of each element on its way.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    Map(Callback),
    Filter(Callback),
    MapPartial(Callback),
    /// It is a list, whose elements go on in turn.
    Flatten,
}

/// What is made of the elements.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sink {
    /// A list, which ends in `rest` if that is given.
    List {
        rest: Option<Atom>,
    },
    Reversed,
    Vector,
    Array,
    Length,
    Nothing,
    Apply(Callback),
    Fold {
        step: Callback,
        initial: Atom,
        is_from_right: bool,
    },
    Search(Search, Callback),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Search {
    Exists,
    All,
    Find,
}

/// A function that the user has passed. It takes the element, after its position if it `is_indexed`,
/// and before what a fold has so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Callback {
    pub(super) function: Atom,
    pub(super) is_indexed: bool,
    /// If it raises, this many stages of the chain run on the remaining elements before the exception
    /// goes on, as they would have run before it.
    pub(super) guard: Option<usize>,
}

impl Link {
    /// The sequence that it reads.
    pub(super) fn input(&self) -> Option<Atom> {
        match self.source {
            Source::List(input) | Source::Vector(input) => Some(input),
            Source::Count { .. } | Source::Append(..) => None,
        }
    }

    /// Whether it builds a sequence in order, which can be left out.
    pub(super) fn is_producer(&self) -> bool {
        matches!(self.sink, Sink::List { .. } | Sink::Vector | Sink::Array)
    }

    /// Its function, if it is given one.
    pub(super) fn callback(&self) -> Option<Callback> {
        self.clone().callback_mut().copied()
    }

    pub(super) fn callback_mut(&mut self) -> Option<&mut Callback> {
        match (&mut self.stage, &mut self.sink) {
            (
                Some(Stage::Map(callback) | Stage::Filter(callback) | Stage::MapPartial(callback)),
                _,
            )
            | (
                _,
                Sink::Apply(callback)
                | Sink::Fold { step: callback, .. }
                | Sink::Search(_, callback),
            ) => Some(callback),
            _ => None,
        }
    }
}

impl Chain {
    /// Its source and its first `stages`, with another sink.
    pub(super) fn part(&self, stages: usize, sink: Sink) -> Self {
        Self { stages: self.stages[..stages].to_vec(), sink, guards: Vec::new(), ..self.clone() }
    }

    /// Whether as many elements reach the sink as leave the source.
    pub(super) fn keeps_length(&self) -> bool {
        self.stages.iter().all(|stage| matches!(stage, Stage::Map(_)))
    }
}

/// What a function does, apart from its arguments.
#[derive(Clone, Copy)]
enum Meaning {
    Tabulate,
    Map,
    Filter,
    MapPartial,
    /// It gives the same elements in another kind of sequence.
    Convert,
    Append,
    Concat,
    Reverse,
    Length,
    Apply,
    FoldLeft,
    FoldRight,
    Find(Search),
}

#[derive(Clone, Copy)]
enum Sequence {
    List,
    Vector,
    Array,
}

#[derive(Clone, Copy)]
struct Operation {
    label: &'static str,
    meaning: Meaning,
    /// What it takes and what it gives, where those are sequences.
    sequences: (Sequence, Sequence),
    is_indexed: bool,
}

/// The functions that fuse, by their qualified names. The monomorphic vectors and arrays, and
/// `String`, have the same functions under other names.
pub(super) struct Operations(HashMap<Name, Operation>);

impl Operations {
    pub(super) fn new() -> Self {
        use Meaning::*;
        use Sequence::{Array, List, Vector};
        let indexed = [("mapi", Map), ("appi", Apply), ("foldli", FoldLeft), ("foldri", FoldRight)];
        let mut table = HashMap::new();
        let mut add = |name: &str, label: &str, meaning, sequences| {
            let is_indexed = indexed.iter().any(|(last, _)| name.rsplit('.').next() == Some(last));
            let label = Name::new(label).as_str();
            table.insert(Name::new(name), Operation { label, meaning, sequences, is_indexed });
        };
        let traversals = [
            ("map", Map),
            ("app", Apply),
            ("foldl", FoldLeft),
            ("foldr", FoldRight),
            ("exists", Find(Search::Exists)),
            ("all", Find(Search::All)),
            ("find", Find(Search::Find)),
        ];
        for (structure, sequence) in [("Vector", Vector), ("Array", Array)] {
            for (name, meaning) in traversals.into_iter().chain(indexed) {
                if let (Array, Map) = (sequence, meaning) {
                    continue;
                }
                let label = format!("{structure}.{name}");
                add(&format!("{structure}.Traversals.{name}"), &label, meaning, (sequence, Vector));
            }
            for (name, meaning) in [("tabulate", Tabulate), ("length", Length)] {
                let name = format!("{structure}.{name}");
                add(&name, &name, meaning, (sequence, sequence));
            }
            let label = format!("{structure}.fromList");
            add(&format!("Raw{label}"), &label, Convert, (List, sequence));
        }
        let lists = [
            ("tabulate", Tabulate),
            ("filter", Filter),
            ("mapPartial", MapPartial),
            ("@", Append),
            ("concat", Concat),
            ("rev", Reverse),
            ("length", Length),
        ];
        for (name, meaning) in traversals.into_iter().chain(lists) {
            let name = format!("List.{name}");
            add(&name, &name, meaning, (List, List));
        }
        add("String.explode", "String.explode", Convert, (Vector, List));
        Self(table)
    }

    pub(super) fn knows(&self, program: &Program, function: Variable) -> bool {
        self.operation(program, function).is_some()
    }

    /// Only the polymorphic original counts. A copy may have been specialised to its callers.
    fn operation(&self, program: &Program, function: Variable) -> Option<Operation> {
        let declaration = &program[function];
        let operation = self.0.get(&declaration.qualified_name())?;
        (!program.types.is_closed(declaration.ty) && program.library_name(function).is_some())
            .then_some(*operation)
    }

    /// What a term does, if it calls one of these functions in the way that the front end does.
    pub(super) fn link(
        &self,
        program: &Program,
        definitions: &Definitions,
        place: Place,
        term: &Term,
    ) -> Option<Link> {
        let application = definitions.application(program, term).filter(|it| it.is_saturated)?;
        let Operation { label, meaning, sequences: (takes, gives), is_indexed } =
            self.operation(program, application.function)?;
        let only = |arguments: &flint_ir::Atoms| (arguments.len() == 1).then(|| arguments[0]);
        let arguments: Vec<_> = application.arguments.iter().map(only).collect::<Option<_>>()?;
        let Term::Call { function, .. } = *term else { return None };
        let (_, result) = signature(program, function)?;

        let is_integer = |ty: TypeId| matches!(program.types[ty], Type::Int(_));
        let callback = |function: Atom, is_fold: bool| {
            let (parameter, _) = signature(program, function)?;
            let (count, parts) = (
                1 + usize::from(is_indexed) + usize::from(is_fold),
                program.types.parts(parameter),
            );
            let is_tuple =
                matches!(program.types[parameter], Type::Record(_)) && parts.len() == count;
            (count == 1 || (is_tuple && (!is_indexed || is_integer(parts[0]))))
                .then_some(Callback { function, is_indexed, guard: None })
        };
        let source = |input| {
            if matches!(takes, Sequence::List) {
                Source::List(input)
            } else {
                Source::Vector(input)
            }
        };
        let built = match gives {
            Sequence::List => Sink::List { rest: None },
            Sequence::Vector => Sink::Vector,
            Sequence::Array => Sink::Array,
        };
        let pair = |tuple| <[Atom; 2]>::try_from(definitions.fields(program, tuple)?).ok();
        let (source, stage, sink) = match (meaning, &arguments[..]) {
            (Meaning::Tabulate, &[tuple]) => {
                let [count, f] =
                    pair(tuple).filter(|&[count, _]| is_integer(program.declared_type(count)))?;
                let is_length = !matches!(gives, Sequence::List);
                (Source::Count { count, is_length }, Some(Stage::Map(callback(f, false)?)), built)
            }
            (Meaning::Map, &[f, input]) => {
                (source(input), Some(Stage::Map(callback(f, false)?)), built)
            }
            (Meaning::Filter, &[f, input]) => {
                (source(input), Some(Stage::Filter(callback(f, false)?)), built)
            }
            (Meaning::MapPartial, &[f, input]) => {
                (source(input), Some(Stage::MapPartial(callback(f, false)?)), built)
            }
            (Meaning::Convert, &[input]) => (source(input), None, built),
            (Meaning::Append, &[tuple]) => {
                let [front, back] = pair(tuple).filter(|_| {
                    definitions.census().uses(tuple.variable().expect("it is bound")) == 1
                })?;
                (source(front), None, Sink::List { rest: Some(back) })
            }
            (Meaning::Concat, &[input]) => (source(input), Some(Stage::Flatten), built),
            (Meaning::Reverse, &[input]) => (source(input), None, Sink::Reversed),
            (Meaning::Length, &[input]) if is_integer(result) => {
                (source(input), None, Sink::Length)
            }
            (Meaning::Apply, &[f, input]) => {
                (source(input), None, Sink::Apply(callback(f, false)?))
            }
            (Meaning::FoldLeft | Meaning::FoldRight, &[f, initial, input]) => {
                let is_from_right = matches!(meaning, Meaning::FoldRight);
                (
                    source(input),
                    None,
                    Sink::Fold { step: callback(f, true)?, initial, is_from_right },
                )
            }
            (Meaning::Find(search), &[f, input]) => {
                (source(input), None, Sink::Search(search, callback(f, false)?))
            }
            _ => return None,
        };
        Some(Link { place, label, source, stage, sink })
    }
}

/// The types of the one parameter and the one result of a function.
fn signature(program: &Program, function: Atom) -> Option<(TypeId, TypeId)> {
    let Type::Function { parameters, results } = program.types[program.declared_type(function)]
    else {
        return None;
    };
    let (&[parameter], &[result]) = (&program.types[parameters], &program.types[results]) else {
        return None;
    };
    Some((parameter, result))
}
