//! MLton's annotations, such as `"warnUnused true"`.

use flint_ir::{Diagnostic, Span};

use crate::syntax::Extensions;
use crate::syntax::ast::{Annotation, Report, ResolveScope};

/// Applies the annotations that concern parsing to `extensions`, and returns the elaborator's.
pub(super) fn interpret<'text>(
    texts: impl Iterator<Item = (&'text str, Span)>,
    extensions: &mut Extensions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Box<[Annotation]> {
    let mut annotations = Vec::new();
    for (text, span) in texts {
        match meaning(text) {
            Ok(Meaning::Elaboration(annotation)) => annotations.push(annotation),
            Ok(Meaning::Grammar(set, allowed)) => extensions.set(set, allowed),
            Ok(Meaning::Nothing | Meaning::Foreign) => {}
            Ok(Meaning::Unknown) => diagnostics
                .push(Diagnostic::warning(span, format!("unknown annotation \"{text}\" ignored"))),
            Err(wanted) => diagnostics.push(Diagnostic::error(span, incomplete(text, wanted))),
        }
    }
    annotations.into()
}

/// Checks an annotation that is to hold everywhere. An ML Basis file may be meant for other
/// compilers too, and so may have annotations that are unknown here, but an option may not.
///
/// # Errors
///
/// With what is wrong.
pub fn check_annotation(text: &str) -> Result<(), String> {
    match meaning(text) {
        Ok(Meaning::Unknown | Meaning::Foreign) => Err(format!("unknown annotation \"{text}\"")),
        Ok(_) => Ok(()),
        Err(wanted) => Err(incomplete(text, wanted)),
    }
}

fn incomplete(text: &str, wanted: &str) -> String {
    format!("the annotation \"{text}\" needs {wanted}")
}

enum Meaning {
    Elaboration(Annotation),
    Grammar(Extensions, bool),
    /// Known, but of no consequence here.
    Nothing,
    /// For another compiler.
    Foreign,
    Unknown,
}

/// Fails with the arguments that the annotation should have had.
fn meaning(text: &str) -> Result<Meaning, &'static str> {
    // A prefix says which compiler an annotation is for.
    let text = match text.split_once(':') {
        Some((compiler, text)) if matches!(compiler.trim(), "mlton" | "flintc") => text,
        Some(_) => return Ok(Meaning::Foreign),
        None => text,
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let Some((&name, arguments)) = words.split_first() else { return Ok(Meaning::Unknown) };
    let flag = match arguments {
        ["true"] => Ok(true),
        ["false"] => Ok(false),
        _ => Err("`true` or `false`"),
    };
    let report = match arguments {
        ["ignore"] => Ok(Report::Ignore),
        ["warn"] => Ok(Report::Warn),
        ["error"] => Ok(Report::Error),
        _ => Err("`ignore`, `warn` or `error`"),
    };
    let ignored = match arguments {
        ["ignore"] => Ok(true),
        ["default"] => Ok(false),
        _ => Err("`default` or `ignore`"),
    };
    Ok(Meaning::Elaboration(match name {
        // What these allow is refused by name where it is used.
        "allowConstant" | "allowRedefineSpecialIds" | "allowSpecifySpecialIds" => {
            return flag.map(|_| Meaning::Nothing);
        }
        "allowFFI" => Annotation::AllowFfi(flag?),
        "allowOverload" => Annotation::AllowOverload(flag?),
        "allowPrim" => Annotation::AllowPrim(flag?),
        "forceUsed" if arguments.is_empty() => Annotation::ForceUsed,
        "forceUsed" => return Err("no argument"),
        "warnUnused" => Annotation::WarnUnused(flag?),
        "sequenceNonUnit" => Annotation::SequenceNonUnit(report?),
        "nonexhaustiveMatch" => Annotation::NonexhaustiveMatch(report?),
        "nonexhaustiveBind" => Annotation::NonexhaustiveBind(report?),
        "nonexhaustiveRaise" => Annotation::NonexhaustiveRaise(report?),
        "redundantMatch" => Annotation::RedundantMatch(report?),
        "redundantBind" => Annotation::RedundantBind(report?),
        "redundantRaise" => Annotation::RedundantRaise(report?),
        "nonexhaustiveExnMatch" => Annotation::IgnoreNonexhaustiveExnMatch(ignored?),
        "nonexhaustiveExnBind" => Annotation::IgnoreNonexhaustiveExnBind(ignored?),
        "nonexhaustiveExnRaise" => Annotation::IgnoreNonexhaustiveExnRaise(ignored?),
        "deadCode" => Annotation::DeadCode(flag?),
        "valrecConstr" => Annotation::ValrecConstr(report?),
        "resolveScope" => Annotation::ResolveScope(match arguments {
            ["dec"] => ResolveScope::Dec,
            ["strdec"] => ResolveScope::Strdec,
            ["topdec"] => ResolveScope::Topdec,
            ["program"] => ResolveScope::Program,
            _ => return Err("`dec`, `strdec`, `topdec` or `program`"),
        }),
        _ => {
            return Ok(match Extensions::named(name) {
                Some(set) => Meaning::Grammar(set, flag?),
                None => Meaning::Unknown,
            });
        }
    }))
}
