//! How much memory the stack and the heap may take.
//!
//! Staying inside the machine's, the container's and `ulimit`'s bounds is what turns a kill by the
//! kernel into a message.

use alloc::vec::Vec;
use core::mem;

use super::mapping::PAGE;
use super::system;
use crate::options::Options;

/// The default stack: 200 bytes a frame at a depth of ten million, yet quick to fill when a
/// recursion has no end.
const DEFAULT_STACK: usize = 2 << 30;

/// Enough for the runtime's own frames.
const MINIMUM_STACK: usize = 256 << 10;

/// Set aside for the executable, the C library and the runtime's tables.
const OVERHEAD: usize = 16 << 20;

pub(super) struct Limits {
    pub stack_bytes: usize,
    /// The bound on the heap alone.
    heap_bytes: usize,
    /// The bound on the heap and the part of the stack that is in use.
    resident_bytes: usize,
}

impl Limits {
    pub fn of_this_process(options: &Options) -> Self {
        let usable = |bytes: usize| (bytes - bytes / 16).saturating_sub(OVERHEAD).max(bytes / 4);
        let resident_bytes = usable(physical_memory().min(container_memory()));
        // These two count what is mapped, used or not.
        let mapped = usable(resource_limit(libc::RLIMIT_AS).min(resource_limit(libc::RLIMIT_DATA)));

        let default_stack = DEFAULT_STACK.min(resident_bytes / 2).min(mapped / 4);
        let stack_bytes = options.max_stack.unwrap_or(default_stack).max(MINIMUM_STACK);
        Self {
            stack_bytes: stack_bytes.next_multiple_of(PAGE),
            heap_bytes: mapped
                .saturating_sub(stack_bytes)
                .min(options.max_heap.unwrap_or(usize::MAX)),
            // A user who asks for more than the machine has may be counting on swap.
            resident_bytes: resident_bytes.max(options.max_heap.unwrap_or(0)),
        }
    }

    /// The most that the heap may take beside a stack of this depth.
    pub fn heap_bytes(&self, stack_depth: usize) -> usize {
        self.heap_bytes.min(self.resident_bytes.saturating_sub(stack_depth))
    }
}

fn physical_memory() -> usize {
    // SAFETY: the structure is plain data, and `sysinfo` only fills it.
    let information = unsafe {
        let mut information: libc::sysinfo = mem::zeroed();
        (libc::sysinfo(&mut information) == 0).then_some(information)
    };
    information.map_or(usize::MAX, |it| it.totalram as usize * it.mem_unit as usize)
}

fn resource_limit(resource: libc::__rlimit_resource_t) -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `getrlimit` only fills the structure.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit.rlim_cur as usize
}

fn container_memory() -> usize {
    let groups = system::read_small_file(b"/proc/self/cgroup").unwrap_or_default();
    control_group_limit(&groups, system::read_small_file).unwrap_or(usize::MAX)
}

/// The lowest memory limit of the control groups that `groups` lists, and of their ancestors.
fn control_group_limit(groups: &[u8], read: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<usize> {
    let limit_of = |line: &[u8]| {
        let mut fields = line.splitn(3, |&byte| byte == b':').skip(1);
        let (controllers, path) = (fields.next()?, fields.next()?);
        let (root, file): (&[u8], &[u8]) = if controllers.is_empty() {
            (b"/sys/fs/cgroup", b"/memory.max")
        } else if controllers.split(|&byte| byte == b',').any(|name| name == b"memory") {
            (b"/sys/fs/cgroup/memory", b"/memory.limit_in_bytes")
        } else {
            return None;
        };
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let ends = (0..=path.len()).filter(|&end| path.get(end).is_none_or(|&byte| byte == b'/'));
        ends.filter_map(|end| {
            let text = read(&[root, &path[..end], file].concat())?;
            str::from_utf8(&text).ok()?.trim().parse().ok()
        })
        .min()
    };
    groups.split(|&byte| byte == b'\n').filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_ancestor_sets_the_limit_in_either_version() {
        let read = |path: &[u8]| match path {
            b"/sys/fs/cgroup/a/b/memory.max" => Some(b"max\n".to_vec()),
            b"/sys/fs/cgroup/a/memory.max" => Some(b"1000\n".to_vec()),
            b"/sys/fs/cgroup/memory.max" => Some(b"2000\n".to_vec()),
            b"/sys/fs/cgroup/memory/memory.limit_in_bytes" => Some(b"300\n".to_vec()),
            _ => None,
        };
        assert_eq!(control_group_limit(b"0::/a/b\n", read), Some(1000));
        assert_eq!(control_group_limit(b"0::/\n", read), Some(2000));
        assert_eq!(control_group_limit(b"5:cpu:/a\n4:memory:/hidden\n", read), Some(300));
        assert_eq!(control_group_limit(b"5:cpu:/a\n", read), None);
    }
}
