//! Changes to SML that keep its syntax whole: one phrase gives way to another of the same sort.

use fastrand::Rng;

use crate::phrases::{Phrase, Sort, phrases};

/// Changes one phrase of `parent`, if that parses.
pub(super) fn mutate(parent: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let options = super::seeds::options();
    let own = phrases(parent, &options)?;
    // The sort comes first, or nearly every change would be to an expression.
    let is_wanted = |phrase: &&Phrase| random.u8(..3) == 0 || phrase.sort != Sort::Expression;
    let victims: Vec<_> = own.iter().filter(is_wanted).collect();
    let Phrase { sort, range } = random.choice(victims)?;

    let foreign = (random.u8(..4) == 0).then(|| phrases(donor, &options)).flatten();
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
