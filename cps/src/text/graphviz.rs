//! Draws functions for Graphviz: a cluster for each, and a box for each continuation.
//!
//! Cold continuations are grey. An edge that closes a loop is bold, and one that a failure takes is
//! dashed.

use super::print::Printer;
use crate::{ContinuationId, FunctionId, Program, Transfer, position};

pub(super) fn draw(program: &Program, functions: &[FunctionId]) -> String {
    let mut printer = Printer::new(program, false);
    let mut text = "digraph cps {\n  node [shape=box, fontname=monospace];\n".to_owned();
    for &id in functions {
        let node = |label| format!("f{}k{}", position(id), position::<crate::Continuation>(label));
        text += &format!("  subgraph cluster_{} {{\n", position(id));
        let blocks = printer.function(id);
        for ((label, continuation), lines) in program[id].continuations.iter().zip(blocks) {
            let code: String = lines.iter().map(|(line, _)| escape(line) + "\\l").collect();
            let shade = if continuation.cold { ", color=grey, fontcolor=grey40" } else { "" };
            text += &format!("    {} [label=\"{code}\"{shade}];\n", node(label));
            continuation.transfer.for_each_successor(|target| {
                let style = if target <= label { "style=bold" } else { "" };
                let attributes =
                    attributes(&continuation.transfer, target).unwrap_or(style.to_owned());
                text += &format!("    {} -> {} [{attributes}];\n", node(label), node(target));
            });
        }
        text += "  }\n";
    }
    text + "}\n"
}

fn attributes(transfer: &Transfer, target: ContinuationId) -> Option<String> {
    Some(match *transfer {
        Transfer::Branch { then, .. } => {
            format!("label={}", if target == then { "then" } else { "else" })
        }
        Transfer::Checked { overflow, .. } if target == overflow => {
            "label=overflow, style=dashed".to_owned()
        }
        Transfer::Call { handler, .. } if handler == Some(target) => {
            "label=handler, style=dashed".to_owned()
        }
        _ => return None,
    })
}

fn escape(line: &str) -> String {
    line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
