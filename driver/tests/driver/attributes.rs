use crate::Project;

/// A number that the optimiser cannot know.
const UNKNOWN: &str = "val n = length (CommandLine.arguments ())\n";

fn program(text: &str) -> Project {
    Project::with(&[("a.sml", &format!("{UNKNOWN}{text}"))])
}

#[test]
fn every_copy_keeps_its_attributes_through_both_texts() {
    let project = program(
        "(*@cost a \"b\"\r\n c*) fun (*@noinline*) twice f x = f (f x)
         val () = print (twice (fn s => s ^ s) (Int.toString (twice (fn k => k + n) n)))",
    );
    let count = |script: &str| project.output(script).matches(r#"@cost("a \"b\"\n c")"#).count();
    assert_eq!(count("flintc opt a.sml | tee a.flint"), 2);
    assert_eq!(count("flintc opt a.flint --passes convert,close | tee a.cps"), 2);
    assert_eq!(count("flintc opt a.cps --passes simplify"), 2);
    assert_eq!(project.output("flintc run a.cps"), "0000");
}

#[test]
fn inline_and_noinline_overrule_the_inliner() {
    let large = ["print (Int.toString x)"; 60].join("; ");
    let remarks = |attribute: &str, body: &str| {
        let text = format!("{attribute} val f = fn x => ({body})\nval () = (f n; f (n + 1); f 7)");
        program(&text).run("flintc a.sml --remarks=inline").stderr
    };
    assert!(remarks("", &large).contains("`f` (line 2) is not inlined: it costs"));
    assert!(remarks("(*@inline*)", &large).contains("is inlined: it is marked `inline`"));
    assert!(remarks("(*@noinline*)", "ignore x").contains("is not inlined: it is marked"));
}

#[test]
fn noalloc_finds_each_way_to_allocate() {
    for (body, place) in [
        ("cell := [x]", "a.sml:4:32"),
        ("ignore (Array.array (x, 0))", "a.sml:4:32"),
        ("print (Int.toString x)", "a.sml:4:"),
        ("big := !big * !big", "a.sml:4:31"),
        ("hd (!actions) x", "a.sml:4:24"),
        ("actions := [fn y => cell := [x, y]]", "a.sml:4:"),
    ] {
        let project = program(&format!(
            "val (cell, big) = (ref [n], ref (IntInf.fromInt n))
val actions = ref [fn _ => print \"a\", fn k => cell := [k]]
(*@noalloc*) fun f x = {body}
val () = (f n; app (fn g => g n) (!actions); print (Int.toString (hd (!cell)) ^ IntInf.toString (!big)))"
        ));
        project.assert_fails("flintc a.sml", 1, "`f` is marked `noalloc`, but it can allocate");
        project.assert_fails("flintc a.sml", 1, place);
        assert!(!project.path("a").exists());
    }
}

#[test]
fn noalloc_holds_in_a_program_that_polls_for_signals() {
    let project = program(
        "val () = MLton.Signal.setHandler (Posix.Signal.usr1, MLton.Signal.Handler.simple ignore)
         (*@noalloc*) fun sum (0, total) = total | sum (k, total) = sum (k - 1, total + k)
         val () = print (Int.toString (sum (n + 4, 0)))",
    );
    assert_eq!(project.output("flintc run a.sml"), "10");
}

#[test]
fn a_built_in_attribute_out_of_place_gets_a_warning_and_any_other_none() {
    for (text, warning) in [
        ("(*@inline*) val x = 1", "`inline` is ignored: it must stand before"),
        ("(*@noaloc*) fun f x = x", "did you mean `(*@noalloc*)`?"),
        ("(*@noalloc, inline*) fun f x = x", "did you mean `(*@noalloc*)`?"),
        ("(*@ inline *) fun f x = x", "did you mean `(*@inline*)`?"),
        ("(*@noalloc*) structure S = struct end", "`noalloc` is ignored"),
        ("(*@noalloc*) val f = abs o abs", "`noalloc` is ignored"),
        ("(*@inline*) (*@noinline*) fun f x = x", "a `noinline` function is never inlined"),
    ] {
        program(text).assert_fails("flintc check a.sml", 0, warning);
    }
    assert_eq!(
        program("(*@author me*) structure S = struct end").run("flintc check a.sml").stderr,
        ""
    );
}
