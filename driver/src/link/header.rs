//! C headers, with the type names and macros of MLton's.

pub(crate) const BANNER: &str = "/* Written by flintc. */";
const TYPES: &str = include_str!("ml-types.h");
const VISIBILITY: &str = include_str!("export.h");

/// The headers that a program's C files may include, by the names that MLton gives them.
pub(super) const INCLUDES: [(&str, &str); 2] = [("ml-types.h", TYPES), ("export.h", VISIBILITY)];

/// A header that makes these declarations, and needs no other of ours.
pub(crate) fn header(declarations: &[String]) -> String {
    let declarations: String = declarations.iter().map(|line| format!("{line}\n")).collect();
    format!(
        "{BANNER}\n#pragma once\n\n{TYPES}\n{VISIBILITY}\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n{declarations}#ifdef __cplusplus\n}}\n#endif\n"
    )
}
