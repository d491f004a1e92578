//! Static data: where each object goes, and its bytes.
//!
//! Addresses are fixed before any function is compiled, so code needs no relocation for data. The
//! bytes are written afterwards, because static closures hold the addresses of code.

mod foreign;

use std::ops::Range;

use dashu_int::{IBig, Sign};
use flint_cps::{
    Contents, Mutability, Program, Record, Representation, StaticId, Table, Value, position,
};

use flint_abi::{DATA_END, Header, RootRange, big_integer_elements, pointer_tag_offset};

use self::foreign::Foreign;
use crate::Error;
use crate::elf::{Image, Origin, Symbol};
use crate::session::shared_address;

/// The addresses of a program's static objects, and of the words that serve its C symbols.
pub(crate) struct Addresses {
    statics: Table<StaticId, u32>,
    pub(crate) foreign: Foreign,
    /// Whether the program forks, so that some addresses are each worker's own.
    pub(crate) forks: bool,
    start: u32,
    end: u32,
}

impl Addresses {
    pub(crate) fn new(program: &Program, origin: Origin) -> Result<Self, Error> {
        let mut end = u64::from(origin.data());
        let mut take = |words: usize| {
            end += 8 * words as u64;
            (end - 8 * words as u64) as u32
        };
        let foreign = Foreign::new(program, || take(1))?;

        // What can change goes first, so that running a program dirties few pages.
        let mut statics = Table::new(&program.statics, 0);
        for mutable in [true, false] {
            for (id, object) in
                program.statics.iter().filter(|(_, o)| is_mutable(&o.contents) == mutable)
            {
                let header_words = usize::from(!matches!(object.contents, Contents::Slot(_)));
                statics[id] = take(header_words + words(&object.contents))
                    .wrapping_add(8 * header_words as u32);
            }
        }
        if origin != Origin::default() {
            for (id, object) in program.statics.iter() {
                statics[id] = object.shared.map_or(statics[id], shared_address);
            }
        }
        match u32::try_from(end) {
            Ok(end) if end <= DATA_END => {
                Ok(Self { statics, foreign, forks: program.forks(), start: origin.data(), end })
            }
            _ => Err(Error::DataTooLarge),
        }
    }

    /// Whether an object lies in this image. One that phrases share is the host's.
    pub(crate) fn is_own(&self, object: StaticId) -> bool {
        self.statics[object] >= self.start
    }

    pub(crate) fn of_static(&self, object: StaticId, pointer_tag: u8) -> u32 {
        self.statics[object] + pointer_tag_offset(pointer_tag) as u32
    }

    /// The addresses of an object's bytes, without its header.
    pub(crate) fn extent(&self, program: &Program, object: StaticId) -> Range<u32> {
        let start = self.of_static(object, 0);
        start..start + 8 * words(&program[object].contents) as u32
    }

    /// Gives `image` its data, roots and imports, and symbols for the objects that have names.
    pub(crate) fn write(&self, program: &Program, functions: &[u32], image: &mut Image) {
        image.data = vec![0; (self.end - self.start) as usize];
        for (id, object) in program.statics.iter().filter(|&(id, _)| self.is_own(id)) {
            let address = self.of_static(id, 0);

            let mut put = |offset: i64, bytes: &[u8]| {
                let start = (i64::from(address - self.start) + offset) as usize;
                image.data[start..][..bytes.len()].copy_from_slice(bytes);
            };
            match &object.contents {
                Contents::Record(record) => {
                    put(-8, &record_header(record).bits().to_le_bytes());
                    for field in &record.fields {
                        let (bits, bytes) = self.constant(field.value, functions);
                        put(field.offset.into(), &bits.to_le_bytes()[..bytes as usize]);
                    }
                }
                Contents::String(bytes) => {
                    put(-8, &Header::BYTES.bits().to_le_bytes());
                    put(0, &(bytes.len() as u64).to_le_bytes());
                    put(8, bytes);
                }
                Contents::BigInteger(value) => {
                    let elements = elements(value);
                    put(-8, &Header::BIG_INTEGER.bits().to_le_bytes());
                    put(0, &(elements.len() as u64).to_le_bytes());
                    (1..)
                        .zip(elements)
                        .for_each(|(word, element)| put(8 * word, &element.to_le_bytes()));
                }
                Contents::Slot(_) => {}
            }

            let roots = RootRange { address, words: object.contents.root_words().into() };
            image.roots.extend((object.bounded && roots.words > 0).then_some(roots));
            if let Some(name) = object.name {
                let size = 8 * words(&object.contents) as u32;
                image.symbols.push(Symbol { name: format!("{name}.data"), address, size });
            }
        }
        self.foreign.write(image);
    }

    /// The bits of a constant, and how many bytes they take.
    fn constant(&self, value: Value, functions: &[u32]) -> (u64, u32) {
        match value {
            Value::Int(width, bits) => (bits as u64, Representation::Int(width).bytes()),
            Value::Real(width, bits) => (bits, Representation::Real(width).bytes()),
            Value::Immediate(bits) => (bits as u64, 8),
            Value::Static { object, pointer_tag } => {
                (self.of_static(object, pointer_tag).into(), 8)
            }
            Value::Code(function) => (functions[position(function)].into(), 8),
            Value::Infix(words) => (Header::infix(words).bits(), 8),
            Value::Variable(_) => unreachable!("a static record's fields are constants"),
        }
    }
}

pub(crate) fn record_header(record: &Record) -> Header {
    Header::record(record.words.into(), record.traced.into(), record.tag.into())
        .expect("a header holds any 16-bit size and tag")
}

fn is_mutable(contents: &Contents) -> bool {
    matches!(
        contents,
        Contents::Slot(_) | Contents::Record(Record { mutability: Mutability::Mutable, .. })
    )
}

/// The size of an object without its header.
fn words(contents: &Contents) -> usize {
    match contents {
        Contents::Record(record) => record.words.into(),
        Contents::String(bytes) => 1 + bytes.len().div_ceil(8),
        Contents::BigInteger(value) => 1 + elements(value).len(),
        Contents::Slot(_) => 1,
    }
}

fn elements(value: &IBig) -> Vec<u64> {
    let (sign, limbs) = value.as_sign_words();
    big_integer_elements(sign == Sign::Negative, limbs)
}
