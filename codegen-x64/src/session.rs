//! Places the phrases of a top level one after another, in the process that runs them.
//!
//! [`flint_abi::session`] has the protocol. Phrases share nothing here but the tags of the built-in
//! exceptions and the handler of interrupts, which the host has, and the symbols that they define for C.

use flint_abi::session::{FIRST_CODE, FIRST_DATA, Request};
use flint_abi::{DATA_BASE, DATA_END, Header, RootRange, Table};
use flint_cps::{Program, Shared};
use flint_ir::BuiltinException;
use hashbrown::HashMap;

use crate::elf::{Image, Origin, data_segment};
use crate::generate::generate_at;
use crate::{Error, HeapChecks, Processor};

/// Each phrase starts on a cache line, so that it is aligned as an executable is.
const ALIGNMENT: u32 = 64;
/// A header and a name; then the name's header, its length and two words of text.
const TAG_BYTES: u32 = 6 * 8;

/// The image that has no code, and takes phrases from the file descriptor `channel`.
pub fn host(channel: u32, processor: Processor) -> Image {
    let mut image = Image { channel, processor, ..Image::default() };
    for &exception in BuiltinException::ALL {
        let (header, name) = (Header::record(1, 1, 0).expect("it is small"), exception.name());
        let address = u64::from(shared_address(Shared::Tag(exception))) + 16;
        let words = [header.bits(), address, Header::BYTES.bits(), name.len() as u64];
        image.data.extend(words.into_iter().flat_map(u64::to_le_bytes).chain(name.bytes()));
        image.data.resize(image.data.len().next_multiple_of(TAG_BYTES as usize), 0);
    }
    image.data.extend([0; 8]);
    image.roots.push(RootRange { address: shared_address(Shared::InterruptHandler), words: 1 });
    image
}

/// Where the [`host`] has something.
pub(crate) fn shared_address(shared: Shared) -> u32 {
    match shared {
        Shared::Tag(exception) => DATA_BASE + TAG_BYTES * exception as u32 + 8,
        Shared::InterruptHandler => DATA_BASE + TAG_BYTES * BuiltinException::ALL.len() as u32,
    }
}

/// What the process has been given so far.
pub struct Placement {
    next: Origin,
    symbols: HashMap<String, u32>,
}

impl Default for Placement {
    fn default() -> Self {
        let next = Origin { code: FIRST_CODE, descriptor: FIRST_DATA, places: 0 };
        Self { next, symbols: HashMap::new() }
    }
}

impl Placement {
    /// Compiles the phrase that is to be the next.
    ///
    /// # Errors
    ///
    /// As for [`generate`](crate::generate()).
    pub fn generate(&self, program: &Program, processor: Processor) -> Result<Image, Error> {
        let mut image = generate_at(program, processor, HeapChecks::Merged, self.next)?;
        image.bind_imports(|name| self.symbols.get(name).copied());
        Ok(image)
    }

    /// The bytes that have the process run that image, once it has so many `slots` and has
    /// `released` some. They must be sent.
    ///
    /// # Errors
    ///
    /// If no addresses are left.
    pub fn request(
        &mut self,
        image: &Image,
        slots: u32,
        released: &[u32],
    ) -> Result<Vec<u8>, Error> {
        let (Origin { code, descriptor, .. }, data) = (self.next, data_segment(image));
        if data.len() > (DATA_END - descriptor) as usize {
            return Err(Error::DataTooLarge);
        }
        let request = Request {
            code: Table { address: code, length: image.code.len() as u32 },
            data: Table { address: descriptor, length: data.len() as u32 },
            slots,
            released: released.len() as u32,
        };
        self.next = Origin {
            code: (code + request.code.length + 1).next_multiple_of(ALIGNMENT),
            descriptor: (descriptor + request.data.length).next_multiple_of(ALIGNMENT),
            places: image.places.end(),
        };
        self.symbols.extend(image.exports.iter().map(|it| (it.name.clone(), it.address)));
        let bytes = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
        Ok([&bytes(&request.words())[..], &image.code, &data, &bytes(released)].concat())
    }
}
