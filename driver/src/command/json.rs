//! `--dump-format=json`, whose schema is in `docs/toolkit.md`.

mod cps;
mod lambda;

use flint_frontend::SyntaxNode;
use flint_ir::Sources;
use serde_json::{Value, json};

use super::messages::span_json;
use crate::{Product, Step};

/// The version of the schema. Adding a key or a kind does not change it.
const VERSION: u32 = 1;

/// One object for the whole of a step's product, if it has a JSON form.
pub(super) fn document(step: &Step<'_>) -> Option<Value> {
    let (form, program) = match step.product {
        Product::Syntax(files, sources) => {
            ("syntax", object([("files", array(files, |file| syntax(file, sources)))]))
        }
        Product::Lambda(program) => ("lambda", lambda::program(program)),
        Product::Cps(program) => ("cps", cps::program(program)),
        Product::Machine(..) | Product::Nothing => return None,
    };
    Some(object([
        ("version", json!(VERSION)),
        ("step", json!(step.name)),
        ("form", json!(form)),
        ("program", program),
    ]))
}

fn syntax(node: &SyntaxNode, sources: &Sources) -> Value {
    object([
        ("kind", json!(node.kind)),
        ("text", json!(node.text)),
        ("span", span_json(node.span, sources)),
        ("children", array(&node.children, |child| syntax(child, sources))),
    ])
}

/// `json!` copies the values that it is given, which is quadratic on a deep tree. This moves them.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().collect()
}

/// An object that says what it is.
fn tagged<const N: usize>(kind: &str, fields: [(&str, Value); N]) -> Value {
    [("kind", json!(kind))].into_iter().chain(fields).collect()
}

fn array<T>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(convert).collect()
}

/// One character for each byte, since SML's strings need not be UTF-8.
fn bytes(text: &[u8]) -> Value {
    text.iter().copied().map(char::from).collect::<String>().into()
}

/// A place, and then each call through which it has been inlined.
fn site(site: flint_ir::Span, sources: &Sources) -> Value {
    array(sources.chain(site), |frame| {
        let function = json!(frame.function.map(flint_ir::Name::as_str));
        object([("function", function), ("span", span_json(frame.span, sources))])
    })
}

fn attributes_json(attributes: flint_ir::Attributes) -> Value {
    array(attributes.iter(), |(name, text)| json!({ "name": name, "text": text }))
}
