use std::collections::BTreeMap;
use std::fmt;

use super::{Spanned, mend};

/// The files of a folder, by their path within it, with `/` between its parts.
pub type Files = BTreeMap<String, Vec<u8>>;

const MAX_FILE_BYTES: usize = 256 * 1024;

/// A fault in an exercise's own files, for its author to mend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ExerciseError {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl ExerciseError {
    pub fn new(file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { file: file.into(), line, message: message.into() }
    }

    /// No file is at fault: the machine could not run the author's code just now.
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new("", None, message)
    }

    pub fn is_unavailable(&self) -> bool {
        self.file.is_empty()
    }
}

impl fmt::Display for ExerciseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None if self.is_unavailable() => f.write_str(&self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// A text file, without a byte-order mark and with `\n` line ends.
#[derive(Debug, Clone)]
pub(crate) struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// Letter case in the name does not matter.
    pub fn find(files: &Files, name: &str) -> Result<Option<Self>, ExerciseError> {
        let mut found = files.iter().filter(|(path, _)| path.eq_ignore_ascii_case(name));
        let Some((name, bytes)) = found.next() else { return Ok(None) };
        let error = |message: String| ExerciseError::new(name, None, message);
        if let Some((twin, _)) = found.next() {
            return Err(error(format!("{twin} has the same name but for letter case; keep one of them")));
        }
        if bytes.len() > MAX_FILE_BYTES {
            return Err(error(format!("the file is larger than {} KiB", MAX_FILE_BYTES / 1024)));
        }
        let text = str::from_utf8(bytes).map_err(|_| error("save the file as UTF-8".into()))?;
        Ok(Some(Self { name: name.clone(), text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") }))
    }

    pub fn require(files: &Files, name: &str) -> Result<Self, ExerciseError> {
        Self::find(files, name)?.ok_or_else(|| ExerciseError::new(name, None, "the file is missing"))
    }

    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> ExerciseError {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        ExerciseError::new(&self.name, Some(line), message)
    }

    /// An error in a value that was parsed from this file.
    pub fn error<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> ExerciseError {
        self.error_at(value.span().start, message)
    }

    /// The version is read first, so that a later format is named as such whatever else it has changed.
    pub fn parse_toml<T: serde::de::DeserializeOwned>(&self, newest: u32) -> Result<T, ExerciseError> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }

        let located = |error: toml::de::Error, is_syntax| {
            let mut located = self.error_at(error.span().map_or(0, |span| span.start), "");
            located.message = mend::explain(error.message().trim(), self.line_of(&located), is_syntax);
            located
        };
        let Versioned { version } = toml::from_str(&self.text).map_err(|error| located(error, true))?;
        let missing = || format!("begin the file with `version = {newest}`; keys are in small letters");
        let version = version.ok_or_else(|| self.error_at(0, missing()))?;
        if !(1..=newest).contains(version.get_ref()) {
            let given = version.get_ref();
            return Err(self.error(&version, format!("this release reads version {newest}, not {given}")));
        }
        toml::from_str(&self.text).map_err(|error| located(error, false))
    }

    pub fn line_of(&self, error: &ExerciseError) -> &str {
        error.line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default()
    }
}
