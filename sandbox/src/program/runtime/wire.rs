//! The runner's end of the line to a program. `standin/link.cpp` is the other end, but a program may write
//! anything on it: every message has a size that this end chooses.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::net::UnixStream;

/// A call's arguments, structures flattened. Signed values are sign-extended, and unused words are zero.
pub type Words = [u64; 32];

pub struct Call {
    pub thread: u64,
    /// What the thread's virtual clock shows, where each has its own.
    pub time_ns: u64,
    pub name: String,
    pub words: Words,
    /// The program's stack, innermost first.
    pub frames: [u64; 64],
}

#[derive(Clone, Copy)]
enum Command {
    Reply,
    Read,
    Write,
    Print,
    Map,
    Unmap,
    Protect,
    Run,
    Measure,
    Exit,
}

const CALL: u64 = 0;
const DATA: u64 = 1;
const RETURNED: u64 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None = 0,
    Read = 1,
    ReadWrite = 3,
}

/// Once the program has gone or talked nonsense, nothing more is heard, and what is sent is dropped.
pub struct Wire {
    reader: BufReader<UnixStream>,
    writer: BufWriter<UnixStream>,
    is_broken: bool,
}

impl Wire {
    /// More than this in one batch could fill the socket both ways at once.
    pub const MAX_READS: usize = 256;

    pub fn new(socket: UnixStream) -> io::Result<Self> {
        Ok(Self {
            reader: BufReader::new(socket.try_clone()?),
            writer: BufWriter::new(socket),
            is_broken: false,
        })
    }

    /// `None` also where a function started by [`Self::run`] has returned.
    pub fn next_call(&mut self) -> Option<Call> {
        match self.words()? {
            [CALL] => {}
            [RETURNED] => return None,
            _ => return self.break_off(),
        }
        let [thread, time_ns] = self.words()?;
        let mut name = [0; 64];
        self.receive(&mut name)?;
        let name = String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned();
        Some(Call { thread, time_ns, name, words: self.words()?, frames: self.words()? })
    }

    pub fn reply(&mut self, code: u32, nanoseconds: u64) {
        self.command(Command::Reply, [code.into(), nanoseconds, 0, 0]);
    }

    /// Reads up to [`Self::MAX_READS`] pieces of the program's memory, each an address and a length.
    pub fn read(&mut self, pieces: &[(u64, usize)]) -> Option<Vec<Vec<u8>>> {
        for &(address, length) in pieces {
            self.command(Command::Read, [address, length as u64, 0, 0]);
        }
        // Every answer must be taken, even after one that says that its address was wild.
        let answers: Vec<_> = pieces.iter().map(|&(_, length)| self.data(length)).collect();
        answers.into_iter().collect()
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        self.command(Command::Write, [address, bytes.len() as u64, 0, 0]);
        self.send(bytes);
    }

    /// Prints through the program's own `stdout`, so that the text falls in with the host's.
    pub fn print(&mut self, text: &str) {
        self.command(Command::Print, [0, text.len() as u64, 0, 0]);
        self.send(text.as_bytes());
    }

    /// Maps a part of the shared file into the program. That fails past the program's memory limit.
    pub fn map(&mut self, pages: Range<u64>, offset: u64) -> bool {
        self.command(Command::Map, [pages.start, pages.end - pages.start, offset, 0]);
        self.data(0).is_some()
    }

    pub fn unmap(&mut self, pages: Range<u64>) {
        self.command(Command::Unmap, [pages.start, pages.end - pages.start, 0, 0]);
    }

    pub fn protect(&mut self, pages: &Range<u64>, access: Access) {
        self.command(Command::Protect, [pages.start, pages.end - pages.start, access as u64, 0]);
    }

    /// Has the program call one of its functions, which may make calls of its own.
    pub fn run(&mut self, function: u64, [a, b, c]: [u64; 3]) {
        self.command(Command::Run, [function, a, b, c]);
    }

    /// The size of the block of the program's heap that starts here, where the program remembers one.
    pub fn heap_bytes_at(&mut self, address: u64) -> Option<u64> {
        self.command(Command::Measure, [address, 0, 0, 0]);
        Some(u64::from_le_bytes(self.data(8)?.try_into().ok()?)).filter(|&bytes| bytes != 0)
    }

    pub fn end_program(&mut self) {
        self.command(Command::Exit, [0; 4]);
        self.is_broken |= self.writer.flush().is_err();
        self.break_off::<()>();
    }

    fn data(&mut self, length: usize) -> Option<Vec<u8>> {
        if self.words()? != [DATA] {
            return self.break_off();
        }
        let mut bytes = vec![0; length];
        self.receive(&mut bytes)?;
        (self.words()? == [1]).then_some(bytes)
    }

    fn command(&mut self, command: Command, [a, b, c, d]: [u64; 4]) {
        self.send([command as u64, a, b, c, d].map(u64::to_le_bytes).as_flattened());
    }

    fn send(&mut self, bytes: &[u8]) {
        self.is_broken = self.is_broken || self.writer.write_all(bytes).is_err();
    }

    fn words<const N: usize>(&mut self) -> Option<[u64; N]> {
        let mut words = [[0; 8]; N];
        self.receive(words.as_flattened_mut())?;
        Some(words.map(u64::from_le_bytes))
    }

    fn receive(&mut self, into: &mut [u8]) -> Option<()> {
        self.is_broken =
            self.is_broken || self.writer.flush().and_then(|()| self.reader.read_exact(into)).is_err();
        (!self.is_broken).then_some(())
    }

    fn break_off<T>(&mut self) -> Option<T> {
        self.is_broken = true;
        None
    }
}
