//! Shifting and substitution: the only arithmetic on de Bruijn indices in the compiler.
//!
//! A pass never counts binders. It pairs a type with the [`Depth`] at which it is written, asks
//! for the same type at another depth, or describes what becomes of each binder that it enters as
//! a [`Substitution`]. Every operation skips closed types and is memoised, so it costs at most the
//! size of a type as a graph.

use hashbrown::HashMap;

use super::{Binder, Type, TypeId, TypeList, TypeVariable, Types};
use crate::interner::Interner;

/// How many binders of types enclose a place in the program: abstractions, and bodies of `unpack`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Depth(u32);

impl Depth {
    /// Outside every abstraction.
    pub const TOP: Self = Self(0);

    /// Stands for the depth of a place where only differences of depth matter.
    const ANYWHERE: Self = Self(1 << 30);

    /// The depth under `binders` abstractions.
    pub fn new(binders: usize) -> Self {
        Self(binders as u32)
    }

    /// The depth inside one more abstraction.
    #[must_use]
    pub fn inside(self) -> Self {
        Self(self.0 + 1)
    }

    /// The number of enclosing abstractions.
    pub fn binders(self) -> usize {
        self.0 as usize
    }
}

/// A type that can be carried across binders: it is written at the least depth at which it is in
/// scope. So two placed types from the same nest of binders are the same exactly when equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placed {
    ty: TypeId,
    depth: Depth,
}

impl Placed {
    /// The least depth at which the type is in scope.
    pub fn depth(self) -> Depth {
        self.depth
    }
}

/// What the type variables of some code stand for in the place that it is being moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Substitution {
    /// The code's outermost binders, this many, stay as they are.
    kept: Depth,
    /// What became of the binders inside those.
    innermost: Option<FrameId>,
}

impl Substitution {
    /// For code written at `depth` that stays under the same binders, and perhaps further ones.
    pub fn identity(depth: Depth) -> Self {
        Self { kept: depth, innermost: None }
    }
}

type FrameId = u32;

/// The types that replace the parameters of one binder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Frame {
    arguments: TypeList,
    written_at: Depth,
    /// How many frames are outside this one.
    height: u32,
    outer: Option<FrameId>,
    /// A frame further out, spaced as in a skew-binary list so that lookup is logarithmic.
    jump: Option<FrameId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Substitutions {
    frames: Interner<Frame>,
    results: HashMap<(Operation, TypeId, u32), TypeId>,
    nearest: HashMap<(TypeId, u32), Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operation {
    Shift(i32),
    Apply(Substitution, Depth),
}

impl Types {
    /// The type that is `ty` at depth `from`, as it is written at depth `to` in the same nest of
    /// binders. It must be in scope there.
    #[inline]
    pub fn shift(&mut self, ty: TypeId, from: Depth, to: Depth) -> TypeId {
        if from == to {
            return ty;
        }
        self.transform(Operation::Shift(to.0 as i32 - from.0 as i32), ty, 0)
    }

    /// `ty` as it is written under one more binder, whose parameters it does not mention.
    pub fn under_binder(&mut self, ty: TypeId) -> TypeId {
        self.transform(Operation::Shift(1), ty, 0)
    }

    /// `ty` as it is written outside the innermost binder, unless it mentions that one.
    pub fn outside_binder(&mut self, ty: TypeId) -> Option<TypeId> {
        (self.nearest_free(ty, 0) != Some(0)).then(|| self.transform(Operation::Shift(-1), ty, 0))
    }

    /// Detaches `ty` from the depth at which it is written.
    pub fn place(&mut self, ty: TypeId, written_at: Depth) -> Placed {
        let depth =
            self.nearest_free(ty, 0).map_or(Depth::TOP, |index| Depth(written_at.0 - index));
        Placed { ty: self.shift(ty, written_at, depth), depth }
    }

    /// A placed type as it is written at `depth`, which is no less than its own.
    pub fn at(&mut self, placed: Placed, depth: Depth) -> TypeId {
        assert!(placed.depth <= depth, "a type cannot leave the scope of its variables");
        self.shift(placed.ty, placed.depth, depth)
    }

    /// A parameter of the abstraction whose body lies at depth `body`.
    pub fn placed_parameter(&mut self, body: Depth, position: usize) -> Placed {
        Placed { ty: self.parameter(position), depth: body }
    }

    /// Carries a substitution into the body of an abstraction whose parameters are replaced by
    /// `arguments`, which are written at the new code's depth `written_at`.
    pub fn extend(
        &mut self,
        outer: Substitution,
        arguments: TypeList,
        written_at: Depth,
    ) -> Substitution {
        let frames = &mut self.substitutions.frames;
        let (height, jump) = match outer.innermost {
            None => (0, None),
            Some(id) => {
                let parent = frames.get(id);
                let near = parent.jump.map(|jump| frames.get(jump));
                let far = near.and_then(|near| near.jump);
                let is_even = near.zip(far).is_some_and(|(near, far)| {
                    parent.height - near.height == near.height - frames.get(far).height
                });
                (parent.height + 1, if is_even { far } else { Some(id) })
            }
        };
        let frame = Frame { arguments, written_at, height, outer: outer.innermost, jump };
        Substitution { kept: outer.kept, innermost: Some(frames.intern(&frame, || frame)) }
    }

    /// Carries a substitution into the body of an abstraction that keeps its `count` parameters,
    /// and whose body lies at depth `body` in the new code.
    pub fn extend_unchanged(
        &mut self,
        outer: Substitution,
        count: usize,
        body: Depth,
    ) -> Substitution {
        if outer.innermost.is_none() && outer.kept.inside() == body {
            return Substitution::identity(body);
        }
        let parameters = self.parameters(count);
        self.extend(outer, parameters, body)
    }

    /// What a type of the old code is at `depth` in the new code.
    #[inline]
    pub fn apply(&mut self, substitution: Substitution, ty: TypeId, depth: Depth) -> TypeId {
        if substitution == Substitution::identity(depth) {
            return ty;
        }
        self.transform(Operation::Apply(substitution, depth), ty, 0)
    }

    /// Types that are written under one binder, with `arguments` for its parameters: the results
    /// of a quantifier, or the fields of a constructor.
    pub fn instantiate(&mut self, under_binder: TypeList, arguments: TypeList) -> TypeList {
        if self.list_extents[under_binder.0 as usize].reach == 0 {
            return under_binder;
        }
        let here = Depth::ANYWHERE;
        let substitution = self.extend(Substitution::identity(here), arguments, here);
        self.map_list(under_binder, |types, ty| types.apply(substitution, ty, here))
    }

    /// [`instantiate`](Self::instantiate) for one type.
    pub(crate) fn instantiate_one(&mut self, under_binder: TypeId, arguments: TypeList) -> TypeId {
        let here = Depth::ANYWHERE;
        let substitution = self.extend(Substitution::identity(here), arguments, here);
        self.apply(substitution, under_binder, here)
    }

    /// The type of an abstraction that has `binder` and does what one of type `ty` does at
    /// `arguments`, which are written under that binder.
    pub fn reabstract(&mut self, ty: TypeId, binder: Binder, arguments: TypeList) -> TypeId {
        let inside = self.under_binder(ty);
        let results = self.instance(inside, arguments);
        self.intern(Type::Forall { binder, results })
    }

    /// `ty` with the `image` of each free variable in its place. Both the variable and its image are
    /// written where `ty` is.
    pub fn map_free_variables(
        &mut self,
        ty: TypeId,
        mut image: impl FnMut(TypeId) -> TypeId,
    ) -> TypeId {
        self.map_free(ty, 0, &mut image, &mut HashMap::new())
    }

    fn map_free(
        &mut self,
        ty: TypeId,
        bound: u32,
        image: &mut impl FnMut(TypeId) -> TypeId,
        known: &mut HashMap<(TypeId, u32), TypeId>,
    ) -> TypeId {
        if self.node_extents[ty.index()].reach <= bound {
            return ty;
        }
        if let Some(&result) = known.get(&(ty, bound)) {
            return result;
        }
        let result = if let Type::Variable(_) = self[ty] {
            let outside = self.shift(ty, Depth(bound), Depth::TOP);
            self.shift(image(outside), Depth::TOP, Depth(bound))
        } else {
            let (inner, mut parts) = (bound + u32::from(self[ty].binds()), self.parts(ty));
            parts.iter_mut().for_each(|part| *part = self.map_free(*part, inner, image, known));
            self.with_parts(ty, &parts)
        };
        known.insert((ty, bound), result);
        result
    }

    /// The result of a β- or η-step at the root of `node`, whose parts are in normal form. So is the
    /// result: a type function's arguments are never applied, and so make no further step possible.
    ///
    /// An ill-kinded application is left for the checker to refuse. So is any in a table that is
    /// overgrown, since reduction can multiply the heights of types.
    pub(super) fn reduce(&mut self, node: Type) -> Option<TypeId> {
        match node {
            Type::Apply(head, arguments) => {
                let Type::Lambda { arity, body } = self[head] else { return None };
                (arity as usize == self[arguments].len() && !self.is_overgrown())
                    .then(|| self.instantiate_one(body, arguments))
            }
            Type::Lambda { arity, body } => {
                let Type::Apply(head, arguments) = self[body] else { return None };
                (arguments == self.parameters(arity as usize)).then(|| self.outside_binder(head))?
            }
            _ => None,
        }
    }

    /// Applies `operation` to the variables of `ty` that reach past `bound` binders.
    fn transform(&mut self, operation: Operation, ty: TypeId, bound: u32) -> TypeId {
        if self.node_extents[ty.index()].reach <= bound {
            return ty;
        }
        if let Some(&result) = self.substitutions.results.get(&(operation, ty, bound)) {
            return result;
        }
        let result = if let Type::Variable(variable) = self[ty] {
            self.transform_variable(operation, variable, bound)
        } else {
            let inner = bound + u32::from(self[ty].binds());
            let mut parts = self.parts(ty);
            for part in &mut parts {
                *part = self.transform(operation, *part, inner);
            }
            self.with_parts(ty, &parts)
        };
        self.substitutions.results.insert((operation, ty, bound), result);
        result
    }

    fn transform_variable(
        &mut self,
        operation: Operation,
        TypeVariable { binder, position }: TypeVariable,
        bound: u32,
    ) -> TypeId {
        let free = binder - bound;
        let free = match operation {
            Operation::Shift(amount) => free.checked_add_signed(amount),
            Operation::Apply(Substitution { kept, innermost }, depth) => {
                let frames = innermost.map_or(0, |id| self.substitutions.frames.get(id).height + 1);
                if let Some(id) = innermost.filter(|_| free < frames) {
                    let frame = self.frame_at(id, frames - 1 - free);
                    let argument = self[frame.arguments][position as usize];
                    return self.shift(argument, frame.written_at, Depth(depth.0 + bound));
                }
                (free - frames + depth.0).checked_sub(kept.0)
            }
        };
        let free = free.expect("a type cannot leave the scope of its variables");
        self.intern(Type::Variable(TypeVariable { binder: free + bound, position }))
    }

    fn frame_at(&self, innermost: FrameId, height: u32) -> Frame {
        let frames = &self.substitutions.frames;
        let mut frame = frames.get(innermost);
        while frame.height > height {
            let jump = frame.jump.filter(|&jump| frames.get(jump).height >= height);
            frame =
                frames.get(jump.or(frame.outer).expect("only the lowest frame has no outer one"));
        }
        *frame
    }

    /// The least index among the variables of `ty` that reach past `bound` binders, counted from
    /// outside those binders.
    fn nearest_free(&mut self, ty: TypeId, bound: u32) -> Option<u32> {
        if self.node_extents[ty.index()].reach <= bound {
            return None;
        }
        if let Type::Variable(variable) = self[ty] {
            return Some(variable.binder - bound);
        }
        if let Some(&nearest) = self.substitutions.nearest.get(&(ty, bound)) {
            return nearest;
        }
        let inner = bound + u32::from(self[ty].binds());
        let nearest =
            self.parts(ty).iter().filter_map(|&part| self.nearest_free(part, inner)).min();
        self.substitutions.nearest.insert((ty, bound), nearest);
        nearest
    }
}
