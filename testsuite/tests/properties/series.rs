//! Large programs of awkward kinds run correctly, and their code grows as their source does.

use flint_testsuite::series::SERIES;
use flintc::{Compiler, Input};

#[test]
fn ten_times_the_source_is_about_ten_times_the_code() {
    let build = |name, source: &str| {
        let input = Input::Text { name, text: source.as_bytes() };
        let lowered = Compiler::new().lower(input).unwrap().variables.len();
        let mut compiler = Compiler::new();
        compiler.strip = true;
        let executable = compiler.compile(input).unwrap();
        let run = executable.load().unwrap().command().output().unwrap();
        // The file is padded to whole pages.
        let code = executable.bytes().iter().filter(|&&byte| byte != 0).count();
        ([lowered, code], String::from_utf8(run.stdout).unwrap())
    };
    let (fixed, _) = build("empty", "");
    for series in SERIES {
        let [small, large] = [1, 10].map(|factor| {
            let (source, expected) = series.program(factor * (series.large / 100).max(10));
            let (sizes, printed) = build(series.name, &source);
            assert_eq!(printed, expected, "{}", series.name);
            [0, 1].map(|at| sizes[at] - fixed[at])
        });
        let is_linear = small.iter().zip(large).all(|(small, large)| large <= 13 * small);
        assert!(is_linear, "{}: {small:?}, then {large:?}", series.name);
    }
}

/// A site has at most 64 frames. Below that, the tables of a chain of inlined calls grow faster.
#[test]
fn twice_the_chain_of_inlined_calls_has_about_twice_the_tables() {
    let chain = SERIES.iter().find(|series| series.name == "mutual_recursion").unwrap();
    let [fixed, short, long] = [1, 500, 1000].map(|size| {
        let source = chain.program(size).0;
        let input = Input::Text { name: chain.name, text: source.as_bytes() };
        Compiler::new().compile(input).unwrap().bytes().len()
    });
    assert!(long - fixed < 3 * (short - fixed), "{fixed}, {short}, then {long}");
}

/// Two functions use the arguments of the many around them. Neither keeps what only the other uses.
#[test]
fn deeply_nested_closures_hold_only_what_they_use() {
    let each = |item: fn(usize) -> String| (0..100).map(item).collect::<String>();
    let source = format!(
        "fun f {} = (fn () => 0 {}, fn () => 0 {})
         val cell = ref f
         val () = if null (CommandLine.arguments ()) then () else cell := (fn _ => raise Empty)
         val weaks = ref []
         fun make n = let val r = ref n in weaks := MLton.Weak.new r :: !weaks; r end
         val kept = ref (let val (even, odd) = !cell {} in [even, odd] end)
         fun show () = (
           MLton.GC.collect ();
           print (Int.toString (length (List.mapPartial MLton.Weak.get (!weaks))) ^ \" \");
           app (fn sum => print (Int.toString (sum ()) ^ \" \")) (!kept))
         val () = (show (); kept := tl (!kept); show ())",
        each(|i| format!("x{i} ")),
        each(|i| if i % 2 == 0 { format!("+ !x{i} ") } else { String::new() }),
        each(|i| if i % 2 == 1 { format!("+ !x{i} ") } else { String::new() }),
        each(|i| format!("(make {i}) ")),
    );
    let input = Input::Text { name: "nested.sml", text: source.as_bytes() };
    let run = Compiler::new().compile(input).unwrap().load().unwrap().command().output().unwrap();
    assert_eq!(String::from_utf8_lossy(&run.stdout), "100 2450 2500 50 2500 ", "{run:?}");
}

/// So many live values that most are resident in their slots. They must survive collections, a loop, a
/// raise and a second return, and must not outlive their last use.
#[test]
fn a_crowded_frame_is_collected_precisely() {
    let each = |item: fn(usize) -> String| (0..400).map(item).collect::<String>();
    let source = format!(
        "val make = ref (fn n : int => ref n) val later : int MLton.Cont.t option ref = ref NONE
         val () = if null (CommandLine.arguments ()) then () else make := (fn _ => ref 0)
         fun f 0 = let
               {}
               val weak = MLton.Weak.new x0
               fun spin 0 = 0 | spin n = !(!make n) + !x1 + spin (n - 1)
               val total = MLton.Cont.callcc (fn k => (later := SOME k; spin 3))
               val total = total + (!(!make 1) div 0 handle Div => !x2)
               val total = total {}
               val () = print (Int.toString total ^ \" \")
               val () = case !later of SOME k => (later := NONE; MLton.Cont.throw (k, 0)) | NONE => ()
               val () = MLton.GC.collect ()
             in print (Bool.toString (isSome (MLton.Weak.get weak))); !x399 end
           | f n = f (n - 1) + f (n - 1)
         val () = print (Int.toString (f (!(!make 0))))",
        each(|i| format!("val x{i} = !make {i}\n")),
        each(|i| format!("+ !(!make (!x{}))", 399 - i)),
    );
    let input = Input::Text { name: "crowded.sml", text: source.as_bytes() };
    let executable = Compiler::new().compile(input).unwrap().load().unwrap();
    for options in [&[][..], &["@MLton", "stress", "--"]] {
        let run = executable.command().args(options).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&run.stdout), "79811 79802 false399", "{run:?}");
    }
}
