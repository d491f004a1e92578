//! Which chains `fuse` makes one loop of, and why not the others.

use flintc::lcontract::Fuse;
use flintc::testing::Law;
use insta::assert_snapshot;

use crate::Project;

/// Each line of the source, followed by the remarks on it.
fn remarks(source: &str) -> String {
    let project = Project::with(&[("a.sml", source)]);
    let ran = project.run("flintc opt a.sml --passes fuse --verify --remarks=fuse");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let annotate = |(line, number): (&str, u32)| {
        let own =
            ran.stderr.lines().filter(|remark| remark.starts_with(&format!("a.sml:{number}:")));
        let own = own.map(|remark| format!("  ; {}\n", remark.split_once("fuse: ").unwrap().1));
        format!("{}\n{}", line.trim(), own.collect::<String>())
    };
    source.lines().zip(1..).skip(1).map(annotate).collect()
}

#[test]
fn generated_chains_behave_the_same_once_fused() {
    Law::soundness(&Fuse).after("lower").on_generated_sml().with_cases(12).assert();
}

#[test]
fn a_chain_becomes_one_counted_loop() {
    let source = "fun sum n = foldl op+ 0 (map (fn x => x * x) (List.filter (fn x => x mod 3 = 0) (List.tabulate (n, fn i => i + 1))))
                  val _ = sum (sum (length (CommandLine.arguments ())))";
    let script = "flintc opt a.sml --passes fuse,lcontract | sed -n '/^  fn sum(/,/^    fused(/p'";
    assert_snapshot!(Project::with(&[("a.sml", source)]).output(script), @"");
}

#[test]
fn chains_are_seen_through_wrappers_and_library_aliases() {
    let source = "
        infix |> fun x |> f = f x  fun sum xs = foldl op+ 0 xs  fun count c = length o List.filter (fn d => d = c)
        val _ = fn xs => xs |> map ~ |> sum
        val _ = fn xs => (rev o map ~ o List.mapPartial Int.fromString) xs
        val _ = fn s => count #\"a\" (explode s)
        val _ = fn s => implode (List.filter Char.isAlpha (explode s))
        val _ = fn s => CharVector.exists Char.isDigit (String.map Char.toLower s)
        val _ = fn n => Word8Vector.foldli (fn (i, _, s) => i + s) 0 (Word8Vector.tabulate (n, Word8.fromInt))
        val _ = fn (xs, ys) => sum (xs @ ys) + sum (List.concat [xs, ys])";
    assert_snapshot!(remarks(source), @r#"
    infix |> fun x |> f = f x  fun sum xs = foldl op+ 0 xs  fun count c = length o List.filter (fn d => d = c)
    val _ = fn xs => xs |> map ~ |> sum
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn xs => (rev o map ~ o List.mapPartial Int.fromString) xs
      ; one loop does `List.mapPartial`, then `List.map`, then `List.rev`
    val _ = fn s => count #"a" (explode s)
      ; one loop does `String.explode`, then `List.filter`, then `List.length`
    val _ = fn s => implode (List.filter Char.isAlpha (explode s))
      ; one loop does `String.explode`, then `List.filter`, then `Vector.fromList`
    val _ = fn s => CharVector.exists Char.isDigit (String.map Char.toLower s)
      ; one loop does `Vector.map`, then `Vector.exists`
    val _ = fn n => Word8Vector.foldli (fn (i, _, s) => i + s) 0 (Word8Vector.tabulate (n, Word8.fromInt))
      ; one loop does `Vector.tabulate`, then `Vector.foldli`
    val _ = fn (xs, ys) => sum (xs @ ys) + sum (List.concat [xs, ys])
      ; one loop does `List.@`, then `List.foldl`
      ; one loop does `List.concat`, then `List.foldl`
    "#);
}

#[test]
fn remarks_say_what_could_tell() {
    let source = "
        val r = ref 0  fun gcd (a, b) = if b = 0 then a else gcd (b, a mod b)  fun fact 0 = 1 | fact n = n * fact (n - 1)
        val _ = fn xs => foldl op+ 0 (map fact xs)
        val _ = fn xs => foldl op+ 0 (map (fn x => gcd (x, 6)) xs)
        val _ = fn xs => foldl op+ 0 (map (fn x => 6 mod x) xs)
        val _ = fn xs => foldl gcd 0 (map (fn x => x + 1) xs)
        val _ = fn xs => foldl op+ 0 (List.concat (map (fn x => [6 mod x]) xs))
        val _ = fn xs => app (fn x => r := x) (map (fn x => x div 2) xs)
        val _ = fn xs => app (fn x => r := x) (map (fn x => x + 1) xs)
        val _ = fn xs => app (fn x => r := x) (map (fn _ => !r) xs)
        val _ = fn xs => let val ys = map (fn _ => !r) xs in r := 1; length ys end
        val _ = fn xs => let val ys = map not xs in (length ys, ys) end
        val _ = fn xs => let val ys = map not xs in fn () => length ys end
        val _ = fn xs => foldr (fn (x, _) => x) 0 (map (fn x => (r := x; x)) xs)
        val _ = fn xs => foldr (fn (x, _) => x) true (List.filter not xs)
        structure List = struct fun map _ xs = xs end  val _ = fn xs => length (List.map not xs)";
    assert_snapshot!(remarks(source), @"
    val r = ref 0  fun gcd (a, b) = if b = 0 then a else gcd (b, a mod b)  fun fact 0 = 1 | fact n = n * fact (n - 1)
    val _ = fn xs => foldl op+ 0 (map fact xs)
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn xs => foldl op+ 0 (map (fn x => gcd (x, 6)) xs)
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn xs => foldl op+ 0 (map (fn x => 6 mod x) xs)
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn xs => foldl gcd 0 (map (fn x => x + 1) xs)
      ; `List.foldl` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.foldl`, one may raise, and the other may not return
    val _ = fn xs => foldl op+ 0 (List.concat (map (fn x => [6 mod x]) xs))
      ; one loop does `List.concat`, then `List.foldl`
      ; `List.concat` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.foldl`, one may raise Div, and the other Overflow
    val _ = fn xs => app (fn x => r := x) (map (fn x => x div 2) xs)
      ; one loop does `List.map`, then `List.app`
    val _ = fn xs => app (fn x => r := x) (map (fn x => x + 1) xs)
      ; `List.app` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.app`, one may write, and the other may raise or not return
    val _ = fn xs => app (fn x => r := x) (map (fn _ => !r) xs)
      ; `List.app` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.app`, one may write what the other reads or writes
    val _ = fn xs => let val ys = map (fn _ => !r) xs in r := 1; length ys end
      ; `List.length` is not fused with the `List.map` before it: of the function given to `List.map` and the code that follows that, one may write what the other reads or writes
    val _ = fn xs => let val ys = map not xs in (length ys, ys) end
      ; `List.length` is not fused with the `List.map` before it: the sequence has another use
    val _ = fn xs => let val ys = map not xs in fn () => length ys end
      ; `List.length` is not fused with the `List.map` before it: the sequence is made outside this function or branch
    val _ = fn xs => foldr (fn (x, _) => x) 0 (map (fn x => (r := x; x)) xs)
      ; `List.foldr` is not fused with the `List.map` before it: the loop would run backwards, and of two calls by `List.map`, one may write what the other reads or writes
    val _ = fn xs => foldr (fn (x, _) => x) true (List.filter not xs)
      ; `List.foldr` is not fused with the `List.filter` before it: the loop would have to start from the end of the sequence
    structure List = struct fun map _ xs = xs end  val _ = fn xs => length (List.map not xs)
    ");
}

#[test]
fn nothing_large_is_kept_across_a_call_that_may_recurse() {
    let source = "
        val _ = fn (visit, names) => app visit (map size names)
        val _ = fn (visit, n) => app visit (List.tabulate (n, fn i => i mod 2))
        val _ = fn (visit, n, name) => app visit (List.tabulate (n, fn _ => size name))
        fun walk names = length (map (fn n => walk [Int.toString n]) (map size names))  val _ = walk";
    assert_snapshot!(remarks(source), @"
    val _ = fn (visit, names) => app visit (map size names)
      ; `List.app` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.app`, one may recurse while the other's data is kept alive
    val _ = fn (visit, n) => app visit (List.tabulate (n, fn i => i mod 2))
      ; one loop does `List.tabulate`, then `List.app`
    val _ = fn (visit, n, name) => app visit (List.tabulate (n, fn _ => size name))
      ; `List.app` is not fused with the `List.tabulate` before it: of the functions given to `List.tabulate` and `List.app`, one may recurse while the other's data is kept alive
    fun walk names = length (map (fn n => walk [Int.toString n]) (map size names))  val _ = walk
      ; one loop does `List.map`, then `List.length`
      ; `List.map` is not fused with the `List.map` before it: of the functions given to `List.map` and `List.map`, one may recurse while the other's data is kept alive
    ");
}

#[test]
fn nothing_large_is_kept_while_other_code_allocates() {
    let source = "
        val _ = fn xs => foldl Real.max 0.0 (map real xs)
        val _ = fn names => foldl Int.max 0 (map size names)
        val _ = fn names => foldl (fn (n, all) => n :: all) [] (map size names)
        val _ = fn xs => foldl (fn (x, all) => x :: all) [] (List.filter not xs)
        val _ = fn (xs, name) => foldl (fn (x, all) => x :: all) [] (List.filter (fn x => x < size name) xs)
        val _ = fn xs => let val ys = map not xs val r = ref 0 in (length ys, r) end
        val _ = fn xs => let val ys = List.filter not xs val r = ref 0 in (length ys, r) end";
    assert_snapshot!(remarks(source), @"
    val _ = fn xs => foldl Real.max 0.0 (map real xs)
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn names => foldl Int.max 0 (map size names)
      ; one loop does `List.map`, then `List.foldl`
    val _ = fn names => foldl (fn (n, all) => n :: all) [] (map size names)
      ; `List.foldl` is not fused with the `List.map` before it: what `List.map` reads would be kept alive while the function given to `List.foldl` allocates
    val _ = fn xs => foldl (fn (x, all) => x :: all) [] (List.filter not xs)
      ; one loop does `List.filter`, then `List.foldl`
    val _ = fn (xs, name) => foldl (fn (x, all) => x :: all) [] (List.filter (fn x => x < size name) xs)
      ; `List.foldl` is not fused with the `List.filter` before it: what `List.filter` reads would be kept alive while the function given to `List.foldl` allocates
    val _ = fn xs => let val ys = map not xs val r = ref 0 in (length ys, r) end
      ; one loop does `List.map`, then `List.length`
    val _ = fn xs => let val ys = List.filter not xs val r = ref 0 in (length ys, r) end
      ; `List.length` is not fused with the `List.filter` before it: what `List.filter` reads would be kept alive while the code that follows it allocates
    ");
}
