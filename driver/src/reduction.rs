//! Shrinks a program on which a pass goes wrong, for `flintc reduce` and for the laws.

use flint_ir::{Ending, Form, Pass};

use crate::compiler::{Allowance, Reference, Staged};
use crate::{Bug, Compiler, Error};

/// A small program that `is_interesting`, when it is run within the allowance that goes with it.
///
/// If the original runs to an end on the interpreter, so must each candidate. Otherwise a reduction
/// could keep its symptom by looping or by being undefined.
pub(crate) fn reduce<P: Form>(
    original: P,
    most: Allowance,
    mut is_interesting: impl FnMut(&P, Allowance) -> bool,
) -> P {
    let mut enough = enough_to_end(&original, most);
    original.reduce(&mut |candidate| {
        let Some(allowance) = enough else { return is_interesting(candidate, most) };
        let is_kept =
            allowance.run(candidate).ending.is_complete() && is_interesting(candidate, allowance);
        // Each candidate that loops costs the whole allowance.
        if is_kept {
            enough = enough_to_end(candidate, allowance).or(enough);
        }
        is_kept
    })
}

/// An ample allowance for the program, if it runs to an end within `most`.
fn enough_to_end(program: &impl Form, most: Allowance) -> Option<Allowance> {
    let mut allowance = Allowance { fuel: 1 << 10, ..most };
    loop {
        match allowance.run(program).ending {
            Ending::OutOfFuel if allowance.fuel < most.fuel => allowance.fuel *= 4,
            ending => {
                let ample = Allowance { fuel: 2 * allowance.fuel, ..most };
                return ending.is_complete().then_some(ample);
            }
        }
    }
}

/// Runs one pass as `--validate` does, and gives its result.
pub(crate) fn validate<P: Staged>(
    pass: &dyn Pass<P>,
    input: &P,
    reference: &Reference,
    bisect: bool,
) -> Result<P, Error> {
    // Remarks are on, so that the code which words them is tested too.
    let mut compiler = Compiler { verify: true, remarks: true, bisect, ..Compiler::new() };
    let mut program = input.clone();
    compiler.apply(pass, &mut program, Some(reference)).map(|()| program)
}

/// Whether a pass goes wrong on `input` in the way that it did, or one bug could be reduced to another.
pub(crate) fn repeats<P: Staged>(
    bug: &Bug,
    pass: &dyn Pass<P>,
    input: &P,
    allowance: Allowance,
) -> bool {
    let result = validate(pass, input, &Reference::new(input, allowance), false);
    matches!(result, Err(Error::Bug(again)) if again.headline() == bug.headline())
}
