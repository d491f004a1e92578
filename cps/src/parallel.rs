//! Work on every function at once. Results come in the order of the functions, so they do not
//! depend on the number of threads.

use la_arena::Arena;
use rayon::prelude::*;

use crate::{Function, FunctionId};

pub(crate) fn map<T: Send>(
    functions: &mut Arena<Function>,
    work: impl Fn(FunctionId, &mut Function) -> T + Sync,
) -> Vec<T> {
    let functions: Vec<_> = functions.iter_mut().collect();
    functions.into_par_iter().map(|(id, function)| work(id, function)).collect()
}

pub(crate) fn for_each(
    functions: &mut Arena<Function>,
    work: impl Fn(FunctionId, &mut Function) + Sync,
) {
    map(functions, work);
}
