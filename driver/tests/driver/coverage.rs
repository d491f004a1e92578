//! `flintc coverage`. Each snapshot is a program with the counts of its lines, functions and branches.

use std::collections::BTreeMap;
use std::fmt::Write;

use insta::assert_snapshot;

use crate::Project;

/// The counts, which must not depend on how hard the compiler has optimised.
#[track_caller]
fn annotated(program: &str) -> String {
    let program = program.trim_start_matches('\n');
    let project = Project::with(&[("a.sml", program)]);
    let [lcov, unoptimised] = ["--verify", "-O0"].map(|option| {
        project
            .output(&format!("flintc coverage {option} --runtime 'max-stack 1m' a.sml >&2; cat lcov.info && rm lcov.info"))
    });
    assert_eq!(lcov, unoptimised);

    let (mut counts, mut notes, mut defined) = (BTreeMap::new(), BTreeMap::<_, String>::new(), 0);
    for (kind, fields) in lcov.lines().filter_map(|line| line.split_once(':')) {
        let number = |text: &str| text.parse::<usize>().unwrap();
        match (kind, &fields.split(',').collect::<Vec<_>>()[..]) {
            ("DA", &[line, count]) => _ = counts.insert(number(line), count),
            ("FN", &[line, _]) => defined = number(line),
            ("FNDA", &[calls, name]) => {
                _ = write!(notes.entry(defined).or_default(), "  {name}: {calls}")
            }
            ("BRDA", &[line, _, branch, taken]) => {
                let separator = if branch == "0" { "  " } else { "/" };
                _ = write!(notes.entry(number(line)).or_default(), "{separator}{taken}");
            }
            _ => {}
        }
    }
    let line = |(number, text): (usize, &str)| {
        let note = notes.get(&number).map(|note| format!("   #{note}")).unwrap_or_default();
        format!(
            "{:<6}|{}{note}\n",
            counts.get(&number).unwrap_or(&"."),
            text.strip_prefix("        ").unwrap_or(text)
        )
    };
    (1..).zip(program.lines()).map(line).collect()
}

#[test]
fn every_kind_of_choice_has_its_branches() {
    assert_snapshot!(annotated(r#"
        fun sign n =
          if n < 0 then ~1
          else if n = 0 then 0
          else 1
        fun size [] = 0
          | size (_ :: rest) = 1 + size rest
        fun between n = n > 0 andalso n < 3 orelse n = 9
        val n = ref 0
        val () = while !n < 5 do
          (n := !n + 1;
           ignore (between (!n)))
        val _ = case map sign [~4, 5, 6] of [] => 0 | all => size all"#), @"
    3     |fun sign n =   #  sign: 3
    3     |  if n < 0 then ~1   #  1/2
    2     |  else if n = 0 then 0   #  0/2
    2     |  else 1
    1     |fun size [] = 0   #  size: 4  1/3
    3     |  | size (_ :: rest) = 1 + size rest
    5     |fun between n = n > 0 andalso n < 3 orelse n = 9   #  between: 5  5/0  3/2
    1     |val n = ref 0
    1     |val () = while !n < 5 do   #  5/1
    5     |  (n := !n + 1;
    5     |   ignore (between (!n)))
    1     |val _ = case map sign [~4, 5, 6] of [] => 0 | all => size all   #  0/1
    ");
}

#[test]
fn code_that_never_runs_is_listed_even_if_it_is_never_compiled() {
    assert_snapshot!(annotated(r#"
        fun unused x =
          if x then 1 else 2
        val alsoUnused = fn x =>
          x
        val empty = []
        functor Never (val n : int) = struct
          val twice = 2 * n
          fun add 0 = n
            | add m = m + n
        end
        functor Twice (val n : int) = struct
          val nothing = NONE
          fun get () = n
        end
        structure A = Twice (val n = 1) structure B = Twice (val n = 2)
        val _ = A.get () + B.get ()
        val _ = app
          (fn () => print "no")
          []"#), @r#"
    0     |fun unused x =   #  unused: 0
    0     |  if x then 1 else 2   #  -/-
    0     |val alsoUnused = fn x =>   #  alsoUnused: 0
    0     |  x
    .     |val empty = []
    .     |functor Never (val n : int) = struct
    0     |  val twice = 2 * n
    0     |  fun add 0 = n   #  add: 0  -/-
    0     |    | add m = m + n
    .     |end
    .     |functor Twice (val n : int) = struct
    .     |  val nothing = NONE
    2     |  fun get () = n   #  get: 2
    .     |end
    1     |structure A = Twice (val n = 1) structure B = Twice (val n = 2)
    1     |val _ = A.get () + B.get ()
    1     |val _ = app
    0     |  (fn () => print "no")
    1     |  []
    "#);
}

#[test]
fn exceptions_and_continuations_do_not_spoil_counts() {
    assert_snapshot!(annotated(r#"
        fun check n =
          (if n > 1 then raise Domain else ();
           n)
        fun try n =
          (check n > 0 andalso
           true)
          handle Domain => false
               | Div => true
        val _ = map try [0, 1, 2, 3]
        val again : unit MLton.Cont.t option ref = ref NONE
        val rounds = ref 0
        val () = MLton.Cont.callcc (fn k => again := SOME k)
        val () = rounds := !rounds + 1
        val () = if !rounds < 3 then MLton.Cont.throw (valOf (!again), ()) else raise Empty
        val () = print "never""#), @r#"
    4     |fun check n =   #  check: 4
    4     |  (if n > 1 then raise Domain else ();   #  2/2
    2     |   n)
    4     |fun try n =   #  try: 4
    4     |  (check n > 0 andalso   #  1/1
    1     |   true)
    2     |  handle Domain => false   #  2/0
    0     |       | Div => true
    1     |val _ = map try [0, 1, 2, 3]
    1     |val again : unit MLton.Cont.t option ref = ref NONE
    1     |val rounds = ref 0
    1     |val () = MLton.Cont.callcc (fn k => again := SOME k)
    3     |val () = rounds := !rounds + 1
    3     |val () = if !rounds < 3 then MLton.Cont.throw (valOf (!again), ()) else raise Empty   #  2/1
    0     |val () = print "never"
    "#);
}

#[test]
fn processes_that_run_at_once_lose_no_counts_and_tail_calls_stay() {
    assert_snapshot!(annotated(r#"
        fun loop n = n = 0 orelse
          loop (n - 1)
        val child = Posix.Process.fork ()
        val _ = loop 4000000
        val () = if isSome child then ignore (Posix.Process.wait ()) else ()"#), @"
    8000002|fun loop n = n = 0 orelse   #  loop: 8000002  8000000/2
    8000000|  loop (n - 1)
    1     |val child = Posix.Process.fork ()
    2     |val _ = loop 4000000
    2     |val () = if isSome child then ignore (Posix.Process.wait ()) else ()   #  1/1
    ");
}

#[test]
fn the_table_and_the_tracefile_cover_each_file() {
    let project = Project::with(&[
        ("a.sml", "\u{FEFF}fun f 0 = 1\r\n  | f n = n\r\nfun f n =\r\n  n\r\n"),
        ("b.sml", "val () = OS.Process.exit OS.Process.failure\nval x = 1\n"),
    ]);
    let ran = project.run("flintc coverage a.sml b.sml -o out.info");
    assert_eq!(ran.status, 1);
    assert_snapshot!(ran.stderr + &project.output("tr '\\n' ' ' < out.info | sed 's/ TN/\\nTN/'"), @"
         lines    branches   functions  file   never run
     0.0% of 4   0.0% of 2   0.0% of 2  a.sml  1-4
    50.0% of 2           -           -  b.sml  2
    16.6% of 6   0.0% of 2   0.0% of 2  (all)
    wrote out.info
    TN: SF:a.sml FN:1,f FNDA:0,f FN:3,f (2) FNDA:0,f (2) FNF:2 FNH:0 BRDA:1,0,0,- BRDA:1,0,1,- BRF:2 BRH:0 DA:1,0 DA:2,0 DA:3,0 DA:4,0 LF:4 LH:0 end_of_record
    TN: SF:b.sml FNF:0 FNH:0 BRF:0 BRH:0 DA:1,1 DA:2,0 LF:2 LH:1 end_of_record
    ");
}

#[test]
fn the_applications_of_a_functor_share_a_count_and_a_name_but_not_a_profile() {
    let text = "functor F () = struct val kept : int array list ref = ref []
  fun fill n = if n = 0 then () else (kept := Array.array (100, n) :: !kept; fill (n - 1)) end
structure A = F () and B = F ()
val () = (A.fill 30; B.fill 20; print (Int.toString (Array.sub (hd (!A.kept @ !B.kept), 1))))";
    let project = Project::with(&[("a.sml", text)]);
    assert!(project.output("flintc coverage a.sml && cat lcov.info").contains("FNDA:52,fill\n"));
    let table = project.run("flintc profile --allocation a.sml").stderr;
    assert!(table.contains(" A.fill ") && table.contains(" B.fill "), "{table}");
    project.assert_fails("flintc coverage a.sml -o a.html", 2, "genhtml");
    assert_eq!(project.run("flintc profile a.sml -o missing/a.html").stdout, "");
}
