//! Changing a few terms of a program, at a cost that follows the changes and not the program.

use std::collections::BTreeMap;
use std::mem;

use hashbrown::HashMap;

use super::Rewriter;
use crate::{Atom, Binding, Definitions, Place, Program, Substitution, Term, Variable, Variables};

/// A batch of changes to the terms at some [`Place`]s. Nothing moves until it is finished, so the
/// [`Definitions`] hold while it is written.
///
/// ```
/// # use flint_ir::{Definitions, Place, Revision, Term};
/// let mut program = flint_ir::parse("let pair = {1, 2}  let first = pair.0  return first")?;
/// let (definitions, select) = (Definitions::new(&program), Place { body: program.main, position: 1 });
/// let mut revision = Revision::new(&mut program, &definitions);
/// revision.replace(select, |rewriter| Term::value(rewriter.program.constants.int(1)));
/// revision.finish();
/// assert_eq!(program.to_string(), "let first = 1\nreturn first\n");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
pub struct Revision<'a> {
    rewriter: Rewriter<'a>,
    definitions: &'a Definitions,
    /// What takes the place of each term. The last binding for a tail has no variables, and is the tail.
    edits: BTreeMap<Place, Vec<Binding>>,
}

impl<'a> Revision<'a> {
    /// A batch with no changes.
    pub fn new(program: &'a mut Program, definitions: &'a Definitions) -> Self {
        Self { rewriter: Rewriter::new(program), definitions, edits: BTreeMap::new() }
    }

    /// Replaces a term. `build` appends bindings and gives the term that stands for the results, as a
    /// [hook](super::Rewrite::term) does.
    pub fn replace(&mut self, place: Place, build: impl FnOnce(&mut Rewriter) -> Term) {
        self.substitute(place, |rewriter| {
            let term = build(rewriter);
            let is_tail = place.position as usize == rewriter.program[place.body].bindings.len();
            let term = if is_tail { rewriter.as_tail(term) } else { unnamed(rewriter, term) };
            let variables = Variables::from_slice(place.variables(rewriter.program));
            rewriter.append(Binding { variables, term });
        });
    }

    /// Removes a binding whose variables lose their uses, and leaves there whatever `build` appends.
    pub fn substitute(&mut self, place: Place, build: impl FnOnce(&mut Rewriter)) {
        let (rewriter, definitions) = (&mut self.rewriter, self.definitions);
        let owners =
            std::iter::successors(definitions.owner(place.body), |it| definitions.owner(it.body));
        let binders = owners.map(|owner| owner.term(rewriter.program).type_parameters().to_vec());
        let binders = binders.filter(|parameters| !parameters.is_empty());
        let binders: Vec<_> = binders.take(definitions.depth(place.body).binders()).collect();
        binders.iter().rev().for_each(|parameters| rewriter.enter_binder(parameters));
        rewriter.substitution = Substitution::identity(rewriter.depth());
        let term = place.term(rewriter.program).clone();
        rewriter.arrive(&term, place.site(rewriter.program));
        build(rewriter);
        binders.iter().for_each(|_| _ = rewriter.leave_binder());
        let earlier = self.edits.insert(place, mem::take(&mut rewriter.builder.bindings));
        assert!(earlier.is_none(), "a term is changed at most once");
    }

    /// Makes the changes, and drops the [plumbing](Definitions::is_plumbing) that they leave unused.
    pub fn finish(mut self) {
        self.drop_unused();
        let program = self.rewriter.builder.program;
        let mut edits = self.edits.into_iter().peekable();
        while let Some(&(Place { body, .. }, _)) = edits.peek() {
            let old = mem::take(&mut program[body].bindings);
            let mut new = Vec::with_capacity(old.len());
            for (binding, position) in old.into_iter().zip(0..) {
                match edits.next_if(|(place, _)| *place == Place { body, position }) {
                    Some((_, bindings)) => new.extend(bindings),
                    None => new.push(binding),
                }
            }
            if let Some((_, bindings)) = edits.next_if(|(place, _)| place.body == body) {
                program.tail_sites[body] = program.tail_site(body);
                new.extend(bindings);
                program[body].tail = new.pop().expect("a tail is replaced, not removed").term;
            }
            program[body].bindings = new;
        }
    }

    fn drop_unused(&mut self) {
        let (program, definitions) = (&*self.rewriter.program, self.definitions);
        let mut gained: HashMap<Variable, u32> = HashMap::new();
        let mut lost = Vec::new();
        for (place, bindings) in &mut self.edits {
            for_each_use(program, place.term(program), &mut |variable| lost.push(variable));
            let mut kept = Vec::new();
            for binding in bindings.drain(..).rev() {
                let is_new = binding.variables[..] != *place.variables(program);
                let is_used = binding.variables.iter().any(|it| gained.contains_key(it));
                if is_used
                    || !is_new
                    || !matches!(binding.term, Term::Record(_) | Term::Instantiate { .. })
                {
                    for_each_use(program, &binding.term, &mut |it| {
                        *gained.entry(it).or_default() += 1
                    });
                    kept.push(binding);
                }
            }
            bindings.extend(kept.into_iter().rev());
        }
        let mut left = HashMap::new();
        while let Some(variable) = lost.pop() {
            let uses = left.entry(variable).or_insert_with(|| {
                definitions.census().uses(variable) + gained.get(&variable).unwrap_or(&0)
            });
            *uses -= 1;
            if *uses == 0
                && let Some(place) = definitions.place(variable)
                && place.variables(program).len() == 1
                && definitions.is_plumbing(program, place.term(program))
                && !self.edits.contains_key(&place)
            {
                self.edits.insert(place, Vec::new());
                for_each_use(program, place.term(program), &mut |operand| lost.push(operand));
            }
        }
    }
}

/// Takes back the last binding if `term` only returns its results, so that no copy hides that term.
fn unnamed(rewriter: &mut Rewriter, term: Term) -> Term {
    let Term::Return(results) = &term else { return term };
    let is_returned = |last: &mut Binding| {
        !matches!(last.term, Term::Functions(_))
            && last.variables.iter().map(|&it| Atom::from(it)).eq(results.iter().copied())
    };
    rewriter.builder.bindings.pop_if(is_returned).map_or(term, |last| last.term)
}

/// Visits each mention of a variable in a term, at any nesting.
fn for_each_use(program: &Program, term: &Term, visit: &mut impl FnMut(Variable)) {
    let mut own = |term: &Term| {
        term.for_each_operand(|atom| atom.variable().into_iter().for_each(&mut *visit))
    };
    own(term);
    program.for_each_body(term, |_, body| program.walk(body, &mut |_, inner| own(inner)));
}
