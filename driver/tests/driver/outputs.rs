//! No output replaces an input or another output.

use crate::{HELLO, Project};

/// The contents of every file, and where every link leads.
const STATE: &str = "find . -type f -exec cksum {} + -o -type l -printf '%p %l\n' | sort";

fn project() -> Project {
    let project = Project::with(&[
        ("p.mlb", "$(SML_LIB)/basis/basis.mlb member.ML a.sml"),
        ("a.sml", HELLO),
        ("member.ML", "val x = 1"),
        ("map", "V B"),
        ("f.c", "#include \"f.h\"\nint f;"),
        ("f.h", "extern int f;"),
        ("ir.flint", "return"),
    ]);
    project.output(
        "ln -s a.sml soft && ln member.ML hard && ln -s . here && ln -s fresh dangling && \
         mkdir dumps && ln a.sml dumps/01-lower.flint && cc -c -fPIC f.c && ar rc libf.a f.o && \
         cc -shared f.o -o libg.so && cp libf.a libinner.a && echo 'INPUT(libinner.a)' > libscript.so",
    );
    project
}

fn assert_all_refused(commands: &[&str], words: &str) {
    let project = project();
    let before = project.output(STATE);
    for command in commands {
        project.assert_fails(&format!("flintc {command}"), 1, words);
        assert_eq!(project.output(STATE), before, "{command}");
    }
}

#[test]
fn no_output_replaces_a_file_that_is_read() {
    let commands = [
        "a.sml f.c -o f.c",
        "a.sml f.c -o f.h",
        "a.sml f.c --export-header f.h",
        "a.sml f.o -o here/f.o",
        "a.sml -L. -lf -o libf.a",
        "a.sml -L. -lg --time-trace libg.so",
        "a.sml -L. -lscript -o libinner.a",
        "check a.sml f.o --export-header f.o",
        "check p.mlb --export-header hard",
        "check p.mlb --time-trace hard",
        "p.mlb -o hard",
        "p.mlb --path-map map -o map",
        "p.mlb --dump-dir dumps",
        "opt p.mlb -o soft",
        "opt ir.flint -o here/ir.flint",
        "opt - -o map < map",
        "opt p.mlb >> hard",
        "explore p.mlb -o hard",
        "reduce p.mlb --test true -o hard",
        "mlton -link-opt libf.a -output libf.a a.sml",
    ];
    assert_all_refused(&commands, "would replace the source");
}

#[test]
fn no_output_replaces_another() {
    let commands = [
        "a.sml -o fresh --time-trace fresh",
        "a.sml --export-header here/a",
        "a.sml -o fresh --export-header dangling",
        "opt a.sml -o map --time-trace here/map",
        "opt a.sml --time-trace map >> map",
        "explore a.sml --time-trace a.html",
        "ir.flint --dump-dir . --dump-ir=lower -o 01-lower.flint",
    ];
    assert_all_refused(&commands, "would replace the");
}

#[test]
fn outputs_may_share_a_device_and_replace_their_earlier_selves() {
    let project = project();
    project.output("flintc a.sml -o /dev/null --time-trace /dev/null --export-header /dev/null");
    let build =
        "flintc a.sml --time-trace trace --export-header a.h --dump-dir new --dump-ir=lower";
    assert_eq!(project.output(&format!("{build} && {build} && ./a")), "hello\n");
}
