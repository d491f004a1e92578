//! `flintc repl` from a pipe, scripts, and `use` in a build.

use insta::assert_snapshot;

use super::Project;

/// What a session prints on both streams, and its status.
fn session(project: &Project, options: &str, phrases: &str) -> String {
    std::fs::write(project.path("phrases"), phrases).unwrap();
    project.output(&format!("flintc repl --verify {options} <phrases 2>&1; echo status $?"))
}

fn answers(options: &str, phrases: &str) -> String {
    session(&Project::with(&[]), options, phrases)
}

#[test]
fn bindings_are_shown_with_their_values_and_types() {
    let phrases = r#"
        datatype 'a tree = Leaf | Node of 'a tree * 'a * 'a tree;
        Node (Leaf, "a", Leaf); val (none, empty) = (NONE, []) and _ = 1;
        structure S :> sig type t datatype u = U of t val x : t end =
          struct type t = int datatype u = U of t val x = 3 end;
        (S.x, S.U S.x, abs);
        exception Bad of {code : int}; Bad {code = 1};
        infix 5 ++; fun a ++ b = a @ b; [1] ++ [2];
        fun grow 0 = Leaf | grow n = Node (grow (n - 1), {name = "a, (b" ^ str (chr 28), depth = n}, grow (n - 1));
        grow 2;
        datatype ring = Ring of ring option ref; val r = ref NONE : ring option ref; r := SOME (Ring r); r;
        val late = ref []; fun push x = late := x :: !late; push 0.5; late;
        val never = ref []; length (!never); never := [1];
        :type foldl
        :show S.u
    "#;
    assert_snapshot!(answers("", phrases));
}

#[test]
fn a_failure_keeps_earlier_bindings_and_effects() {
    let phrases = r#"
        val log = ref [0]; val x = 1;
        val x = "new" val () = log := 1 :: !log val y = 1 + "";
        fun fail n = if n = 0 then raise Fail "deep" else 1 + fail (n - 1);
        val x = "new" val () = print "first use of the library\n" val () = log := 2 :: !log val y = fail 2;
        fun deep n = Int.toString n :: deep (n + 1);
        val x = (log := 3 :: !log; deep 0);
        fun fill all = if null all then all else fill (hd all :: all);
        val x = (log := 4 :: !log; fill [1]);
        print (Debug.show (x, !log) ^ "\n");
    "#;
    let output = answers("--quiet --runtime 'max-stack 1m max-heap 64m'", phrases);
    for words in [
        "stdin:3:",
        "Fail: deep",
        "stdin:4:63 in fail (2 times)\n  called from stdin:5:101\nstack",
        "stack overflow",
        "out of memory",
    ] {
        assert!(output.contains(words), "{output}");
    }
    assert!(output.ends_with("(1, [4, 3, 2, 0])\nstatus 1\n"), "{output}");
}

#[test]
fn small_phrases_run_while_the_heap_is_full_of_bound_data() {
    let fill = "while true do kept := 1 :: !kept;";
    let phrases = format!(
        r#"val kept = ref [0]; {fill} {fill} print (Int.toString (hd (!kept)) ^ " "); val kept = ();
           print (Int.toString (length (Unsafe.Array.sub (Array.array (9, List.tabulate (200000, SOME)), 0))));"#
    );
    let output = answers("--quiet --runtime 'max-heap 32m'", &phrases);
    assert_eq!(output.matches("out of memory").count(), 2, "{output}");
    assert!(output.ends_with("1 200000status 1\n"), "{output}");
}

#[test]
fn an_abstype_is_not_shown() {
    let output = answers("", "abstype t = T of int with val one = [T 1] end;");
    assert!(output.contains("val one = [-] : t list\n"), "{output}");
}

#[test]
fn an_unwritten_element_is_not_read() {
    let phrases = r#"
        val names : string array = ForkJoin.alloc 3; Array.update (names, 1, "b"); names;
        val pairs : (int * int list) array = Unsafe.Array.alloc 2; Array.update (pairs, 0, (1, []));
        ArraySlice.full pairs;
        val big : IntInf.int array = ForkJoin.alloc 1;
        (Array.fromList [LESS, GREATER], Array.array (1, NONE : int option), Array.array (1, ()), Array.array (1, 0.0));
    "#;
    assert_snapshot!(answers("", phrases), @r#"
    val names = [|?, ?, ?|] : string array
    val it = () : unit
    val it = [|?, "b", ?|] : string array
    val pairs = [|?, ?|] : (int * int list) array
    val it = () : unit
    val it = [|(1, []), ?|] : (int * int list) ArraySlice.slice
    val big = [|?|] : IntInf.int array
    val it = ([|LESS, GREATER|], [|NONE|], [|()|], [|0.0|])
      : order array * int option array * unit array * real array
    status 0
    "#);
}

#[test]
fn looking_at_code_settles_no_type() {
    let phrases = r#"
        val all = ref []; fun push x = all := x :: !all;
        :ir push : int -> unit
        :asm push: real -> unit
        push "a"; print (hd (!all) ^ Date.fmt " %Y\n" (Date.fromTimeUniv Time.zeroTime));
    "#;
    let output = answers("--quiet", phrases);
    assert!(output.contains("fn push(x: int") && output.contains("ret"), "{output}");
    assert!(output.ends_with("a 1970\nstatus 0\n"), "{output}");
}

#[test]
fn an_exit_does_not_hide_a_failure() {
    let exit = "OS.Process.exit OS.Process.success : unit;";
    assert_eq!(answers("", exit), "status 0\n");
    assert!(answers("", &format!("1 + \"a\"; {exit}")).ends_with("status 1\n"));
}

#[test]
fn a_value_goes_when_no_name_and_no_code_can_reach_it() {
    let phrases = r#"
        val big = Array.array (1000, 0); val weak = MLton.Weak.new big;
        fun check () = (MLton.GC.collect (); print (if isSome (MLton.Weak.get weak) then "kept " else "gone "));
        fun first () = Array.sub (big, 0);
        functor F () = struct val n = first () end;
        val big = 0 and first = 0; check ();
        val saved = ref (fn () => 0); structure A = F (); functor F () = struct end; check ();

        val big = Array.array (1000, 7); val weak = MLton.Weak.new big;
        fun check () = (MLton.GC.collect (); print (if isSome (MLton.Weak.get weak) then "kept " else "gone "));
        saved := (fn () => Array.sub (big, 0)); val (_, small) = (big, 1); val big = 0; check ();
        print (Int.toString (!saved ()) ^ " "); saved := (fn () => small); check ();
    "#;
    assert_eq!(answers("--quiet", phrases), "kept gone kept 7 gone status 0\n");
}

#[test]
fn phrases_agree_on_layouts_and_on_identities() {
    let phrases = r#"
        datatype colour = Red | Green | Mix of colour * real; datatype box = Box of {pair : int * int, unused : string};
        val data = ref [(Box {pair = (1, 2), unused = "u"}, Green)];
        data := (Box {pair = (3, 4), unused = "v"}, Mix (Red, 0.5)) :: !data;
        datatype 'a nest = Flat of 'a | Nest of ('a * 'a) nest; val nest = ref (Nest (Flat (1, 2)) : int nest);
        val divide = ref (fn n => 1 div n); exception Own of int * int; val own = ref (fn () => raise Own (5, 6)) : (unit -> int) ref;
        val counter = ref 0; val (ref seen, identity) = (counter, fn x => x); counter := 1;
        val weak = MLton.Weak.new (hd (!data));
        print (Debug.show (!data, !nest, !divide 0 handle Div => ~1, !own () handle Own (_, b) => b, identity seen) ^ "\n");
        print (Debug.show (MLton.Weak.get weak) ^ "\n");
    "#;
    assert_snapshot!(answers("--quiet", phrases));
}

#[test]
fn a_continuation_of_an_earlier_phrase_binds_nothing_anew() {
    let phrases = r#"
        val saved : int MLton.Cont.t option ref = ref NONE;
        val x = MLton.Cont.callcc (fn k => (saved := SOME k; 1)) val () = print (Int.toString x ^ "\n");
        val y : int = MLton.Cont.throw (valOf (!saved), 2);
        print (Int.toString x ^ "\n");
    "#;
    assert_snapshot!(answers("--quiet", phrases));
}

#[test]
fn a_failure_in_a_thread_or_an_atomic_section_ends_only_its_phrase() {
    let phrases = r#"
        structure T = MLton.Thread;
        T.switch (fn _ => T.prepare (T.new (fn () => raise Div), ())) : unit;
        (T.atomicBegin (); raise Empty) : unit;
        print (case T.atomicState () of T.AtomicState.NonAtomic => "open\n" | _ => "atomic\n");
    "#;
    let output = answers("--quiet", phrases);
    assert!(output.starts_with("unhandled exception: Div\n"), "{output}");
    assert!(output.ends_with("open\nstatus 1\n"), "{output}");
}

#[test]
fn types_that_are_frozen_by_different_phrases_have_different_names() {
    let phrases = "val a = ref []; a := []; val b = ref []; b := []; (a, b);";
    let output = answers("", phrases);
    assert!(output.contains(" : _a list ref * _b list ref\n"), "{output}");
}

#[test]
fn a_reload_finds_files_after_a_change_of_folder() {
    let project = Project::with(&[
        ("a.sml", "print \"outer \";"),
        ("sub/a.sml", "print \"wrong \";"),
        ("sub/b.sml", "print \"inner \";"),
    ]);
    let phrases = "OS.FileSys.chDir \"sub\"; use \"b.sml\";\n:reload\n";
    assert_eq!(session(&project, "--quiet a.sml", phrases), "outer inner outer inner status 0\n");
}

#[test]
fn a_phrase_reads_the_lines_after_it_and_the_end_runs_the_exit_actions() {
    let phrases = "OS.Process.atExit (fn () => print \"bye\\n\");\nTextIO.inputLine TextIO.stdIn;\nnot SML\nCommandLine.arguments ()";
    assert_snapshot!(answers("-- -x", phrases), @r#"
    val it = () : unit
    val it = SOME "not SML\n" : string option
    val it = ["-x"] : string list
    bye
    status 0
    "#);
}

#[test]
fn files_are_loaded_and_loaded_again() {
    let project = Project::with(&[
        ("p.mlb", "local $(SML_LIB)/basis/basis.mlb hidden.sml in shown.sml end"),
        ("hidden.sml", "val secret = 20"),
        ("shown.sml", "structure P = struct val n = secret + 1 end"),
        ("src/build.sml", "app use [\"a\", \"src/b.sml\"]; val sum = a + b;"),
        ("src/a.sml", "val a = P.n"),
        ("src/b.sml", "val b = a"),
        ("wrong.sml", "val a = 0 val b = a a"),
    ]);
    let phrases = r#"use "src/build.sml"; use "wrong.sml"; use "absent.sml"; a;
        OS.Process.isSuccess (OS.Process.system "echo val secret = 0 >hidden.sml");
        :reload
    "#;
    assert_snapshot!(session(&project, "p.mlb", phrases));
}

#[test]
fn a_build_includes_the_files_that_it_uses() {
    let project = Project::with(&[
        ("main.sml", "use \"lib/one\"; val _ = use \"two.sml\" val () = print (one ^ two)"),
        ("lib/one.sml", "use \"two.sml\";\nval one = \"1\" ^ two"),
        ("lib/two.sml", "val two = \"inner\""),
        ("two.sml", "val two = \"outer\""),
        ("own.sml", "val use = print; use \"two.sml\"; use \"absent\";"),
        ("cycle.sml", "val x = 1;\nuse \"cycle.sml\";"),
        ("absent.sml", "use \"nowhere.sml\"; val x = y"),
        ("computed.sml", "app use [\"two.sml\"];"),
    ]);
    assert_eq!(project.output("flintc run main.sml"), "1innerouter");
    assert_eq!(project.output("flintc run own.sml"), "two.smlabsent");
    project.assert_fails("flintc check cycle.sml", 1, "cycle.sml:2:5");
    project.assert_fails("flintc check absent.sml", 1, "cannot read `nowhere.sml`");
    project.assert_fails("flintc check computed.sml", 1, "only at the top level");
}

#[test]
fn a_script_gets_every_word_after_its_name() {
    let show = "val () = print (String.concatWith \"|\" (CommandLine.arguments ()))";
    let script = format!("#!/usr/bin/env -S flintc run -O1\n{show}");
    let project = Project::with(&[
        ("script", &script),
        ("plain.sml", show),
        ("wrong", "#!/bin/x\nval x = y"),
    ]);
    assert_eq!(
        project.output("chmod +x script; ./script --help plain.sml -- ''"),
        "--help|plain.sml|--|"
    );
    assert_eq!(project.output("flintc run plain.sml plain.sml -- script"), "scriptscript");
    project.assert_fails("flintc run wrong", 1, "wrong:2:9");
}

#[test]
fn options_for_whole_programs_are_refused_by_name() {
    Project::with(&[]).assert_fails("flintc repl --static", 2, "`--static` is for whole programs");
}
