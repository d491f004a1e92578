//! How the top level gives phrases to a process that runs them, and what that answers.
//!
//! The process starts as an executable with no code, whose [descriptor](crate::Descriptor::channel)
//! names a socket. Each phrase comes as a [`Request`], and is a program like any other at addresses
//! of its own. Its code and data stay for good. Values pass from one phrase to another through
//! *slots*, which are roots until a request releases them.
//!
//! Each message in the other direction is a [`Message`] as a byte, a length of 32 bits and a text.

use super::{CODE_BASE, DESCRIPTOR, Table};

/// Where the first phrase's code starts.
pub const FIRST_CODE: u32 = CODE_BASE + (1 << 20);
/// Where the slots are, a word each. None is ever used again.
pub const SLOTS: u32 = DESCRIPTOR + (1 << 20);
/// How many slots there are.
pub const SLOT_COUNT: u32 = 1 << 23;
/// Where the first phrase's descriptor lies.
pub const FIRST_DATA: u32 = SLOTS + 8 * SLOT_COUNT;

/// Asks for a phrase to be run. The code follows it, then the data, then the released slots' numbers.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Request {
    /// The bytes of code, which lie above those of every earlier phrase.
    pub code: Table,
    /// Likewise for the data, which starts with a [`Descriptor`](crate::Descriptor).
    pub data: Table,
    /// How many slots have been given out, to this phrase or to earlier ones.
    pub slots: u32,
    /// How many have been released since the last request.
    pub released: u32,
}

impl Request {
    /// Its words, in the order of memory.
    pub fn words(self) -> [u32; 6] {
        let Self { code, data, slots, released } = self;
        [code.address, code.length, data.address, data.length, slots, released]
    }
}

/// What the process says. The Basis's `TopLevel` knows these by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// What the phrase needs of the library is ready, and its own code starts.
    Begun,
    /// The text is a value that the phrase has bound.
    Value,
    /// The text names a file to load.
    Use,
    /// The phrase whose number is the text has come to its end.
    Finished,
    /// The phrase has failed or been interrupted, and the reason has been shown.
    Failed,
    /// The phrase is about to end, and its output has not ended its line.
    WithinLine,
}

impl Message {
    /// The message with this number.
    pub fn from_number(number: u8) -> Option<Self> {
        use Message::*;
        [Begun, Value, Use, Finished, Failed, WithinLine].get(usize::from(number)).copied()
    }

    /// Whether the process then waits for a request.
    pub fn is_last(self) -> bool {
        matches!(self, Self::Finished | Self::Failed)
    }
}
