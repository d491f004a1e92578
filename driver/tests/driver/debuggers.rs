//! DWARF, as the real `addr2line` and `gdb` read it.

use crate::Project;

const TREE: &str = "structure Tree =
struct
  datatype tree = Leaf | Node of tree * int * tree
  fun weight n =
    n * 3 + 1
  fun build 0 = Leaf
    | build n = Node (build (n - 1), weight n, Leaf)
  fun depth Leaf = (MLton.GC.collect (); print \"bottom\\n\"; 0)
    | depth (Node (left, _, _)) =
        let val below = depth left
        in below + 1 end
end
val tree = Tree.build (1000 + length (CommandLine.arguments ()))
val () = print (Int.toString (Tree.depth tree + Tree.depth tree))
";

/// SML calls C, which calls SML under a handler, which allocates, raises and calls C again.
const MIXED: [(&str, &str); 2] = [
    (
        "a.sml",
        "val twice = _import \"twice\" reentrant : int -> int;
val leaf = _import \"leaf\" : int -> int;
(*@noinline*) fun fail n = if n > 0 then raise Fail (Int.toString n) else n
(*@noinline*) fun inner n = leaf (fail n handle Fail text => size text) + 1
val () = _export \"back\" : (int -> int) -> unit; (fn n => inner n + 1)
(*@noinline*) fun outer n = twice n + 1
val () = print (Int.toString (outer (1 + length (CommandLine.arguments ()))))
",
    ),
    (
        "b.c",
        "long back(long);\nlong leaf(long n) { return n; }\nlong twice(long n) { return back(back(n)) + 1; }\n",
    ),
];

const BUILD_MIXED: &str = "flintc a.sml b.c -o a --cc-option -g --default-ann 'allowFFI true'";

/// What gdb prints for these commands, without addresses and folders.
fn gdb(project: &Project, commands: &str) -> String {
    std::fs::write(project.path("commands"), commands.replace("; ", "\n")).unwrap();
    project.output(r"gdb -nx -q -batch -x commands ./a 2>&1 | sed -E 's/0x[0-9a-f]+ in //; s| /[^ ]*/| |; s/ +/ /g'")
}

#[track_caller]
fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest
            .split_once(piece)
            .unwrap_or_else(|| panic!("no `{piece}` in its place in\n{text}"))
            .1;
    }
}

#[test]
fn addr2line_gives_lines_and_inlined_calls_unless_stripped() {
    let project = Project::with(&[("a.sml", TREE)]);
    let multiplication =
        "objdump -d a --disassemble=Tree.build | awk '/imul/ { print $1; exit }' | tr -d :";
    for options in ["", "--static"] {
        let script =
            format!("flintc a.sml {options} && addr2line -e a -i -f -s $({multiplication})");
        assert_eq!(project.output(&script), "Tree.weight\na.sml:5\nTree.build\na.sml:7\n");
        assert_eq!(
            project.output("readelf --debug-dump a 2>&1 > /dev/null; strip a && ./a"),
            "bottom\nbottom\n2000"
        );
    }
    assert!(!project.output("flintc a.sml --strip && readelf -SW a").contains("debug"));
}

#[test]
#[ignore = "needs gdb"]
fn gdb_breaks_at_a_line_and_at_a_name_and_steps() {
    let project = Project::with(&[("a.sml", TREE)]);
    project.output("flintc a.sml");
    let text =
        gdb(&project, "tbreak a.sml:5; tbreak Tree.depth; run; bt 2; continue; next; step; bt 3");
    assert_in_order(&gdb(&project, "info functions Tree.depth"), &["a.sml:\n8:"]);
    let inlined = "#0 Tree.weight () at a.sml:5\n#1 Tree.build () at a.sml:7\n";
    let called =
        "#0 Tree.depth () at a.sml:8\n#1 Tree.depth () at a.sml:10\n#2 top_level () at a.sml:14\n";
    assert_in_order(&text, &[inlined, "Tree.depth () at a.sml:8", "let val below", called]);
}

#[test]
#[ignore = "needs gdb"]
fn gdb_sees_through_return_barriers() {
    let project = Project::with(&[("a.sml", TREE)]);
    project.output("flintc a.sml");
    let text = gdb(&project, "catch syscall write; run; bt");
    assert_eq!(text.matches("Tree.depth () at a.sml:10").count(), 1000, "{text}");
    assert!(!text.contains("??") && !text.contains("thunk") && !text.contains("barrier"), "{text}");

    // A barrier lies every 512 of these frames.
    let start = "catch syscall write; run; delete; tbreak a.sml:11; continue";
    let text = gdb(&project, &format!("{start}; {}", ["finish"; 600].join("; ")));
    assert_eq!(text.matches("in below + 1 end").count(), 601, "{text}");
    let text = gdb(&project, &format!("{start}; next; next"));
    assert!(text.contains("top_level ()") && !text.contains("no line number"), "{text}");
}

#[test]
#[ignore = "needs gdb"]
fn gdb_unwinds_through_c_and_callbacks_from_every_instruction() {
    let project = Project::with(&MIXED);
    project.output(BUILD_MIXED);
    let text = gdb(&project, "break leaf; run; bt");
    let frames = ["leaf (n=1) at b.c:2", "inner () at a.sml:4", "a.sml:5", " twice (n="];
    assert_in_order(
        &text,
        &[&frames[..], &["outer () at a.sml:6", "top_level () at a.sml:7"]].concat(),
    );

    assert_eq!(text.matches(" outer ()").count(), 1, "{text}");

    let steps = ["stepi; bt; echo ==\\n"; 120].join("; ");
    let text = gdb(&project, &format!("break inner; run; {steps}"));
    let lost: Vec<_> =
        text.split_terminator("==\n").filter(|trace| !trace.contains(" outer ()")).collect();
    assert!(lost.is_empty() && text.contains("#0 leaf") && text.contains("#0 fail"), "{lost:#?}");
}
