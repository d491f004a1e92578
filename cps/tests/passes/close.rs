use flint_cps::{Close, Globalize, Sweep};
use insta::assert_snapshot;

use crate::{compile, run};

#[test]
fn a_function_that_never_escapes_takes_arguments_and_a_group_shares_a_block() {
    let source = "
        noinline fn outer(n: int, x: real) -> fn(int) -> int =
          noinline fn scale(y: real) = real.mul(x, y)
          let _ = scale(2.0)
          noinline fn ping(i: int) -> int = let _ = keep(pong) return n
          and noinline pong(i: int) -> int = ping(i)
          and noinline keep(f: fn(int) -> int) -> int = return 0
          return ping
        let _ = outer(1, 2.0)
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    ; `scale` never escapes, and takes what it captures as arguments: 1
    ; `ping` has a closure of 32 bytes: it escapes
    ; `pong` has a closure of 32 bytes: it escapes
    chunk top_level()
        call outer(1, 2.0f64) to k1
      k1(t: word):
        jump k2(t)
      k2(_: word):
        return ()

    function outer(n: i64, x: f64) -> word
        call scale(2.0f64, x) to k1
      k1(t: f64):
        jump k2(t)
      k2(_: f64):
        ping: word = allocate {0: &ping, 8: ^2, 16: &pong, 24: n}
        pong: word = sibling ping + 16
        return (ping)

    function scale(y: f64, x: f64) -> f64
        result: f64 = real.mul(x, y)
        return (result)

    function ping(i: i64) -> i64 closure t
        n: i64 = select [t + 24]
        pong: word = sibling t + 16
        call keep(pong) to k1
      k1(t.2: i64):
        jump k2(t.2)
      k2(_: i64):
        return (n)

    function pong(i: i64) -> i64 closure t
        ping: word = sibling t - 16
        tail ping(i) with ping

    function keep(f: word) -> i64
        return (0)
    ");
}

#[test]
fn constants_are_static_and_other_top_level_values_get_slots() {
    let source = "
        noinline fn read() = sys.arguments()
        let text = read()
        let origin = {0, 0.0}
        noinline fn size() = add(vector.length(text), origin.0)
        let n = size()
        noinline fn finish() = sys.close(n)
        let _ = finish()
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    ; `text` gets a static slot for as long as code that can still run reads it
    ; `n` gets a static slot for good: it is small
    static @origin = {0: 0, 8: 0.0f64}
    static @text = slot word
    static @n = slot i64

    chunk top_level()
        call read() to k1
      k1(t: word):
        jump k2(t)
      k2(text: word):
        store [@text], text barrier
        call size() to k3
      k3(t.2: i64):
        jump k4(t.2)
      k4(n: i64):
        store [@n], n
        call finish() to k5
      k5(t.3: i64):
        jump k6(t.3)
      k6(_: i64):
        return ()

    function read() -> word
        result: word = sys.arguments()
        return (result)

    function size() -> i64
        text: word = select [@text]
        t: i64 = select [text]
        t.2: i64 = select [@origin]
        result: i64 = add(t, t.2)
        return (result)

    function finish() -> i64
        n: i64 = select [@n]
        result: i64 = sys.close(n)
        return (result)
    ");
}

#[test]
fn a_function_in_a_handler_that_cannot_run_is_dropped() {
    let source = "
        let n: int = try return -1 handle e =>
          let x = real.mul(8.9, 7.4)
          noinline fn f() = fn g() = x  return g
          return 0
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    chunk top_level()
        jump k1
      k1:
        jump k2(-1)
      k2(n: i64):
        return ()
    ");
}

#[test]
fn a_top_level_ref_is_static_whatever_it_starts_with() {
    let source = "
        let count = ref.new(sys.measure(0))
        noinline fn next() = do ref.set(count, add(ref.get(count), 1))  return
        do next()
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    static @count = mutable {0: 0}

    chunk top_level()
        t: i64 = sys.measure(0)
        store [@count], t
        tail next()

    function next()
        t: i64 = load [@count]
        t.2: i64 = add(t, 1)
        store [@count], t.2
        return ()
    ");
}

#[test]
fn a_binding_that_a_throw_can_run_again_gets_no_slot() {
    let source = "
        let before = sys.arguments()
        noinline fn mark() = control.capture()
        let _ = mark()
        let after = sys.arguments()
        noinline fn both() = return before, after
        let _, _ = both()
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    ; `before` gets a static slot for as long as code that can still run reads it
    ; `both` never escapes, and takes what it captures as arguments: 1
    static @before = slot word

    chunk top_level()
        before: word = sys.arguments()
        store [@before], before barrier
        call mark() to k1
      k1(t: word):
        jump k2(t)
      k2(_: word):
        after: word = sys.arguments()
        call both(after) to k3
      k3(t.2: word, t.3: word):
        jump k4(t.2, t.3)
      k4(_.2: word, _.3: word):
        return ()

    function mark() -> word
        result: word = control.capture()
        return (result)

    function both(after: word) -> word, word
        before: word = select [@before]
        return (before, after)
    ");
}

#[test]
fn a_ref_that_a_weak_pointer_may_watch_stays_in_the_heap() {
    let source = "
        let watched = ref.new(1)
        let private = ref.new(2)
        noinline fn watch() = do ref.set(private, 3)  weak.new(watched)
        let _ = watch()
        return";
    assert_snapshot!(compile(&[&Globalize, &Close, &Sweep], source), @"
    ; `watched` gets a static slot for as long as code that can still run reads it
    static @private = mutable {0: 2}
    static @watched = slot word

    chunk top_level()
        watched: word = allocate mutable {0: 1}
        store [@watched], watched barrier
        call watch() to k1
      k1(t: word):
        jump k2(t)
      k2(_: word):
        return ()

    function watch() -> word
        store [@private], 3
        watched: word = select [@watched]
        result: word = weak.new(watched)
        return (result)
    ");
}

#[test]
fn a_free_variable_may_have_two_names() {
    let source = "
        function outer(n: i64) -> i64
            inner: word = closure inner
            tail inner() with inner
        function inner() -> i64
            free one: i64 = n of outer
            free other: i64 = n of outer
            sum: i64 = add(one, other)
            return (sum)";
    let closed = run(&[&Close], source);
    assert!(closed.contains("function inner(one: i64)"), "{closed}");
    assert!(closed.contains("add(one, one)"), "{closed}");
}
