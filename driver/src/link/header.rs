//! C headers, with the type names and macros of MLton's.

use std::fs;
use std::path::Path;

const BANNER: &str = "/* Written by flintc. */";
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

/// Whether a file has text in it that neither flintc nor MLton wrote.
pub(super) fn is_handwritten(path: &Path) -> bool {
    path.is_file()
        && fs::read(path).is_ok_and(|bytes| {
            let text = String::from_utf8_lossy(&bytes);
            !(text.is_empty() || text.starts_with(BANNER) || text.contains("_MLTON_MLTYPES_H_"))
        })
}
