//! Lays the automaton out as a table, and fills in `lexer.sml.in`, which says how the table is read.

use flint_source::SourceFile;

use super::automaton::{Automaton, DEAD, State};
use super::specification::{Header, Specification};
use crate::writer::Writer;
use crate::{FirstPosition, Output};

pub fn lexer(
    file: &SourceFile,
    specification: &Specification<'_>,
    automaton: &Automaton,
    first_position: FirstPosition,
) -> Output {
    let layout = Layout::new(automaton);
    let anchors = specification.rules.iter().any(|rule| rule.at_line_start);
    let has = |feature: &str| match feature {
        "count" => specification.counts_lines,
        "reject" => specification.rejects,
        "both" => specification.counts_lines && specification.rejects,
        "anchor" => anchors,
        _ => unreachable!("the lexer's template has no feature `{feature}`"),
    };
    let fill = |out: &mut Writer<'_>, hole: &str| match hole {
        "header" => match specification.header {
            Some(Header::Code(code)) => out.code(code),
            Some(Header::Structure(name)) => write!(out, "structure {}", name.text),
            None => out.text("structure Mlex"),
        },
        "declarations" => out.code(specification.declarations),
        "start states" => {
            for (index, name) in specification.start_states.iter().enumerate() {
                write!(out, "\n      val op {name} = STARTSTATE {}", 2 * index);
            }
        }
        "starts" => {
            let starts = automaton.starts.as_flattened();
            vector(out, starts.iter().map(|&state| layout.rows[state]).collect());
        }
        "columns" => vector(out, automaton.classes.iter().map(|class| class + 1).collect()),
        "table" => vector(out, layout.table(automaton)),
        "first accepting" => write!(out, "{}", layout.first_accepting),
        "first final" => write!(out, "{}", layout.first_final),
        "next rules" => {
            for (state, row) in automaton.states.iter().zip(&layout.rows) {
                for pair in state.accepts.windows(2) {
                    write!(out, "({row}, {}) => {}\n      | ", pair[0] + 1, pair[1] + 1);
                }
            }
        }
        "position structure" => match specification.position_structure {
            Some(name) => out.code(name),
            None => out.text("Int"),
        },
        "parameters" if specification.takes_position => out.text("(yyinput, yyskipped)"),
        "parameters" => out.text("yyinput"),
        "first position" => out.text(match first_position {
            _ if specification.takes_position => "YYPosInt.+ (yyskipped, YYPosInt.fromInt 1)",
            FirstPosition::Zero => "YYPosInt.fromInt 0",
            FirstPosition::Two => "YYPosInt.fromInt 2",
        }),
        "line start" if anchors => out.text(" + !yylinestart"),
        "line start" => {}
        "argument" => match specification.argument {
            Some(pattern) => out.code(pattern),
            None => out.text("()"),
        },
        "result" if specification.argument.is_some() => out.text("continue"),
        "result" => out.text("continue ()"),
        "actions" => actions(out, specification),
        _ => unreachable!("the lexer's template has no hole `{hole}`"),
    };
    Writer::new(file, ".sml").expand(include_str!("lexer.sml.in"), has, fill)
}

fn actions(out: &mut Writer<'_>, specification: &Specification<'_>) {
    for (index, rule) in specification.rules.iter().enumerate() {
        write!(out, "{} => let ", index + 1);
        if rule.action.words().any(|word| word == "yytext") {
            out.text("val yytext = yymktext () ");
        }
        out.text("in ");
        out.code_then(rule.action, " : yyresult");
        out.text("                  end\n                | ");
    }
}

fn vector(out: &mut Writer<'_>, numbers: Vec<usize>) {
    write!(out, "Vector.tabulate ({}, ", numbers.len());
    out.numbers(&numbers);
    out.text(")");
}

/// The rows are in this order, so the lexer tells the kinds apart by comparing offsets.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Partial,
    Accepting,
    /// Accepting, with no way on.
    Final,
}

impl Kind {
    fn of(state: &State) -> Self {
        if state.accepts.is_empty() {
            Self::Partial
        } else if state.moves.iter().any(|&next| next != DEAD) {
            Self::Accepting
        } else {
            Self::Final
        }
    }
}

struct Layout {
    /// The states, in the order of their rows.
    order: Vec<usize>,
    /// The offset of each state's row.
    rows: Vec<usize>,
    first_accepting: usize,
    first_final: usize,
}

impl Layout {
    fn new(Automaton { states, .. }: &Automaton) -> Self {
        let width = 1 + states[DEAD].moves.len();
        let mut order: Vec<usize> = (0..states.len()).collect();
        order.sort_by_cached_key(|&state| Kind::of(&states[state]));
        let mut rows = vec![0; states.len()];
        for (index, &state) in order.iter().enumerate() {
            rows[state] = index * width;
        }
        let first = |kind| width * order.partition_point(|&state| Kind::of(&states[state]) < kind);
        let (first_accepting, first_final) = (first(Kind::Accepting), first(Kind::Final));
        Self { order, rows, first_accepting, first_final }
    }

    fn table(&self, automaton: &Automaton) -> Vec<usize> {
        let mut table = Vec::new();
        for state in self.order.iter().map(|&state| &automaton.states[state]) {
            table.push(state.accepts.first().map_or(0, |rule| rule + 1));
            table.extend(state.moves.iter().map(|&next| self.rows[next]));
        }
        table
    }
}
