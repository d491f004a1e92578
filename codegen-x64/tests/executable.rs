//! Runs hand-written machine code on the runtime, so that the contract between the two is tested
//! apart from the code generator.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Mutex;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use flint_abi::{self as abi, CODE_BASE, DATA_BASE, Entry, Header, RootRange, Safepoint};
use flint_codegen_x64::elf::{self, Image, ImportedSymbol, Symbol};
use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader, Sym};

const LIMIT: i32 = abi::ALLOCATION_LIMIT as i32;
const HANDLER: i32 = abi::HANDLER as i32;
const STACK_BASE: i32 = abi::STACK_BASE as i32;
const RAX: u16 = 1;

/// A list cell: the tail, then a raw number.
const CELL: i32 = Header::record(2, 1, 0).unwrap().bits() as i32;

struct Program {
    code: VecAssembler<X64Relocation>,
    image: Image,
}

macro_rules! code {
    ($program:ident $($instructions:tt)*) => { dynasm!($program.code; .arch x64 $($instructions)*) };
}

impl Program {
    fn new() -> Self {
        let mut image = Image::default();
        image.entry = CODE_BASE;
        image.data = vec![0; 8];
        Self { code: VecAssembler::new(CODE_BASE as usize), image }
    }

    fn call(&mut self, entry: Entry) {
        code!(self; call QWORD [entry.address() as i32]);
    }

    /// Describes the call that was just emitted.
    fn safepoint(&mut self, frame_words: u32, slots: &[u32], registers: u16) {
        let (return_address, slots) = (CODE_BASE + self.code.offset().0 as u32, slots.to_vec());
        self.image.safepoints.push(Safepoint {
            return_address,
            frame_words,
            slots,
            resident: None,
            registers,
        });
    }

    /// `rax = cell(rax, rdi)`.
    fn cons(&mut self, frame_words: u32, slots: &[u32]) {
        code!(self; cmp r15, [LIMIT]; jbe >room);
        self.call(Entry::Collect);
        self.safepoint(frame_words, slots, RAX);
        code!(self
            ; room: ; mov QWORD [r15], CELL; mov [r15 + 8], rax; mov [r15 + 16], rdi
            ; lea rax, [r15 + 8]; add r15, 24);
    }

    /// Exits with 42 if `rdi` is `expected`, and otherwise with 3.
    fn exit_checking(&mut self, expected: i64) {
        code!(self; mov rax, QWORD expected; cmp rax, rdi; mov edi, 42; je >right; mov edi, 3; right:);
        self.call(Entry::SystemExit);
    }

    fn link(mut self) -> Vec<u8> {
        self.image.code = self.code.finalize().unwrap();
        elf::executable(&self.image).unwrap()
    }

    /// Returns the exit status, standard output and standard error.
    fn run(self, options: &str) -> (i32, String, String) {
        // A child that another thread forks would hold the file open for writing.
        static FORKING: Mutex<()> = Mutex::new(());
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("program");
        let bytes = self.link();
        let output = {
            let _alone = FORKING.lock().unwrap();
            fs::write(&path, bytes).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
            Command::new(&path).env("FLINT_RUNTIME", options).output().unwrap()
        };
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap_or(-1), text(output.stdout), text(output.stderr))
    }
}

/// Recurses `depth` deep with a young cell in each frame, and sums the cells on the way back. If
/// `raising`, a first descent ends in a raise, which leaves its barriers behind.
fn deep_recursion(depth: i32, raising: bool) -> Program {
    let mut p = Program::new();
    if raising {
        code!(p
            ; lea r11, [->caught]; push r11; push QWORD [HANDLER]
            ; mov r11, rsp; sub r11, [STACK_BASE]; mov [HANDLER], r11
            ; mov edi, depth; mov ebx, 1; call ->descend);
        p.safepoint(2, &[], 0);
        code!(p; ud2; ->caught: ; mov rsp, r11; pop QWORD [HANDLER]; pop r11);
    }
    code!(p; mov edi, depth; xor ebx, ebx; call ->descend);
    p.safepoint(0, &[], 0);
    code!(p; mov rdi, rdx);
    p.exit_checking(i64::from(depth) * i64::from(depth + 1) / 2);

    code!(p; ->descend: ; test rdi, rdi; jz ->bottom; mov eax, 1);
    p.cons(0, &[]);
    code!(p; push rax; dec rdi; call ->descend);
    p.safepoint(1, &[0], 0);
    code!(p; mov eax, 1);
    p.cons(1, &[0]);
    code!(p
        ; pop rax; add rdx, [rax + 8]; ret
        ; ->bottom: ; xor edx, edx; test ebx, ebx; jnz >raise; ret
        ; raise: ; mov r11, [HANDLER]; add r11, [STACK_BASE]; jmp QWORD [r11 + 8]);
    p
}

/// Stores `rounds` fresh cells round and round an array in a static slot, then sums its cells.
fn mutated_array(length: i32, rounds: i32) -> Program {
    const SLOT: i32 = DATA_BASE as i32;
    let mut p = Program::new();
    p.image.roots.push(RootRange { address: DATA_BASE, words: 1 });
    code!(p; mov edi, Header::sequence(8, 1).unwrap().bits() as i32; mov esi, length);
    p.call(Entry::SequenceNew);
    p.safepoint(0, &[], 0);
    code!(p; mov r11d, SLOT);
    p.call(Entry::Remember);
    code!(p; mov [SLOT], rax; xor edi, edi; xor ebx, ebx; ->store: ; mov eax, 1);
    p.cons(0, &[]);
    code!(p; mov rcx, [SLOT]; lea r11, [rcx + rbx * 8 + 8]);
    p.call(Entry::Remember);
    code!(p
        ; mov [rcx + rbx * 8 + 8], rax
        ; inc ebx; cmp ebx, length; jb >within; xor ebx, ebx; within:
        ; inc edi; cmp edi, rounds; jb ->store
        ; xor edi, edi; mov ebx, length
        ; sum: ; mov rax, [rcx + rbx * 8]; add rdi, [rax + 8]; dec ebx; jnz <sum);
    p.exit_checking((i64::from(rounds - length)..rounds.into()).sum());
    p
}

/// Leaves `pending` in a buffer for standard output.
fn with_pending_output() -> Program {
    let mut p = Program::new();
    code!(p; mov edi, 1; mov esi, 64);
    p.call(Entry::SystemBufferOpen);
    p.safepoint(0, &[], 0);
    code!(p; mov QWORD [rax + 8], 7; mov rcx, QWORD i64::from_le_bytes(*b"pending?"); mov [rax + 16], rcx);
    p
}

#[track_caller]
fn assert_succeeds(program: Program, options: &str) {
    assert_eq!(program.run(options), (42, String::new(), String::new()));
}

#[test]
fn frames_are_roots_ten_million_deep() {
    assert_succeeds(deep_recursion(10_000_000, false), "");
}

#[test]
fn a_raise_may_jump_over_return_barriers() {
    assert_succeeds(deep_recursion(300_000, true), "");
    assert_succeeds(deep_recursion(3000, true), "stress");
}

#[test]
fn old_arrays_keep_young_objects_alive() {
    assert_succeeds(mutated_array(10, 1_000_000), "");
    assert_succeeds(mutated_array(100_000, 5_000_000), "max-heap 24m");
    assert_succeeds(mutated_array(20_000, 50_000), "stress");
}

#[test]
fn stack_exhaustion_is_reported_after_the_output() {
    let mut p = with_pending_output();
    code!(p; forever: ; call <forever);
    let (status, output, error) = p.run("max-stack 16m");
    assert_eq!((status, output.as_str()), (1, "pending"));
    assert!(error.starts_with("stack overflow") && error.contains("16 MB"), "{error}");
}

#[test]
fn heap_exhaustion_is_reported_after_the_output() {
    let mut p = with_pending_output();
    code!(p; mov eax, 1; ->forever:);
    p.cons(0, &[]);
    code!(p; jmp ->forever);
    let (status, output, error) = p.run("max-heap 32m");
    assert_eq!((status, output.as_str()), (1, "pending"));
    assert!(error.starts_with("out of memory") && error.contains("32 MB"), "{error}");
}

#[test]
fn c_symbols_are_found_before_the_program_starts() {
    let calling = |name: &str| {
        let mut p = Program::new();
        p.image.imports.push(ImportedSymbol {
            name: name.into(),
            word: DATA_BASE,
            span: flint_ir::Span::NONE,
        });
        code!(p
            ; mov eax, 27; cvtsi2sd xmm0, eax
            ; and rsp, -16; call QWORD [DATA_BASE as i32]; cvtsd2si rdi, xmm0);
        p.exit_checking(3);
        p
    };
    assert_succeeds(calling("cbrt"), "");
    let (status, _, error) = calling("cube_root").run("");
    assert!(status == 1 && error.contains("`cube_root`"), "{error}");
}

#[test]
fn the_file_is_small_names_its_functions_and_follows_the_layout() {
    let mut p = Program::new();
    code!(p; ret);
    p.image.symbols.push(Symbol { name: "List.map".into(), address: CODE_BASE, size: 1 });
    let bytes = p.link();
    assert!(bytes.len() < 704 << 10);

    let (data, endian) = (bytes.as_slice(), LittleEndian);
    let sections =
        FileHeader64::<LittleEndian>::parse(data).unwrap().sections(endian, data).unwrap();
    let address =
        |name: &str| sections.section_by_name(endian, name.as_bytes()).unwrap().1.sh_addr(endian);
    assert_eq!(address(".flint.state"), abi::STATE.into());
    assert_eq!(address(".flint.end"), (abi::NURSERY_BASE + abi::NURSERY_SPAN).into());

    let symbols = sections.symbols(endian, data, object::elf::SHT_SYMTAB).unwrap();
    let last = symbols.iter().last().unwrap();
    assert_eq!(symbols.symbol_name(endian, last).unwrap(), b"List.map");
    assert_eq!(last.st_value(endian), CODE_BASE.into());
}
