//! Static executables.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian, elf};

use crate::{HELLO, Project};

const STATIC: &str = "flintc --static --default-ann 'allowFFI true'";

/// Checks that `root/p` asks for no dynamic linker, and returns a command that runs it with `root` as
/// its root, if the system allows that.
fn confined(project: &Project) -> Option<String> {
    let bytes = fs::read(project.path("root/p")).unwrap();
    let file = ElfFile64::<LittleEndian>::parse(&*bytes).unwrap();
    for segment in file.elf_program_headers() {
        assert!(![elf::PT_INTERP, elf::PT_DYNAMIC].contains(&segment.p_type(LittleEndian)));
    }
    let is_allowed = project.run("unshare -r --root=/ true").status == 0;
    is_allowed.then(|| "unshare -r --root=root /p".into())
}

/// What the static executable `root/p` prints, in that root if possible.
fn run(project: &Project) -> String {
    project.output(&confined(project).unwrap_or("root/p".into()))
}

#[test]
fn the_basis_works_in_an_empty_root_with_no_c_compiler() {
    let program = r#"
        fun say text = print (text ^ "\n")
        val one = real (length (CommandLine.arguments ()) + 1)
        val () = say (Real.fmt (StringCvt.FIX (SOME 4)) (Math.sin one + Math.exp one))
        val () = say (Date.toString (Date.fromTimeUniv (Time.fromSeconds 86400)))
        val (a, b) : Socket.active UnixSock.stream_sock * Socket.active UnixSock.stream_sock =
          UnixSock.Strm.socketPair ()
        val _ = Socket.sendVec (a, Word8VectorSlice.full (Byte.stringToBytes "sent"))
        val () = say (Byte.bytesToString (Socket.recvVec (b, 4)))
        val () = (_import "puts" : string -> unit;) "from C\000""#;
    let project = Project::with(&[("p.sml", program)]);
    let mlton = "flintc mlton -default-ann 'allowFFI true' -link-opt '-static -lm' -output";
    for build in [&format!("{STATIC} -o"), mlton] {
        project.output(&format!("rm -rf root; mkdir root && CC=none {build} root/p p.sml"));
        assert_eq!(run(&project), "3.5598\nFri Jan 02 00:00:00 1970\nsent\nfrom C\n");
    }
}

#[test]
fn the_static_runtime_has_every_import_of_the_libraries() {
    let mut names = BTreeSet::new();
    for folder in ["../frontend/basis", "../frontend/libraries"] {
        collect_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut names);
    }
    assert!(names.contains("getpwnam"));
    let show = |name| format!("val () = show (_address \"{name}\" : MLton.Pointer.t;)\n");
    let program = "fun show p = print (if p = MLton.Pointer.null then \"?\" else \".\")\n"
        .to_owned()
        + &names.iter().map(show).collect::<String>();
    let project = Project::with(&[("p.sml", &program)]);
    assert_eq!(project.output(&format!("CC=none {STATIC} p.sml && ./p")), ".".repeat(names.len()));
}

fn collect_imports(path: &Path, names: &mut BTreeSet<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.for_each(|entry| collect_imports(&entry.unwrap().path(), names));
    }
    let text = fs::read_to_string(path).unwrap();
    let rests = ["_import", "_address", "_symbol"].iter().flat_map(|word| text.split(word).skip(1));
    let quoted = rests.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    names.extend(quoted.map(|(name, _)| name.to_owned()));
}

#[test]
fn look_ups_read_the_files_whatever_nsswitch_says() {
    let program = r#"
        val () = print (String.concatWith " "
          [ Posix.SysDB.Passwd.home (Posix.SysDB.getpwnam "web"),
            Posix.SysDB.Group.name (Posix.SysDB.getgrgid (Posix.ProcEnv.wordToGid 0w77)),
            NetHostDB.toString (NetHostDB.addr (valOf (NetHostDB.getByName "store"))),
            Int.toString (NetServDB.port (valOf (NetServDB.getByName ("depot", NONE)))),
            NetProtDB.name (valOf (NetProtDB.getByNumber 253)) ])"#;
    let databases = ["passwd", "group", "hosts", "services", "protocols"];
    let project = Project::with(&[
        ("p.sml", program),
        ("other.c", "int other;"),
        ("root/etc/nsswitch.conf", &databases.map(|name| format!("{name}: compat\n")).concat()),
        ("root/etc/passwd", "web:x:77:77::/srv:/bin/sh\n"),
        ("root/etc/group", "staff:x:77:\n"),
        ("root/etc/hosts", "192.0.2.1 store\n"),
        ("root/etc/services", "depot 4242/tcp\n"),
        ("root/etc/protocols", "trial 253\n"),
    ]);
    for c in ["", "other.c"] {
        assert_eq!(project.output(&format!("{STATIC} p.sml {c} -o root/p 2>&1")), "");
        if let Some(command) = confined(&project) {
            assert_eq!(project.output(&command), "/srv staff 192.0.2.1 4242 trial");
        }
    }
}

#[test]
fn c_files_and_archives_are_linked_statically() {
    let program = r#"val () = print (Int32.toString ((_import "foo" : unit -> Int32.int;) ()))"#;
    let source =
        "#include <math.h>\nvolatile double x = 74088; int foo(void) { return lround(cbrt(x)); }";
    let project = Project::with(&[("p.sml", program), ("foo.c", source)]);
    project.output(
        "mkdir root && cc -c foo.c && ar rc libfoo.a foo.o && cc -shared -fPIC foo.c -o libfoo.so",
    );
    for c in ["foo.c", "libfoo.a", "-L. -lfoo"] {
        project.output(&format!("rm -f root/p; {STATIC} p.sml {c} -o root/p"));
        assert_eq!(run(&project), "42");
    }
    project.assert_fails(&format!("{STATIC} p.sml libfoo.so"), 1, "shared library `");
    project.assert_fails(&format!("rm libfoo.a && {STATIC} p.sml -L. -lfoo"), 1, "-lfoo");
}

#[test]
fn a_symbol_that_is_not_there_is_refused_where_it_is_used() {
    let program = "val () = ()\nval () = print (Int32.toString ((_import \"ffs\" : Int32.int -> Int32.int;) 8))";
    let absent = program.replace("ffs", "absent");
    let project = Project::with(&[("p.sml", program), ("q.sml", &absent)]);
    for words in ["no C symbol `ffs`", "p.sml:2:"] {
        project.assert_fails(&format!("{STATIC} p.sml"), 1, words);
    }
    assert_eq!(project.output(&format!("{STATIC} p.sml -l:libc.a && ./p")), "4");
    project.assert_fails(&format!("{STATIC} q.sml -l:libc.a"), 1, "q.sml:2:");
}

#[test]
fn loading_a_library_is_refused_only_if_the_program_reaches_it() {
    let unused =
        r#"fun load name = (_import "dlopen" : string * Int32.int -> MLton.Pointer.t;) (name, 2)"#;
    let project = Project::with(&[
        ("unused.sml", unused),
        ("used.sml", r#"val _ = load "plugin.so\000""#),
        ("hello.sml", HELLO),
        ("load.c", "#include <dlfcn.h>\nvoid *load(char *name) { return dlopen(name, 2); }"),
    ]);
    let output = project.output(&format!("{STATIC} -O0 unused.sml hello.sml && ./hello"));
    assert_eq!(output, "hello\n");
    for words in ["cannot use `dlopen`", "unused.sml:1:"] {
        project.assert_fails(&format!("{STATIC} unused.sml used.sml"), 1, words);
    }
    let words = "load.c: a static executable cannot use `dlopen`";
    project.assert_fails(&format!("{STATIC} hello.sml load.c"), 1, words);
    project.output("cc -c load.c && ar rc libload.a load.o");
    let said = project.output(&format!("{STATIC} hello.sml libload.a --link-option -uload 2>&1"));
    assert!(said.lines().count() == 1 && said.contains("libload.a(load.o): warning"), "{said}");
}
