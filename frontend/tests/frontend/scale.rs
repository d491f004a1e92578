//! The limits, and programs that come close to them. `testsuite` has the programs that must scale.

use flint_frontend::{Input, Options, check, compile};

use crate::{input, rendered, summarised};

#[track_caller]
pub(crate) fn size(source: &str, options: &Options) -> usize {
    let outcome = compile(input(source), options);
    assert!(!outcome.has_errors(), "{}", rendered(&outcome));
    let program = outcome.program.unwrap();
    program.variables.len() + program.bodies.len()
}

fn keeping() -> Options {
    let mut options = crate::annotated(&["allowOrPats true"]);
    options.keep_unused = true;
    options
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn independent_or_patterns_do_not_multiply() {
    let source =
        |width| format!("fun f ({}) = 1 | f _ = 0", each(width, ", ", |_| "(0 | 1)".into()));
    let [none, narrow, wide] = [0, 20, 200].map(|width| size(&source(width), &keeping()));
    assert!(wide - none <= 13 * (narrow - none));
}

#[test]
fn nesting_works_up_to_the_limit() {
    let nested = |open: &str, core: &str, close: &str, depth| {
        format!("val _ = {}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    for source in [
        nested("(", "1", ")", 9_900),
        nested("if true then 0 else ", "1", "", 9_900),
        nested("case 1 of 0 => 0 | _ => ", "1", "", 9_900),
        nested("let val x = ", "1", " in x end", 4_900),
        nested("1 + ", "1", "", 39_000),
        nested("1 :: ", "[]", "", 39_000),
        nested("", "(raise Div)", " 1", 78_000),
        nested("true andalso ", "true", "", 9_900),
        format!("val _ = (fn [{}] => 0 | _ => 1) []", each(4_900, ", ", |_| "0".into())),
    ] {
        assert!(size(&source, &keeping()) > 0);
    }
}

#[test]
fn each_limit_is_named() {
    let squares = each(40, " ", |i| format!("fun f{} x = f{i} (f{i} x)", i + 1));
    let abbreviations = format!("type t = t {}\n", "list ".repeat(10_000)).repeat(11);
    for (source, message) in [
        (
            format!("type t = int {abbreviations} val x : t list = []"),
            "12:6: a type here is nested",
        ),
        (format!("val x = {}1", "(".repeat(100_000)), "nested more than 10000 levels"),
        (
            format!("val _ = fn [{}] => 0", each(100_000, ",", |_| "0".into())),
            "a rule may test 10000 parts",
        ),
        (format!("fun f0 x = (x, x) {squares}"), "a type here is nested more than"),
        (
            format!("val x = fn x => x\n{}", "val x = (x, x)\n".repeat(40)),
            "18:1: a declaration here has more than 100000 type variables",
        ),
    ] {
        let errors = summarised(&compile(input(&source), &keeping()));
        assert!(errors.contains(message), "{errors}");
    }
}

/// A large structure's components are shared by one that opens it, so they are not added in turn.
#[test]
fn an_opened_structure_shadows_and_is_shadowed_whatever_its_size() {
    for size in [1, 100] {
        let source = format!(
            r#"structure A = struct val a = "A" val b = "A" structure I = struct val i = "A" end {} end
               structure B = struct val a = "B" val c = "B" structure I = struct val i = "B" end
                 open A val b = "B" end
               structure C = struct open B structure I = struct val i = "C" end end
               val () = app print [A.b, B.a, B.b, B.c, B.I.i, C.I.i, C.b, C.v0]"#,
            each(size, " ", |i| format!("val v{i} = \"{i}\""))
        );
        assert_eq!(crate::output(input(&source), &Options::default()), "AABBACB0");
    }
}

#[test]
fn a_chain_of_extended_structures_stays_within_the_limit_on_memory() {
    let steps = each(6_000, "\n", |i| format!("structure S = struct open S val v{i} = {i} end"));
    let source = format!("structure S = struct end {steps} val () = print (Int.toString S.v77)");
    assert_eq!(crate::output(input(&source), &Options::default()), "77");
}

#[track_caller]
fn prints(source: &str) -> String {
    crate::output(input(source), &Options::default())
}

#[track_caller]
fn findings(source: &str) -> String {
    summarised(&check(input(source), &Options::default()))
}

#[test]
fn a_flood_of_warnings_is_curtailed() {
    let found = findings(&"val _ = fn 0 => 0\n".repeat(1_200));
    assert_eq!(found.lines().count(), 1_001);
    assert!(found.contains("only the first 1000 of 1200 warnings are shown"), "{found}");
}

#[test]
fn a_functor_application_costs_its_body_whatever_is_in_it() {
    let doublings = each(30, "\n", |i| {
        format!("functor F{} () = let structure A = F{i} () in F{i} () end", i + 1)
    });
    for body in [
        format!("val s = \"{}\"", "a".repeat(200_000)),
        each(2_000, " ", |i| format!("type t{i} = int")),
    ] {
        let source = format!("functor F0 () = struct {body} end {doublings} structure X = F30 ()");
        let errors = summarised(&compile(input(&source), &Options::default()));
        assert!(errors.contains("functor applications and repeated files add more"), "{errors}");
    }
}

#[test]
fn the_height_of_structures_and_signatures_is_limited() {
    for (first, next) in [
        ("structure S = struct end\n", "structure S = struct structure T = S end\n"),
        ("signature S = sig end\n", "signature S = sig structure T : S end\n"),
    ] {
        assert_eq!(findings(&format!("{first}{}", next.repeat(9_999))), "");
        assert_eq!(
            findings(&format!("{first}{}", next.repeat(20_000))),
            "10001:15: structures are nested more than 10000 levels deep, the limit\n"
        );
    }
}

#[test]
fn sealed_structures_and_substructures_are_shared_by_their_extensions() {
    let source = format!(
        "structure A :> sig type t val show : t -> string {} end =
           struct type t = int val show = Int.toString {} end
         {} structure S = B {} val () = print (S.show S.v77 ^ S.T7.name)",
        each(4_000, " ", |i| format!("val v{i} : t")),
        each(4_000, " ", |i| format!("val v{i} = {i}")),
        "structure B = struct open A val x = 0 end ".repeat(4_000),
        each(8_000, " ", |i| format!(
            "structure S = struct open S structure T{i} = struct val name = \"T{i}\" end end"
        )),
    );
    assert_eq!(prints(&source), "77T7");
}

#[test]
fn a_large_included_signature_still_clashes() {
    let large = format!("signature S = sig {} end", each(100, " ", |i| format!("val v{i} : int")));
    for clash in ["include S val v7 : int", "val v7 : int include S", "include S include S"] {
        let errors = findings(&format!("{large} signature T = sig {clash} end"));
        assert_eq!(errors.matches("is specified twice").count(), 1, "{errors}");
    }
}

#[test]
fn a_local_hides_the_same_whichever_part_is_longer() {
    for size in [0, 100] {
        let source = format!(
            r#"val a = "a" val b = "b" val c = "c"
               structure H = struct val c = "H" end structure V = struct val d = "V" end
               local val a = "h" val b = "h" open H in open V val e = a ^ c {} end
               val f = let local val a = "h" in val a = "v" val x = 0 end in a end
               val () = app print [a, b, c, d, e, f]"#,
            "val x = 0 ".repeat(size)
        );
        assert_eq!(prints(&source), "abcVhHv");
    }
}

#[test]
fn the_constructors_of_a_large_replica_can_be_matched() {
    let datatype = format!("datatype t = {}", each(100, " | ", |i| format!("C{i}")));
    let source = format!(
        r#"structure A :> sig {datatype} end = struct {datatype} end
           val C7 = 0 datatype u = datatype A.t
           val () = print (case A.C8 of C7 => "7" | C8 => "8" | _ => "other")"#
    );
    assert_eq!(prints(&source), "8");
}

#[test]
fn wide_types_that_differ_are_refused_every_time() {
    let record = |last| format!("{} * {last}", each(100, " * ", |_| "int".into()));
    let source =
        format!("fun f (_ : {}) = () fun g (x : {}) = (f x; f x)", record("int"), record("string"));
    assert_eq!(findings(&source).lines().count(), 2);
}

#[test]
fn basis_files_share_what_they_export_again() {
    let folder = tempfile::TempDir::new().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    for i in 0..200_usize {
        let imports = each(i.min(2), " ", |back| format!("m{}.mlb", i - 1 - back));
        write(&format!("m{i}.mlb"), &format!("{imports} s{i}.sml"));
        write(&format!("s{i}.sml"), &format!("val v{i} = \"{i} \" val last = v{i}"));
    }
    write("main.sml", "val () = app print [v0, v199, last]");
    write("main.mlb", "$(SML_LIB)/basis/basis.mlb m199.mlb both.mlb main.sml");
    write("both.mlb", "m190.mlb m150.mlb");
    let root = [folder.path().join("main.mlb")];
    assert_eq!(crate::output(Input::Files(&root), &Options::default()), "0 199 150 ");
}
