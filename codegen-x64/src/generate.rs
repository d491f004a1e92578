//! Compiles every function, in parallel, and joins the results into an image.

use flint_abi::{ARGUMENT_WORDS, DESCRIPTOR, MAX_FRAME_BYTES, Safepoint};
use flint_cps::{self as cps, Program, position};
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::allocate::allocate;
use crate::{Error, Processor};

use crate::data::Addresses;
use crate::elf::{Image, Origin, Symbol};
use crate::emit::{Code, emit};
use crate::machine::ControlGraph;
use crate::places;
use crate::references::{self, Placed, Points};
use crate::select::{check_forking, select};

/// What fills the space between functions: `int3`.
const FILLER: u8 = 0xcc;

/// Compiles a program that is ready for code generation, as [`flint_cps::Function`] describes it.
///
/// It runs on the current rayon pool. The image is the same for any number of threads, and its first
/// symbols are the functions', in their order.
///
/// # Errors
///
/// If the program, or one of its functions, exceeds what the runtime's address space allows.
pub fn generate(program: &Program) -> Result<Image, Error> {
    generate_with(program, Processor::default(), HeapChecks::Merged)
}

/// Which allocations have a heap check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum HeapChecks {
    /// As few as may be.
    Merged,
    /// Each, as [`Measure::Allocation`](flint_abi::profile::Measure::Allocation) needs.
    Each,
}

/// The same as [`generate`], with a choice of processor and of heap checks.
#[doc(hidden)]
pub fn generate_with(
    program: &Program,
    processor: Processor,
    checks: HeapChecks,
) -> Result<Image, Error> {
    generate_at(program, processor, checks, Origin::default())
}

pub(crate) fn generate_at(
    program: &Program,
    processor: Processor,
    checks: HeapChecks,
    origin: Origin,
) -> Result<Image, Error> {
    let addresses = Addresses::new(program, origin)?;
    if addresses.forks {
        check_forking(program)?;
    }
    let functions: Vec<_> = program.functions.values().collect();
    let marks_raises = program.traces_exceptions();
    let compiled: Vec<_> = functions
        .par_iter()
        .map(|function| compile(program, function, &addresses, processor, checks, marks_raises))
        .collect();
    let compiled = compiled.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut starts = Vec::with_capacity(compiled.len());
    let mut end = origin.code;
    for (code, _) in &compiled {
        let start = end.next_multiple_of(code.assembly.alignment);
        starts.push(start);
        let next = u32::try_from(start as usize + code.assembly.bytes.len());
        end = next.ok().filter(|&next| next <= DESCRIPTOR).ok_or(Error::CodeTooLarge)?;
    }

    let mut image =
        Image { entry: starts[position(program.main)], processor, origin, ..Image::default() };
    image.code.reserve((end - origin.code) as usize);
    let mut namesakes = HashMap::new();
    let mut placed = Vec::with_capacity(compiled.len());
    for (((mut code, points), function), &address) in
        compiled.into_iter().zip(functions).zip(&starts)
    {
        code.assembly.link(address, &starts);
        image.code.resize((address - origin.code) as usize, FILLER);
        image.code.extend(code.assembly.bytes);
        let mut returns = Vec::with_capacity(code.safepoints.len());
        for (instruction, mut safepoint) in code.safepoints {
            safepoint.return_address += address;
            returns.push((safepoint.return_address, instruction));
            image.safepoints.push(safepoint);
        }
        image.marks.extend(code.marks.iter().map(|&(offset, frame_words)| Safepoint {
            return_address: address + offset,
            frame_words,
            ..Safepoint::default()
        }));
        image.sites.extend(code.sites.iter().map(|&(offset, site)| (address + offset, site)));
        let return_slots = code.return_slots.iter();
        image.return_slots.extend(return_slots.map(|&(offset, slot)| (address + offset, slot)));
        placed.push(Placed { address, points, returns });

        let name =
            match *namesakes.entry(function.name).and_modify(|count| *count += 1).or_insert(1) {
                1 => function.name.to_string(),
                count => format!("{}.{count}", function.name),
            };
        image.symbols.push(Symbol { name, address, size: code.size });
    }
    image.forks = addresses.forks;
    image.function_count = image.symbols.len();
    addresses.write(program, &starts, &mut image);
    (image.references, image.places) = rayon::join(
        || references::tabulate(program, &addresses, &placed),
        || places::tabulate(&image, &program.sources),
    );
    Ok(image)
}

fn compile(
    program: &Program,
    source: &cps::Function,
    addresses: &Addresses,
    processor: Processor,
    checks: HeapChecks,
    marks_raises: bool,
) -> Result<(Code, Points), Error> {
    let (function, overflow_words) = select(source, addresses, processor, checks);
    if overflow_words >= ARGUMENT_WORDS {
        return Err(Error::TooManyArguments { function: source.name, span: source.span });
    }
    let graph = ControlGraph::new(&function);
    let allocation = allocate(&function, &graph);
    // A handler's record and a return address come on top of the slots.
    if allocation.frame_words + 3 > MAX_FRAME_BYTES / 8 {
        return Err(Error::FrameTooLarge { function: source.name, span: source.span });
    }
    let points = Points::new(program, addresses, source, &function, &graph);
    Ok((emit(&function, &graph, &allocation, marks_raises), points))
}
