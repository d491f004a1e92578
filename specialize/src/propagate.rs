//! Whole-program propagation of constants and of top-level functions.
//!
//! ```text
//! before                                  after
//! fn find(table, key) =                   fn by_name(key) = ...
//!   let hash = table.0                    fn find(table, key) =
//!   ... hash(key) mod table.1 ...           ... by_name(key) mod 64 ...
//! fn by_name(key) = ...
//! let table = {by_name, 64}
//! ```
//!
//! If a parameter, a result or a field only ever gets one value, whoever reads it can name that
//! value instead. Unknown calls become direct ones, which can then be inlined, and
//! [`crate::Prune`] removes the slot. The analysis is optimistic, so it sees through a loop that
//! hands a value on unchanged. It does not look into refs or arrays.
//!
//! A function may be defined after the code that reads it, as `by_name` is. [Placement](crate::placement)
//! then reorders the definitions, if it can.
//!
//! Code keeps alive what it names, which may be for longer than what it is given. So data is not
//! propagated, and neither is a function with a [burden](crate::burden).

use flint_ir::{
    Atom, Binding, BodyId, Census, Constant, Diagnostic, Pass, Program, Report, Rewrite, Rewriter,
    Term, TypeId, Variable, VariableMap, Variables,
};

use crate::burden::burdens;
use crate::flow::{Flow, Slot};
use crate::placement::TopLevel;
use crate::traffic::{Dependencies, Traffic, observe};

/// Replaces what is read from a slot that only ever holds one constant or top-level function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Propagate;

impl Pass for Propagate {
    fn name(&self) -> &'static str {
        "propagate"
    }

    fn description(&self) -> &'static str {
        "name the one constant or function that a parameter, a result or a field ever holds"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let top_level = TopLevel::new(program);
        let mut values = analyse(program, &top_level);
        let burdens = burdens(program, &top_level);
        for (variable, declaration) in program.variables.iter() {
            if let Value::Function(function) = values[variable]
                && let Some(burden) = burdens[function]
            {
                values[variable] = Value::Many;
                report.count("functions that would keep data alive");
                report.remark(declaration.span, || {
                    let [name, function, burden] =
                        [variable, function, burden].map(|it| program[it].qualified_name());
                    format!("`{name}` is always `{function}`, but naming that would keep `{burden}` alive")
                });
            }
        }
        let wanted = |variable| match values[variable] {
            Value::Function(function) => Some(function),
            _ => None,
        };
        for (variable, function) in top_level.place(program, wanted) {
            values[variable] = Value::Many;
            report.remark(program[variable].span, || {
                let (name, function) = (program[variable].name, program[function].qualified_name());
                format!("`{name}` is always `{function}`, which needs values that are made later")
            });
        }
        Rewriter::run(program, &mut Propagation { values, report });
        Ok(())
    }
}

/// What a slot or a variable may hold. `Nothing` is the least, and `Many` the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Value {
    /// No value gets here.
    #[default]
    Nothing,
    Constant(Constant),
    /// A constructor with no fields, of a closed type.
    Bare(TypeId, u32),
    /// A top-level function.
    Function(Variable),
    Many,
}

impl Value {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, value) | (value, Self::Nothing) => value,
            _ if self == other => self,
            _ => Self::Many,
        }
    }
}

/// The value of each variable that is read from a slot.
fn analyse(program: &Program, top_level: &TopLevel) -> VariableMap<Value> {
    let flow = Flow::new(program);
    let (sent, bare, receivers) = Default::default();
    let graph = Dependencies::new(program, &flow);
    let mut sources = Sources { program, graph, sent, bare, receivers };
    observe(program, &flow, &mut sources);
    let Sources { mut graph, sent, bare, receivers, .. } = sources;

    let mut is_received = VariableMap::default();
    receivers.iter().for_each(|&receiver| is_received[receiver] = true);
    // A definition that runs twice makes two closures.
    let runs_once = !Census::new(program).captures_continuations();
    let mut arrivals = Vec::new();
    for (atom, slot) in sent {
        let value = match atom {
            Atom::Variable(sender) if is_received[sender] => {
                graph.connect(graph.variable(sender), graph.slot(slot));
                continue;
            }
            Atom::Variable(sender) if runs_once && top_level.defines_function(sender) => {
                Value::Function(sender)
            }
            Atom::Variable(sender) => bare[sender].unwrap_or(Value::Many),
            Atom::Constant(constant) => Value::Constant(constant),
        };
        arrivals.push((graph.slot(slot), value));
    }

    // A node rises at most twice, so each edge is followed at most twice.
    let mut held = vec![Value::Nothing; graph.size()];
    while let Some((node, value)) = arrivals.pop() {
        let joined = held[node.index()].join(value);
        if std::mem::replace(&mut held[node.index()], joined) != joined {
            arrivals.extend(graph.successors(node).map(|successor| (successor, joined)));
        }
    }
    let mut values = VariableMap::default();
    for receiver in receivers {
        values[receiver] = held[graph.variable(receiver).index()];
    }
    values
}

struct Sources<'program> {
    program: &'program Program,
    /// An edge says that what one node holds, the other may.
    graph: Dependencies,
    sent: Vec<(Atom, Slot)>,
    bare: VariableMap<Option<Value>>,
    receivers: Vec<Variable>,
}

impl Traffic for Sources<'_> {
    fn send(&mut self, atom: Atom, slot: Option<Slot>) {
        self.sent.extend(slot.map(|slot| (atom, slot)));
    }

    fn receive(&mut self, slot: Slot, variable: Variable) {
        self.receivers.push(variable);
        self.graph.connect(self.graph.slot(slot), self.graph.variable(variable));
    }

    fn compute(&mut self, variable: Variable, term: &Term) {
        if let Term::Construct { ty, constructor, fields } = term
            && fields.is_empty()
            && self.program.types.is_closed(*ty)
        {
            self.bare[variable] = Some(Value::Bare(*ty, *constructor));
        }
    }
}

struct Propagation<'report> {
    values: VariableMap<Value>,
    report: &'report mut Report,
}

impl Rewrite for Propagation<'_> {
    fn body(&mut self, rewriter: &mut Rewriter, binders: &[Variable], body: BodyId) -> BodyId {
        rewriter.nested(self, |this, rewriter| {
            this.name_values(rewriter, binders);
            rewriter.splice(this, body)
        })
    }

    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        let term = rewriter.descend(self, term);
        rewriter.append(Binding { variables: Variables::from_slice(&variables), term });
        self.name_values(rewriter, &variables);
    }
}

impl Propagation<'_> {
    /// Replaces those of `variables` whose value is known. They have just been bound.
    fn name_values(&mut self, rewriter: &mut Rewriter, variables: &[Variable]) {
        for &variable in variables {
            let declaration = rewriter.program[variable];
            let (value, event) = match self.values[variable] {
                Value::Nothing | Value::Many | Value::Constant(Constant::UNIT) => continue,
                Value::Constant(constant) => (constant.into(), "constants propagated"),
                Value::Bare(ty, constructor) => {
                    let term = Term::Construct { ty, constructor, fields: Default::default() };
                    (rewriter.bind(declaration.name, term).into(), "constants propagated")
                }
                Value::Function(function) => (function.into(), "functions propagated"),
            };
            if !self.report.permits(event, declaration.span) {
                continue;
            }
            rewriter.replace(variable, value);
            self.report.remark(declaration.span, || match self.values[variable] {
                Value::Function(function) => {
                    format!(
                        "`{}` is always `{}`",
                        declaration.name,
                        rewriter.program[function].qualified_name()
                    )
                }
                _ => format!("`{}` is always the same constant", declaration.name),
            });
        }
    }
}
