//! Unwind information: where the return address lies, at every instruction.
//!
//! No register is saved by a callee, so that is all there is to say. It is written twice, because
//! gdb reads only one `.eh_frame`, which is the runtime's, and `perf` reads no `.debug_frame`.

use flint_abi::{BARRIER_STRIPE, REPLACED_RETURNS, RETURN_BARRIER};
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, Expression,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{Encoding, Format, LittleEndian, X86_64};

use super::within;
use crate::elf::{FrameBase, Image, ReturnSlot};

const VALGRIND_OPERANDS: u8 = 20;

/// The table for debuggers, which can read the program's memory, and so see through return barriers.
pub(super) fn debug_frames(image: &Image) -> FrameTable {
    table(image, common(CallFrameInstruction::ValExpression(X86_64::RA, return_address())))
}

/// The table in the format of `.eh_frame`, and the offset in it of each function's entry.
pub(crate) fn exception_frames(image: &Image) -> (Vec<u8>, Vec<u32>) {
    let mut common = common(CallFrameInstruction::Offset(X86_64::RA, -8));
    common.fde_address_encoding = gimli::DW_EH_PE_udata4;
    let mut section = EhFrame(EndianVec::new(LittleEndian));
    table(image, common).write_eh_frame(&mut section).expect("code has 32-bit addresses");
    let bytes = section.0.into_vec();
    // Each entry starts with its length, and the common one comes first.
    let next = |&offset: &u32| {
        let length = bytes.get(offset as usize..)?.first_chunk()?;
        Some(offset + 4 + u32::from_le_bytes(*length))
    };
    let offsets =
        std::iter::successors(Some(0), next).skip(1).take(image.functions().len()).collect();
    (bytes, offsets)
}

fn common(return_address: CallFrameInstruction) -> CommonInformationEntry {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    common.add_instruction(return_address);
    common
}

fn table(image: &Image, common: CommonInformationEntry) -> FrameTable {
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for function in image.functions() {
        let start = Address::Constant(function.address.into());
        let mut entry = FrameDescriptionEntry::new(start, function.size);
        let mut previous = Some(ReturnSlot { base: FrameBase::StackPointer, offset: 0 });
        // A backtrace ends with the program, and leaves out the runtime that started it.
        let is_outermost = function.address == image.entry;
        for (at, slot) in within(&image.return_slots, function) {
            let slot = slot.filter(|_| !is_outermost);
            let mut add = |instruction| entry.add_instruction(at, instruction);
            match (std::mem::replace(&mut previous, slot), slot) {
                (old, new) if old == new => {}
                (_, None) => add(CallFrameInstruction::Undefined(X86_64::RA)),
                (Some(old), Some(new)) if old.base == new.base => {
                    add(CallFrameInstruction::CfaOffset(new.offset as i32 + 8));
                }
                (old, Some(ReturnSlot { base, offset })) => {
                    if old.is_none() {
                        add(CallFrameInstruction::Restore(X86_64::RA));
                    }
                    let register = match base {
                        FrameBase::StackPointer => X86_64::RSP,
                        FrameBase::SavedStackPointer => X86_64::RBX,
                        FrameBase::HandlerRecord => X86_64::R11,
                    };
                    add(CallFrameInstruction::Cfa(register, offset as i32 + 8));
                }
            }
        }
        table.add_fde(common, entry);
    }
    table
}

/// Given the address just above a slot: what the slot holds, or what a barrier there has replaced.
fn return_address() -> Expression {
    let mut code = Expression::new();
    let load = |code: &mut Expression, address: u32| {
        code.op_constu(address.into());
        code.op_deref();
    };
    // Valgrind has no branches, and would warn of that for every function. It passes over a rule in
    // silence if that first overflows its stack of operands.
    (0..VALGRIND_OPERANDS).for_each(|_| code.op_constu(0));
    code.op_pick(VALGRIND_OPERANDS);
    code.op_constu(8);
    code.op(gimli::DW_OP_minus);
    code.op_pick(0);
    code.op_deref();
    load(&mut code, RETURN_BARRIER);
    code.op(gimli::DW_OP_ne);
    let skip = code.op_bra();
    code.op_constu(BARRIER_STRIPE.ilog2().into());
    code.op(gimli::DW_OP_shr);
    code.op_constu(8);
    code.op(gimli::DW_OP_mul);
    load(&mut code, REPLACED_RETURNS);
    code.op(gimli::DW_OP_plus);
    code.set_target(skip, code.next_index());
    code.op_deref();
    code
}
