//! Which functions call which.

use super::strongly_connected_components;
use crate::{Atom, BodyId, FunctionId, Program, Term, Variable, VariableMap};

/// The calls that name a function's definition. Functions go by the variables that define them.
///
/// A call of a parameter, a field or an instance of an abstraction is *unknown*, and may reach any
/// function that [escapes](crate::Census::escapes). A call belongs to the innermost function
/// around it.
///
/// ```
/// let source = "fn one() = 1  fn spin(n: int) -> int = spin(one())  spin(0)";
/// let program = flint_ir::parse(source)?;
/// let graph = flint_ir::CallGraph::new(&program);
/// let functions: Vec<_> = graph.functions().map(|(variable, _)| variable).collect();
/// let [one, spin] = functions[..] else { panic!() };
/// assert_eq!(graph.callees(spin), [one, spin]);
/// assert_eq!(graph.callers(one), [spin]);
/// assert!(graph.is_recursive(spin) && !graph.is_recursive(one));
/// assert_eq!(graph.components(), [[one], [spin]]);
/// assert_eq!(graph.roots(), [spin]);
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CallGraph {
    functions: Vec<(Variable, FunctionId)>,
    nodes: VariableMap<Node>,
    top_level: Node,
    components: Vec<Vec<Variable>>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    /// Its place in `functions`, if the variable defines one.
    position: Option<usize>,
    callees: Vec<Variable>,
    callers: Vec<Variable>,
    calls_unknown: bool,
    is_recursive: bool,
}

impl CallGraph {
    /// Analyses a whole program.
    pub fn new(program: &Program) -> Self {
        let mut graph = Self::default();
        graph.collect(program, program.main, None);
        graph.top_level.callees.sort_unstable();
        graph.top_level.callees.dedup();
        let mut successors = Vec::new();
        for &(caller, _) in &graph.functions {
            let mut callees = std::mem::take(&mut graph.nodes[caller].callees);
            callees.sort_unstable();
            callees.dedup();
            callees.iter().for_each(|&callee| graph.nodes[callee].callers.push(caller));
            successors
                .push(callees.iter().filter_map(|&each| graph.nodes[each].position).collect());
            graph.nodes[caller].callees = callees;
        }
        for component in strongly_connected_components(&successors) {
            let members: Vec<_> = component.iter().map(|&at| graph.functions[at].0).collect();
            for &member in &members {
                let node = &mut graph.nodes[member];
                node.is_recursive = members.len() > 1 || node.callees.contains(&member);
            }
            graph.components.push(members);
        }
        graph
    }

    /// Every function, in the order of the text.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = (Variable, FunctionId)> {
        self.functions.iter().copied()
    }

    /// The function that a variable is defined as, if it is.
    pub fn definition(&self, variable: Variable) -> Option<FunctionId> {
        Some(self.functions[self.nodes[variable].position?].1)
    }

    /// The functions that code outside every function calls, each once.
    pub fn roots(&self) -> &[Variable] {
        &self.top_level.callees
    }

    /// The functions that this one calls, each once.
    pub fn callees(&self, function: Variable) -> &[Variable] {
        &self.nodes[function].callees
    }

    /// The functions that call this one, each once.
    pub fn callers(&self, function: Variable) -> &[Variable] {
        &self.nodes[function].callers
    }

    /// Whether a function makes an unknown call.
    pub fn calls_unknown(&self, function: Variable) -> bool {
        self.nodes[function].calls_unknown
    }

    /// Whether known calls lead from a function back to itself.
    pub fn is_recursive(&self, function: Variable) -> bool {
        self.nodes[function].is_recursive
    }

    /// The strongly connected components, callees before their callers.
    pub fn components(&self) -> &[Vec<Variable>] {
        &self.components
    }

    fn collect(&mut self, program: &Program, body: BodyId, owner: Option<Variable>) {
        for binding in &program[body].bindings {
            let Term::Functions(functions) = &binding.term else {
                self.collect_term(program, &binding.term, owner);
                continue;
            };
            let group = binding.variables.iter().copied().zip(functions.iter().copied());
            for (variable, function) in group.clone() {
                self.nodes[variable].position = Some(self.functions.len());
                self.functions.push((variable, function));
            }
            for (variable, function) in group {
                self.collect(program, program[function].body, Some(variable));
            }
        }
        self.collect_term(program, &program[body].tail, owner);
    }

    fn collect_term(&mut self, program: &Program, term: &Term, owner: Option<Variable>) {
        if let Term::Call { function: Atom::Variable(callee), .. } = *term {
            let is_known = self.nodes[callee].position.is_some();
            let node = owner.map_or(&mut self.top_level, |owner| &mut self.nodes[owner]);
            node.callees.extend(is_known.then_some(callee));
            node.calls_unknown |= !is_known;
        }
        program.for_each_body(term, |_, body| self.collect(program, body, owner));
    }
}
