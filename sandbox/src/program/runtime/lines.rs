//! Turns addresses in a program into lines of the student's files.

use std::collections::HashMap;
use std::fmt;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

use crate::program::sources::student_name;

/// A line of the student's host code, where that is known.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Site {
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// Reads after a verb, and is empty where the line is unknown: " on line 12".
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, " on line {line}"))
    }
}

pub struct Lines<'a> {
    debug_data: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
    known: HashMap<u64, Option<Site>>,
}

impl<'a> Lines<'a> {
    pub fn new(executable: &'a [u8]) -> Self {
        let debug_data = ElfFile64::<object::LittleEndian>::parse(executable).ok().and_then(|file| {
            let section = |id: SectionId| {
                let bytes = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
                bytes.map(|bytes| EndianSlice::new(bytes, LittleEndian))
            };
            addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()
        });
        Self { debug_data, known: HashMap::new() }
    }

    /// The innermost frame that is the student's.
    pub fn site(&mut self, frames: &[u64]) -> Site {
        let Some(debug_data) = &self.debug_data else { return Site::default() };
        let look_up = |address| {
            let mut inlined = debug_data.find_frames(address).skip_all_loads().ok()?;
            std::iter::from_fn(|| inlined.next().ok()?).find_map(|frame| {
                let location = frame.location?;
                Some(Site { file: Some(student_name(location.file?)?), line: Some(location.line?) })
            })
        };
        let mut frames = frames.iter().take_while(|&&address| address != 0);
        let site =
            frames.find_map(|&address| self.known.entry(address).or_insert_with(|| look_up(address)).clone());
        site.unwrap_or_default()
    }
}
