//! A program in any of its forms, as lines that can be compared with those of the step before.

use flint_ir::{PrintOptions, Span};
use indexmap::IndexSet;

use crate::Product;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Lambda,
    Cps,
    Machine,
}

pub(super) struct Listing {
    pub form: Form,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub text: String,
    pub site: Span,
    /// The text without its indentation, and without the numbers that tell names apart.
    pub shape: String,
    /// What its names stand for, in order. These numbers mean nothing in another listing.
    pub mentions: Vec<u32>,
}

impl Form {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Lambda => "lambda",
            Self::Cps => "cps",
            Self::Machine => "asm",
        }
    }
}

impl Listing {
    pub(super) fn of(product: Product<'_>, shows_basis: bool) -> Option<Self> {
        let (form, mut lines) = match product {
            Product::Lambda(program) => (Form::Lambda, lambda_lines(program, shows_basis)),
            Product::Cps(program) => (Form::Cps, cps_lines(selection(program, shows_basis))),
            Product::Machine(program, image) => {
                let selection = selection(program, shows_basis);
                let lines =
                    flint_codegen_x64::disassembly_lines(program, image, |it| selection.shows(it));
                // There is only ever one listing of machine code, so nothing is compared with it.
                let line =
                    |(text, site)| Line { text, site, shape: String::new(), mentions: vec![] };
                (Form::Machine, lines.into_iter().map(line).collect())
            }
            Product::Syntax(..) | Product::Nothing => return None,
        };
        // A label or an `else` goes with the code that it introduces.
        for below in 1..lines.len() {
            let text = &lines[below - 1].text;
            if text.ends_with(':') || text.trim_start() == "else" {
                lines[below - 1].site = lines[below - 1].site.or(lines[below].site);
            }
        }
        Some(Self { form, lines })
    }
}

fn selection(program: &flint_cps::Program, shows_basis: bool) -> flint_cps::Listing<'_> {
    if shows_basis { program.listing() } else { program.listing().without_library() }
}

/// The lambda IR tells its names apart as `x#2`.
fn lambda_lines(program: &flint_ir::Program, shows_basis: bool) -> Vec<Line> {
    let lines = program.lines_with_variables(&PrintOptions::default().with_library(shows_basis));
    let line = |(text, site, variables): (String, Span, flint_ir::Variables)| Line {
        shape: tokens(&text, '#').map(|token| without_number(token, '#')).collect(),
        mentions: variables.iter().map(|variable| variable.into_raw().into_u32()).collect(),
        text,
        site,
    };
    lines.into_iter().map(line).collect()
}

/// CPS tells its names apart as `x.2`, and numbers its continuations from `k0`.
fn cps_lines(listing: flint_cps::Listing<'_>) -> Vec<Line> {
    /// Within one of these, a spelling stands for one thing.
    #[derive(PartialEq, Eq, Hash)]
    enum Space {
        Functions,
        Statics,
        Locals { function: usize },
    }

    let lines = listing.lines();
    let (mut things, mut function) = (IndexSet::new(), 0);
    let mut described = Vec::new();
    for (text, site) in &lines {
        let is_head = !text.starts_with(' ');
        function += usize::from(is_head);
        let (mut shape, mut mentions) = (String::new(), Vec::new());
        for token in tokens(text, '.') {
            if !token.starts_with(|first: char| first.is_ascii_alphabetic() || "_@".contains(first))
            {
                shape += token;
                continue;
            }
            let space = match shape.trim_end().rsplit(' ').next() {
                _ if token.starts_with('@') => Some(Space::Statics),
                Some("function" | "chunk" | "call" | "tail" | "of") => Some(Space::Functions),
                Some("closure") if !is_head => Some(Space::Functions),
                // This is another function's variable.
                Some("=") if shape.starts_with("free ") => None,
                _ => Some(Space::Locals { function }),
            };
            mentions.extend(space.map(|space| things.insert_full((space, token)).0 as u32));
            let is_label = token.strip_prefix('k').is_some_and(is_number);
            shape += if is_label { "k" } else { without_number(token, '.') };
        }
        described.push(Line { text: text.clone(), site: *site, shape, mentions });
    }
    described
}

/// The words, strings and other characters that follow a line's indentation. A word may have
/// the `separator` in it.
fn tokens(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut rest = line.trim_start();
    std::iter::from_fn(move || {
        let is_in_word =
            |next: char| next.is_ascii_alphanumeric() || "_'@".contains(next) || next == separator;
        let length = match rest.chars().next()? {
            '"' => flint_source::unquote(rest.as_bytes()).map_or(rest.len(), |(_, length)| length),
            first if is_in_word(first) => rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
            first => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

fn without_number(token: &str, separator: char) -> &str {
    token.rsplit_once(separator).filter(|(_, end)| is_number(end)).map_or(token, |(stem, _)| stem)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
