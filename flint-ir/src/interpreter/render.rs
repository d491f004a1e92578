//! Shows a value as text of bounded size, in the notation of IR text where that has one.

use crate::evaluate::value::{Species, Value};

/// The most parts of one value that are shown, which also ends a cycle.
const MOST_PARTS: usize = 256;

pub(super) fn render(value: &Value) -> String {
    let mut renderer = Renderer { text: String::new(), budget: MOST_PARTS };
    renderer.value(value);
    renderer.text
}

struct Renderer {
    text: String,
    budget: usize,
}

impl Renderer {
    fn value(&mut self, value: &Value) {
        match value {
            // With types erased, an empty vector cannot be told from an empty string.
            Value::Vector(vector) if vector.length() == 0 => self.text += "\"\"",
            // The sign and the payload of a NaN depend on the order of operands.
            Value::Real(..) if value.as_real().is_nan() => self.text += "nan",
            _ if let Some(literal) = value.literal() => self.text += &literal.to_string(),
            Value::Enumerated(_, name) => self.text += name.as_str(),
            Value::Block(block) => match block.species {
                Species::Record => self.list("{", block.fields.iter().cloned(), "}"),
                Species::Exception => self.list("exn(", block.fields.iter().cloned(), ")"),
                Species::Frame(_) | Species::Sealed => self.text += "_",
                Species::Constructor(_, name) => {
                    self.list(&format!("{name}("), block.fields.iter().cloned(), ")");
                }
            },
            Value::Closure(..) => self.text += "fn",
            Value::Ref(cell) => self.list("ref(", [cell.borrow().clone()].into_iter(), ")"),
            Value::Array(sequence) | Value::Vector(sequence) => {
                let open = if matches!(value, Value::Array(_)) { "array(" } else { "vector(" };
                let elements =
                    (0..sequence.length()).map(|at| sequence.get(at).unwrap_or_default());
                self.list(open, elements, ")");
            }
            Value::Tag(name) => self.text += &String::from_utf8_lossy(name),
            _ => self.text += "_",
        }
    }

    fn list(&mut self, open: &str, values: impl Iterator<Item = Value>, close: &str) {
        self.text += open;
        for (position, value) in values.enumerate() {
            self.text += if position > 0 { ", " } else { "" };
            let Some(budget) = self.budget.checked_sub(1) else {
                self.text += "...";
                break;
            };
            self.budget = budget;
            self.value(&value);
        }
        self.text += close;
    }
}
