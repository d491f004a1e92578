//! Emission: lays out an allocated function's blocks and encodes them.
//!
//! Hot blocks come first, in the order of [`ControlGraph`]; then cold blocks, the slow paths of heap checks
//! and traps, and last the constants and jump tables. A block that only jumps is skipped. A jump to
//! a short block that returns or that tests a loop's condition becomes a copy of that block, so a
//! loop has its test at the bottom. In a loop that starts with a jump table, as an interpreter does,
//! each case ends in a copy of that dispatch.

/// Assembles one instruction that has an address of the worker's own.
macro_rules! own {
    ($assembler:expr; $($instruction:tt)*) => {{
        let code = $assembler.per_worker();
        dynasm!(code; .arch x64; $($instruction)*);
    }};
}

mod call;
mod instruction;
mod raise;
mod strings;
mod track;
mod v3;
mod vector;

use std::ops::RangeInclusive;

use dynasmrt::DynasmApi;
use flint_abi::Safepoint;
use flint_ir::Span;

use self::call::SlowPath;
pub(crate) use self::call::exported_function;
use self::raise::Traps;
use self::track::Track;
use crate::allocate::{Allocation, Location, Move, Step};
use crate::assembler::{Arithmetic, Assembler, Assembly, Label, Memory, Reference};
use crate::elf::{FrameBase, ReturnSlot};
use crate::machine::{Block, Condition, ControlGraph, Function, Op, Width};
use crate::register::RSP;

/// The most steps in a block that is copied to save a jump.
const COPY_LIMIT: usize = 5;
/// The same for the blocks of a dispatch, whose copies also give each case a prediction of its own.
const DISPATCH_LIMIT: usize = 12;

/// A function's machine code.
pub(crate) struct Code {
    pub(crate) assembly: Assembly,
    /// How many bytes are instructions. The rest are constants.
    pub(crate) size: u32,
    /// Each with the index of its instruction. Return addresses count from the start of the
    /// function, and increase.
    pub(crate) safepoints: Vec<(u32, Safepoint)>,
    /// The offset of each mark's point, and the words of its frame.
    pub(crate) marks: Vec<(u32, u32)>,
    /// Each offset at which the site changes, in increasing order.
    pub(crate) sites: Vec<(u32, Span)>,
    /// Likewise for the place of the return address.
    pub(crate) return_slots: Vec<(u32, Option<ReturnSlot>)>,
}

pub(crate) fn emit(
    function: &Function,
    graph: &ControlGraph,
    allocation: &Allocation,
    marks_raises: bool,
) -> Code {
    let mut assembler = Assembler::default();
    assembler.has_workers = function.has_workers;
    let mut emitter = Emitter {
        function,
        graph,
        allocation,
        labels: (0..function.block_count()).map(|_| assembler.new_label()).collect(),
        assembler,
        destinations: vec![Block::ENTRY; function.block_count()],
        next: None,
        is_copying: false,
        encodings: vector::encodings(function, graph),
        safepoints: Vec::new(),
        sites: Track::new(),
        return_slots: Track::new(),
        height: 0,
        slow_paths: Vec::new(),
        traps: Traps::default(),
        marks_raises,
        marks: Vec::new(),
        constants: Vec::new(),
        constant_labels: hashbrown::HashMap::new(),
        tables: Vec::new(),
        table_labels: hashbrown::HashMap::new(),
    };
    emitter.blocks();
    emitter.slow_paths();
    emitter.trap_code();
    let end = emitter.assembler.here();
    emitter.data();

    let assembly = emitter.assembler.finish();
    let safepoints = emitter.safepoints.into_iter().map(|(label, instruction, safepoint)| {
        (instruction, Safepoint { return_address: assembly.offset(label), ..safepoint })
    });
    Code {
        sites: emitter.sites.resolve(&assembly, |site| function.sites[site as usize]),
        return_slots: emitter.return_slots.resolve(&assembly, |slot| slot),
        safepoints: safepoints.collect(),
        marks: emitter
            .marks
            .iter()
            .map(|&(point, words)| (assembly.offset(point), words))
            .collect(),
        size: assembly.offset(end),
        assembly,
    }
}

struct Emitter<'a> {
    function: &'a Function,
    graph: &'a ControlGraph,
    allocation: &'a Allocation,
    assembler: Assembler,
    labels: Vec<Label>,
    /// For each block, the first block with any code that it leads to.
    destinations: Vec<Block>,
    /// The block that follows the one being emitted.
    next: Option<Block>,
    /// Whether the block being emitted is a copy.
    is_copying: bool,
    /// Whether each block starts in the VEX encoding.
    encodings: Vec<bool>,

    safepoints: Vec<(Label, u32, Safepoint)>,
    /// Where the site changes, and to which of the function's.
    sites: Track<u32>,
    return_slots: Track<Option<ReturnSlot>>,
    /// How many bytes of the frame lie below the return address.
    height: u32,
    slow_paths: Vec<SlowPath<'a>>,
    traps: Traps,
    marks_raises: bool,
    marks: Vec<(Label, u32)>,
    constants: Vec<(Label, i64)>,
    constant_labels: hashbrown::HashMap<i64, Label>,
    tables: Vec<(Label, Block)>,
    table_labels: hashbrown::HashMap<usize, Label>,
}

impl<'a> Emitter<'a> {
    fn blocks(&mut self) {
        let graph = self.graph;
        for &block in graph.order.iter().rev() {
            self.destinations[block.index()] = match *self.function.successors(block) {
                [target] if self.is_skipped(block) && graph.loops.is_header(target) => target,
                [target] if self.is_skipped(block) => self.destination(target),
                _ => block,
            };
        }
        let mut layout: Vec<_> =
            graph.order.iter().copied().filter(|&b| self.destination(b) == b).collect();
        layout.sort_by_key(|&block| graph.is_cold(block));

        let mut loops = self.tight_loops(&layout).into_iter().peekable();
        let mut open_loop = None;
        for (place, &block) in layout.iter().enumerate() {
            self.next = layout.get(place + 1).copied();
            if let Some(places) = loops.next_if(|places| *places.start() == place) {
                let end = self.assembler.new_label();
                self.assembler.fit_until(end);
                open_loop = Some((*places.end(), end));
            }
            self.assembler.bind(self.labels[block.index()]);
            self.note_site_of(self.function.body(block).start);
            let is_framed = self.allocation.starts_framed[block.index()];
            self.set_height(if is_framed { self.frame_bytes() as u32 } else { 0 });
            if self.is_handler(block) {
                self.land();
            }
            self.block(block);
            if let Some((_, end)) = open_loop.take_if(|&mut (last, _)| last == place) {
                self.assembler.bind(end);
            }
        }
    }

    fn is_skipped(&self, block: Block) -> bool {
        self.function.terminator(block).op == Op::Jump
            && self.allocation.steps(block).next().is_none()
            && !(block == Block::ENTRY
                || self.graph.loops.is_header(block)
                || self.is_handler(block))
    }

    fn is_handler(&self, block: Block) -> bool {
        matches!(*self.graph.predecessors(block), [call]
            if matches!(self.function.terminator(call).op, Op::Invoke(_))
                && self.function.successors(call)[1] == block)
    }

    fn is_copied(&self, block: Block) -> bool {
        let is_header = self.graph.loops.is_header(block);
        let limit = match self.function.terminator(block).op {
            Op::Return => COPY_LIMIT,
            Op::Table if is_header => DISPATCH_LIMIT,
            Op::Branch(_) if is_header && self.onward(block).any(|it| self.is_dispatch(it)) => {
                DISPATCH_LIMIT
            }
            Op::Branch(_) if is_header => COPY_LIMIT,
            _ => return false,
        };
        self.allocation.steps(block).nth(limit).is_none()
    }

    /// Whether a block does little but jump through a table.
    fn is_dispatch(&self, block: Block) -> bool {
        self.function.terminator(block).op == Op::Table
            && self.allocation.steps(block).nth(COPY_LIMIT).is_none()
    }

    /// The places in `layout` of what runs on each iteration of an innermost loop that can go
    /// round without a call. Reading a buffer is one: it calls only to fill the buffer.
    fn tight_loops(&self, layout: &[Block]) -> Vec<RangeInclusive<usize>> {
        let (function, graph) = (self.function, self.graph);
        let mut is_outer = vec![false; function.block_count()];
        for outer in layout
            .iter()
            .filter(|&&block| graph.loops.is_header(block))
            .filter_map(|&header| graph.loops.outer(header))
        {
            is_outer[outer.index()] = true;
        }
        let mut is_reached = vec![false; function.block_count()];
        let hot = &layout[..layout.partition_point(|&block| !graph.is_cold(block))];
        let (mut loops, mut start) = (Vec::new(), 0);
        for run in hot.chunk_by(|&a, &b| graph.loops.innermost(a) == graph.loops.innermost(b)) {
            let is_innermost = graph.loops.is_header(run[0]) && !is_outer[run[0].index()];
            if is_innermost && self.goes_round_without_a_call(run, &mut is_reached) {
                loops.push(start + usize::from(self.is_rotated(run))..=start + run.len() - 1);
            }
            start += run.len();
        }
        loops
    }

    /// Whether a path with no call leads from the first block of a loop back to it. All of a
    /// function's loops share `is_reached`, which keeps the search linear.
    fn goes_round_without_a_call(&self, blocks: &[Block], is_reached: &mut [bool]) -> bool {
        let header = blocks[0];
        is_reached[header.index()] = true;
        for &block in blocks {
            let body = &self.function.instructions[self.function.body(block)];
            if !is_reached[block.index()] || body.iter().any(|it| it.op.is_call()) {
                continue;
            }
            for next in self.onward(block) {
                if next == header {
                    return true;
                }
                is_reached[next.index()] = true;
            }
        }
        false
    }

    /// Whether a loop's header runs on entry only. A jump back ends in a copy of the header, but a
    /// branch back runs the header itself.
    fn is_rotated(&self, blocks: &[Block]) -> bool {
        let &[header, .., last] = blocks else { return false };
        let branches_back = |&block: &Block| {
            self.onward(block).len() > 1 && self.onward(block).any(|next| next == header)
        };
        self.is_copied(header)
            && self.function.successors(last) == [header]
            && !blocks.iter().any(branches_back)
    }

    /// Where control goes from `block`, past the blocks that are skipped.
    fn onward(&self, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.function.successors(block).iter().map(|&next| self.destination(next))
    }

    fn block(&mut self, block: Block) {
        self.assembler.uses_vex = self.encodings[block.index()];
        for step in self.allocation.steps(block) {
            if let Step::Execute(index) | Step::Safepoint(index, _) = *step {
                self.note_site_of(index as usize);
            }
            match *step {
                Step::Execute(index) => self.instruction(block, index, None),
                Step::Safepoint(index, ref roots) => self.instruction(block, index, Some(roots)),
                Step::Move(Move { to, from, kind }) => self.copy(kind, to, from),
                Step::EnterFrame => {
                    let bottom = Memory::at(RSP, -self.frame_bytes());
                    self.assembler.load_address(Width::W64, RSP, bottom);
                    self.set_height(self.frame_bytes() as u32);
                }
                Step::LeaveFrame => {
                    let bytes = self.frame_bytes();
                    self.assembler.arithmetic_immediate(
                        Arithmetic::Add,
                        Width::W64,
                        RSP.into(),
                        bytes,
                    );
                    self.set_height(0);
                }
            }
        }
        if let Op::Jump | Op::Invoke(_) = self.function.terminator(block).op {
            let target = self.destination(self.function.successors(block)[0]);
            if self.next != Some(target) && self.is_copied(target) && !self.graph.is_cold(block) {
                self.is_copying = true;
                self.block(target);
                self.is_copying = false;
            } else {
                self.go_to(target);
            }
        }
    }

    /// Gives the code from here on the site of an instruction.
    fn note_site_of(&mut self, index: usize) {
        let instruction = &self.function.instructions[index];
        if instruction.op != Op::Receive || self.site().is_none() {
            self.note_site(instruction.site);
        }
    }

    fn note_site(&mut self, site: u32) {
        if !self.function.sites.is_empty() {
            self.sites.note(&mut self.assembler, site);
        }
    }

    fn site(&self) -> Option<u32> {
        self.sites.current()
    }

    /// Notes that the return address is now so many bytes above `rsp`.
    fn set_height(&mut self, height: u32) {
        self.height = height;
        self.note_frame_base(FrameBase::StackPointer);
    }

    /// Notes which register has the bottom of the frame.
    fn note_frame_base(&mut self, base: FrameBase) {
        let slot = ReturnSlot { base, offset: self.height };
        self.return_slots.note(&mut self.assembler, Some(slot));
    }

    fn go_to(&mut self, target: Block) {
        if self.next == Some(target) {
            return;
        }
        if self.is_copying && self.is_dispatch(target) {
            self.block(target);
        } else {
            self.assembler.jump(self.labels[target.index()]);
        }
    }

    fn branch(&mut self, condition: Condition, then: Block, otherwise: Block) {
        let then_is_likelier = self.likelier(then, otherwise) == then;
        let (then, otherwise) = (self.destination(then), self.destination(otherwise));
        if self.next == Some(otherwise) || self.next != Some(then) && then_is_likelier {
            self.assembler.jump_if(condition, self.labels[then.index()]);
            self.go_to(otherwise);
        } else {
            self.assembler.jump_if(condition.negated(), self.labels[otherwise.index()]);
            self.go_to(then);
        }
    }

    fn likelier(&self, first: Block, second: Block) -> Block {
        let likelihood = |block| (!self.graph.is_cold(block), self.graph.loops.depth(block));
        if likelihood(first) > likelihood(second) { first } else { second }
    }

    fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    fn frame_bytes(&self) -> i32 {
        8 * self.allocation.frame_words as i32
    }

    /// The label of a word that holds `bits`.
    fn constant(&mut self, bits: i64) -> Label {
        *self.constant_labels.entry(bits).or_insert_with(|| {
            let label = self.assembler.new_label();
            self.constants.push((label, bits));
            label
        })
    }

    fn data(&mut self) {
        if !(self.constants.is_empty() && self.tables.is_empty()) {
            self.assembler.align_to(8);
        }
        for &(label, bits) in &self.constants {
            self.assembler.bind(label);
            self.assembler.push_i64(bits);
        }
        for &(label, block) in &self.tables {
            self.assembler.bind(label);
            for &target in self.function.successors(block) {
                self.assembler
                    .reference(Reference::Label(self.labels[self.destination(target).index()]));
                self.assembler.push_u32(0);
            }
        }
    }

    fn locations(&self, index: u32) -> &'a [Location] {
        &self.allocation.locations[self.function.instructions[index as usize].operands()]
    }
}
