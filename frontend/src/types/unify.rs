//! Unification, with equality attributes, overloading classes and the scopes of type names.

use bitflags::bitflags;
use hashbrown::HashSet;

use super::proofs::FREE_STEPS;
use super::{
    Definition, Equality, Head, Kind, Primitive, Scheme, Time, TypeId, TypeName, Types, View,
};

/// Why two types cannot be made equal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Conflict {
    Mismatch,
    /// A type would have to contain itself.
    Circular,
    /// This part of a type would have to admit equality.
    NotEquality(TypeId),
    /// This type name would be used outside its scope.
    NameEscapes(TypeName),
    /// This explicit type variable would be used outside its scope.
    VariableEscapes(TypeId),
}

bitflags! {
    /// A set of the Definition's basic overloading classes (appendix E).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Class: u8 {
        const INT = 1;
        const WORD = 1 << 1;
        const REAL = 1 << 2;
        const CHAR = 1 << 3;
        const STRING = 1 << 4;
        /// Every other type. Only `_overload` allows those.
        const OTHER = 1 << 5;
    }
}

impl Class {
    pub(crate) const WORD_OR_INT: Self = Self::WORD.union(Self::INT);
    pub(crate) const REAL_OR_INT: Self = Self::REAL.union(Self::INT);
    pub(crate) const NUMBER: Self = Self::WORD_OR_INT.union(Self::REAL);
    pub(crate) const NUMBER_OR_TEXT: Self = Self::OTHER.complement();
    const EQUALITY: Self = Self::REAL.complement();

    /// The basic class whose default type is this one's too.
    pub(super) fn preferred(self) -> Self {
        self.iter().next().expect("no class is empty")
    }

    fn meet(self, other: Self) -> Option<Self> {
        self.intersects(other).then_some(self & other)
    }

    fn of(primitive: Primitive) -> Option<Self> {
        match primitive {
            Primitive::Int(_) | Primitive::IntInf => Some(Self::INT),
            Primitive::Word(_) => Some(Self::WORD),
            Primitive::Real32 | Primitive::Real64 => Some(Self::REAL),
            Primitive::Char | Primitive::WideChar => Some(Self::CHAR),
            Primitive::Vector => Some(Self::STRING),
            Primitive::Exn | Primitive::Ref | Primitive::Array => None,
        }
    }
}

/// The pairs of nodes that one comparison has met. Nearly all types are small, so it starts to
/// remember only when the comparison has gone on for a while.
#[derive(Default)]
pub(super) struct Visited {
    steps: usize,
    /// Whether some parts have conflicted, so that a pair met again may be unequal.
    has_conflict: bool,
    pairs: HashSet<(TypeId, TypeId)>,
}

impl Visited {
    fn is_new(&mut self, left: TypeId, right: TypeId) -> bool {
        self.steps += 1;
        self.steps <= FREE_STEPS || self.pairs.insert((left, right))
    }
}

impl Types {
    /// Makes two types equal. After a conflict it still unifies all the other parts, so that a
    /// message can show just where they differ.
    pub(crate) fn unify(&mut self, left: TypeId, right: TypeId) -> Result<(), Conflict> {
        self.unify_nodes(left, right, &mut Visited::default())
    }

    /// Whether [`Self::unify`] would succeed. It is tried on copies.
    pub(crate) fn can_unify(&mut self, left: TypeId, right: TypeId) -> bool {
        let unknowns = self.unknowns_in(&[left, right]);
        let copies: Vec<_> =
            unknowns.iter().map(|&it| self.push(self.node(it).kind, self.node(it).time)).collect();
        let unknowns = self.new_list(&unknowns);
        let [left, right] = [left, right].map(|ty| self.substitute(ty, unknowns, &copies));
        self.unify(left, right).is_ok()
    }

    pub(crate) fn unknowns_in(&mut self, roots: &[TypeId]) -> Vec<TypeId> {
        let mut unknowns = Vec::new();
        self.for_each_node(roots, Time(1), |ty, kind| {
            unknowns.extend(matches!(kind, Kind::Unknown { .. }).then_some(ty));
        });
        unknowns
    }

    /// Whether two types are equal as they stand, or differ only where one has an error.
    pub(crate) fn are_equal(&self, left: TypeId, right: TypeId) -> bool {
        self.differences(left, right).next().is_none()
    }

    /// Whether two types are equal, or one is an overloaded unknown that the other could settle.
    pub(crate) fn could_agree(&self, left: TypeId, right: TypeId) -> bool {
        let class = |ty| match (self.node(self.canonical(ty)).kind, self.view(ty)) {
            (Kind::Unknown { class, .. }, _) => Some((class?, true)),
            (_, View::Primitive(primitive, [])) => Some((Class::of(primitive)?, false)),
            _ => None,
        };
        match class(left).zip(class(right)) {
            Some(((one, true), (other, _)) | ((one, _), (other, true))) => {
                one.meet(other).is_some()
            }
            _ => self.are_equal(left, right),
        }
    }

    /// The basic class of `ty`, or the one that it would have by default.
    pub(crate) fn class_of(&self, ty: TypeId) -> Option<Class> {
        match (self.node(self.canonical(ty)).kind, self.view(ty)) {
            (Kind::Unknown { class, .. }, _) => class.map(Class::preferred),
            (_, View::Primitive(primitive, [])) => Class::of(primitive),
            (_, View::Primitive(Primitive::Vector, &[element])) => {
                (self.class_of(element)? == Class::CHAR).then_some(Class::STRING)
            }
            _ => None,
        }
    }

    /// Whether two types differ only where one has an unknown. Unifying them may still fail.
    pub(crate) fn might_unify(&self, left: TypeId, right: TypeId) -> bool {
        let is_open = |ty| matches!(self.node(ty).kind, Kind::Unknown { class: None, .. });
        let is_record =
            |ty| matches!(self.node(ty).kind, Kind::Flexible(_)) || self.as_record(ty).is_some();
        self.differences(left, right).all(|(left, right)| {
            is_open(left)
                || is_open(right)
                || self.could_agree(left, right)
                || (is_record(left)
                    && is_record(right)
                    && self.as_record(left).and(self.as_record(right)).is_none())
        })
    }

    /// The two type names at which two types differ, if that is how they do.
    pub(crate) fn clashing_names(&self, left: TypeId, right: TypeId) -> Option<[TypeName; 2]> {
        let (left, right) = self.differences(left, right).next()?;
        match (self.node(left).kind, self.node(right).kind) {
            (Kind::Compound(Head::Name(left), _), Kind::Compound(Head::Name(right), _)) => {
                Some([left, right])
            }
            _ => None,
        }
    }

    /// The outermost pairs of nodes at which two types differ.
    fn differences(&self, left: TypeId, right: TypeId) -> impl Iterator<Item = (TypeId, TypeId)> {
        let mut visited = Visited::default();
        let mut stack = vec![(left, right)];
        std::iter::from_fn(move || {
            while let Some((left, right)) = stack.pop() {
                let (left, right) = (self.canonical(left), self.canonical(right));
                if left == right || !visited.is_new(left, right) {
                    continue;
                }
                match (self.node(left).kind, self.node(right).kind) {
                    (Kind::Error, _) | (_, Kind::Error) => {}
                    (Kind::Compound(head, lefts), Kind::Compound(other, rights))
                        if head == other =>
                    {
                        let lefts = self.children[lefts.range()].iter().copied();
                        stack.extend(lefts.zip(self.children[rights.range()].iter().copied()));
                    }
                    _ => return Some((left, right)),
                }
            }
            None
        })
    }

    /// Gives `ty` the default type of its class, if it is still an overloaded unknown.
    pub(crate) fn apply_default(&mut self, ty: TypeId) {
        let ty = self.find(ty);
        let Kind::Unknown { class: Some(class), .. } = self.node(ty).kind else { return };
        let default = match class.preferred() {
            Class::INT => self.primitive(self.builtin.int, &[]),
            Class::WORD => self.primitive(self.builtin.word, &[]),
            Class::REAL => self.primitive(self.builtin.real, &[]),
            Class::CHAR => self.primitive(Primitive::Char, &[]),
            _ => {
                let char = self.primitive(Primitive::Char, &[]);
                self.primitive(Primitive::Vector, &[char])
            }
        };
        self.node_mut(ty).kind = Kind::Link(default);
    }

    /// Whether `scheme` admits equality if its parameters do (Definition, section 4.4).
    pub(crate) fn admits_equality(&self, scheme: Scheme) -> bool {
        self.names_needed_for_equality(scheme).is_some_and(|names| {
            names.iter().all(|&name| self.names[name].equality != Equality::Never)
        })
    }

    /// The type names that must admit equality for `scheme` to, or `None` if it never can: it
    /// holds a function, or an enclosing declaration's type variable that has only one prime.
    pub(crate) fn names_needed_for_equality(&self, scheme: Scheme) -> Option<Vec<TypeName>> {
        let (mut stack, mut visited, mut names) = (vec![scheme.body], HashSet::new(), Vec::new());
        while let Some(ty) = stack.pop() {
            let ty = self.canonical(ty);
            let is_free = || !self.list(scheme.parameters).contains(&ty);
            let (head, children) = match self.node(ty).kind {
                _ if !visited.insert(ty) => continue,
                Kind::Parameter { is_equality: false, .. } if is_free() => return None,
                Kind::Compound(head, children) => (head, children),
                _ => continue,
            };
            match head {
                Head::Function => return None,
                Head::Name(name) if self.names[name].equality == Equality::Always => continue,
                Head::Name(name) => names.push(name),
                Head::Record(_) => {}
            }
            stack.extend(&self.children[children.range()]);
        }
        Some(names)
    }

    /// Checks that `ty` mentions no type name made since `start`, and never will.
    pub(crate) fn confine(&mut self, ty: TypeId, start: Time) -> Result<(), Conflict> {
        let traversal = self.begin_traversal();
        self.age(ty, None, start, traversal).map(drop)
    }

    pub(super) fn unify_nodes(
        &mut self,
        left: TypeId,
        right: TypeId,
        visited: &mut Visited,
    ) -> Result<(), Conflict> {
        let (left, right) = (self.find(left), self.find(right));
        if left == right {
            return Ok(());
        }
        match (self.node(left).kind, self.node(right).kind) {
            (_, Kind::Unknown { is_equality, class }) => self.bind(right, is_equality, class, left),
            (Kind::Unknown { is_equality, class }, _) => self.bind(left, is_equality, class, right),
            (Kind::Error, _) | (_, Kind::Error) => {
                self.poison(left);
                self.poison(right);
                Ok(())
            }
            (Kind::Flexible(record), _) => self.bind_flexible(left, record, right, visited),
            (_, Kind::Flexible(record)) => self.bind_flexible(right, record, left, visited),
            (Kind::Compound(head, lefts), Kind::Compound(other, rights)) if head == other => {
                if self.proofs.are_equal(left, right) || !visited.is_new(left, right) {
                    return Ok(());
                }
                let pair = |types: &Self, index: usize| {
                    (types.children[lefts.range()][index], types.children[rights.range()][index])
                };
                let (earlier_steps, width) = (visited.steps, lefts.range().len());
                self.unify_parts(width, pair, visited)?;
                if visited.steps - earlier_steps + width > FREE_STEPS && !visited.has_conflict {
                    self.proofs.note_equal(left, right);
                }
                Ok(())
            }
            _ => Err(Conflict::Mismatch),
        }
    }

    /// Unifies `count` pairs, even those after a conflict, and gives the first conflict.
    pub(super) fn unify_parts(
        &mut self,
        count: usize,
        pair: impl Fn(&Self, usize) -> (TypeId, TypeId),
        visited: &mut Visited,
    ) -> Result<(), Conflict> {
        self.deeper(Ok(()), |types| {
            let mut outcome = Ok(());
            for index in 0..count {
                let (left, right) = pair(types, index);
                outcome = outcome.and(types.unify_nodes(left, right, visited));
                visited.has_conflict |= outcome.is_err();
            }
            outcome
        })
    }

    /// Makes an error of every unknown in `ty`, which a mistake has left without information.
    pub(crate) fn poison(&mut self, ty: TypeId) {
        let mut unknowns = Vec::new();
        self.for_each_node(&[ty], Time(1), |ty, kind| {
            if let Kind::Unknown { .. } | Kind::Flexible(_) = kind {
                unknowns.push(ty);
            }
        });
        for unknown in unknowns {
            if let Kind::Flexible(record) = self.node(unknown).kind {
                self.records.excuse(record);
            }
            self.node_mut(unknown).kind = Kind::Link(TypeId::ERROR);
        }
    }

    fn bind(
        &mut self,
        unknown: TypeId,
        is_equality: bool,
        class: Option<Class>,
        ty: TypeId,
    ) -> Result<(), Conflict> {
        if let Some(class) = class {
            self.require_class(ty, class).map_err(|conflict| match conflict {
                Conflict::NotEquality(_) => Conflict::NotEquality(unknown),
                other => other,
            })?;
        }
        if is_equality {
            self.require_equality(ty)?;
        }
        self.make_room(unknown, ty)?;
        self.node_mut(unknown).kind = Kind::Link(ty);
        Ok(())
    }

    /// Prepares `ty` to take the place of `unknown`: the occurs check, and the check on scopes.
    pub(super) fn make_room(&mut self, unknown: TypeId, ty: TypeId) -> Result<(), Conflict> {
        let traversal = self.begin_traversal();
        self.age(ty, Some(unknown), self.node(unknown).time, traversal).map(drop)
    }

    /// Makes every unknown in `ty` at least as old as `limit`, and returns the new time of `ty`.
    fn age(
        &mut self,
        ty: TypeId,
        forbidden: Option<TypeId>,
        limit: Time,
        traversal: u32,
    ) -> Result<Time, Conflict> {
        let ty = self.find(ty);
        let node = *self.node(ty);
        if Some(ty) == forbidden {
            return Err(Conflict::Circular);
        }
        if node.time < limit || node.mark == traversal {
            return Ok(node.time);
        }
        let time = match node.kind {
            Kind::Parameter { .. } if node.time > limit => {
                return Err(Conflict::VariableEscapes(ty));
            }
            // A Basis file that is elaborated on demand makes names that seem to be too young.
            Kind::Compound(Head::Name(name), _)
                if self.names[name].time > limit && limit >= Time::USER =>
            {
                return Err(Conflict::NameEscapes(name));
            }
            Kind::Compound(head, children) => self.deeper(Ok(node.time), |types| {
                children.range().try_fold(types.head_time(head), |time, child| {
                    Ok(time.max(types.age(types.children[child], forbidden, limit, traversal)?))
                })
            })?,
            Kind::Flexible(record) => {
                for field in self.records.fields(record).collect::<Vec<_>>() {
                    self.deeper(Ok(limit), |types| types.age(field, forbidden, limit, traversal))?;
                }
                limit
            }
            Kind::Unknown { .. } | Kind::Parameter { .. } | Kind::Link(_) | Kind::Error => limit,
        };
        self.set_time(ty, time);
        self.set_image(ty, ty, traversal);
        Ok(time)
    }

    fn require_class(&mut self, ty: TypeId, class: Class) -> Result<(), Conflict> {
        let ty = self.find(ty);
        match self.node(ty).kind {
            Kind::Error => Ok(()),
            Kind::Unknown { is_equality, class: known } => {
                let mut class = known.unwrap_or(class).meet(class).ok_or(Conflict::Mismatch)?;
                if is_equality {
                    class = class.meet(Class::EQUALITY).ok_or(Conflict::NotEquality(ty))?;
                }
                self.node_mut(ty).kind = Kind::Unknown { is_equality, class: Some(class) };
                Ok(())
            }
            _ if class.contains(Class::OTHER) => Ok(()),
            Kind::Compound(Head::Name(name), arguments) => {
                let Definition::Primitive(primitive) = self.names[name].definition else {
                    return Err(Conflict::Mismatch);
                };
                Class::of(primitive).and_then(|own| own.meet(class)).ok_or(Conflict::Mismatch)?;
                match self.children[arguments.range()] {
                    [element] => self.require_class(element, Class::CHAR),
                    _ => Ok(()),
                }
            }
            _ => Err(Conflict::Mismatch),
        }
    }

    pub(super) fn require_equality(&mut self, ty: TypeId) -> Result<(), Conflict> {
        let (root, traversal) = (self.find(ty), self.begin_traversal());
        let (mut stack, mut steps) = (vec![root], 0);
        while let Some(ty) = stack.pop() {
            let ty = self.find(ty);
            steps += 1;
            if self.node(ty).mark == traversal || self.proofs.admitting_equality.contains(&ty) {
                continue;
            }
            self.set_image(ty, ty, traversal);
            let refusal = Conflict::NotEquality(ty);
            match self.node(ty).kind {
                Kind::Unknown { class, .. } => {
                    let class = class.map(|class| class.meet(Class::EQUALITY).ok_or(refusal));
                    self.node_mut(ty).kind =
                        Kind::Unknown { is_equality: true, class: class.transpose()? };
                }
                Kind::Flexible(record) => {
                    self.records.require_equality(record);
                    stack.extend(self.records.fields(record));
                }
                Kind::Parameter { is_equality: false, .. } | Kind::Compound(Head::Function, _) => {
                    return Err(refusal);
                }
                Kind::Compound(Head::Name(name), arguments) => match self.names[name].equality {
                    Equality::Never => return Err(refusal),
                    Equality::IfArgumentsDo => stack.extend(&self.children[arguments.range()]),
                    Equality::Always => {}
                },
                Kind::Compound(Head::Record(_), fields) => {
                    stack.extend(&self.children[fields.range()]);
                }
                Kind::Parameter { .. } | Kind::Link(_) | Kind::Error => {}
            }
        }
        if steps > FREE_STEPS {
            self.proofs.admitting_equality.insert(root);
        }
        Ok(())
    }
}
