//! ML Basis files.

use std::fs;
use std::path::{Path, PathBuf};

use flint_frontend::{Input, Options, PathDefinition, check, source_files};
use insta::assert_snapshot;
use tempfile::TempDir;

use crate::{output, rendered, summarised};

/// Files in a folder of their own. The first is the root.
struct Project {
    folder: TempDir,
    root: [PathBuf; 1],
    options: Options,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("BASIS", "$(SML_LIB)/basis/basis.mlb")).unwrap();
        }
        Self { root: [folder.path().join(files[0].0)], folder, options: Options::default() }
    }

    #[track_caller]
    fn run(&self) -> String {
        output(Input::Files(&self.root), &self.options)
    }

    fn messages(&self) -> String {
        let text = rendered(&check(Input::Files(&self.root), &self.options));
        text.replace(&format!("{}/", self.folder.path().display()), "")
    }
}

#[test]
fn a_basis_file_is_elaborated_once_and_a_source_each_time() {
    let project = Project::new(&[
        ("main.mlb", "BASIS lib/once.mlb ./lib/../lib/once.mlb again.sml again.sml"),
        ("lib/once.mlb", "BASIS once.sml"),
        ("lib/once.sml", r#"val () = print "once ""#),
        ("again.sml", r#"val () = print "again ""#),
    ]);
    assert_eq!(project.run(), "once again again ");
}

#[test]
fn modules_are_renamed_and_bases_are_named() {
    let project = Project::new(&[
        (
            "main.mlb",
            "BASIS
            basis First = let modules.sml in bas structure B = A functor G = F signature S end end
              and Second = bas infix.sml end
            basis Third = First
            open Third Second
            main.sml",
        ),
        (
            "modules.sml",
            r#"signature S = sig val x : string end
            structure A = struct val x = "x" end
            functor F (P : S) = struct val y = P.x ^ "y" end"#,
        ),
        ("infix.sml", "infix ++ fun a ++ b = b ^ a"),
        ("main.sml", r#"structure C = G (B : S) val () = print (C.y ++ "z")"#),
    ]);
    assert_eq!(project.run(), "zxy");
}

#[test]
fn what_is_local_stays_hidden_and_a_file_starts_empty() {
    let project = Project::new(&[
        ("main.mlb", "BASIS local a.sml in structure Missing end b.sml inner.mlb"),
        ("a.sml", "val hidden = 1"),
        ("b.sml", "val _ = (hidden, Missing.x)"),
        ("inner.mlb", "c.sml"),
        ("c.sml", "val _ = List.map"),
    ]);
    assert_snapshot!(project.messages(), @"
    error: unbound structure `Missing`
     --> main.mlb:1:53
      |
    1 | $(SML_LIB)/basis/basis.mlb local a.sml in structure Missing end b.sml inner.mlb
      |                                                     ^^^^^^^

    error: unbound value `hidden`
     --> b.sml:1:10
      |
    1 | val _ = (hidden, Missing.x)
      |          ^^^^^^
      |
     ::: a.sml:1:5
      |
    1 | val hidden = 1
      |     ------ declared here, but not in scope
      |
      = help: a `local` hides it, or the ML Basis or CM file does not import it

    error: unbound structure `List`
     --> c.sml:1:9
      |
    1 | val _ = List.map
      |         ^^^^^^^^
      |
      = help: add `$(SML_LIB)/basis/basis.mlb` to the ML Basis file, before this file
    ");
}

#[test]
fn files_in_the_wrong_order_are_named() {
    let project = Project::new(&[
        ("main.mlb", "main.sml a.sml"),
        ("main.sml", "val _ = A.x"),
        ("a.sml", "structure A = struct val x = 1 end"),
    ]);
    assert_snapshot!(project.messages(), @"
    error: unbound structure `A`
     --> main.sml:1:9
      |
    1 | val _ = A.x
      |         ^^^
      |
     ::: a.sml:1:11
      |
    1 | structure A = struct val x = 1 end
      |           - declared here, in a later file
      |
      = help: put `a.sml` before `main.sml`
    ");
}

#[test]
fn a_built_in_library_is_last_on_the_search_path() {
    let mut project = Project::new(&[
        ("main.mlb", "BASIS $(SML_LIB)/smlnj-lib/Util/smlnj-lib.mlb main.sml"),
        ("main.sml", "val () = print (Int.toString (PrimeSizes.pick 12))"),
        ("own/smlnj-lib/Util/smlnj-lib.mlb", "BASIS sizes.sml"),
        ("own/smlnj-lib/Util/sizes.sml", "structure PrimeSizes = struct fun pick n = n end"),
    ]);
    assert_eq!(project.run(), "13");
    project.options.library_path.push(project.folder.path().join("own"));
    assert_eq!(project.run(), "12");
}

#[test]
fn a_built_in_library_brings_only_its_own_exports() {
    let project = Project::new(&[
        ("main.mlb", "BASIS $(SML_LIB)/smlnj-lib/JSON/json-lib.mlb main.sml"),
        ("main.sml", "val _ = (JSONParser.parse, Atom.atom, JSONLexer.peek, List.foldMapl)"),
    ]);
    let messages = project.messages();
    let gist: Vec<_> = messages
        .lines()
        .filter(|line| line.starts_with("error") || line.contains("add `"))
        .collect();
    assert_snapshot!(gist.join("\n"), @"
    error: unbound structure `Atom`
      = help: add `$(SML_LIB)/smlnj-lib/Util/smlnj-lib.mlb` to the ML Basis file, before this file
    error: unbound structure `JSONLexer`
    error: the structure `List` has no value `foldMapl`
    ");
}

#[test]
fn the_sources_of_a_built_in_library_may_be_named_one_by_one() {
    let project = Project::new(&[
        (
            "main.mlb",
            "BASIS own.sml
             $(SML_LIB)/smlnj-lib/Util/ord-map-sig.sml
             $(SML_LIB)/smlnj-lib/Util/redblack-map-fn.sml
             $(SML_LIB)/smlnj-lib/Util/hash-table-rep.sml
             $(SML_LIB)/smlnj-lib/Util/queue-sig.sml
             $(SML_LIB)/smlnj-lib/PP/src/pp-token-sig.sml
             $(SML_LIB)/mlyacc-lib/base.sig
             main.sml",
        ),
        ("own.sml", r#"structure Queue = struct val name = "own" end"#),
        (
            "main.sml",
            "signature ALL = sig structure Q : QUEUE structure T : PP_TOKEN structure L : LEXER end
             structure Map : ORD_MAP = RedBlackMapFn (type ord_key = int val compare = Int.compare)
             val () = Map.app print (Map.singleton (1, Queue.name))",
        ),
    ]);
    assert_eq!(project.run(), "own");

    let project = Project::new(&[("main.mlb", "$(SML_LIB)/smlnj-lib/PP/redblack-map-fn.sml")]);
    let expected = "error: cannot find the library `smlnj-lib/PP/redblack-map-fn.sml`";
    assert_eq!(project.messages().lines().next(), Some(expected));
}

#[test]
fn paths_may_have_variables_spaces_and_accents() {
    let mut project = Project::new(&[
        (
            "main.mlb",
            "\u{FEFF}BASIS\r\n\"my café/a.sml\" $(PLACE)/$(TARGET_OS).sml $(SML_LIB)/extra/lib.mlb",
        ),
        ("my café/a.sml", r#"val () = print "a""#),
        ("deep/er/linux.sml", r#"val () = print "b""#),
        ("libraries/extra/lib.mlb", "BASIS c.sml"),
        ("libraries/extra/c.sml", r#"val () = print "c""#),
        ("map", "OUTER deep\r\n\r\nPLACE overridden\r\n"),
    ]);
    project.options.path_definitions = vec![
        PathDefinition::Variable("OUTER".into(), "overridden".into()),
        PathDefinition::Map(project.folder.path().join("map")),
        PathDefinition::Variable("PLACE".into(), "$(OUTER)/er".into()),
    ];
    project.options.library_path.push(project.folder.path().join("libraries"));
    assert_eq!(project.run(), "abc");
}

#[test]
fn each_file_that_cannot_be_loaded_is_named() {
    let project = Project::new(&[
        ("main.mlb", "absent.sml\n$(NOWHERE)/a.sml\nother.mlb\nnotes.txt"),
        ("other.mlb", "main.mlb"),
    ]);
    assert_snapshot!(project.messages(), @"
    error: cannot read `absent.sml`: No such file or directory
     --> main.mlb:1:1
      |
    1 | absent.sml
      | ^^^^^^^^^^

    error: the path variable `NOWHERE` is not defined
     --> main.mlb:2:1
      |
    2 | $(NOWHERE)/a.sml
      | ^^^^^^^^^^^^^^^^
      |
      = help: define it with `--path-var`, or with `-mlb-path-var` in MLton mode

    error: ML Basis files form a cycle: main.mlb -> other.mlb -> main.mlb
     --> other.mlb:1:1
      |
    1 | main.mlb
      | ^^^^^^^^

    error: cannot tell what kind of file `notes.txt` is
     --> main.mlb:4:1
      |
    4 | notes.txt
      | ^^^^^^^^^
      |
      = note: names must end in `.mlb`, `.cm`, `.sml`, `.sig`, `.fun`, `.ML`, `.lex` or `.grm`
    ");
}

#[test]
fn annotations_hold_only_where_they_are_written() {
    let project = Project::new(&[
        (
            "main.mlb",
            "BASIS
ann \"allowDoDecls true\" \"shiny true\" \"smlnj: anything\" in a.sml inner.mlb end",
        ),
        ("inner.mlb", "b.sml"),
        ("a.sml", "do ()"),
        ("b.sml", "do ()"),
    ]);
    assert_snapshot!(project.messages(), @r#"
    warning: unknown annotation "shiny true" ignored
     --> main.mlb:2:25
      |
    2 | ann "allowDoDecls true" "shiny true" "smlnj: anything" in a.sml inner.mlb end
      |                         ^^^^^^^^^^^^

    error: Standard ML has no `do` declarations
     --> b.sml:1:1
      |
    1 | do ()
      | ^^
      |
      = help: allow this Successor ML extension with the annotation "allowDoDecls true"
    "#);
}

#[test]
fn force_used_spares_what_a_library_exports() {
    let project = Project::new(&[
        (
            "main.mlb",
            r#"BASIS ann "warnUnused true" "forceUsed" in local a.sml in structure A end end"#,
        ),
        ("a.sml", "structure A = struct val exported = 1 end\nval idle = 2"),
    ]);
    assert_snapshot!(project.messages(), @"
    warning: the variable `idle` is never used
     --> a.sml:2:5
      |
    2 | val idle = 2
      |     ^^^^
    ");
}

#[test]
fn force_used_does_not_spare_what_is_shadowed() {
    for exports in ["a.sml", "local hidden.sml in a.sml end", "basis B = bas a.sml end"] {
        let main = format!(r#"BASIS ann "warnUnused true" "forceUsed" in {exports} end"#);
        let source = "val x = 1 val y = 2 structure S = struct val y = 3 end open S val x = 4";
        let project =
            Project::new(&[("main.mlb", &main), ("a.sml", source), ("hidden.sml", "infix z")]);
        assert_eq!(
            summarised(&check(Input::Files(&project.root), &project.options)),
            "1:5: the variable `x` is never used\n1:15: the variable `y` is never used\n",
            "{exports}"
        );
    }
}

#[test]
fn files_are_listed_even_before_they_exist() {
    let project =
        Project::new(&[("main.mlb", "BASIS a.mlb parser.grm.sml a.mlb"), ("a.mlb", "a.sml")]);
    let paths = source_files(&project.root, &project.options).unwrap();
    let names: Vec<_> =
        paths.iter().map(|path| path.strip_prefix(&project.folder).unwrap()).collect();
    assert_eq!(names, ["main.mlb", "a.mlb", "a.sml", "parser.grm.sml"].map(Path::new));
}
