//! Large programs of awkward shapes run correctly, and their code grows as their source does.

use flint_testsuite::shapes::SHAPES;
use flintc::{Compiler, Input};

#[test]
fn ten_times_the_source_is_about_ten_times_the_code() {
    for shape in SHAPES {
        let [small, large] = [1, 10].map(|factor| {
            let (source, expected) = shape.program(factor * (shape.large / 100).max(10));
            let input = Input::Text { name: shape.name, text: source.as_bytes() };
            let lowered = Compiler::new().lower(input).unwrap().variables.len();
            let executable = Compiler::new().compile(input).unwrap();
            let run = executable.load().unwrap().command().output().unwrap();
            assert_eq!(String::from_utf8_lossy(&run.stdout), expected, "{}", shape.name);
            [lowered, executable.bytes().len()]
        });
        let is_linear = small.iter().zip(large).all(|(small, large)| large <= 13 * small);
        assert!(is_linear, "{}: {small:?}, then {large:?}", shape.name);
    }
}
