//! Translates a well-typed program to the machine's instructions.
//!
//! Each function has a frame of numbered slots, and so has the main body. Every free variable is
//! copied into a block that its group of functions shares. An abstraction runs once, where it is
//! bound, and its value is a block of its results. A package is a block too. Jumps go forward only.

use std::ops::Range;

use hashbrown::HashMap;
use la_arena::ArenaMap;

use super::machine::control;
use crate::evaluate::value::{Species, Value};
use crate::{
    Arm, Atom, BodyId, Constant, FunctionId, Literal, Operation, Pattern, Primitive, Program, Span,
    Term, Type, TypeId, Variable,
};

pub(super) type Slot = u32;
/// The position of an instruction.
pub(super) type Address = u32;

pub(super) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// One for each instruction.
    pub(super) sites: Vec<Site>,
    /// The first is the main body.
    pub(super) functions: Vec<Entry>,
    pub(super) constants: Vec<Value>,
    /// Where each handler starts.
    handlers: Vec<Address>,
}

impl Code {
    /// The innermost handler of its own function that encloses an instruction.
    pub(super) fn handler(&self, address: Address) -> Option<Address> {
        self.sites[address as usize].handler.map(|handler| self.handlers[handler as usize])
    }
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The source of the instruction, or of the nearest before it that has one.
    pub(super) span: Span,
    handler: Option<u32>,
}

/// Consecutive slots.
#[derive(Clone, Copy)]
pub(super) struct Slots {
    pub(super) first: Slot,
    count: u32,
}

impl Slots {
    pub(super) fn range(self) -> Range<Slot> {
        self.first..self.first + self.count
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) address: Address,
    pub(super) slots: Slot,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Local(Slot),
    Captured(u32),
    Constant(u32),
}

type Operands = Box<[Operand]>;

pub(super) struct Application {
    pub(super) primitive: Primitive,
    /// The last type argument, or the type that a C function is declared to return.
    pub(super) target: TypeId,
    pub(super) operands: Operands,
}

/// An instruction with several results writes them to the slots from `to` on.
pub(super) enum Instruction {
    Move {
        values: Operands,
        to: Slot,
    },
    Block {
        species: Species,
        fields: Operands,
        to: Slot,
    },
    Select {
        block: Operand,
        field: u32,
        to: Slot,
    },
    Unpack {
        block: Operand,
        to: Slots,
    },
    Primitive {
        application: Application,
        to: Option<Slot>,
    },
    /// A primitive that needs the stack. It gives its result as a call does.
    Control(Application),
    Closures {
        functions: Range<u32>,
        captured: Operands,
        to: Slot,
    },
    /// A function of the group that is running.
    Sibling {
        function: u32,
        to: Slot,
    },
    Call {
        function: Operand,
        arguments: Operands,
    },
    /// Takes the results of the call before it, or the exception of the handler that it starts.
    Receive(Slots),
    /// Returns the results of the call before it.
    Forward,
    TailCall {
        function: Operand,
        arguments: Operands,
    },
    Return(Operands),
    Jump(Address),
    /// Goes on if the test holds.
    Test {
        test: Application,
        otherwise: Address,
    },
    /// Jumps by an integer or a constructor's number, and otherwise goes on. The cases are sorted.
    Switch {
        scrutinee: Operand,
        cases: Box<[(i64, Address)]>,
    },
    /// Goes on with the payload in `to` if the exception has the tag.
    MatchTag {
        exception: Operand,
        tag: Operand,
        to: Slot,
        otherwise: Address,
    },
    Raise(Operand),
    Unreachable,
}

/// Where the results of a term go.
#[derive(Clone, Copy)]
enum Destination {
    Slots(Slots),
    Return,
}

pub(super) fn compile(program: &Program) -> Code {
    let code = Code {
        instructions: Vec::new(),
        sites: Vec::new(),
        functions: vec![Entry::default()],
        constants: Vec::new(),
        handlers: Vec::new(),
    };
    let mut compiler = Compiler {
        program,
        code,
        homes: ArenaMap::default(),
        constants: HashMap::new(),
        groups: Vec::new(),
        next_slot: 0,
        frame_size: 0,
        site: Site { span: Span::NONE, handler: None },
    };
    compiler.body(program.main, Destination::Return);
    compiler.code.functions[0].slots = compiler.frame_size;
    compiler.code
}

struct Compiler<'a> {
    program: &'a Program,
    code: Code,
    /// How many functions enclose each variable's binding, and its slot there.
    homes: ArenaMap<Variable, (usize, Slot)>,
    constants: HashMap<Constant, u32>,
    /// The enclosing groups of functions, outermost first.
    groups: Vec<Group>,
    next_slot: Slot,
    frame_size: Slot,
    site: Site,
}

#[derive(Default)]
struct Group {
    siblings: HashMap<Variable, u32>,
    positions: HashMap<Variable, u32>,
    captured: Vec<Variable>,
}

impl Compiler<'_> {
    fn body(&mut self, id: BodyId, destination: Destination) {
        let (body, outside) = (&self.program[id], self.next_slot);
        for binding in &body.bindings {
            if let Some(&first) = binding.variables.first() {
                self.site.span = self.program[first].span;
            }
            let to = self.bind(&binding.variables);
            match &binding.term {
                Term::Functions(functions) => {
                    self.functions(&binding.variables, functions, to.first);
                }
                Term::Abstraction { body, .. } => {
                    self.abstraction(binding.variables[0], *body, to.first);
                }
                Term::Primitive(operation) => self.primitive(operation, to),
                term => self.term(term, Destination::Slots(to)),
            }
        }
        self.term(&body.tail, destination);
        self.next_slot = outside;
    }

    fn primitive(&mut self, operation: &Operation, to: Slots) {
        self.site.span = operation.span.or(self.site.span);
        let application = self.application(operation);
        if control::needs_stack(operation.primitive) {
            self.emit(Instruction::Control(application));
            self.emit(Instruction::Receive(to));
        } else {
            self.emit(Instruction::Primitive { application, to: to.range().next() });
        }
    }

    fn term(&mut self, term: &Term, destination: Destination) {
        use Destination::{Return, Slots};
        let instruction = match (term, destination) {
            (Term::Return(values), Slots(to)) => {
                Instruction::Move { values: self.operands(values), to: to.first }
            }
            (Term::Return(values), Return) => Instruction::Return(self.operands(values)),
            (Term::Call { function, arguments, span }, _) => {
                self.site.span = *span;
                let (function, arguments) = (self.operand(*function), self.operands(arguments));
                let sequel = match destination {
                    Slots(to) => Instruction::Receive(to),
                    Return if self.site.handler.is_some() => Instruction::Forward,
                    Return => {
                        self.emit(Instruction::TailCall { function, arguments });
                        return;
                    }
                };
                self.emit(Instruction::Call { function, arguments });
                sequel
            }
            (Term::Switch { scrutinee, arms, default }, _) => {
                return self.switch(*scrutinee, arms, *default, destination);
            }
            (Term::Branch { test, then, otherwise }, _) => {
                let test = self.application(test);
                let test = self.emit(Instruction::Test { test, otherwise: 0 });
                let exit = self.alternative(*then, destination);
                self.land(test);
                self.body(*otherwise, destination);
                return self.land(exit);
            }
            (Term::Handle { body, exception, handler }, _) => {
                let number = self.code.handlers.len();
                self.code.handlers.push(0);
                let outer = self.site.handler.replace(number as u32);
                self.body(*body, destination);
                self.site.handler = outer;
                let exit = self.emit(Instruction::Jump(0));
                self.code.handlers[number] = self.here();
                let to = self.bind(&[*exception]);
                self.emit(Instruction::Receive(to));
                self.body(*handler, destination);
                return self.land(exit);
            }
            (Term::Raise { exception, span }, _) => {
                self.site.span = span.or(self.site.span);
                Instruction::Raise(self.operand(*exception))
            }
            (Term::Unreachable, _) => Instruction::Unreachable,
            (Term::Record(fields), Slots(to)) => Instruction::Block {
                species: Species::Record,
                fields: self.operands(fields),
                to: to.first,
            },
            (Term::Select { record, field }, Slots(to)) => {
                Instruction::Select { block: self.operand(*record), field: *field, to: to.first }
            }
            (Term::Construct { ty, constructor, fields }, Slots(to))
                if let Type::Data(datatype, _) = self.program.types[*ty] =>
            {
                let name = self.program.types[datatype].constructors[*constructor as usize].name;
                let species = Species::Constructor(*constructor, name);
                Instruction::Block { species, fields: self.operands(fields), to: to.first }
            }
            (Term::Instantiate { abstraction, .. }, Slots(to)) => {
                Instruction::Unpack { block: self.operand(*abstraction), to }
            }
            (Term::Pack { contents, .. }, Slots(to)) => {
                let fields = self.operands(&[*contents]);
                Instruction::Block { species: Species::Sealed, fields, to: to.first }
            }
            (Term::Unpack { package, contents, body, .. }, _) => {
                let (block, to) = (self.operand(*package), self.bind(&[*contents]));
                self.emit(Instruction::Unpack { block, to });
                return self.body(*body, destination);
            }
            _ => unreachable!("the checker refuses this term in this place"),
        };
        self.emit(instruction);
    }

    /// A body, and then a jump for the caller to land.
    fn alternative(&mut self, body: BodyId, destination: Destination) -> Address {
        self.body(body, destination);
        self.emit(Instruction::Jump(0))
    }

    fn switch(&mut self, on: Atom, arms: &[Arm], default: Option<BodyId>, to: Destination) {
        let scrutinee = self.operand(on);
        let (mut exits, mut cases) = (Vec::new(), Vec::new());
        let is_on_tags = self.program.declared_type(on) == TypeId::EXN;
        let dispatch = (!is_on_tags).then(|| {
            let switch = self.emit(Instruction::Switch { scrutinee, cases: Box::default() });
            (switch, self.emit(Instruction::Jump(0)))
        });
        for arm in arms {
            let (outside, fields) = (self.next_slot, self.bind(&arm.fields));
            let mut mismatch = None;
            match arm.pattern {
                Pattern::Constructor(constructor) => {
                    cases.push((constructor.into(), self.here()));
                    if !arm.fields.is_empty() {
                        self.emit(Instruction::Unpack { block: scrutinee, to: fields });
                    }
                }
                Pattern::Int(constant) => {
                    let key = Value::from(&self.program.constants[constant]).as_int();
                    cases.push((key, self.here()));
                }
                Pattern::Exception(tag) => {
                    let (exception, tag, to) = (scrutinee, self.operand(tag), fields.first);
                    let test = Instruction::MatchTag { exception, tag, to, otherwise: 0 };
                    mismatch = Some(self.emit(test));
                }
            }
            exits.push(self.alternative(arm.body, to));
            mismatch.into_iter().for_each(|test| self.land(test));
            self.next_slot = outside;
        }
        if let Some((switch, no_case)) = dispatch {
            cases.sort_unstable();
            self.code.instructions[switch as usize] =
                Instruction::Switch { scrutinee, cases: cases.into() };
            self.land(no_case);
        }
        match default {
            Some(default) => self.body(default, to),
            None => _ = self.emit(Instruction::Unreachable),
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn abstraction(&mut self, variable: Variable, body: BodyId, to: Slot) {
        let count = self.program.types.parts(self.program[variable].ty).len() as Slot;
        let results = self.reserve(count);
        self.body(body, Destination::Slots(results));
        let fields = results.range().map(Operand::Local).collect();
        self.emit(Instruction::Block { species: Species::Sealed, fields, to });
    }

    fn functions(&mut self, variables: &[Variable], functions: &[FunctionId], to: Slot) {
        let first = self.code.functions.len() as u32;
        let numbers = first..first + functions.len() as u32;
        self.code.functions.resize(numbers.end as usize, Entry::default());
        let siblings = variables.iter().copied().zip(numbers.clone()).collect();
        self.groups.push(Group { siblings, ..Group::default() });
        let (skip, outside) = (self.emit(Instruction::Jump(0)), (self.next_slot, self.frame_size));
        let handler = self.site.handler.take();
        for (&function, number) in functions.iter().zip(numbers.clone()) {
            let (function, address) = (&self.program[function], self.here());
            (self.next_slot, self.frame_size) = (0, 0);
            self.bind(&function.parameters);
            self.body(function.body, Destination::Return);
            self.code.functions[number as usize] = Entry { address, slots: self.frame_size };
        }
        (self.next_slot, self.frame_size) = outside;
        self.site.handler = handler;
        self.land(skip);
        let captured = self.groups.pop().into_iter().flat_map(|group| group.captured);
        let captured = captured.map(|variable| self.operand(variable.into())).collect();
        self.emit(Instruction::Closures { functions: numbers, captured, to });
    }

    fn application(&mut self, operation: &Operation) -> Application {
        let types = &self.program.types;
        let mut target = types[operation.types].last();
        if let (Primitive::Foreign { .. }, Some(&signature)) = (operation.primitive, target) {
            target = types[types.function_parts(signature).1].first();
        }
        let target = target.copied().unwrap_or(TypeId::UNIT);
        let operands = self.operands(&operation.operands);
        Application { primitive: operation.primitive, target, operands }
    }

    fn operands(&mut self, atoms: &[Atom]) -> Operands {
        atoms.iter().map(|&atom| self.operand(atom)).collect()
    }

    fn operand(&mut self, atom: Atom) -> Operand {
        let variable = match atom {
            Atom::Constant(constant) => {
                let literal: &Literal = &self.program.constants[constant];
                return Operand::Constant(*self.constants.entry(constant).or_insert_with(|| {
                    self.code.constants.push(literal.into());
                    self.code.constants.len() as u32 - 1
                }));
            }
            Atom::Variable(variable) => variable,
        };
        let ((level, slot), here) = (self.homes[variable], self.groups.len());
        let group = match self.groups.last_mut() {
            Some(group) if level < here => group,
            _ => return Operand::Local(slot),
        };
        if let Some(&function) = group.siblings.get(&variable) {
            let to = self.reserve(1).first;
            self.emit(Instruction::Sibling { function, to });
            return Operand::Local(to);
        }
        Operand::Captured(*group.positions.entry(variable).or_insert_with(|| {
            group.captured.push(variable);
            group.captured.len() as u32 - 1
        }))
    }

    fn bind(&mut self, variables: &[Variable]) -> Slots {
        let slots = self.reserve(variables.len() as Slot);
        for (&variable, slot) in variables.iter().zip(slots.range()) {
            self.homes.insert(variable, (self.groups.len(), slot));
        }
        slots
    }

    fn reserve(&mut self, count: u32) -> Slots {
        self.next_slot += count;
        self.frame_size = self.frame_size.max(self.next_slot);
        Slots { first: self.next_slot - count, count }
    }

    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    fn emit(&mut self, instruction: Instruction) -> Address {
        self.code.instructions.push(instruction);
        self.code.sites.push(self.site);
        self.here() - 1
    }

    /// Makes an instruction that was emitted earlier jump to the next one.
    fn land(&mut self, jump: Address) {
        let here = self.here();
        match &mut self.code.instructions[jump as usize] {
            Instruction::Jump(target)
            | Instruction::Test { otherwise: target, .. }
            | Instruction::MatchTag { otherwise: target, .. } => *target = here,
            _ => unreachable!("only a jump is landed"),
        }
    }
}
