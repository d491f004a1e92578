//! The example passes, the page that teaches them, and the tools that find a wrong pass.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use flint_example_passes::Reuse;
use flintc::testing::snapshot;
use insta::assert_snapshot;
use tempfile::TempDir;

const GUIDE: &str = include_str!("../../../docs/writing-a-pass.md");
const TOOLKIT: &str = include_str!("../../../docs/toolkit.md");
const MINE: &str = env!("CARGO_BIN_EXE_my-flintc");
const FAULTY: &str = env!("CARGO_BIN_EXE_faulty-flintc");

#[test]
fn reuse_is_sound() {
    flintc::testing::assert_sound(&Reuse);
}

#[test]
fn a_repeated_product_is_reused() {
    assert_snapshot!(snapshot(&Reuse, "fn f(x: int) = add(mul(x, x), mul(x, x))  f(3)"), @"
    ; this `mul` has been done already
    fn f(x: int) -> int =
      let t = mul[int](x, x)
      let result = add[int](t, t)
      return result
    f(3)
    ");
}

#[test]
fn reads_other_arms_and_other_functions_are_not_reused() {
    for source in [
        "let r = ref.new(1)  let a = ref.get(r)  do ref.set(r, 2)  return a, ref.get(r)",
        "fn f(x: int) = if lt(x, 0) then neg(x) else neg(x)  f(1)",
        "let a = neg(1)  fn f() = neg(1)  return a, f()",
    ] {
        assert_eq!(snapshot(&Reuse, source), flintc::ir::parse(source).unwrap().to_string());
    }
}

/// The guide's Rust is this crate's, so it is compiled and run with it.
#[test]
fn the_guide_quotes_this_crate() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let code = [
        include_str!("../src/reuse.rs"),
        include_str!("../src/map_fusion.rs"),
        include_str!("../src/bin/my-flintc.rs"),
        include_str!("examples.rs"),
    ];
    let code = words(&code.concat());
    assert!(fences(GUIDE, "rust").count() >= 5);
    for block in fences(GUIDE, "rust") {
        assert!(code.contains(&words(block)), "this is not in the crate:\n{block}");
    }
}

#[test]
fn the_pages_show_what_the_commands_print() {
    for (page, name) in [(GUIDE, "norm.sml"), (TOOLKIT, "halves.sml")] {
        let scratch =
            Scratch::with(name, fences(page, &format!("sml file={name}")).next().unwrap());
        let sessions: Vec<_> = fences(page, "shell-session").collect();
        assert!(!sessions.is_empty());
        for session in sessions {
            let (command, expected) = session.split_once('\n').unwrap();
            let words: Vec<_> = command.split(' ').skip(1).collect();
            let tool = if words[0] == "my-flintc" { MINE } else { FAULTY };
            let (stdout, stderr) = scratch.run(tool, &words[1..]);
            let printed = stderr + &stdout;
            for part in expected.split("...\n") {
                assert!(printed.contains(part), "`{command}` printed:\n{printed}");
            }
        }
    }
}

/// Five hundred lines, in which the second last function meets one of the planted bugs.
fn long_program(trigger: &str) -> String {
    let mut source = String::from("fun step0 (items : int list) = length items\n");
    for index in 1..=100 {
        let extra = if index == 99 { trigger } else { "sum" };
        _ = write!(
            source,
            "fun step{index} items =\n  let val pairs = map (fn n => (n + {index}, Int.toString n)) items\n      \
             val sum = foldl (fn ((n, text), total) => total + Int.quot (n, 2) + size text) 0 pairs\n  \
             in {extra} + step{} (rev items)\n  end\n",
            index - 1
        );
    }
    source + "val () = print (Int.toString (step100 [1, 2, 3]) ^ \"\\n\")\n"
}

#[test]
fn a_pass_that_breaks_typing_is_named_and_reduced() {
    let scratch = Scratch::with("long.sml", &long_program("Int16.toInt (Int16.fromInt sum * 2)"));
    let (_, message) = scratch.run(FAULTY, &["long.sml", "--verify"]);
    assert!(
        message.contains("the pass `double` made a program that the checker rejects"),
        "{message}"
    );
    assert!(message.contains("long.sml:495:"), "{message}");
    let (reduced, log) = scratch.run(FAULTY, &["reduce", "long.sml"]);
    assert!(
        reduced.contains("mul_checked[int16]") && reduced.lines().count() < 10,
        "{log}{reduced}"
    );
}

#[test]
fn a_pass_that_changes_behaviour_is_narrowed_to_a_rewrite_and_reduced() {
    let scratch = Scratch::with("long.sml", &long_program("Int.quot (1 - sum - sum, 2)"));
    let (_, message) = scratch.run(FAULTY, &["long.sml", "--validate"]);
    assert!(message.contains("the pass `halve` changed what the program does"), "{message}");
    assert!(message.contains("long.sml:495:") && message.contains(" of 101: "), "{message}");
    let (reduced, log) = scratch.run(FAULTY, &["reduce", "long.sml"]);
    assert!(reduced.contains("quot[int]") && reduced.lines().count() < 20, "{log}{reduced}");
}

#[test]
fn a_wrong_pass_on_cps_is_narrowed_to_a_rewrite_and_reduced() {
    let trigger = "(Vector.sub (Vector.fromList items, sum - sum - 2) handle Subscript => 0)";
    let scratch = Scratch::with("long.sml", &long_program(trigger));
    let (_, message) = scratch.run(FAULTY, &["long.sml", "--validate"]);
    assert!(message.contains("the pass `signed` changed what the program does"), "{message}");
    assert!(message.contains("out of bounds") && message.contains("long.sml:495:"), "{message}");
    let (reduced, log) = scratch.run(FAULTY, &["reduce", "long.sml"]);
    let size = flintc::cps::parse(&reduced).unwrap().size();
    assert!(reduced.contains(" <u ") && size <= 5, "{log}{reduced}");
}

/// The contents of a page's fenced blocks that have this info string.
fn fences<'a>(page: &'a str, info: &'a str) -> impl Iterator<Item = &'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(move |block| block.strip_prefix(info)?.strip_prefix('\n'))
}

struct Scratch(TempDir);

impl Scratch {
    fn with(name: &str, text: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(name), text).unwrap();
        Self(directory)
    }

    /// Standard output and standard error.
    fn run(&self, tool: &str, arguments: &[&str]) -> (String, String) {
        let mut command = Command::new(tool);
        let output = command
            .args(arguments)
            .current_dir(self.0.path())
            .env("TMPDIR", self.0.path())
            .output()
            .unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}
