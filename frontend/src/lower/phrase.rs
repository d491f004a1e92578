//! The program for a phrase of the top level.
//!
//! ```text
//! val counter = ref 0;             let counter = top.import[ref int](7)
//! fun next () = ...;               fn next(..) = ...                     a copy
//! val n = next ();                 top.tell(begun)
//!                                  handle { let n = next()  top.store(8, n)  show(n)  top.tell(finished) }
//!                                  exception => TopLevel.uncaught(exception)
//! ```
//!
//! The [ledger](crate::top_level) has decided what is imported, copied and exported.

use flint_abi::session::Message;
use flint_ir::{Atom, BodyId, Diagnostic, Primitive, Program, Sources, Span, Term, Type, TypeId};
use hashbrown::HashMap;

use super::{Lowerer, lower_with};
use crate::Options;
use crate::elaborate::Held;
use crate::typed::{Declaration, ExpressionId, ExpressionKind, Node, PatternKind, Showing, Tree};
use crate::types::{self as source, TypeList, Types};

/// The slot of the tag that wraps the viewers of exceptions. The first phrase fills it.
const WRAPPER_SLOT: u32 = 0;

pub(crate) struct Phrase<'a> {
    /// The first has 0.
    pub number: u32,
    pub imports: &'a [(Held, u32)],
    pub exports: &'a HashMap<Held, u32>,
    /// The declarations of the library and of earlier phrases that it needs, in order.
    pub earlier: Vec<&'a Declaration>,

    pub own: Vec<&'a Declaration>,
    /// What shows its values.
    pub conclusions: &'a [ExpressionId],
    /// A value to compile as if it were exported. Such a program is never run.
    pub exhibit: Option<ExpressionId>,
    /// `TopLevel.uncaught`
    pub uncaught: ExpressionId,
    pub takes_interrupts: bool,
}

impl<'a> Phrase<'a> {
    /// The slots that are no value's.
    pub const RESERVED_SLOTS: u32 = WRAPPER_SLOT + 1;

    fn code(&self) -> Vec<Node<'a>> {
        let declarations = self.earlier.iter().chain(&self.own).map(|&it| Node::Declaration(it));
        let others = self.conclusions.iter().chain(&self.exhibit);
        declarations.chain(others.chain([&self.uncaught]).map(|&it| Node::Expression(it))).collect()
    }

    /// Every type that lowering will look at.
    fn types(&self, tree: &Tree, types: &Types) -> Vec<source::TypeId> {
        let type_of = |held| match held {
            Held::Variable(variable) => Some(tree.variables[variable].ty),
            Held::Exception(exception) => tree.exceptions[exception].argument,
        };
        let mut all: Vec<_> = self.imports.iter().filter_map(|&(held, _)| type_of(held)).collect();
        tree.walk(&mut self.code(), |node| match node {
            Node::Declaration(&Declaration::Exception(it, _)) => {
                all.extend(tree.exceptions[it].argument)
            }
            Node::Declaration(it) => tree.for_each_bound(it, |it| all.push(tree.variables[it].ty)),
            Node::Pattern(pattern) => {
                all.push(tree.patterns[pattern].ty);
                if let PatternKind::Variable(it) | PatternKind::Layered(it, _) =
                    tree.patterns[pattern].kind
                {
                    all.push(tree.variables[it].ty);
                }
            }
            Node::Expression(expression) => {
                all.push(tree.expressions[expression].ty);
                if let ExpressionKind::Value(_, arguments) = tree.expressions[expression].kind {
                    all.extend(types.list(arguments));
                }
            }
        });
        all
    }
}

/// Opaque types are revealed only meanwhile, since later phrases must not see through them.
pub(crate) fn lower_phrase(
    phrase: &Phrase<'_>,
    (tree, types): (&Tree, &mut Types),
    showing: &Showing,
    options: &Options,
    sources: &Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let (moment, roots) = (types.moment(), phrase.types(tree, types));
    types.reveal_from(roots);
    let lowered = lower_with(tree, types, options, sources, |it| it.phrase(phrase, showing));
    types.go_back(moment);
    let (mut program, _) = lowered?;
    program.shares_interrupts = phrase.takes_interrupts;
    Ok(program)
}

impl Lowerer<'_> {
    fn phrase(&mut self, phrase: &Phrase<'_>, showing: &Showing) -> BodyId {
        self.builder.program.is_open = true;
        self.builder.begin_body();
        let slot = (phrase.number > 0).then(|| self.natural(WRAPPER_SLOT));
        let wrapper = self.begin_viewers(showing, phrase.code(), slot);
        if slot.is_none() {
            self.store(WRAPPER_SLOT, wrapper);
        }
        phrase.imports.iter().for_each(|&(held, slot)| self.import_held(held, slot));
        for declaration in &phrase.earlier {
            self.is_recalling = matches!(
                **declaration,
                Declaration::Val { parameters, pattern, .. }
                    if parameters != TypeList::EMPTY && !self.is_simple(pattern)
            );
            self.declare_and_export(declaration, phrase);
        }

        // The call of the phrase's own code takes this site, and no backtrace should have it.
        self.builder.span = self.viewers().span;
        self.tell(Message::Begun, "");
        let body = self.body(|lowerer| {
            phrase.own.iter().for_each(|it| lowerer.declare_and_export(it, phrase));
            lowerer.builder.span = Span::NONE;
            lowerer.naming.enter(lowerer.builder.program, None, None);
            lowerer.atoms(phrase.conclusions);
            if let Some(exhibit) = phrase.exhibit {
                let value = lowerer.atom(exhibit);
                lowerer.store(WRAPPER_SLOT, value);
            }
            lowerer.tell(Message::Finished, &phrase.number.to_string());
            Term::value(Atom::UNIT)
        });
        self.end_main(body, phrase.uncaught)
    }

    fn import_held(&mut self, held: Held, slot: u32) {
        let (tree, slot) = (self.tree, self.natural(slot));
        match held {
            Held::Variable(variable) => {
                self.builder.span = tree.variables[variable].span;
                let ty = self.ty(tree.variables[variable].ty);
                let value = self.perform(Primitive::TopImport, &[ty], &[slot]);
                self.define(variable, value);
            }
            Held::Exception(exception) => {
                self.builder.span = tree.exceptions[exception].span;
                let payload =
                    tree.exceptions[exception].argument.map_or(TypeId::UNIT, |it| self.ty(it));
                let ty = self.ir_types().intern(Type::Tag(payload));
                let tag = self.perform(Primitive::TopImport, &[ty], &[slot]);
                self.tags.insert(exception, tag);
            }
        }
    }

    fn declare_and_export(&mut self, declaration: &Declaration, phrase: &Phrase<'_>) {
        self.top_level_declaration(declaration);
        self.is_recalling = false;
        for held in Held::bound_by(self.tree, declaration) {
            let Some(&slot) = phrase.exports.get(&held) else { continue };
            let value = match held {
                Held::Exception(exception) => self.tag(exception),
                Held::Variable(variable) => {
                    let term =
                        self.reify(self.meanings[variable].known, self.tree.variables[variable].ty);
                    let ty = self.ty(self.tree.variables[variable].ty);
                    self.bind_as(term, ty)
                }
            };
            self.store(slot, value);
        }
    }

    fn store(&mut self, slot: u32, value: Atom) {
        let (ty, slot) = (self.builder.type_of(value), self.natural(slot));
        self.perform(Primitive::TopExport, &[ty], &[slot, value]);
    }

    fn tell(&mut self, message: Message, text: &str) {
        let operands = [self.natural(message as u32), self.builder.program.constants.string(text)];
        self.perform(Primitive::TopTell, &[], &operands);
    }

    fn natural(&mut self, number: u32) -> Atom {
        self.builder.program.constants.int(number.into())
    }
}
