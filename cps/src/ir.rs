//! The IR: functions as graphs of continuations.
//!
//! A continuation is a label with parameters, a list of statements and a [`Transfer`]. It is no
//! value, so this is also SSA: each variable is bound once, and its binding dominates its uses.
//! Every function numbers its own variables and continuations, so that functions can be worked on
//! in parallel. [`Function`] states the invariants, and what code generation may rely on.

mod build;
mod data;
mod operation;
mod region;
mod sites;
mod transfer;
mod value;
mod vector;

use std::ops::{Index, IndexMut};

use flint_ir::{Attributes, Diagnostic, Name, Primitive, Sources, Span};
use la_arena::{Arena, Idx, RawIdx};
use rayon::prelude::*;
use smallvec::SmallVec;

pub use self::data::{Contents, Field, Record, Shared, Static, StaticId};
pub use self::operation::{Address, ForeignArgument, Mutability, Operation, Routine, Statement};
pub use self::region::{RegionKind, RegionOperation};
pub use self::transfer::{Arithmetic, Call, Callee, Comparison, Key, Test, Transfer};
pub use self::value::{Representation, Value, Values};
pub use self::vector::{Lane, Shape, VectorOperation, VectorWidth};

/// A function of a [`Program`].
pub type FunctionId = Idx<Function>;
/// A continuation of one [`Function`].
pub type ContinuationId = Idx<Continuation>;
/// A variable of one [`Function`].
pub type Variable = Idx<Declaration>;
/// A few variables.
pub type Variables = SmallVec<[Variable; 4]>;

/// The position of a node in its arena. Facts about nodes belong in a [`Table`](crate::Table).
pub fn position<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}

/// The node at a position in its arena.
pub(crate) fn id<T>(position: usize) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(position as u32))
}

/// A whole program. Index it with a [`FunctionId`] or a [`StaticId`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The function that runs. It has no closure, parameters or results.
    pub main: FunctionId,
    /// The functions.
    pub functions: Arena<Function>,
    /// The static objects and slots.
    pub statics: Arena<Static>,
    /// Whether the program can set the rounding mode. If so, an inexact real operation reads it.
    pub rounding_varies: bool,
    /// Whether it is [open](flint_ir::Program::is_open).
    pub is_open: bool,
    /// The files that spans point into.
    pub sources: Sources,
}

/// A function. Index it with a [`Variable`] or a [`ContinuationId`].
///
/// It starts at [`Function::ENTRY`], whose parameters are the function's. Its own return and
/// exception continuations have no ids: [`Transfer::Return`] and [`Transfer::Raise`] go to them.
///
/// # Invariants
///
/// - Nothing leads to the entry. Every other continuation is reachable from it.
/// - Continuations are numbered so that only back edges go backward. So a variable's binding comes before its
///   uses, and an edge to the same or a lower number closes a loop. A loop may have several
///   entries.
/// - Only a [`Transfer::Jump`] leads to a join. The target of any other edge has no other edge into
///   it, unless it is a [bare exit](Continuation::is_bare_exit). So no critical edge needs moves.
/// - A vector is in no object, and is not live at a call or an allocation.
///
/// # What code generation gets
///
/// No function has [`free`](Self::free) variables, and no [`Operation::Closure`] remains; every
/// other form may. Continuations that seldom run are marked [`cold`](Continuation::cold). A
/// variable may be unused, and any operand may be a constant, even all the operands of one
/// operation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// The qualified name in the source. Many functions may have the same one.
    pub name: Name,
    /// Where it is defined.
    pub span: Span,
    /// The variable that receives [`Call::closure`], if the function reads its closure. It is
    /// passed apart from the arguments, so that callers need not know whether it is wanted.
    pub closure: Option<Variable>,
    /// Before closure conversion, the variables that stand for those of enclosing functions.
    pub free: Vec<Free>,
    /// Whether it is a chunk of top-level code, which is called from one place and at most once.
    pub top_level: bool,
    /// Whether the source forbids merging it into its callers.
    pub stays_apart: bool,
    /// Whether the source says that it must not allocate. It then stays apart too.
    pub forbids_allocation: bool,
    /// What else the source says about it.
    pub attributes: Attributes,
    /// What it returns. A function that it tail-calls returns the same.
    pub results: SmallVec<[Representation; 8]>,
    /// The variables.
    pub variables: Arena<Declaration>,
    /// The continuations.
    pub continuations: Arena<Continuation>,
}

/// A variable that has the value of one in an enclosing function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Free {
    /// The variable in this function.
    pub local: Variable,
    /// The function that binds the value, which may be any number of levels out.
    pub owner: FunctionId,
    /// The variable in that function.
    pub variable: Variable,
}

/// What a function records about a variable.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The qualified name in the source, unless the variable was made up by a pass on this IR.
    pub name: Option<Name>,
    /// The source that gives the variable its value.
    pub span: Span,
    /// How its value is held.
    pub representation: Representation,
    /// Whether its type puts a bound on the memory that its value keeps alive.
    pub bounded: bool,
    /// Whether its type has a single layout, so that its fields can be loaded with no test first.
    pub product: bool,
    /// Whether it is the length of a sequence, and so lies between 0 and `i32::MAX`.
    pub is_length: bool,
}

impl Declaration {
    /// A variable that has no counterpart in the source.
    pub fn temporary(representation: Representation) -> Self {
        let bounded = representation != Representation::Traced;
        Self {
            name: None,
            span: Span::NONE,
            representation,
            bounded,
            product: false,
            is_length: false,
        }
    }
}

/// A label with parameters, and the code that follows it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Continuation {
    /// What it receives.
    pub parameters: Variables,
    /// What it does, in order.
    pub statements: Vec<Statement>,
    /// Where it goes next.
    pub transfer: Transfer,
    /// The site of the transfer. One that has none counts as a part of the code before it.
    pub span: Span,
    /// Whether it seldom runs, so that it belongs out of line and may be slow.
    pub cold: bool,
}

impl Continuation {
    /// Whether it mentions no variable and only raises a constant or is unreachable. All the
    /// failed checks of a function can share one of these for each exception.
    pub fn is_bare_exit(&self) -> bool {
        self.parameters.is_empty()
            && self.statements.is_empty()
            && matches!(
                self.transfer,
                Transfer::Unreachable | Transfer::Raise(Value::Static { .. })
            )
    }

    /// What it passes to a continuation, if it ends with a jump.
    pub(crate) fn arguments(&self) -> &[Value] {
        match &self.transfer {
            Transfer::Jump { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub(crate) fn arguments_mut(&mut self) -> &mut Values {
        match &mut self.transfer {
            Transfer::Jump { arguments, .. } => arguments,
            _ => unreachable!("only jumps lead to a join"),
        }
    }

    /// The variables that it binds, in order.
    pub fn bound(&self) -> impl Iterator<Item = Variable> {
        let results = self.statements.iter().filter_map(|statement| statement.result);
        self.parameters.iter().copied().chain(results)
    }

    /// Visits the operands of its statements and its transfer.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        for statement in &self.statements {
            statement.operation.for_each_operand(&mut visit);
        }
        self.transfer.for_each_operand(visit);
    }

    /// Lets `visit` change the operands of its statements and its transfer.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        for statement in &mut self.statements {
            statement.operation.for_each_operand_mut(&mut visit);
        }
        self.transfer.for_each_operand_mut(visit);
    }
}

impl Function {
    /// Where every function starts.
    pub const ENTRY: ContinuationId = Idx::from_raw(RawIdx::from_u32(0));

    /// A function with no parameters or results, whose entry is unreachable.
    pub fn new(name: Name, span: Span) -> Self {
        Self {
            name,
            span,
            closure: None,
            free: Vec::new(),
            top_level: false,
            stays_apart: false,
            forbids_allocation: false,
            attributes: Attributes::NONE,
            results: SmallVec::new(),
            variables: Arena::default(),
            continuations: [Continuation::default()].into_iter().collect(),
        }
    }

    /// The variables that receive the arguments.
    pub fn parameters(&self) -> &[Variable] {
        &self[Self::ENTRY].parameters
    }

    /// How an operand is held.
    pub fn representation(&self, value: Value) -> Representation {
        match value {
            Value::Variable(variable) => self[variable].representation,
            Value::Int(width, _) => Representation::Int(width),
            Value::Real(width, _) => Representation::Real(width),
            Value::Immediate(_) | Value::Static { .. } | Value::Code(_) | Value::Infix(_) => {
                Representation::Traced
            }
        }
    }

    /// Whether an operand is a vector.
    pub fn is_vector(&self, value: Value) -> bool {
        self.representation(value).shape().is_some()
    }

    /// Whether it declares a vector.
    pub fn has_vectors(&self) -> bool {
        self.variables.values().any(|declaration| declaration.representation.shape().is_some())
    }

    /// Declares a variable that has no counterpart in the source.
    pub fn temporary(&mut self, representation: Representation) -> Variable {
        self.variables.alloc(Declaration::temporary(representation))
    }

    /// Declares a variable that is like `original`.
    pub fn copy(&mut self, original: Variable) -> Variable {
        self.variables.alloc(self[original])
    }

    /// Adds a continuation that has these parameters and no code yet.
    pub fn continuation(&mut self, parameters: &[Variable]) -> ContinuationId {
        self.continuations.alloc(Continuation { parameters: parameters.into(), ..<_>::default() })
    }

    /// Lets `visit` change every operand in the function.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        for continuation in self.continuations.values_mut() {
            continuation.for_each_operand_mut(&mut visit);
        }
    }

    /// Whether one of its statements is this primitive.
    pub fn applies(&self, wanted: Primitive) -> bool {
        let mut statements = self.continuations.values().flat_map(|block| &block.statements);
        statements.any(|statement| matches!(statement.operation, Operation::Primitive { primitive, .. } if primitive == wanted))
    }

    /// The number of statements and transfers.
    pub fn size(&self) -> usize {
        self.continuations.values().map(|continuation| continuation.statements.len() + 1).sum()
    }
}

impl Program {
    /// The program that runs `main` and has nothing else yet.
    pub fn new(main: Function) -> Self {
        let mut functions = Arena::default();
        Self {
            main: functions.alloc(main),
            functions,
            statics: Arena::default(),
            rounding_varies: false,
            is_open: false,
            sources: Sources::default(),
        }
    }

    /// The number of statements and transfers.
    pub fn size(&self) -> usize {
        self.functions.values().map(Function::size).sum()
    }

    /// Whether it captures continuations, so that a call may return more than once.
    pub fn reenters(&self) -> bool {
        self.applies(Primitive::ControlCapture)
    }

    /// Whether it may run on several workers, which then share all mutable memory. A pass may
    /// neither invent a store nor repeat a load.
    pub fn forks(&self) -> bool {
        let functions: Vec<_> = self.functions.values().collect();
        functions.into_par_iter().any(|function| function.applies(Primitive::ForkOffer))
    }

    /// Whether it swaps pointers by their identity, so that no record may be replaced by a copy.
    pub fn swaps_pointers(&self) -> bool {
        use Primitive::{ArrayCompareAndSwap, RefCompareAndSwap};
        let functions: Vec<_> = self.functions.values().collect();
        functions.into_par_iter().any(|function| {
            let mut statements = function.continuations.values().flat_map(|it| &it.statements);
            statements.any(|Statement { operation, result, .. }| {
                matches!(
                    operation,
                    Operation::Primitive { primitive: RefCompareAndSwap | ArrayCompareAndSwap, .. }
                ) && result.is_some_and(|it| function[it].representation == Representation::Traced)
            })
        })
    }

    /// Whether it matters where an exception is raised. If so, a raise that becomes another
    /// transfer leaves a [mark](Statement::mark).
    pub fn traces_exceptions(&self) -> bool {
        self.applies(Primitive::ExceptionTrace)
    }

    /// Whether one of its statements is this primitive or, if it is open, one of another phrase may be.
    pub fn applies(&self, wanted: Primitive) -> bool {
        self.is_open || self.functions.values().any(|function| function.applies(wanted))
    }

    /// Whether closures have been converted, so that the functions are independent.
    pub fn is_closed(&self) -> bool {
        let functions: Vec<_> = self.functions.values().collect();
        functions.into_par_iter().all(|function| {
            let mut statements =
                function.continuations.values().flat_map(|block| &block.statements);
            function.free.is_empty()
                && !statements.any(|statement| matches!(statement.operation, Operation::Closure(_)))
        })
    }

    /// What a pass that moves or copies code starts with. No such pass knows about regions.
    pub(crate) fn prepare_to_move_code(&mut self, pass: &str) -> Result<(), Diagnostic> {
        let is_special =
            |it: &Statement| matches!(it.operation, Operation::Closure(_) | Operation::Region(_));
        let functions: Vec<_> = self.functions.values().collect();
        if functions.into_par_iter().any(|function| {
            !function.free.is_empty()
                || function.continuations.values().flat_map(|it| &it.statements).any(is_special)
        }) {
            self.require_closed(pass)?;
            self.functions.values_mut().for_each(Function::drop_regions);
        }
        Ok(())
    }

    pub(crate) fn require_closed(&self, pass: &str) -> Result<(), Diagnostic> {
        let message = || format!("the pass `{pass}` must come after `close`");
        if self.is_closed() { Ok(()) } else { Err(Diagnostic::error(Span::NONE, message())) }
    }
}

macro_rules! index_arena {
    ($($owner:ty: $id:ty => $arena:ident: $node:ty),*) => {$(
        impl Index<$id> for $owner {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $node {
                &mut self.$arena[id]
            }
        }
    )*};
}

index_arena!(
    Program: FunctionId => functions: Function,
    Program: StaticId => statics: Static,
    Function: Variable => variables: Declaration,
    Function: ContinuationId => continuations: Continuation
);
