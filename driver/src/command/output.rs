//! Standard output.

use std::io::{self, Write};

use crate::error::describe;

pub(super) fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    io::stdout().write_all(text.as_ref()).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write standard output: {}", describe(&error)))
    })
}
