//! The tree of calls in the terms of the source: a recording with its addresses spelled out.
//!
//! An address becomes a frame for each function that was inlined there. Frames of the Basis Library
//! are dropped unless they are wanted, which charges their weight to the user's line that called them.

use std::collections::HashMap;

use flint_abi::profile::Node;

use super::legend::{Legend, Place};
use super::recording::Recording;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Frame {
    /// A function of the legend, and perhaps a line in it.
    Code {
        function: usize,
        line: Option<Place>,
    },
    Collector,
    /// Code of the Basis Library that the user's has not called, as at the start and the end.
    Basis,
    /// The middle of a deep stack.
    Omitted,
    /// The runtime or C, with no frame of the program's below it.
    Runtime,
}

impl Frame {
    pub(crate) fn name(self, legend: &Legend) -> &str {
        match self {
            Self::Code { function, .. } => &legend.functions[function].name,
            Self::Collector => "(garbage collector)",
            Self::Basis => "(Basis Library)",
            Self::Omitted => "(more frames)",
            Self::Runtime => "(runtime)",
        }
    }

    pub(crate) fn place(self, legend: &Legend) -> Option<Place> {
        let Self::Code { function, line } = self else { return None };
        Some(line.unwrap_or(legend.functions[function].definition))
    }

    fn is_top_level(self, legend: &Legend) -> bool {
        self.name(legend) == flint_source::Frame::TOP_LEVEL
    }

    fn line(self) -> Option<Place> {
        if let Self::Code { line, .. } = self { line } else { None }
    }

    pub(crate) fn without_line(self) -> Self {
        match self {
            Self::Code { function, .. } => Self::Code { function, line: None },
            other => other,
        }
    }
}

/// Each call comes after its parent, and the first is the root, which stands for no call.
pub(crate) struct Tree {
    pub calls: Vec<Call>,
    children: HashMap<(usize, Frame), usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub frame: Frame,
    pub parent: usize,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight {
    pub own: u64,
    /// With the callees'.
    pub total: u64,
}

pub(crate) const ROOT: usize = 0;

impl Tree {
    /// The tree in which each frame has its line.
    pub(crate) fn new(recording: &Recording, shows_basis: bool) -> Self {
        let legend = &recording.legend;
        let is_shown = |place: Place| shows_basis || !legend.files[place.file].is_library;
        let (mut tree, mut spelled) = (Self::empty(), HashMap::new());
        // The call in the tree for each node of the recording.
        let mut reached = Vec::new();
        for node in recording.calls() {
            let mut call = reached.get(node.parent).copied().unwrap_or(ROOT);
            let mut orphan = Frame::Runtime;
            match node.address {
                Node::OMITTED => call = tree.child(call, Frame::Omitted),
                Node::COLLECTOR => call = tree.child(call, Frame::Collector),
                address => {
                    let frames = spelled.entry(address).or_insert_with(|| legend.frames(address));
                    for &mut (function, place) in frames {
                        let frame = Frame::Code { function, line: Some(place) };
                        // Nothing in the source calls top-level code. The compiler cuts it into pieces
                        // that call each other, and places the functions that it makes up there.
                        if frame.is_top_level(legend) && call != ROOT {
                            if !tree.calls[call].frame.is_top_level(legend) {
                                continue;
                            }
                            call = ROOT;
                        }
                        match is_shown(place) {
                            true => call = tree.child(call, frame),
                            false => orphan = Frame::Basis,
                        }
                    }
                }
            }
            reached.push(call);
            if node.weight > 0 {
                tree.charge(call, orphan, node.weight);
            }
        }
        tree.summed()
    }

    fn empty() -> Self {
        let root = Call { frame: Frame::Runtime, parent: ROOT, weight: Weight::default() };
        Self { calls: vec![root], children: HashMap::new() }
    }

    /// Weight that no frame can take goes to `orphan`.
    fn charge(&mut self, mut call: usize, orphan: Frame, weight: u64) {
        if self.calls[call].frame == Frame::Omitted {
            call = self.calls[call].parent;
        }
        if call == ROOT {
            call = self.child(ROOT, orphan);
        }
        let own = &mut self.calls[call].weight.own;
        *own = own.saturating_add(weight);
    }

    /// A function that calls itself makes no new frame.
    fn child(&mut self, parent: usize, frame: Frame) -> usize {
        if parent != ROOT && self.calls[parent].frame == frame {
            return parent;
        }
        *self.children.entry((parent, frame)).or_insert_with(|| {
            self.calls.push(Call { frame, parent, weight: Weight::default() });
            self.calls.len() - 1
        })
    }

    fn summed(mut self) -> Self {
        for index in (0..self.calls.len()).rev() {
            let Call { parent, weight, .. } = &mut self.calls[index];
            weight.total = weight.total.saturating_add(weight.own);
            let (parent, total) = (*parent, weight.total);
            if index != ROOT {
                self.calls[parent].weight.total =
                    self.calls[parent].weight.total.saturating_add(total);
            }
        }
        self
    }

    /// The tree in which the lines of a function are one frame.
    pub(crate) fn by_function(&self) -> Self {
        let (mut tree, mut merged) = (Self::empty(), vec![ROOT; self.calls.len()]);
        for (index, call) in self.calls.iter().enumerate().skip(1) {
            if call.weight.total > 0 {
                merged[index] = tree.child(merged[call.parent], call.frame.without_line());
                tree.calls[merged[index]].weight.own += call.weight.own;
            }
        }
        tree.summed()
    }

    pub(crate) fn total(&self) -> u64 {
        self.calls[ROOT].weight.total
    }

    /// The calls that have any weight, each with its depth. A parent comes just before its
    /// descendants, and the heaviest of them first.
    pub(crate) fn preorder(&self) -> impl Iterator<Item = (usize, Call)> {
        let mut children = vec![Vec::new(); self.calls.len()];
        for (index, call) in self.calls.iter().enumerate().skip(1) {
            children[call.parent].extend((call.weight.total > 0).then_some(index));
        }
        for siblings in &mut children {
            siblings.sort_by_key(|&it| (self.calls[it].weight.total, self.calls[it].frame));
        }
        let mut waiting: Vec<_> = children[ROOT].iter().map(|&index| (0, index)).collect();
        std::iter::from_fn(move || {
            let (depth, index) = waiting.pop()?;
            waiting.extend(children[index].iter().map(|&child| (depth + 1, child)));
            Some((depth, self.calls[index]))
        })
    }

    /// The weight of each frame, heaviest first. On one line, a function and those inside it count as
    /// the heaviest of them. The applications of a functor stay apart.
    pub(crate) fn rows(&self, legend: &Legend) -> Vec<(Frame, Weight)> {
        let encloses = |outer: Frame, inner: Frame| {
            let rest = inner.name(legend).strip_prefix(outer.name(legend));
            outer.is_top_level(legend)
                || rest.is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let (mut leaders, mut rows) = (HashMap::<Place, Vec<Frame>>::new(), HashMap::new());
        for (frame, _) in self.weights(|frame| frame) {
            let Some(line) = frame.line() else { continue };
            let leaders = leaders.entry(line).or_default();
            match leaders.iter().find(|&&it| encloses(it, frame) || encloses(frame, it)) {
                Some(&leader) => _ = rows.insert(frame, leader),
                None => leaders.push(frame),
            }
        }
        self.weights(|frame| rows.get(&frame).copied().unwrap_or(frame))
    }

    /// The weight of each `key` that frames have, heaviest first. What lies under a key twice, as in a
    /// recursion, counts once in its total.
    pub(crate) fn weights<K: Copy + Ord + std::hash::Hash>(
        &self,
        key: impl Fn(Frame) -> K,
    ) -> Vec<(K, Weight)> {
        // Each key's weight, and how many frames on the path have it.
        let (mut keys, mut path) = (HashMap::<K, (Weight, usize)>::new(), Vec::new());
        for (depth, call) in self.preorder() {
            path.drain(depth..).for_each(|left| _ = keys.entry(left).and_modify(|it| it.1 -= 1));
            path.push(key(call.frame));
            let (weight, open) = keys.entry(key(call.frame)).or_default();
            weight.own += call.weight.own;
            weight.total += if *open == 0 { call.weight.total } else { 0 };
            *open += 1;
        }
        let mut weights: Vec<_> =
            keys.into_iter().map(|(key, (weight, _))| (key, weight)).collect();
        weights.sort_by_key(|&(key, weight)| (std::cmp::Reverse(weight), key));
        weights
    }
}
