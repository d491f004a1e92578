//! Changes to SML that keep its syntax whole: one phrase gives way to another of the same sort.

use std::ops::Range;

use fastrand::Rng;
use flintc::Input;
use flintc::frontend::{self, SyntaxNode};
use flintc::ir::{SourceFile, Span};

/// Phrases that can stand in each other's place, as far as the grammar goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Expression,
    Pattern,
    Type,
    Declaration,
    Structure,
    Signature,
    Specification,
    /// A rule, a field, a constructor or the like, which can replace only its own kind.
    Other(&'static str),
}

struct Phrase {
    sort: Sort,
    range: Range<usize>,
}

/// Changes one phrase of `parent`, if that parses.
pub(super) fn mutate(parent: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let own = phrases(parent)?;
    // The sort comes first, or nearly every change would be to an expression.
    let is_wanted = |phrase: &&Phrase| random.u8(..3) == 0 || phrase.sort != Sort::Expression;
    let victims: Vec<_> = own.iter().filter(is_wanted).collect();
    let Phrase { sort, range } = random.choice(victims)?;

    let foreign = (random.u8(..4) == 0).then(|| phrases(donor)).flatten();
    let (source, phrases) = foreign.as_ref().map_or((parent, &own), |phrases| (donor, phrases));
    // What stands nearby is likely to be in scope.
    let reach = if foreign.is_none() && random.bool() { 200 } else { usize::MAX };
    let fits =
        |other: &&Phrase| other.sort == *sort && other.range.start.abs_diff(range.start) <= reach;
    let other = random.choice(phrases.iter().filter(fits).collect::<Vec<_>>())?;

    let (old, new) = (&parent[range.clone()], &source[other.range.clone()]);
    let forms = sort.forms();
    let form = if random.bool() { forms[0] } else { forms[random.usize(..forms.len())] };
    let mut text = parent[..range.start].to_vec();
    for byte in format!(" {form} ").bytes() {
        match byte {
            b'$' => text.extend(old),
            b'%' => text.extend(new),
            _ => text.push(byte),
        }
    }
    text.extend(&parent[range.end..]);
    Some(text)
}

impl Sort {
    /// What may replace a phrase `$`, given another `%`. The first is the plain exchange.
    fn forms(self) -> &'static [&'static str] {
        match self {
            Self::Expression => &[
                "(%)",
                "(raise Div)",
                "(%; $)",
                "(#1 ($, %))",
                "(if true then $ else %)",
                "(($) handle _ => (%))",
                "((fn x => x) ($))",
                "((fn () => $) ())",
                "(!(ref ($)))",
                "(let val x = $ in x end)",
                "(let val _ = % in $ end)",
                "(case % of _ => $)",
                "(let fun f 0 = ($) | f n = f (n - 1) in f 2 end)",
                "(hd [$, %])",
                "(($) (%))",
                "(if ($) = ($) then $ else %)",
                "(fn x => ($) x)",
                "[]",
                "NONE",
                "(let exception E in ($) handle E => raise E end)",
                "(let datatype 'a t = T of 'a in case T ($) of T x => x end)",
            ],
            Self::Pattern => &[
                "(%)",
                "_",
                "(x as ($))",
                "(($) | (%))",
                "(($) | ($))",
                "(ref ($))",
                "{1 = $, ...}",
                "[$, %]",
                "(($) : 'a)",
            ],
            Self::Type => &[
                "(%)",
                "'a",
                "''a",
                "int",
                "real",
                "unit",
                "(($) list)",
                "(($) ref)",
                "(($) * (%))",
                "(($) -> (%))",
                "{a : $}",
            ],
            Self::Declaration => &[
                "%",
                "",
                "$ %",
                "% $",
                "$ $",
                "local % in $ end",
                "local $ in % end",
                "abstype t = T with $ end",
                "structure S = struct $ end open S",
                "functor F () = struct $ end structure S = F () structure T = F () open S",
            ],
            Self::Structure => &[
                "%",
                "struct end",
                "let structure X = % in $ end",
                "let structure X = $ in struct open X end end",
            ],
            Self::Signature => &[
                "%",
                "sig end",
                "sig include $ end",
                "sig include $ include % end",
                "$ where type t = int",
            ],
            Self::Specification => &["%", "", "$ %", "% $", "$ sharing type t = u", "eqtype t $"],
            Self::Other("rule" | "clause" | "constructor") => &["%", "$ | %", "% | $"],
            Self::Other("field") => &["%", "$, %"],
            Self::Other(_) => &["%", "$ and %"],
        }
    }
}

fn phrases(text: &[u8]) -> Option<Vec<Phrase>> {
    let outcome =
        frontend::parse(Input::Text { name: "parent.sml", text }, &super::seeds::options());
    let file = outcome.syntax.first()?;
    let mut found = Vec::new();
    gather(file, Sort::Declaration, outcome.sources.file(file.span)?, &mut found);
    Some(found)
}

/// Lists the phrases below `node`, which is one of this sort or a part of one.
fn gather(node: &SyntaxNode, within: Sort, source: &SourceFile, found: &mut Vec<Phrase>) {
    for (position, child) in node.children.iter().enumerate() {
        let is_last = position + 1 == node.children.len();
        let sort = match (within, node.kind, child.kind) {
            (_, _, kind) if kind.ends_with("-type") || kind == "type-variable" => Sort::Type,
            (_, "file" | "struct" | "hidden" | "shown", _) => Sort::Declaration,
            (_, "let", _) if !is_last => Sort::Declaration,
            (_, "sig", _) => Sort::Specification,
            (_, "opaque" | "transparent", _) if is_last => Sort::Signature,
            (_, "signature" | "include", _) | (_, _, "sig" | "where") => Sort::Signature,
            (Sort::Specification, "structure", _) => Sort::Signature,
            (_, "structure" | "functor", _) => Sort::Structure,
            (Sort::Structure, "binding", _) if !is_last => Sort::Signature,
            (_, "rule" | "clause" | "binding" | "rec-binding", _) if !is_last => Sort::Pattern,
            (Sort::Declaration, "binding" | "rec-binding" | "clause", _) => Sort::Expression,
            (_, "do" | "expression", _) => Sort::Expression,
            _ => within,
        };
        let is_part = matches!(
            child.kind,
            "rule"
                | "clause"
                | "field"
                | "constructor"
                | "function"
                | "description"
                | "binding"
                | "rec-binding"
                | "type-binding"
                | "datatype-binding"
        );
        let is_whole = match sort {
            Sort::Declaration | Sort::Specification => {
                !matches!(child.kind, "name" | "hidden" | "shown")
            }
            _ => node.kind != "clause" || is_last,
        };
        if child.span != Span::NONE && (is_part || is_whole) {
            let sort = if is_part { Sort::Other(child.kind) } else { sort };
            found.push(Phrase { sort, range: source.range(child.span) });
        }
        gather(child, sort, source, found);
    }
}
