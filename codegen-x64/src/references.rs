//! Works out which static words the code that can still run may read.
//!
//! The result is the runtime's [`References`]. Each function gives a graph of [points](Points): its
//! blocks and the places where its calls return, with an edge to each point, function and static
//! object that can come next. Static records have edges to their fields. In the graph of the whole
//! program, each strongly connected component then becomes a set, unless it leads to nothing or
//! adds nothing to another.

mod points;

use flint_abi::{Mention, References, RootRange, SetId, mention_of};
use flint_cps::{Contents, Program, Value, position};
use flint_ir::for_each_component;
use hashbrown::HashMap;

pub(crate) use self::points::Points;
use self::points::Target;
use crate::data::Addresses;

/// A function whose code has been placed.
pub(crate) struct Placed {
    pub(crate) address: u32,
    pub(crate) points: Points,
    /// Each return address, in increasing order, with the index of its instruction.
    pub(crate) returns: Vec<(u32, u32)>,
}

pub(crate) fn tabulate(
    program: &Program,
    addresses: &Addresses,
    functions: &[Placed],
) -> References {
    let graph = Graph::new(program, functions);
    let mut sets = Sets { references: References::default(), known: HashMap::new() };
    let mut set_of = vec![SetId::EMPTY; graph.size()];
    for (id, object) in
        program.statics.iter().filter(|&(id, object)| !object.bounded && addresses.is_own(id))
    {
        if let words @ 1.. = object.contents.root_words().into() {
            let held = &mut sets.references.held;
            set_of[position(id)] = SetId(held.len() as u32);
            held.push(RootRange { address: addresses.of_static(id, 0), words });
        }
    }
    if sets.references.held.is_empty() {
        return sets.references;
    }

    let mut members = Vec::new();
    for_each_component(
        graph.size(),
        |node| graph.successors(node),
        |nodes| {
            let reached = nodes.iter().flat_map(|&node| graph.successors(node).chain([node]));
            members.clear();
            members.extend(reached.map(|node| set_of[node]).filter(|&set| set != SetId::EMPTY));
            let set = sets.union(&mut members);
            nodes.iter().for_each(|&node| set_of[node] = set);
        },
    );

    let mentions = &mut sets.references.mentions;
    for (function, &first) in functions.iter().zip(&graph.first_points) {
        mentions.push(Mention { address: function.address, set: set_of[first] });
        mentions.extend(function.returns.iter().map(|&(address, instruction)| Mention {
            address: mention_of(address),
            set: set_of[first + function.points.after(instruction)],
        }));
    }
    let first_static = mentions.len();
    mentions.extend(
        program.statics.iter().map(|(id, _)| Mention {
            address: addresses.of_static(id, 0),
            set: set_of[position(id)],
        }),
    );
    mentions[first_static..].sort_unstable_by_key(|mention| mention.address);
    assert!(mentions.is_sorted_by(|a, b| a.address < b.address), "two mentions share an address");
    mentions.dedup_by_key(|mention| mention.set);
    sets.references
}

/// Has a node for each static, and then for each point of each function.
struct Graph {
    /// The node of each function's entry.
    first_points: Vec<usize>,
    /// Where each node's edges start, and where the last node's end.
    starts: Vec<u32>,
    edges: Vec<u32>,
}

impl Graph {
    fn new(program: &Program, functions: &[Placed]) -> Self {
        let mut next = program.statics.len();
        let first_points: Vec<_> = functions
            .iter()
            .map(|function| {
                next += function.points.count();
                next - function.points.count()
            })
            .collect();
        let (mut starts, mut edges) = (vec![0], Vec::new());
        for object in program.statics.values() {
            // The collector follows what a mutable word holds at the time.
            if let (Contents::Record(record), 0) = (&object.contents, object.contents.root_words())
            {
                edges.extend(record.fields.iter().filter_map(|field| match field.value {
                    Value::Static { object, .. } => Some(position(object) as u32),
                    Value::Code(function) => Some(first_points[position(function)] as u32),
                    _ => None,
                }));
            }
            starts.push(edges.len() as u32);
        }
        for (function, &first) in functions.iter().zip(&first_points) {
            for point in 0..function.points.count() {
                edges.extend(function.points.targets(point).iter().map(|&target| match target {
                    Target::Point(point) => first as u32 + point,
                    Target::Function(function) => first_points[function as usize] as u32,
                    Target::Static(object) => position(object) as u32,
                }));
                starts.push(edges.len() as u32);
            }
        }
        Self { first_points, starts, edges }
    }

    fn size(&self) -> usize {
        self.starts.len() - 1
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        let edges = &self.edges[self.starts[node] as usize..self.starts[node + 1] as usize];
        edges.iter().map(|&target| target as usize)
    }
}

struct Sets {
    references: References,
    known: HashMap<Box<[SetId]>, SetId>,
}

impl Sets {
    /// A set that leads to all of `members`, and is new only if it must be.
    fn union(&mut self, members: &mut Vec<SetId>) -> SetId {
        members.sort_unstable();
        members.dedup();
        let Some((&newest, others)) = members.split_last() else { return SetId::EMPTY };
        let References { held, sets, .. } = &mut self.references;
        let covered = match (newest.0 as usize).checked_sub(held.len()) {
            Some(index) => &sets[index + 1..][..sets[index] as usize],
            None => &[],
        };
        if others.iter().all(|other| covered.binary_search(&other.0).is_ok()) {
            return newest;
        }
        *self.known.entry(members[..].into()).or_insert_with(|| {
            let set = SetId((held.len() + sets.len()) as u32);
            sets.push(members.len() as u32);
            sets.extend(members.iter().map(|member| member.0));
            set
        })
    }
}
