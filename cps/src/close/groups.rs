//! Decides how each group of functions gets its free variables, and lays out the closures.

use flint_abi::{CLOSURE_ENTRY_WORDS, Header, REGISTER_BUDGET};
use flint_ir::{Diagnostic, Report};
use hashbrown::HashMap;

use crate::graph::{self, Lists};
use crate::layout::RecordLayout;
use crate::nesting::{Global, Nesting};
use crate::{
    Declaration, FunctionId, Operation, Program, Record, Representation, Statement, Table, Value,
};

/// A strongly connected group of functions.
pub(super) struct Group {
    /// Each function, with the variable that is bound to it. Those that escape come first.
    pub members: Vec<(FunctionId, Global)>,
    /// The values that the group needs from outside, in increasing order.
    pub captured: Vec<(Global, Declaration)>,
    pub strategy: Strategy,
}

pub(super) enum Strategy {
    /// Callers pass the captured values after the arguments.
    Arguments,
    /// The captured values are in a block.
    Block(Block),
}

/// The layout of a closure block: a code address for each function that escapes, with infix headers
/// between them, and then the captured values. The other functions use the start of the block.
pub(super) struct Block {
    /// In increasing order.
    entries: Vec<FunctionId>,
    layout: RecordLayout,
}

impl Block {
    fn code_words(entries: usize) -> usize {
        (CLOSURE_ENTRY_WORDS * entries).saturating_sub(1)
    }

    /// Where a function's closure points.
    pub fn offset_of(&self, function: FunctionId) -> i32 {
        (8 * CLOSURE_ENTRY_WORDS * self.entries.binary_search(&function).unwrap_or(0)) as i32
    }

    /// Where the captured value with this index lies.
    pub fn value_offset(&self, index: usize) -> i32 {
        self.layout.offsets[Self::code_words(self.entries.len()) + index] as i32
    }

    pub fn record(&self, captured: impl Iterator<Item = Value>) -> Record {
        let entries = self.entries.iter().enumerate();
        let code = entries.flat_map(|(index, &code)| {
            [Value::Infix((CLOSURE_ENTRY_WORDS * index) as u16), Value::Code(code)]
        });
        self.layout.record(code.skip(1).chain(captured)).expect("the size has been checked")
    }
}

pub(super) struct Groups {
    groups: Vec<Group>,
    group_of: Table<FunctionId, Option<u32>>,
    /// What each function needs from outside, in increasing order: captured values and siblings.
    needs: Table<FunctionId, Vec<Global>>,
    /// The groups of each run of definitions, by its first function. Each follows those it
    /// captures.
    runs: HashMap<FunctionId, std::ops::Range<usize>>,
}

impl Groups {
    pub fn new(
        program: &Program,
        nesting: &Nesting,
        report: &mut Report,
    ) -> Result<Self, Diagnostic> {
        let mut groups = Self {
            groups: Vec::new(),
            group_of: Table::new(&program.functions, None),
            needs: nesting.free_variables(program),
            runs: HashMap::new(),
        };
        // A function may call those of an earlier run, so runs go in the order of their parent's
        // code.
        for &parent in &nesting.outside_in {
            for continuation in program[parent].continuations.values() {
                let defined = |statement: &Statement| match statement.operation {
                    Operation::Closure(function) => Some(function),
                    _ => None,
                };
                for run in continuation.statements.split(|statement| defined(statement).is_none()) {
                    let run: Vec<_> = run.iter().filter_map(defined).collect();
                    if !run.is_empty() {
                        groups.add_run(program, nesting, &run, report)?;
                    }
                }
            }
        }
        Ok(groups)
    }

    pub fn of(&self, function: FunctionId) -> Option<&Group> {
        Some(&self.groups[self.group_of[function]? as usize])
    }

    pub fn needed_by(&self, function: FunctionId) -> &[Global] {
        &self.needs[function]
    }

    pub fn defined_with(&self, first: FunctionId) -> &[Group] {
        &self.groups[self.runs[&first].clone()]
    }

    fn add_run(
        &mut self,
        program: &Program,
        nesting: &Nesting,
        run: &[FunctionId],
        report: &mut Report,
    ) -> Result<(), Diagnostic> {
        let closure = |function| nesting.definition(function).expect("it is in a run").closure;
        let indices: HashMap<_, _> =
            run.iter().map(|&function| closure(function)).zip(0..).collect();
        let mut edges = Vec::new();
        for (&function, source) in run.iter().zip(0_u32..) {
            let targets = self.needed_by(function).iter().filter_map(|global| indices.get(global));
            edges.extend(targets.map(|&target| (source, target)));
        }
        let start = self.groups.len();
        for component in graph::components(&Lists::group(run.len(), &edges)) {
            let functions = component.iter().map(|&index| run[index as usize]);
            let mut members: Vec<_> =
                functions.map(|function| (function, closure(function))).collect();
            members.sort_by_key(|&(function, global)| (!nesting.escapes(global), function));
            let group = self.group(program, nesting, members)?;
            explain(program, &group, report);
            self.groups.push(group);
        }
        self.runs.insert(run[0], start..self.groups.len());
        Ok(())
    }

    fn group(
        &mut self,
        program: &Program,
        nesting: &Nesting,
        members: Vec<(FunctionId, Global)>,
    ) -> Result<Group, Diagnostic> {
        let number = self.groups.len() as u32;
        members.iter().for_each(|&(member, _)| self.group_of[member] = Some(number));
        let number_of = |global| self.group_of[nesting.function(global)?];
        let mut captured = Vec::new();
        for &(member, _) in &members {
            // To call a function that takes its free variables as arguments, one needs those.
            let mut needs = Vec::new();
            for &global in &self.needs[member] {
                match number_of(global).and_then(|other| self.groups.get(other as usize)) {
                    Some(Group { strategy: Strategy::Arguments, captured, .. }) => {
                        needs.extend(captured.iter().map(|&(global, _)| global));
                    }
                    _ => needs.push(global),
                }
            }
            needs.sort_unstable();
            needs.dedup();
            captured.extend(needs.iter().filter(|&&global| number_of(global) != Some(number)));
            self.needs[member] = needs;
        }
        captured.sort_unstable();
        captured.dedup();
        let declared = |global| {
            let (owner, variable) = nesting.local(global);
            (global, program[owner][variable])
        };
        let captured: Vec<_> = captured.into_iter().map(declared).collect();
        let strategy = choose(program, nesting, &members, &captured)?;
        Ok(Group { members, captured, strategy })
    }
}

fn choose(
    program: &Program,
    nesting: &Nesting,
    members: &[(FunctionId, Global)],
    captured: &[(Global, Declaration)],
) -> Result<Strategy, Diagnostic> {
    let representations = captured.iter().map(|(_, declaration)| declaration.representation);
    let fits = |&(member, _): &(FunctionId, Global)| {
        let function = &program[member];
        let parameters = function.parameters().iter().map(|&p| function[p].representation);
        let is_real = |argument: &Representation| matches!(argument, Representation::Real(_));
        let reals = parameters.chain(representations.clone()).filter(is_real).count();
        let others = function.parameters().len() + captured.len() - reals;
        reals.max(others) <= REGISTER_BUDGET
    };
    let escaping = members.iter().filter(|&&(_, global)| nesting.escapes(global));
    let entries: Vec<_> = escaping.map(|&(function, _)| function).collect();
    // One value takes no more room than a pointer to it would.
    let may_fit = captured.len() <= 2 * REGISTER_BUDGET;
    if entries.is_empty() && (captured.len() <= 1 || may_fit && members.iter().all(fits)) {
        return Ok(Strategy::Arguments);
    }
    let code = std::iter::repeat_n(Representation::Traced, Block::code_words(entries.len()));
    let layout = RecordLayout::new(code.chain(representations));
    if layout.words > Header::LIMIT {
        let function = &program[members[0].0];
        let message = format!("the closure of `{}` takes {} words", function.name, layout.words);
        let limit = format!("the limit is {}", Header::LIMIT);
        return Err(Diagnostic::error(function.span, message).with_note(limit));
    }
    Ok(Strategy::Block(Block { entries, layout }))
}

fn explain(program: &Program, group: &Group, report: &mut Report) {
    report.count(match group.strategy {
        Strategy::Arguments => "groups given extra arguments",
        Strategy::Block(_) => "closure blocks",
    });
    for &(member, _) in &group.members {
        let (name, count) = (program[member].name, group.captured.len());
        report.remark(program[member].span, || match &group.strategy {
            Strategy::Arguments => {
                format!("`{name}` never escapes, and takes what it captures as arguments: {count}")
            }
            Strategy::Block(Block { entries, layout }) => {
                let why = match entries.len() {
                    0 => "its free variables do not fit in registers",
                    _ if entries.binary_search(&member).is_ok() => "it escapes",
                    _ => "a function of its group escapes",
                };
                format!("`{name}` has a closure of {} bytes: {why}", 8 * layout.words)
            }
        });
    }
}
