//! Standard output.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use crate::error::describe;

/// Writes past `io::Stdout`, which takes a closed descriptor for success.
pub(super) fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let file = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    file.and_then(|mut file| file.write_all(text.as_ref())).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write standard output: {}", describe(&error)))
    })
}
