//! `flintc lex` and `flintc yacc`.

use std::io;
use std::path::PathBuf;

use flint_lex_yacc::Generator;
use flint_source::{Diagnostic, Sources, Span};

use super::messages::Messages;
use crate::Error;
use crate::ledger::{Ledger, Role};

/// What was made from all the specifications. If any has an error, no file is written.
#[derive(Default)]
pub(super) struct Generation {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    outputs: Vec<(PathBuf, Vec<u8>)>,
}

impl Generation {
    pub(super) fn run(
        generator: Generator,
        paths: &[PathBuf],
        ledger: &Ledger,
    ) -> Result<Self, Error> {
        let mut all = Self::default();
        for path in paths {
            ledger.note_input(path)?;
            let generated = match all.sources.read(path, Span::NONE) {
                Ok(specification) => generator.run(&specification),
                Err(error) => {
                    all.diagnostics.push(*error);
                    continue;
                }
            };
            all.diagnostics.extend(generated.diagnostics);
            for output in generated.code.into_iter().chain(generated.description) {
                let mut name = path.clone();
                name.as_mut_os_string().push(output.suffix);
                ledger.claim(Role::Generated, &name)?;
                all.outputs.push((name, output.text));
            }
        }
        if all.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error::Refused { diagnostics: all.diagnostics, sources: all.sources });
        }
        Ok(all)
    }

    pub(super) fn deliver(self, messages: Messages<'_>, ledger: &Ledger) -> io::Result<()> {
        self.diagnostics.iter().for_each(|warning| messages.diagnostic(warning, &self.sources));
        self.outputs.iter().try_for_each(|(path, text)| ledger.write(Role::Generated, path, text))
    }
}
