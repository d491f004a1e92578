//! Each kind of request, on a small program.

use std::fs;

use serde_json::{Value, json};

use crate::client::range;
use crate::{Editor, each, list};

const STACK: &str = "\
signature STACK = sig
  (* Adds *one* ```item```. *)
  val push : 'a * 'a list -> 'a list
end
structure Stack :> STACK = struct
  fun push (item, items) = item :: items
end
val one = List.rev (Stack.push (1, []))
";

#[test]
fn diagnostics_follow_the_edits() {
    let mut editor = Editor::on("val a = b");
    assert!(editor.problems().starts_with("main.sml:0:8-9 "));
    let version = editor.change("main.sml", range("val a = b", 8, 9), "1");
    let published = editor.receive(|message| message["params"]["version"] == version);
    assert_eq!(published["params"]["diagnostics"], json!([]));
    editor.change("main.sml", Value::Null, "val = 1\nval c : string = 2");
    assert_eq!(editor.problems().lines().count(), 2);
    editor.tell("didClose", "main.sml");
    assert_eq!(editor.problems(), "");
}

#[test]
fn hover_has_both_types_and_the_comment_as_text() {
    let mut editor = Editor::uninitialised(&[("main.sml", STACK)]);
    let markdown = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
    editor.initialise(markdown, Value::Null);
    assert_eq!(
        editor.hover("main.sml", "Stack.^push"),
        "```sml\nval push : 'a * 'a list -> 'a list\n(* here *) : int * int list -> int list\n```\n\n\
         ````text\nAdds *one* ```item```.\n````"
    );
}

#[test]
fn names_lead_through_signatures() {
    let mut editor = Editor::on(STACK);
    let mut ask = |what, all| {
        let more = json!({ "context": { "includeDeclaration": all } });
        let found = editor.at(what, "main.sml", "Stack.^push", more).unwrap();
        editor.places(&if found.is_array() { found } else { json!([found]) })
    };
    assert_eq!(ask("definition", true), ["main.sml:5:6-10"]);
    assert_eq!(ask("declaration", true), ["main.sml:2:6-10"]);
    assert_eq!(ask("references", false), ["main.sml:7:26-30"]);
    assert_eq!(ask("references", true), ["main.sml:2:6-10", "main.sml:5:6-10", "main.sml:7:26-30"]);
}

#[test]
fn a_definition_in_the_basis_is_in_a_file_that_can_be_read() {
    let mut editor = Editor::on(STACK);
    let found = editor.at("definition", "main.sml", "List.^rev", json!({})).unwrap();
    let path = found[0]["uri"].as_str().unwrap().strip_prefix("file://").unwrap();
    let text = fs::read_to_string(path).unwrap();
    let number = |key| found[0]["range"]["start"][key].as_u64().unwrap() as usize;
    assert!(text.lines().nth(number("line")).unwrap()[number("character")..].starts_with("rev"));
    assert!(fs::metadata(path).unwrap().permissions().readonly());
    editor.open(path, &text);
    assert_eq!(editor.problems(), "", "it is no program of its own");
    let mut other = Editor::with(&[]);
    other.open(path, &text);
    assert_eq!(other.problems(), "", "nor is it for another server");
    drop(editor);
    assert!(!fs::exists(path).unwrap());
}

#[test]
fn a_rename_is_whole_or_refused() {
    let mut editor = Editor::on(STACK);
    let prepared = editor.at("prepareRename", "main.sml", "Stack.pu^sh", json!({})).unwrap();
    assert_eq!(editor.place("", &prepared), ":7:26-30");
    assert!(editor.at("prepareRename", "main.sml", "List.^rev", json!({})).is_err());
    let mut rename =
        |context, new| editor.at("rename", "main.sml", context, json!({ "newName": new }));
    assert!(rename("(^item,", "items").is_err());
    assert!(rename("(^item,", "val").is_err());
    let edit = rename("Stack.^push", "add").unwrap();
    editor.apply(&edit);
    assert_eq!(editor.read("main.sml"), STACK.replace("push", "add"));
}

#[test]
fn members_and_fields_are_completed() {
    let text =
        "structure S = struct val alpha = 1 end\nval r = {one = 1}\nval a = S.al\nval b = #o r";
    let mut editor = Editor::on(text);
    let members = editor.at("completion", "main.sml", "S.al^", json!({})).unwrap();
    assert_eq!((each(&members, "label"), each(&members, "detail")), (vec!["alpha"], vec!["int"]));
    assert_eq!(editor.place("", &members[0]["textEdit"]["range"]), ":2:10-12");
    let fields = editor.at("completion", "main.sml", "#o^", json!({})).unwrap();
    assert_eq!(each(&fields, "label"), ["one"]);
}

#[test]
fn symbols_are_a_tree_for_an_editor_that_takes_one() {
    let mut flat = Editor::on(STACK);
    let symbols = flat.ask("documentSymbol", "main.sml", json!({})).unwrap();
    assert_eq!(each(&symbols, "name"), ["STACK", "push", "Stack", "push", "one"]);
    let found = flat.result("workspace/symbol", json!({ "query": "USH" }));
    assert_eq!(each(&found, "containerName"), ["STACK", "Stack"]);

    let mut nested = Editor::uninitialised(&[("main.sml", STACK)]);
    let support = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
    nested.initialise(json!({ "textDocument": support }), Value::Null);
    let symbols = nested.ask("documentSymbol", "main.sml", json!({})).unwrap();
    assert_eq!(each(&symbols, "name"), ["STACK", "Stack", "one"]);
    assert_eq!(each(&symbols[1]["children"], "name"), ["push"]);
}

#[test]
fn tokens_and_hints_decorate_the_text() {
    let text = "fun wrap x =\n  SOME x\nval n = 1";
    let mut editor = Editor::on(text);
    let tokens = editor.ask("semanticTokens/full", "main.sml", json!({})).unwrap();
    let expected =
        [[0, 4, 4, 1, 1], [0, 5, 1, 2, 1], [1, 2, 4, 3, 2], [0, 5, 1, 2, 0], [1, 4, 1, 0, 1]];
    assert_eq!(tokens["data"], json!(expected.concat()));
    let last = json!({ "range": range(text, 22, text.len()) });
    let tokens = editor.ask("semanticTokens/range", "main.sml", last).unwrap();
    assert_eq!(tokens["data"], json!([2, 4, 1, 0, 1]));
    let all = json!({ "range": range(text, 0, text.len()) });
    let hints = editor.ask("inlayHint", "main.sml", all).unwrap();
    assert_eq!(each(&hints, "label"), [": 'a", "wrap : 'a -> 'a option", ": int"]);
    assert_eq!(hints[1]["position"], json!({ "line": 0, "character": 12 }));
}

#[test]
fn each_quick_fix_leaves_a_sound_program() {
    for (text, context, title) in [
        ("val count = 1\nval b = cuont", "^cuont", "Change to `count`"),
        ("datatype t = A | B\nfun f x = case x of A => 1", "^case", "Add the missing cases"),
        ("structure S : sig type t val x : t end = struct end", "^S", "Add the missing parts"),
        ("structure S : sig val f : int -> int end = struct end", "^S", "Add the missing parts"),
    ] {
        let mut editor = Editor::on(text);
        let only = json!({ "context": { "diagnostics": [], "only": ["quickfix"] } });
        let actions = editor.at("codeAction", "main.sml", context, only).unwrap();
        assert_eq!(each(&actions, "title"), [title]);
        assert_eq!(
            list(&actions[0]["diagnostics"]),
            list(&editor.settle()[&editor.uri("main.sml")])
        );
        editor.apply(&actions[0]["edit"]);
        editor.visit("main.sml");
        assert_eq!(editor.problems(), "");
    }
}

#[test]
fn quick_fixes_heed_the_scope_and_the_order_of_declarations() {
    let structure = |parts: &str| (format!("structure S : sig {parts} end = struct end"), "^S");
    let program = |text: &str, context| (text.to_owned(), context);
    for (text, context) in [
        structure("type t structure N : sig datatype e = E of t end datatype d = D of N.e"),
        structure("datatype e = Let of d | N and d = Val of e"),
        structure("datatype sign = datatype order datatype maybe = datatype option"),
        program("functor F (val x : int) = struct end structure S = F (struct end)", "^S"),
        program(
            "datatype t = N | ::: of int * t | On of t * t infixr 5 ::: On fun f N = 0",
            "^f N",
        ),
        program(
            "structure M = struct datatype t = A | B end structure N = struct datatype u = B end \
             open M N fun f A = 1",
            "^f A",
        ),
    ] {
        let mut editor = Editor::on(&text);
        let only = json!({ "context": { "diagnostics": [], "only": ["quickfix"] } });
        let actions = editor.at("codeAction", "main.sml", context, only).unwrap();
        assert_eq!(list(&actions).len(), 1, "{text}");
        editor.apply(&actions[0]["edit"]);
        editor.visit("main.sml");
        assert_eq!(editor.problems(), "", "{}", editor.read("main.sml"));
    }
}

#[test]
fn completion_offers_what_can_stand_at_the_place() {
    const START: &str = "type zp = {name : string, zage : int} fun zf (_ : zp) = 1
structure zS = struct type zt = int val zv = 1 end signature zSIG = sig end\n";
    for (line, expected) in [
        ("val x : zp = {name = \"a\", ^}", "zage zS zSIG zf zp"),
        ("val x : zp = {name = \"a\", z^}", "zage zS zSIG zf zp"),
        ("val x = zf {name = \"a\", ^}", "zage zS zSIG zf zp"),
        ("fun f ({name, ^} : zp) = 1", "zage zS zSIG zf zp"),
        ("open ^", "zS"),
        ("structure X : ^", "zSIG"),
        ("structure X :> z^ = zS", "zSIG"),
        ("val x : zS.^", "zt"),
        ("val x = \"See zS.^\"", ""),
        ("(* See (* this *) zS.^ *)", ""),
        ("val x = (* See *) zS.^", "zt zv"),
    ] {
        let mut editor = Editor::on(&format!("{START}{}", line.replace('^', "")));
        let found = editor.at("completion", "main.sml", &format!("\n{line}"), json!({})).unwrap();
        let mut labels = each(&found, "label");
        labels.retain(|label| label.starts_with('z') && *label != "z");
        assert_eq!(labels.join(" "), expected, "{line}");
    }
}

#[test]
fn different_type_variables_in_one_function_have_different_names() {
    let text = "fun outer p =\n  let fun inner q = (p, q)\n  in inner 1 end\nfun other r = r";
    let mut editor = Editor::on(text);
    let all = json!({ "range": range(text, 0, text.len()) });
    let hints = editor.ask("inlayHint", "main.sml", all).unwrap();
    let mut labels = each(&hints, "label");
    labels.sort_unstable();
    let functions = ["inner : 'b -> 'a * 'b", "other : 'a -> 'a", "outer : 'a -> 'a * int"];
    assert_eq!(labels, [[": 'a", ": 'a", ": 'b"], functions].concat());
    assert_eq!(editor.hover("main.sml", "(p, ^q)"), "val q : 'b");
}
