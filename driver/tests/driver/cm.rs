//! Projects that are described by CM files.

use crate::Project;

/// A source that prints its structure's name when it runs.
fn noisy(name: &str, body: &str) -> String {
    format!("structure {name} = struct {body} val () = print \"{name} \" end")
}

#[test]
fn sources_run_after_those_that_they_use_and_only_if_they_are_needed() {
    let project = Project::with(&[
        (
            "all.cm",
            "Library structure B structure A is script.sml a.sml b.sml c.sml d.sig unused.sml",
        ),
        ("script.sml", "val () = print (Int.toString C.x)"),
        ("a.sml", &noisy("A", "fun f C.K = ()")),
        ("b.sml", &noisy("B", "")),
        ("c.sml", &noisy("C : D", "datatype t = K val x = 1").replace("C : D \"", "C \"")),
        ("d.sig", "signature D = sig datatype t = K val x : int end"),
        ("unused.sml", &noisy("Unused", "")),
    ]);
    assert_eq!(project.output("flintc run all.cm"), "C A B 1");
    assert_eq!(project.output("flintc files all.cm").lines().count(), 7);
}

#[test]
fn a_substructure_is_no_use_of_the_file_that_has_its_name() {
    let project = Project::with(&[
        ("all.cm", "Group is $/basis.cm path.sml inner.sml a.sml outer.sml"),
        ("path.sml", &noisy("Path", "val x = A.x")),
        ("inner.sml", &noisy("Inner", "val x = A.x")),
        (
            "a.sml",
            "functor F (X : OUTER) = struct open X val x = Inner.x end
             signature S = sig include OUTER val y : Inner.t end
             structure A = struct
               structure O = F (Outer)
               val x = let open OS O in Path.concat (Inner.x, \"b\") end
               val () = print (x ^ \" \")
             end",
        ),
        (
            "outer.sml",
            "local structure S = String in
               signature OUTER = sig structure Inner : sig type t val x : S.string end end
             end
             structure Outer = struct structure Inner = struct type t = int val x = \"a\" end end",
        ),
    ]);
    assert_eq!(project.output("flintc run all.cm"), "a/b Path Inner ");
}

#[test]
fn libraries_are_shared_and_show_only_their_exports() {
    let project = Project::with(&[
        ("all.cm", "Group is \"left side.cm\" right.cm (bind: (anchor: lib value: base)) main.sml"),
        (
            "left side.cm",
            "Library (1.2) library ($root/base.cm) - structure Other is $root/base.cm",
        ),
        (
            "right.cm",
            "Group (all.cm) source (-) is $lib/base.cm list : SML (private) own.sml (local)",
        ),
        ("base/base.cm", "Library source (-) * (structure Base structure Other) is base.sml"),
        ("base/base.sml", &["Base", "Other", "Hidden"].map(|name| noisy(name, "")).join("\n")),
        ("list", "structure List = struct open List Base Own end"),
        ("own.sml", "structure Own = struct val own = \"own\" end"),
        ("main.sml", "open Base val () = print (List.hd [List.own])"),
        ("then.mlb", "all.cm \"left side.cm\""),
    ]);
    let run = "flintc run --path-var root=base";
    assert_eq!(project.output(&format!("{run} then.mlb")), "Base Other Hidden own");
    for name in ["Other", "Hidden", "Own"] {
        let script = format!("echo 'open {name}' > main.sml; {run} all.cm");
        project.assert_fails(&script, 1, &format!("unbound structure `{name}`"));
    }
}

#[test]
fn a_source_sees_the_values_of_those_that_it_uses_in_its_own_group() {
    let project = Project::with(&[
        ("one.cm", "Group is main.sml tools.sml"),
        ("two.cm", "Group is main.sml tools.cm"),
        ("tools.cm", "Group is tools.sml"),
        ("tools.sml", "signature TOOLS = sig end infix |> fun x |> f = f x"),
        ("main.sml", "signature USES = TOOLS val () = \"seen\" |> print"),
    ]);
    assert_eq!(project.output("flintc run one.cm"), "seen");
    project.assert_fails("flintc run two.cm", 1, "unbound value `|>`");
}

#[test]
fn the_dialect_and_the_system_are_those_of_sml_nj() {
    let main = r#"type field = unit
        datatype tree = Node of fields withtype field = string and fields = field list
        val Node [text] = Node ["sequential "]
        val () = (Control.Print.printDepth := 100; Compiler.Control.Print.say text)
        open SMLofNJ.Cont Signals
        fun onAlarm choose = ignore (setHandler (sigALRM, HANDLER choose))
        val count = ref 0
        fun wait limit = if !count < limit then (pause (); wait limit) else print "resumed "
        val () = onAlarm (fn (_, _, resume) => (count := !count + 1; resume))
        val () = (SMLofNJ.IntervalTimer.setIntTimer (SOME (Time.fromMilliseconds 5)); wait 2)
        val () = callcc (fn escape =>
          (onAlarm (fn _ => (maskSignals MASKALL; escape)); wait (valOf Int.maxInt)))
        val () = (maskSignals (MASK [sigINT]); SMLofNJ.IntervalTimer.setIntTimer NONE)
        val () = (ignore (setHandler (sigALRM, IGNORE)); unmaskSignals MASKALL)
        val () = case masked () of MASK signals => app (print o toString) signals | MASKALL => ()"#;
    let project = Project::with(&[("all.cm", "Group is main.sml"), ("main.sml", main)]);
    assert_eq!(project.output("flintc run all.cm"), "sequential resumed INT");
    let standard = "head -3 main.sml > standard.sml; flintc check standard.sml";
    project.assert_fails(standard, 1, "expected `unit list`");
}

#[test]
fn the_standard_libraries_have_what_sml_nj_counts_as_theirs() {
    let main = r#"val once = SMLofNJ.Susp.delay (fn () => (print "forced "; SML90.implode ["a", "b"]))
        val force = TimeLimit.timeLimit (Time.fromSeconds 1000) SMLofNJ.Susp.force
        val () = print (force once ^ force once)"#;
    let project =
        Project::with(&[("all.cm", "Group is $/smlnj-lib.cm main.sml"), ("main.sml", main)]);
    assert_eq!(project.output("flintc run -O0 all.cm"), "forced abab");
}

#[test]
fn a_group_that_many_paths_reach_runs_its_scripts_once() {
    let project = Project::with(&[("0.cm", "Group is a.sml"), ("a.sml", "val () = print \"a\"")]);
    let diamonds = "for n in $(seq 64); do below=$((n - 1)).cm
        echo Group is $below > side$n.cm; echo Group is $below side$n.cm > $n.cm; done";
    assert_eq!(project.output(&format!("{diamonds}; flintc run -O0 64.cm")), "a");
}

#[test]
fn the_anchors_that_a_description_uses_have_one_value() {
    let project = Project::with(&[
        ("outer.cm", "Group is inner.cm (bind: (anchor: y value: $x))"),
        ("inner.cm", "Group is $y/a.sml"),
        ("p/a.sml", "val () = print \"p\""),
        ("q/a.sml", "val () = print \"q\""),
        ("first.cm", "Group is outer.cm (bind: (anchor: x value: p))"),
        ("same.cm", "Group is first.cm outer.cm (bind: (anchor: y value: q))"),
        ("other.cm", "Group is first.cm outer.cm (bind: (anchor: x value: q))"),
    ]);
    assert_eq!(project.output("flintc run -O0 --path-var x=$PWD/p same.cm"), "p");
    let message = "`outer.cm` was read with another value of `$x`";
    project.assert_fails("flintc check other.cm", 1, message);
}

#[test]
fn conditions_choose_members_and_exports() {
    let description = "\u{feff}(* (* nested *) *) Library
#if defined(structure Yes) andalso not (defined (functor Yes))
  structure Yes
#endif
is
#if defined(structure Yes)
#error too early
#elif SMLNJ_VERSION * 100 + SMLNJ_MINOR_VERSION < 11070 || UNKNOWN
  missing.sml
# else (* here *)
#if defined(X) andalso 10 div X > 1 orelse not (X = 0 orelse 1 div X = 1)
#error settled
#elif ~7 div 2 = ~4 && ~7 mod 2 == 1 && !defined(OPSYS_WIN32)
  mod.sml
#endif
#endif"
        .replace('\n', "\r\n");
    let project = Project::with(&[("all.cm", &description), ("mod.sml", &noisy("Yes", ""))]);
    assert_eq!(project.output("flintc run all.cm"), "Yes ");
}

#[test]
fn the_entry_point_gets_the_command_line_and_gives_the_status() {
    let project = Project::with(&[
        ("all.cm", "Group is $/ml-yacc-lib.cm main.sml a.lex a.grm"),
        ("a.lex", "type lexresult = int fun eof () = ~1 %% %% . => (yypos);"),
        ("a.grm", "%% %name A %pos int %eop E %term E %nonterm s %% s : ()"),
        (
            "main.sml",
            "structure Time = struct
               structure A = ALrValsFun (structure Token = LrParser.Token)
               fun echo (_, words) = (app print words; OS.Process.failure)
               fun position _ = Mlex.makeLexer (fn _ => \"a\") ()
               val wrong = 1
             end",
        ),
    ]);
    let ran = project.run("flintc run all.cm --main Time.echo -- a b");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (1, "ab", ""));
    assert_eq!(project.run("flintc run all.cm --main Time.position").status, 2);
    project.output("echo ' val () = SMLofNJ.exportFn (\"image\", Time.echo)' >> main.sml");
    assert_eq!(project.run("flintc run all.cm -- c d").stdout, "cd");
    project.assert_fails("flintc check all.cm --main Time.wrong", 1, "--main");
    project.assert_fails("flintc check all.cm --main Time.absent", 1, "`absent`");
    project.assert_fails("flintc check all.cm --main 'print \"\"'", 2, "expected a name");
}

#[test]
fn mistakes_are_named_at_their_place() {
    for (description, place, message) in [
        ("a.sml", "all.cm:1:1", "expected `Library` or `Group`"),
        ("Library structure C is", "all.cm:1:19", "no member defines `structure C`"),
        ("Library source (a.sml) is", "all.cm:1:17", "is not a source or a group here"),
        ("Group is a.sml b.sml", "b.sml:1:15", "form a cycle: a.sml -> b.sml -> a.sml"),
        ("Group is a.sml again.sml", "again.sml:1:11", "two members of one group define"),
        ("Group is all.cm", "all.cm:1:10", "CM files form a cycle"),
        ("Group is missing.sml", "all.cm:1:10", "cannot read `missing.sml`"),
        ("Group is $cml/cml.cm", "all.cm:1:10", "`--path-var cml=FOLDER`"),
        ("Group is a.lex : ml-ulex", "all.cm:1:18", "the CM tool `ml-ulex` is not supported"),
        ("Group is parser.sml", "parser.sml:1:15", "add `$/ml-yacc-lib.cm`"),
        ("Group is limit.sml", "limit.sml:1:15", "add `$/smlnj-lib.cm`"),
        ("Group is mlton.sml", "mlton.sml:1:15", "no CM library exports it"),
        ("Group is\n#error not here\n", "all.cm:2:1", "error: not here"),
        ("Group is\n#if 1 div 0 > 1\n#endif", "all.cm:2:7", "divides by zero"),
        ("Group is\n#if 1 <\n#endif", "all.cm:2:8", "found the end of the line"),
        ("Group is\n#if true\na.sml", "all.cm:3:6", "expected `#endif`"),
    ] {
        let project = Project::with(&[
            ("all.cm", description),
            ("a.sml", "structure A = B"),
            ("b.sml", "structure B = A"),
            ("again.sml", "structure A = List"),
            ("parser.sml", "structure P = LrParser"),
            ("limit.sml", "structure T = TimeLimit"),
            ("mlton.sml", "structure M = MLton"),
        ]);
        let ran = project.run("flintc check all.cm");
        let is_named = ran.stderr.contains(place) && ran.stderr.contains(message);
        let errors = ran.stderr.lines().filter(|line| line.starts_with("error")).count();
        assert!(ran.status == 1 && is_named && errors == 1, "{description}\n{}", ran.stderr);
    }
}
