//! Random programs that fork and have no races, so that they print what a sequential run does.
//!
//! Any expression of the general generator may be a task. It has no race because at most one side of
//! a fork may mention the variables that could lead to something mutable; every other task is written
//! *apart*, seeing only immutable data and functions that were written apart themselves. Tasks that do
//! share mutable data, and divide it by a plan, are the `kernels`.

mod kernels;

use super::cells::SPLITS;
use super::scope::Variable;
use super::types::{Head, Type};
use super::{Dialect, Program, Writer, heading};

/// What every program needs before it. It needs the annotation `allowFFI true`.
pub const PRELUDE: &str = concat!(
    include_str!("prelude.sml"),
    include_str!("tasks.sml"),
    "(* Without a race, nothing is mixed. *)\nval mixture = same\n"
);

/// The size of a program's outermost fork.
const SIZE: usize = 10;

/// Loops that gather what `body` gives for the numbers below `count`, and what they gather it in.
/// Each way to combine is associative, and none is commutative.
#[rustfmt::skip]
const GATHERINGS: [(&str, Head); 6] = [
    ("ForkJoin.reducem op@ [] (0, count) (fn i => [body i])", Head::List),
    ("ForkJoin.reducem op o (fn rest => rest) (0, count) (fn i => let val x = body i in fn rest => x :: rest end) []", Head::List),
    ("ForkJoin.pareduce (0, count) [] (fn (i, rest) => body i :: rest) (fn (left, right) => right @ left)", Head::List),
    ("ForkJoin.reducem (fn (left, NONE) => left | (_, right) => right) NONE (0, count) (SOME o body)", Head::Option),
    ("let val all = ForkJoin.alloc count in ForkJoin.parfor 1 (0, count) (fn i => Array.update (all, i, body i)); all end", Head::Array),
    ("let val all = ForkJoin.alloc count in ForkJoin.parform (0, count) (fn i => Array.update (all, i, body i)); Array.vector all end", Head::Vector),
];

/// The program that a seed stands for. Its outermost fork is preceded by fewer than `size` declarations.
pub fn program(seed: u64, size: usize) -> Program {
    let mut writer = Writer::new(seed, Dialect::default());
    let declarations = if writer.random.bool() { writer.kernel() } else { writer.forking(size) };
    let start = format!("val () = start \"{}\"", heading(seed));
    Program { declarations: vec![start, writer.reported(&declarations)] }
}

impl Writer {
    fn forking(&mut self, size: usize) -> String {
        self.forks = true;
        let mut declarations = self.several(0, size - 1, Self::capturable);
        let fork = self.fork(&Type::UNIT, SIZE);
        declarations.push(format!("val () = {fork} handle exn => caught exn"));
        declarations.extend(self.observations_of_cells());
        declarations.join("\n")
    }

    /// A declaration for tasks to use.
    fn capturable(&mut self) -> String {
        match self.random.u8(..6) {
            0 | 1 => self.definition(),
            2 => {
                let (declaration, function) =
                    self.apart(|writer| (writer.function(SIZE / 2), writer.scope.variables.pop()));
                let function = function.expect("the function is bound");
                self.scope.shareable.push(function.name.clone());
                self.scope.variables.push(function);
                declaration
            }
            _ => {
                let ty = self.any_type();
                let value = self.inert_leaf(&ty);
                format!("val {} : {ty} = {value}", self.binder(&ty))
            }
        }
    }

    /// Forks, observes the results, and goes on to any expression.
    pub(super) fn fork(&mut self, ty: &Type, size: usize) -> String {
        let (fork, result) = match self.random.u8(..4) {
            0 => self.gathering(size),
            1 => self.recursion(size),
            _ => self.pair(size),
        };
        self.scoped(|writer| {
            let name = writer.binder(&result);
            let (hash, rest) = (writer.hashed(&name, &result), writer.expression(ty, size / 5));
            format!("(let val {name} : {result} = {fork} in see {hash}; {rest} end)")
        })
    }

    fn pair(&mut self, size: usize) -> (String, Type) {
        let (types, owner) = ([self.any_type(), self.type_within(1)], self.random.usize(..2));
        let [left, right] = [0, 1].map(|side| {
            let task = |writer: &mut Self| writer.task(&types[side], size / 2);
            if side == owner { task(self) } else { self.apart(task) }
        });
        (format!("ForkJoin.par (fn () => {left}, fn () => {right})"), Type::new(Head::Tuple, types))
    }

    /// The tree of forks is fixed, so any expression may combine two results, and any may raise.
    fn recursion(&mut self, size: usize) -> (String, Type) {
        let (ty, split, count) = (self.any_type(), self.choose(&SPLITS), self.random.usize(2..7));
        let text = self.apart(|writer| {
            let index = writer.binder(&Type::INT);
            let leaf = writer.task(&ty, size / 2);
            let (left, right) = (writer.binder(&ty), writer.binder(&ty));
            format!(
                "let fun go (low as {index}, high) : {ty} = if high - low = 1 then {leaf} else \
                 let val middle = {split} \
                 val ({left}, {right}) = ForkJoin.par (fn () => go (low, middle), fn () => go (middle, high)) \
                 in see {}; {} end in go (zero, {count}) end",
                writer.hashed(&left, &ty),
                writer.expression(&ty, size / 4),
            )
        });
        (text, ty)
    }

    /// No iteration raises, since it would be open whether the later ones are observed.
    fn gathering(&mut self, size: usize) -> (String, Type) {
        let (ty, count) = (self.type_within(1), self.count(0));
        let (gather, head) = self.choose(&GATHERINGS);
        let body = self.apart(|writer| {
            let index = writer.binder(&Type::INT);
            let (task, fallback) = (writer.task(&ty, size * 2 / 3), writer.inert_leaf(&ty));
            format!("({index} : int) : {ty} = {task} handle exn => (caught exn; {fallback})")
        });
        (format!("let val count = {count} fun body {body} in {gather} end"), Type::new(head, [ty]))
    }

    fn task(&mut self, ty: &Type, size: usize) -> String {
        if size > 2 && self.one_in(4) {
            return self.fork(ty, size - 1);
        } else if self.one_in(5) {
            return self.fill(
                "if $ then raise $ else $",
                &[Type::BOOL, Type::EXN, ty.clone()],
                size,
            );
        }
        let template = self.weighted(&[
            (8, "$"),
            (2, "churn (); $"),
            (2, "$ before churn ()"),
            (1, "collect (); $"),
            (1, "$ before collect ()"),
        ]);
        format!("({})", template.replace('$', &self.expression(ty, size)))
    }

    /// As `scoped`, for a phrase that may run beside any other.
    fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let shareable = self.scope.variables.iter().filter(|it| self.is_shareable(it)).cloned();
        let shareable = shareable.collect();
        let all = std::mem::replace(&mut self.scope.variables, shareable);
        let result = self.scoped(write);
        self.scope.variables = all;
        result
    }

    fn is_shareable(&self, Variable { name, ty, .. }: &Variable) -> bool {
        // A name in parentheses is a phrase that reads a ref.
        self.scope.shareable.contains(name) || !name.starts_with('(') && self.is_immutable(ty, None)
    }

    /// The recursive uses of the datatype `within` add nothing.
    fn is_immutable(&self, ty: &Type, within: Option<&Head>) -> bool {
        let itself = match &ty.head {
            Head::Ref | Head::Array | Head::Function | Head::Stream | Head::Exn | Head::Label => {
                false
            }
            head if within == Some(head) => return true,
            head => {
                let mut arguments =
                    self.scope.constructors(ty).into_iter().flat_map(|it| it.argument);
                arguments.all(|argument| self.is_immutable(&argument, Some(head)))
            }
        };
        itself && ty.parts.iter().all(|part| self.is_immutable(part, within))
    }
}
