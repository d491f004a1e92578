//! What an editor asks. In a place, `^` marks the offset within some text that the file has once.

use std::fmt::Write;
use std::path::PathBuf;

use flint_frontend::Options;
use flint_frontend::service::{Interrupted, Interrupter, Place, Session, Symbol};
use insta::assert_snapshot;
use tempfile::TempDir;

/// Unsaved files in a folder of their own. The first is the root.
pub(crate) struct Editor {
    pub session: Session,
    folder: TempDir,
}

impl Editor {
    pub(crate) fn new(files: &[(&str, impl AsRef<str>)]) -> Self {
        let folder = TempDir::new().unwrap();
        let session = Session::new(vec![folder.path().join(files[0].0)], Options::default());
        let mut editor = Self { session, folder };
        files.iter().for_each(|(name, text)| editor.set(name, text.as_ref()));
        editor
    }

    fn of(text: &str) -> Self {
        Self::new(&[("a.sml", text)])
    }

    pub(crate) fn set(&mut self, name: &str, text: &str) {
        let text = text.trim_start_matches('\n').replace("BASIS", "$(SML_LIB)/basis/basis.mlb");
        self.session.set_text(&self.path(name), text.into());
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `text` without the name of the folder.
    pub(crate) fn relative(&self, text: &str) -> String {
        let folder = self.folder.path();
        let without = |text: &str, folder: &std::path::Path| {
            text.replace(&format!("{}/", folder.display()), "")
        };
        without(&without(text, &folder.canonicalize().unwrap()), folder)
    }

    /// The file and the offset of a marked text.
    #[track_caller]
    fn at(&mut self, marked: &str) -> (PathBuf, usize) {
        let (wanted, mut found) = (marked.replacen('^', "", 1), Vec::new());
        for path in self.session.files() {
            let text = String::from_utf8(self.session.text(&path).unwrap().into()).unwrap();
            let offsets = text.match_indices(&wanted).map(|(at, _)| at + marked.find('^').unwrap());
            found.extend(offsets.map(|offset| (path.clone(), offset)));
        }
        assert_eq!(found.len(), 1, "{marked}");
        found.remove(0)
    }

    /// The file of a place, and its line with brackets round it.
    fn show(&mut self, Place { path, range }: &Place) -> String {
        let text = String::from_utf8(self.session.text(path).unwrap().into()).unwrap();
        let before = text[..range.start].rsplit('\n').next().unwrap().trim_start();
        let after = text[range.end..].lines().next().unwrap_or_default();
        self.relative(&format!("{}: {before}«{}»{after}", path.display(), &text[range.clone()]))
    }

    /// What `ask` says at each place.
    fn each(
        &mut self,
        places: &[&str],
        ask: impl Fn(&mut Self, PathBuf, usize) -> Vec<String>,
    ) -> String {
        let mut text = String::new();
        for marked in places {
            let (path, offset) = self.at(marked);
            writeln!(text, "{marked}").unwrap();
            let answers = ask(self, path, offset);
            answers
                .iter()
                .flat_map(|it| it.lines())
                .for_each(|line| writeln!(text, "    {line}").unwrap());
        }
        text
    }

    fn hovers(&mut self, places: &[&str]) -> String {
        self.each(places, |editor, path, offset| {
            let Some(hover) = editor.session.hover(&path, offset) else { return Vec::new() };
            let instance = hover.instance.map(|ty| format!("here: {ty}"));
            let comment = hover.comment.map(|comment| format!("(* {comment} *)"));
            [Some(hover.specification), instance, comment].into_iter().flatten().collect()
        })
    }

    fn definitions(&mut self, places: &[&str]) -> String {
        self.each(places, |editor, path, offset| {
            editor.session.definitions(&path, offset).iter().map(|it| editor.show(it)).collect()
        })
    }

    fn completions(&mut self, places: &[&str]) -> String {
        self.each(places, |editor, path, offset| {
            let found = editor.session.completions(&path, offset);
            let prefix = editor.session.text(&path).unwrap()[found.range].to_vec();
            let names =
                found.names.into_iter().filter(|it| it.name.as_bytes().starts_with(&prefix));
            names
                .map(|it| format!("{:?} {} {}", it.kind, it.name, it.ty.unwrap_or_default()))
                .collect()
        })
    }

    /// The files that renaming changes, as they then are.
    fn renamed(&mut self, marked: &str, new: &str) -> String {
        let (path, offset) = self.at(marked);
        match self.session.rename(&path, offset, new) {
            Ok(edits) => self.edited(&edits).into_iter().map(|(_, text)| text + "\n").collect(),
            Err(refusal) => format!("{refusal:?}"),
        }
    }

    /// Applies every fix, one at a time, and gives the first file. No diagnostic may be left.
    #[track_caller]
    fn fixed(mut self) -> String {
        loop {
            self.session.analyse().unwrap();
            let Some(diagnostic) = self.session.diagnostics().into_iter().next() else { break };
            let edits = diagnostic.fix.unwrap_or_else(|| panic!("{}", diagnostic.message)).edits;
            let edits: Vec<_> = edits
                .into_iter()
                .map(|(span, new)| (self.session.place(span).unwrap(), new))
                .collect();
            for (path, text) in self.edited(&edits) {
                self.session.set_text(&path, text.into());
            }
        }
        String::from_utf8(self.session.text(&self.path("a.sml")).unwrap().into()).unwrap()
    }

    fn edited(&mut self, edits: &[(Place, String)]) -> Vec<(PathBuf, String)> {
        let file = |edits: &[(Place, String)]| {
            let path = edits[0].0.path.clone();
            let mut text = String::from_utf8(self.session.text(&path).unwrap().into()).unwrap();
            edits
                .iter()
                .rev()
                .for_each(|(place, new)| text.replace_range(place.range.clone(), new));
            (path, text)
        };
        edits.chunk_by(|one, next| one.0.path == next.0.path).map(file).collect()
    }

    /// The diagnostics so far.
    pub(crate) fn messages(&mut self) -> String {
        let diagnostics = self.session.diagnostics();
        let rendered = diagnostics.iter().map(|it| it.render(self.session.sources(), false));
        self.relative(&rendered.collect::<String>())
    }

    fn headlines(&mut self) -> Vec<String> {
        self.session.diagnostics().into_iter().map(|it| it.message).collect()
    }
}

/// Modules of every kind, in several files.
pub(crate) const STACKS: [(&str, &str); 6] = [
    (
        "all.mlb",
        "BASIS local lib.mlb in structure Pile = Stack functor Twice signature STACK end main.sml",
    ),
    ("lib.mlb", "BASIS stack.sig stack.sml twice.fun"),
    (
        "stack.sig",
        "
signature SIZED = sig
  type 'a t
  val size : 'a t -> int
end
signature STACK = sig
  include SIZED
  exception Empty
  val empty : 'a t
  (* Puts an item
   * on top. *)
  val push : 'a * 'a t -> 'a t
end",
    ),
    (
        "stack.sml",
        "
structure Stack :> STACK = struct
  type 'a t = 'a list
  exception Empty
  val empty = []
  (* Takes linear time. *)
  fun size [] = 0
    | size (_ :: rest) = 1 + size rest
  fun push (item, items) = item :: items
end",
    ),
    (
        "twice.fun",
        "
functor Twice (S : STACK) = struct
  datatype 'a pair = Pair of 'a S.t * 'a S.t
  fun both x = Pair (S.push (x, S.empty), S.empty)
end",
    ),
    (
        "main.sml",
        r#"
structure Both = Twice (Pile)
structure Other = Twice (Pile)
val one = Pile.push (1, Pile.empty)
val Both.Pair (left, _) = Both.both "a"
local open Pile in val count = size left end
val names : string Pile.t list = List.rev []
val () = print (Int.toString count)"#,
    ),
];

#[test]
fn hover_has_both_types_and_the_comment() {
    let places = [
        "Pile.^push",
        "= ^size left",
        "(^left",
        "Both.^Pair",
        "Pile.^t list",
        "S.^push",
        "^Both.both",
        "= ^Twice (Pile)\nval",
        "^SIZED =",
        "1 ^+",
        "val^ one",
    ];
    assert_snapshot!(Editor::new(&STACKS).hovers(&places), @"
    Pile.^push
        val push : 'a * 'a Pile.t -> 'a Pile.t
        here: int * int Pile.t -> int Pile.t
        (* Puts an item
        on top. *)
    = ^size left
        val size : 'a t -> int
        here: string t -> int
        (* Takes linear time. *)
    (^left
        val left : string Pile.t
    Both.^Pair
        Pair : 'a Pile.t * 'a Pile.t -> 'a Both.pair
        here: string Pile.t * string Pile.t -> string Both.pair
    Pile.^t list
        type 'a t
    S.^push
        val push : 'a * 'a S.t -> 'a S.t
        (* Puts an item
        on top. *)
    ^Both.both
        structure Both : sig
          datatype 'a pair = Pair of 'a Pile.t * 'a Pile.t
          val both : 'a -> 'a pair
        end
    = ^Twice (Pile)
    val
        functor Twice (S : sig
          type 'a t
          val size : 'a t -> int
          exception Empty
          val empty : 'a t
          val push : 'a * 'a t -> 'a t
        end) : sig
          datatype 'a pair = Pair of 'a S.t * 'a S.t
          val both : 'a -> 'a pair
        end
    ^SIZED =
        signature SIZED = sig
          type 'a t
          val size : 'a t -> int
        end
    1 ^+
        val + : 'a * 'a -> 'a
        here: int * int -> int
    val^ one
    ");
}

#[test]
fn definitions_are_found_behind_modules() {
    let places = [
        "Pile.^push",
        "= ^size left",
        "Pile.^t list",
        "^Pile.empty",
        "Both.^both",
        "S.^push",
        "val ^size",
        "include ^SIZED",
        "functor ^Twice sig",
        "1 ^+",
    ];
    assert_snapshot!(Editor::new(&STACKS).definitions(&places), @"
    Pile.^push
        stack.sml: fun «push» (item, items) = item :: items
    = ^size left
        stack.sml: fun «size» [] = 0
    Pile.^t list
        stack.sml: type 'a «t» = 'a list
    ^Pile.empty
        stack.sml: structure «Stack» :> STACK = struct
    Both.^both
        twice.fun: fun «both» x = Pair (S.push (x, S.empty), S.empty)
    S.^push
        stack.sml: fun «push» (item, items) = item :: items
    val ^size
        stack.sml: fun «size» [] = 0
    include ^SIZED
        stack.sig: signature «SIZED» = sig
    functor ^Twice sig
        twice.fun: functor «Twice» (S : STACK) = struct
    1 ^+
    ");
}

#[test]
fn definitions_lead_into_the_basis() {
    let mut editor = Editor::new(&STACKS);
    for (marked, name) in [("List.^rev", "rev"), ("^print", "print"), ("^Int.", "Int")] {
        let (path, offset) = editor.at(marked);
        let [place] = &editor.session.definitions(&path, offset)[..] else { panic!("{marked}") };
        assert!(place.path.starts_with("<basis>") && !place.path.ends_with(".sig"), "{place:?}");
        assert_eq!(
            &editor.session.text(&place.path).unwrap()[place.range.clone()],
            name.as_bytes()
        );
    }
}

#[test]
fn references_pass_through_specifications_but_not_to_other_implementations() {
    let mut editor = Editor::of(
        "
signature S = sig val x : int end
structure A : S = struct val x = 1 end
structure B : S = struct val x = 2 end
functor F (P : S) = struct val y = P.x end
structure C = F (A) and D = F (A)
val a = A.x
val b = B.x",
    );
    let found = editor.each(&["A.^x", "val ^x :"], |editor, path, offset| {
        let found = editor.session.references(&path, offset);
        found.iter().map(|(place, role)| format!("{role:?} {}", editor.show(place))).collect()
    });
    assert_snapshot!(found, @"
    A.^x
        Definition a.sml: signature S = sig val «x» : int end
        Definition a.sml: structure A : S = struct val «x» = 1 end
        Use a.sml: functor F (P : S) = struct val y = P.«x» end
        Use a.sml: val a = A.«x»
    val ^x :
        Definition a.sml: signature S = sig val «x» : int end
        Definition a.sml: structure A : S = struct val «x» = 1 end
        Definition a.sml: structure B : S = struct val «x» = 2 end
        Use a.sml: functor F (P : S) = struct val y = P.«x» end
        Use a.sml: val a = A.«x»
        Use a.sml: val b = B.«x»
    ");
}

#[test]
fn renaming_changes_all_that_must_agree() {
    assert_snapshot!(Editor::new(&STACKS).renamed("= ^size left", "depth"), @r#"
    structure Both = Twice (Pile)
    structure Other = Twice (Pile)
    val one = Pile.push (1, Pile.empty)
    val Both.Pair (left, _) = Both.both "a"
    local open Pile in val count = depth left end
    val names : string Pile.t list = List.rev []
    val () = print (Int.toString count)
    signature SIZED = sig
      type 'a t
      val depth : 'a t -> int
    end
    signature STACK = sig
      include SIZED
      exception Empty
      val empty : 'a t
      (* Puts an item
       * on top. *)
      val push : 'a * 'a t -> 'a t
    end
    structure Stack :> STACK = struct
      type 'a t = 'a list
      exception Empty
      val empty = []
      (* Takes linear time. *)
      fun depth [] = 0
        | depth (_ :: rest) = 1 + depth rest
      fun push (item, items) = item :: items
    end
    "#);
    assert_snapshot!(Editor::new(&STACKS).renamed("^Pile.empty", "Heap"), @r#"
    $(SML_LIB)/basis/basis.mlb local lib.mlb in structure Heap = Stack functor Twice signature STACK end main.sml
    structure Both = Twice (Heap)
    structure Other = Twice (Heap)
    val one = Heap.push (1, Heap.empty)
    val Both.Pair (left, _) = Both.both "a"
    local open Heap in val count = size left end
    val names : string Heap.t list = List.rev []
    val () = print (Int.toString count)
    "#);
    assert_snapshot!(Editor::new(&STACKS).renamed("structure ^Stack", "Lifo"), @"
    $(SML_LIB)/basis/basis.mlb local lib.mlb in structure Pile = Lifo functor Twice signature STACK end main.sml
    structure Lifo :> STACK = struct
      type 'a t = 'a list
      exception Empty
      val empty = []
      (* Takes linear time. *)
      fun size [] = 0
        | size (_ :: rest) = 1 + size rest
      fun push (item, items) = item :: items
    end
    ");
    let puns = "fun area {width, height : int as h} = width * height val _ = #width {width = 1}";
    assert_snapshot!(Editor::of(puns).renamed("= ^width", "w"), @"fun area {width = w, height : int as h} = w * height val _ = #width {width = 1}");
    assert_snapshot!(Editor::of(puns).renamed("* ^height", "tall"), @"fun area {width, height = tall : int as h} = width * tall val _ = #width {width = 1}");
    let infix = "infixr 5 ++ fun [] ++ b = b | (a :: r) ++ b = a :: r ++ b val _ = op ++";
    assert_snapshot!(Editor::of(infix).renamed("op ^++", "<+>"), @"infixr 5 <+> fun [] <+> b = b | (a :: r) <+> b = a :: r <+> b val _ = op <+>");
    let shared = "functor F (structure A : sig type t end structure B : sig type t end sharing A = B) = struct end";
    assert_snapshot!(Editor::of(shared).renamed("A : sig type ^t", "u"), @"functor F (structure A : sig type u end structure B : sig type u end sharing A = B) = struct end");
    let group = [
        ("all.cm", "Library structure A is $/basis.cm a.sml"),
        ("a.sml", "structure A = struct end"),
    ];
    assert_snapshot!(Editor::new(&group).renamed("^A = struct", "B"), @"
    structure B = struct end
    Library structure B is $/basis.cm a.sml
    ");
}

#[test]
fn renaming_refuses_to_change_the_meaning() {
    for (text, marked, new, refusal) in [
        ("val a = 1 fun f b = a + b", "val ^a", "b", "Capture"),
        ("val a = 1 fun f b = a + b", "f ^b", "a", "Capture"),
        ("fun f b = 1", "f ^b", "NONE", "Capture"),
        ("datatype t = A | B val f = fn x => 1", "^A", "x", "Capture"),
        ("fun f (a, b) = 1", "^a,", "b", "Capture"),
        ("fun f x = x val y = f 1", "fun ^f", "o", "Capture"),
        ("structure S = struct val a = 1 end val b = 2 open S val c = b", "^a =", "b", "Capture"),
        (
            "structure S : sig val a : int end = struct val a = 1 val b = 2 end",
            "^b",
            "a",
            "Capture",
        ),
        ("val a = length []", "^length", "size", "BuiltIn"),
        (
            "structure S : OPTION = struct open Option fun isSome _ = true end",
            "^isSome",
            "has",
            "BuiltIn",
        ),
        ("val a = 1", "^a =", "end", "NotAnIdentifier"),
        ("val a = 1", "^a =", "A.b", "NotAnIdentifier"),
        ("val r = {a = 1}", "{^a", "b", "NothingToRename"),
        ("val a = 1 val b = (a", "^a =", "c", "HasErrors"),
    ] {
        let mut editor = Editor::of(text);
        assert_eq!(editor.renamed(marked, new), refusal, "{text}");
        assert_eq!(editor.session.text(&editor.path("a.sml")), Some(text.as_bytes()));
    }
}

#[test]
fn completion_works_in_text_that_does_not_parse() {
    let mut editor = Editor::of(
        r#"
structure Zoo = struct type zebra = int val zest = 1 structure Zone = struct val zip = "" end end
val point = {zed = 1, zulu = 2.0}
fun first zig = let val zag = zig + 1 in (za
fun second zig = Zoo.
fun third _ = Zoo.Zone.z
val fourth = #z point
fun fifth (zap : int) = case zap of zen => [ze, #
fun sixth ({zed = 1, zu} : {zed : int, zulu : real}) = 1
val seventh = List.tabu
val eighth = z
val zlater = 1"#,
    );
    let places =
        ["(za^\n", "Zoo.^\n", "Zone.z^", "#z^", "[ze^", ", #^", ", zu^}", "tabu^", "= z^\n"];
    assert_snapshot!(editor.completions(&places), @"
    (za^

        Variable zag int
    Zoo.^

        Structure Zone 
        Type zebra 
        Variable zest int
    Zone.z^
        Variable zip string
    #z^
        Field zed int
        Field zulu real
    [ze^
        Variable zen int
    , #^
        Field z 
        Field zed 
        Field zu 
        Field zulu 
    , zu^}
        Field zulu real
    tabu^
        Function tabulate int * (int -> 'a) -> 'a list
    = z^
    ");
}

#[test]
fn a_blank_place_has_the_scope_before_it() {
    let mut editor =
        Editor::of("fun first inner =\n  \nval outer = fn bound => 1 + \n\nval last = 1");
    let mut visible = |marked| {
        let (path, offset) = editor.at(marked);
        let names = editor.session.completions(&path, offset).names;
        let all = ["first", "inner", "outer", "bound", "last"].into_iter();
        all.filter(|name| names.iter().any(|it| it.name == *name)).collect::<Vec<_>>()
    };
    assert_eq!(visible("=\n  ^\n"), ["first", "inner"]);
    assert_eq!(visible("+ ^\n"), ["first", "bound"]);
    assert_eq!(visible("\n^\nval last"), ["first", "outer"]);
}

#[test]
fn the_scope_at_the_end_of_a_file_is_not_that_of_its_neighbour() {
    let files = [("all.mlb", "a.sml b.sml"), ("a.sml", "val own = 1"), ("b.sml", " ")];
    let mut editor = Editor::new(&files);
    editor.session.analyse().unwrap();
    // The files keep their spans, and change their order.
    editor.set("all.mlb", "b.sml a.sml");
    editor.session.analyse().unwrap();
    let names = editor.session.completions(&editor.path("b.sml"), 0).names;
    assert!(names.iter().all(|it| it.name != "own"), "{names:?}");
}

const SHAPES: &str = "
structure Shape = struct
  datatype 'a t = Dot | Box of {side : 'a}
  exception Flat
  fun area Dot = raise Flat
    | area (Box {side}) = let val square = side * side in square end
  and twice (shape : int t) = 2 * area shape
end
val sizes = map Shape.area []";

#[test]
fn symbols_are_a_tree() {
    fn outline(symbols: &[Symbol], depth: usize) -> String {
        let lines = |it: &Symbol| {
            let extent = SHAPES[1..][it.extent.clone()].split_whitespace().collect::<Vec<_>>();
            let (first, last) = (extent[0], extent[extent.len() - 1]);
            format!(
                "{:depth$}{:?} {}: {first} … {last}\n{}",
                "",
                it.kind,
                it.name,
                outline(&it.children, depth + 2)
            )
        };
        symbols.iter().map(lines).collect()
    }
    let mut editor = Editor::of(SHAPES);
    assert_snapshot!(outline(&editor.session.symbols(&editor.path("a.sml")), 0), @"
    Structure Shape: structure … end
      Type t: datatype … 'a}
        Constructor Dot: datatype … 'a}
        Constructor Box: datatype … 'a}
      Exception Flat: exception … Flat
      Function area: area … end
        Variable square: val … side
      Function twice: twice … shape
    Variable sizes: val … []
    ");
}

#[test]
fn each_name_has_a_class_and_each_binder_a_type() {
    let (mut editor, text) = (Editor::of(SHAPES), &SHAPES[1..]);
    let (path, mut marked) = (editor.path("a.sml"), text.to_owned());
    for it in editor.session.mentions(&path).iter().rev() {
        let role = &format!("{:?}", it.role)[..1];
        marked.insert_str(
            it.range.end,
            &format!("‹{:?} {role}{}›", it.kind, if it.is_built_in { "*" } else { "" }),
        );
    }
    assert_snapshot!(marked, @"
    structure Shape‹Structure D› = struct
      datatype 'a‹TypeVariable U› t‹Type D› = Dot‹Constructor D› | Box‹Constructor D› of {side‹Field U› : 'a‹TypeVariable U›}
      exception Flat‹Exception D›
      fun area‹Function D› Dot‹Constructor U› = raise Flat‹Exception U›
        | area‹Function R› (Box‹Constructor U› {side‹Parameter D›}) = let val square‹Variable D› = side‹Parameter U› *‹Function U*› side‹Parameter U› in square‹Variable U› end
      and twice‹Function D› (shape‹Parameter D› : int‹Type U*› t‹Type U›) = 2 *‹Function U*› area‹Function U› shape‹Parameter U›
    end
    val sizes‹Variable D› = map‹Function U*› Shape‹Structure U›.area‹Function U› []
    ");
    let binders = editor.session.binders(&path, 0..text.len()).into_iter();
    let binders: String = binders.map(|it| format!("{} : {}\n", &text[it.range], it.ty)).collect();
    assert_snapshot!(binders, @"
    area : int t -> int
    side : int
    square : int
    twice : int t -> int
    sizes : int list
    ");
}

#[test]
fn a_functor_s_body_is_recorded_once() {
    let mut editor = Editor::new(&STACKS);
    let (path, offset) = editor.at("both ^x");
    assert_eq!(editor.session.references(&path, offset).len(), 2);
    let listing = editor.session.definitions_and_uses();
    let listing = editor.relative(&listing);
    assert_eq!(
        listing
            .matches("variable both twice.fun 3.7 \"'a -> 'a pair\"\n    main.sml 4.32\n")
            .count(),
        1,
        "{listing}"
    );
}

#[test]
fn signatures_name_types_as_they_would_be_written() {
    let mut editor = Editor::of(
        "
structure A :> sig eqtype t type 'a u = t * 'a val zero : t end =
  struct type t = int type 'a u = t * 'a val zero = 0 end
structure B = struct structure Copy = A type t = A.t exception E of t end
local datatype hidden = Hidden in val secret = Hidden type shown = hidden end
functor Empty () = struct end
functor Open (type key val less : key * key -> bool) = struct fun min (a, b) = if less (a, b) then a else b end
val shadowed = 1
infixr 3 $
fun shadowed {field} = field",
    );
    assert_snapshot!(editor.session.signatures(&editor.path("a.sml")).unwrap(), @"
    structure A : sig
      eqtype t
      type 'a u = t * 'a
      val zero : t
    end
    structure B : sig
      structure Copy : sig
        type t = A.t
        type 'a u = t * 'a
        val zero : t
      end
      type t = A.t
      exception E of t
    end
    val secret : shown
    eqtype shown
    functor Empty () : sig
    end
    functor Open (
      type key
      val less : key * key -> bool
    ) : sig
      val min : key * key -> key
    end
    infixr 3 $
    val shadowed : {field: 'a} -> 'a
    ");
}

#[test]
fn fixes_correct_names() {
    let text = "datatype t = Leaf of int\nfun count (Laef n) = List.lenght [cuont, #sise {size = count}]\nval _ : float = 1.0";
    assert_snapshot!(Editor::of(text).fixed(), @"
    datatype t = Leaf of int
    fun count (Leaf n) = List.length [count, #size {size = count}]
    val _ : real = 1.0
    ");
}

#[test]
fn fixes_add_the_missing_cases() {
    let text = "
structure T = struct datatype t = A | B of int | C of t * bool end
fun f T.A = 1
fun g x =
  case x of
      T.A => 1
    | T.C (_, true) => case x of _ => 2
infix ++
fun [] ++ _ = 0
datatype sum = Zero | ++ of sum * sum
fun i Zero = 0
val h = (fn SOME 0 => (fn x => x))";
    assert_snapshot!(Editor::of(text).fixed(), @r#"
    structure T = struct datatype t = A | B of int | C of t * bool end
    fun f T.A = 1
      | f (T.B _) = raise Fail "not implemented"
      | f (T.C _) = raise Fail "not implemented"
    fun g x =
      case x of
          T.A => 1
        | T.C (_, true) => (case x of _ => 2)
        | T.B _ => raise Fail "not implemented"
        | T.C (_, false) => raise Fail "not implemented"
    infix ++
    fun [] ++ _ = 0
      | op ++ (_ :: _, _) = raise Fail "not implemented"
    datatype sum = Zero | ++ of sum * sum
    fun i Zero = 0
      | i (op ++ _) = raise Fail "not implemented"
    val h = (fn SOME 0 => (fn x => x)
              | NONE => raise Fail "not implemented"
              | SOME _ => raise Fail "not implemented")
    "#);
    let fixed = Editor::of("fun f true = 1\r\nval x = 1\r\n").fixed();
    assert_eq!(fixed.matches('\n').count(), fixed.matches("\r\n").count());
}

#[test]
fn fixes_add_the_missing_parts_of_a_structure() {
    let text = "
signature S = sig
  type 'a t
  type pair = int * int
  datatype d = A | B of pair t
  exception Stop of d
  structure Inner : sig eqtype key val zero : key end
  val there : int
  val + : 'a t -> int
end
structure M : S = struct
    val there = 1
end
structure N : sig val x : int end = struct end";
    assert_snapshot!(Editor::of(text).fixed(), @r#"
    signature S = sig
      type 'a t
      type pair = int * int
      datatype d = A | B of pair t
      exception Stop of d
      structure Inner : sig eqtype key val zero : key end
      val there : int
      val + : 'a t -> int
    end
    structure M : S = struct
        val there = 1
        type 'a t = unit
        type pair = int * int
        datatype d = A | B of pair t
        structure Inner = struct
          type key = unit
          val zero = raise Fail "not implemented"
        end
        exception Stop of d
        fun op + _ = raise Fail "not implemented"
    end
    structure N : sig val x : int end = struct
      val x = raise Fail "not implemented"
    end
    "#);
}

#[test]
fn an_edit_keeps_the_work_before_it_and_answers_for_its_own_file_first() {
    let error = |name: &str| format!("val _ = {name}");
    let files = [
        ("all.mlb", "a.sml b.sml c.sml".into()),
        ("a.sml", error("a")),
        ("b.sml", error("b")),
        ("c.sml", error("c")),
    ];
    let mut editor = Editor::new(&files);
    editor.session.analyse().unwrap();
    editor.set("b.sml", &error("edited"));
    assert_eq!(editor.headlines(), ["unbound value `a`"]);
    editor.session.analyse_through(&editor.path("b.sml")).unwrap();
    assert_eq!(editor.headlines(), ["unbound value `a`", "unbound value `edited`"]);
    editor.session.analyse().unwrap();
    editor.set("a.sml", &error("a"));
    assert_eq!(editor.headlines().len(), 3, "the same text is no edit");
}

#[test]
fn an_interrupted_analysis_can_be_taken_up_again() {
    let (mut editor, interrupter) = (Editor::new(&STACKS), Interrupter::default());
    editor.session = editor.session.with_interrupter(interrupter.clone());
    editor.session.analyse_through(&editor.path("stack.sig")).unwrap();
    interrupter.interrupt();
    assert_eq!(editor.session.analyse(), Err(Interrupted));
    assert_eq!(editor.session.analyse(), Ok(()));
    assert_eq!(editor.messages(), "");
    assert_eq!(editor.hovers(&["val ^one"]), "val ^one\n    val one : int Pile.t\n");
}

#[test]
fn what_a_later_file_did_to_an_earlier_one_is_undone() {
    let root = "BASIS ann \"warnUnused true\" in a.sml end b.sml";
    let first = "val cell = ref [] val _ = later";
    let mut editor =
        Editor::new(&[("all.mlb", root), ("a.sml", first), ("b.sml", "val later = cell := [1]")]);
    editor.session.analyse().unwrap();
    assert!(editor.messages().contains("in a later file"));
    editor.set("b.sml", "val _ = cell := [Time.zeroTime]");
    editor.session.analyse().unwrap();
    assert!(!editor.messages().contains("in a later file"));
    assert_eq!(editor.hovers(&["val ^cell"]), "val ^cell\n    val cell : Time.time list ref\n");

    editor.set("a.sml", "val cell = ref []");
    editor.session.analyse().unwrap();
    assert_eq!(editor.messages(), "");
    editor.set("b.sml", "");
    editor.session.analyse().unwrap();
    assert_eq!(
        editor.headlines(),
        ["nothing determines the type of `cell`", "the variable `cell` is never used"]
    );
}

#[test]
fn the_disk_is_read_again_when_asked() {
    let mut editor = Editor::new(&[("all.mlb", "a.sml")]);
    let path = editor.path("a.sml");
    assert!(editor.messages().contains("cannot read"));
    std::fs::write(&path, "val saved = 1").unwrap();
    editor.session.reread();
    assert_eq!(editor.session.signatures(&path).unwrap(), "val saved : int\n");
    editor.set("a.sml", "val unsaved = 1");
    editor.session.reread();
    assert_eq!(editor.session.signatures(&path).unwrap(), "val unsaved : int\n");
    editor.session.revert(&path);
    assert_eq!(editor.session.signatures(&path).unwrap(), "val saved : int\n");
}

#[test]
fn too_many_errors_in_one_file_hide_none_in_the_next() {
    let many = "val _ = unbound\n".repeat(150) + "val last = 1";
    let mut editor = Editor::new(&[
        ("all.mlb", "a.sml b.sml"),
        ("a.sml", &many),
        ("b.sml", "val _ = (last, other)"),
    ]);
    editor.session.analyse().unwrap();
    assert_eq!(
        editor.headlines()[100..],
        ["only the first 100 errors in this file are shown", "unbound value `other`"]
    );
}

#[test]
fn edits_use_the_same_spans_again() {
    let mut editor = Editor::new(&STACKS[..]);
    let mut ends = Vec::new();
    for edit in 0..60 {
        editor.set("twice.fun", &format!("{}{}", STACKS[4].1, " ".repeat(edit % 7)));
        editor.session.analyse().unwrap();
        ends.extend(editor.session.sources().files().last().map(|file| file.span(0..0).start));
    }
    assert!(ends[10..].iter().all(|end| Some(end) <= ends[..10].iter().max()), "{ends:?}");
}
