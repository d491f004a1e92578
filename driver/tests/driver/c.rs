//! Linking with C. Rust needs `cc` too, so it is there wherever these tests run.

use crate::Project;

const FLINTC: &str = "flintc --default-ann 'allowFFI true'";

const PROGRAM: &str = r#"
    val (_, setBase) = _symbol "base" alloc : (unit -> Int32.int) * (Int32.int -> unit);
    val () = (_export "scale" : (Word8.word * real -> real) -> unit;) (fn (n, x) => real (Word8.toInt n) * x)
    val () = setBase 7
    val () = print (Real.toString ((_import "total" reentrant : Word8.word -> real;) 0w200) ^ "\n")"#;

const LIBRARY: &str = r#"
    #include "exports.h"
    PRIVATE Real64 total(Word8 n) { return base + scale(n, 0.5) + scale(1, 0.25); }"#;

fn project() -> Project {
    Project::with(&[("p.sml", PROGRAM), ("total.c", LIBRARY)])
}

#[test]
fn a_c_file_becomes_part_of_the_executable_and_calls_back() {
    let project = project();
    let script = format!("{FLINTC} --export-header exports.h p.sml total.c && rm total.c && ./p");
    assert_eq!(project.output(&script), "107.25\n");
    let header = project.output("cat exports.h");
    assert!(header.contains("extern Int32 base;\nReal64 scale(Word8, Real64);\n"), "{header}");
}

#[test]
fn a_shared_library_needs_no_c_compiler() {
    let project = project();
    project.output(&format!(
        "{FLINTC} check --export-header exports.h p.sml && mkdir lib && cc -shared -fPIC total.c -o lib/libtotal.so.3"
    ));
    assert_eq!(project.output(&format!("CC=none {FLINTC} run -L lib -l total p.sml")), "107.25\n");
    let as_mlton = "flintc mlton -default-ann 'allowFFI true' -link-opt '-L lib -ltotal -lm' p.sml";
    assert_eq!(project.output(&format!("{as_mlton} && cd lib && ../p")), "107.25\n");
    project.assert_fails("rm -r lib; ./p", 127, "libtotal.so.3: cannot open");
}

#[test]
fn what_is_missing_is_named() {
    let project = project();
    project.assert_fails(&format!("{FLINTC} -l absent p.sml"), 1, "-labsent");
    project.assert_fails(&format!("{FLINTC} run p.sml"), 1, "no C symbol `total`");
    project.assert_fails(
        &format!("CC=none {FLINTC} p.sml total.c"),
        1,
        "`total.c` needs a C compiler",
    );
}

#[test]
fn a_symbol_that_only_c_uses_is_missed_when_compiling() {
    let program = r#"val () = print "started" val () = (_import "f" : unit -> unit;) ()"#;
    let library = "void absent(void); void f(void) { absent(); }";
    let project = Project::with(&[("p.sml", program), ("f.c", library)]);
    project.assert_fails(&format!("{FLINTC} p.sml f.c"), 1, "absent");
}

#[test]
fn the_programs_own_symbols_come_before_the_c_librarys() {
    let program = r#"
        val () = (_export "nice" : (Int32.int -> Int32.int) -> unit;) (fn n => n + 100)
        val () = app (fn n => print (Int32.toString n ^ " "))
          [ (_import "rand" : unit -> Int32.int;) (), (_import "both" : unit -> Int32.int;) ()
          , (_import "getuid" : unit -> Int32.int;) () ]"#;
    let own = "int nice(int); int rand(void) { return 4; } int both(void) { return nice(rand()); }";
    let shared = "int getuid(void) { return -5; } int rand(void) { return 6; }";
    let project = Project::with(&[("p.sml", program), ("own.c", own), ("shared.c", shared)]);
    project.output("cc -shared -fPIC shared.c -o libshared.so");
    assert_eq!(project.output(&format!("{FLINTC} run -L . -l shared p.sml own.c")), "4 104 ~5 ");
}

#[test]
fn a_callback_that_returns_out_of_turn_ends_the_program() {
    let program = r#"
        open MLton.Thread
        val call = _import "back" : unit -> unit;
        val define = _export "back" : (unit -> unit) -> unit;
        val () = define (fn () => switch (fn first =>
          (define (fn () => switch (fn _ => prepare (first, ()))); prepare (new call, ()))))
        val () = call ()"#;
    let project = Project::with(&[("p.sml", program)]);
    project.assert_fails(&format!("{FLINTC} run p.sml"), 1, "returned out of turn");
}

#[test]
fn a_second_return_is_noticed_in_another_callback_at_the_same_depth() {
    let program = r#"
        val call = _import "back" : unit -> unit;
        val saved : unit MLton.Cont.t option ref = ref NONE
        val () = (_export "back" : (unit -> unit) -> unit;) (fn () =>
          case !saved of
            NONE => MLton.Cont.callcc (fn k => saved := SOME k)
          | SOME k => MLton.Cont.throw (k, ()))
        val () = app call [(), ()]"#;
    let project = Project::with(&[("p.sml", program)]);
    project.assert_fails(&format!("{FLINTC} run p.sml"), 1, "a call from C that was over");
}

#[test]
fn an_overflow_in_callbacks_is_reported_despite_a_handler_for_faults() {
    let program = r#"
        val () = MLton.Signal.setHandler (Posix.Signal.segv, MLton.Signal.Handler.simple ignore)
        val call = _import "back" : int -> int;
        val () = (_export "back" : (int -> int) -> unit;) (fn n => 1 + call n)
        val _ = call 0"#;
    let script = format!("{FLINTC} p.sml && timeout 60 ./p @MLton max-stack 1m --");
    Project::with(&[("p.sml", program)]).assert_fails(&script, 1, "all 1024 KB of the stack");
}

#[test]
fn a_type_that_cannot_cross_is_refused_where_it_is_declared() {
    for (declaration, words) in [
        (r#"(_import "f" : int list -> unit;) []"#, "`_import` has a type that cannot cross"),
        (
            r#"_export "f" : (unit -> IntInf.int) -> unit;"#,
            "`_export` has a type that cannot cross",
        ),
        (r#"(_import "f" : unit -> Int31.int;) ()"#, "cannot cross to C, `Int31.int`"),
        (
            r#"(_export "f" : (int -> int) -> unit;, _export "f" : (real -> int) -> unit;)"#,
            "`f` is defined for C with two types",
        ),
        (r#"_export "f" : int -> unit;"#, "must be a function type"),
        (r#"_symbol "v" : (unit -> int) * (real -> unit);"#, "needs a type `(unit -> t)"),
        (r#"_import * : string -> int -> int;"#, "needs `MLton.Pointer.t`"),
        (r#"_import "f" alloc : int -> int;"#, "has no attribute `alloc`"),
    ] {
        let project = Project::with(&[("p.sml", &format!("\nval x = {declaration}"))]);
        project.assert_fails(&format!("{FLINTC} p.sml"), 1, words);
        project.assert_fails("flintc check --default-ann 'allowFFI true' p.sml", 1, "p.sml:2:");
    }
}
