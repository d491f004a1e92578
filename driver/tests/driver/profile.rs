//! `flintc profile`. A program that is timed works until it has used so much processor time, so the
//! number of samples does not depend on the machine or its load.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use crate::{HELLO, Project, Ran};

/// `repeat work` does the work again and again for a fifth of a second, and `Hot.spin` is some work.
const WORK: &str = "\
structure Hot = struct
  fun spin (0, sum) = sum
    | spin (n, sum) = spin (n - 1, (sum * 31 + n) mod 1000003)
end
val sink = ref 0
fun repeat work =
  let val timer = Timer.startCPUTimer ()
      fun again () =
        if Time.toMilliseconds (#usr (Timer.checkCPUTimer timer)) < 200 then (work (); again ()) else ()
  in again () end
fun busy () = repeat (fn () => sink := Hot.spin (200000, !sink))
";

#[derive(Debug)]
struct Row {
    own: f64,
    total: f64,
    name: String,
    place: String,
    amount: String,
}

struct Table(Vec<Row>);

impl Table {
    fn of(text: &str) -> Self {
        let row = |line: &str| {
            let (own, rest) = line.split_once('%')?;
            let (total, rest) = rest.split_once('%')?;
            let (name, rest) = rest.trim().split_once("  ")?;
            let rest = rest.trim();
            let (place, amount) =
                rest.split_once(' ').filter(|_| rest.contains(':')).unwrap_or(("", rest));
            let [name, place, amount] = [name, place, amount.trim()].map(String::from);
            Some(Row {
                own: own.trim().parse().ok()?,
                total: total.trim().parse().ok()?,
                name,
                place,
                amount,
            })
        };
        Self(text.lines().filter_map(row).collect())
    }

    /// The first row with this name or place.
    #[track_caller]
    fn row(&self, key: &str) -> &Row {
        let row = self.0.iter().find(|row| row.name == key || row.place == key);
        row.unwrap_or_else(|| panic!("no row for {key} in {:#?}", self.0))
    }

    /// Most of the program's weight, apart from the collector's, is the row's own, or else its `total`.
    #[track_caller]
    fn assert_dominates(&self, key: &str, share: fn(&Row) -> f64) {
        let collector = self.0.iter().find(|row| row.name == "(garbage collector)");
        let rest = 100.0 - collector.map_or(0.0, |row| row.own);
        assert!(share(self.row(key)) > 0.6 * rest, "{key} in {:#?}", self.0);
    }
}

fn own(row: &Row) -> f64 {
    row.own
}

fn total(row: &Row) -> f64 {
    row.total
}

fn project(program: &str) -> Project {
    Project::with(&[("work.sml", WORK), ("a.sml", program)])
}

#[track_caller]
fn profile(program: &str, options: &str) -> (Ran, Table) {
    let ran = project(program).run(&format!("flintc profile work.sml a.sml {options}"));
    let table = Table::of(&ran.stderr);
    assert!(!table.0.is_empty(), "{ran:#?}");
    (ran, table)
}

#[test]
fn the_table_has_shares_names_and_places_and_the_program_keeps_its_streams_and_status() {
    let program = "fun main () = (busy (); print (valOf (TextIO.inputLine TextIO.stdIn)))
        val () = (main (); app print (CommandLine.arguments ()); Posix.Process.exit 0w7)";
    let ran = project(program).run("echo in | flintc profile work.sml a.sml -- --lines");
    assert_eq!((ran.status, &*ran.stdout), (7, "in\n--lines"));
    let table = Table::of(&ran.stderr);
    assert_eq!((&*table.0[0].name, &*table.0[0].place), ("Hot.spin", "work.sml:2"));
    table.assert_dominates("main", total);
    assert!(table.row("main").own < 20.0 && table.row("(garbage collector)").own < 20.0);
}

#[test]
fn the_basis_is_charged_to_its_caller_even_from_the_top_of_a_deep_stack() {
    let program = "fun power n = sink := IntInf.log2 (IntInf.pow (3, n + !sink mod 2))
        fun down 0 = (power 100000; 0) | down n = (if n mod 3 = 0 then 1 + down (n - 1) else down (n - 1) div 2)
        fun main () = (repeat (fn () => sink := down 100000); print \"\")
        val () = main ()";
    let (ran, table) = profile(program, "");
    assert!(!ran.stderr.contains("<basis>"), "{ran:#?}");
    table.assert_dominates("down", total);
    table.assert_dominates("main", total);
    assert!(table.row("power").own > 10.0);

    let (_, table) = profile(program, "--show-basis --lines");
    assert!(table.0[0].place.starts_with("<basis>/") || table.0[0].place == "a.sml:2");
    assert!(table.0.iter().any(|row| row.place.starts_with("<basis>/") && row.own > 10.0));
}

#[test]
fn time_in_c_and_in_callbacks_goes_to_the_callers() {
    let c = "#include <math.h>\nextern long back(long);\n\
        long grind(long a, long b, long c, long d, long e, long f, long n) {\n\
          volatile double sum[64] = {0};\n\
          for (long i = 0; i < n; i++) sum[i % 64] += sin(i + a + b + c + d + e + f);\n\
          return sum[1]; }\n\
        long forth(long n) { return back(n) + 1; }\n";
    let direct = r#"val grind = _import "grind" pure : int * int * int * int * int * int * int -> int;
        fun native () = sink := grind (1, 2, 3, 4, 5, !sink mod 7, 50000)
        val () = _export "back" : (int -> int) -> unit; (fn n => n)
        fun main () = (repeat native; print (Int.toString (!sink)))
        val () = main ()"#;
    let nested = r#"val () = _export "back" : (int -> int) -> unit; (fn n => Hot.spin (n, !sink))
        fun outer () = sink := (_import "forth" reentrant : int -> int;) 200000
        val () = repeat outer"#;
    let project =
        Project::with(&[("work.sml", WORK), ("c.c", c), ("a.sml", direct), ("b.sml", nested)]);
    let table = Table::of(
        &project.run("flintc profile --default-ann 'allowFFI true' work.sml a.sml c.c -lm").stderr,
    );
    table.assert_dominates("native", own);
    table.assert_dominates("main", total);
    let table = Table::of(
        &project.run("flintc profile --default-ann 'allowFFI true' work.sml b.sml c.c -lm").stderr,
    );
    table.assert_dominates("Hot.spin", own);
    table.assert_dominates("outer", total);
}

#[test]
fn the_programs_own_signals_timers_and_sleeps_are_undisturbed() {
    let program = r#"open MLton
        val ticks = ref 0
        val tick = Time.fromMilliseconds 10
        val () = Signal.setHandler (Signal.prof, Signal.Handler.simple (fn () => ticks := !ticks + 1))
        val () = Itimer.set (Itimer.Prof, {interval = tick, value = tick})
        val () = repeat (fn () => sink := length (List.tabulate (1000, fn n => n)))
        val () = Itimer.set (Itimer.Prof, {interval = Time.zeroTime, value = Time.zeroTime})
        val () = Signal.setHandler (Signal.prof, Signal.Handler.ignore)
        val () = Signal.Mask.block Signal.Mask.all
        val () = busy ()
        fun nap _ = (sink := Hot.spin (100000, !sink); (_import "usleep" : Int32.int -> Int32.int;) 1000)
        val naps = List.tabulate (100, nap)
        val () = print (Bool.toString (!ticks > 0 andalso List.all (fn result => result = 0) naps))"#;
    let (ran, table) = profile(program, "--default-ann 'allowFFI true'");
    assert_eq!(ran.stdout, "true");
    assert!(table.row("busy").total > 15.0);
}

#[test]
fn c_may_cancel_a_thread_and_take_the_last_signal() {
    let c = "#include <pthread.h>\n#include <signal.h>\n#include <unistd.h>\n\
        static void *idle(void *unused) { for (;;) pause(); }\n\
        void meddle(void) { pthread_t thread; signal(SIGRTMAX, SIG_IGN);\n\
          pthread_create(&thread, 0, idle, 0); pthread_cancel(thread); pthread_join(thread, 0); }\n";
    let program = r#"val () = (_import "meddle" : unit -> unit;) () val () = busy ()"#;
    let project = Project::with(&[("work.sml", WORK), ("c.c", c), ("a.sml", program)]);
    let ran = project.run("flintc profile --default-ann 'allowFFI true' work.sml a.sml c.c");
    Table::of(&ran.stderr).assert_dominates("Hot.spin", own);
}

#[test]
fn a_signal_for_the_group_or_for_the_command_comes_once() {
    let project = project(
        r#"open Posix.Process
        val count = ref 0
        val () = MLton.Signal.setHandler (Posix.Signal.usr1, MLton.Signal.Handler.simple (fn () => count := !count + 1))
        fun nap () = OS.Process.sleep (Time.fromMilliseconds 200)
        fun send target =
          let val earlier = !count fun wait n = if n > 0 andalso !count = earlier then (nap (); wait (n - 1)) else ()
          in kill (target, Posix.Signal.usr1); wait 50; nap (); nap (); print (Int.toString (!count)) end
        val () = app send [K_PROC (Posix.ProcEnv.getppid ()), K_SAME_GROUP, K_SAME_GROUP]"#,
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_flintc"));
    command.args(["profile", "a.sml"]).current_dir(project.path("")).process_group(0);
    assert_eq!(command.output().unwrap().stdout, b"123");
}

#[test]
fn frames_in_the_heap_and_forked_children_are_seen() {
    let program = "fun capture () = MLton.Cont.callcc (fn k => (sink := Hot.spin (200000, !sink); MLton.Cont.throw (k, ())))
        fun child 0 = (repeat capture; 0) | child n = child (n - 1) + 1
        val () = case Posix.Process.fork () of
            NONE => sink := child (3 + !sink)
          | SOME _ => ignore (Posix.Process.wait ())";
    let (_, table) = profile(program, "");
    table.assert_dominates("Hot.spin", own);
    table.assert_dominates("child", total);
}

#[test]
fn each_thread_has_its_own_callers() {
    let program = "open MLton.Thread
        fun worker back = (busy (); switch (fn _ => prepare (back, ())))
        fun main () = (switch (fn back => prepare (new worker, back)); print \"back\")
        val () = main ()";
    let (ran, table) = profile(program, "");
    assert_eq!(ran.stdout, "back");
    table.assert_dominates("worker", total);
    assert!(table.0.iter().all(|row| row.name != "main" || row.total < 20.0));
}

#[test]
fn a_program_that_fails_or_is_killed_has_its_profile() {
    for (ending, status) in [
        ("raise Fail \"no\"", "1"),
        ("let fun deep n : int = 1 + deep (n + 1) div 2 in sink := deep 0 end", "1"),
        ("Posix.Process.execp (\"false\", [\"false\"])", "1"),
        (
            "Posix.Process.kill (Posix.Process.K_PROC (Posix.ProcEnv.getpid ()), Posix.Signal.kill)",
            "137",
        ),
    ] {
        let program = format!("val () = busy () val () = {ending}");
        let (ran, table) = profile(&program, "--runtime 'max-stack 4m'; echo $?");
        assert_eq!(ran.stdout.trim(), status, "{ran:#?}");
        table.assert_dominates("Hot.spin", own);
    }
}

#[test]
fn an_interrupt_ends_the_program_and_then_the_command_after_its_report() {
    let project = project(
        r#"val () = (busy (); print "ready\n"; TextIO.flushOut TextIO.stdOut)
        val () = while true do busy ()"#,
    );
    for (send, signal) in
        [(kill_process as fn(_, _) -> _, Signal::TERM), (kill_process_group, Signal::INT)]
    {
        // A test that runs in the background of a shell inherits an order to ignore interrupts.
        let mut command = Command::new("env");
        command.args([
            "--default-signal",
            env!("CARGO_BIN_EXE_flintc"),
            "profile",
            "work.sml",
            "a.sml",
        ]);
        command.current_dir(project.path("")).process_group(0);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        send(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(signal.as_raw()));
        Table::of(&String::from_utf8_lossy(&output.stderr)).assert_dominates("Hot.spin", own);
    }
}

/// Line 3 allocates three times what line 4 does, in the same function, and line 5 one large array.
const ALLOCATING: &str = "datatype chain = End | Small of int * chain | Wide of int * int * int * int * int * int * int * chain
fun grow (0, chain) = chain | grow (n, chain) = grow (n - 1,
  if n mod 2 = 0 then Wide (n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, chain)
  else Small (n, chain))
val table = Array.array (count, 0)
fun sum (End, all) = all | sum (Small (n, rest), all) = sum (rest, all + n)
  | sum (Wide (a, b, c, d, e, f, g, rest), all) = sum (rest, all + a + b + c + d + e + f + g)
val () = Array.update (table, !sink, sum (grow (count + !sink, End), 0))
val () = print (Int.toString (Array.foldl op+ 0 table))";

#[test]
fn allocation_is_exact_when_small_and_close_when_large() {
    let with_count = |count: u32| {
        format!(
            "val count = {count} val () = sink := length (CommandLine.arguments ()) {ALLOCATING}"
        )
    };
    let (ran, table) = profile(&with_count(512), "--allocation");
    assert_eq!(ran.stdout, "531456");
    let amounts = ["a.sml:3", "a.sml:4", "a.sml:5"].map(|place| &*table.row(place).amount);
    assert_eq!(amounts, ["18.0 KB", "6.0 KB", "4.0 KB"]);
    let (stressed, _) = profile(&with_count(512), "--allocation --runtime stress");
    assert_eq!(stressed.stderr, ran.stderr);

    let (_, table) = profile(&with_count(1 << 20), "--allocation");
    assert_eq!(table.row("a.sml:5").amount, "8.0 MB");
    for (place, megabytes) in [("a.sml:3", 36.0), ("a.sml:4", 12.0)] {
        assert!((table.row(place).own - 100.0 * megabytes / 56.0).abs() < 1.0, "{:#?}", table.0);
    }
}

#[test]
fn live_data_is_what_was_alive_at_the_peak_and_not_what_was_allocated_most_or_last() {
    let program = "fun churn n = sink := !sink + Array.length (Array.array (500 + !sink mod 2, n))
        fun keep n = (churn n; Word8Array.array (240, Word8.fromInt n))
        fun phase () = sink := foldl (fn (a, n) => n + Word8Array.length a) 0 (List.tabulate (20000, keep))
        val () = phase ()
        val late = List.tabulate (1000, Int.toString)
        val () = (MLton.GC.collect (); print (List.last late))";
    let (ran, table) = profile(program, "--live --disable-pass fuse");
    assert_eq!(ran.stdout, "999");
    let kept = &table.0[0];
    assert_eq!((&*kept.name, &*kept.place), ("keep", "a.sml:2"));
    // There are 4.9 MB of arrays, and the peak is found to within a quarter.
    assert!(
        (3.6..5.1).contains(&kept.amount.trim_end_matches(" MB").parse::<f64>().unwrap()),
        "{kept:?}"
    );
    assert!(
        table.0.iter().all(|row| row.place != "a.sml:5" && (row.name != "churn" || row.own < 1.0))
    );
}

#[test]
fn folded_stacks_and_speedscope_have_the_same_stacks() {
    let project = project(&format!(
        "val count = 512 val () = sink := length (CommandLine.arguments ()) {ALLOCATING}"
    ));
    project.output("flintc profile --allocation work.sml a.sml -o a.folded -o a.json");
    let folded = project.output("cat a.folded");
    assert!(folded.lines().any(|line| line == "(top level);grow 24576"), "{folded}");

    let file: Value = serde_json::from_str(&project.output("cat a.json")).unwrap();
    let (frames, profile) = (&file["shared"]["frames"], &file["profiles"][0]);
    let stacks =
        profile["samples"].as_array().unwrap().iter().zip(0..).map(|(stack, at): (_, usize)| {
            let name =
                |frame: &Value| frames[frame.as_u64().unwrap() as usize]["name"].as_str().unwrap();
            let names: Vec<_> = stack.as_array().unwrap().iter().map(name).collect();
            format!("{} {}\n", names.join(";"), profile["weights"][at])
        });
    assert_eq!(stacks.collect::<String>(), folded);
    assert_eq!(profile["unit"], "bytes");
}

#[test]
fn mltons_flags_make_an_executable_that_leaves_its_profile_in_a_file() {
    let project = project("val () = (OS.FileSys.chDir \"/\"; busy (); raise Fail \"no\")");
    let ran = project
        .run("cat work.sml a.sml > b.sml && flintc mlton -profile time b.sml && rm *.sml && ./b");
    assert_eq!(ran.stderr.matches("`flintc profile mlmon.out`").count(), 2, "{ran:#?}");
    Table::of(&project.run("flintc profile mlmon.out").stderr).assert_dominates("Hot.spin", own);
    project.assert_fails("flintc profile --live mlmon.out", 1, "records processor time");
    project.assert_fails("flintc profile mlmon.out -O0 --static", 2, "no executable is made");
    project.assert_fails("head -c -8 mlmon.out > cut && flintc profile cut", 1, "cut short");

    let project = Project::with(&[(
        "a.sml",
        "val () = print (implode (List.tabulate (90000, fn _ => #\"a\")))",
    )]);
    let ran = project.run("flintc mlton -profile alloc a.sml && ./a && flintc profile mlmon.out");
    Table::of(&ran.stderr).assert_dominates("a.sml:1", own);
    project.output("flintc mlton -profile count a.sml && ./a && flintc coverage mlmon.out");
    assert!(project.output("cat lcov.info").contains("DA:1,90000\n"));
}

#[test]
fn mistakes_are_refused_before_the_program_runs() {
    let project = Project::with(&[("a.sml", HELLO), ("b.html", HELLO), ("c.flint", "return")]);
    for (arguments, status, words) in [
        ("profile a.sml -o a.svg", 2, ".html, .folded or .json"),
        ("profile a.sml --live --allocation", 2, "cannot be used with"),
        ("profile b.html -o b.html", 1, "would replace the source"),
        ("coverage a.sml -o a.sml", 1, "would replace the source"),
        ("coverage c.flint", 1, "coverage needs SML"),
    ] {
        let ran = project.run(&format!("flintc {arguments}"));
        assert!(
            ran.status == status && ran.stderr.contains(words) && ran.stdout.is_empty(),
            "{ran:#?}"
        );
    }
}
