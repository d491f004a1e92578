//! A list of passes that is edited by name.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use flint_ir::{Configured, Pass};

/// Passes on the IR `P`, in the order in which they run. A pass may occur several times.
///
/// A pass can be *off*: it keeps its place, and can be named, but does not run. Those that a
/// [`Level`](super::Level) leaves out are off, so an anchor means the same at every level.
pub struct Passes<P> {
    list: Vec<Entry<P>>,
}

struct Entry<P> {
    pass: Arc<dyn Pass<P>>,
    is_on: bool,
}

impl<P> Passes<P> {
    /// The passes that run, in order.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Pass<P>> {
        self.all().filter(|&(_, is_on)| is_on).map(|(pass, _)| pass)
    }

    /// Every pass, and whether it is on.
    pub fn all(&self) -> impl Iterator<Item = (&dyn Pass<P>, bool)> {
        self.list.iter().map(|entry| (entry.pass.as_ref(), entry.is_on))
    }

    /// Whether a pass that runs has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.iter().any(|pass| pass.name() == name)
    }

    /// Adds a pass at the start.
    pub fn push_front(&mut self, pass: impl Pass<P> + 'static) {
        self.insert(0, pass);
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: impl Pass<P> + 'static) {
        self.insert(self.list.len(), pass);
    }

    /// Adds a pass just before the first that is called `anchor`.
    ///
    /// # Errors
    ///
    /// Here and wherever a pass is named: if there is none.
    pub fn insert_before(
        &mut self,
        anchor: &str,
        pass: impl Pass<P> + 'static,
    ) -> Result<(), UnknownPass> {
        self.insert(self.places(anchor)?[0], pass);
        Ok(())
    }

    /// Adds a pass just after the last that is called `anchor`.
    pub fn insert_after(
        &mut self,
        anchor: &str,
        pass: impl Pass<P> + 'static,
    ) -> Result<(), UnknownPass> {
        self.insert_after_nth(anchor, self.places(anchor)?.len(), pass)
    }

    /// Adds a pass just after run number `run` of `anchor`. Runs count from 1, as `flintc passes --all`
    /// shows them.
    pub fn insert_after_nth(
        &mut self,
        anchor: &str,
        run: usize,
        pass: impl Pass<P> + 'static,
    ) -> Result<(), UnknownPass> {
        let places = self.places(anchor)?;
        let runs = places.len();
        let missing = || UnknownPass(format!("`{anchor}` has runs 1 to {runs}, and no run {run}"));
        self.insert(places.get(run.wrapping_sub(1)).ok_or_else(missing)? + 1, pass);
        Ok(())
    }

    /// Turns off every pass that is called `name`, until `--enable-pass` or `--passes` names it.
    pub fn turn_off(&mut self, name: &str) -> Result<(), UnknownPass> {
        self.switch(name, false)
    }

    /// Turns on every pass that is called `name`.
    pub fn turn_on(&mut self, name: &str) -> Result<(), UnknownPass> {
        self.switch(name, true)
    }

    /// Sets an [option](flint_ir::PassOption) of every pass that is called `name`.
    ///
    /// # Errors
    ///
    /// Also if the pass has no such option, or the option no such value.
    pub fn set_option(&mut self, name: &str, option: &str, value: &str) -> Result<(), UnknownPass>
    where
        P: 'static,
    {
        for place in self.places(name)? {
            let pass = &mut self.list[place].pass;
            let configured = Configured::new(Arc::clone(pass), option, value);
            *pass = Arc::new(configured.map_err(|error| UnknownPass(error.to_string()))?);
        }
        Ok(())
    }

    /// Removes every pass that is called `name`.
    pub fn remove(&mut self, name: &str) -> Result<(), UnknownPass> {
        self.places(name)?;
        self.retain(|pass| pass.name() != name);
        Ok(())
    }

    /// Keeps only the passes that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&dyn Pass<P>) -> bool) {
        self.list.retain(|entry| keep(entry.pass.as_ref()));
    }

    /// Replaces the list with the passes of these names, in this order, and all on. A name may repeat.
    ///
    /// # Errors
    ///
    /// If a name is not in the list, which then stays as it was.
    pub fn reorder<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), UnknownPass> {
        let find = |name| Ok(Entry { is_on: true, ..self.list[self.places(name)?[0]].clone() });
        self.list = names.into_iter().map(find).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(super) fn from_switched(list: impl IntoIterator<Item = (Box<dyn Pass<P>>, bool)>) -> Self {
        let entry = |(pass, is_on): (Box<dyn Pass<P>>, _)| Entry { pass: pass.into(), is_on };
        Self { list: list.into_iter().map(entry).collect() }
    }

    /// Drops the passes after the last that is called `name`.
    pub(super) fn stop_after(&mut self, name: &str) -> Result<(), UnknownPass> {
        let last = self.places(name)?.pop();
        self.list.truncate(last.map_or(0, |last| last + 1));
        Ok(())
    }

    /// Whether a pass has this name, be it on or off.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.places(name).is_ok()
    }

    /// Each pass once, on or off, in the order of first occurrence.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = &dyn Pass<P>> {
        let mut seen = HashSet::new();
        self.all().map(|(pass, _)| pass).filter(move |pass| seen.insert(pass.name()))
    }

    fn insert(&mut self, place: usize, pass: impl Pass<P> + 'static) {
        self.list.insert(place, Entry { pass: Arc::new(pass), is_on: true });
    }

    fn switch(&mut self, name: &str, is_on: bool) -> Result<(), UnknownPass> {
        self.places(name)?.into_iter().for_each(|place| self.list[place].is_on = is_on);
        Ok(())
    }

    /// Where the passes of this name are. There is at least one.
    fn places(&self, name: &str) -> Result<Vec<usize>, UnknownPass> {
        let places: Vec<_> =
            (0..self.list.len()).filter(|&place| self.list[place].pass.name() == name).collect();
        if places.is_empty() {
            return Err(UnknownPass::new(name, self.distinct().map(Pass::name)));
        }
        Ok(places)
    }
}

impl<P> Clone for Entry<P> {
    fn clone(&self) -> Self {
        Self { pass: Arc::clone(&self.pass), is_on: self.is_on }
    }
}

impl<P> Clone for Passes<P> {
    fn clone(&self) -> Self {
        Self { list: self.list.clone() }
    }
}

impl<P> Default for Passes<P> {
    fn default() -> Self {
        Self { list: Vec::new() }
    }
}

impl<P> FromIterator<Box<dyn Pass<P>>> for Passes<P> {
    fn from_iter<I: IntoIterator<Item = Box<dyn Pass<P>>>>(passes: I) -> Self {
        Self::from_switched(passes.into_iter().map(|pass| (pass, true)))
    }
}

impl<P> fmt::Debug for Passes<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter().map(Pass::name)).finish()
    }
}

/// A pass that a list does not have, or a run, an option or a value that a pass does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass(String);

impl UnknownPass {
    pub(crate) fn new(name: &str, known: impl IntoIterator<Item = &'static str>) -> Self {
        let known = Vec::from_iter(known).join(", ");
        Self(format!("there is no pass `{name}` here; the choices are {known}"))
    }
}

impl fmt::Display for UnknownPass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UnknownPass {}
