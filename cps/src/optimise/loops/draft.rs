//! The attempts at a fast loop, from the best down.

use super::body::{Body, Caution, Role};
use super::extent::screen;
use super::fast::Fast;
use super::plan::Plan;
use super::{Attempt, Entrance, Loop, Obstacle, Verdict, scalars, vectors};
use crate::{Function, Value, Values, Variables};

/// Writes a fast loop that nothing leads to yet.
pub(super) fn build(function: &mut Function, the_loop: Loop<'_>) -> Attempt<(Verdict, Entrance)> {
    let draft = Draft::new(function, the_loop)?;
    let bold = draft.plan(function, Caution::Bold)?;
    let because = match draft.write(function, bold.clone(), vectors::write) {
        Ok((lanes, entry)) => return Ok((Verdict::Vectorised { lanes }, entry)),
        Err(obstacle) => obstacle,
    };
    let streamlined = match draft.write(function, bold, scalars::write) {
        Err(Obstacle::Overlap | Obstacle::Shared) => draft
            .plan(function, Caution::Timid)
            .and_then(|it| draft.write(function, it, scalars::write)),
        outcome => outcome,
    };
    let (saved, entry) = streamlined.map_err(|_| because)?;
    Ok((Verdict::Streamlined { saved, because }, entry))
}

/// The same, with vectors or not at all. Also returns the number of lanes.
pub(super) fn build_vectors(
    function: &mut Function,
    the_loop: Loop<'_>,
) -> Option<(u32, Entrance)> {
    let draft = Draft::new(function, the_loop).ok()?;
    // A call that is left out may be a poll, which can wait only for as long as a sequence lasts.
    let moves = |plan: &Plan| plan.body.accesses.iter().any(|it| it.role == Role::Moving);
    let plan = draft.plan(function, Caution::Bold).ok().filter(moves)?;
    draft.write(function, plan, vectors::write).ok()
}

/// What all attempts at one loop share.
struct Draft<'a> {
    the_loop: Loop<'a>,
    /// Those of the new entry.
    parameters: Variables,
    /// The same, but for those that every entry passes the same value.
    starts: Values,
}

impl<'a> Draft<'a> {
    fn new(function: &mut Function, the_loop: Loop<'a>) -> Attempt<Self> {
        screen(function, the_loop)?;
        let originals = function[the_loop.header()].parameters.clone();
        let parameters: Variables = originals.iter().map(|&it| function.copy(it)).collect();
        let start = |(place, &parameter)| {
            let mut passed = the_loop.entries().map(|it| function[it].arguments()[place]);
            let first = passed.next().filter(|&first| passed.all(|other| other == first));
            first.unwrap_or(Value::Variable(parameter))
        };
        Ok(Self {
            the_loop,
            starts: parameters.iter().enumerate().map(start).collect(),
            parameters,
        })
    }

    fn plan(&self, function: &Function, caution: Caution) -> Attempt<Plan> {
        Plan::new(Body::new(function, self.the_loop, &self.starts, caution)?)
    }

    /// `write_body` gives a measure of the gain.
    fn write<Gain>(
        &self,
        function: &mut Function,
        mut plan: Plan,
        write_body: fn(&mut Fast<'_>, Loop<'_>, &mut Plan) -> Attempt<Gain>,
    ) -> Attempt<(Gain, Entrance)> {
        let mut fast = Fast::new(function, self.the_loop.header());
        let gain = write_body(&mut fast, self.the_loop, &mut plan)?;
        Ok((
            gain,
            Entrance { header: self.the_loop.header(), entry: fast.finish(plan, &self.parameters) },
        ))
    }
}
