//! `check --types`, `-show-basis` and `-show-def-use`, for a program that has been accepted.

use flint_frontend::service::Session;
use flint_ir::Origin;

use super::arguments::Settings;
use crate::ledger::Role;
use crate::{Compiler, Error, Input};

/// What each SML file declares, under its name if there are several.
pub(super) fn types(input: Input<'_>, compiler: &Compiler<'_>) -> String {
    let mut session = session(input, compiler);
    // A later file may settle a type that an earlier one has left open.
    session.analyse().expect("nothing else has the session's interrupter");
    let files = compiler.sources.files().filter(|file| file.origin() == Origin::User);
    let listed =
        files.filter_map(|file| Some((file.path(), session.signatures(file.path().as_ref())?)));
    match &listed.collect::<Vec<_>>()[..] {
        [(_, only)] => only.clone(),
        all => {
            let parts = all.iter().map(|(path, text)| format!("(* {} *)\n{text}", commented(path)));
            parts.collect::<Vec<_>>().join("\n")
        }
    }
}

/// Writes the files that MLton's flags ask for.
pub(super) fn write(
    input: Input<'_>,
    compiler: &Compiler<'_>,
    settings: &Settings,
) -> Result<(), Error> {
    if settings.basis_listing.is_none() && settings.use_listing.is_none() {
        return Ok(());
    }
    let mut session = session(input, compiler);
    if let Some(path) = &settings.basis_listing {
        compiler.ledger.write(Role::Basis, path, session.basis())?;
    }
    if let Some(path) = &settings.use_listing {
        compiler.ledger.write(Role::Uses, path, session.definitions_and_uses())?;
    }
    Ok(())
}

/// A session with the very texts that the compiler has read.
fn session(input: Input<'_>, compiler: &Compiler<'_>) -> Session {
    let roots = match input {
        Input::Files(paths) => paths.to_vec(),
        Input::Text { name, .. } => vec![name.into()],
        _ => Vec::new(),
    };
    let mut session = Session::new(roots, compiler.frontend.clone());
    for file in compiler.sources.files().filter(|file| file.origin() == Origin::User) {
        session.set_text(file.path().as_ref(), file.text().into());
    }
    session
}

/// `path`, in a form that neither ends a comment nor starts another.
fn commented(path: &str) -> String {
    path.replace("(*", "( *").replace("*)", "* )")
}
