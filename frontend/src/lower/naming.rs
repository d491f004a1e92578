//! Names the lowered program: qualified names, the scopes of sites, and temporaries.
//!
//! ```text
//! structure Tree = struct                 fn Tree.depth(tree) =
//!   fun depth tree =                        fn Tree.depth.visit(argument) = ...
//!     let fun visit .. in                   let visit_result = Tree.depth.visit(tree)
//!       visit tree + 1 end end              let sum = add_checked(visit_result, 1)
//! ```
//!
//! This comes last because a value is lowered before the pattern that gives it its name.

use flint_ir::{Atom, BodyId, Name, Primitive, Program, Term, Type, Variable, VariableMap};
use hashbrown::HashMap;

use super::Placeholders;

#[derive(Default)]
pub(super) struct Naming {
    /// The top-level declarations, in order.
    declarations: Vec<Declaration>,
    /// Which functions the source has. The others are join points and loops.
    is_source: VariableMap<bool>,
}

struct Declaration {
    /// How many variables were made before it.
    first: usize,
    structure: Option<Name>,
    /// The one value that it declares, which owns whatever else is bound in it.
    value: Option<Name>,
}

impl Naming {
    /// Notes that the variables from here on are made for a top-level declaration.
    pub(super) fn enter(
        &mut self,
        program: &Program,
        structure: Option<Name>,
        value: Option<Name>,
    ) {
        self.declarations.push(Declaration { first: program.variables.len(), structure, value });
    }

    pub(super) fn note_source_function(&mut self, variable: Variable) {
        self.is_source[variable] = true;
    }

    pub(super) fn apply(&self, program: &mut Program, placeholders: &Placeholders) {
        let mut namer = Namer { naming: self, placeholders, derived: HashMap::new() };
        namer.body(program, program.main, None);
        program.assign_scopes(|variable| self.is_source[variable]);
    }

    /// What qualifies the name of a variable that no function encloses.
    fn top_level_owner(&self, variable: Variable, name: Name) -> Option<Name> {
        let position = variable.into_raw().into_u32() as usize;
        let later = self.declarations.partition_point(|it| it.first <= position);
        let &Declaration { structure, value, .. } = self.declarations[..later].last()?;
        value.filter(|&value| value != name).map(|value| value.within(structure)).or(structure)
    }
}

struct Namer<'a> {
    naming: &'a Naming,
    placeholders: &'a Placeholders,
    /// The names that have been made from another and a suffix.
    derived: HashMap<(Name, &'static str), Name>,
}

impl Namer<'_> {
    /// `owner` is the innermost source function around the body.
    fn body(&mut self, program: &mut Program, body: BodyId, owner: Option<Variable>) {
        let code = std::mem::take(&mut program[body]);
        let bindings = code.bindings.iter().map(|it| (&it.variables[..], &it.term));
        for (variables, term) in bindings.chain([(&[][..], &code.tail)]) {
            variables.iter().for_each(|&variable| self.variable(program, variable, term, owner));
            let mut inner = Vec::new();
            program.for_each_body(term, |_, body| inner.push(body));
            for (position, body) in inner.into_iter().enumerate() {
                let defined =
                    variables.get(position).filter(|_| matches!(term, Term::Functions(_)));
                let owns = |&&function: &&Variable| {
                    self.naming.is_source[function]
                        && (owner.is_none() || program[function].name != self.placeholders.function)
                };
                self.body(program, body, defined.filter(owns).copied().or(owner));
            }
        }
        program[body] = code;
    }

    fn variable(
        &mut self,
        program: &mut Program,
        variable: Variable,
        term: &Term,
        owner: Option<Variable>,
    ) {
        let name = program[variable].name;
        if name == self.placeholders.value {
            program[variable].name = self.describe(program, term).unwrap_or(name);
            return;
        }
        let is_definition = matches!(term, Term::Functions(_) | Term::Abstraction { .. });
        program[variable].qualified = match owner.map(|owner| program[owner]) {
            // The stages of a curried function are all that function.
            Some(outer) if (outer.name, outer.span) == (name, program[variable].span) => {
                outer.qualified
            }
            Some(outer) => is_definition.then(|| name.within(Some(outer.qualified_name()))),
            None => self.naming.top_level_owner(variable, name).map(|it| name.within(Some(it))),
        };
    }

    /// A name for the result of a term, if the term suggests one.
    fn describe(&mut self, program: &Program, term: &Term) -> Option<Name> {
        match *term {
            Term::Call { function, .. } => self.derive(program, function, "_result"),
            Term::Instantiate { abstraction, .. } => Some(program[abstraction.variable()?].name),
            Term::Select { record, .. } => self.derive(program, record, "_field"),
            Term::Record(_) => Some("tuple".into()),
            Term::Construct { ty, .. } => match program.types[ty] {
                Type::Data(datatype, _) => Some(program.types[datatype].name),
                _ => None,
            },
            Term::Primitive(ref operation) => {
                let mut from_first =
                    |suffix| self.derive(program, *operation.operands.first()?, suffix);
                match operation.primitive {
                    Primitive::RefGet => from_first("_value"),
                    Primitive::ExceptionMake => Some("exception".into()),
                    Primitive::Foreign { symbol, .. } => self.suffixed(symbol, "_result"),
                    primitive => Some(noun(primitive.name()).into()),
                }
            }
            _ => None,
        }
    }

    /// A name made from that of an operand, if the source gave it one.
    fn derive(&mut self, program: &Program, operand: Atom, suffix: &'static str) -> Option<Name> {
        let (name, Placeholders { value, function, .. }) =
            (program[operand.variable()?].name, self.placeholders);
        (name != *value && name != *function).then(|| self.suffixed(name, suffix))?
    }

    fn suffixed(&mut self, name: Name, suffix: &'static str) -> Option<Name> {
        let text = name.as_str();
        if !text.starts_with(char::is_alphabetic) {
            return Some(suffix[1..].into());
        }
        let stem = ["_result", "_field", "_value"]
            .iter()
            .find_map(|it| text.strip_suffix(it))
            .unwrap_or(text);
        Some(
            *self
                .derived
                .entry((name, suffix))
                .or_insert_with(|| Name::new(&format!("{stem}{suffix}"))),
        )
    }
}

/// What to call the result of the primitive with this name.
fn noun(primitive: &str) -> &str {
    let (subject, verb) = primitive.split_once('.').unwrap_or(("", primitive));
    match verb.trim_end_matches("_checked") {
        "add" => "sum",
        "sub" => "difference",
        "mul" => "product",
        "div" | "quot" | "udiv" => "quotient",
        "mod" | "rem" | "urem" => "remainder",
        "neg" => "negation",
        "and" | "or" | "xor" | "not" | "shl" | "shr" | "sar" => "bits",
        "get" | "get_unchecked" => "element",
        "new" | "allocate" if subject == "ref" => "cell",
        "new" | "allocate" => subject,
        "length" => "length",
        "eq" | "lt" | "le" | "ult" | "ule" | "equal" | "same" => "holds",
        _ => "t",
    }
}
