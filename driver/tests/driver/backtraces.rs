//! What a failure says about where it happened.

use insta::assert_snapshot;

use crate::Project;

/// One line, so that it is easy to count the others. The optimiser cannot know `zero`.
const PRELUDE: &str = "exception Stop and Other val zero = length (CommandLine.arguments ()) \
    fun stop () = if zero = 0 then raise Stop else if zero = 1 then raise Other else zero\n";

/// What a program that fails writes to standard error, with these options.
#[track_caller]
fn failure_with(options: &str, source: &str) -> String {
    let project = Project::with(&[("a.sml", &format!("{PRELUDE}{}", source.trim_start()))]);
    project.output(&format!("flintc --verify --default-ann 'allowFFI true' {options} a.sml"));
    let ran = project.run("timeout 60 ./a");
    assert_eq!(ran.status, 1, "{ran:#?}");
    ran.stderr
}

/// The same, which must not depend on the level or on when the collector runs.
#[track_caller]
fn failure(source: &str) -> String {
    let optimised = failure_with("", source);
    assert_eq!(failure_with("-O1 --runtime stress", source), optimised);
    assert_eq!(failure_with("-O0", source), optimised);
    optimised
}

#[test]
fn frames_have_qualified_names_and_repeats_are_folded() {
    assert_snapshot!(failure("
structure S = struct
  fun ping 0 = 1 + stop () | ping n = 2 * pong n mod 7
  and pong n = 3 * ping (n - 1) mod 5
  fun deep 0 = 1 + ping 1000 | deep n = 1 + deep (n - 1)
end
val _ = S.deep 5000"), @"
    unhandled exception: Stop
      raised at a.sml:1:102 in stop
      called from a.sml:3:20 in S.ping
      called from a.sml:4:20 in S.pong
      called from a.sml:3:43 in S.ping
      ... the last 2 calls, 999 more times
      called from a.sml:5:20 in S.deep
      called from a.sml:5:45 in S.deep (5000 times)
      called from a.sml:7:9
    ");
}

#[test]
fn handlers_that_do_not_match_leave_the_backtrace_alone() {
    assert_snapshot!(failure("
fun near n = (if n = zero then raise Empty else stop ()) handle Other => 0
fun inlined n = 1 + (near n handle Div => 0)
fun far 0 = 1 + inlined 0 | far n = 1 + (far (n - 1) handle Stop => 0 | Fail \"x\" => 1)
val _ = far 3000 handle named as Stop => size (exnName named)"), @"
    unhandled exception: Empty
      raised at a.sml:2:32 in near
      called from a.sml:3:22 in inlined
      called from a.sml:4:17 in far
      called from a.sml:4:42 in far (3000 times)
      called from a.sml:5:9
    ");
}

#[test]
fn patterns_that_take_a_call_to_match_leave_the_backtrace_alone() {
    let source = r#"
exception Carrier of {big : IntInf.int, text : string, wide : WideString.string, cell : int ref, all : int vector}
val text = CharVector.tabulate (20 + zero, fn _ => #"a")
val carried = {big = IntInf.pow (10, 30 + zero), text = text, wide = "w" : WideString.string, cell = ref zero, all = Vector.fromList [zero]}
(*@noinline*) fun boom () = if zero = 0 then raise Carrier carried else 0
(*@noinline*) fun deep () = 1 + boom ()
fun big () = 1 + deep () handle Carrier {big = 1000000000000000000000000000001, ...} => 0
fun long () = 1 + big () handle Carrier {text = "aaaaaaaaaaaaaaaaaaab", ...} => 0
fun wide () = 1 + long () handle Carrier {wide = "x", ...} => 0
fun many () = 1 + wide () handle Carrier {text = "a", ...} => 0 | Carrier {text = "b", ...} => 1 | Carrier {text = "c", ...} => 2 | Carrier {text = "d", ...} => 3 | Carrier {text = "e", ...} => 4
fun plain () = 1 + many () handle Carrier {cell = ref 1, ...} => 0 | Carrier {all = #[1], ...} => 1
val _ = if zero > 0 then MLton.Signal.handleGC ignore else ()
val _ = 1 + plain ()"#;
    for options in ["", "-O1 --runtime stress", "-O0"] {
        let options = format!("{options} --default-ann 'allowVectorPats true'");
        let report = failure_with(&options, source);
        let lines = report.lines().filter_map(|it| it.split_once("a.sml:")?.1.split(':').next());
        assert_eq!(Vec::from_iter(lines), ["5", "6", "7", "8", "9", "10", "11", "13"], "{report}");
    }
}

#[test]
fn a_handler_that_only_counts_or_tests_passes_the_exception_on() {
    let source = "
val count = ref 0
(*@noinline*) fun work () = 1 + stop ()
(*@noinline*) fun counted () = 1 + work () handle e => (count := !count + 1; raise e)
(*@noinline*) fun tested n = 1 + counted () handle e => (if n > 0 then print \"\" else (); raise e)
fun local' () = (tested zero + tested 1 handle e => (count := !count + 1; raise e)) handle Other => !count
val _ = 1 + local' ()";
    assert_snapshot!(failure_with("", source), @"
    unhandled exception: Stop
      raised at a.sml:1:102 in stop
      called from a.sml:3:33 in work
      called from a.sml:4:36 in counted
      called from a.sml:5:34 in tested
      called from a.sml:6:18 in local'
      called from a.sml:7:13
    ");
    let report = failure_with("", &source.replace("tested zero", "tested (zero + 1)"));
    for words in ["a.sml:3:33 in work", "a.sml:4:36 in counted", "raised again at a.sml:5:"] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn the_library_goes_by_its_public_names() {
    for (call, name) in [
        ("TextIO.openIn \"absent\"", "TextIO.openIn"),
        ("Int.fromLarge (IntInf.pow (2, 70 + zero))", "Int.fromLarge"),
    ] {
        let report = failure_with("", &format!("val _ = {call}"));
        assert!(report.ends_with(&format!("a.sml:2:9, via {name}\n")), "{report}");
    }
}

#[test]
fn cleaning_up_and_raising_again_keeps_the_first_place() {
    assert_snapshot!(failure("
fun cleanUp () = ignore (stop ()) handle Stop => MLton.GC.collect ()
fun guard work = work () handle e => (cleanUp (); raise e)
fun work () = 1 + stop ()
val kept = (guard work; Other) handle e => e
val () = cleanUp ()
val _ = 1 + (raise kept)"), @"
    unhandled exception: Stop
      raised at a.sml:1:102 in stop
      called from a.sml:4:19 in work
      called from a.sml:3:18 in guard
      raised again at a.sml:3:51 in guard
      called from a.sml:5:13
      raised again at a.sml:7:13
    ");
}

#[test]
fn a_new_raise_of_the_same_exception_starts_afresh() {
    assert_snapshot!(failure("
val kept = (stop (); Other) handle e => e
fun again () = (raise kept) handle Stop => raise Stop
val _ = 1 + again ()"), @"
    unhandled exception: Stop
      raised at a.sml:3:44 in again
      called from a.sml:4:13
    ");
}

#[test]
fn the_failures_of_the_basis_lead_with_the_users_line() {
    let source = "
val (array, big) = (Array.array (2, 0), valOf Int.maxInt - zero)
fun element () = Array.sub (array, zero + 1) + Array.sub (array, zero + 2) + Array.sub (array, zero + 3)
fun sum () = (zero + 1) * 2 + (big + 1)
fun ratio () = 7 div (zero + 1) + 7 div zero
fun value () = valOf (Int.fromString (CommandLine.name ()))
fun first () : int = hd (List.tabulate (zero, fn i => i))
fun third () = List.nth (List.tabulate (zero, fn i => i), 2)
fun only 1 = 1
fun load () = TextIO.openIn \"absent\"
fun show (f : unit -> 'a) = ignore (f ()) handle e =>
  TextIO.output (TextIO.stdErr, exnName e ^ \" \" ^ hd (MLton.Exn.history e) ^ \"\\n\")
val _ = (app show [element, sum, ratio, value, first, third, fn () => only zero]; show load)
val _ = OS.Process.exit OS.Process.failure";
    assert_snapshot!(failure(source), @"
    Subscript a.sml:3:48
    Overflow a.sml:4:32
    Div a.sml:5:35
    Option a.sml:6:16
    Empty a.sml:7:22
    Subscript a.sml:8:16
    Match a.sml:9:5
    Io a.sml:10:15
    ");
}

#[test]
fn frames_in_the_heap_are_listed_and_each_thread_has_its_own() {
    assert_snapshot!(failure("
open MLton.Thread
fun visit () = switch (fn back => prepare (new (fn () =>
  (ignore (stop ()) handle Stop => (); switch (fn _ => prepare (back, ())))), ()))
fun deep 0 = (visit (); 1 + stop ()) | deep n = 1 + (deep (n - 1) handle Other => 0)
fun guarded () = 1 + deep 20 handle e => (visit (); raise e)
val _ = 1 + MLton.Cont.callcc (fn _ => 1 + guarded ())"), @"
    unhandled exception: Stop
      raised at a.sml:1:102 in stop
      called from a.sml:5:29 in deep
      called from a.sml:5:54 in deep (20 times)
      called from a.sml:6:22 in guarded
      raised again at a.sml:6:53 in guarded
      called from a.sml:7:44 in lambda
      called from a.sml:7:13, via MLton.Cont.callcc
    ");
}

#[test]
fn a_callback_shows_who_called_c() {
    let source = r#"
val () = (_export "answer" : (unit -> int) -> unit;) (fn () => 1 + stop ())
fun ask () = 1 + (_import * reentrant : MLton.Pointer.t -> unit -> int;) (_address "answer" : MLton.Pointer.t;) ()
val _ = 1 + ask ()"#;
    assert_snapshot!(failure_with("", source), @"
    unhandled exception: Stop
      raised at a.sml:1:102 in stop
      called from a.sml:2:68 in lambda
      called from a.sml:2:10
      called from a.sml:3:18 in ask
      called from a.sml:4:13
    ");
}

#[test]
fn raising_one_exception_for_ever_takes_no_more_space() {
    let report = failure_with(
        "--runtime 'max-heap 16m'",
        "fun spin (e, 0) = raise e | spin (e, n) = spin ((raise e) handle e => e, n - 1)
         val _ = stop () handle e => spin (e, 3000000)",
    );
    assert!(report.contains("raised at a.sml:1:") && report.lines().count() < 10, "{report}");
}

#[test]
fn the_middle_of_a_backtrace_with_no_cycle_is_left_out() {
    let report = failure(
        "fun walk (0, _) = 1 + stop ()
           | walk (n, seed) =
               let val next = (n - 1, seed * 75 mod 65537)
               in if seed mod 2 = 0 then 1 + walk next else 2 + walk next end
         val _ = walk (10000, 1)",
    );
    let lines: Vec<_> = report.lines().collect();
    assert!(lines.len() < 50 && report.contains("more calls"), "{report}");
    assert_eq!(lines.last(), Some(&"  called from a.sml:6:18"));
}

#[test]
fn a_full_stack_shows_the_cycle_and_a_full_heap_the_place() {
    let source = "fun ping n = 1 + pong (n + 1)\nand pong n = 2 * ping n\nval _ = ping zero";
    let report = failure_with("--runtime 'max-stack 1m'", source);
    for words in ["a.sml:2:18 in ping", "a.sml:3:18 in pong", "the last 2 calls", "a.sml:4:9\n"] {
        assert!(report.contains(words) && report.lines().count() < 10, "{report}");
    }
    let source =
        "fun grow l = if hd l < 0 then l else grow (1 :: l)\nval _ = foldl op + 0 (grow [zero])";
    let report = failure_with("--runtime 'max-heap 16m'", source);
    let backtrace = "\n  stopped at a.sml:2:44 in grow\n  called from a.sml:3:23\n";
    assert!(report.ends_with(backtrace), "{report}");
}

#[test]
fn a_stripped_program_has_no_paths_or_names_and_a_static_one_has_all() {
    let source = "fun peculiar 0 = raise Empty | peculiar n = 1 + peculiar (n - 1)
                  val _ = peculiar (3 + length (CommandLine.arguments ()))";
    let project = Project::with(&[("singular.sml", source)]);
    let mentions = |options: &str| {
        project.output(&format!("flintc {options} singular.sml -o a"));
        let bytes = std::fs::read(project.path("a")).unwrap();
        let has = |word: &str| bytes.windows(word.len()).any(|it| it == word.as_bytes());
        (
            project.run("./a").stderr,
            [
                "singular",
                "peculiar",
                "<basis>",
                "registry/src",
                env!("CARGO_MANIFEST_DIR").trim_end_matches("driver"),
            ]
            .map(has)
            .contains(&true),
        )
    };
    let (bare, full) = (("unhandled exception: Empty\n".into(), false), mentions(""));
    assert!(full.1 && full.0.contains("raised at singular.sml:1:18 in peculiar"), "{full:?}");
    assert_eq!([mentions("--strip"), mentions("--strip --static")], [bare.clone(), bare]);
    assert_eq!(mentions("--static"), full);
}

#[test]
fn an_argument_is_shown_as_a_value_and_cut_short() {
    assert_snapshot!(failure(r#"
exception Bad of string * int list * {cause : exn}
val _ = raise Bad ("a.txt", List.tabulate (1000, fn i => i), {cause = Fail "why"})"#), @r#"
    unhandled exception: Bad
      Bad ("a.txt",
           [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
            ...],
           {cause = Fail "why"})
      raised at a.sml:3:9
    "#);
}
