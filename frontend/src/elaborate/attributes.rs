//! Attributes: checks the built-in ones, and hands all to the variables that a binding declares.
//!
//! To any other compiler they are comments, so a misplaced one is never more than a warning.

use flint_ir::{Diagnostic, Inlining, Name};

use super::Elaborator;
use crate::syntax::ast::Attribute;
use crate::typed::{Marks, VariableId};

const BUILT_IN: [&str; 3] = ["inline", "noinline", "noalloc"];

fn is_built_in(attribute: &&Attribute) -> bool {
    attribute.is_well_formed && BUILT_IN.contains(&attribute.name.as_str())
}

impl Elaborator {
    /// `is_function` says whether the binding has the function's own code, and not only its value.
    pub(super) fn attach(
        &mut self,
        attributes: &[Attribute],
        variable: VariableId,
        is_function: bool,
    ) {
        if attributes.is_empty() {
            return;
        }
        attributes.iter().for_each(|attribute| self.check_spelling(attribute));
        let others = attributes.iter().filter(|it| it.is_well_formed && !is_built_in(it));
        let others = others.map(|it| (it.name.as_str(), it.text.clone())).collect();
        let mut marks = Marks { attributes: others, ..Marks::default() };
        let find = |name| attributes.iter().filter(is_built_in).find(|it| it.name.as_str() == name);
        let [inline, noinline, noalloc] = BUILT_IN.map(find);
        if !is_function {
            self.misplaced(attributes);
        } else if let Some(never) = noalloc.or(noinline) {
            (marks.inlining, marks.forbids_allocation) = (Inlining::Never, noalloc.is_some());
            if let Some(inline) = inline {
                self.ignore(inline, &format!("a `{}` function is never inlined", never.name));
            }
        } else if inline.is_some() {
            marks.inlining = Inlining::Always;
        }
        self.tree.variables[variable].marks = marks;
    }

    /// Warns of the built-in ones, among attributes that stand before no function.
    pub(super) fn misplaced(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.iter().filter(is_built_in) {
            self.ignore(attribute, "it must stand before `fun f` or `val f = fn`");
        }
    }

    /// A slip would otherwise take away the guarantee of `noalloc` in silence.
    fn check_spelling(&mut self, attribute: &Attribute) {
        let name = attribute.name;
        let meant = match attribute.is_well_formed {
            true if is_built_in(&attribute) => None,
            true => name.nearest(BUILT_IN.map(Name::new)),
            false => Some(name).filter(|name| BUILT_IN.contains(&name.as_str())),
        };
        if let Some(meant) = meant {
            self.ignore(attribute, &format!("did you mean `(*@{meant}*)`?"));
        }
    }

    fn ignore(&mut self, Attribute { name, span, .. }: &Attribute, reason: &str) {
        if self.wants_warnings() {
            self.report(Diagnostic::warning(*span, format!("`{name}` is ignored: {reason}")));
        }
    }
}
