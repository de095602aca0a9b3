//! Turns addresses in a program into lines of the student's files.

use std::collections::HashMap;
use std::fmt;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

use crate::program::Executable;
use crate::program::exercise::{GIVEN_FILE, HARNESS_FILE};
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

impl Site {
    /// For a finding at `here`, in whose file a bare line would be looked for: " on line 12 of util.h".
    pub fn seen_from(&self, here: &Self) -> String {
        match (&self.file, &here.file) {
            (Some(file), Some(other)) if file != other => format!("{self} of {file}"),
            _ => self.to_string(),
        }
    }
}

pub struct Lines<'a> {
    debug_data: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
    known: HashMap<u64, Option<Site>>,
    is_exercise: bool,
}

impl<'a> Lines<'a> {
    pub fn new(executable: &'a Executable) -> Self {
        Self { is_exercise: executable.is_exercise, ..Self::of_image(&executable.image) }
    }

    pub fn of_image(image: &'a [u8]) -> Self {
        let debug_data = ElfFile64::<object::LittleEndian>::parse(image).ok().and_then(|file| {
            let section = |id: SectionId| {
                let bytes = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
                bytes.map(|bytes| EndianSlice::new(bytes, LittleEndian))
            };
            addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()
        });
        Self { debug_data, known: HashMap::new(), is_exercise: false }
    }

    /// The innermost frame that is the student's.
    pub fn site(&mut self, frames: &[u64]) -> Site {
        let Some(debug_data) = &self.debug_data else { return Site::default() };
        let look_up = |address| {
            let mut inlined = debug_data.find_frames(address).skip_all_loads().ok()?;
            std::iter::from_fn(|| inlined.next().ok()?).find_map(|frame| {
                let location = frame.location?;
                let file = student_name(location.file?)?;
                let is_given = self.is_exercise && [HARNESS_FILE, GIVEN_FILE].contains(&file.as_str());
                (!is_given).then_some(Site { file: Some(file), line: Some(location.line?) })
            })
        };
        let mut frames = frames.iter().take_while(|&&address| address != 0);
        let site =
            frames.find_map(|&address| self.known.entry(address).or_insert_with(|| look_up(address)).clone());
        site.unwrap_or_default()
    }

    /// Whether an exercise's given routine made the call. It is compiled with the harness, which tells it from a
    /// copy that an answer includes.
    pub fn is_in_given_code(&self, frames: &[u64]) -> bool {
        let Some(debug_data) = self.debug_data.as_ref().filter(|_| self.is_exercise) else { return false };
        let source_at = |&address: &u64| {
            let unit = debug_data.find_dwarf_and_unit(address).skip_all_loads()?;
            Some((address, student_name(&unit.name?.to_string_lossy())?))
        };
        let Some((address, source)) = frames.iter().find_map(source_at) else { return false };
        let Ok(mut inlined) = debug_data.find_frames(address).skip_all_loads() else { return false };
        let mut files = std::iter::from_fn(|| inlined.next().ok()?)
            .filter_map(|frame| student_name(frame.location?.file?));
        source == HARNESS_FILE && files.any(|file| file == GIVEN_FILE)
    }
}
