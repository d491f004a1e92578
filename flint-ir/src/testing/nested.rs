//! A family of programs that is hard on shifting and substitution.

use std::fmt::Write;

use crate::Program;

/// A program of `depth` polymorphic functions, each defined inside the last and applied there to a
/// type that mentions the enclosing parameter. Every one also uses the outermost parameter, so a
/// pass that shifts or substitutes eagerly takes quadratic time. The program returns `depth`.
///
/// # Panics
///
/// If `depth` is over a third of [`NESTING_LIMIT`](crate::NESTING_LIMIT). Passes recurse on
/// nesting, so they need a deep stack well before that.
pub fn nested_abstractions(depth: usize) -> Program {
    let mut text = String::from("data option a = none | some(a)\n");
    for level in 0..=depth {
        _ = writeln!(text, "tfn f{level}[a{level}] = fn(x{level}: a{level}) -> int =>");
        _ = writeln!(text, "let cell{level} = ref.new({{x0, x{level}}})");
    }
    text.push_str("return 0\n");
    for level in (0..depth).rev() {
        let inner = level + 1;
        _ = match level % 2 {
            0 => writeln!(text, "add(f{inner}[a{level}](ref.get(cell{level}).1), 1)"),
            _ => writeln!(text, "add(f{inner}[option a{level}](some(x{level})), 1)"),
        };
    }
    text.push_str("f0[int](0)");
    crate::parse(&text).expect("the nesting is within the limit")
}
