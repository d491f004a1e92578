//! Programs that call the functions of a snapshot, so that their behaviour is compared too.
//!
//! Nothing says what a function expects of a `word`, so its arguments are drawn from a few objects of
//! common layouts. The interpreter is stuck on those that do not suit, and such trials are dropped.

use std::fmt::Write;

use flint_cps::Representation::Traced;
use flint_cps::{Callee, Function, Program, Representation, Transfer, parse};
use flint_ir::{CapturingHost, Interpreter};

use crate::STATICS;

/// How many draws of arguments each function gets, and how many that suit it are kept.
const DRAWS: usize = 60;
const KEPT: usize = 6;

const INTEGERS: [i64; 7] = [0, 1, 2, 3, 7, -1, i64::MAX];
const WORDS: [&str; 11] =
    ["#1", "ints", "words", "cell", "holder", "flagged", "pair", "list", "tree", "mixed", "@Stop"];

/// What comes before and after the call in `main`.
const OBJECTS: &str = "\
chunk main()
    ints: word = sequence i64[3]
    store [ints + 8], 5
    store [ints + 16], 6
    store [ints + 24], 7
    cell: word = allocate mutable {0: 4}
    holder: word = allocate mutable {0: cell}
    flagged: word = allocate mutable {0: 4, 8: 0i8}
    words: word = sequence word[3]
    store [words + 8], cell barrier
    sequence.fill(words)
    pair: word = allocate {0: 2, 8: 3}
    last: word = allocate {0: #1, 8: 8}
    list: word = allocate {0: last, 8: 9}
    leaf: word = allocate {0: #1, 8: #1}
    tree: word = allocate {0: leaf, 8: leaf}
    mixed: word = allocate {0: ints, 8: 1}
";
const EPILOGUE: &str = "\
    jump memory
  caught(exception: word):
    if exception == @Failure then failure else other
  failure:
    sys.exit(3)
    unreachable
  other:
    jump memory
  memory:
    a: i64 = load [ints + 8]
    b: i64 = load [ints + 16]
    c: i64 = load [ints + 24]
    d: i64 = load [cell]
    call trial_print(a, b, c, d) to done
  done:
    return ()

function trial_print(a: i64, b: i64, c: i64, d: i64) noinline
    text: word = sequence i8[32]
    store [text + 8], a
    store [text + 16], b
    store [text + 24], c
    store [text + 32], d
    written: i64 = sys.write(1, text, 0, 32)
    return ()
";

/// `program` is the functions and statics in `source`, with a `main` that does nothing.
pub fn of(program: &Program, source: &str) -> Vec<Program> {
    let (own_statics, functions) = source.split_at(source.find("function").unwrap_or(0));
    let stubs = stubs(program);
    let mut statics = format!("{STATICS}{own_statics}\n");
    (0..stubs.len()).for_each(|n| _ = writeln!(statics, "static @stub{n} = {{0: &stub{n}}}"));
    let mut random = fastrand::Rng::with_seed(0);
    let mut trials = Vec::new();
    for function in program.functions.values().filter(|it| !it.top_level && it.free.is_empty()) {
        let draws = (0..DRAWS).map(|_| {
            let (call, stubs) = (call(function, stubs.len(), &mut random), stubs.concat());
            let text = format!("{statics}{OBJECTS}{call}{EPILOGUE}{stubs}{functions}");
            parse(&text).unwrap_or_else(|error| panic!("{error}"))
        });
        let ends = |trial: &Program| {
            let interpreter = Interpreter::new(trial).with_fuel(1000);
            interpreter.capture(CapturingHost::default()).ending.is_complete()
        };
        trials.extend(draws.filter(ends).take(KEPT));
    }
    trials
}

/// For each unknown call, a function that suits it and says that it has run.
fn stubs(program: &Program) -> Vec<String> {
    let mut stubs = Vec::new();
    for function in program.functions.values() {
        for transfer in function.continuations.values().map(|it| &it.transfer) {
            let Some(call) = transfer.call().filter(|it| it.callee == Callee::Unknown) else {
                continue;
            };
            let results: Vec<_> = match *transfer {
                Transfer::Call { next, .. } => function[next]
                    .parameters
                    .iter()
                    .map(|&it| function[it].representation)
                    .collect(),
                _ => function.results.to_vec(),
            };
            let parameters = binders(call.arguments.iter().map(|&it| function.representation(it)));
            let one =
                |&held: &_| if held == Traced { "#1".into() } else { format!("1{}", name(held)) };
            let ones: Vec<_> = results.iter().map(one).collect();
            let names: Vec<_> = results.into_iter().map(name).collect();
            let (n, arrow) = (stubs.len(), if names.is_empty() { "" } else { "->" });
            let (names, ones) = (names.join(", "), ones.join(", "));
            stubs.push(format!(
                "function stub{n}({parameters}) {arrow} {names}
                 call trial_print({n}, 0, 0, 0) to done\ndone:\nreturn ({ones})\n"
            ));
        }
    }
    stubs
}

/// Calls a function, and prints its results that are 64-bit integers.
fn call(function: &Function, stubs: usize, random: &mut fastrand::Rng) -> String {
    let mut draw = |held| match held {
        Traced if stubs > 0 && random.bool() => format!("@stub{}", random.usize(..stubs)),
        Traced => WORDS[random.usize(..WORDS.len())].to_owned(),
        Representation::Int(width) => {
            let value = width.signed(INTEGERS[random.usize(..INTEGERS.len())]);
            format!("{value}{}", name(held))
        }
        _ => format!("{}.5{}", random.i8(..), name(held)),
    };
    let parameters = function.parameters().iter();
    let arguments: Vec<_> = parameters.map(|&it| draw(function[it].representation)).collect();
    let closure = function.closure.map(|_| format!(" with {}", draw(Traced))).unwrap_or_default();
    let (callee, arguments) = (function.name, arguments.join(", "));
    let results = binders(function.results.iter().copied());
    let mut text =
        format!("call {callee}({arguments}){closure} to back handler caught\nback({results}):\n");
    for at in (0..function.results.len()).filter(|&at| function.results[at] == Representation::INT)
    {
        _ = writeln!(text, "call trial_print(x{at}, 0, 0, 0) to shown{at}\nshown{at}:");
    }
    text
}

fn binders(representations: impl Iterator<Item = Representation>) -> String {
    let all = representations.enumerate().map(|(at, held)| format!("x{at}: {}", name(held)));
    all.collect::<Vec<_>>().join(", ")
}

fn name(representation: Representation) -> String {
    match representation {
        Traced => "word".into(),
        Representation::Int(width) => format!("i{}", width.bits()),
        _ => format!("f{}", 8 * representation.bytes()),
    }
}
