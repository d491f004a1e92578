//! Reads operands, and the parts of a line that are made of them.

use flint_abi::{Header, POINTER_TAGS};
use flint_ir::{IntWidth, Name, Primitive, RealWidth};

use super::{Globals, Names};
use crate::text::lexer::{Cursor, Kind};
use crate::text::vocabulary::Spelled;
use crate::text::{Reading, fail};
use crate::{
    Address, Call, Callee, Declaration, Field, ForeignArgument, Function, Mutability, Operation,
    Record, RegionKind, RegionOperation, Representation, Routine, Value, Values, VectorOperation,
};

pub(super) const PARENTHESES: [&str; 2] = ["(", ")"];
pub(super) const BRACES: [&str; 2] = ["{", "}"];

/// What the names in a line mean.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub globals: &'s Globals<'a>,
    pub function: &'s Function,
    pub variables: &'s Names<'a, Declaration>,
}

impl Scope<'_, '_> {
    pub fn operation(self, line: &mut Cursor<'_>) -> Reading<Operation> {
        let start =
            line.take("an operation", |token| (token.kind == Kind::Word).then_some(token))?;
        Ok(match start.text {
            b"foreign" => {
                let pure = line.accept("pure");
                let symbol = Name::new(&String::from_utf8_lossy(&line.string()?));
                let arguments = line.list(PARENTHESES, |line| {
                    let value = self.value(line)?;
                    let offset = if line.accept("+") { line.number("an offset")? } else { 0 };
                    Ok(ForeignArgument { value, offset })
                })?;
                Operation::Foreign { symbol, pure, arguments }
            }
            b"cast" => Operation::Cast(self.value(line)?),
            b"allocate" => {
                Operation::Allocate { record: self.record(line)?, pointer_tag: pointer_tag(line)? }
            }
            b"sequence" => {
                let element = line.spelled()?;
                line.expect("[")?;
                let length = self.value(line)?;
                line.expect("]")?;
                if line.accept("in") {
                    let region = self.value(line)?;
                    Operation::Region(RegionOperation::Sequence { region, element, length })
                } else {
                    Operation::AllocateSequence { element, length }
                }
            }
            name if name.starts_with(b"region.") => {
                let kinds = [RegionKind::Plain, RegionKind::Total];
                let forms = match self.values(line)?[..] {
                    [] => kinds.map(RegionOperation::Begin).into(),
                    [region] => kinds.map(|kind| RegionOperation::End { kind, region }).into(),
                    [region, value] => vec![RegionOperation::Adopt { region, value }],
                    _ => Vec::new(),
                };
                let Some(form) = forms.into_iter().find(|it| it.name().as_bytes() == name) else {
                    let name = start.shown();
                    return fail(
                        start.span,
                        format!("there is no operation {name} on so many operands"),
                    );
                };
                Operation::Region(form)
            }
            b"sibling" => {
                Operation::Sibling { closure: self.value(line)?, offset: displacement(line)? }
            }
            b"load" => {
                Operation::Load { address: self.address(line)?, mutability: Mutability::Mutable }
            }
            b"select" => {
                Operation::Load { address: self.address(line)?, mutability: Mutability::Immutable }
            }
            b"store" => {
                let address = self.address(line)?;
                line.expect(",")?;
                Operation::Store {
                    address,
                    value: self.value(line)?,
                    barrier: line.accept("barrier"),
                }
            }
            b"closure" => Operation::Closure(self.globals.functions.get(line.name()?)?),
            name if let Some(operation) = VectorOperation::from_spelling(name) => {
                Operation::Vector { operation, operands: self.values(line)? }
            }
            name => {
                let primitive = Primitive::from_name(&String::from_utf8_lossy(name));
                match (Routine::from_spelling(name), primitive) {
                    (Some(routine), _) => {
                        Operation::Routine { routine, operands: self.values(line)? }
                    }
                    (_, Some(primitive)) => {
                        Operation::Primitive { primitive, operands: self.values(line)? }
                    }
                    _ => {
                        return fail(
                            start.span,
                            format!("there is no operation {}", start.shown()),
                        );
                    }
                }
            }
        })
    }

    pub fn call(self, line: &mut Cursor<'_>) -> Reading<Box<Call>> {
        let callee = match line.accept("?") {
            true => Callee::Unknown,
            false => Callee::Known(self.globals.functions.get(line.name()?)?),
        };
        let arguments = self.values(line)?;
        let closure = line.accept("with").then(|| self.value(line)).transpose()?;
        Ok(Box::new(Call { callee, closure, arguments }))
    }

    /// The size of a record and the number of its traced words follow from its fields.
    pub fn record(self, line: &mut Cursor<'_>) -> Reading<Record> {
        let start = line.span();
        let mutability =
            if line.accept("mutable") { Mutability::Mutable } else { Mutability::Immutable };
        let tag = if line.accept("tag") { line.number("a tag")? } else { 0 };
        let fields: Vec<_> = line.list(BRACES, |line| {
            let offset = line.number("an offset")?;
            line.expect(":")?;
            Ok(Field { offset, value: self.value(line)? })
        })?;
        let held = |field: &Field| self.function.representation(field.value);
        let end = fields.iter().map(|it| u64::from(it.offset) + u64::from(held(it).bytes())).max();
        let traced = fields.iter().filter(|it| held(it) == Representation::Traced).count();
        match (end.unwrap_or(0).div_ceil(8).try_into(), traced.try_into()) {
            (Ok(words), Ok(traced)) => Ok(Record { words, traced, tag, mutability, fields }),
            _ => fail(start, format!("a record cannot take more than {} words", Header::LIMIT)),
        }
    }

    fn address(self, line: &mut Cursor<'_>) -> Reading<Address> {
        line.expect("[")?;
        let mut address = Address::field(self.value(line)?, 0);
        if line.sees(0, "+") && !line.sees(2, "]") {
            line.expect("+")?;
            address.index = Some(self.value(line)?);
            line.expect("*")?;
            address.scale = line.number("a scale")?;
        }
        address.offset = displacement(line)?;
        line.expect("]")?;
        Ok(address)
    }

    pub fn values(self, line: &mut Cursor<'_>) -> Reading<Values> {
        line.list(PARENTHESES, |line| self.value(line))
    }

    pub fn value(self, line: &mut Cursor<'_>) -> Reading<Value> {
        if line.accept("#") {
            let odd = |bits: &i64| *bits == 0 || bits & 1 == 1;
            let read = |text| str::from_utf8(text).ok()?.parse().ok().filter(odd);
            line.take("an odd number or 0", |token| read(token.text)).map(Value::Immediate)
        } else if line.accept("@") {
            let object = self.globals.statics.get(line.name()?)?;
            Ok(Value::Static { object, pointer_tag: pointer_tag(line)? })
        } else if line.accept("&") {
            self.globals.functions.get(line.name()?).map(Value::Code)
        } else if line.accept("^") {
            line.number("a number of words").map(Value::Infix)
        } else if let Ok(name) = line.name() {
            self.variables.get(name).map(Value::Variable)
        } else {
            line.take("a variable or a constant that fits its width", |token| {
                number(str::from_utf8(token.text).ok()?)
            })
        }
    }
}

fn number(text: &str) -> Option<Value> {
    let (digits, suffix) = text.split_at(text.find(['i', 'f', 'b']).unwrap_or(text.len()));
    let integer = |width: IntWidth| {
        let bits = digits.parse().ok().filter(|&bits| width.signed(bits) == bits)?;
        Some(Value::Int(width, bits))
    };
    match suffix {
        "" | "i64" => integer(IntWidth::W64),
        "i32" => integer(IntWidth::W32),
        "i16" => integer(IntWidth::W16),
        "i8" => integer(IntWidth::W8),
        "f64" => Some(Value::Real(RealWidth::W64, digits.parse::<f64>().ok()?.to_bits())),
        "f32" => Some(Value::Real(RealWidth::W32, digits.parse::<f32>().ok()?.to_bits().into())),
        "bits64" => Some(Value::Real(RealWidth::W64, digits.parse().ok()?)),
        "bits32" => Some(Value::Real(RealWidth::W32, digits.parse::<u32>().ok()?.into())),
        _ => None,
    }
}

fn pointer_tag(line: &mut Cursor<'_>) -> Reading<u8> {
    if !line.accept("|") {
        return Ok(0);
    }
    line.take("a pointer tag from 0 to 3", |token| match *token.text {
        [digit @ b'0'..=b'9'] if digit - b'0' < POINTER_TAGS => Some(digit - b'0'),
        _ => None,
    })
}

fn displacement(line: &mut Cursor<'_>) -> Reading<i32> {
    let sign = match () {
        () if line.accept("+") => 1,
        () if line.accept("-") => -1,
        () => return Ok(0),
    };
    line.take("an offset", |token| {
        let size: u32 = str::from_utf8(token.text).ok()?.parse().ok()?;
        i32::try_from(sign * i64::from(size)).ok()
    })
}
