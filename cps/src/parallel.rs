//! Work on every function at once. Results come in the order of the functions, so they do not
//! depend on the number of threads.

use la_arena::Arena;
use rayon::prelude::*;

use crate::{Function, FunctionId, Table};

pub(crate) fn survey<T: Send>(
    functions: &Arena<Function>,
    ask: impl Fn(FunctionId, &Function) -> T + Sync,
) -> Table<FunctionId, T> {
    let functions: Vec<_> = functions.iter().collect();
    let answers = functions.into_par_iter().map(|(id, function)| ask(id, function));
    answers.collect::<Vec<_>>().into_iter().collect()
}

pub(crate) fn for_each(
    functions: &mut Arena<Function>,
    work: impl Fn(FunctionId, &mut Function) + Sync,
) {
    let functions: Vec<_> = functions.iter_mut().collect();
    functions.into_par_iter().for_each(|(id, function)| work(id, function));
}
