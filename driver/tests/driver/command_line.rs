use crate::{HELLO, Project};

#[test]
fn the_executable_is_named_after_the_last_file_and_lies_beside_it() {
    let project = Project::with(&[
        ("a.sml", r#"val text = "two files\n""#),
        ("é dir/b.sml", "val () = print text"),
    ]);
    assert_eq!(project.output("flintc a.sml 'é dir/b.sml' && './é dir/b'"), "two files\n");
}

#[test]
fn run_and_interpret_pass_on_arguments_input_and_status() {
    let source = r#"val () = print (String.concatWith "|" (CommandLine.arguments ()))
                    val () = print (TextIO.inputAll TextIO.stdIn)
                    val () = OS.Process.exit OS.Process.failure"#;
    let project = Project::with(&[("echo.sml", source)]);
    for action in ["run", "interpret", "interpret --optimised"] {
        let ran = project.run(&format!("echo input | flintc {action} echo.sml -- -O0 'a b' ''"));
        assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (1, "-O0|a b|input\n", ""));
    }
    assert_eq!(project.output("ls"), "echo.sml\n");
}

#[test]
fn mistakes_in_files_exit_with_1() {
    let project = Project::with(&[
        ("hello.sml", HELLO),
        ("bare", HELLO),
        ("wrong.sml", "val ok = 1\nval x : int = true"),
        ("wrong.flint", "let x = add[int](1, \"one\")\nreturn x"),
    ]);
    project.assert_fails("flintc wrong.sml", 1, "wrong.sml:2:");
    project.assert_fails("flintc check wrong.sml", 1, "wrong.sml:2:");
    project.assert_fails("flintc run wrong.flint", 1, "wrong.flint:1:");
    project.assert_fails("flintc absent.sml", 1, "cannot read `absent.sml`");
    project.assert_fails("flintc opt absent.flint", 1, "cannot read `absent.flint`");
    project.assert_fails("flintc hello.sml wrong.flint", 1, "cannot go with other files");
    project.assert_fails("flintc hello.sml -o absent/hello", 1, "cannot write `absent/hello`");
    project.assert_fails("flintc hello.sml -o .", 1, "cannot write `.`");
    project.assert_fails("flintc hello.sml -o ./hello.sml", 1, "would replace the source");
    project.assert_fails("flintc --time-trace wrong.sml hello.sml", 1, "would replace the source");
    project.assert_fails("flintc opt hello.sml -o wrong.sml", 1, "would replace the source");
    project.assert_fails("flintc opt hello.sml > /dev/full", 1, "cannot write standard output");
    project.assert_fails("flintc rnu hello.sml", 1, "no command either");
    project.assert_fails("flintc run hello.sml word", 1, "`-- word`");
    project.assert_fails("flintc hello.sml --dump-ir derive", 1, "`--dump-ir=derive`");
    project.assert_fails("flintc bare", 1, "would replace the source");
    assert_eq!(project.output("ls -A"), "bare\nhello.sml\nwrong.flint\nwrong.sml\n");
}

#[test]
fn closed_standard_output_is_an_error_and_no_file_takes_its_place() {
    let program = r#"val file = TextIO.openOut "data"
        val () = TextIO.output (file, "data\n")
        val () = print "progress\n""#;
    let project = Project::with(&[("p.sml", program)]);
    for command in ["flintc p.sml && ./p", "flintc run p.sml", "flintc interpret p.sml"] {
        project.assert_fails(&format!("{command} <&- >&-"), 1, "Bad file descriptor");
        assert_eq!(project.output("cat data && rm data"), "data\n", "{command}");
    }
    project.assert_fails("flintc opt p.sml >&-", 1, "cannot write standard output");
}

#[test]
fn an_executable_never_replaces_a_source_that_an_ml_basis_file_names() {
    let project =
        Project::with(&[("hello.sml", HELLO), ("p.mlb", "$(SML_LIB)/basis/basis.mlb hello.sml")]);
    project.assert_fails("flintc p.mlb -o hello.sml", 1, "would replace the source");
}

#[test]
fn mistakes_on_the_command_line_exit_with_2() {
    let project = Project::with(&[("hello.sml", HELLO)]);
    project.assert_fails("flintc", 2, "Usage");
    project.assert_fails("flintc hello.sml -O3", 2, "-O");
    project.assert_fails("flintc hello.sml -output x", 2, "use `-o`");
    project.assert_fails("flintc hello.sml --runtime 'max-heap x'", 2, "`x` is not a size");
    project.assert_fails("flintc hello.sml --sml-lib absent", 2, "names no directory");
    project.assert_fails("flintc hello.sml --default-ann 'alowFFI true'", 2, "unknown annotation");
    project.assert_fails("flintc hello.sml -j0", 2, "--jobs");
    project.assert_fails("flintc -o x run hello.sml", 2, "before a command");
    project.assert_fails("flintc hello.sml --default-type int7", 2, "int32");
    project.assert_fails("flintc hello.sml --dump-ir=drive", 2, "derive");
    project.assert_fails("flintc hello.sml --disable-pass clone", 2, "required");
    project.assert_fails("flintc opt hello.sml --passes close", 2, "`convert` must come first");
}

#[test]
fn a_failed_write_leaves_the_earlier_executable_and_nothing_else() {
    let project = Project::with(&[("hello.sml", HELLO), ("other.sml", "val () = ()")]);
    project.output("flintc hello.sml");
    // Exceeding the limit on a file's size either kills flintc or fails as a full disk does.
    assert_ne!(project.run("ulimit -f 100; flintc other.sml -o hello").status, 0);
    project.assert_fails(
        "trap '' XFSZ; ulimit -f 100; flintc other.sml -o hello",
        1,
        "cannot write",
    );
    assert_eq!(project.output("./hello; ls -A"), "hello\nhello\nhello.sml\nother.sml\n");
}

#[test]
fn a_failed_write_leaves_earlier_text_too() {
    let project = Project::with(&[("hello.sml", HELLO), ("hello.flint", "earlier")]);
    let script = "trap '' XFSZ; ulimit -f 1; flintc opt hello.sml -o hello.flint";
    project.assert_fails(script, 1, "cannot write");
    assert_eq!(project.output("cat hello.flint; ls -A"), "earlierhello.flint\nhello.sml\n");
}

#[test]
fn text_goes_where_a_link_leads_and_keeps_the_permissions() {
    let project = Project::with(&[("hello.sml", HELLO), ("real.flint", "")]);
    project.output("chmod 600 real.flint; ln -s real.flint link; flintc opt hello.sml -o link");
    assert_eq!(
        project.output("test -L link && stat -c %a real.flint && flintc run real.flint"),
        "600\nhello\n"
    );
}

#[test]
fn a_link_to_a_descriptor_is_written_through() {
    let project = Project::with(&[("hello.sml", HELLO)]);
    project.output("ln -s /proc/self/fd/1 out; flintc opt hello.sml -o out > text; test -L out");
    assert_eq!(project.output("cp text t.flint; flintc run t.flint"), "hello\n");
}

/// The stand-in for the C compiler kills flintc at the one time when it has a temporary folder.
#[test]
fn a_killed_build_leaves_the_earlier_executable_and_no_temporary_files() {
    let killer = "#!/bin/sh\nls $TMPDIR; kill -KILL $PPID";
    let project = Project::with(&[("hello.sml", HELLO), ("empty.c", ""), ("killer", killer)]);
    project.output("flintc hello.sml && mkdir temporary && chmod +x killer");
    let killed = project.run("TMPDIR=$PWD/temporary CC=./killer flintc hello.sml empty.c");
    assert!(killed.status != 0 && killed.stdout.starts_with("flintc-"), "{killed:?}");
    project.output("for _ in $(seq 600); do rmdir temporary && exit; sleep 0.1; done; exit 1");
    assert_eq!(project.output("./hello; ls -A"), "hello\nempty.c\nhello\nhello.sml\nkiller\n");
}

#[test]
fn the_executable_is_the_same_for_any_number_of_threads() {
    const FILES: usize = 20;
    const STRUCTURES: usize = 25;
    let structure = |number: usize| {
        format!(
            r#"structure S{number} = struct
                 datatype 'a tree = Leaf | Node of 'a tree * 'a * 'a tree
                 exception Deep of int
                 fun build (0, _) = Leaf
                   | build (n, f) = Node (build (n div 2, f), f n, build (n div 3, f))
                 fun fold _ sum Leaf = sum
                   | fold f sum (Node (left, x, right)) = fold f (f (x, fold f sum left)) right
                 fun step n =
                   if n > {number} then raise Deep n
                   else fold (fn (x, sum) => sum + size x) 0 (build (n, fn k => "{number}:" ^ Int.toString k))
               end
               val () = steps := (fn n => S{number}.step n handle S{number}.Deep k => k) :: !steps
            "#
        )
    };
    let project = Project::with(&[
        ("first.sml", "val steps : (int -> int) list ref = ref []"),
        ("last.sml", "val () = print (Int.toString (length (map (fn step => step 9) (!steps))))"),
    ]);
    for file in 0..FILES {
        let text: String = (file * STRUCTURES..).take(STRUCTURES).map(structure).collect();
        std::fs::write(project.path(&format!("part{file}.sml")), text).unwrap();
    }
    let script = "for jobs in 1 3 100000; do flintc first.sml part*.sml last.sml -j$jobs -o $jobs; done && \
                  cmp 1 3 && cmp 1 100000 && ./1";
    assert_eq!(project.output(script), (FILES * STRUCTURES).to_string());
}

#[test]
fn compiler_and_program_work_within_a_limit_on_addresses() {
    let source = r#"val () = print "start\n"
                    fun upTo (0, items) = items | upTo (n, items) = upTo (n - 1, n :: items)
                    val () = print (Int.toString (foldl op+ 0 (upTo (100000000, []))))"#;
    let project = Project::with(&[("p.sml", source)]);
    project.output("ulimit -v 2000000; flintc -j2 p.sml");
    let ran = project.run("ulimit -v 150000; ./p");
    assert_eq!((ran.status, &*ran.stdout), (1, "start\n"));
    assert!(ran.stderr.starts_with("out of memory"), "{ran:?}");
}

#[test]
fn running_out_of_memory_is_an_error() {
    let project = Project::with(&[("p.sml", &format!("val x = [{}0]", "0,".repeat(20_000_000)))]);
    project.assert_fails("ulimit -v 400000; flintc p.sml", 1, "flintc has run out of memory");
}

#[test]
fn libraries_are_found_by_flag_by_environment_and_beside_mlton() {
    let project = Project::with(&[
        ("p.mlb", "$(SML_LIB)/greeting/lib.mlb"),
        ("usr/lib/mlton/sml/greeting/lib.mlb", "$(SML_LIB)/basis/basis.mlb hello.sml"),
        ("usr/lib/mlton/sml/greeting/hello.sml", HELLO),
        ("usr/bin/mlton", ""),
    ]);
    project.assert_fails("flintc check p.mlb", 1, "greeting/lib.mlb");
    for prefix in [
        "FLINT_SML_LIB=none:usr/lib/mlton/sml flintc",
        "PATH=usr/bin:$PATH flintc",
        "flintc --sml-lib usr/lib/mlton/sml",
    ] {
        assert_eq!(project.output(&format!("{prefix} run p.mlb")), "hello\n");
    }
}

#[test]
fn json_messages_give_exact_places() {
    let project = Project::with(&[("p.sml", "val s = \"é\"\nval n = \"é\" ^ missing\n")]);
    let ran = project.run("flintc check --message-format=json p.sml");
    let message: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    assert_eq!(
        (ran.status, &message["version"], &message["severity"]),
        (1, &1.into(), &"error".into())
    );
    let expected = serde_json::json!({
        "file": "p.sml",
        "start": { "line": 2, "column": 15, "offset": 28 },
        "end": { "line": 2, "column": 22, "offset": 35 },
    });
    assert_eq!(message["span"], expected);
    assert!(message["rendered"].as_str().unwrap().contains("p.sml:2:15"));
}
