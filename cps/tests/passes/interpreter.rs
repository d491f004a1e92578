//! What the interpreter computes, and each way in which it finds a program undefined.

use flint_cps::{interpret, parse, reduce};
use flint_ir::{CapturingHost, Interpreter};

/// How `main` ends, if this is its code.
#[track_caller]
fn ending(code: &str) -> String {
    let text = format!("static @text = \"abc\"\nstatic @slot = slot i64\nchunk main()\n{code}");
    let program = parse(&text.replace("; ", "\n")).unwrap_or_else(|error| panic!("{error}"));
    Interpreter::new(&program)
        .with_fuel(1 << 20)
        .capture(CapturingHost::default())
        .ending
        .to_string()
}

#[test]
fn what_native_code_leaves_undefined_is_stuck() {
    const PAIR: &str = "p: word = allocate {0: #1, 8: 7}";
    const CELL: &str = "c: word = allocate mutable {0: #1}";
    const INTS: &str = "a: word = sequence i64[2]";
    const PLAIN: &str = "r: i64 = region.begin(); a: word = sequence i64[2] in r; region.end(r)";
    const TOTAL: &str = "c: word = allocate mutable {0: #1}; r: i64 = region.begin_total(); \
        s: i64 = region.begin_total(); p: word = allocate {0: 7}; store [c], p barrier; region.end_total(r)";
    for (setting, code, complaint) in [
        (PLAIN, "n: i64 = select [a]", "a load uses an object that has outlived its region"),
        (PLAIN, "sequence.fill(a)", "an object that has outlived its region is taken for"),
        (TOTAL, "n: i64 = select [p]", "a load uses an object that has outlived its region"),
        (TOTAL, "sys.collect(); q: word = load [c]", "a collection reaches an object that has"),
        (TOTAL, "region.end_total(s)", "ends twice, or after an older one"),
        (PAIR, "x: i64 = select [p + 16]", "load of an i64 is out of bounds, at offset 16"),
        (PAIR, "x: i64 = select [p]", "the immediate #1 is taken for an i64"),
        (PAIR, "x: f64 = select [p + 8]", "the i64 7 is taken for an f64"),
        (PAIR, "x: i32 = select [p + 8]", "the i64 7 is taken for an i32"),
        (PAIR, "store [p + 8], 1", "changes what is immutable"),
        (PAIR, "x: i64 = cast p", "a record of 16 bytes is taken for an immediate"),
        (PAIR, "q: word = sibling p + 8", "no closure lies 8 bytes from"),
        (PAIR, "n: i64 = intinf.bit_length(p)", "is taken for a big integer"),
        (PAIR, "n: i64 = string.compare(p, @text)", "is taken for a sequence of bytes"),
        (PAIR, "n: i64 = weak.holds(p)", "is taken for a weak pointer"),
        (PAIR, "control.resume(p)", "is taken for a continuation"),
        (PAIR, "call ?() with p to k; k:", "is taken for a closure"),
        (PAIR, "raise p; function f()", "it has no tag with a name"),
        (CELL, "store [c], c", "stored with no barrier"),
        (CELL, "store [c], 3", "the i64 3 is stored in place of a word"),
        (CELL, "x: word = select [c]; store [c], #3", "what a `select` has read"),
        (INTS, "x: i64 = load [a + 8]", "memory that was never written is taken for an i64"),
        (INTS, "store [a + 2 * 8 + 8], 0", "store of an i64 is out of bounds"),
        (INTS, "store [a + -2 * 8 + 8], 0", "store of an i64 is out of bounds"),
        (INTS, "store [a + 12], 0", "store of an i64 is out of bounds"),
        (INTS, "store [a], 9", "changes what is immutable"),
        (INTS, "array.copy(a, 1, a, 0, 2)", "the index is out of bounds"),
        (INTS, "array.copy(a, 0, @text, 0, 1)", "an i8 is copied over an i64"),
        ("", "x: i32 = select [@text + 8]", "out of bounds"),
        ("", "store [@text + 8], 0i8", "changes what is immutable"),
        ("", "x: i64 = select [#1]", "from the immediate #1"),
        ("", "x: word = cast 2", "the i64 2 is taken for an immediate"),
        ("", "x: i64 length = sub(0, 1)", "the i64 -1 is said to be a length"),
        ("", "a: word = sequence i8[-1]", "is no length of a sequence"),
        ("", "a: word = sequence word[2147483647]", "more memory than the interpreter allows"),
        ("", "x: i8 = shl(1i8, 8)", "the count is 8"),
        ("", "x: i64 = quot(1, 0)", "nothing has checked for `Div`"),
        ("", "x: i64 = rem(1, -1)", "the divisor is -1"),
        ("", "switch bits 3 {1: k}; k:", "a switch has no case for the i64 3"),
        ("", "switch pointer_tag #1 {1: k}; k:", "a switch needs a tag"),
        ("", "control.abandon()", "a return follows `control.abandon`"),
        ("", "x: i64 = foreign \"getpid\"()", "cannot call the C function `getpid`"),
        ("", "x: i64 = c.address(@text)", "cannot run `c.address`"),
    ] {
        let ending = ending(&format!("{setting}; {code}; return ()"));
        assert!(ending.contains(complaint), "`{code}` ends with: {ending}");
    }
}

#[test]
fn an_unknown_call_must_suit_its_callee() {
    let call = |rest: &str| {
        let callee = "function f(n: i64) -> i64; return (n)";
        ending(&format!("c: word = allocate {{0: &f}}; call {rest}; return (); {callee}"))
    };
    assert_eq!(call("?(1) with c to k; k(x: i64):"), "returned");
    assert!(call("?() with c to k; k(x: i64):").contains("0 values in place of 1"));
    assert!(call("?(#1) with c to k; k(x: i64):").contains("#1 is taken for an i64"));
    assert!(call("?(1) with c to k; k(x: word):").contains("1 is taken for a word"));
}

#[test]
fn every_kind_of_loop_runs_out_of_fuel() {
    for code in [
        "jump k; k:; jump k",
        "tail f(); function f(); tail f()",
        "k: word = control.capture(); control.resume(k); unreachable",
    ] {
        assert_eq!(ending(code), "ran out of fuel", "{code}");
    }
}

#[test]
fn a_continuation_brings_back_variables_and_not_memory() {
    let code = "jump start(10); start(n: i64):; k: word = control.capture()
        seen: i64 = load [@slot]; total: i64 = add(seen, n); store [@slot], total
        if total < 30 then again else done
        again:; call f(k) to never; never:; unreachable
        done:; sys.exit(total); unreachable
        function f(k: word); n: i64 = add(1, 1); control.resume(k); unreachable";
    assert_eq!(ending(code), "exited with status 30");
}

#[test]
fn a_slot_keeps_its_value_only_while_code_can_read_it() {
    let holds = |rest: &str| {
        let text = format!(
            "static @slot = slot word; chunk main(); cell: word = allocate mutable {{0: 1}}
             store [@slot], cell barrier; weak: word = weak.new(cell); sys.collect()
             holds: i64 = weak.holds(weak); {rest}; sys.exit(holds); unreachable
             function reader(); cell: word = load [@slot]; return ()"
        );
        interpret(&parse(&text.replace("; ", "\n")).unwrap()).exit_status()
    };
    assert_eq!([holds(""), holds("call reader() to k; k:"), holds("weak.touch(cell)")], [0, 1, 1]);
}

#[test]
fn reduction_offers_only_well_formed_programs_and_gets_small() {
    let source = "
        fn count(n: int, f: fn(int) -> int) -> int = if le(n, 0) then f(0) else
          let r = ref.new(n)
          fn g(x: int) = f(add(x, ref.get(r)))
          count(sub(n, 1), g)
        fn last(x: int) = div(100, sub(x, 10))
        let _ = count(4, last)
        return";
    let program = flint_cps::convert(&flint_ir::parse(source).unwrap(), &mut <_>::default());
    let reduced = reduce(program.unwrap(), |candidate| {
        flint_cps::check(candidate).unwrap();
        let run = Interpreter::new(candidate).with_fuel(1000);
        run.capture(CapturingHost::default()).ending.to_string() == "raised Div"
    });
    assert_eq!(reduced.size(), 1, "{reduced}");
}
