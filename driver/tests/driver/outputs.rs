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
        ("unused.h", "int unused;"),
        ("unused.sml", "val unused = 1"),
        ("g.c", "#include \"table.inc\""),
        ("table.inc", "int table;"),
        ("s.S", "#include \"macros.inc\"\n.data\n.incbin \"data\""),
        ("macros.inc", "#define M"),
        ("data", "bytes"),
        ("symbols", "{ main; };"),
        ("versions", "{ global: *; };"),
        ("scripts/outer", "INCLUDE inner"),
        ("inner", "answer = 42;"),
        ("response", "'-Wl,--version-script=versions' @response2"),
        ("response2", "-s"),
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
fn no_output_replaces_what_the_c_tools_read() {
    let commands = [
        "a.sml s.S --export-header macros.inc",
        "a.sml s.S -o macros.inc",
        "a.sml s.S -o data",
        "a.sml --link-option=g.c --export-header table.inc",
        "a.sml --link-option=g.c -o table.inc",
        "a.sml --link-option=-Wl,--dynamic-list=symbols -o symbols",
        "a.sml --link-option=-Wl,--version-script,versions --time-trace versions",
        "a.sml --link-option=-Wl,--retain-symbols-file=data -o data",
        "a.sml --link-option=@response -o response",
        "a.sml --link-option=@response -o response2",
        "a.sml --link-option=@response -o versions",
        "a.sml --link-option=scripts/outer -o inner",
        "a.sml f.c --cc-option=@response2 -o response2",
    ];
    assert_all_refused(&commands, "would replace the source");
}

#[test]
fn the_c_tools_replace_no_source() {
    let commands = [
        "a.sml --link-option=-Wl,-Map=a.sml",
        "a.sml --link-option=-Wl,--Map,unused.sml",
        "mlton -link-opt '-Xlinker -Map -Xlinker hard' p.mlb",
        "a.sml --link-option=-Wl,-Map=symbols,--dynamic-list=symbols",
        "a.sml f.c --cc-option=-Wa,-adhln=f.h",
        "a.sml f.c --cc-option=-Wp,-MD,a.sml",
        "a.sml f.c --cc-option=-fopt-info-all=f.c",
    ];
    assert_all_refused(&commands, "would replace the source");
}

#[test]
fn a_source_is_safe_though_nothing_reads_it() {
    let commands = [
        "a.sml -o unused.h",
        "a.sml -o s.S",
        "check a.sml --export-header unused.h",
        "check a.sml --export-header table.inc",
        "opt a.sml -o unused.h",
    ];
    assert_all_refused(&commands, "would replace the source");
}

#[test]
fn options_may_mention_the_outputs_of_an_earlier_build() {
    let build = "flintc a.sml f.c --export-header a.h --cc-option=-include --cc-option=a.h \
                 --cc-option=-DNAME=a --link-option=-Wl,-Map=a.map";
    assert_eq!(project().output(&format!("{build} && {build} && test -s a.map && ./a")), "hello\n");
}

#[test]
fn generators_replace_only_what_is_generated() {
    let lexer = "type lexresult = unit fun eof () = ()\n%%\n%%\n. => (());";
    let grammar = "%%\n%name G\n%pos int\n%term A\n%nonterm s\n%%\ns : A ()";
    let project = Project::with(&[
        ("l.lex", lexer),
        ("a", lexer),
        ("g.grm", grammar),
        ("b", grammar),
        ("a.sml", HELLO),
        ("b.sig", "signature B = sig end"),
    ]);
    project.output("ln -s a.sml l.lex.sml && ln -s a g.grm.sml");
    let before = project.output(STATE);
    for command in ["lex l.lex", "lex a", "yacc g.grm", "yacc b"] {
        project.assert_fails(&format!("flintc {command}"), 1, "would replace the source");
        assert_eq!(project.output(STATE), before, "{command}");
    }
    project.output("rm l.lex.sml g.grm.sml b.sig && cp a.sml l.lex.sml && ln a.sml g.grm.sml");
    project.output("flintc lex l.lex && flintc yacc g.grm b && flintc yacc b");
    project.output("grep -q makeLexer l.lex.sml && grep -q ParserData g.grm.sml");
    assert_eq!(project.output("cat a.sml"), HELLO);
}

#[test]
fn no_output_replaces_another() {
    let commands = [
        "a.sml -o fresh --time-trace fresh",
        "a.sml --export-header here/a",
        "a.sml --link-option=-Wl,-Map=a",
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
