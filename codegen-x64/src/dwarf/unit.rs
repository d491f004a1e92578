//! One compilation unit: its line table, and the tree of inlined calls in each of its functions.
//!
//! Library code that has been inlined into the user's counts as a part of the line that called it, so
//! stepping does not stop inside `Array.sub`, and a profile charges the line that the user can change.
//! A library function that calls the user's code back, as `List.app` does, keeps its frame.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use flint_ir::{Frame, Name, Sources, Span};
use gimli::write::{
    self, Address, AttributeValue, FileId, LineProgram, LineString, RangeList, Unit, UnitEntryId,
};
use gimli::{DwAt, Encoding, Format, LineEncoding};
use hashbrown::HashMap;

use super::{Provenance, within};
use crate::elf::{Image, Symbol};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 5, address_size: 8 };

pub(super) fn build(image: &Image, functions: &[Symbol], provenance: Provenance<'_>) -> Unit {
    let (first, last) = (&functions[0], &functions[functions.len() - 1]);
    let Provenance { sources, directory } = provenance;
    let place = sources.locate(sources.users_place(image.site_at(first.address)));
    let name = place.map_or(Frame::TOP_LEVEL_SYMBOL, |place| place.path);
    let directory = directory.as_os_str().as_bytes();
    let lines = LineProgram::new(
        ENCODING,
        LineEncoding::default(),
        text(directory),
        None,
        text(name.as_bytes()),
        None,
    );
    let mut builder = Builder {
        unit: Unit::new(ENCODING, lines),
        sources,
        base: first.address,
        files: HashMap::new(),
        origins: HashMap::new(),
        chain: Vec::new(),
        calls: Vec::new(),
        known_calls: HashMap::new(),
    };
    let root = builder.unit.root();
    let producer = concat!("flintc ", env!("CARGO_PKG_VERSION"));
    builder.set(root, gimli::DW_AT_producer, string(producer.as_bytes()));
    // DWARF has no code for Standard ML. Under C's, debuggers take a name with dots as it is.
    builder.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    builder.set(root, gimli::DW_AT_name, string(name.as_bytes()));
    builder.set(root, gimli::DW_AT_comp_dir, string(directory));
    builder.set_extent(root, first.address..last.address + last.size);
    for function in functions {
        builder.function(image, function);
    }
    builder.unit
}

struct Builder<'a> {
    unit: Unit,
    sources: &'a Sources,
    /// The unit's first address.
    base: u32,
    files: HashMap<&'a str, FileId>,
    /// The entry for each function that has been inlined.
    origins: HashMap<Name, UnitEntryId>,
    /// The frames of the current site, innermost first.
    chain: Vec<Frame>,
    /// The inlined calls of the current function, and the code of each.
    calls: Vec<(UnitEntryId, Vec<Range<u32>>)>,
    /// The index in `calls`, by the entry of the caller, the place of the call and the callee.
    known_calls: HashMap<(UnitEntryId, Span, Name), usize>,
}

impl Builder<'_> {
    fn function(&mut self, image: &Image, function: &Symbol) {
        let entry = self.unit.add(self.unit.root(), gimli::DW_TAG_subprogram);
        self.set_extent(entry, function.address..function.address + function.size);
        let mut sites: Vec<_> =
            within(&image.sites, function).filter(|it| it.1 != Span::NONE).collect();
        let name = function.source_name();
        self.set(entry, gimli::DW_AT_name, string(name.as_bytes()));
        // The code that starts and ends the program has no place that would help.
        let is_shown =
            |&(_, site): &_| name != Frame::TOP_LEVEL_SYMBOL || self.sources.is_users(site);
        if !sites.iter().any(is_shown) {
            return;
        }
        sites[0].0 = 0;
        let host = sites.iter().find_map(|&(_, site)| {
            self.sources.chain(site).last().filter(|host| host.definition != Span::NONE)
        });
        self.declare(entry, host.map_or(sites[0].1, |host| host.definition));

        let start = Address::Constant(function.address.into());
        self.unit.line_program.begin_sequence(Some(start));
        // There is no prologue for a breakpoint to skip.
        self.unit.line_program.row().prologue_end = true;
        let ends = sites.iter().skip(1).map(|&(offset, _)| offset).chain([function.size]);
        let mut previous = None;
        for (&(offset, site), end) in sites.iter().zip(ends) {
            self.find_chain(site);
            let call = self.enter_calls(entry, function.address + offset..function.address + end);
            let place = self.chain[0].span;
            if previous.replace((call, place)) != Some((call, place)) {
                let (file, line, column) = self.locate(place);
                let row = self.unit.line_program.row();
                (row.address_offset, row.file, row.line, row.column) =
                    (offset.into(), file, line, column);
                self.unit.line_program.generate_row();
            }
        }
        self.unit.line_program.end_sequence(function.size.into());
        self.finish_calls();
    }

    fn find_chain(&mut self, site: Span) {
        let sources = self.sources;
        self.chain.clear();
        self.chain.extend(sources.chain(site));
        let users = self.chain.iter().position(|it| !sources.is_library(it.span));
        self.chain.drain(..users.unwrap_or(0));
    }

    /// Adds `code` to each inlined call of the chain, and gives the entry of the innermost.
    fn enter_calls(&mut self, mut parent: UnitEntryId, code: Range<u32>) -> UnitEntryId {
        for inner in (0..self.chain.len() - 1).rev() {
            let callee =
                self.chain[inner].function.unwrap_or_else(|| Frame::TOP_LEVEL_SYMBOL.into());
            let key = (parent, self.chain[inner + 1].span, callee);
            let index = match self.known_calls.get(&key) {
                Some(&index) => index,
                None => self.add_call(key, self.chain[inner].definition.or(self.chain[inner].span)),
            };
            let (entry, ranges) = &mut self.calls[index];
            match ranges.last_mut() {
                Some(last) if last.end == code.start => last.end = code.end,
                _ => ranges.push(code.clone()),
            }
            parent = *entry;
        }
        parent
    }

    fn add_call(&mut self, key: (UnitEntryId, Span, Name), definition: Span) -> usize {
        let (parent, place, callee) = key;
        let origin = self.origins.get(&callee).copied().unwrap_or_else(|| {
            let origin = self.unit.add(self.unit.root(), gimli::DW_TAG_subprogram);
            self.set(origin, gimli::DW_AT_name, string(callee.as_str().as_bytes()));
            self.set(origin, gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            self.declare(origin, definition);
            *self.origins.entry(callee).or_insert(origin)
        });
        let call = self.unit.add(parent, gimli::DW_TAG_inlined_subroutine);
        let (file, line, column) = self.locate(place);
        self.unit.get_mut(call).reserve(6);
        self.set(call, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        self.set(call, gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
        self.set(call, gimli::DW_AT_call_line, AttributeValue::Udata(line));
        self.set(call, gimli::DW_AT_call_column, AttributeValue::Udata(column));
        self.known_calls.insert(key, self.calls.len());
        self.calls.push((call, Vec::new()));
        self.calls.len() - 1
    }

    fn declare(&mut self, function: UnitEntryId, definition: Span) {
        let (file, line, _) = self.locate(definition);
        self.set(function, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        self.set(function, gimli::DW_AT_decl_line, AttributeValue::Udata(line));
    }

    fn finish_calls(&mut self) {
        // Clearing would cost as much for each function as the largest one did.
        self.known_calls = HashMap::new();
        for (call, ranges) in std::mem::take(&mut self.calls) {
            if let [only] = &ranges[..] {
                self.set_extent(call, only.clone());
                continue;
            }
            let offset = |address: u32| u64::from(address - self.base);
            let pair = |it: Range<u32>| write::Range::OffsetPair {
                begin: offset(it.start),
                end: offset(it.end),
            };
            let list = self.unit.ranges.add(RangeList(ranges.into_iter().map(pair).collect()));
            self.set(call, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
        }
    }

    fn locate(&mut self, place: Span) -> (FileId, u64, u64) {
        let place = self.sources.locate(place).expect("a site lies in a file");
        let lines = &mut self.unit.line_program;
        let file = self.files.entry(place.path).or_insert_with(|| {
            lines.add_file(text(place.path.as_bytes()), lines.default_directory(), None)
        });
        (*file, place.line as u64, place.column as u64)
    }

    fn set_extent(&mut self, entry: UnitEntryId, code: Range<u32>) {
        self.set(
            entry,
            gimli::DW_AT_low_pc,
            AttributeValue::Address(Address::Constant(code.start.into())),
        );
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Udata(code.len() as u64));
    }

    fn set(&mut self, entry: UnitEntryId, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(name, value);
    }
}

/// A string of DWARF ends at a NUL, and a path is never empty. A line directive may give either.
fn spelled(bytes: &[u8]) -> Vec<u8> {
    let visible = bytes.iter().map(|&byte| if byte == 0 { b'?' } else { byte });
    visible.chain(bytes.is_empty().then_some(b'.')).collect()
}

fn string(bytes: &[u8]) -> AttributeValue {
    AttributeValue::String(spelled(bytes))
}

fn text(bytes: &[u8]) -> LineString {
    LineString::String(spelled(bytes))
}
