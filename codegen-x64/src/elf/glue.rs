//! Stands for a program while the system's linker joins the runtime with C.
//!
//! The program's addresses are settled by then, so its exports are absolute symbols. Its imports
//! are a table that the linker fills, and that a constructor copies into the program's static data.

use std::fmt::Write;

use super::Image;

/// Each entry of the table is the address of a word, and then what belongs there.
const CONSTRUCTOR: &str = "\
.section .note.GNU-stack, \"\", @progbits
.section .init_array, \"aw\"
.balign 8
.quad .Lstart
.text
.Lstart:
    leaq .Limports(%rip), %rsi
.Lnext:
    movq (%rsi), %rdi
    testq %rdi, %rdi
    jz .Ldone
    addq $8, %rsi
    movsq
    jmp .Lnext
.Ldone:
    ret
.data
.balign 8
.Limports:
";

/// Assembly text that defines the exports of `image` and finds its imports, which the runtime then
/// need not look up.
pub fn glue(image: &mut Image) -> String {
    let mut text = String::from(CONSTRUCTOR);
    for import in image.imports.extract_if(.., |import| is_identifier(&import.name)) {
        _ = writeln!(text, ".quad {:#x}, \"{}\"", import.word, import.name);
    }
    text += ".quad 0\n";
    for export in image.exports.iter().filter(|export| is_identifier(&export.name)) {
        _ = writeln!(text, ".globl \"{0}\"\n.set \"{0}\", {1:#x}", export.name, export.address);
    }
    text
}

/// No other name is C's, or safe to show an assembler.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|first| first != '.')
        && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$' | '.'))
}
