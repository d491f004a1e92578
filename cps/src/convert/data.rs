//! Constants, records, constructors and exceptions: building them, and taking them apart.

use flint_abi::{EXCEPTION_PAYLOAD, EXCEPTION_TAG, EXTENDED, Header, pointer_tag_offset};
use flint_ir::{
    self as lambda, Arm, Atom, BodyId, BuiltinException, Diagnostic, Literal, Pattern, Span, Type,
    TypeId,
};

use super::{Context, Converter};
use crate::layout::{DataLayout, RecordLayout, Variant};
use crate::{
    Address, Comparison, Contents, ContinuationId, Key, Mutability, Operation, Record,
    Representation, Shared, Static, Test, Transfer, Value,
};

type Cases = Vec<(i64, ContinuationId)>;

impl Converter<'_> {
    pub(super) fn constant(&mut self, constant: lambda::Constant) -> Value {
        let contents = match &self.source.constants[constant] {
            Literal::Unit => return Value::UNIT,
            &Literal::Bool(truth) => return self.boolean(truth),
            &Literal::Int(width, value) => return Value::Int(width, value),
            &Literal::Real(width, bits) => return Value::Real(width, bits),
            &Literal::Tag(exception) => return self.builtin(exception).0,
            _ if self.constants.contains_key(&constant) => return self.constants[&constant],
            Literal::String(bytes) => Contents::String(bytes.clone()),
            Literal::IntInf(value) => {
                match i64::try_from(value).map(|small| small.checked_mul(2)) {
                    Ok(Some(doubled)) => return Value::Immediate(doubled + 1),
                    _ => Contents::BigInteger(value.clone()),
                }
            }
        };
        let value = Value::address_of(self.statics.alloc(Static::anonymous(contents)));
        self.constants.insert(constant, value);
        value
    }

    pub(super) fn boolean(&mut self, truth: bool) -> Value {
        self.construct(TypeId::BOOL, u32::from(truth), &[], Span::NONE)
    }

    /// The tag of a built-in exception, and the exception itself.
    pub(super) fn builtin(&mut self, exception: BuiltinException) -> (Value, Value) {
        if let Some(&known) = self.exceptions.get(&exception) {
            return known;
        }
        let text = Static::anonymous(Contents::String(exception.name().as_bytes().into()));
        let mut field = Value::address_of(self.statics.alloc(text));
        let [tag, value] = [1, 2].map(|words| {
            let record = self.layout(&[field, Value::UNIT][..words], Span::NONE);
            let shared = (words == 1).then_some(Shared::Tag(exception));
            let (name, contents) = (Some(exception.name().into()), Contents::Record(record));
            field = Value::address_of(self.statics.alloc(Static {
                name,
                shared,
                ..Static::anonymous(contents)
            }));
            field
        });
        self.exceptions.insert(exception, (tag, value));
        (tag, value)
    }

    /// An immutable record that holds one or more values.
    fn layout(&mut self, values: &[Value], span: Span) -> Record {
        let function = &self.emitter.function;
        let layout = RecordLayout::new(values.iter().map(|&value| function.representation(value)));
        layout.record(values.iter().copied()).unwrap_or_else(|| {
            let message = format!("this record takes {} words", layout.words);
            let limit = format!("the limit is {}", Header::LIMIT);
            self.refuse(Diagnostic::error(span, message).with_note(limit));
            self.layout(&[Value::UNIT], span)
        })
    }

    pub(super) fn allocate(&mut self, values: &[Value], span: Span) -> Value {
        if values.is_empty() {
            return Value::UNIT;
        }
        let record = self.layout(values, span);
        self.emitter.emit(Operation::Allocate { record, pointer_tag: 0 }, Representation::Traced)
    }

    /// A record that has an identity: a ref, an object or an exception's tag.
    pub(super) fn allocate_mutable(&mut self, values: &[Value], span: Span) -> Value {
        let record = Record { mutability: Mutability::Mutable, ..self.layout(values, span) };
        self.emitter.emit(Operation::Allocate { record, pointer_tag: 0 }, Representation::Traced)
    }

    pub(super) fn make_exception(&mut self, tag: Value, mut payload: Value) -> Value {
        if self.emitter.function.representation(payload) != Representation::Traced {
            payload = self.allocate(&[payload], Span::NONE);
        }
        self.allocate(&[tag, payload], Span::NONE)
    }

    /// The field at `offset` of an object whose header has this `tag`, or else `otherwise`.
    pub(super) fn extension(
        &mut self,
        scrutinee: Value,
        tag: u16,
        offset: i32,
        otherwise: Value,
    ) -> Value {
        let (target, result) = self.emitter.join([Representation::Traced]);
        let [extended, plain] = [(); 2].map(|()| self.emitter.label());
        let (cases, default) = (vec![(tag.into(), extended)], Some(plain));
        self.emitter.end(Transfer::Switch { scrutinee, key: Key::HeaderTag, cases, default });
        self.emitter.resume(plain);
        self.emitter.jump(target, otherwise);
        self.emitter.resume(extended);
        let field = self.emitter.emit(Operation::select(scrutinee, offset), Representation::Traced);
        self.emitter.jump(target, field);
        self.emitter.resume(target);
        result[0]
    }

    pub(super) fn described_tag(&mut self, name: Value, description: Value) -> Value {
        let layout = self.layout(&[name, description], Span::NONE);
        let record = Record { mutability: Mutability::Mutable, tag: EXTENDED, ..layout };
        self.emitter.emit(Operation::Allocate { record, pointer_tag: 0 }, Representation::Traced)
    }

    pub(super) fn payload(&mut self, exception: Value, held: Representation) -> Value {
        let load = Operation::select(exception, EXCEPTION_PAYLOAD);
        let payload = self.emitter.emit(load, Representation::Traced);
        match held {
            Representation::Traced => payload,
            _ => self.emitter.emit(Operation::select(payload, 0), held),
        }
    }

    pub(super) fn select(&mut self, record: Atom, field: u32) -> Value {
        let Type::Record(fields) = self.source.types[self.source.declared_type(record)] else {
            unreachable!("only a record has fields");
        };
        let representation = self.layouts.representation(self.source.types[fields][field as usize]);
        let address = self.field_address(record, field as usize);
        self.emitter.emit(Operation::select(address.base, address.offset), representation)
    }

    /// Where a field of a record or an object lies.
    pub(super) fn field_address(&mut self, record: Atom, position: usize) -> Address {
        let (ty, layouts) = (self.source.declared_type(record), self.layouts);
        let layout = self.records.entry(ty).or_insert_with(|| {
            let fields = self.source.types.parts(ty).into_iter();
            RecordLayout::new(fields.map(|field| layouts.representation(field)))
        });
        let offset = layout.offsets[position] as i32;
        Address::field(self.value(record), offset)
    }

    pub(super) fn construct(
        &mut self,
        ty: TypeId,
        constructor: u32,
        fields: &[Atom],
        span: Span,
    ) -> Value {
        let Type::Data(datatype, _) = self.source.types[ty] else {
            unreachable!("only a datatype has constructors");
        };
        let layout = self.layouts.datatype(datatype);
        let block = match layout.variants[constructor as usize] {
            Variant::Constant(value) => return value,
            Variant::Transparent => return self.value(fields[0]),
            Variant::Block(block) => block,
        };
        if layout.blocks as usize > Header::LIMIT {
            let lambda::Datatype { name, span, .. } = self.source.types[datatype];
            let message = format!("`{name}` has {} constructors with arguments", layout.blocks);
            let limit = format!("the limit is {}", Header::LIMIT);
            self.refuse(Diagnostic::error(span, message).with_note(limit));
        }
        let fields = self.values(fields);
        let record = Record { tag: block as u16, ..self.layout(&fields, span) };
        let pointer_tag = layout.pointer_tag(block);
        self.emitter.emit(Operation::Allocate { record, pointer_tag }, Representation::Traced)
    }

    /// Binds a variable to each field of a record.
    pub(super) fn bind_fields(
        &mut self,
        fields: &[lambda::Variable],
        base: Value,
        pointer_tag: u8,
    ) {
        let (source, layouts) = (self.source, self.layouts);
        let representation = |&field: &lambda::Variable| layouts.representation(source[field].ty);
        let layout = RecordLayout::new(fields.iter().map(representation));
        for (field, offset) in fields.iter().zip(layout.offsets) {
            let load = Operation::select(base, offset as i32 - pointer_tag_offset(pointer_tag));
            let value = self.emitter.emit(load, representation(field));
            self.bind(*field, value);
        }
    }

    pub(super) fn switch(
        &mut self,
        scrutinee: Atom,
        arms: &[Arm],
        default: Option<BodyId>,
        context: Context,
    ) {
        let ty = self.source.declared_type(scrutinee);
        let value = self.value(scrutinee);
        let default = default.map(|body| self.later(body, context));
        let transfer = match self.source.types[ty] {
            Type::Exn => return self.switch_on_exception(value, arms, default, context),
            Type::Data(datatype, _) => {
                let start = self.emitter.current();
                let layout = self.layouts.datatype(datatype);
                let transfer =
                    self.switch_on_constructor(scrutinee, layout, arms, default, context);
                self.emitter.resume(start);
                transfer
            }
            _ => {
                let cases = arms.iter().map(|arm| {
                    let Pattern::Int(constant) = arm.pattern else {
                        unreachable!("the patterns of a switch suit its scrutinee");
                    };
                    (bits(self.constant(constant)), self.later(arm.body, context))
                });
                let cases: Cases = cases.collect();
                match (&cases[..], default, self.emitter.function.representation(value)) {
                    // As a comparison, a rule for zero tells the analyses of loops where they end.
                    (&[(number, then)], Some(otherwise), Representation::Int(width)) => {
                        let test =
                            Test::Compare(Comparison::Equal, value, Value::Int(width, number));
                        Transfer::Branch { test, then, otherwise }
                    }
                    _ => self.dispatch(value, Key::Bits, cases, default),
                }
            }
        };
        self.emitter.end(transfer);
    }

    /// Tells immediates from pointers if there are both, and then one of either from the others.
    fn switch_on_constructor(
        &mut self,
        scrutinee: Atom,
        layout: &DataLayout,
        arms: &[Arm],
        default: Option<ContinuationId>,
        context: Context,
    ) -> Transfer {
        let value = self.value(scrutinee);
        let (mut constants, mut blocks) = (Cases::new(), Cases::new());
        for arm in arms {
            let Pattern::Constructor(constructor) = arm.pattern else {
                unreachable!("the patterns of a switch suit its scrutinee");
            };
            let label = self.later(arm.body, context);
            match layout.variants[constructor as usize] {
                Variant::Constant(constant) => constants.push((bits(constant), label)),
                Variant::Transparent => {
                    blocks.push((0, label));
                    self.meanings[arm.fields[0]] = self.meaning(scrutinee);
                }
                Variant::Block(block) => {
                    blocks.push((i64::from(block), label));
                    self.emitter.resume(label);
                    self.bind_fields(&arm.fields, value, layout.pointer_tag(block));
                }
            }
        }
        let all_blocks = layout.blocks as usize;
        let all_constants = layout.variants.len() - all_blocks;
        let key = if layout.tags_pointers() { Key::PointerTag } else { Key::HeaderTag };
        let other_constants = default.filter(|_| constants.len() < all_constants);
        let other_blocks = default.filter(|_| blocks.len() < all_blocks);
        if all_blocks == 0 {
            return self.dispatch(value, Key::Bits, constants, other_constants);
        } else if all_constants == 0 {
            return self.dispatch(value, key, blocks, other_blocks);
        }
        let immediate = self.dispatch(value, Key::Bits, constants, other_constants);
        let pointer = self.dispatch(value, key, blocks, other_blocks);
        let [then, otherwise] = [immediate, pointer].map(|transfer| self.emitter.stub(transfer));
        Transfer::Branch { test: Test::IsImmediate(value), then, otherwise }
    }

    fn dispatch(
        &mut self,
        scrutinee: Value,
        key: Key,
        mut cases: Cases,
        default: Option<ContinuationId>,
    ) -> Transfer {
        match (&cases[..], default) {
            ([], None) => Transfer::Unreachable,
            (&[], Some(only)) | (&[(_, only)], None) => Transfer::goto(only),
            _ => {
                cases.sort_unstable();
                // The default may be shared with another switch, which makes it a join.
                let default = default.map(|label| self.emitter.stub(Transfer::goto(label)));
                Transfer::Switch { scrutinee, key, cases, default }
            }
        }
    }

    fn switch_on_exception(
        &mut self,
        exception: Value,
        arms: &[Arm],
        default: Option<ContinuationId>,
        context: Context,
    ) {
        let traced = Representation::Traced;
        let tag = self.emitter.emit(Operation::select(exception, EXCEPTION_TAG), traced);
        for arm in arms {
            let Pattern::Exception(wanted) = arm.pattern else {
                unreachable!("the patterns of a switch suit its scrutinee");
            };
            let (wanted, label) = (self.value(wanted), self.later(arm.body, context));
            self.emitter.leave_if_equal(tag, wanted, label);
            let next = self.emitter.current();
            self.emitter.resume(label);
            let held = self.layouts.representation(self.source[arm.fields[0]].ty);
            let payload = self.payload(exception, held);
            self.bind(arm.fields[0], payload);
            self.emitter.resume(next);
        }
        self.emitter.end(default.map_or(Transfer::Unreachable, Transfer::goto));
    }
}

fn bits(constant: Value) -> i64 {
    match constant {
        Value::Int(_, bits) | Value::Immediate(bits) => bits,
        _ => unreachable!("a case is an integer or an immediate"),
    }
}
