//! Passes that are lists of rewrite rules.

mod loading;
mod matching;

use std::fmt::Display;

use hashbrown::HashSet;

use self::loading::{Loaded, Rule};
use self::matching::Found;
use crate::text::RuleText;
use crate::{
    Atom, Definitions, Diagnostic, Name, ParseError, Pass, Place, Program, QualifiedNames, Report,
    Retention, Revision, Span, Summaries, expose_calls,
};

/// How often the rules are tried on what they have made. A round halves a chain of calls that fuse
/// in pairs, and the limit ends rules that undo each other.
const ROUNDS: usize = 8;

/// A pass that replaces patterns of IR by other IR, under conditions that are written in Rust.
///
/// ```
/// use flint_ir::{Pass, Report, Rules};
///
/// let text = "
///     rule double(x: int) = mul(x, 2) => add(x, x)
///     rule halve(x: int, n: int) = udiv(x, n) => shr(x, 1)";
/// let rules = Rules::new("cheapen", "use cheaper operations", text)?.when("halve", ["n"], |found, [n]| {
///     let two = flint_ir::Literal::Int(flint_ir::IntWidth::W64, 2);
///     let is_two = n.constant().is_some_and(|n| found.program.constants[n] == two);
///     if is_two { Ok(()) } else { Err("the divisor is not 2") }
/// })?;
///
/// let mut program = flint_ir::parse("let a = mul(7, 2)  let b = udiv(a, 3)  return b")?;
/// let mut report = Report::with_remarks();
/// rules.run(&mut program, &mut report).unwrap();
/// assert_eq!(program.to_string(), "let a = add[int](7, 7)\nlet b = udiv[int](a, 3)\nreturn b\n");
/// assert_eq!(report.remarks()[1].message, "`halve` does not apply: the divisor is not 2");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
///
/// # The text
///
/// Types, terms and bodies are those of IR text.
///
/// ```text
/// rules    = {datatype | abbreviation | function | rule}
/// function = ("library" | "extern") name ":" type
/// rule     = "rule" name ["[" name,+ "]"] "(" (name ":" type),* ")" "=" body "=>" body
/// ```
///
/// - A `library` function is the one of that [qualified name](QualifiedNames) in a built-in library,
///   and an `extern` one is any of that name. Its type is the one that `flintc opt` shows, and its
///   specialised copies match too. A replacement can call it only if the program has it in scope.
/// - A datatype stands for the program's of the same name and arity, and with the same constructors
///   if it lists any. If there are several, it is the first, and the Basis's come before the user's.
/// - The first body of a rule is its *pattern*, which may call, instantiate, construct, select and
///   apply primitives. The rule's parameters stand for any operands of their types, and each occurs
///   in the pattern. The second body is the *replacement*, which is any code of the same type.
///
/// # What a rule promises
///
/// That the replacement does what the pattern does when its terms run one after another, if the
/// condition holds. The rest is checked here. The terms that match may stand apart, or
/// [behind](expose_calls) `o` or a small wrapper. One that does work must have no other use, lie in
/// the same body, and be able to [wait](crate::Summary::can_wait_for) for the code in between. If
/// that code allocates, the term's operands must [hold little](Retention::holds_little). So no work is
/// repeated, no effect is seen to move, and nothing large is kept for longer.
///
/// The first rule that applies to a term wins. Each application takes fuel and is counted under the
/// rule's name, and a remark says where a rule applied, or matched and did not.
pub struct Rules {
    name: &'static str,
    description: &'static str,
    text: RuleText,
    /// The text on its own, as it was checked.
    checked: (Program, Loaded),
    /// Each with the position of its rule.
    conditions: Vec<(usize, Condition)>,
}

/// It is given the operands of all the rule's parameters.
type Condition = Box<dyn Fn(&mut Match, &[Atom]) -> Result<(), String> + Send + Sync>;

/// What a condition can ask about the code that a pattern has matched.
#[non_exhaustive]
pub struct Match<'a> {
    /// The program.
    pub program: &'a Program,
    /// Where its variables are defined and used.
    pub definitions: &'a Definitions,
    /// What its functions may do.
    pub summaries: Summaries<'a>,
    /// What its values keep alive.
    pub retention: Retention<'a>,
    /// The term that is to be replaced: the last of those that have matched.
    pub place: Place,
}

impl Match<'_> {
    /// What one call of an operand may do here.
    pub fn calling(&mut self, function: Atom) -> crate::Summary {
        self.summaries.of_call(function, self.place.body)
    }
}

impl Rules {
    /// Reads and checks rules, for a pass of this name. Messages call the text by that name too.
    ///
    /// # Errors
    ///
    /// At the first mistake of syntax or typing, or what a pattern cannot have.
    pub fn new(
        name: &'static str,
        description: &'static str,
        text: &str,
    ) -> Result<Self, ParseError> {
        let (text, program) = RuleText::read(name, text)?;
        let loaded = Loaded::new(&program, program.main, &text);
        if let Some(error) =
            loaded.rules.iter().find_map(|rule| rule.mistake(&program, &loaded.rules))
        {
            return Err(ParseError::new(error, program.sources));
        }
        Ok(Self { name, description, text, checked: (program, loaded), conditions: Vec::new() })
    }

    /// Lets a rule apply only where `condition` accepts the operands that these of its parameters
    /// stand for. A refusal is the reason in a remark.
    ///
    /// # Errors
    ///
    /// If there is no such rule, or it has no such parameter.
    pub fn when<const N: usize, Refusal: Display>(
        mut self,
        rule: &str,
        parameters: [&str; N],
        condition: impl Fn(&mut Match, [Atom; N]) -> Result<(), Refusal> + Send + Sync + 'static,
    ) -> Result<Self, ParseError> {
        let (program, Loaded { rules, .. }) = &self.checked;
        let error = |span, message| {
            ParseError::new(Diagnostic::error(span, message), program.sources.clone())
        };
        let index = rules.iter().position(|it| it.name.as_str() == rule);
        let index = index.ok_or_else(|| error(Span::NONE, format!("there is no rule `{rule}`")))?;
        let mut positions = [0; N];
        for (position, name) in positions.iter_mut().zip(parameters) {
            let found =
                rules[index].parameters.iter().position(|&it| program[it].name == Name::new(name));
            *position = found.ok_or_else(|| {
                error(rules[index].span, format!("`{rule}` has no parameter `{name}`"))
            })?;
        }
        let condition = move |found: &mut Match, operands: &[Atom]| {
            condition(found, positions.map(|at| operands[at]))
                .map_err(|refusal| refusal.to_string())
        };
        self.conditions.push((index, Box::new(condition)));
        Ok(self)
    }

    /// Chooses matches that share no term, and gives the others that are refused with their remarks.
    fn choose(
        &self,
        context: &mut Match,
        rules: &[Rule],
        matches: Vec<Found>,
        report: &mut Report,
    ) -> (Vec<Found>, Vec<(Span, String)>) {
        let (mut chosen, mut refused) = (Vec::new(), Vec::new());
        let (mut changed, mut read) = (HashSet::new(), HashSet::new());
        for found in matches {
            if found.places().any(|it| changed.contains(&it))
                || found.changed().any(|it| read.contains(&it))
            {
                continue;
            }
            context.place = found.root;
            let mut conditions = self.conditions.iter().filter(|(rule, _)| *rule == found.rule);
            let verdict = found
                .obstacle(context)
                .and_then(|()| conditions.try_for_each(|(_, it)| it(context, &found.operands)));
            let (name, site) = (rules[found.rule].name, found.root.outermost_span(context.program));
            match verdict {
                Ok(()) if report.permits(name.as_str(), site) => {
                    report.remark(site, || format!("`{name}` applies"));
                    changed.extend(found.changed());
                    read.extend(found.places());
                    chosen.push(found);
                }
                Ok(()) => {}
                Err(reason) => refused.push((site, format!("`{name}` does not apply: {reason}"))),
            }
        }
        (chosen, refused)
    }
}

impl Pass for Rules {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let loaded = match Loaded::link(program, &self.text) {
            Ok(loaded) => loaded,
            Err(reason) => {
                report.remark(Span::NONE, || format!("no rule applies: {reason}"));
                return Ok(());
            }
        };
        for round in 1..=ROUNDS {
            let definitions =
                expose_calls(program, report, |program, function| loaded.names(program, function));
            let matches = loaded.matches(program, &definitions, &QualifiedNames::new(program));
            let Some(place) = matches.first().map(|found| found.root) else { break };
            let summaries = Summaries::new(program, &definitions);
            let retention = Retention::new(program, &definitions);
            let mut context =
                Match { program, definitions: &definitions, summaries, retention, place };
            let (chosen, refused) = self.choose(&mut context, &loaded.rules, matches, report);
            let is_last = chosen.is_empty() || round == ROUNDS;
            let mut revision = Revision::new(program, &definitions);
            chosen.iter().for_each(|found| found.apply(&loaded.rules[found.rule], &mut revision));
            revision.finish();
            if is_last {
                refused.into_iter().for_each(|(site, remark)| report.remark(site, || remark));
                break;
            }
        }
        Ok(())
    }
}
