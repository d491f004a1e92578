//! The reference interpreter, and the constant evaluation that it shares with the folder.

use flint_ir::{
    CapturingHost, Ending, Evaluation, IntWidth, Interpreter, Literal, Primitive, SystemHost,
    TypeId, evaluate, interpret, parse,
};

#[track_caller]
fn ending(source: &str) -> String {
    interpret(&parse(source).expect("the input should parse")).ending.to_string()
}

/// Each line is `TERM  ==>  RESULT`.
#[track_caller]
fn gives(table: &str) {
    for (term, expected) in table.lines().filter_map(|line| line.split_once("==>")) {
        let actual = ending(term);
        assert_eq!(actual.strip_prefix("returned ").unwrap_or(&actual), expected.trim(), "{term}");
    }
}

#[test]
fn integers_at_their_edges() {
    gives(
        "add(127i8, 1i8)                      ==> -128i8
         add_checked(127i8, 1i8)              ==> raised Overflow
         mul_checked(-9223372036854775808, -1) ==> raised Overflow
         abs_checked(-32768i16)               ==> raised Overflow
         return div(-7, 2), mod(-7, 2), quot(-7, 2), rem(-7, 2), mod(7, -2) ==> -4, 1, -3, -1, -1
         div(-128i8, -1i8)                    ==> raised Overflow
         mod(-9223372036854775808, -1)        ==> 0
         urem(1, 0)                           ==> raised Div
         return udiv(-1i8, 2i8), ult(1i8, -1i8) ==> 127i8, true
         return shl(1i8, 8), shr(-1i8, 1), shr(-1, -1), sar(-2i32, 99) ==> 0i8, 127i8, 0, -1i32
         return sext[int8, int](-1i8), zext[int8, int](-1i8), zext[int, int8](257) ==> -1, 255, 1i8
         convert_checked[int, int8](128)      ==> raised Overflow",
    );
}

#[test]
fn big_integers() {
    gives(
        r#"return intinf.div(-7n, 2n), intinf.mod(-7n, 2n), intinf.rem(-7n, 2n) ==> -4n, 1n, -1n
           return intinf.sar(-5n, 1), intinf.sar(-5n, -1), intinf.and(-2n, 7n) ==> -3n, -1n, 6n
           return intinf.low_bits(-18446744073709551617n), intinf.bit_length(-8n) ==> -1, 4
           intinf.to_int(intinf.from_word(-1))  ==> raised Overflow
           return intinf.to_string(-255n, 16), intinf.from_string("fF", 16) ==> "~FF", 255n
           intinf.from_string("1_0", 10) ==> `intinf.from_string` is undefined: the text is not a row of digits"#,
    );
}

#[test]
fn reals() {
    gives(
        r#"return real.truncate(-2.9), real.truncate(1e19) ==> -2, -9223372036854775808
           return real.digits(-0.1r32, 0, 0), real.digits(0.125, 1, 1), real.digits(2.5, 2, 0) ==> "1e-1", "1.2e-1", "2"
           vector.length(real.digits(1.0, 2, 70000)) ==> 70002
           return real.parse[real32]("12.5e-1"), real.to_bits(real.neg(0.0r32)) ==> 1.25r32, 2147483648
           foreign pure "powf"[fn(real32, real32) -> real32](2.0r32, 3.0r32) ==> 8.0r32
           foreign pure "ldexp"[fn(real, int32) -> real](1e300, -2070i32) ==> 5e-324"#,
    );
}

#[test]
fn rounding_follows_the_mode() {
    gives(
        "do real.set_rounding(1)  return real.div(1.0, 10.0), real.sub(1.0, 1.0) ==> 0.09999999999999999, -0.0
         do real.set_rounding(2)  return real.add(1.0, 1e-300), real.mul(1e-200, 1e-200) ==> 1.0000000000000002, 5e-324
         do real.set_rounding(3)  return real.mul(-1e200, 1e200), real.sqrt(2.0) ==> -1.7976931348623157e308, 1.414213562373095
         do real.set_rounding(2)  return real.from_int[real32](16777217), real.div(1.0, -3.0) ==> 16777218.0r32, -0.3333333333333333
         do real.set_rounding(3)  return real.convert[real, real32](0.1), real.div(1.0, 0.0) ==> 0.099999994r32, 0x7ff0000000000000r64",
    );
}

#[test]
fn sequences_and_state() {
    gives(
        r#"let a = array.new(3, 1)  do array.set(a, 0, 7)  do array.copy(a, 1, a, 0, 2)  a ==> array(7, 7, 1)
           tfn make[a] = fn(x: a) => array.freeze(array.new(2, x))  equal(make[int8](#"a"), "aa") ==> true
           let b = array.new(4, 0i8)  do bytes.store(b, 1, 0x0102i16)  bytes.load[int32](b, 0) ==> 66048i32
           return string.compare("a", "\xff"), equal(ref.new(1), ref.new(1)) ==> -1, false
           array.new(-1, 0)     ==> raised Size
           vector.get("ab", 2)  ==> raised Subscript"#,
    );
}

#[test]
fn undefined_behaviour_stops_the_run() {
    gives(
        r#"unreachable ==> control reached `unreachable`
           vector.get_unchecked("", 0) ==> `vector.get_unchecked` is undefined: the index is out of bounds
           array.get(array.allocate[int](1), 0) ==> `array.get` is undefined: the element was never written
           let a = array.new(1, 0)  let v = array.freeze(a)  array.set(a, 0, 1) ==> `array.set` is undefined: the array has been frozen
           foreign "fork"[fn() -> int32]() ==> the interpreter cannot call the C function `fork`
           foreign "sin"[fn(real) -> int](1.0) ==> the interpreter cannot call the C function `sin`
           pointer.load[int](0) ==> the interpreter cannot run `pointer.load`
           add[int](1, 2.0) ==> operand 2 has the wrong type"#,
    );
}

#[test]
fn closures_capture_through_groups_and_abstractions() {
    let source = "
        fn outer(base: int) =
          tfn pair[a] =
            fn even(n: int, x: a) -> (int, a) = if eq(n, 0) then return base, x else odd(sub(n, 1), x)
            and odd(n: int, x: a) -> (int, a) = fn again() = even(n, x)  again()
            return even, odd
          let even, odd = pair[string]
          return odd
        let run = outer(40)
        run(5, \"x\")";
    assert_eq!(ending(source), "returned 40, \"x\"");
}

#[test]
fn handlers_end_with_their_bodies_and_tags_are_generative() {
    let source = r#"
        fn fresh() = tag.new[int]("E")
        let first, second = fresh(), fresh()
        fn fail(n: int) -> int = raise exn.make(second, n)
        fn quiet() = try fresh() handle e => unreachable
        try
          let _ = quiet()
          let _ = try 1 handle e => unreachable
          fail(7)
        handle e => switch e { first(n) => -1 | second(n) => n | _ => 0 }"#;
    assert_eq!(ending(source), "returned 7");
}

#[test]
fn deep_recursion_and_long_lists_need_no_native_stack() {
    let source = "
        data list = nil | cons(ref list)
        fn depth(n: int) -> int = if eq(n, 0) then 0 else add(depth(sub(n, 1)), 1)
        fn build(n: int, tail: list) -> list =
          if eq(n, 0) then tail else build(sub(n, 1), cons(ref.new(tail)))
        let long = build(1000000, nil)
        depth(10000000)";
    assert_eq!(ending(source), "returned 10000000");
}

#[test]
fn a_continuation_returns_again_with_its_handlers_and_its_own_variables() {
    let source = "
        fn zero() = 0
        let count, first = ref.new(0), ref.new(zero)
        fn capture() -> (exn, int) =
          try
            let k = control.capture()
            do ref.set(count, add(ref.get(count), 1))
            return k, div(6, sub(3, ref.get(count)))
          handle e => return e, -1
        let k, n = capture()
        fn get() = n
        if eq(n, -1) then
          let earlier = ref.get(first)
          return earlier(), n
        else
          do if eq(n, 3) then ref.set(first, get) else return
          do control.resume(k)
          unreachable";
    assert_eq!(ending(source), "returned 3, -1");
}

#[test]
fn a_weak_pointer_holds_what_the_rest_of_the_run_can_reach() {
    let start = "let r = ref.new(1)  let w = weak.new(r)  fn collect() -> () = sys.collect()";
    for (rest, holds) in [
        ("do collect()", 0),
        ("do collect()  do weak.touch(r)", 1),
        ("fn f() -> () = weak.touch(r)  do collect()  do f()", 1),
        ("fn f() -> () = do weak.touch(r)  do collect()  return  do f()", 0),
        ("do try collect() handle e => weak.touch(r)", 1),
        ("do if eq(0, 0) then collect() else weak.touch(r)", 0),
    ] {
        let source = format!("{start}  {rest}  weak.holds(w)");
        assert_eq!(ending(&source), format!("returned {holds}"), "{rest}");
    }
    gives(
        "weak.holds(weak.new(1)) ==> 0
         let w = weak.new(ref.new(1))  fn wait() -> int = if eq(weak.holds(w), 0) then 7 else wait()  wait() ==> 7
         do control.abandon()  1 ==> a return follows `control.abandon`
         control.catch(2) ==> the interpreter cannot run `control.catch`",
    );
}

#[test]
fn fuel_ends_a_loop() {
    let program = parse("fn spin() -> () = spin()  spin()").unwrap();
    let outcome = Interpreter::new(&program).with_fuel(1000).capture(CapturingHost::default());
    assert_eq!(outcome.ending, Ending::OutOfFuel);
}

#[test]
fn buffers_are_written_however_the_program_ends() {
    let start = "let b = sys.buffer_open(1, 8)  do bytes.store(b, 0, sys.read(0, b, 8, 8))";
    let notice = "let n = sys.buffer_open(-1, 8)  do bytes.store(n, 0, 1)  sys.exit(0)";
    for (end, stdout, stderr, status) in [
        ("sys.exit(259)", "echo", "", 3),
        ("div(1, 0)", "echo", "unhandled exception: Div\n", 1),
        ("sys.buffer_close(b)", "", "", 0),
        (notice, "echo", "\0", 1),
    ] {
        let mut host = CapturingHost::default();
        host.stdin.extend(b"echo");
        let outcome = Interpreter::new(&parse(&format!("{start} {end}")).unwrap()).capture(host);
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (stdout.as_bytes(), stderr.as_bytes()));
        assert_eq!(outcome.exit_status(), status);
    }
}

#[test]
fn the_system_host_reads_files() {
    let source = r#"
        let file, bytes = sys.open("Cargo.toml", 0, 0), array.allocate[int8](9)
        let count = sys.read(file, bytes, 0, 9)
        let missing = sys.error_message(neg(sys.open("no such file", 0, 0)))
        return array.freeze(bytes), sys.close(file), sys.close(file), missing, sys.arguments()"#;
    let ending = Interpreter::new(&parse(source).unwrap()).run(&mut SystemHost::new(["p", "x"]));
    let expected = r#"returned "[package]", 0, -9, "No such file or directory", "p\x00x\x00""#;
    assert_eq!(ending.to_string(), expected);
}

#[test]
fn evaluation_declines_what_is_huge_or_not_constant() {
    let (one, int) = (Literal::IntInf(1.into()), |value| Literal::Int(IntWidth::W64, value));
    let shift = |count| evaluate(Primitive::BigShiftLeft, &[], &[&one, &int(count)]);
    assert_eq!(shift(4), Evaluation::Value(Literal::IntInf(16.into())));
    assert_eq!(shift(1 << 40), Evaluation::NotConstant);
    assert_eq!(evaluate(Primitive::RefNew, &[TypeId::INT], &[&int(1)]), Evaluation::NotConstant);
    assert_eq!(evaluate(Primitive::SystemExit, &[], &[&int(1)]), Evaluation::NotConstant);
    assert_eq!(evaluate(Primitive::SystemArguments, &[], &[]), Evaluation::NotConstant);
}
