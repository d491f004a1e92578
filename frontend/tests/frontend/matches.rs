//! Missing cases and dead rules, and the meaning of the code that a match becomes.

use fastrand::Rng;
use flint_frontend::{Options, check};
use insta::assert_snapshot;

use crate::{annotated, input, output, rendered, summarised};

fn warnings(source: &str) -> String {
    summarised(&check(input(source.trim_start()), &annotated(&["allowSuccessorML true"])))
}

#[test]
fn a_missing_case_is_written_out() {
    assert_snapshot!(warnings(r#"
datatype tree = Dot | Line of int | Box of {width : int, filled : bool}
fun a (Dot, _) = 1 | a (Line _, NONE) = 2 | a (Box _, _) = 3
fun b (Box {filled = true, ...}) = 1 | b (Dot | Line _) = 2
fun c [] = 1 | c [_] = 2
fun d 0 "" = 1 | d _ "x" = 2
fun e (ref (SOME #"a")) = 1 | e (ref NONE) = 2
fun f #[] = 1 | f #[_, _] = 2
val SOME g = Int.fromString "1"
val h = fn Div => 1"#), @r#"
    2:5: this match is not exhaustive; it does not cover `(Line _, SOME _)`
    3:5: this match is not exhaustive; it does not cover `Box {filled = false, ...}`
    4:5: this match is not exhaustive; it does not cover `_ :: _ :: _`
    5:5: this match is not exhaustive; it does not cover `_ "1"`
    6:5: this match is not exhaustive; it does not cover `ref (SOME #"b")`
    7:5: this match is not exhaustive; it does not cover `#[_]`
    8:5: this pattern is not exhaustive; it does not cover `NONE`
    9:12: this match is not exhaustive; it does not cover `_`
    "#);
}

#[test]
fn complete_matches_are_left_alone() {
    let words: Vec<_> = (0..256).map(|word| format!("0w{word} => ()")).collect();
    let source = format!(
        "fun a (true, _) = 1 | a (_, true) = 2 | a (false, false) = 3
         val b = 1 handle Div => 2
         val (c, {{d, ...}}) = (1, {{d = 2, e = 3}})
         val e : Word8.word -> unit = fn {}",
        words.join(" | ")
    );
    assert_eq!(warnings(&source), "");
    assert_eq!(output(input(&(source + " val () = e 0w255")), &Options::default()), "");
}

#[test]
fn a_dead_rule_points_at_a_misspelt_constructor() {
    let source = "datatype colour = Red | Green | Blue
fun name Red = 1
  | name Gren = 2
  | name Blue = 3";
    assert_snapshot!(rendered(&check(input(source), &Options::default())), @"
    warning: this rule is redundant
     --> test.sml:4:5
      |
    3 |   | name Gren = 2
      |          ---- `Gren` is not a constructor, so it matches anything
    4 |   | name Blue = 3
      |     ^^^^^^^^^
      |
      = note: the rules before it cover every value that it matches
    ");
}

#[test]
fn annotations_make_a_warning_an_error_or_silence_it() {
    let outcome = |annotation| check(input("fun f 0 = 1"), &annotated(&[annotation]));
    assert!(outcome("nonexhaustiveMatch error").has_errors());
    assert!(outcome("nonexhaustiveMatch ignore").diagnostics.is_empty());
    assert_eq!(outcome("redundantMatch error").diagnostics.len(), 1);
}

/// A pattern over `datatype t = A | B of t | C of t * t`. Without wildcards, it is a value.
enum Tree {
    Any,
    A,
    B(Box<Tree>),
    C(Box<[Tree; 2]>),
}

impl Tree {
    fn random(random: &mut Rng, depth: usize, is_value: bool) -> Self {
        let inner = |random: &mut Rng| Self::random(random, depth - 1, is_value);
        match random.usize(..if depth == 0 { 2 } else { 5 }) {
            0 if !is_value => Self::Any,
            0 | 1 => Self::A,
            2 => Self::B(inner(random).into()),
            _ => Self::C([inner(random), inner(random)].into()),
        }
    }

    /// The source text, in which each wildcard is a new variable.
    fn text(&self, variables: &mut usize) -> String {
        match self {
            Self::Any => format!("x{}", std::mem::replace(variables, *variables + 1)),
            Self::A => "A".into(),
            Self::B(inner) => format!("(B {})", inner.text(variables)),
            Self::C(pair) => {
                format!("(C ({}, {}))", pair[0].text(variables), pair[1].text(variables))
            }
        }
    }

    /// The texts of the values that the wildcards match, if `value` matches.
    fn matched(&self, value: &Self) -> Option<String> {
        match (self, value) {
            (Self::Any, _) => Some(value.text(&mut 0)),
            (Self::A, Self::A) => Some(String::new()),
            (Self::B(inner), Self::B(value)) => inner.matched(value),
            (Self::C(own), Self::C(value)) => {
                Some(own[0].matched(&value[0])? + &own[1].matched(&value[1])?)
            }
            _ => None,
        }
    }
}

#[test]
fn the_first_rule_that_matches_wins_and_binds_the_right_parts() {
    let mut source = String::from(
        r#"datatype t = A | B of t | C of t * t
           fun show A = "A" | show (B x) = "(B " ^ show x ^ ")"
             | show (C (x, y)) = "(C (" ^ show x ^ ", " ^ show y ^ "))"
        "#,
    );
    let (mut expected, random) = (String::new(), &mut Rng::with_seed(1));
    for _ in 0..60 {
        let rules: Vec<_> =
            (0..=random.usize(..24)).map(|_| Tree::random(random, 4, false)).collect();
        let rule = |(number, pattern): (usize, &Tree)| {
            let mut variables = 0;
            let text = pattern.text(&mut variables);
            let shown: String = (0..variables).map(|index| format!(" ^ show x{index}")).collect();
            format!("{text} => \"{number}\"{shown}")
        };
        let texts: Vec<_> = rules.iter().enumerate().map(rule).collect();
        source += &format!("val f = fn {}\n", texts.join(" | "));
        for _ in 0..20 {
            let value = Tree::random(random, 4, true);
            let text = value.text(&mut 0);
            source += &format!("val () = print ((f {text} handle Match => \"none\") ^ \"\\n\")\n");
            let outcome =
                |(number, rule): (_, &Tree)| Some(format!("{number}{}\n", rule.matched(&value)?));
            expected += &rules.iter().enumerate().find_map(outcome).unwrap_or("none\n".into());
        }
    }
    assert_eq!(output(input(&source), &Options::default()), expected);
}

/// Each rule tests its own two columns, far apart, so a decision tree is exponentially large.
#[test]
fn a_match_that_is_cut_keeps_its_meaning() {
    const PAIRS: usize = 24;
    let row = |pair: usize, marked: &str, other: &str| {
        let is_marked = |column| column % PAIRS == pair || column == (pair * 7 + 3) % PAIRS;
        let columns = (0..2 * PAIRS).map(|column| if is_marked(column) { marked } else { other });
        format!("({})", columns.collect::<Vec<_>>().join(", "))
    };
    let rules: Vec<_> =
        (0..PAIRS).map(|pair| format!("{} => {pair}", row(pair, "true", "_"))).collect();
    let mut source = format!("val f = fn {} | _ => ~1\n", rules.join(" | "));
    for pair in 0..PAIRS {
        source +=
            &format!("val () = print (Int.toString (f {}) ^ \" \")\n", row(pair, "true", "false"));
    }
    let options = annotated(&["nonexhaustiveMatch ignore", "redundantMatch ignore"]);
    let expected: String = (0..PAIRS).map(|pair| format!("{pair} ")).collect();
    assert_eq!(output(input(&source), &options), expected);
    assert!(crate::scale::size(&source, &options) < 40 * PAIRS * PAIRS);
}

#[test]
fn strings_and_vector_patterns_may_stand_at_one_place() {
    let options = annotated(&["allowVectorPats true"]);
    let source = r#"fun f "ab" = "1" | f #[#"a", c] = str c | f "" = "2" | f "xyz" = "3"
                      | f #[_, _, _] = "4" | f _ = "5"
                    val () = app (print o f) ["ab", "ac", "", "xyz", "xyy", "bb"]"#;
    assert_eq!(output(input(source), &options), "1c2345");

    let found = |source| summarised(&check(input(source), &options));
    let dead = found(r#"val f = fn #[_, _] => 1 | "ab" => 2 | _ => 3"#);
    assert!(dead.starts_with("1:27: "), "{dead}");
    assert_eq!(found(r#"val f = fn "ab" => 1 | #[_, _] => 2 | _ => 3"#), "");
}
