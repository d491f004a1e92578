//! However a stencil treats its edges, the cells between them get vectors.

use crate::Project;

const PRELUDE: &str = "val n = 21 + length (CommandLine.arguments ())
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
val old = Array2.tabulate Array2.RowMajor (n, n, fn (i, j) => real (i * j mod 11))
val new = Array2.array (n, n, 0.0)
";

const SWEEP: &str = "
val () = for (0, n) (fn i => for (0, n) (fn j =>
  Array2.update (new, i, j, at (i - 1, j) + 2.0 * at (i + 1, j) + 3.0 * at (i, j - 1) + at (i, j + 1))))
val () = print (Real.toString (Array2.fold Array2.RowMajor (fn (x, sum) => x + sum / 1.01) 0.0 new))";

#[test]
fn the_first_column_is_peeled_and_the_others_are_vectorised() {
    for index in [
        "Int.max (0, Int.min (n - 1, i))",
        "Int.min (n - 1, Int.max (i, 0))",
        "if i < 0 then n - 1 else if i >= n then 0 else i",
    ] {
        let at =
            format!("fun place i = {index} fun at (i, j) = Array2.sub (old, place i, place j)");
        let project = Project::with(&[("a.sml", &[PRELUDE, &at, SWEEP].concat())]);
        let ran = project.run("flintc run --verify --remarks=peel,loops a.sml");
        assert_eq!(ran.stdout, project.output("flintc interpret a.sml"), "{index}");
        assert!(ran.stderr.contains("its first iteration is an edge"), "{index}: {}", ran.stderr);
        assert!(
            ran.stderr.contains("a.sml:7:3: loops: this loop is vectorised"),
            "{index}: {}",
            ran.stderr
        );
    }
}
