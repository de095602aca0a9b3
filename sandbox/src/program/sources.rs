//! A program's source files, and which of them are compiled.

use std::collections::BTreeMap;
use std::path::Path;

use warpschool_api::Language;

use crate::{SOURCE_DIR, clean_source, opencl};

const MAX_FILES: usize = 200;
const MAX_UNITS: usize = 16;
const MAX_BYTES: usize = 4 << 20;

const UNIT_EXTENSIONS: [&str; 5] = ["cu", "cpp", "cc", "cxx", "c"];
const HEADER_EXTENSIONS: [&str; 10] = ["cl", "h", "cuh", "hpp", "hh", "hxx", "inl", "inc", "tpp", "def"];

/// Sources and headers by their relative paths.
#[derive(Debug, Clone)]
pub struct Sources {
    files: BTreeMap<String, String>,
    pub(super) is_exercise: bool,
}

impl Sources {
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let files = files.into_iter().map(|(name, text)| (name, clean_source(&text))).collect();
        Self { files, is_exercise: false }
    }

    /// On the simulator, an exercise's threads take turns by their virtual clocks, so that every run is the same.
    pub(super) fn of_exercise(files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { is_exercise: true, ..Self::new(files) }
    }

    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// The files to compile: every source that no other file includes.
    pub(super) fn units(&self) -> Vec<&str> {
        let file_name = |path| Path::new(path).file_name();
        let included: Vec<_> = self.files.values().flat_map(|text| includes(text)).map(file_name).collect();
        self.files
            .keys()
            .map(String::as_str)
            .filter(|&name| is_unit(name) && !included.contains(&file_name(name)))
            .collect()
    }

    /// OpenCL, where it includes an OpenCL header and has no CUDA source.
    pub(super) fn language(&self) -> Language {
        let is_opencl = self.files.values().flat_map(|text| includes(text)).any(opencl::host::is_header)
            && self.files.keys().all(|name| extension(name) != "cu");
        if is_opencl { Language::OpenCl } else { Language::Cuda }
    }

    /// Why these files cannot be built, before any compiler sees them.
    pub(super) fn refusal(&self) -> Option<String> {
        let (files, units) = (self.files.len(), self.units().len());
        let bytes: usize = self.files.values().map(String::len).sum();
        Some(if files > MAX_FILES {
            format!("The program has {files} files, and the limit is {MAX_FILES}.")
        } else if bytes > MAX_BYTES {
            format!("The program's sources hold {} KB, and the limit is {} KB.", bytes >> 10, MAX_BYTES >> 10)
        } else if units > MAX_UNITS {
            format!("The program has {units} sources to compile, and the limit is {MAX_UNITS}.")
        } else if units == 0 {
            "The program has no source to compile. Give it a file whose name ends in `.cu`, `.cpp` or `.c`."
                .into()
        } else if let Some((name, _)) = self.files.iter().find(|(_, text)| text.contains('\0')) {
            format!("`{name}` holds a NUL character. Save it as UTF-8 text.")
        } else {
            return refuse_names(self.files.keys());
        })
    }
}

/// Why these cannot be the names of files in one folder.
pub(super) fn refuse_names<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Option<String> {
    let is_folder = |name: &str| {
        names.clone().any(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')))
    };
    let name = names.clone().find(|name| !is_plain_name(name) || is_folder(name))?;
    Some(format!(
        "`{}` cannot be a file's name here. Use letters, digits, spaces and `._-+()`, start with a letter or \
         digit, and put `/` between folders.",
        name.escape_debug()
    ))
}

/// Whether a path is relative, stays in its folder, hides nothing, and passes through nvcc's shell unharmed.
pub fn is_plain_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with(['.', '-'])
            && part.chars().all(|each| each.is_alphanumeric() || " ._-+()".contains(each))
    };
    name.len() <= 200 && name.split('/').all(is_plain)
}

pub(super) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a file of this name is one to compile.
pub fn is_unit(name: &str) -> bool {
    UNIT_EXTENSIONS.contains(&extension(name).as_str())
}

/// Whether a file of this name is a source or a header.
pub fn is_code(name: &str) -> bool {
    is_unit(name) || HEADER_EXTENSIONS.contains(&extension(name).as_str())
}

/// The paths in a text's `#include` lines, of both forms.
pub fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.trim_start().strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
    })
}

/// The name of the student's file that a compiler's path stands for.
pub(super) fn student_name(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in Path::new(SOURCE_DIR).join(path).iter().skip(1) {
        if part == ".." { _ = parts.pop() } else { parts.push(part.to_str()?.to_owned()) }
    }
    (parts.first()? == &SOURCE_DIR[1..]).then(|| parts[1..].join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(files: &[(&str, &str)]) -> Sources {
        Sources::new(files.iter().map(|&(name, text)| (name.into(), text.into())))
    }

    #[test]
    fn an_included_source_is_not_compiled_again() {
        let files = [
            ("MAIN.CU", " # include \"lib/kernel.cu\"\r\n"),
            ("lib/kernel.cu", ""),
            ("a.h", ""),
            ("b.cpp", ""),
        ];
        assert_eq!(sources(&files).units(), ["MAIN.CU", "b.cpp"]);
    }

    #[test]
    fn names_stay_in_the_folder_and_out_of_the_shell() {
        for name in ["../a.cu", "/a.cu", "a//b.cu", "-o.cu", "$(x).cu", "a\".cu", "a,b.cu", ".a.cu", "a\n.cu"]
        {
            assert!(sources(&[(name, "")]).refusal().is_some(), "{name}");
        }
        assert!(sources(&[("a.cu", ""), ("a.cu/b.h", "")]).refusal().is_some());
        assert_eq!(sources(&[("übung/kernel (1).cu", "")]).refusal(), None);
    }

    #[test]
    fn compilers_paths_become_the_students_names() {
        assert_eq!(student_name("/src/one/../common/book.h").as_deref(), Some("common/book.h"));
        assert_eq!(student_name("./main.cu").as_deref(), Some("main.cu"));
        assert_eq!(student_name("/srcs/main.cu"), None);
        assert_eq!(student_name("../tmp/stub.c"), None);
    }
}
