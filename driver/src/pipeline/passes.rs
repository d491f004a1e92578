//! A list of passes that is edited by name.

use std::fmt;
use std::sync::Arc;

use flint_ir::Pass;

/// Passes on the IR `P`, in the order in which they run. A pass may occur several times.
pub struct Passes<P> {
    list: Vec<Arc<dyn Pass<P>>>,
}

impl<P> Passes<P> {
    /// The passes, in order.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Pass<P>> {
        self.list.iter().map(Arc::as_ref)
    }

    /// Whether a pass has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.iter().any(|pass| pass.name() == name)
    }

    /// Adds a pass at the start.
    pub fn push_front(&mut self, pass: impl Pass<P> + 'static) {
        self.list.insert(0, Arc::new(pass));
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: impl Pass<P> + 'static) {
        self.list.push(Arc::new(pass));
    }

    /// Adds a pass just before the first that is called `anchor`.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn insert_before(
        &mut self,
        anchor: &str,
        pass: impl Pass<P> + 'static,
    ) -> Result<(), UnknownPass> {
        self.list.insert(self.first(anchor)?, Arc::new(pass));
        Ok(())
    }

    /// Adds a pass just after the last that is called `anchor`.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn insert_after(
        &mut self,
        anchor: &str,
        pass: impl Pass<P> + 'static,
    ) -> Result<(), UnknownPass> {
        let last = self.list.iter().rposition(|pass| pass.name() == anchor);
        self.list.insert(last.ok_or_else(|| self.unknown(anchor))? + 1, Arc::new(pass));
        Ok(())
    }

    /// Removes every pass that is called `name`.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn remove(&mut self, name: &str) -> Result<(), UnknownPass> {
        self.first(name)?;
        self.retain(|pass| pass.name() != name);
        Ok(())
    }

    /// Keeps only the passes that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&dyn Pass<P>) -> bool) {
        self.list.retain(|pass| keep(pass.as_ref()));
    }

    /// Replaces the list with the passes of these names, in this order. A name may repeat.
    ///
    /// # Errors
    ///
    /// If a name is not in the list, which then stays as it was.
    pub fn reorder<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), UnknownPass> {
        let find = |name| Ok(Arc::clone(&self.list[self.first(name)?]));
        self.list = names.into_iter().map(find).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Each pass once, in the order of first occurrence.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = &dyn Pass<P>> {
        let firsts = self.iter().enumerate().filter(|&(index, pass)| {
            !self.iter().take(index).any(|earlier| earlier.name() == pass.name())
        });
        firsts.map(|(_, pass)| pass)
    }

    fn first(&self, name: &str) -> Result<usize, UnknownPass> {
        self.iter().position(|pass| pass.name() == name).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> UnknownPass {
        UnknownPass::new(name, self.distinct().map(Pass::name))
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
        Self { list: passes.into_iter().map(Arc::from).collect() }
    }
}

impl<P> fmt::Debug for Passes<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter().map(Pass::name)).finish()
    }
}

/// A name that no pass of a list has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass {
    name: String,
    known: Vec<&'static str>,
}

impl UnknownPass {
    pub(crate) fn new(name: &str, known: impl IntoIterator<Item = &'static str>) -> Self {
        Self { name: name.into(), known: known.into_iter().collect() }
    }
}

impl fmt::Display for UnknownPass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = self.known.join(", ");
        write!(formatter, "there is no pass `{}` here; the choices are {known}", self.name)
    }
}

impl std::error::Error for UnknownPass {}
