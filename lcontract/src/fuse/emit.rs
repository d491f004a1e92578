//! The loop for a chain.
//!
//! The loop is a function of a *cursor*, which is the source's, and of a *state*, which is the sink's.
//! The code for each stage is nested in that of the one before, so an element that is dropped goes
//! straight to the next round. A list is built by recursion under its constructor, as the Basis does.

use flint_ir::{
    Arm, Atom, Atoms, Builder, BuiltinException, Constant, Literal, MAXIMUM_LENGTH, Pattern,
    Primitive, Revision, Term, Type, TypeId, Variable, Variables,
};

use super::chain::{Callback, Chain, Search, Sink, Source, Stage};

/// The constructor with no fields of `list` and of `option`, and the other.
const EMPTY: u32 = 0;
const FULL: u32 = 1;

pub(super) fn emit(chain: &Chain, revision: &mut Revision) {
    let (&last, earlier) = chain.places.split_last().expect("a chain has links");
    for (index, &place) in earlier.iter().enumerate() {
        revision.substitute(place, |builder| {
            if let (0, Source::Count { count, is_length }) = (index, chain.source) {
                check_size(builder, count, is_length);
            }
        });
    }
    revision.replace(last, |builder| {
        let (call, depth) = (last.term(builder.program).clone(), builder.depth());
        let result = builder.program.result_types(&call, depth).expect("it is a call")[0];
        Loop { chain, result, target: None }.write(builder)
    });
}

struct Loop<'a> {
    chain: &'a Chain,
    result: TypeId,
    /// The array that is being filled, and its length.
    target: Option<(Atom, Atom)>,
}

/// How to go on to the next element.
struct Next {
    function: Variable,
    cursor: Atoms,
    /// The position of the present element, where the source has one.
    position: Option<Atom>,
}

impl Next {
    fn with(&self, builder: &Builder, state: Option<Atom>) -> Term {
        call(builder, self.function.into(), self.cursor.iter().copied().chain(state).collect())
    }
}

impl Loop<'_> {
    fn write(mut self, builder: &mut Builder) -> Term {
        let is_backwards = matches!(self.chain.sink, Sink::Fold { is_from_right: true, .. });
        let length = match self.chain.source {
            Source::Count { count, .. } => Some(convert(builder, count, TypeId::INT)),
            Source::Vector(vector) => {
                Some(on_elements(builder, Primitive::VectorLength, &[vector])[0].into())
            }
            Source::List(_) | Source::Append(..) => None,
        };
        if let Sink::Vector | Sink::Array = self.chain.sink {
            let length = length.unwrap_or_else(|| self.prepare(builder, Sink::Length, TypeId::INT));
            self.target = Some((self.allocate(builder, length), length));
        }
        let cursor: &[Atom] = match self.chain.source {
            Source::List(list) if is_backwards => {
                let ty = builder.type_of(list);
                &[self.prepare(builder, Sink::Reversed, ty)]
            }
            Source::List(list) => &[list],
            Source::Append(front, back) => &[front, back],
            Source::Count { .. } | Source::Vector(_) => &[length
                .filter(|_| is_backwards)
                .unwrap_or_else(|| integer(builder, TypeId::INT, 0))],
        };
        let state = self.initial(builder);
        self.repeat(builder, cursor, state, |builder, function, cursor, state| match length {
            Some(length) => self.count(builder, function, (cursor[0], length), state, is_backwards),
            None => self.follow(builder, function, cursor, state),
        })
    }

    /// Runs another loop over the source first.
    fn prepare(&self, builder: &mut Builder, sink: Sink, result: TypeId) -> Atom {
        let chain = Chain { stages: Vec::new(), sink, ..self.chain.clone() };
        let term = Loop { chain: &chain, result, target: None }.write(builder);
        builder.bind("prepared", term).into()
    }

    /// Defines a loop, and starts it.
    fn repeat(
        &self,
        builder: &mut Builder,
        cursor: &[Atom],
        state: Option<Atom>,
        round: impl FnOnce(&mut Builder, Variable, &[Atom], Option<Atom>) -> Term,
    ) -> Term {
        let first: Atoms = cursor.iter().copied().chain(state).collect();
        let types: Vec<_> = first.iter().map(|&atom| builder.type_of(atom)).collect();
        let names = cursor.iter().map(|_| "cursor").chain(["state"]);
        let parameters: Variables =
            names.zip(&types).map(|(name, &ty)| builder.variable(name, ty)).collect();
        let ty = builder.program.types.function(&types, &[self.result]);
        let (function, atoms) = (
            builder.variable("fused", ty),
            parameters.iter().map(|&it| it.into()).collect::<Atoms>(),
        );
        let body = builder.body(|builder| {
            round(builder, function, &atoms[..cursor.len()], atoms.get(cursor.len()).copied())
        });
        builder.define(function, parameters, body);
        call(builder, function.into(), first)
    }

    /// One round of a loop over positions. Backwards, the cursor is one past the position.
    fn count(
        &self,
        builder: &mut Builder,
        function: Variable,
        (cursor, length): (Atom, Atom),
        state: Option<Atom>,
        is_backwards: bool,
    ) -> Term {
        let (low, high) = if is_backwards {
            (integer(builder, TypeId::INT, 0), cursor)
        } else {
            (cursor, length)
        };
        let round = |builder: &mut Builder| {
            let stepped = step(
                builder,
                if is_backwards { Primitive::Subtract } else { Primitive::Add },
                cursor,
            );
            let position = if is_backwards { stepped } else { cursor };
            let element = match self.chain.source {
                Source::Vector(vector) => {
                    on_elements(builder, Primitive::VectorGetUnchecked, &[vector, position])[0]
                        .into()
                }
                Source::Count { count, .. } => {
                    let ty = builder.type_of(count);
                    convert(builder, position, ty)
                }
                Source::List(_) | Source::Append(..) => unreachable!("a list has no positions"),
            };
            let next = Next { function, cursor: [stepped][..].into(), position: Some(position) };
            self.stages(builder, &self.chain.stages, element, &next, state)
        };
        if_less(builder, [low, high], round, |builder| self.finish(builder, state))
    }

    /// One round of a loop along a list, which another may follow.
    fn follow(
        &self,
        builder: &mut Builder,
        function: Variable,
        cursor: &[Atom],
        state: Option<Atom>,
    ) -> Term {
        let at_end = |builder: &mut Builder| match *cursor {
            [empty, back] => {
                let next = Next { function, cursor: [back, empty].into(), position: None };
                inspect(
                    builder,
                    back,
                    |builder| self.finish(builder, state),
                    |builder, _| next.with(builder, state),
                )
            }
            _ => self.finish(builder, state),
        };
        inspect(builder, cursor[0], at_end, |builder, cell| {
            let next = Next {
                function,
                cursor: [&cell[1..], &cursor[1..]].concat().into(),
                position: None,
            };
            self.stages(builder, &self.chain.stages, cell[0], &next, state)
        })
    }

    fn stages(
        &self,
        builder: &mut Builder,
        stages: &[Stage],
        element: Atom,
        next: &Next,
        state: Option<Atom>,
    ) -> Term {
        let Some((&stage, later)) = stages.split_first() else {
            return self.consume(builder, element, next, state);
        };
        let (skip, pass) = (
            |builder: &mut Builder| next.with(builder, state),
            |builder: &mut Builder, element| self.stages(builder, later, element, next, state),
        );
        match stage {
            Stage::Map(function) => {
                let image = apply(builder, function, next, &[element]);
                pass(builder, image)
            }
            Stage::Filter(test) => {
                let is_kept = apply(builder, test, next, &[element]);
                inspect(builder, is_kept, skip, |builder, _| pass(builder, element))
            }
            Stage::MapPartial(function) => {
                let option = apply(builder, function, next, &[element]);
                inspect(builder, option, skip, |builder, fields| pass(builder, fields[0]))
            }
            Stage::Flatten => {
                self.repeat(builder, &[element], state, |builder, function, cursor, state| {
                    inspect(
                        builder,
                        cursor[0],
                        |builder| next.with(builder, state),
                        |builder, cell| {
                            let next = Next { function, cursor: cell[1..].into(), position: None };
                            self.stages(builder, later, cell[0], &next, state)
                        },
                    )
                })
            }
        }
    }

    fn initial(&self, builder: &mut Builder) -> Option<Atom> {
        match self.chain.sink {
            Sink::List { .. } | Sink::Apply(_) => None,
            Sink::Reversed => Some(self.construct(builder, EMPTY, &[])),
            Sink::Vector | Sink::Array => Some(integer(builder, TypeId::INT, 0)),
            Sink::Length => Some(integer(builder, self.result, 0)),
            Sink::Fold { initial, .. } => Some(initial),
            Sink::Search(search, _) => {
                (!self.chain.stops_early).then(|| self.answer(builder, search, None))
            }
        }
    }

    fn consume(
        &self,
        builder: &mut Builder,
        element: Atom,
        next: &Next,
        state: Option<Atom>,
    ) -> Term {
        let so_far = || state.expect("this sink has a state");
        let state = match self.chain.sink {
            Sink::List { .. } => {
                let rest = builder.bind("rest", next.with(builder, None));
                return Term::value(self.construct(builder, FULL, &[element, rest.into()]));
            }
            Sink::Search(search, test) => {
                return self.search(builder, (search, test), element, next, state);
            }
            Sink::Apply(function) => {
                apply(builder, function, next, &[element]);
                return next.with(builder, None);
            }
            Sink::Reversed => self.construct(builder, FULL, &[element, so_far()]),
            Sink::Vector | Sink::Array => {
                let (array, _) = self.target.expect("it has been allocated");
                // While every element arrives, the position serves, and the state goes unused.
                let position =
                    next.position.filter(|_| self.chain.keeps_length()).unwrap_or_else(so_far);
                on_elements(builder, Primitive::ArraySetUnchecked, &[array, position, element]);
                step(builder, Primitive::Add, position)
            }
            Sink::Length => step(builder, Primitive::Add, so_far()),
            Sink::Fold { step, .. } => apply(builder, step, next, &[element, so_far()]),
        };
        next.with(builder, Some(state))
    }

    /// A search that cannot stop has its answer for a state, and tests no element once that is settled.
    fn search(
        &self,
        builder: &mut Builder,
        (search, test): (Search, Callback),
        element: Atom,
        next: &Next,
        state: Option<Atom>,
    ) -> Term {
        let go_on = |builder: &mut Builder| next.with(builder, state);
        let settle = |builder: &mut Builder| {
            let answer = self.answer(builder, search, Some(element));
            if state.is_some() { next.with(builder, Some(answer)) } else { Term::value(answer) }
        };
        let examine = |builder: &mut Builder| {
            let holds = apply(builder, test, next, &[element]);
            match search {
                Search::All => inspect(builder, holds, settle, |builder, _| go_on(builder)),
                Search::Exists | Search::Find => {
                    inspect(builder, holds, go_on, |builder, _| settle(builder))
                }
            }
        };
        match (state, search) {
            (None, _) => examine(builder),
            (Some(answer), Search::All) => {
                inspect(builder, answer, go_on, |builder, _| examine(builder))
            }
            (Some(answer), _) => inspect(builder, answer, examine, |builder, _| go_on(builder)),
        }
    }

    /// The result of a search that this element has settled, or that none has.
    fn answer(&self, builder: &mut Builder, search: Search, element: Option<Atom>) -> Atom {
        match search {
            Search::Exists => Constant::boolean(element.is_some()).into(),
            Search::All => Constant::boolean(element.is_none()).into(),
            Search::Find => {
                self.construct(builder, element.map_or(EMPTY, |_| FULL), element.as_slice())
            }
        }
    }

    fn finish(&self, builder: &mut Builder, state: Option<Atom>) -> Term {
        match (self.chain.sink, state) {
            (Sink::Vector | Sink::Array, Some(filled)) => self.seal(builder, filled),
            (_, Some(result)) | (Sink::List { rest: Some(result) }, _) => Term::value(result),
            (Sink::List { rest: None }, _) => Term::value(self.construct(builder, EMPTY, &[])),
            (Sink::Search(search, _), _) => Term::value(self.answer(builder, search, None)),
            _ => Term::value(Atom::UNIT),
        }
    }

    /// The part of the array that has been filled, as the result.
    fn seal(&self, builder: &mut Builder, filled: Atom) -> Term {
        let (array, length) = self.target.expect("it has been allocated");
        let give = |builder: &mut Builder, array| match self.chain.sink {
            Sink::Vector => Term::values(&on_elements(builder, Primitive::ArrayFreeze, &[array])),
            _ => Term::value(array),
        };
        if self.chain.keeps_length() {
            return give(builder, array);
        }
        let shorten = |builder: &mut Builder| {
            let (shorter, zero) =
                (self.allocate(builder, filled), integer(builder, TypeId::INT, 0));
            on_elements(builder, Primitive::ArrayCopy, &[shorter, zero, array, zero, filled]);
            give(builder, shorter)
        };
        if_less(builder, [filled, length], shorten, |builder| give(builder, array))
    }

    fn allocate(&self, builder: &mut Builder, length: Atom) -> Atom {
        let element = builder.program.types.parts(self.result);
        let operation = builder.operation(Primitive::ArrayAllocate, &element, &[length]);
        builder.bind("target", Term::Primitive(operation)).into()
    }

    fn construct(&self, builder: &mut Builder, constructor: u32, fields: &[Atom]) -> Atom {
        builder
            .bind("result", Term::Construct { ty: self.result, constructor, fields: fields.into() })
            .into()
    }
}

/// Raises `Size` as `tabulate` does.
fn check_size(builder: &mut Builder, count: Atom, is_length: bool) {
    let count = convert(builder, count, TypeId::INT);
    // As unsigned numbers, negative ones are above either limit.
    let limit =
        builder.program.constants.int(if is_length { MAXIMUM_LENGTH as i64 } else { i64::MAX });
    let test = builder.operation(Primitive::LessOrEqualUnsigned, &[TypeId::INT], &[count, limit]);
    let then = builder.body(|_| Term::values(&[]));
    let otherwise = builder.body(|builder| {
        let size = builder.program.constants.intern(Literal::Tag(BuiltinException::Size));
        let make = builder.operation(
            Primitive::ExceptionMake,
            &[TypeId::UNIT],
            &[size.into(), Atom::UNIT],
        );
        Term::Raise {
            exception: builder.bind("exception", Term::Primitive(make)).into(),
            span: builder.span,
        }
    });
    builder.push([], Term::Branch { test, then, otherwise });
}

/// Calls one of the user's functions, on a tuple if it takes more than the element.
fn apply(
    builder: &mut Builder,
    Callback { function, is_indexed }: Callback,
    next: &Next,
    operands: &[Atom],
) -> Atom {
    let mut fields = Atoms::from_slice(operands);
    if is_indexed {
        let ty = builder.type_of(function);
        let types = &builder.program.types;
        let index = types.parts(types.parts(ty)[0])[0];
        fields.insert(0, convert(builder, next.position.expect("the source has positions"), index));
    }
    if fields.len() > 1 {
        fields = [builder.bind("tuple", Term::Record(fields)).into()][..].into();
    }
    builder.bind("element", call(builder, function, fields)).into()
}

fn call(builder: &Builder, function: Atom, arguments: Atoms) -> Term {
    Term::Call { function, arguments, span: builder.span }
}

/// Switches on a list, an option or a boolean. `full` is given the fields of the second constructor.
fn inspect(
    builder: &mut Builder,
    scrutinee: Atom,
    empty: impl FnOnce(&mut Builder) -> Term,
    full: impl FnOnce(&mut Builder, &[Atom]) -> Term,
) -> Term {
    let ty = builder.type_of(scrutinee);
    let types = builder.program.types.constructor_fields(ty, FULL);
    let types = builder.program.types.to_vec(types);
    let fields: Variables = ["element", "rest"]
        .into_iter()
        .zip(types)
        .map(|(name, ty)| builder.variable(name, ty))
        .collect();
    let atoms: Atoms = fields.iter().map(|&field| field.into()).collect();
    let arms = vec![
        Arm {
            pattern: Pattern::Constructor(EMPTY),
            fields: Variables::new(),
            body: builder.body(empty),
        },
        Arm {
            pattern: Pattern::Constructor(FULL),
            fields,
            body: builder.body(|builder| full(builder, &atoms)),
        },
    ];
    Term::Switch { scrutinee, arms, default: None }
}

fn if_less(
    builder: &mut Builder,
    operands: [Atom; 2],
    then: impl FnOnce(&mut Builder) -> Term,
    otherwise: impl FnOnce(&mut Builder) -> Term,
) -> Term {
    let test = builder.operation(Primitive::Less, &[TypeId::INT], &operands);
    Term::Branch { test, then: builder.body(then), otherwise: builder.body(otherwise) }
}

/// Applies a primitive at the type of the elements of its first operand.
fn on_elements(builder: &mut Builder, primitive: Primitive, operands: &[Atom]) -> Variables {
    let sequence = builder.type_of(operands[0]);
    let element = builder.program.types.parts(sequence);
    let operation = builder.operation(primitive, &element, operands);
    builder.bind_all("result", Term::Primitive(operation))
}

/// Adds or subtracts one.
fn step(builder: &mut Builder, primitive: Primitive, number: Atom) -> Atom {
    let ty = builder.type_of(number);
    let one = integer(builder, ty, 1);
    let operation = builder.operation(primitive, &[ty], &[number, one]);
    builder.bind("next", Term::Primitive(operation)).into()
}

/// The same integer at another width.
fn convert(builder: &mut Builder, number: Atom, to: TypeId) -> Atom {
    let from = builder.type_of(number);
    if from == to {
        return number;
    }
    let operation = builder.operation(Primitive::SignExtend, &[from, to], &[number]);
    builder.bind("index", Term::Primitive(operation)).into()
}

fn integer(builder: &mut Builder, ty: TypeId, value: i64) -> Atom {
    let Type::Int(width) = builder.program.types[ty] else {
        unreachable!("counts have a fixed width")
    };
    builder.program.constants.intern(Literal::Int(width, value)).into()
}
