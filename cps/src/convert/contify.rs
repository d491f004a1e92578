//! Contification: finds the functions that always return to one place.
//!
//! ```text
//! before                                    after
//! fn even(n) = if n = 0 .. else odd(n - 1)        jump even(x)
//! fn odd(n) = if n = 0 .. else even(n - 1)  even(n): .. jump k(true) .. jump odd(n - 1)
//! let b = even(x)                           odd(n):  .. jump k(false) .. jump even(n - 1)
//! rest                                      k(b):    rest
//! ```
//!
//! Such a function needs no frame, closure or return address. It becomes a continuation of the
//! function that holds the place, and its calls become jumps.
//!
//! The method is Fluet and Weeks's. A graph has a node for each function and for each place that a
//! call can return to, counting a change of handler as a new place. A call is an edge to the callee
//! from where it returns: for a tail call, that is the calling function. The root has an edge to
//! every place, and to every function that escapes. Whatever a node other than the root dominates
//! returns where that node does. This finds mutually recursive groups with no special case.

use flint_ir::{Atom, BodyId, FunctionId, Inlining, Program, Report, Term, Variable};

use super::chunks::Cuts;
use super::split;
use crate::graph::{self, Lists};
use crate::{Table, position};

/// A function with more terms than this is not merged into a caller that goes on afterwards. One
/// call is nothing beside its body, and the two are compiled faster apart.
const MERGED_TERMS: u32 = 1500;

const ROOT: u32 = 0;

/// The functions that become continuations. Those that nothing calls are among them, and vanish.
pub(super) struct Contified(Table<FunctionId, bool>);

impl Contified {
    pub fn new(program: &Program, cuts: &Cuts, report: &mut Report) -> Self {
        let graph = ReturnGraph::new(program, cuts);
        let order = graph::reverse_postorder(&Lists::group(graph.nodes as usize, &graph.edges));
        let mut ranks = vec![None; graph.nodes as usize];
        for (rank, &node) in order.iter().enumerate() {
            ranks[node as usize] = Some(rank as u32);
        }
        let reversed = |&(source, target): &(u32, u32)| {
            Some((ranks[target as usize]?, ranks[source as usize]?))
        };
        let mut edges: Vec<_> = graph.edges.iter().filter_map(reversed).collect();
        edges.sort_unstable();
        let dominators = graph::immediate_dominators(&Lists::group(order.len(), &edges));

        let mut contified = Table::new(&program.functions, true);
        for &(variable, function) in &graph.definitions {
            let Some(rank) = ranks[node_of(function) as usize] else { continue };
            if dominators[rank] == ROOT {
                contified[function] = false;
            } else {
                let declaration = &program[variable];
                report.count("functions contified");
                report.remark(declaration.span, || {
                    let name = declaration.name;
                    format!("`{name}` becomes a continuation: it always returns to one place")
                });
            }
        }
        Self(contified)
    }

    pub fn contains(&self, function: FunctionId) -> bool {
        self.0[function]
    }
}

fn node_of(function: FunctionId) -> u32 {
    position(function) as u32 + 1
}

/// A body that is yet to be scanned.
struct Visit {
    body: BodyId,
    returns_to: u32,
    /// The node of the function around it, or the root.
    owner: u32,
}

struct ReturnGraph<'a> {
    program: &'a Program,
    cuts: &'a Cuts,
    nodes: u32,
    edges: Vec<(u32, u32)>,
    definitions: Vec<(Variable, FunctionId)>,
    named: Table<Variable, Option<FunctionId>>,
    /// The number of terms in each function, without those of nested functions.
    sizes: Vec<u32>,
    pending: Vec<Visit>,
}

impl<'a> ReturnGraph<'a> {
    fn new(program: &'a Program, cuts: &'a Cuts) -> Self {
        let first_place = program.functions.len() as u32 + 1;
        let mut graph = Self {
            program,
            cuts,
            nodes: first_place,
            edges: Vec::new(),
            definitions: Vec::new(),
            named: Table::new(&program.variables, None),
            sizes: vec![0; first_place as usize],
            pending: Vec::new(),
        };
        let returns_to = graph.place();
        graph.pending.push(Visit { body: program.main, returns_to, owner: ROOT });
        while let Some(visit) = graph.pending.pop() {
            graph.body(visit);
        }
        let is_too_large = |&&(source, target): &&(u32, u32)| {
            source >= first_place && graph.sizes[target as usize] > MERGED_TERMS
        };
        let kept: Vec<_> = graph.edges.iter().filter(is_too_large).map(|e| (ROOT, e.1)).collect();
        graph.edges.extend(kept);
        graph
    }

    fn place(&mut self) -> u32 {
        self.edges.push((ROOT, self.nodes));
        self.nodes += 1;
        self.nodes - 1
    }

    fn body(&mut self, Visit { body, returns_to, owner }: Visit) {
        let program = self.program;
        let (bindings, tail) = split(&program[body]);
        self.sizes[owner as usize] += bindings.len() as u32 + 1;
        for binding in bindings {
            if let Term::Functions(functions) = &binding.term {
                for (&variable, &function) in binding.variables.iter().zip(functions) {
                    self.define(variable, function);
                }
            } else {
                let returns_to = if binding.term.can_be_tail() { self.place() } else { ROOT };
                self.term(&binding.term, returns_to, owner);
            }
        }
        // The tail of a body that is cut lies in another function than its start.
        let returns_to = if self.cuts.after(body, 0).is_some() { self.place() } else { returns_to };
        self.term(tail, returns_to, owner);
    }

    fn define(&mut self, variable: Variable, function: FunctionId) {
        let (node, definition) = (node_of(function), &self.program[function]);
        self.named[variable] = Some(function);
        self.definitions.push((variable, function));
        self.pending.push(Visit { body: definition.body, returns_to: node, owner: node });
        if definition.inlining == Inlining::Never {
            self.edges.push((ROOT, node));
        }
    }

    fn term(&mut self, term: &Term, returns_to: u32, owner: u32) {
        match term {
            Term::Call { function, arguments, .. } => {
                self.reach(returns_to, *function);
                arguments.iter().for_each(|&argument| self.reach(ROOT, argument));
            }
            &Term::Handle { body, handler, .. } => {
                let guarded = self.place();
                self.pending.push(Visit { body, returns_to: guarded, owner });
                self.pending.push(Visit { body: handler, returns_to, owner });
            }
            _ => {
                term.for_each_operand(|operand| self.reach(ROOT, operand));
                let visit = |_, body| self.pending.push(Visit { body, returns_to, owner });
                self.program.for_each_body(term, visit);
            }
        }
    }

    fn reach(&mut self, source: u32, atom: Atom) {
        if let Some(function) = atom.variable().and_then(|name| self.named[name]) {
            self.edges.push((source, node_of(function)));
        }
    }
}
