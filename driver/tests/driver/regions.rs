//! What regions do for a running program.

use crate::Project;

/// The number after a heading of `gc-summary`.
#[track_caller]
fn figure(summary: &str, heading: &str) -> u64 {
    let rest = summary.split_once(&format!("{heading}: ")).expect(summary).1;
    rest[..rest.find([',', '\n']).expect(summary)].parse().expect(summary)
}

fn collections(summary: &str) -> u64 {
    figure(summary, "minor collections") + figure(summary, "major collections")
}

const PRELUDE: &str = "
    val zero = length (CommandLine.arguments ())
    fun repeat (n, f) = let fun go (0, s) = s | go (i, s) = go (i - 1, s + f i) in print (Int.toString (go (n, 0)) ^ \"\\n\") end
    fun upTo (0, list) = list | upTo (i, list) = upTo (i - 1, i :: list)
";

/// The summaries of a run with regions and of one without, which print the same.
#[track_caller]
fn summaries(source: &str, options: &str) -> [String; 2] {
    let project = Project::with(&[("p.sml", &format!("{PRELUDE}{source}"))]);
    project.output("flintc p.sml --verify -o yes && flintc p.sml --disable-pass=regions -o not");
    let runs =
        ["yes", "not"].map(|name| project.run(&format!("./{name} @MLton gc-summary {options} --")));
    assert_eq!((runs[0].status, &runs[0].stdout), (0, &runs[1].stdout), "{runs:?}");
    runs.map(|run| run.stderr)
}

#[test]
fn temporaries_of_each_kind_need_few_collections() {
    let source = "
        exception Found of int
        fun search (table, i) = if i = 9 then raise Found (Array.sub (table, i)) else search (table, i + 1) + search (table, i + 2)
        fun lookUp i = if zero > 0 then lookUp i + lookUp i else search (Array.array (50000, i), 0)
        val line = CharVector.tabulate (100000, fn i => chr (i mod 100))
        fun rows i = let val t = Array.tabulate (100, fn _ => Array.array (300, i)) in Array.sub (Array.sub (t, i mod 100), 7) end
        val () = repeat (500, fn i => lookUp i handle Found n => n)
        val () = repeat (500, fn i => ord (String.sub (String.concat [line, Int.toString i, line], 100000)))
        val () = repeat (500, fn i => List.nth (rev (upTo (8000 + i, [])), i))
        val () = repeat (500, rows)";
    let [with, without] = summaries(source, "nursery 1m");
    assert!(collections(&with) < 10 && collections(&without) > 400, "{with}{without}");
    assert_eq!(figure(&with, "bytes allocated"), figure(&without, "bytes allocated"));
    assert!(figure(&with, "bytes freed by regions") > figure(&with, "bytes allocated") / 10 * 9);
}

/// Each level of the recursion has a dead array under a live one, and each loop makes garbage for long.
#[test]
fn a_region_keeps_nothing_from_the_collector() {
    let source = "
        fun deep 0 = 0
          | deep n =
              let val dead = Array.array (100000, n) val live = Array.array (200 + zero, Array.sub (dead, n))
              in deep (n - 1) + Array.sub (live, n mod 200) end
        fun churn (0, list) = length list
          | churn (n, list) = churn (n - 1, List.take (rev (upTo (10000, list)), 10))
        val () = repeat (2, fn i => deep (300 + i) + churn (1000, upTo (10 + i, [])))";
    let [with, _] = summaries(source, "max-heap 16m");
    assert!(figure(&with, "most bytes live") < 4 << 20, "{with}");
}

#[test]
fn a_region_counts_towards_the_limit_of_the_heap() {
    let source = "fun deep n : int = let val a = Array.array (100000, n) in deep (n + 1) + Array.sub (a, n) end
        val _ = deep 0";
    let project = Project::with(&[("p.sml", source)]);
    assert!(project.run("flintc p.sml --remarks=regions").stderr.contains("goes in a region"));
    project.assert_fails("./p @MLton max-heap 32m --", 1, "out of memory");
}

#[test]
fn a_place_has_one_verdict() {
    let source = r#"val () = print (Int.toString (length (CommandLine.arguments ())) ^ "\n")"#;
    let remarks = Project::with(&[("p.sml", source)]).run("flintc p.sml --remarks=regions").stderr;
    assert_eq!(remarks.matches("p.sml:1:17: regions: ").count(), 1, "{remarks}");
}

#[test]
fn a_program_that_forks_has_none() {
    let source = "fun work n = Array.sub (Array.array (100000 + n, n), n)
        val zero = length (CommandLine.arguments ())
        val () = if op + (ForkJoin.par (fn () => work zero, fn () => work 1)) = 1 then () else raise Domain";
    let remarks = Project::with(&[("p.sml", source)]).run("flintc p.sml --remarks=regions").stderr;
    assert!(remarks.contains("no regions: ") && !remarks.contains("goes in"), "{remarks}");
}

#[test]
fn a_backtrace_passes_through_regions() {
    let source = format!(
        "{PRELUDE}fun find (list, n) : int = if n = 0 then raise Empty else hd list + find (tl list, n - 1)
        fun work n = if zero > 0 then work n + work n else 1 + find (upTo (20000, []), n)
        val () = repeat (3, fn n => work n handle Div => 0)"
    );
    let project = Project::with(&[("p.sml", &source)]);
    project.output("flintc p.sml -o yes && flintc p.sml --disable-pass=regions -o not");
    let [with, without] = ["./yes", "./not"].map(|command| project.run(command).stderr);
    assert!(with.contains("in work") && with == without, "{with}{without}");
}
