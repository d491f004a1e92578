//! The process in which phrases run. It is apart from this one, so that C may crash in it.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};

use flint_abi::session::Message;
use flint_codegen_x64::{elf, session};
use flint_ir::Sources;
use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};

use crate::error::describe;
use crate::{Compiler, Error, Executable};

/// The process has its end of the socket from here up, clear of the numbers that programs choose.
const LEAST_CHANNEL: i32 = 200;

pub(super) struct Host {
    child: Child,
    channel: UnixStream,
}

impl Host {
    pub(super) fn start(compiler: &Compiler<'_>, arguments: &[OsString]) -> Result<Self, Error> {
        let failure =
            |error| Error::message(format!("cannot start the top level: {}", describe(&error)));
        let (channel, other) = UnixStream::pair().map_err(failure)?;
        let other = fcntl_dupfd_cloexec(&other, LEAST_CHANNEL).unwrap_or(other.into());
        let mut image = session::host(other.as_raw_fd() as u32, compiler.processor);
        image.runtime_options.clone_from(&compiler.runtime_options);
        let stub = compiler.linkage.prepare(&mut image, &Sources::default(), &compiler.ledger)?;
        let bytes = elf::executable_from(&stub, &image, None);
        let executable = Executable::new(bytes.map_err(|error| Error::message(error.to_string()))?);
        let spawn = || {
            fcntl_setfd(&other, FdFlags::empty())?;
            executable.load()?.command().arg0("flintc").args(arguments).spawn()
        };
        Ok(Self { child: spawn().map_err(failure)?, channel })
    }

    /// If the process has ended, [`Self::receive`] will say so.
    pub(super) fn send(&mut self, request: &[u8]) {
        _ = self.channel.write_all(request);
    }

    /// The next message, unless the process has ended.
    pub(super) fn receive(&mut self) -> Option<(Message, Vec<u8>)> {
        let mut head = [0; 5];
        self.channel.read_exact(&mut head).ok()?;
        let [number, length @ ..] = head;
        let mut text = vec![0; u32::from_le_bytes(length) as usize];
        self.channel.read_exact(&mut text).ok()?;
        Some((Message::from_number(number)?, text))
    }

    /// How the process has ended.
    pub(super) fn wait(&mut self) -> io::Result<ExitStatus> {
        _ = self.channel.shutdown(std::net::Shutdown::Both);
        self.child.wait()
    }

    /// Its working directory, which a phrase may have changed.
    pub(super) fn directory(&self) -> PathBuf {
        format!("/proc/{}/cwd", self.child.id()).into()
    }
}

impl Drop for Host {
    /// It writes out its files' buffers once the socket is closed.
    fn drop(&mut self) {
        _ = self.wait();
    }
}
