//! The typed lambda IR of flintc: System F in A-normal form, with the tools to write, check, print
//! and run programs in it.
//!
//! A [`Program`] keeps its nodes in arenas and names them by 32-bit ids. Facts about nodes go in
//! side tables. Nothing here recurses on the length of a body, only on nesting, and nothing
//! unfolds a type into a tree. The crate knows nothing of SML or of any machine.
//!
//! [`Term`], [`Type`], [`Pattern`], [`Literal`] and [`BuiltinException`] are exhaustive on purpose: a
//! pass that lists their variants has considered the whole language. It grows by [`Primitive`]s.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod analysis;
mod builder;
mod check;
mod compaction;
mod constant;
mod effects;
mod evaluate;
mod expose;
mod form;
mod interner;
mod interpreter;
mod pass;
mod primitive;
mod program;
mod reduce;
mod rewriter;
mod rules;
mod side_table;
mod sites;
mod stack;
mod term;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
mod types;

// The types of other crates that the interface mentions, so that a pass needs no version of its own.
pub use {
    bitflags,
    dashu_int::IBig,
    la_arena::{Arena, Idx},
    smallvec::SmallVec,
};

pub use analysis::{
    Application, BodyEffects, BoundedTypes, CallGraph, Census, Conflict, Definitions, Exceptions,
    FreeVariables, Place, QualifiedNames, Retention, Summaries, Summary, for_each_component,
    strongly_connected_components,
};
pub use builder::Builder;
pub use check::check;
pub use constant::{BuiltinException, Constant, Constants, Literal};
pub use effects::Effects;
pub use evaluate::{Evaluation, evaluate};
pub use expose::expose_calls;
pub use flint_source::{
    Attributes, Diagnostic, Frame, Location, Name, Origin, Relocation, Scope, Severity, SourceFile,
    Sources, Span,
};
pub use form::Form;
pub use interpreter::{
    CapturingHost, Ending, Errno, Host, Interpreter, Outcome, SystemHost, interpret, world,
};
pub use pass::{BadOption, Configured, OptionInfo, Pass, PassOption, Remark, Report};
pub use primitive::{
    HASH_MODULUS, HASH_MULTIPLIER, MAXIMUM_LENGTH, OperandType, Primitive, Signature, TypeClass,
};
pub use program::Program;
pub use reduce::reduce;
pub use rewriter::{Revision, Rewrite, Rewriter, TypeConverter};
pub use rules::{Match, Rules};
pub use side_table::{SideTable, VariableMap};
pub use stack::on_deep_stack;
pub use term::{
    Arm, Atom, Atoms, Binding, Body, BodyId, Declaration, Function, FunctionId, Inlining,
    Operation, Pattern, Term, TypeParameter, Variable, Variables,
};
pub use text::{NESTING_LIMIT, ParseError, PrintOptions, parse, parse_and_check, parse_file};
pub use types::{
    Binder, Constraint, Constructor, Datatype, DatatypeId, Depth, IntWidth, Kind, Placed,
    RealWidth, Substitution, Type, TypeId, TypeList, TypeVariable, TypeVec, Types,
};
