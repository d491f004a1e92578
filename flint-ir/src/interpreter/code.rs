//! Translates a well-typed program to the machine's instructions.
//!
//! Each function has a frame of numbered slots. The main body runs once and its frame stays at the
//! bottom of the stack, so its variables are global. Any other free variable is copied into a
//! block that its group of functions shares. An abstraction runs once, where it is bound, and its
//! value is a record of its results.

use hashbrown::HashMap;
use la_arena::ArenaMap;

use crate::evaluate::value::{Shape, Value};
use crate::{
    Arm, Atom, BodyId, Constant, FunctionId, Literal, Operation, Pattern, Primitive, Program, Span,
    Term, Type, TypeId, Variable,
};

pub(super) type Slot = u32;
/// The position of an instruction.
pub(super) type Address = u32;

pub(super) struct Code {
    /// The main body starts at the first.
    pub(super) instructions: Vec<Instruction>,
    /// The source of each instruction, or of the nearest before it that has one.
    pub(super) spans: Vec<Span>,
    pub(super) functions: Vec<Entry>,
    pub(super) constants: Vec<Value>,
    pub(super) globals: Slot,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) address: Address,
    pub(super) slots: Slot,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Local(Slot),
    Global(Slot),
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
        shape: Shape,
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
        to: Slot,
    },
    Primitive {
        application: Application,
        to: Option<Slot>,
    },
    Closures {
        functions: std::ops::Range<u32>,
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
        to: Receiver,
    },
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
    PushHandler {
        handler: Address,
        to: Slot,
    },
    PopHandler,
    Raise(Operand),
    Unreachable,
}

/// Where the results of a call go.
#[derive(Clone, Copy)]
pub(super) enum Receiver {
    Slots(Slot),
    /// The caller returns them in turn.
    Caller,
}

/// Where the results of a term go.
#[derive(Clone, Copy)]
enum Destination {
    Slots(Slot),
    /// The frame is kept during a call if it holds a handler or the globals.
    Return {
        keeps_frame: bool,
    },
}

pub(super) fn compile(program: &Program) -> Code {
    let code = Code {
        instructions: Vec::new(),
        spans: Vec::new(),
        functions: Vec::new(),
        constants: Vec::new(),
        globals: 0,
    };
    let mut compiler = Compiler {
        program,
        code,
        homes: ArenaMap::default(),
        constants: HashMap::new(),
        groups: Vec::new(),
        next_slot: 0,
        frame_size: 0,
        span: Span::NONE,
    };
    compiler.body(program.main, Destination::Return { keeps_frame: true });
    Code { globals: compiler.frame_size, ..compiler.code }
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
    span: Span,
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
                self.span = self.program[first].span;
            }
            let to = self.bind(&binding.variables);
            match &binding.term {
                Term::Functions(functions) => self.functions(&binding.variables, functions, to),
                Term::Abstraction { body, .. } => self.abstraction(binding.variables[0], *body, to),
                Term::Primitive(operation) => {
                    let application = self.application(operation);
                    let to = (!binding.variables.is_empty()).then_some(to);
                    self.emit(Instruction::Primitive { application, to });
                }
                term => self.term(term, Destination::Slots(to)),
            }
        }
        self.term(&body.tail, destination);
        // A closure may read a global after the body that binds it has ended.
        if !self.groups.is_empty() {
            self.next_slot = outside;
        }
    }

    fn term(&mut self, term: &Term, destination: Destination) {
        use Destination::{Return, Slots};
        let instruction = match (term, destination) {
            (Term::Return(values), Slots(to)) => {
                Instruction::Move { values: self.operands(values), to }
            }
            (Term::Return(values), Return { .. }) => Instruction::Return(self.operands(values)),
            (Term::Call { function, arguments, span }, _) => {
                self.span = *span;
                let (function, arguments) = (self.operand(*function), self.operands(arguments));
                match destination {
                    Slots(to) => Instruction::Call { function, arguments, to: Receiver::Slots(to) },
                    Return { keeps_frame: true } => {
                        Instruction::Call { function, arguments, to: Receiver::Caller }
                    }
                    Return { keeps_frame: false } => Instruction::TailCall { function, arguments },
                }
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
                let to = self.bind(&[*exception]);
                let entry = self.emit(Instruction::PushHandler { handler: 0, to });
                if let Slots(_) = destination {
                    self.body(*body, destination);
                    self.emit(Instruction::PopHandler);
                } else {
                    self.body(*body, Return { keeps_frame: true });
                }
                let exit = self.emit(Instruction::Jump(0));
                self.land(entry);
                self.body(*handler, destination);
                return self.land(exit);
            }
            (Term::Raise { exception, .. }, _) => Instruction::Raise(self.operand(*exception)),
            (Term::Unreachable, _) => Instruction::Unreachable,
            (Term::Record(fields), Slots(to)) => {
                Instruction::Block { shape: Shape::Record, fields: self.operands(fields), to }
            }
            (Term::Select { record, field }, Slots(to)) => {
                Instruction::Select { block: self.operand(*record), field: *field, to }
            }
            (Term::Construct { ty, constructor, fields }, Slots(to))
                if let Type::Data(datatype, _) = self.program.types[*ty] =>
            {
                let name = self.program.types[datatype].constructors[*constructor as usize].name;
                let shape = Shape::Constructor(*constructor, name);
                Instruction::Block { shape, fields: self.operands(fields), to }
            }
            (Term::Instantiate { abstraction, .. }, Slots(to)) => {
                Instruction::Unpack { block: self.operand(*abstraction), to }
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
                    let (exception, tag) = (scrutinee, self.operand(tag));
                    let test = Instruction::MatchTag { exception, tag, to: fields, otherwise: 0 };
                    mismatch = Some(self.emit(test));
                }
            }
            exits.push(self.alternative(arm.body, to));
            mismatch.into_iter().for_each(|test| self.land(test));
            if !self.groups.is_empty() {
                self.next_slot = outside;
            }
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
        let first = self.reserve(count);
        self.body(body, Destination::Slots(first));
        let fields = (first..first + count).map(Operand::Local).collect();
        self.emit(Instruction::Block { shape: Shape::Record, fields, to });
    }

    fn functions(&mut self, variables: &[Variable], functions: &[FunctionId], to: Slot) {
        let first = self.code.functions.len() as u32;
        let numbers = first..first + functions.len() as u32;
        self.code.functions.resize(numbers.end as usize, Entry::default());
        let siblings = variables.iter().copied().zip(numbers.clone()).collect();
        self.groups.push(Group { siblings, ..Group::default() });
        let (skip, outside) = (self.emit(Instruction::Jump(0)), (self.next_slot, self.frame_size));
        for (&function, number) in functions.iter().zip(numbers.clone()) {
            let (function, address) = (&self.program[function], self.here());
            (self.next_slot, self.frame_size) = (0, 0);
            self.bind(&function.parameters);
            self.body(function.body, Destination::Return { keeps_frame: false });
            self.code.functions[number as usize] = Entry { address, slots: self.frame_size };
        }
        (self.next_slot, self.frame_size) = outside;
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
            Some(_) if level == 0 => return Operand::Global(slot),
            Some(group) if level < here => group,
            _ => return Operand::Local(slot),
        };
        if let Some(&function) = group.siblings.get(&variable) {
            let to = self.reserve(1);
            self.emit(Instruction::Sibling { function, to });
            return Operand::Local(to);
        }
        Operand::Captured(*group.positions.entry(variable).or_insert_with(|| {
            group.captured.push(variable);
            group.captured.len() as u32 - 1
        }))
    }

    /// Gives the variables consecutive slots, and returns the first.
    fn bind(&mut self, variables: &[Variable]) -> Slot {
        let first = self.reserve(variables.len() as Slot);
        for (&variable, slot) in variables.iter().zip(first..) {
            self.homes.insert(variable, (self.groups.len(), slot));
        }
        first
    }

    fn reserve(&mut self, count: Slot) -> Slot {
        self.next_slot += count;
        self.frame_size = self.frame_size.max(self.next_slot);
        self.next_slot - count
    }

    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    fn emit(&mut self, instruction: Instruction) -> Address {
        self.code.instructions.push(instruction);
        self.code.spans.push(self.span);
        self.here() - 1
    }

    /// Makes an instruction that was emitted earlier jump to the next one.
    fn land(&mut self, jump: Address) {
        let here = self.here();
        match &mut self.code.instructions[jump as usize] {
            Instruction::Jump(target)
            | Instruction::Test { otherwise: target, .. }
            | Instruction::MatchTag { otherwise: target, .. }
            | Instruction::PushHandler { handler: target, .. } => *target = here,
            _ => unreachable!("only a jump is landed"),
        }
    }
}
