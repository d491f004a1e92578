//! The parser generator: a specification, its grammar, the LR(0) automaton, LALR(1) lookaheads, and
//! then a table that `mlyacc-lib` interprets.

mod actions;
mod automaton;
mod conflicts;
mod describe;
mod emit;
mod grammar;
mod lookahead;
mod shortest;
mod specification;
mod table;
#[cfg(test)]
mod tests;

use flint_source::SourceFile;

use self::automaton::Automaton;
use self::grammar::Grammar;
use self::shortest::Derivations;
use self::specification::Specification;
use self::table::Table;
use crate::{Fallible, Generated};

pub fn generate(file: &SourceFile, generated: &mut Generated) -> Fallible<()> {
    let specification = &Specification::parse(file, &mut generated.diagnostics)?;
    let Some(grammar) = Grammar::new(specification, &mut generated.diagnostics) else {
        return Ok(());
    };
    let automaton = Automaton::new(&grammar)?;
    let derivations = Derivations::new(&grammar);
    let lookaheads = lookahead::lookaheads(&grammar, &automaton, &derivations);
    let table = Table::new(&grammar, &automaton, &lookaheads, !specification.options.no_default);
    let parser = Parser { file, specification, grammar, automaton, table };

    generated.diagnostics.extend(conflicts::report(&parser, &derivations));
    generated.code = vec![emit::signatures(&parser), emit::functor(&parser)];
    generated.description = specification.options.verbose.then(|| describe::states(&parser));
    Ok(())
}

/// All that the outputs are written from.
struct Parser<'a> {
    file: &'a SourceFile,
    specification: &'a Specification<'a>,
    grammar: Grammar<'a>,
    automaton: Automaton,
    table: Table,
}
