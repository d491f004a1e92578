//! Types at the top level, through a pseudo-terminal.

use std::fs;
use std::process::Command;

use flint_testsuite::Terminal;

const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
const BACKSPACE: &str = "\x7f";
const CONTROL_A: &str = "\x01";
const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";

struct User(Terminal);

impl User {
    fn new(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flint-suite"));
        let mut terminal =
            Terminal::start(command.args(["flintc", "repl"]).args(arguments)).unwrap();
        terminal.prompt().unwrap();
        Self(terminal)
    }

    /// Presses keys, and waits for some text.
    #[track_caller]
    fn sees(&mut self, keys: &str, text: &str) {
        self.0.press(keys).unwrap();
        self.0.expect(text).unwrap();
    }

    /// Presses keys, and requires the text before the next prompt.
    #[track_caller]
    fn gets(&mut self, keys: &str, text: &str) {
        self.0.press(keys).unwrap();
        let screen = self.0.prompt().unwrap();
        assert!(screen.contains(text), "{screen:?} lacks {text:?}");
    }
}

#[test]
fn a_phrase_can_be_edited_and_recalled() {
    let mut user = User::new(&["--color=never"]);
    user.gets(&format!("1 + 3;{LEFT}{BACKSPACE}2{CONTROL_A}val x = \r"), "val x = 3 : int");
    user.sees("fun double n =\r", "a semicolon ends the phrase");
    user.gets("  n + n;\r", "val double = fn : int -> int");
    user.gets(&format!("{UP}{BACKSPACE} + 0.0;\r"), "val double = fn : real -> real");
    user.gets(&format!("(never closed{CONTROL_C}"), "");
    user.gets("(print \"no line end\"; x);\r", "no line end\r\nval it = 3 : int");
    user.0.press(CONTROL_D).unwrap();
    assert_eq!(user.0.wait().unwrap().code(), Some(0));
}

#[test]
fn lines_that_arrive_together_all_run() {
    let mut user = User::new(&["--color=never"]);
    user.sees("val a = 1;\rval b = 2;\r(a, b);\r", "val it = (1, 2)");
}

#[test]
fn a_paste_stops_at_a_failure_and_says_so() {
    let mut user = User::new(&["--color=never"]);
    user.gets("\x1b[200~hd [] + 1;\nval late = 2;\x1b[201~\r", "have not run");
    user.gets("late;\r", "unbound value `late`");
}

#[test]
fn names_commands_and_files_are_completed() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("answer.sml"), "val unmistakable = 42").unwrap();
    let mut user = User::new(&["--color=never"]);
    user.gets(&format!("use \"{}/ans\t\";\r", folder.path().display()), "val unmistakable = 42");
    user.gets("List.tabu\t (2, fn n => n + unmis\t);\r", "val it = [42, 43] : int list");
    user.gets(":ty\t StringC\tpadL\t\r", "StringCvt.padLeft : char -> int -> string -> string");
    user.sees("List.fol\t\t", "foldl");
    user.sees("", "foldr");
}

#[test]
fn what_is_typed_and_what_is_answered_are_in_colour() {
    let mut user = User::new(&[]);
    user.sees("if", "\x1b[35mif\x1b[0m");
    user.gets(
        " true then \"a\" else \"b\";\r",
        "\x1b[35mval\x1b[0m it = \x1b[32m\"a\"\x1b[0m : string",
    );
}

#[test]
fn control_c_stops_any_phrase_and_keeps_the_bindings() {
    let mut user = User::new(&["--color=never"]);
    user.gets("val kept = ref (List.tabulate (100000, Int.toString));\r", "val kept");
    user.gets("IEEEReal.setRoundingMode IEEEReal.TO_ZERO;\r", "val it");
    for endless in [
        "while true do ()",
        "while true do kept := rev (rev (!kept))",
        "ignore (IntInf.toString (IntInf.pow (3, 1000000000)))",
        "OS.Process.sleep (Time.fromSeconds 1000)",
        "ignore (TextIO.inputLine TextIO.stdIn)",
    ] {
        user.sees(&format!("val lost = (print (\"run\" ^ \"ning\\n\"); {endless});\r"), "running");
        user.gets(CONTROL_C, "interrupted");
        user.gets("(MLton.GC.collect (); List.last (!kept));\r", "val it = \"99999\"");
    }
    user.gets("lost;\r", "unbound value `lost`");
    user.gets("IEEEReal.getRoundingMode ();\r", "val it = TO_ZERO");
}

#[test]
fn a_crash_starts_a_new_session() {
    let mut user = User::new(&["--color=never", "--default-ann=allowFFI true"]);
    user.gets("(_import \"abort\" : unit -> unit;) ();\r", "ended by SIGABRT");
    user.gets("1 + 1;\r", "val it = 2 : int");
    user.0.press("OS.Process.exit OS.Process.failure;\r").unwrap();
    assert_eq!(user.0.wait().unwrap().code(), Some(1));
}
