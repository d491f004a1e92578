//! Marks what a program can reach, frees the rest, and empties the weak pointers to that.
//!
//! As in native code, a static is no root. Code holds the statics that it mentions, and a frame or a
//! closure holds the code that can run from it.

use std::mem::replace;

use hashbrown::HashSet;

use super::frames::{Point, Rest};
use super::heap::{CAPACITY, Heap, Object, ObjectId};
use super::word::Word;
use super::{Machine, Step, stuck};
use crate::{Callee, Operation, Program, Value, position};

impl Machine<'_, '_> {
    /// Collects just before the current point.
    pub(super) fn collect(&mut self) -> Step {
        let mut marker = Marker {
            program: self.program,
            heap: &self.heap,
            is_marked: vec![false; self.heap.objects.len()],
            objects: Vec::new(),
            code_seen: HashSet::new(),
            code: Vec::new(),
        };
        for &variable in self.saves.live_at(self.point).iter() {
            marker.word(self.registers[position(variable)]);
        }
        marker.rest(self.rest);
        marker.code(self.point);
        let code_size = marker.finish();
        let is_marked = marker.is_marked;

        let (mut bytes, mut weight, mut has_emptied) = (0, 0, false);
        let Heap { objects, free, statics, regions, .. } = &mut self.heap;
        regions.retain(|object| is_marked[object.0 as usize]);
        for (index, object) in objects.iter_mut().enumerate().skip(*statics) {
            if is_marked[index] {
                if let Object::Ended = object {
                    return stuck("a collection reaches an object that has outlived its region");
                }
                (bytes, weight) = (bytes + object.bytes(), weight + object.weight());
                if let Object::Weak(target) = object
                    && target.object().is_some_and(|it| !is_marked[it.0 as usize])
                {
                    (*target, has_emptied) = (Word::NULL, true);
                }
            } else if !matches!(replace(object, Object::Free), Object::Free) {
                free.push(ObjectId(index as u32));
            }
        }
        if weight > CAPACITY {
            return stuck("the program needs more memory than the interpreter allows");
        }
        self.heap.postpone_collection(weight + code_size + is_marked.len() as u64);
        self.world.collected(bytes, has_emptied);
        Ok(())
    }
}

struct Marker<'a> {
    program: &'a Program,
    heap: &'a Heap<'a>,
    is_marked: Vec<bool>,
    /// The objects that are marked and not yet scanned.
    objects: Vec<ObjectId>,
    code_seen: HashSet<Point>,
    /// The points from which code is not yet scanned.
    code: Vec<Point>,
}

impl Marker<'_> {
    fn word(&mut self, word: Word) {
        match word {
            Word::Pointer(object, _) if !replace(&mut self.is_marked[object.0 as usize], true) => {
                self.objects.push(object);
            }
            Word::Code(function) => self.code(Point::entry(function)),
            _ => {}
        }
    }

    fn rest(&mut self, rest: Rest) {
        if let Rest::Frame(frame) = rest {
            self.word(Word::Pointer(frame, 0));
        }
    }

    fn code(&mut self, point: Point) {
        if self.code_seen.insert(point) {
            self.code.push(point);
        }
    }

    /// Gives the number of statements and transfers that it has scanned.
    fn finish(&mut self) -> u64 {
        let mut size = 0;
        loop {
            if let Some(object) = self.objects.pop() {
                self.scan_object(&self.heap[object]);
            } else if let Some(point) = self.code.pop() {
                size += self.scan_code(point);
            } else {
                return size;
            }
        }
    }

    fn scan_object(&mut self, object: &Object<'_>) {
        object.words().iter().for_each(|&word| self.word(word));
        match *object {
            Object::Closure(function, _) => self.code(Point::entry(function)),
            Object::Frame(ref frame) => {
                self.rest(frame.below);
                self.code(frame.point.next());
            }
            // A static never dies.
            Object::Weak(target) if target.object().is_some_and(|it| self.heap.is_static(it)) => {
                self.word(target);
            }
            _ => {}
        }
    }

    fn scan_code(&mut self, point: Point) -> u64 {
        let continuation = &self.program[point.function][point.label];
        continuation.transfer.for_each_successor(|label| {
            self.code(Point { label, ..Point::entry(point.function) });
        });
        let Some(statements) = continuation.statements.get(point.index as usize..) else {
            return 1;
        };
        for statement in statements {
            statement.operation.for_each_operand(|value| self.mention(value));
            if let Operation::Closure(nested) = statement.operation {
                self.code(Point::entry(nested));
            }
        }
        continuation.transfer.for_each_operand(|value| self.mention(value));
        if let Some(Callee::Known(callee)) = continuation.transfer.call().map(|call| call.callee) {
            self.code(Point::entry(callee));
        }
        1 + statements.len() as u64
    }

    fn mention(&mut self, value: Value) {
        if value.is_constant() {
            self.word(Word::constant(value));
        }
    }
}
