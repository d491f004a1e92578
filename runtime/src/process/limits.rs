//! How much memory the stacks and the heap may take, and how many cores the workers.
//!
//! Staying inside the machine's, the container's and `ulimit`'s bounds is what turns a kill by the
//! kernel into a message.

use alloc::vec::Vec;
use core::mem;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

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
    pub workers: usize,
    /// The size of each worker's stack.
    pub stack_bytes: usize,
    /// The bound on the heap alone.
    heap_bytes: usize,
    /// The bound on the heap and the part of the stack that is in use.
    resident_bytes: usize,
}

impl Limits {
    pub fn of_this_process(options: &Options, workers: usize) -> Self {
        let usable = |bytes: usize| (bytes - bytes / 16).saturating_sub(OVERHEAD).max(bytes / 4);
        let resident_bytes = usable(physical_memory().min(container_memory()));
        // These two count what is mapped, used or not.
        let mapped = usable(resource_limit(libc::RLIMIT_AS).min(resource_limit(libc::RLIMIT_DATA)));

        let default_stack = DEFAULT_STACK.min(resident_bytes / 2).min(mapped / 4 / workers);
        let stack_bytes = options.max_stack.unwrap_or(default_stack).max(MINIMUM_STACK);
        Self {
            workers,
            stack_bytes: stack_bytes.next_multiple_of(PAGE),
            heap_bytes: mapped
                .saturating_sub(stack_bytes * workers)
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

/// The cores that the process may run on, or fewer if its container has no time for so many.
pub(super) fn cores() -> usize {
    static KNOWN: AtomicUsize = AtomicUsize::new(0);
    if KNOWN.load(Relaxed) == 0 {
        // SAFETY: the set is plain data, and `sched_getaffinity` only fills it.
        let allowed = unsafe {
            let mut set: libc::cpu_set_t = mem::zeroed();
            let fits = libc::sched_getaffinity(0, size_of_val(&set), &raw mut set) == 0;
            if fits { libc::CPU_COUNT(&set) as usize } else { 8 * size_of_val(&set) }
        };
        let quota = core_quota(&control_groups(), system::read_small_file);
        KNOWN.store(allowed.min(quota.unwrap_or(allowed)).max(1), Relaxed);
    }
    KNOWN.load(Relaxed)
}

fn container_memory() -> usize {
    memory_quota(&control_groups(), system::read_small_file).unwrap_or(usize::MAX)
}

fn control_groups() -> Vec<u8> {
    system::read_small_file(b"/proc/self/cgroup").unwrap_or_default()
}

fn memory_quota(groups: &[u8], read: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<usize> {
    let files: [&[&[u8]]; 2] = [&[b"memory.limit_in_bytes"], &[b"memory.max"]];
    least_setting(groups, b"memory", files, read, |numbers| numbers.first().copied())
}

/// A part of a core counts as a whole one, which the workers can then use for a part of the time.
fn core_quota(groups: &[u8], read: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<usize> {
    let files: [&[&[u8]]; 2] = [&[b"cpu.cfs_quota_us", b"cpu.cfs_period_us"], &[b"cpu.max"]];
    least_setting(groups, b"cpu", files, read, |numbers| match *numbers {
        [quota, period] if period > 0 => Some(quota.div_ceil(period)),
        _ => None,
    })
}

/// The least that the control groups in `groups`, and their ancestors, allow of what a controller
/// governs. `files` have the numbers that say so, in version 1 and in version 2.
fn least_setting(
    groups: &[u8],
    controller: &[u8],
    files: [&[&[u8]]; 2],
    read: impl Fn(&[u8]) -> Option<Vec<u8>>,
    setting: fn(&[usize]) -> Option<usize>,
) -> Option<usize> {
    let least_of = |line: &[u8]| {
        let mut fields = line.splitn(3, |&byte| byte == b':').skip(1);
        let (controllers, path) = (fields.next()?, fields.next()?);
        let (root, files) = if controllers.is_empty() {
            (b"/sys/fs/cgroup".to_vec(), files[1])
        } else if controllers.split(|&byte| byte == b',').any(|name| name == controller) {
            ([b"/sys/fs/cgroup/", controller].concat(), files[0])
        } else {
            return None;
        };
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let ends = (0..=path.len()).filter(|&end| path.get(end).is_none_or(|&byte| byte == b'/'));
        ends.filter_map(|end| {
            let mut numbers = Vec::new();
            for file in files {
                let text = read(&[&root, &path[..end], b"/", file].concat())?;
                for word in str::from_utf8(&text).ok()?.split_ascii_whitespace() {
                    numbers.push(word.parse().ok()?);
                }
            }
            setting(&numbers)
        })
        .min()
    };
    groups.split(|&byte| byte == b'\n').filter_map(least_of).min()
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
        assert_eq!(memory_quota(b"0::/a/b\n", read), Some(1000));
        assert_eq!(memory_quota(b"0::/\n", read), Some(2000));
        assert_eq!(memory_quota(b"5:cpu:/a\n4:memory:/hidden\n", read), Some(300));
        assert_eq!(memory_quota(b"5:cpu:/a\n", read), None);
    }

    #[test]
    fn a_quota_of_time_gives_whole_cores_in_either_version() {
        let read = |path: &[u8]| match path {
            b"/sys/fs/cgroup/a/b/cpu.max" => Some(b"max 100000\n".to_vec()),
            b"/sys/fs/cgroup/a/cpu.max" => Some(b"250000 100000\n".to_vec()),
            b"/sys/fs/cgroup/cpu/free/cpu.cfs_quota_us" => Some(b"-1\n".to_vec()),
            b"/sys/fs/cgroup/cpu/half/cpu.cfs_quota_us" => Some(b"50000\n".to_vec()),
            _ if path.ends_with(b"cpu.cfs_period_us") => Some(b"100000\n".to_vec()),
            _ => None,
        };
        assert_eq!(core_quota(b"0::/a/b\n", read), Some(3));
        assert_eq!(core_quota(b"4:cpu,cpuacct:/half\n", read), Some(1));
        assert_eq!(core_quota(b"4:cpu,cpuacct:/free\n3:cpuset:/half\n", read), None);
    }
}
