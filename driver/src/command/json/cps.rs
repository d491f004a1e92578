//! CPS as JSON. Functions, statics, continuations and variables go by their positions.

use flint_cps::{
    Address, Arithmetic, Call, Callee, Comparison, Contents, Continuation, ContinuationId,
    Function, Key, Mutability, Operation, Program, Record, RegionOperation, Routine, Test,
    Transfer, Value as Operand, position,
};
use flint_ir::{Name, Sources};
use serde_json::{Value, json};

use super::{array, attributes_json, bytes, object, site, span_json, tagged};

pub(super) fn program(program: &Program) -> Value {
    let statics = array(program.statics.values(), |item| {
        let contents = match &item.contents {
            Contents::Record(layout) => tagged("record", [("record", record(layout))]),
            Contents::String(text) => tagged("string", [("value", bytes(text))]),
            Contents::BigInteger(value) => tagged("intinf", [("value", json!(value.to_string()))]),
            Contents::Slot(held) => tagged("slot", [("representation", json!(held.to_string()))]),
        };
        let span = ("span", span_json(item.span, &program.sources));
        object([
            ("name", json!(item.name.map(unqualified))),
            ("qualified", json!(item.name.map(Name::as_str))),
            span,
            ("contents", contents),
        ])
    });
    let functions = array(program.functions.values(), |each| function(each, &program.sources));
    object([
        ("main", json!(position(program.main))),
        ("functions", functions),
        ("statics", statics),
    ])
}

fn function(function: &Function, sources: &Sources) -> Value {
    let variables = array(function.variables.values(), |declaration| {
        object([
            ("name", json!(declaration.name.map(unqualified))),
            ("qualified", json!(declaration.name.map(Name::as_str))),
            ("representation", json!(declaration.representation.to_string())),
            ("span", span_json(declaration.span, sources)),
        ])
    });
    let free = array(&function.free, |free| {
        let (local, owner, variable) =
            (position(free.local), position(free.owner), position(free.variable));
        json!({ "local": local, "owner": owner, "variable": variable })
    });
    object([
        ("name", json!(unqualified(function.name))),
        ("qualified", json!(function.name.as_str())),
        ("attributes", attributes_json(function.attributes)),
        ("span", span_json(function.span, sources)),
        ("closure", json!(function.closure.map(position))),
        ("free", free),
        ("results", array(&function.results, |result| json!(result.to_string()))),
        ("variables", variables),
        ("continuations", array(function.continuations.values(), |it| continuation(it, sources))),
    ])
}

fn continuation(continuation: &Continuation, sources: &Sources) -> Value {
    let statements = array(&continuation.statements, |statement| {
        let result = ("result", json!(statement.result.map(position)));
        object([
            result,
            ("operation", operation(&statement.operation)),
            ("site", site(statement.span, sources)),
        ])
    });
    object([
        ("parameters", array(&continuation.parameters, |&each| json!(position(each)))),
        ("cold", json!(continuation.cold)),
        ("statements", statements),
        ("transfer", transfer(&continuation.transfer)),
        ("site", site(continuation.span, sources)),
    ])
}

fn operation(operation: &Operation) -> Value {
    let mut operands = Vec::new();
    operation.for_each_operand(|each| operands.push(operand(each)));
    let operands = ("operands", operands.into());
    match *operation {
        Operation::Primitive { primitive, .. } => {
            tagged("primitive", [("name", json!(primitive.name())), operands])
        }
        Operation::Routine { routine, .. } => {
            let name = match routine {
                Routine::SequenceFill => "sequence.fill",
                Routine::BigCompare => "intinf.compare",
                Routine::BigFitsInt => "intinf.fits_int",
                Routine::Share => "share",
            };
            tagged("routine", [("name", json!(name)), operands])
        }
        Operation::Vector { operation, .. } => {
            tagged("vector", [("name", json!(operation.name())), operands])
        }
        Operation::Foreign { symbol, pure, .. } => {
            tagged("foreign", [("name", json!(symbol.as_str())), ("pure", json!(pure)), operands])
        }
        Operation::Cast(_) => tagged("cast", [operands]),
        Operation::Allocate { record: ref layout, pointer_tag, .. } => {
            tagged("allocate", [("record", record(layout)), ("pointer_tag", json!(pointer_tag))])
        }
        Operation::AllocateSequence { element, .. } => {
            tagged("sequence", [("element", json!(element.to_string())), operands])
        }
        Operation::Region(region @ RegionOperation::Sequence { element, .. }) => {
            let element = ("element", json!(element.to_string()));
            tagged("region", [("name", json!(region.name())), element, operands])
        }
        Operation::Region(region) => tagged("region", [("name", json!(region.name())), operands]),
        Operation::Sibling { offset, .. } => {
            tagged("sibling", [("offset", json!(offset)), operands])
        }
        Operation::Load { address: from, mutability, .. } => {
            tagged("load", [address(from), ("mutable", json!(mutability == Mutability::Mutable))])
        }
        Operation::Store { address: to, value, barrier, .. } => {
            tagged("store", [address(to), ("value", operand(value)), ("barrier", json!(barrier))])
        }
        Operation::Closure(function) => {
            tagged("closure", [("function", json!(position(function)))])
        }
    }
}

fn transfer(transfer: &Transfer) -> Value {
    let label = |key, target: ContinuationId| (key, json!(position(target)));
    let mut operands = Vec::new();
    transfer.for_each_operand(|each| operands.push(operand(each)));
    let operands = ("operands", operands.into());
    match *transfer {
        Transfer::Jump { target, .. } => tagged("jump", [label("target", target), operands]),
        Transfer::Branch { test, then, otherwise, .. } => {
            let test = match test {
                Test::IsImmediate(_) => "immediate",
                Test::Compare(Comparison::Equal, ..) => "eq",
                Test::Compare(Comparison::Less, ..) => "lt",
                Test::Compare(Comparison::LessOrEqual, ..) => "le",
                Test::Compare(Comparison::Below, ..) => "ult",
                Test::Compare(Comparison::BelowOrEqual, ..) => "ule",
            };
            tagged(
                "branch",
                [("test", json!(test)), operands, label("then", then), label("else", otherwise)],
            )
        }
        Transfer::Switch { key, ref cases, default, .. } => {
            let key = match key {
                Key::Bits => "bits",
                Key::PointerTag => "pointer_tag",
                Key::HeaderTag => "header_tag",
            };
            let cases = array(cases, |&(value, target)| {
                object([("value", json!(value.to_string())), label("target", target)])
            });
            let default = ("default", json!(default.map(position)));
            tagged("switch", [("key", json!(key)), operands, ("cases", cases), default])
        }
        Transfer::Checked { arithmetic, next, overflow, .. } => {
            let name = match arithmetic {
                Arithmetic::Add => "add",
                Arithmetic::Subtract => "sub",
                Arithmetic::Multiply => "mul",
            };
            tagged(
                "checked",
                [("name", json!(name)), operands, label("next", next), label("overflow", overflow)],
            )
        }
        Transfer::Call { call: ref made, next, handler, .. } => tagged(
            "call",
            [call(made), label("next", next), ("handler", json!(handler.map(position)))],
        ),
        Transfer::TailCall(ref made) => tagged("tail_call", [call(made)]),
        Transfer::Return(_) => tagged("return", [operands]),
        Transfer::Reraise(_) => tagged("reraise", [operands]),
        Transfer::Raise(_) => tagged("raise", [operands]),
        Transfer::Unreachable => tagged("unreachable", []),
    }
}

fn call(call: &Call) -> (&'static str, Value) {
    let function =
        if let Callee::Known(function) = call.callee { Some(position(function)) } else { None };
    let fields = [
        ("function", json!(function)),
        ("closure", call.closure.map(operand).into()),
        ("arguments", array(&call.arguments, |&each| operand(each))),
    ];
    ("call", object(fields))
}

fn address(Address { base, index, scale, offset, .. }: Address) -> (&'static str, Value) {
    let (base, index) = (operand(base), index.map(operand));
    ("address", json!({ "base": base, "index": index, "scale": scale, "offset": offset }))
}

fn record(record: &Record) -> Value {
    let fields = array(&record.fields, |field| {
        object([("offset", json!(field.offset)), ("value", operand(field.value))])
    });
    let mutable = record.mutability == Mutability::Mutable;
    let Record { words, traced, tag, .. } = record;
    json!({ "words": words, "traced": traced, "tag": tag, "mutable": mutable, "fields": fields })
}

fn operand(operand: Operand) -> Value {
    match operand {
        Operand::Variable(variable) => json!(position(variable)),
        Operand::Int(width, value) => json!({ "int": value.to_string(), "bits": width.bits() }),
        Operand::Real(width, bits) => json!({ "real": format!("{bits:#x}"), "bits": width as u32 }),
        Operand::Immediate(word) => json!({ "immediate": word.to_string() }),
        Operand::Static { object, pointer_tag } => {
            json!({ "static": position(object), "pointer_tag": pointer_tag })
        }
        Operand::Code(function) => json!({ "code": position(function) }),
        Operand::Infix(words) => json!({ "infix": words }),
    }
}

fn unqualified(name: Name) -> &'static str {
    name.unqualified().as_str()
}
