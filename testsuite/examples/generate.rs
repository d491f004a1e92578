//! Prints a generated program as IR text, to profile a pass on or to look at.

use clap::Parser;
use flint_ir::PrintOptions;
use flint_ir::testing::{Generator, nested_abstractions};

#[derive(Parser)]
struct Arguments {
    /// About how many terms, or with --nested how many levels
    size: usize,
    /// Which program of that size
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Let abstractions escape
    #[arg(long)]
    escapes: bool,
    /// Print deeply nested abstractions instead
    #[arg(long)]
    nested: bool,
}

fn main() {
    let Arguments { size, seed, escapes, nested } = Arguments::parse();
    let started = flint_ir::on_deep_stack(|| {
        let generator = Generator::default().with_size(size).with_escapes(escapes);
        let program = if nested { nested_abstractions(size) } else { generator.program(seed) };
        print!("{}", program.display(&PrintOptions::default().with_version(true)));
    });
    started.expect("a thread should start");
}
