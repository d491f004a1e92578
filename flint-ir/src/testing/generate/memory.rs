//! Reads and writes that are close together, from which an optimiser may wrongly conclude that a cell
//! has not changed.
//!
//! The cells hold integers, and may be the same one. Each value that is read is used once, some steps
//! later and perhaps on one path only, so that there are loads to reuse, to hoist and to sink.

use super::Writer;
use super::choices::Choices;
use super::scope::call;
use crate::{Atom, Inlining, Primitive, Term, Type, TypeId};

const INT: TypeId = TypeId::INT;

/// The length of an array, and the most turns of the loop.
const LENGTH: usize = 4;

/// What the steps work on.
struct Scene {
    cells: [Atom; 2],
    is_array: bool,
    /// A function that adds its argument to one of the cells.
    bump: Option<Atom>,
    /// Integers from 0 to below [`LENGTH`].
    indices: Vec<Atom>,
}

impl Writer<'_> {
    pub(super) fn memory_traffic(&mut self) -> Option<()> {
        let mut scene = self.scene();
        let signature = self.types().function(&[INT, INT], &[INT]);
        let (function, parameters) = (self.variables(&[signature])[0], self.variables(&[INT, INT]));
        let [turn, total] = [0, 1].map(|at| Atom::from(parameters[at]));
        scene.indices.push(turn);
        let turns = self.small_int(1..LENGTH + 1);
        let turns = self.opaque(turns);
        let body = self.body(|writer| {
            let test = writer.builder.operation(Primitive::Less, &[INT], &[turn, turns]);
            let then = writer.body(|writer| {
                let (total, one) = (writer.steps(&scene, total), writer.small_int(1..2));
                call(function, &[writer.apply(Primitive::Add, &[INT], &[turn, one]), total])
            });
            Term::Branch { test, then, otherwise: writer.body(|_| Term::value(total)) }
        });
        self.builder.define(function, parameters, body);
        let arguments = [self.small_int(0..1), self.value(INT)];
        let total = self.bind(call(function, &arguments))[0];
        self.observe(total.into(), 0);
        self.observe(scene.cells[0], 1);
        Some(())
    }

    fn scene(&mut self) -> Scene {
        let is_array = self.random.one_in(2);
        let [first, other] = [(); 2].map(|()| {
            let (length, contents) = (self.small_int(LENGTH..LENGTH + 1), self.small_int(1..100));
            match is_array {
                true => self.apply(Primitive::ArrayNew, &[INT], &[length, contents]),
                false => self.apply(Primitive::RefNew, &[INT], &[contents]),
            }
        });
        let ty = self.types().intern(if is_array { Type::Array(INT) } else { Type::Ref(INT) });
        let second = self.bind_as(&[ty], |writer| {
            let operands = [writer.prelude.zero, writer.small_int(0..2)];
            let test = writer.builder.operation(Primitive::IntEqual, &[INT], &operands);
            let [then, otherwise] = [first, other].map(|it| writer.body(|_| Term::value(it)));
            Term::Branch { test, then, otherwise }
        })[0];
        let (zero, any) = (self.small_int(0..1), self.small_int(0..LENGTH));
        let indices = vec![zero, zero, self.opaque(any)];
        let mut scene = Scene { cells: [first, second.into()], is_array, bump: None, indices };
        scene.bump = self.random.one_in(3).then(|| self.bump(&scene));
        scene
    }

    fn bump(&mut self, scene: &Scene) -> Atom {
        let signature = self.types().function(&[INT], &[]);
        let (function, amount) = (self.variables(&[signature])[0], self.variables(&[INT])[0]);
        let body = self.body(|writer| {
            let old = writer.fetch(scene);
            let new = writer.apply(Primitive::Add, &[INT], &[old, amount.into()]);
            writer.deposit(scene, new);
            Term::values(&[])
        });
        let id = self.builder.function([amount], body);
        self.builder.program[id].inlining = Inlining::Never;
        self.builder.push([function], Term::Functions([id].into_iter().collect()));
        function.into()
    }

    /// Gives a new total, which depends on all that was read.
    fn steps(&mut self, scene: &Scene, mut total: Atom) -> Atom {
        let mut unused = vec![self.fetch(scene)];
        for _ in 0..2 + self.random.below(6) {
            match (self.random.below(6), scene.bump) {
                (0, Some(bump)) => drop(self.bind(call(bump, &[total]))),
                (0 | 1, _) => self.deposit(scene, total),
                (2 | 3, _) => unused.push(self.fetch(scene)),
                _ if unused.is_empty() => {}
                _ => {
                    let value = unused.remove(0);
                    total = self.mix_on_one_path(scene, total, value);
                }
            }
        }
        unused.into_iter().fold(total, |total, value| self.mix(total, value))
    }

    fn mix_on_one_path(&mut self, scene: &Scene, total: Atom, value: Atom) -> Atom {
        let operands = [self.random.choose(&scene.indices), self.random.choose(&scene.indices)];
        let test = self.builder.operation(Primitive::LessOrEqual, &[INT], &operands);
        let total = self.bind_as(&[INT], |writer| {
            let then = writer.body(|writer| Term::value(writer.mix(total, value)));
            let otherwise = writer.body(|writer| {
                if writer.random.one_in(2) {
                    writer.deposit(scene, total);
                }
                Term::value(total)
            });
            Term::Branch { test, then, otherwise }
        });
        total[0].into()
    }

    fn mix(&mut self, total: Atom, value: Atom) -> Atom {
        let factor = self.small_int(31..32);
        let scaled = self.apply(Primitive::Multiply, &[INT], &[total, factor]);
        self.apply(Primitive::Add, &[INT], &[scaled, value])
    }

    fn fetch(&mut self, scene: &Scene) -> Atom {
        let get = if scene.is_array { Primitive::ArrayGet } else { Primitive::RefGet };
        let place = self.place_in(scene);
        self.apply(get, &[INT], &place)
    }

    fn deposit(&mut self, scene: &Scene, value: Atom) {
        let set = if scene.is_array { Primitive::ArraySet } else { Primitive::RefSet };
        let operands = [self.place_in(scene), vec![value]].concat();
        self.primitive(set, &[INT], &operands);
    }

    /// A cell, and an index if it needs one.
    fn place_in(&mut self, scene: &Scene) -> Vec<Atom> {
        let (cell, index) = (self.random.choose(&scene.cells), self.random.choose(&scene.indices));
        [cell].into_iter().chain(scene.is_array.then_some(index)).collect()
    }

    /// The same integer, which no optimiser can know.
    fn opaque(&mut self, number: Atom) -> Atom {
        self.apply(Primitive::Add, &[INT], &[number, self.prelude.zero])
    }
}
