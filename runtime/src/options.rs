//! Run-time options. They come from the compiler, then the environment, then `@MLton ... --` or
//! `@mpl ... --` at the start of the command line, and the last word wins.

use alloc::vec::Vec;
use core::ffi::CStr;
use core::fmt;

/// The environment variable that holds options, separated by spaces.
pub(crate) const VARIABLE: &CStr = c"FLINT_RUNTIME";

/// Each worker needs a megabyte of the nursery's addresses.
pub(crate) const MOST_WORKERS: usize = 256;

/// Options of MLton's runtime and of MPL's that tune their own collector or scheduler. Each takes a
/// number and has no effect.
const RATIOS: [&str; 19] = [
    "affinity-base",
    "affinity-stride",
    "copy-generational-ratio",
    "copy-ratio",
    "grow-ratio",
    "hash-cons",
    "heartbeat-tokens",
    "heartbeat-us",
    "live-ratio",
    "mark-compact-generational-ratio",
    "mark-compact-ratio",
    "nursery-ratio",
    "ram-slop",
    "stack-current-grow-ratio",
    "stack-current-max-reserved-ratio",
    "stack-current-permit-reserved-ratio",
    "stack-current-shrink-ratio",
    "stack-max-reserved-ratio",
    "stack-shrink-ratio",
];

/// The same, with `true` or `false`.
const SWITCHES: [&str; 2] = ["may-page-heap", "use-mmap"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    /// `max-heap SIZE`: the most memory for the heap, the collector's copy included.
    pub max_heap: Option<usize>,
    /// `max-stack SIZE`.
    pub max_stack: Option<usize>,
    /// `nursery SIZE`: a fixed size for the nursery.
    pub nursery: Option<usize>,
    /// `region-threshold SIZE`: the least that a region frees.
    pub region_threshold: Option<usize>,
    /// `procs N`: the number of workers.
    pub workers: Option<usize>,
    /// `force-steals`: offer every fork, and wait a moment for a thief.
    pub force_steals: bool,
    /// `gc-messages`: a line for each collection.
    pub messages: bool,
    /// `gc-summary`: totals at exit.
    pub summary: bool,
    /// `gc-summary-file FILE`: where they go, in place of standard error.
    pub summary_file: Option<Vec<u8>>,
    /// `stress`: collect at every allocation, and overwrite what is freed.
    pub stress: bool,
    /// `no-vectors`: run loops as a processor without AVX2 would.
    pub no_vectors: bool,
    /// `stop`: any further `@MLton` is an argument for the program.
    stopped: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Error<'a> {
    Unknown(&'a [u8]),
    Unsupported(&'a [u8]),
    MissingValue(&'a [u8]),
    BadValue { option: &'a [u8], wanted: &'static str },
    BadSize(&'a [u8]),
    Unterminated,
}

impl Options {
    /// Reads all three sources, and removes the runtime's part from the `command_line`.
    pub fn parse<'a>(
        compiled: &'a [u8],
        environment: &'a [u8],
        command_line: &mut Vec<&'a [u8]>,
    ) -> Result<Self, Error<'a>> {
        let mut options = Self::default();
        for text in [compiled, environment] {
            options.apply(text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()))?;
        }
        while !options.stopped
            && command_line.get(1).is_some_and(|&word| matches!(word, b"@MLton" | b"@mpl"))
        {
            let length = command_line[2..].iter().position(|word| word == b"--");
            let end = 2 + length.ok_or(Error::Unterminated)?;
            options.apply(command_line[2..end].iter().copied())?;
            command_line.drain(1..=end);
        }
        Ok(options)
    }

    fn apply<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Error<'a>> {
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or(Error::MissingValue(word));
            let size = |text| parse_size(text).map(Some).ok_or(Error::BadSize(text));
            let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes() == word);
            let bad = |wanted| Error::BadValue { option: word, wanted };
            match word {
                b"max-heap" | b"fixed-heap" => self.max_heap = size(value()?)?,
                b"max-stack" => self.max_stack = size(value()?)?,
                b"nursery" => self.nursery = size(value()?)?,
                b"region-threshold" => self.region_threshold = size(value()?)?,
                b"procs" => {
                    let count = str::from_utf8(value()?).ok().and_then(|text| text.parse().ok());
                    let count = count.filter(|count| (1..=MOST_WORKERS).contains(count));
                    self.workers = Some(count.ok_or(bad("a number from 1 to 256"))?);
                }
                b"force-steals" => self.force_steals = true,
                b"block-size" => _ = size(value()?)?,
                b"gc-messages" => self.messages = true,
                b"gc-summary" => self.summary = true,
                b"gc-summary-file" => {
                    (self.summary, self.summary_file) = (true, Some(value()?.into()));
                }
                b"stress" => self.stress = true,
                b"no-vectors" => self.no_vectors = true,
                b"stop" => self.stopped = true,
                b"no-load-world" | b"set-affinity" => {}
                b"load-world" | b"show-sources" => return Err(Error::Unsupported(word)),
                _ if is_among(&RATIOS) => _ = parse_number(value()?).ok_or(bad("a number"))?,
                _ if is_among(&SWITCHES) => {
                    if !matches!(value()?, b"true" | b"false") {
                        return Err(bad("`true` or `false`"));
                    }
                }
                _ => return Err(Error::Unknown(word)),
            }
        }
        Ok(())
    }
}

/// Reads a positive size such as `4096`, `64k` or `1.5G`.
fn parse_size(text: &[u8]) -> Option<usize> {
    let (number, shift) = match text.split_last()? {
        (b'k' | b'K', number) => (number, 10),
        (b'm' | b'M', number) => (number, 20),
        (b'g' | b'G', number) => (number, 30),
        _ => (text, 0),
    };
    let bytes = parse_number(number)? * f64::from(1 << shift);
    // Nothing near the upper bound can be mapped, and staying below it keeps sums from wrapping.
    (bytes >= 1.0 && bytes.is_finite()).then_some((bytes as usize).min(1 << 46))
}

fn parse_number(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

impl fmt::Display for Error<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Unknown(word) => write!(
                f,
                "unknown run-time option `{}`; the options are max-heap SIZE, max-stack SIZE, \
                 nursery SIZE, region-threshold SIZE, procs N, gc-messages, gc-summary, \
                 gc-summary-file FILE, no-vectors, stress, force-steals and stop",
                word.escape_ascii()
            ),
            Self::Unsupported(word) => {
                write!(f, "run-time option `{}` is not supported", word.escape_ascii())
            }
            Self::BadValue { option, wanted } => {
                write!(f, "run-time option `{}` needs {wanted}", option.escape_ascii())
            }
            Self::MissingValue(word) => {
                write!(f, "run-time option `{}` needs a value", word.escape_ascii())
            }
            Self::BadSize(word) => {
                write!(f, "`{}` is not a size such as 64m or 1.5g", word.escape_ascii())
            }
            Self::Unterminated => {
                f.write_str("run-time options after `@MLton` or `@mpl` must end with `--`")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse<'a>(environment: &'a str, line: &'a str) -> Result<(Options, usize), Error<'a>> {
        let mut line = line.split(' ').map(str::as_bytes).collect();
        Options::parse(b"max-heap 1k", environment.as_bytes(), &mut line).map(|o| (o, line.len()))
    }

    #[test]
    fn the_command_line_overrides_the_environment_and_is_removed() {
        let line = "p @MLton max-heap 1.5m ram-slop 0.5 -- @MLton stress -- a --";
        let expected =
            Options { max_heap: Some(3 << 19), stress: true, summary: true, ..Options::default() };
        assert_eq!(parse(" gc-summary  max-heap 2g", line), Ok((expected, 3)));
    }

    #[test]
    fn stop_leaves_later_options_to_the_program() {
        let (options, arguments) = parse("", "p @MLton stop -- @MLton stress --").unwrap();
        assert_eq!((options.stress, arguments), (false, 4));
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(parse("fast", "p"), Err(Error::Unknown(b"fast")));
        assert_eq!(parse("max-heap", "p"), Err(Error::MissingValue(b"max-heap")));
        assert_eq!(parse("load-world w", "p"), Err(Error::Unsupported(b"load-world")));
        let swallowed = Error::BadValue { option: b"ram-slop", wanted: "a number" };
        assert_eq!(parse("ram-slop gc-summary", "p"), Err(swallowed));
        assert_eq!(parse("max-heap -1g", "p"), Err(Error::BadSize(b"-1g")));
        assert_eq!(parse("", "p @MLton stress"), Err(Error::Unterminated));
    }
}
