//! Generalises the functions of one `fun` or `val rec`.
//!
//! Each use of a polymorphic function has an argument for every parameter of its group. If n unrelated
//! functions stayed one group, that would be n² arguments, and n copies of them all. So once they are
//! typed together, as the Definition requires, they are split into the sets that call one another:
//!
//! ```text
//! fun first (x, _) = x                 fun ['a, 'b] first (x, _) = x
//! and twice y = first (y, [])          fun ['a] twice y = first ['a, 'b] (y, [])
//! ```
//!
//! `twice` does not bind `'b`, which is in no type that its callers see. It reads as `unit` there.

use flint_ir::{Name, strongly_connected_components};
use hashbrown::HashMap;

use super::Elaborator;
use crate::typed::{Declaration, ExpressionId, ExpressionKind, MatchId, Value, VariableId};
use crate::types::{Time, TypeId, TypeList};

type Group = Box<[(VariableId, MatchId)]>;

/// The uses so far of each function whose group is being elaborated.
#[derive(Default)]
pub(super) struct Siblings(HashMap<VariableId, Vec<ExpressionId>>);

impl Siblings {
    pub(super) fn watch(&mut self, functions: impl ExactSizeIterator<Item = VariableId>) {
        if functions.len() > 1 {
            self.0.extend(functions.map(|function| (function, Vec::new())));
        }
    }

    /// Keeps the group of `variable` whole, because some of its uses will be known only later.
    pub(super) fn keep_together(&mut self, variable: VariableId) {
        self.0.remove(&variable);
    }

    pub(super) fn note_use(&mut self, variable: VariableId, expression: ExpressionId) {
        if let Some(uses) = self.0.get_mut(&variable) {
            uses.push(expression);
        }
    }
}

impl Elaborator {
    /// Declares the functions, and returns the parameters of each.
    pub(super) fn emit_functions(
        &mut self,
        group: Group,
        start: Time,
        explicit: &[(Name, TypeId)],
    ) -> HashMap<VariableId, TypeList> {
        let uses = group.iter().filter_map(|(function, _)| self.siblings.0.remove(function));
        let uses: Vec<_> = uses.collect();
        let parameters = self.generalize_functions(&group, start);
        self.retire_unbound(explicit, parameters);
        let parts = match uses.len() < group.len() || parameters == TypeList::EMPTY {
            true => vec![(parameters, group)],
            false => self.split(&group, &uses, start),
        };
        let mut own = HashMap::new();
        for (parameters, functions) in parts {
            own.extend(functions.iter().map(|&(function, _)| (function, parameters)));
            self.context.output.push(Declaration::Functions {
                parameters,
                structure: self.context.structure,
                functions,
            });
        }
        own
    }

    /// The strongly connected parts of `group`, callees first, each with its own parameters. The uses
    /// of a function from outside its part become instances.
    fn split(
        &mut self,
        group: &Group,
        uses: &[Vec<ExpressionId>],
        start: Time,
    ) -> Vec<(TypeList, Group)> {
        // An expression is made after its parts, so a function's last is the body of its last clause.
        let last = |&(_, rules): &(_, MatchId)| {
            self.tree.matches[rules].rules.last().map(|rule| rule.body)
        };
        let ends: Vec<_> = group.iter().filter_map(last).collect();
        let user = |expression| ends.partition_point(|&end| end < expression);
        let mut callees = vec![Vec::new(); group.len()];
        for (callee, uses) in uses.iter().enumerate() {
            for &expression in uses {
                // A use may be in a binding that has an error, and is not in the group.
                if let Some(callees) = callees.get_mut(user(expression)) {
                    callees.push(callee);
                }
            }
        }
        let mut parts = Vec::new();
        for mut members in strongly_connected_components(&callees) {
            members.sort_unstable();
            let functions: Group = members.iter().map(|&member| group[member]).collect();
            let parameters = self.generalize_functions(&functions, start);
            for &member in &members {
                let is_outside =
                    |&&expression: &&_| members.binary_search(&user(expression)).is_err();
                for &expression in uses[member].iter().filter(is_outside) {
                    self.tree.expressions[expression].kind =
                        ExpressionKind::Value(Value::Variable(group[member].0), parameters);
                }
            }
            parts.push((parameters, functions));
        }
        parts
    }

    fn generalize_functions(&mut self, functions: &Group, start: Time) -> TypeList {
        let types = functions.iter().map(|&(function, _)| self.tree.variables[function].ty);
        self.types.generalize(&types.collect::<Vec<_>>(), start)
    }
}
