//! Keeps closures small where a function uses the variables of very many around it.
//!
//! A flat closure holds all that the functions inside it need. In `fn a1 => .. => fn an => body`,
//! each would copy every argument so far, which is quadratic in code and in time. So every few
//! levels the values that are on their way to `body` go into a record, with the record before it, and
//! the closures from there inward hold only that. The user takes the chain apart on entry.
//!
//! Each user has a chain of its own, which just the closures around it hold. So a value lives exactly
//! as long as it would in flat closures.

use std::mem::take;

use flint_abi::Header;
use flint_ir::Report;
use hashbrown::HashMap;

use crate::layout::RecordLayout;
use crate::nesting::Nesting;
use crate::{Free, Function, FunctionId, Operation, Program, Representation, Statement, Variable};

/// Up to this many enclosing functions, copying their values costs less than the records would.
const MOST_OWNERS: usize = 32;

/// How many functions put their values into one record.
const OWNERS_IN_BUNDLE: usize = 8;

/// The values that one enclosing function binds for a user.
struct Level {
    owner: FunctionId,
    /// The function that it defines, and that the user is or lies in.
    child: FunctionId,
    values: Vec<Free>,
}

/// For each function, the records to build just before it is defined.
type Allocations = HashMap<FunctionId, Vec<Statement>>;

/// Says whether anything has changed, which makes `nesting` stale.
pub(super) fn bundle(program: &mut Program, nesting: &Nesting, report: &mut Report) -> bool {
    let mut allocations = Allocations::new();
    for &user in &nesting.outside_in {
        let Some(levels) = levels(program, nesting, user) else { continue };
        report.remark(program[user].span, || {
            let (name, count) = (program[user].name, levels.len());
            format!("`{name}` gets its values in records: they come from {count} functions")
        });
        program[user].free.retain(|&free| is_function(nesting, free));
        chain(program, user, &levels, &mut allocations);
    }
    if allocations.is_empty() {
        return false;
    }
    let continuations = program.functions.values_mut().flat_map(|it| it.continuations.values_mut());
    continuations.for_each(|it| place(&mut it.statements, &mut allocations));
    true
}

/// A function stays out of the records, since it may turn out to need no closure.
fn is_function(nesting: &Nesting, free: Free) -> bool {
    nesting.function(nesting.global(free.owner, free.variable)).is_some()
}

/// Where the values of `user` come from, outermost first, if they are to be bundled.
fn levels(program: &Program, nesting: &Nesting, user: FunctionId) -> Option<Vec<Level>> {
    let free = &program[user].free;
    if !(MOST_OWNERS..Header::LIMIT).contains(&free.len()) {
        return None;
    }
    let mut owned = HashMap::<_, Vec<_>>::new();
    for &value in free.iter().filter(|&&it| !is_function(nesting, it)) {
        owned.entry(value.owner).or_default().push(value);
    }
    if owned.len() <= MOST_OWNERS {
        return None;
    }
    let (mut levels, mut child) = (Vec::new(), user);
    while !owned.is_empty() {
        let owner = nesting.definition(child)?.parent;
        levels.extend(owned.remove(&owner).map(|values| Level { owner, child, values }));
        child = owner;
    }
    levels.reverse();
    Some(levels)
}

/// Builds the records for one user, and makes it load their fields.
fn chain(program: &mut Program, user: FunctionId, levels: &[Level], allocations: &mut Allocations) {
    let (mut previous, mut loads) = (None, Vec::new());
    for levels in levels.chunks(OWNERS_IN_BUNDLE) {
        let &Level { owner, child, .. } = &levels[levels.len() - 1];
        let values = levels.iter().flat_map(|level| &level.values).copied();
        let fields: Vec<Free> = previous.into_iter().chain(values).collect();
        let layout =
            RecordLayout::new(fields.iter().map(|it| program[user][it.local].representation));
        let operands = fields.iter().map(|&field| borrow(program, owner, field).into());
        let record = layout.record(operands).expect("the size has been checked");

        let variable = program[owner].temporary(Representation::Traced);
        let allocation = Statement::bind(variable, Operation::Allocate { record, pointer_tag: 0 });
        allocations.entry(child).or_default().push(allocation.at(program[child].span));

        let local = program[user].temporary(Representation::Traced);
        loads.extend(fields.iter().zip(&layout.offsets).map(|(field, &offset)| {
            Statement::bind(field.local, Operation::select(local.into(), offset as i32))
        }));
        previous = Some(Free { local, owner, variable });
    }
    program[user].free.extend(previous);
    program[user][Function::ENTRY].statements.splice(..0, loads.into_iter().rev());
}

/// The variable that has a value in `function`, which is its owner or lies inside that.
fn borrow(program: &mut Program, function: FunctionId, value: Free) -> Variable {
    if value.owner == function {
        return value.variable;
    }
    let declaration = program[value.owner][value.variable];
    let local = program[function].variables.alloc(declaration);
    program[function].free.push(Free { local, ..value });
    local
}

/// Puts each allocation before the run of definitions that its function is in.
fn place(statements: &mut Vec<Statement>, allocations: &mut Allocations) {
    let mut run = Vec::new();
    for statement in take(statements) {
        if let Operation::Closure(function) = statement.operation {
            statements.extend(allocations.remove(&function).into_iter().flatten());
            run.push(statement);
        } else {
            statements.append(&mut run);
            statements.push(statement);
        }
    }
    statements.append(&mut run);
}
