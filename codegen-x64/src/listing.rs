//! The annotated disassembly that `--dump-ir` prints.

use flint_abi::{
    ALLOCATION_LIMIT, ALLOCATION_REQUEST, ARGUMENTS, CODE_BASE, DATA_BASE, Entry, FORKS_WANTED,
    HANDLER, IS_SHARED, RAISED_AT, RAISED_FROM, STACK_BASE, STATE, Safepoint,
};
use flint_cps::{Function, Program};
use flint_ir::{Sources, Span};
use hashbrown::HashMap;
use iced_x86::{
    Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind, Register,
};

use crate::elf::{Image, Symbol};

/// Disassembles the `wanted` functions of `program`, from the image that [`generate`] made of it.
///
/// Jumps go to numbered labels and addresses have names, so the listing of a function does not
/// depend on where it lies. Each safepoint shows its frame's size and its roots, and each run
/// of instructions the line that it comes from: the innermost of the user's, if there is one.
///
/// [`generate`]: crate::generate()
pub fn disassemble(program: &Program, image: &Image, wanted: impl Fn(&Function) -> bool) -> String {
    disassembly_lines(program, image, wanted).into_iter().map(|(line, _)| line + "\n").collect()
}

/// The lines that [`disassemble`] gives, each with its site.
pub fn disassembly_lines(
    program: &Program,
    image: &Image,
    wanted: impl Fn(&Function) -> bool,
) -> Vec<Line> {
    let listing = Listing::new(image, &program.sources);
    let mut lines = Vec::new();
    for (function, symbol) in program.functions.values().zip(&image.symbols) {
        if wanted(function) {
            let origin =
                program.sources.locate(function.span).map(|location| format!("  ; {location}"));
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.push((format!("{}:{}", symbol.name, origin.unwrap_or_default()), function.span));
            listing.function(symbol, &mut lines);
        }
    }
    lines
}

type Line = (String, Span);

/// How many characters of a line of source are shown.
const SOURCE_WIDTH: usize = 80;

struct Listing<'a> {
    image: &'a Image,
    sources: &'a Sources,
    names: HashMap<u64, String>,
    safepoints: HashMap<u64, &'a Safepoint>,
}

impl<'a> Listing<'a> {
    fn new(image: &'a Image, sources: &'a Sources) -> Self {
        let state = [
            (ALLOCATION_LIMIT, "allocation_limit"),
            (ALLOCATION_REQUEST, "allocation_request"),
            (HANDLER, "handler"),
            (FORKS_WANTED, "forks_wanted"),
            (IS_SHARED, "is_shared"),
            (STACK_BASE, "stack_base"),
            (RAISED_AT, "raised_at"),
            (RAISED_FROM, "raised_from"),
        ];
        let names = (state.into_iter().map(|(address, name)| (address, name.to_owned())))
            .chain(Entry::ALL.iter().map(|entry| (entry.address(), format!("{entry:?}"))))
            .chain(image.imports.iter().map(|import| (import.word, import.name.clone())))
            .chain(image.symbols.iter().map(|symbol| (symbol.address, symbol.name.clone())));
        Self {
            image,
            sources,
            names: names.map(|(address, name)| (address.into(), name)).collect(),
            safepoints: image.safepoints.iter().map(|s| (s.return_address.into(), s)).collect(),
        }
    }

    fn function(&self, symbol: &Symbol, lines: &mut Vec<Line>) {
        let (start, end) = (u64::from(symbol.address), u64::from(symbol.address + symbol.size));
        let bytes =
            &self.image.code[(symbol.address - CODE_BASE) as usize..][..symbol.size as usize];
        let instructions: Vec<_> =
            Decoder::with_ip(64, bytes, start, DecoderOptions::NONE).into_iter().collect();
        let targets =
            instructions.iter().flat_map(|i| addresses(i).chain(self.table(i, start..end)));
        let mut labels: Vec<_> =
            targets.filter(|target| (start + 1..end).contains(target)).collect();
        labels.sort_unstable();
        labels.dedup();
        let label =
            |address| labels.binary_search(&address).ok().map(|number| format!(".L{number}"));

        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_show_branch_size(false);
        options.set_branch_leading_zeros(false);
        options.set_uppercase_hex(false);
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        let mut shown = None;
        for instruction in instructions.iter().filter(|i| i.mnemonic() != Mnemonic::Nop) {
            let site = self.image.site_at(instruction.ip() as u32);
            lines.extend(label(instruction.ip()).map(|label| (format!("{label}:"), site)));
            let source = self.source_line(site);
            if source != shown {
                lines.extend(source.clone().map(|line| (line, site)));
                shown = source;
            }
            let mut line = String::new();
            formatter.format(instruction, &mut line);
            for address in addresses(instruction) {
                if let Some(name) = label(address).or_else(|| self.name(address, instruction)) {
                    line = line.replace(&format!("{address:#x}"), &name);
                }
            }
            let table: Vec<_> = self.table(instruction, start..end).filter_map(label).collect();
            let text = match self.safepoints.get(&instruction.next_ip()) {
                Some(safepoint) => format!("    {line:39} ; {}", describe(safepoint)),
                None if !table.is_empty() => format!("    {line:39} ; {}", table.join(" ")),
                None => format!("    {line}"),
            };
            lines.push((text, site));
        }
    }

    fn source_line(&self, site: Span) -> Option<String> {
        let place = self.sources.users_place(site);
        let (file, location) = (self.sources.file(place)?, self.sources.locate(place)?);
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (before, after) = file.text().split_at(file.range(place).start);
        let start = before.len()
            - before.iter().rev().take(4 * SOURCE_WIDTH).take_while(|it| !is_break(it)).count();
        let end = before.len()
            + after.iter().take(4 * SOURCE_WIDTH).take_while(|it| !is_break(it)).count();
        let text: String = String::from_utf8_lossy(&file.text()[start..end])
            .trim()
            .chars()
            .take(SOURCE_WIDTH)
            .collect();
        Some(format!("  ; {}:{}: {text}", location.path, location.line))
    }

    fn name(&self, address: u64, instruction: &Instruction) -> Option<String> {
        let in_memory = address == instruction.memory_displacement64();
        let within =
            |range: std::ops::Range<u32>| u32::try_from(address).ok().filter(|a| range.contains(a));
        // Nothing compares addresses of code, but the size of the nursery happens to equal the first.
        if address == u64::from(CODE_BASE) && instruction.mnemonic() == Mnemonic::Cmp {
            None
        } else if let Some(name) = self.names.get(&address) {
            Some(name.clone())
        } else if let Some(address) = within(DATA_BASE..DATA_BASE + self.image.data.len() as u32) {
            Some(format!("data+{:#x}", address - DATA_BASE))
        } else if let Some(address) = within(ARGUMENTS..STATE).filter(|_| in_memory) {
            Some(format!("arguments+{:#x}", address - ARGUMENTS))
        } else if in_memory && instruction.is_ip_rel_memory_operand() {
            Some(format!("={:#x}", self.code_word(address)?))
        } else {
            is_table_jump(instruction).then(|| "table".to_owned())
        }
    }

    /// The targets of a jump through a table: the words from its start that point into the function.
    fn table(
        &self,
        instruction: &Instruction,
        function: std::ops::Range<u64>,
    ) -> impl Iterator<Item = u64> {
        let first = is_table_jump(instruction).then(|| instruction.memory_displacement64());
        let entries = std::iter::successors(first, |entry| Some(entry + 8));
        entries.map_while(move |entry| {
            self.code_word(entry).filter(|target| function.contains(target))
        })
    }

    fn code_word(&self, address: u64) -> Option<u64> {
        let bytes = self.image.code.get(address.checked_sub(CODE_BASE.into())? as usize..)?;
        bytes.first_chunk().map(|&word| u64::from_le_bytes(word))
    }
}

fn is_table_jump(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Jmp && instruction.memory_index() != Register::None
}

/// The numbers in an instruction that may be addresses.
fn addresses(instruction: &Instruction) -> impl Iterator<Item = u64> {
    (0..instruction.op_count()).filter_map(|operand| match instruction.op_kind(operand) {
        OpKind::NearBranch64 => Some(instruction.near_branch64()),
        OpKind::Memory => Some(instruction.memory_displacement64()),
        OpKind::Immediate32 | OpKind::Immediate32to64 => Some(instruction.immediate(operand)),
        _ => None,
    })
}

fn describe(safepoint: &Safepoint) -> String {
    const REGISTERS: [&str; 16] = [
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",
        "r13", "r14", "r15",
    ];
    let registers = (0..16).filter(|number| safepoint.registers >> number & 1 != 0);
    let roots: Vec<_> = (registers.map(|number| REGISTERS[number].to_owned()))
        .chain(safepoint.slots.iter().map(|slot| format!("[rsp+{:#x}]", 8 * slot)))
        .chain(safepoint.resident.iter().map(|set| format!("({} resident)", set.members().len())))
        .collect();
    let roots =
        if roots.is_empty() { "no roots".to_owned() } else { format!("roots {}", roots.join(" ")) };
    format!("frame {}, {roots}", 8 * safepoint.frame_words)
}
