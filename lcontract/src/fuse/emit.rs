//! The loop for a chain.
//!
//! The loop is a function of a *cursor*, which is the source's, and of a *state*, which is the sink's.
//! The code for each stage is nested in that of the one before, so an element that is dropped goes
//! straight to the next round. A list is built by recursion under its constructor, as the Basis does.

use flint_ir::{
    Atom, Atoms, Builder, Constant, Primitive, Revision, Term, TypeId, Variable, Variables,
};

use super::chain::{Callback, Chain, Search, Sink, Source, Stage};
use super::code::{
    EMPTY, FULL, call, check_size, convert, if_less, inspect, integer, on_elements, step,
};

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
        Loop::write(builder, chain, result)
    });
}

struct Loop<'a> {
    chain: &'a Chain,
    result: TypeId,
    /// That of the source, unless it is a list.
    length: Option<Atom>,
    is_backwards: bool,
    /// The array that is being filled, and its length.
    target: Option<(Atom, Atom)>,
    /// For each [guard](Callback::guard), the loop that runs the stages before it from some cursor on.
    remainders: Vec<(usize, Variable)>,
}

/// How to go on to the next element.
struct Next {
    function: Variable,
    cursor: Atoms,
    /// The position of the present element, where the source has one.
    position: Option<Atom>,
}

impl Next {
    fn along(function: Variable, cursor: &[Atom]) -> Self {
        Self { function, cursor: cursor.into(), position: None }
    }

    fn with(&self, builder: &Builder, state: Option<Atom>) -> Term {
        call(builder, self.function.into(), self.cursor.iter().copied().chain(state).collect())
    }
}

impl<'a> Loop<'a> {
    /// Writes what comes before the loop, then the loop, and gives the call that starts it.
    fn write(builder: &mut Builder, chain: &'a Chain, result: TypeId) -> Term {
        let is_backwards = matches!(chain.sink, Sink::Fold { is_from_right: true, .. });
        let length = match chain.source {
            Source::Count { count, .. } => Some(convert(builder, count, TypeId::INT)),
            Source::Vector(vector) => {
                Some(on_elements(builder, Primitive::VectorLength, &[vector])[0].into())
            }
            Source::List(_) | Source::Append(..) => None,
        };
        let mut this =
            Self { chain, result, length, is_backwards, target: None, remainders: Vec::new() };
        if let Sink::Vector | Sink::Array = chain.sink {
            let length = length.unwrap_or_else(|| this.prepare(builder, Sink::Length, TypeId::INT));
            this.target = Some((this.allocate(builder, length), length));
        }
        let cursor: &[Atom] = match (chain.source, length) {
            (Source::List(list), _) if is_backwards => {
                let ty = builder.type_of(list);
                &[this.prepare(builder, Sink::Reversed, ty)]
            }
            (Source::List(list), _) => &[list],
            (Source::Append(front, back), _) => &[front, back],
            (_, Some(length)) if is_backwards => &[length],
            _ => &[integer(builder, TypeId::INT, 0)],
        };
        for &guard in &chain.guards {
            let (chain, remainders) = (&chain.part(guard, Sink::Nothing), this.remainders.clone());
            let remainder = Loop { chain, result: TypeId::UNIT, remainders, ..this };
            this.remainders.push((guard, remainder.define(builder, cursor, None)));
        }
        let state = this.initial(builder);
        let function = this.define(builder, cursor, state);
        Next::along(function, cursor).with(builder, state)
    }

    /// Runs another loop over the source first.
    fn prepare(&self, builder: &mut Builder, sink: Sink, result: TypeId) -> Atom {
        let term = Loop::write(builder, &self.chain.part(0, sink), result);
        builder.bind("prepared", term).into()
    }

    /// Defines the loop over the source, for a cursor and a state like these.
    fn define(&self, builder: &mut Builder, cursor: &[Atom], state: Option<Atom>) -> Variable {
        self.repeat(builder, cursor, state, |builder, function, cursor, state| match self.length {
            Some(length) => self.count(builder, function, (cursor[0], length), state),
            None => self.follow(builder, function, cursor, state),
        })
    }

    /// Defines a function that `round` gives the body of.
    fn repeat(
        &self,
        builder: &mut Builder,
        cursor: &[Atom],
        state: Option<Atom>,
        round: impl FnOnce(&mut Builder, Variable, &[Atom], Option<Atom>) -> Term,
    ) -> Variable {
        let types: Vec<_> =
            cursor.iter().chain(&state).map(|&atom| builder.type_of(atom)).collect();
        let names = cursor.iter().map(|_| "cursor").chain(["state"]);
        let parameters: Variables =
            names.zip(&types).map(|(name, &ty)| builder.variable(name, ty)).collect();
        let ty = builder.program.types.function(&types, &[self.result]);
        let function = builder.variable("fused", ty);
        let atoms: Atoms = parameters.iter().map(|&it| it.into()).collect();
        let (cursor, state) = atoms.split_at(cursor.len());
        let body = builder.body(|builder| round(builder, function, cursor, state.first().copied()));
        builder.define(function, parameters, body);
        function
    }

    /// One round of a loop over positions. Backwards, the cursor is one past the position.
    fn count(
        &self,
        builder: &mut Builder,
        function: Variable,
        (cursor, length): (Atom, Atom),
        state: Option<Atom>,
    ) -> Term {
        let (bounds, direction) = match self.is_backwards {
            true => ([integer(builder, TypeId::INT, 0), cursor], Primitive::Subtract),
            false => ([cursor, length], Primitive::Add),
        };
        let round = |builder: &mut Builder| {
            let stepped = step(builder, direction, cursor);
            let position = if self.is_backwards { stepped } else { cursor };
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
            let next = Next { position: Some(position), ..Next::along(function, &[stepped]) };
            self.stages(builder, &self.chain.stages, element, &next, state)
        };
        if_less(builder, bounds, round, |builder| self.finish(builder, state))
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
                let next = Next::along(function, &[back, empty]);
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
            let next = Next::along(function, &[&cell[1..], &cursor[1..]].concat());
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
                let image = self.apply(builder, function, next, &[element]);
                pass(builder, image)
            }
            Stage::Filter(test) => {
                let is_kept = self.apply(builder, test, next, &[element]);
                inspect(builder, is_kept, skip, |builder, _| pass(builder, element))
            }
            Stage::MapPartial(function) => {
                let option = self.apply(builder, function, next, &[element]);
                inspect(builder, option, skip, |builder, fields| pass(builder, fields[0]))
            }
            Stage::Flatten => {
                let inner =
                    self.repeat(builder, &[element], state, |builder, function, cursor, state| {
                        let round = |builder: &mut Builder, cell: &[Atom]| {
                            self.stages(
                                builder,
                                later,
                                cell[0],
                                &Next::along(function, &cell[1..]),
                                state,
                            )
                        };
                        inspect(builder, cursor[0], |builder| next.with(builder, state), round)
                    });
                Next::along(inner, &[element]).with(builder, state)
            }
        }
    }

    /// Calls one of the user's functions, on a tuple if it takes more than the element.
    fn apply(
        &self,
        builder: &mut Builder,
        callback: Callback,
        next: &Next,
        operands: &[Atom],
    ) -> Atom {
        let ty = builder.type_of(callback.function);
        let [parameter, result] = builder.program.types.parts(ty)[..] else {
            unreachable!("it takes one value and gives one")
        };
        let mut fields = Atoms::from_slice(operands);
        if callback.is_indexed {
            let index = builder.program.types.parts(parameter)[0];
            fields.insert(
                0,
                convert(builder, next.position.expect("the source has positions"), index),
            );
        }
        if fields.len() > 1 {
            fields = [builder.bind("tuple", Term::Record(fields)).into()][..].into();
        }
        let mut term = call(builder, callback.function, fields);
        if let Some(&(_, remainder)) =
            self.remainders.iter().find(|it| Some(it.0) == callback.guard)
        {
            let (body, exception) =
                (builder.body(|_| term), builder.variable("exception", TypeId::EXN));
            let handler = builder.body(|builder| {
                builder.bind("finished", Next::along(remainder, &next.cursor).with(builder, None));
                Term::Raise { exception: exception.into(), span: builder.span }
            });
            term = Term::Handle { body, exception, handler };
        }
        let image = builder.variable("element", result);
        builder.push([image], term);
        image.into()
    }

    fn initial(&self, builder: &mut Builder) -> Option<Atom> {
        match self.chain.sink {
            Sink::List { .. } | Sink::Apply(_) | Sink::Nothing => None,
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
                self.apply(builder, function, next, &[element]);
                return next.with(builder, None);
            }
            Sink::Nothing => return next.with(builder, None),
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
            Sink::Fold { step, .. } => self.apply(builder, step, next, &[element, so_far()]),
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
            let holds = self.apply(builder, test, next, &[element]);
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
