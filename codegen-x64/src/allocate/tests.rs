//! Runs allocations of random functions on a simulated machine with a moving collector.
//!
//! Every definition makes a word that is like no other. Each read must find the word that the
//! function itself would give it, and a traced word must have been moved by every collection since.

use fastrand::Rng;

use super::resident::{CROWD, Resident};
use super::{Allocation, Location, Roots, Step, allocate_around};
use crate::machine::{
    BinaryOp, Block, Callee, Condition, ControlGraph, Function, Kind, Op, Operand, Role, Source,
    Value, Width,
};
use crate::register::{ARGUMENTS, Class, RAX, RCX, RDX, REAL_SCRATCH, Register, SCRATCH};

#[test]
fn every_read_finds_its_value() {
    let mut reads = 0;
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let function = Generator::function(&mut random);
        let graph = ControlGraph::new(&function);
        let crowd = random.choice([CROWD, CROWD, CROWD, 0, 2, 8]).unwrap();
        let allocation =
            allocate_around(&function, &graph, &Resident::new(&function, &graph, crowd));
        for _ in 0..8 {
            reads += Machine::new(&function, &allocation, seed).run(&mut random);
        }
    }
    assert!(reads > 1_000_000, "the functions should run for a while, but made {reads} reads");
}

struct Generator<'a> {
    random: &'a mut Rng,
    function: Function,
    /// The values whose definitions dominate the block that is being built.
    scope: Vec<Value>,
    /// The joins that it may jump to.
    labels: Vec<Block>,
    /// One instruction in so many is a call.
    call_period: usize,
}

impl Generator<'_> {
    fn function(random: &mut Rng) -> Function {
        let call_period = random.choice([3, 10, 1000]).unwrap();
        let (function, scope, labels) = Default::default();
        let mut generator = Generator { random, function, scope, labels, call_period };
        let entry = generator.function.new_block([]);
        generator.receive(Op::Receive, Vec::new());
        generator.region(entry, 4);
        generator.function
    }

    /// Fills a block, and those that only it leads to.
    fn region(&mut self, block: Block, depth: usize) {
        let (scope, labels) = (self.scope.len(), self.labels.len());
        let length = self.random.choice([0, 1, 3, 8, 25]).unwrap();
        (0..length).for_each(|_| self.instruction());
        // Joins that may all reach each other, which makes loops with any number of entries.
        for _ in 0..self.random.usize(..depth.min(3) + 1) {
            let count = self.random.choice([0, 1, 2, 4, 18]).unwrap();
            let kinds: Vec<_> = (0..count).map(|_| self.kind()).collect();
            self.labels.push(self.function.new_block(kinds));
        }
        self.terminator(block, depth);
        for label in labels..self.labels.len() {
            let (join, outer) = (self.labels[label], self.scope.len());
            self.scope.extend(self.function.parameters(join));
            self.region(join, depth - 1);
            self.scope.truncate(outer);
        }
        self.scope.truncate(scope);
        self.labels.truncate(labels);
    }

    fn terminator(&mut self, block: Block, depth: usize) {
        if depth > 0 && self.random.usize(..4) > 0 {
            let invokes = self.random.usize(..self.call_period) == 0;
            let (op, operands) = match invokes {
                true => (Op::Invoke(Callee::Function(0)), self.arguments()),
                false => (Op::Branch(Condition::Equal), Vec::new()),
            };
            let sides = [(); 2].map(|()| self.function.new_block([]));
            self.function.push(op, operands);
            self.function.close(block, &sides);
            for side in sides {
                let scope = self.scope.len();
                if self.random.usize(..5) == 0 {
                    self.function.mark_cold(side);
                }
                if invokes {
                    self.receive(Op::Receive, Vec::new());
                }
                self.region(side, depth / 2);
                self.scope.truncate(scope);
            }
        } else if !self.labels.is_empty() && self.random.usize(..12) > 0 {
            let target = self.random.choice(&self.labels).copied().unwrap();
            let arguments: Vec<_> = (self.function.parameters(target))
                .map(|parameter| self.read(self.function.kind(parameter), Role::ReadAnywhere))
                .collect();
            self.function.push(Op::Jump, arguments);
            self.function.close(block, &[target]);
        } else {
            let op = self
                .random
                .choice([Op::Return, Op::TailCall(Callee::Function(0)), Op::Raise { is_new: true }])
                .unwrap();
            let operands = self.arguments();
            self.function.push(op, operands);
            self.function.close(block, &[]);
        }
    }

    fn instruction(&mut self) {
        use Role::*;
        if self.random.usize(..self.call_period) == 0 {
            let leaf = Callee::Runtime(flint_abi::Entry::SequenceCopy);
            let (callee, arguments) =
                (self.random.choice([Callee::Closure, leaf]).unwrap(), self.arguments());
            return self.receive(Op::Call(callee), arguments);
        }
        // The allocator looks at the roles, so one operation stands for all with operands.
        let binary = Op::Binary { op: BinaryOp::Add, width: Width::W64, checked: true };
        let (op, kind, roles): (_, _, &[Role]) = match self.random.usize(..10) {
            0 => (Op::HeapCheck { bytes: 8 }, Kind::Traced, &[]),
            1 => (
                binary,
                Kind::Integer,
                &[ReadFrom(RAX), ReadAnywhereLate, WriteTo(RAX), WriteTo(RDX)],
            ),
            2 => (binary, Kind::Integer, &[ReadAnywhere, ReadFrom(RCX), Write]),
            3 => (Op::Compare(Width::W64), self.kind(), &[Read, Read, Read]),
            4 | 5 => (binary, self.kind(), &[ReadAnywhere, ReadAnywhereLate, Write]),
            6 => (binary, self.kind(), &[Read, ReadLate, Write]),
            _ => (binary, self.kind(), &[ReadAnywhere, ReadAnywhere, Write]),
        };
        let operands: Vec<_> = (roles.iter())
            .map(|&role| match role {
                Write | WriteTo(_) => Operand::new(self.function.new_value(kind), role),
                _ => self.read(kind, role),
            })
            .collect();
        self.scope.extend(operands.iter().filter_map(|operand| operand.written()));
        self.function.push(op, operands);
    }

    fn arguments(&mut self) -> Vec<Operand> {
        let places = self.convention().into_iter();
        places.map(|(kind, register)| self.read(kind, Role::ReadFrom(register))).collect()
    }

    fn receive(&mut self, op: Op, mut operands: Vec<Operand>) {
        for (kind, register) in self.convention() {
            // A call changes only some registers if it is to the runtime, and answers in those.
            if op == Op::Receive || op.clobbers().contains(register) {
                let value = self.function.new_value(kind);
                self.scope.push(value);
                operands.push(Operand::new(value, Role::WriteTo(register)));
            }
        }
        self.function.push(op, operands);
    }

    fn convention(&mut self) -> Vec<(Kind, Register)> {
        let count = self.random.choice([0, 1, 2, 3, ARGUMENTS.len()]).unwrap();
        let place = |index: usize| match self.kind() {
            Kind::Real => (Kind::Real, Register::real(index as u8)),
            kind => (kind, ARGUMENTS[index]),
        };
        (0..count).map(place).collect()
    }

    fn read(&mut self, kind: Kind, role: Role) -> Operand {
        let candidates: Vec<_> =
            self.scope.iter().filter(|&&v| self.function.kind(v) == kind).collect();
        if candidates.is_empty() || self.random.usize(..10) == 0 {
            return Operand::new(Source::Constant(self.random.usize(..100) as i64), role);
        }
        Operand::new(*self.random.choice(&candidates).copied().unwrap(), role)
    }

    fn kind(&mut self) -> Kind {
        self.random.choice([Kind::Traced, Kind::Traced, Kind::Integer, Kind::Real]).unwrap()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Word {
    Rubbish,
    Constant(i64),
    Untraced(u32),
    Traced { identity: u32, collections: u32 },
}

struct Machine<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    seed: u64,
    /// What each value should be.
    values: Vec<Word>,
    registers: [Word; Register::COUNT],
    frame: Option<Vec<Word>>,
    definitions: u32,
    collections: u32,
    reads: usize,
}

impl<'a> Machine<'a> {
    fn new(function: &'a Function, allocation: &'a Allocation, seed: u64) -> Self {
        let values = vec![Word::Rubbish; function.value_count()];
        let registers = [Word::Rubbish; Register::COUNT];
        Self {
            function,
            allocation,
            seed,
            values,
            registers,
            frame: None,
            definitions: 0,
            collections: 0,
            reads: 0,
        }
    }

    /// Follows a random path, and returns how many reads it checked.
    fn run(mut self, random: &mut Rng) -> usize {
        let (function, mut block) = (self.function, Block::ENTRY);
        for _ in 0..60 {
            for instruction in &function.instructions[function.body(block)] {
                if instruction.op == Op::Receive {
                    self.write_results(instruction.operands());
                }
            }
            self.allocation.steps(block).for_each(|step| self.step(step));
            let terminator = function.terminator(block);
            if function.successors(block).is_empty() {
                assert!(
                    self.frame.is_none() || matches!(terminator.op, Op::Raise { .. }),
                    "seed {}",
                    self.seed
                );
                break;
            }
            block = random.choice(function.successors(block)).copied().unwrap();
            let arguments = function.operands_of(terminator).iter();
            let arguments: Vec<_> =
                arguments.map(|argument| self.expected(argument.source)).collect();
            for (parameter, argument) in function.parameters(block).zip(arguments) {
                self.values[parameter.index()] = argument;
            }
        }
        self.reads
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Execute(index) => self.execute(index, None),
            Step::Safepoint(index, ref roots) => self.execute(index, Some(roots)),
            Step::Move(super::Move { to, from, kind }) => {
                if let (Location::Slot(_), Location::Slot(_)) = (to, from) {
                    self.registers[kind.class().other().scratch().index()] = Word::Rubbish;
                }
                *self.place(to) = self.contents(from);
            }
            Step::EnterFrame => {
                let frame = vec![Word::Rubbish; self.allocation.frame_words as usize];
                assert_eq!(self.frame.replace(frame), None, "seed {}", self.seed);
            }
            Step::LeaveFrame => assert!(self.frame.take().is_some(), "seed {}", self.seed),
        }
    }

    fn execute(&mut self, index: u32, roots: Option<&Roots>) {
        let instruction = &self.function.instructions[index as usize];
        self.check_reads(instruction.operands(), |_| true);
        for register in instruction.op.clobbers().iter().chain([SCRATCH, REAL_SCRATCH]) {
            self.registers[register.index()] = Word::Rubbish;
        }
        assert_eq!(roots.is_some(), instruction.op.is_safepoint());
        roots.into_iter().for_each(|roots| self.collect(roots));
        self.write_results(instruction.operands());
        self.check_reads(instruction.operands(), |role| {
            matches!(role, Role::ReadLate | Role::ReadAnywhereLate)
        });
    }

    fn check_reads(&mut self, places: std::ops::Range<usize>, wanted: impl Fn(Role) -> bool) {
        for place in places {
            let (operand, location) =
                (self.function.operands[place], self.allocation.locations[place]);
            if operand.written().is_none() && wanted(operand.role) {
                self.check_role(operand, location);
                assert_eq!(
                    self.contents(location),
                    self.expected(operand.source),
                    "seed {}",
                    self.seed
                );
                self.reads += 1;
            }
        }
    }

    fn write_results(&mut self, places: std::ops::Range<usize>) {
        for place in places {
            let (operand, location) =
                (self.function.operands[place], self.allocation.locations[place]);
            let Some(value) = operand.written() else { continue };
            self.check_role(operand, location);
            self.definitions += 1;
            self.values[value.index()] = match self.function.kind(value) {
                Kind::Traced => Word::Traced { identity: self.definitions, collections: 0 },
                Kind::Integer | Kind::Real | Kind::Vector => Word::Untraced(self.definitions),
            };
            *self.place(location) = self.expected(operand.source);
        }
    }

    fn check_role(&self, operand: Operand, location: Location) {
        let is_met = match (operand.role, operand.source, location) {
            (Role::ReadFrom(register) | Role::WriteTo(register), ..) => {
                location == Location::Register(register)
            }
            (_, Source::Value(value), Location::Register(register)) => {
                Class::registers(self.function.class(value)).contains(register)
            }
            (Role::Read | Role::ReadLate | Role::Write, Source::Value(_), _) => false,
            _ => true,
        };
        assert!(is_met, "seed {}: {operand:?} is in {location:?}", self.seed);
    }

    /// Moves every object, and updates the roots alone. Each must be current, so none is named twice.
    fn collect(&mut self, roots: &Roots) {
        assert_eq!(roots.framed, self.frame.is_some(), "seed {}", self.seed);
        let update = |word: &mut Word| match word {
            Word::Traced { collections, .. } if *collections == self.collections => {
                *collections += 1
            }
            Word::Constant(_) => {}
            _ => panic!("seed {}: {word:?} is a root", self.seed),
        };
        roots.registers.iter().for_each(|register| update(&mut self.registers[register.index()]));
        let resident = roots.resident.iter().flat_map(|set| set.members());
        let resident = resident.map(|number| self.allocation.frame_words - 1 - number);
        for word in self.allocation.root_words(roots).chain(resident) {
            update(&mut self.frame.as_mut().expect("a root is in the frame")[word as usize]);
        }
        self.collections += 1;
    }

    fn expected(&self, source: Source) -> Word {
        match source {
            Source::Value(value) => match self.values[value.index()] {
                Word::Traced { identity, .. } => {
                    Word::Traced { identity, collections: self.collections }
                }
                word => word,
            },
            Source::Constant(bits) => Word::Constant(bits),
            Source::Code(_) | Source::Memory(_) => unreachable!("the generator makes no addresses"),
        }
    }

    fn contents(&mut self, location: Location) -> Word {
        match location {
            Location::Constant(bits) => Word::Constant(bits),
            _ => *self.place(location),
        }
    }

    fn place(&mut self, location: Location) -> &mut Word {
        match (location, &mut self.frame) {
            (Location::Register(register), _) => &mut self.registers[register.index()],
            (Location::Slot(value), Some(frame)) => {
                &mut frame[self.allocation.slot_word(value) as usize]
            }
            _ => panic!("seed {}: {location:?} is no place", self.seed),
        }
    }
}
