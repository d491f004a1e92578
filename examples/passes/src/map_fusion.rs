//! Map fusion as a rewrite rule: `map f (map g xs)` becomes `map (f o g) xs`.

use flintc::ir::{ParseError, Rules};

const RULES: &str = "
    data list a
    library List.map: forall[a, b] fn(fn(a) -> b) -> fn(list a) -> list b

    rule map_map[a, b, c](f: fn(b) -> c, g: fn(a) -> b, items: list a) =
      List.map[b, c](f)(List.map[a, b](g)(items))
      => List.map[a, c](fn(x: a) => f(g(x)))(items)";

/// The pass. It stands first in the pipeline, before `List.map` can be inlined.
pub fn map_fusion() -> Result<Rules, ParseError> {
    let rules = Rules::new("map-fusion", "map once in place of twice", RULES)?;
    // Each call of `g` but the first is put off until after some calls of `f`.
    rules.when("map_map", ["f", "g"], |at, [f, g]| at.calling(g).can_wait_for(at.calling(f)))
}
