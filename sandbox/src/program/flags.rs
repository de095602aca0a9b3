//! The compiler's flags that a first line `// nvcc: FLAGS` may set.

use std::path::Path;

use serde::{Deserialize, Serialize};
use warpschool_api::{Diagnostic, Span};

use super::sources::{Sources, includes, is_unit};

const MARK: &str = "nvcc:";

/// Passed on as they are.
const SWITCHES: [&str; 8] = [
    "use_fast_math",
    "extended-lambda",
    "expt-extended-lambda",
    "expt-relaxed-constexpr",
    "restrict",
    "extra-device-vectorization",
    "w",
    "disable-warnings",
];
const TRUE_OR_FALSE: [&str; 4] = ["fmad", "ftz", "prec-div", "prec-sqrt"];
const HOST_SWITCHES: [&str; 6] = ["-Wall", "-Wextra", "-pthread", "-fPIC", "-fno-strict-aliasing", "-fwrapv"];
/// The build chooses these for itself, but a line that was copied from a makefile may hold them.
const IGNORED_SWITCHES: [&str; 8] =
    ["g", "G", "lineinfo", "generate-line-info", "m64", "run", "res-usage", "resource-usage"];
const IGNORED_WITH_VALUE: [&str; 11] = [
    "arch",
    "gpu-architecture",
    "code",
    "gpu-code",
    "gencode",
    "generate-code",
    "cudart",
    "Xptxas",
    "ptxas-options",
    "o",
    "l",
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    /// For every run of nvcc that compiles.
    pub compile: Vec<String>,
    pub max_registers: Option<u8>,
    pub has_openmp: bool,
    pub is_linked: bool,
    pub has_per_thread_streams: bool,
}

impl Flags {
    /// The flags of any source hold for all.
    pub fn of(sources: &Sources) -> Result<Self, Diagnostic> {
        let mut flags = Self::default();
        for (name, text) in sources.files() {
            flags.has_openmp |= includes(text).any(|header| header == "omp.h");
            let line = text.lines().next().unwrap_or_default();
            let Some(words) =
                line.trim_start().strip_prefix("//").and_then(|rest| rest.trim_start().strip_prefix(MARK))
            else {
                continue;
            };
            flags.read(words, Path::new(name)).map_err(|flag| {
                let message = format!("`{flag}` is not among the flags that the `// {MARK}` line may set.");
                let span =
                    Span { line: 1, column: 1, end_line: 1, end_column: line.chars().count() as u32 + 1 };
                Diagnostic { file: Some(name.clone()), span: Some(span), ..Diagnostic::error(message) }
            })?;
        }
        Ok(flags)
    }

    /// The error is the flag that is not allowed.
    fn read<'a>(&mut self, line: &'a str, file: &Path) -> Result<(), &'a str> {
        let mut words = line.split_whitespace().map(|word| word.trim_matches('"'));
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
                // Sources are known by their files, whatever the line names.
                if is_unit(word) { continue } else { return Err(word) }
            };
            if SWITCHES.contains(&flag) {
                self.compile.push(word.into());
            } else if !IGNORED_SWITCHES.contains(&flag) && !flag.starts_with("Wno-") {
                let (name, value) = match flag.split_at_checked(1) {
                    Some((name @ ("D" | "U" | "I" | "O" | "l"), value)) if !value.is_empty() => {
                        (name, Some(value))
                    }
                    _ => flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))),
                };
                let value = value.or_else(|| words.next()).ok_or(word)?;
                let value = value.trim_matches('"');
                if name == "I" && is_plain(value) && !value.starts_with('/') {
                    self.compile.push(format!("-I./{}", file.with_file_name(value).display()));
                } else {
                    self.set(name, value).ok_or(word)?;
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        match (name, value) {
            ("D" | "U", _) if is_plain(value) => self.compile.push(format!("-{name}{value}")),
            ("O", "0" | "1" | "2" | "3") => self.compile.push(format!("-O{value}")),
            // nvcc has dropped the oldest dialects, whose code the next one takes.
            ("std", "c++03" | "c++11" | "c++14" | "c++17") => {}
            ("std", "c++20") => self.compile.push("-std=c++20".into()),
            (_, "true" | "false") if TRUE_OR_FALSE.contains(&name) => {
                self.compile.push(format!("-{name}={value}"))
            }
            ("rdc" | "relocatable-device-code", "true" | "false") => self.is_linked = value == "true",
            ("maxrregcount", _) => self.max_registers = Some(value.parse().ok()?),
            ("default-stream", "per-thread" | "legacy") => {
                self.has_per_thread_streams = value == "per-thread"
            }
            ("Xcompiler" | "compiler-options", _) => {
                value.split(',').try_for_each(|flag| self.set_for_host(flag))?
            }
            _ if IGNORED_WITH_VALUE.contains(&name) => {}
            _ => return None,
        }
        Some(())
    }

    fn set_for_host(&mut self, flag: &str) -> Option<()> {
        match flag {
            "-fopenmp" => self.has_openmp = true,
            _ if HOST_SWITCHES.contains(&flag) => self.compile.push(format!("-Xcompiler={flag}")),
            _ => self.set("O", flag.strip_prefix("-O")?)?,
        }
        Some(())
    }
}

/// nvcc hands its flags on through a shell.
fn is_plain(value: &str) -> bool {
    !value.is_empty() && value.chars().all(|each| each.is_ascii_alphanumeric() || "_=.+-/".contains(each))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn flags(first_line: &str) -> Result<Flags, Diagnostic> {
        Flags::of(&Sources::new([("main.cu".into(), format!("{first_line}\r\nint main() {{}}"))]))
    }

    #[test]
    fn a_line_from_a_makefile_is_understood() {
        let line = "\u{feff}//nvcc: -arch sm_70 -O2 -D N=4 -rdc=true -Xcompiler \"-fopenmp,-Wall\" --use_fast_math \
                    --default-stream per-thread -lineinfo -o demo main.cu -lcudadevrt --fmad false";
        let compile =
            ["-O2", "-DN=4", "-Xcompiler=-Wall", "--use_fast_math", "-fmad=false"].map(String::from).into();
        let expected = Flags {
            compile,
            max_registers: None,
            has_openmp: true,
            is_linked: true,
            has_per_thread_streams: true,
        };
        assert_eq!(flags(line), Ok(expected));
    }

    #[test]
    fn any_other_flag_is_named() {
        for flag in [
            "-ccbin=/bin/sh",
            "-Xcompiler=-fplugin=x",
            "-I/etc",
            "-DX=$(id)",
            "--options-file",
            "@file",
            "-O9",
        ] {
            assert!(
                flags(&format!("// nvcc: {flag}")).unwrap_err().message.starts_with(&format!("`{flag}`"))
            );
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn only_plain_flags_reach_the_compiler(line in "( -{0,2}(D|I|O|std|Xcompiler|fmad|é)?[ =]?[a-c0-3$;\"=,é-]{0,4}){0,4}") {
            for flag in flags(&format!("// nvcc:{line}")).unwrap_or_default().compile {
                prop_assert!(flag.starts_with('-') && !flag.contains(['$', ';', '"', ',', ' ']), "{flag}");
            }
        }
    }
}
