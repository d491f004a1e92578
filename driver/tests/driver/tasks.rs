//! Programs that fork: their options, their failures, and the C that they call.

use crate::Project;

/// `stolen work` has another worker run `work`, while the first waits in a loop.
const STOLEN: &str = "fun stolen work =
  let
    val started = ref 0
    fun wait () = if MLton.Parallel.compareAndSwap started (0, 0) = 0 then wait () else ()
  in
    #2 (ForkJoin.par (wait, fn () => (ignore (MLton.Parallel.fetchAndAdd started 1); work ())))
  end\n";

fn built(options: &str, source: &str) -> Project {
    let project = Project::with(&[("a.sml", &format!("{STOLEN}{source}")), ("a.c", C)]);
    project.output(&format!("flintc --verify --default-ann 'allowFFI true' a.sml {options}"));
    project
}

#[test]
fn the_workers_are_those_asked_for_or_else_the_cores_allowed() {
    let project = built(
        "",
        r#"val _ = ForkJoin.par (fn () => (), fn () => ())
           val () = app print (Int.toString MLton.Parallel.numberOfProcessors :: CommandLine.arguments ())"#,
    );
    assert_eq!(project.output("./a @mpl procs 5 set-affinity -- x"), "5x");
    assert_eq!(project.output("FLINT_RUNTIME='procs 256' ./a"), "256");
    let first_core = "$(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)";
    assert_eq!(project.output(&format!("taskset -c {first_core} ./a")), "1");
    for count in ["0", "257", "1.5", "many"] {
        let command = format!("./a @mpl procs {count} --");
        project.assert_fails(&command, 1, "`procs` needs a number from 1 to 256");
    }
}

#[test]
fn failures_in_a_stolen_task_say_where_it_was() {
    let project = built(
        "",
        r#"fun deep n : int = 1 + deep (n + 1) div 2
fun grow list : int = if null (hd list) then length list else grow (List.tabulate (99, fn i => i) :: list)
fun fail () : int = valOf (Int.fromString (CommandLine.name ()))
val () = TextIO.output (TextIO.stdOut, "before")
val n = stolen (fn () =>
  case CommandLine.arguments () of ["stack"] => 1 + deep 0 | ["heap"] => 1 + grow [[1]] | _ => 1 + fail ())"#,
    );
    for (argument, message, place) in [
        ("stack", "stack overflow", "in deep"),
        ("heap", "out of memory", "in grow"),
        ("raise", "unhandled exception: Option", "a.sml:10:21 in fail"),
    ] {
        let options = "procs 2 max-stack 8m max-heap 20m";
        let ran = project.run(&format!("timeout 60 ./a @mpl {options} -- {argument}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (1, "before"), "{ran:#?}");
        assert!(ran.stderr.starts_with(message) && ran.stderr.contains(place), "{ran:#?}");
    }
}

#[test]
fn stacks_that_overflow_together_are_reported_once() {
    let project = built(
        "",
        "fun deep n : int = 1 + deep (n + 1) div 2
         val () = ForkJoin.parfor 1 (0, 8) (fn i => print (Int.toString (deep i)))",
    );
    let ran = project.run("timeout 60 ./a @mpl procs 4 force-steals max-stack 30m --");
    assert_eq!((ran.status, ran.stderr.matches("stack overflow").count()), (1, 1), "{ran:#?}");
}

#[test]
fn an_exit_waits_for_a_task_that_is_writing_to_a_slow_reader() {
    let project = built(
        "",
        r#"val () = print "0\n1\n"
           fun lines i : unit = (TextIO.output (TextIO.stdOut, Int.toString i ^ "\n"); lines (i + 1))
           fun leave () = (OS.Process.sleep (Time.fromMilliseconds 50); OS.Process.exit OS.Process.success)
           val ((), ()) = ForkJoin.par (fn () => lines 2, leave)"#,
    );
    let printed = project.output("timeout 60 ./a @mpl procs 2 -- | (sleep 1; cat)");
    assert!(printed.starts_with("0\n1\n"));
    assert!(printed.lines().zip(0..).all(|(line, number)| line.parse() == Ok(number)));
}

const C: &str = "
#include <stdatomic.h>
static atomic_int stage;
int stage_now(void) { return stage; }
void let_go(void) { stage = 2; }
double mix(long a, double x, long b, long c, long d, long e, long f, long g, long *cell, long *array) {
    array[0] = a;
    for (stage = 1; stage != 2;) {}
    *cell += g;
    array[1] = b + c + d + e + f;
    return x * 2;
}";

#[test]
fn a_long_call_of_c_keeps_its_arguments_while_others_collect() {
    let source = r#"
val mix = _import "mix" : int * real * int * int * int * int * int * int * int ref * int array -> real;
fun collect () =
  if (_import "stage_now" : unit -> Int32.int;) () = 0 then collect ()
  else (MLton.GC.collect (); MLton.GC.collect (); (_import "let_go" : unit -> unit;) ())
fun call () =
  let
    val (cell, array) = (ref 30, Array.array (3, 9))
    val x = #1 (ForkJoin.par (fn () => mix (1, 0.25, 2, 3, 4, 5, 6, 7, cell, array), collect))
  in
    app (fn n => print (Int.toString n ^ " ")) (!cell :: Array.foldr op:: [] array);
    print (Real.toString x)
  end
val () = stolen call"#;
    for options in ["a.c", "a.c -O0 --runtime stress"] {
        let printed = built(options, source).output("timeout 60 ./a @mpl procs 3 --");
        assert_eq!(printed, "37 1 20 9 0.5");
    }
}

#[test]
fn what_needs_one_stack_is_refused_by_name() {
    for (source, feature) in [
        ("MLton.Thread.switch (fn t => MLton.Thread.prepare (t, ()))", "threads"),
        ("ignore (MLton.Finalizable.new 1)", "signal handlers or finalizers"),
        ("MLton.Signal.Mask.block MLton.Signal.Mask.all", "a mask of blocked signals"),
        (r#"_export "f" : (int -> int) -> unit; (fn n => n)"#, "functions that C calls"),
        (r#"print ((_import "f" : unit -> string;) ())"#, "an object that C returns"),
    ] {
        let source = format!("val _ = ForkJoin.par (fn () => 1, fn () => 2)\nval () = {source}");
        let ran =
            Project::with(&[("a.sml", &source)]).run("flintc --default-ann 'allowFFI true' a.sml");
        let message = format!("a program that forks tasks cannot have {feature}\n --> a.sml:2:");
        assert!(ran.status == 1 && ran.stderr.contains(&message), "{ran:#?}");
    }
}

#[test]
fn a_signal_can_be_ignored_and_a_basis_file_names_the_libraries() {
    let project = Project::with(&[
        (
            "a.mlb",
            "$(SML_LIB)/basis/basis.mlb $(SML_LIB)/basis/mlton.mlb $(SML_LIB)/basis/fork-join.mlb
             $(SML_LIB)/basis/mpl.mlb a.sml",
        ),
        (
            "a.sml",
            "val () = MLton.Signal.setHandler (Posix.Signal.pipe, MLton.Signal.Handler.ignore)
             val () = print (IntInf.toString (ForkJoin.reducem op+ (MPL.GC.numCCs ()) (0, 5) IntInf.fromInt))",
        ),
    ]);
    assert_eq!(project.output("flintc run a.mlb"), "10");
}

#[test]
fn a_profile_has_the_time_and_the_allocation_of_every_worker() {
    let source =
        "(*@noinline*) fun spin (0, x) = x | spin (n, x) = spin (n - 1, (x * 7 + n) mod 1001)
        (*@noinline*) fun build n = 0 :: List.tabulate (n, fn i => i)
        fun work () = spin (40000000, length (build 100000))
        val n = if MLton.Parallel.numberOfProcessors > 1 then stolen work else work ()
        val () = print (Int.toString n)";
    let project = Project::with(&[("a.sml", &format!("{STOLEN}{source}"))]);
    for (measure, function) in [("", " spin "), ("--allocation", " build ")] {
        let ran =
            project.run(&format!("timeout 100 flintc profile {measure} --runtime 'procs 2' a.sml"));
        assert!(ran.status == 0 && ran.stderr.contains(function), "{ran:#?}");
    }
}
