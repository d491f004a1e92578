//! Laws, tested on generated programs. `FLINT_CASES` sets how many each meets, and `FLINT_SEED`
//! chooses others.

mod cps;
mod generator;
mod native;
mod passes;
mod series;
mod sites;
mod text;
