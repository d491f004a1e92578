use flint_cps::*;
use flint_ir::{Pass, Report};
use insta::assert_snapshot;

const EVERY_PASS: [&dyn Pass<Program>; 18] = [
    &Globalize,
    &Close,
    &Simplify,
    &Calls,
    &Halts,
    &Cells,
    &Thread,
    &Unbox,
    &Results,
    &Exceptions,
    &Redundancy,
    &Peel,
    &Ranges,
    &Holes,
    &Unfold,
    &Sink,
    &Sweep,
    &Schedule,
];

const EVERY_FORM: &str = r#"cps 1
main start
rounding varies
static @data = "a\"\n\xff"
static @"+" = big -123456789012345678901234567890
static @width = slot f32
static @cell = mutable tag 2 {0: @data, 8: @cell | 3, 16: 1e-7f64, 24: 2143289344bits32, 28: -1i8}

function "<>"(x: word bounded product, u: i16) -> i16, word closure self
    n: i64 length = select [x]
    other: word = sibling self - 16
    bits: i64 = cast other
    t: f64 = foreign pure "atof"(x + 8)
    array: word = sequence i16[n]
    store [array + n * 2 + 8], u
    store [x - 2], array barrier
    sequence.fill(array)
    if 3i16 < u then k1 else k5
  k1:
    switch header_tag x {-1: k2, 4: k5, _: k6}
  k2:
    checked bits - -1 to k3 overflow k5
  k3(if: i64):
    if if <=u n then k4 else k5
  k4:
    tail ?(#-3) with other
  k5 cold:
    raise @cell
  k6:
    return (u, #0)

chunk start()
    block: word = allocate {0: &"<>", 8: ^2, 16: &"<>"} | 1
    nested: word = closure nested
    call nested() with nested to k1 handler k2
  k1:
    unreachable
  k2(e: word):
    jump k3(e)
  k3(e.2: word):
    return ()

function nested()
    free block: word = block of start
    x: i8 = load [block]
    return ()
"#;

#[test]
fn every_form_reads_back() {
    assert_eq!(parse(EVERY_FORM).unwrap().listing().as_file().to_string(), EVERY_FORM);
}

#[test]
fn mistakes_are_located() {
    let mistakes = [
        "",
        "cps 2",
        "static @s = \"open",
        "static @s = {0: 1, 4: 2}\nchunk main()\n return ()",
        "static @s = {900000: 1}\nchunk main()\n return ()",
        "chunk main()",
        "chunk main()\n jump k1",
        "chunk main()\n return (x)",
        "chunk main()\n x: i8 = not(300i8)\n return ()",
        "chunk main()\n x: i8 = not(1)\n return ()",
        "chunk main()\n x: i64 = add_checked(1, 2)\n return ()",
        "chunk main()\n x: i64 = add(1, 2)\n x: i64 = add(1, 2)\n return ()",
        "chunk main()\n x: i64 = add(1, 2)",
        "chunk main()\n raise &main",
        "chunk main()\n switch pointer_tag #1 {4: a}\na:\n return ()",
        "chunk main()\n tail main()",
        "chunk main()\n f: word = closure f\n tail f()\nfunction f()\n return ()",
        "chunk main()\n f: word = closure f\n g: word = closure g\n tail f(f) with g\n\
         function f(x: word)\n return ()\nfunction g()\n return ()",
        "chunk main()\n if 1 < 2 then a else b\na:\n x: word = cast 1\n jump b\nb:\n raise x",
        "chunk main()\n return ()\nlost:\n return ()",
        "chunk main()\n return ()\nfunction f()\n g: word = closure f\n return ()",
        "chunk main()\n x: i64 = not(1)\n return ()\nfunction f()\n free y: i64 = x of main\n return ()",
        "chunk main()\n f: word = closure f\n jump a\na:\n x: i64 = not(1)\n return ()\n\
         function f()\n free y: i64 = x of main\n return ()",
    ];
    let messages = mistakes.map(|text| parse(text).expect_err(text).to_string());
    assert_snapshot!(messages.join("\n"), @"
    <text>:1:1: a program needs a function to start at
    <text>:1:5: this is version 2 of the format, and only 1 can be read
    <text>:1:13: this string does not end
    <text>:1:9: the fields of a record overlap
    <text>:1:13: a record cannot take more than 65535 words
    <text>:1:1: this continuation has no transfer
    <text>:2:7: there is no continuation `k1`
    <text>:2:10: there is no variable `x`
    <text>:2:14: expected a variable or a constant that fits its width, but found `300i8`
    <text>:2:2: a primitive's operand or result has the wrong representation
    <text>:2:2: a primitive must be spelled out, or be a transfer
    <text>:3:2: the variable `x` is defined twice
    <text>:2:2: expected a transfer, since the continuation ends here, but found `x`
    <text>:2:2: a part of a closure is used alone
    <text>:2:2: a switch has a case that no tag can equal
    <text>:1:1: a chunk is called twice, or not by a chunk
    <text>:3:2: a nested function is called without its closure
    <text>:4:2: a nested function is called without its closure
    <text>:2:2: an edge that is not a jump leads to a join
    <text>:3:1: no earlier continuation leads here
    <text>:3:1: a function is nested in itself
    <text>:4:1: a free variable is not in scope
    <text>:7:1: a free variable is not in scope
    ");
}

/// Whatever the checker accepts, the passes must take.
#[test]
fn no_deletion_of_a_word_or_a_line_causes_a_panic() {
    for separator in [" ", "\n"] {
        let parts: Vec<_> = EVERY_FORM.split(separator).collect();
        for gone in 0..parts.len() {
            let text = [&parts[..gone], &parts[gone + 1..]].concat().join(separator);
            let Ok(mut program) = parse(&text) else { continue };
            for pass in EVERY_PASS {
                pass.run(&mut program, &mut Report::default()).expect(&text);
                flint_cps::check(&program).expect(&text);
            }
        }
    }
}

#[test]
fn no_pass_takes_a_code_pointer_out_of_its_record() {
    for record in ["mutable {0: &f}", "{0: &f}", "{0: #1, 8: &f}"] {
        let text = format!(
            "chunk main()\n r: word = allocate {record}\n x: word = load [r]\n tail ?() with x\n\
             function f()\n return ()"
        );
        for pass in EVERY_PASS {
            let mut program = parse(&text).unwrap();
            pass.run(&mut program, &mut Report::default()).expect(&text);
            flint_cps::check(&program).expect(&text);
        }
    }
}

#[test]
fn graphviz_shows_each_continuation_and_edge() {
    let text = "
        chunk main()
            jump k1(0)
          k1(i: i64):
            checked i + 1 to k2 overflow k3
          k2(j: i64):
            jump k1(j)
          k3 cold:
            unreachable";
    assert_snapshot!(parse(text).unwrap().listing().graphviz(), @r#"
    digraph cps {
      node [shape=box, fontname=monospace];
      subgraph cluster_0 {
        f0k0 [label="chunk main()\l    jump k1(0)\l"];
        f0k0 -> f0k1 [];
        f0k1 [label="  k1(i: i64):\l    checked i + 1 to k2 overflow k3\l"];
        f0k1 -> f0k2 [];
        f0k1 -> f0k3 [label=overflow, style=dashed];
        f0k2 [label="  k2(j: i64):\l    jump k1(j)\l"];
        f0k2 -> f0k1 [style=bold];
        f0k3 [label="  k3 cold:\l    unreachable\l", color=grey, fontcolor=grey40];
      }
    }
    "#);
}
