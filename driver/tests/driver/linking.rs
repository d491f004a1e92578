//! Libraries and link options.

use crate::Project;

const MLTON: &str = "flintc mlton -default-ann 'allowFFI true'";

/// `u.sml` needs `foo`, which is in `lib` as a shared library and in `static` as an archive.
fn project() -> Project {
    let program = r#"val () = print (Int.toString ((_import "foo" : int -> int;) 41))"#;
    let project = Project::with(&[
        ("u.sml", program),
        ("foo.c", "int foo(int x) { return x + 1; }"),
        ("other.c", "int other;"),
        ("script/libfoo.so", "INPUT(libfoo.so.1)"),
    ]);
    project.output(
        "mkdir lib static && cc -shared -fPIC -Wl,-soname,libfoo.so.1 foo.c -o lib/libfoo.so.1 && \
         ln -s libfoo.so.1 lib/libfoo.so && cp lib/libfoo.so.1 script && \
         cc -c -fno-pic foo.c && ar rc static/libfoo.a foo.o",
    );
    project
}

#[test]
fn every_way_to_name_a_library_links_it() {
    let project = project();
    for (environment, options) in [
        ("CC=none", "-link-opt lib/libfoo.so"),
        ("CC=none", "lib/libfoo.so.1"),
        ("CC=none", "-link-opt '-Wl,-Llib -Wl,-l,foo'"),
        ("CC=none", "-target-link-opt Linux '-lfoo -L lib' -target-link-opt darwin -labsent"),
        ("CC=none", "-link-opt '-Llib -l:libfoo.so.1'"),
        ("CC=none LIBRARY_PATH=absent:lib", "-link-opt -lfoo"),
        ("LIBRARY_PATH=lib", "-link-opt -lfoo other.c"),
        ("", "-link-opt '-Lstatic -lfoo'"),
        ("", "-link-opt '-Lstatic -lfoo -s' other.c"),
        ("", "-link-opt '-Lscript -lfoo'"),
        ("", "static/libfoo.a"),
        ("", "-link-opt foo.o"),
        ("CC=none", "-cc 'cc -O1' foo.c"),
        ("CC='cc -O1'", "foo.c"),
    ] {
        let script = format!("rm -f u; {environment} {MLTON} u.sml {options} && cd static && ../u");
        assert_eq!(project.output(&script), "42", "{script}");
    }
}

#[test]
fn a_library_is_found_by_its_soname_as_the_dynamic_linker_finds_it() {
    for options in ["-link-opt '-Llib -lfoo'", "-link-opt '-Llib -lfoo' other.c"] {
        let project = project();
        project.output(&format!("{MLTON} u.sml {options} && rm lib/libfoo.so"));
        assert_eq!(project.output("./u && strip u && ./u"), "4242");
        project.output("mkdir new && echo 'int foo(int x) { return 7; }' | cc -shared -xc - -o new/libfoo.so.1");
        assert_eq!(project.output("LD_LIBRARY_PATH=new ./u"), "7");
        assert_eq!(project.output("mv lib moved && LD_LIBRARY_PATH=moved ./u"), "42");
    }
}

#[test]
fn a_run_path_lets_a_program_move_with_its_libraries() {
    let options = "-link-opt '-Llib -lfoo -Wl,-rpath,$ORIGIN/lib'";
    let script = format!("{MLTON} {options} u.sml && mkdir app && mv u lib app && app/u");
    assert_eq!(project().output(&script), "42");
}

#[test]
fn an_option_that_cannot_be_obeyed_is_named() {
    let project = project();
    for option in ["-static-pie", "-shared", "-Wl,--no-such-option"] {
        let name = option.trim_start_matches("-Wl,");
        project.assert_fails(&format!("{MLTON} -link-opt {option} u.sml foo.c"), 1, name);
    }
    project.assert_fails(&format!("{MLTON} -link-opt -rdynamic u.sml"), 1, "foo");
}

#[test]
fn a_directory_that_no_run_path_can_name_is_refused() {
    let project = project();
    project.output("cp -a lib a:b && cp -a lib '$LIB' && cp -a static c:d");
    for options in ["-link-opt '-La:b -lfoo'", "a:b/libfoo.so other.c", "'$LIB/libfoo.so'"] {
        project.assert_fails(&format!("{MLTON} u.sml {options}"), 1, "cannot look for libraries");
    }
    for options in ["-Lc:d -lfoo", "-La:b -lfoo -Wl,-rpath,$ORIGIN/lib"] {
        assert_eq!(project.output(&format!("{MLTON} -link-opt '{options}' u.sml && ./u")), "42");
    }
}

#[test]
fn c_plus_plus_is_compiled_and_other_languages_are_named() {
    let source = r#"#include <string>
        static std::string step = "1";
        extern "C" int foo(int x) { try { throw std::stoi(step); } catch (int y) { return x + y; } }"#;
    let project = project();
    std::fs::write(project.path("x.cpp"), source).unwrap();
    for options in ["x.cpp", "-link-opt x.cpp"] {
        assert_eq!(project.output(&format!("{MLTON} u.sml {options} && ./u")), "42");
    }
    project.output("echo 'pub fn f() {}' > x.rs && touch x.h && cp u.sml u.txt");
    project.assert_fails(&format!("{MLTON} u.sml x.rs"), 1, "`x.rs` is neither SML nor");
    project.assert_fails(&format!("{MLTON} u.sml x.h"), 1, "`x.h` is a C header");
    project.output(&format!("{MLTON} -stop tc u.txt"));
}

#[test]
fn a_plugin_sees_the_exports_when_they_are_made_dynamic() {
    let program = r#"
        val () = (_export "back" : (int -> int) -> unit;) (fn x => x + 1)
        val plugin = (_import "dlopen" : string * int -> MLton.Pointer.t;) ("./plugin.so\000", 2)
        val go = (_import "dlsym" : MLton.Pointer.t * string -> MLton.Pointer.t;) (plugin, "go\000")
        val () = print (Int.toString ((_import * : MLton.Pointer.t -> unit -> int;) go ()))"#;
    let plugin = "int back(int); int go(void) { return back(41); }";
    let project = Project::with(&[("p.sml", program), ("plugin.c", plugin)]);
    project.output("cc -shared -fPIC plugin.c -o plugin.so");
    assert_eq!(
        project.output(&format!("{MLTON} -link-opt -Wl,--export-dynamic p.sml && ./p")),
        "42"
    );
}

#[test]
fn objects_need_not_be_position_independent_or_visible() {
    let program = r#"
        val (_, set) = _symbol "base" alloc : (unit -> int) * (int -> unit);
        val () = (set 42; (_import "show" : unit -> unit;) ())"#;
    let source =
        "#include <stdio.h>\nextern int base; void show(void) { fprintf(stdout, \"%d\", base); }";
    let project = Project::with(&[("p.sml", program), ("show.c", source)]);
    for flag in ["-fno-pic", "-fPIE", "-fvisibility=hidden"] {
        assert_eq!(
            project.output(&format!("cc -c {flag} show.c && {MLTON} p.sml show.o && ./p")),
            "42"
        );
    }
}

#[test]
fn the_runtime_leaves_unwinding_to_the_systems_library() {
    let source = r#"
        #include <pthread.h>
        static int result;
        static void tidy(int *x) { result = *x + 1; }
        static void *work(void *x) {
          __attribute__((cleanup(tidy))) int kept = *(int *)x;
          pthread_exit(0);
        }
        int foo(int x) { pthread_t t; pthread_create(&t, 0, work, &x); pthread_join(t, 0); return result; }"#;
    let project = project();
    std::fs::write(project.path("unwinds.c"), source).unwrap();
    assert_eq!(
        project.output(&format!("{MLTON} -cc-opt -fexceptions u.sml unwinds.c && ./u")),
        "42"
    );
}

#[test]
fn c_files_may_include_mltons_headers() {
    let source = "#include <ml-types.h>\n#include \"export.h\"\n#include \"own.h\"\n\
                  PRIVATE Int32_t foo(WordS32 x) { return x + STEP; }";
    let project = project();
    std::fs::write(project.path("typed.c"), source).unwrap();
    let script = format!("{MLTON} -export-header own.h -cc-opt -DSTEP=1 u.sml typed.c && ./u");
    assert_eq!(project.output(&format!("{script} && {script}")), "4242");
}
