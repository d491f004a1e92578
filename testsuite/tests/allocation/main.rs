//! Abstraction allocates nothing. Counts of bytes are exact, so these can be tests.

use flintc::{Compiler, Input};

/// What a program writes, followed by the runtime's count of the bytes that it allocated.
fn run(source: &str) -> (String, u64) {
    let input = Input::Text { name: "test.sml", text: source.as_bytes() };
    let executable = Compiler::new().compile(input).unwrap().load().unwrap();
    let output = executable.command().args(["@MLton", "gc-summary", "--"]).output().unwrap();
    let summary = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{summary}");
    let bytes = summary.lines().find_map(|line| line.strip_prefix("bytes allocated: "));
    (String::from_utf8(output.stdout).unwrap(), bytes.unwrap().parse().unwrap())
}

#[test]
fn a_generic_program_allocates_what_its_monomorphic_twin_does() {
    let generic = run(include_str!("generic.sml"));
    assert_eq!(generic.0, "667851389286\n");
    assert_eq!(generic, run(include_str!("monomorphic.sml")));
}

#[test]
fn a_fold_with_a_tuple_accumulator_allocates_nothing() {
    let (printed, _) = run(include_str!("accumulator.sml"));
    assert_eq!(printed, "known: 0 bytes more\nunknown: 0 bytes more\n");
}

#[test]
fn chains_of_sequence_functions_allocate_nothing() {
    let program = |n: u32| {
        let size = format!("val n = length (CommandLine.arguments ()) + {n}\n");
        run(&(size + include_str!("chains.sml")))
    };
    let (short, long) = (program(1), program(100_000));
    assert_eq!((&*short.0, &*long.0), ("ok\n", "ok\n"));
    assert_eq!(short.1, long.1);
}
