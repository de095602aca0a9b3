//! Finds the files that a program needs beside those that the command line names. The jail sees no others.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use warpschool_sandbox::jail::SCRATCH;
use warpschool_sandbox::program::{Files, Sources, includes, is_code, is_plain_name, is_unit};

use super::files::read_source;

/// Past the limits on a program's files and inputs, which are then reported.
const MAX_FILES: usize = 1000;
const MAX_INPUT_BYTES: u64 = 64 << 20;

pub struct Program {
    /// The folder that the sources' names start from.
    pub root: PathBuf,
    pub sources: Sources,
}

/// The named sources, the headers that they include, and the sources that a `// nvcc:` line names. With just
/// one source named, each header also brings the source of its own name.
pub fn program(named: &[PathBuf]) -> Result<Program> {
    let mut texts = BTreeMap::new();
    let (mut folders, mut waiting) = (Vec::new(), Vec::new());
    for path in named {
        ensure!(is_code(&path.to_string_lossy()), "{} must end in .cu, .cpp or .c", path.display());
        let (full, text) = (tidy(&std::path::absolute(path)?), read_source(path)?);
        let folder = full.parent().context("a source is no folder")?.to_owned();
        let first_line = text.lines().next().and_then(|line| line.split_once("nvcc:"));
        for word in first_line.into_iter().flat_map(|(_, flags)| flags.split_whitespace()) {
            let beside = nearby(&folder, word.trim_start_matches("-I"));
            if is_unit(word) { waiting.extend(beside) } else { folders.extend(beside) }
        }
        folders.push(folder);
        waiting.push(full);
    }
    while let Some(path) = waiting.pop().filter(|_| texts.len() < MAX_FILES) {
        if texts.contains_key(&path) || !path.is_file() {
            continue;
        }
        let text = read_source(&path)?;
        for name in includes(&text).filter(|name| is_code(name)) {
            let places = path.parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
            let Some(header) = places.filter_map(|folder| nearby(folder, name)).find(|path| path.is_file())
            else {
                continue;
            };
            let partners = ["cu", "cpp", "c"].map(|extension| header.with_extension(extension));
            let is_library =
                |path: &PathBuf| path.is_file() && read_source(path).is_ok_and(|text| !has_main(&text));
            waiting.extend(partners.into_iter().filter(|_| named.len() == 1).find(is_library));
            waiting.push(header);
        }
        texts.insert(path, text);
    }
    let first = texts.keys().next().context("a source must be a regular file")?;
    let root = first.ancestors().skip(1).find(|&folder| texts.keys().all(|path| path.starts_with(folder)));
    let root = root.unwrap_or(Path::new("/")).to_owned();
    let name = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_string_lossy().into_owned();
    Ok(Program { sources: Sources::new(texts.into_iter().map(|(path, text)| (name(&path), text))), root })
}

/// The files that `--input` or an argument names, and those beside the sources that a string in them names.
pub fn inputs(program: &Program, named: &[PathBuf], arguments: &[String]) -> Result<Files> {
    let mut inputs = Files::new();
    for (source, text) in program.sources.files() {
        let folder = program.root.join(source).with_file_name("");
        let lines = text.lines().filter(|line| includes(line).next().is_none());
        let mut strings: Vec<String> =
            lines.flat_map(|line| line.split('"').skip(1).step_by(2)).map(String::from).collect();
        while let Some(string) = strings.pop() {
            let name = string.trim_start_matches("./");
            // A program from elsewhere must not reach out of its folder by itself, not even through a link.
            let real = folder.join(name).canonicalize().ok().filter(|_| is_plain_name(name));
            let is_inside =
                |path: &PathBuf| folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
            if let Some(path) =
                real.filter(|path| path.is_file() && is_inside(path) && inputs.len() < MAX_FILES)
            {
                let bytes = read_input(&path)?;
                // An OpenCL kernel includes its headers as the program runs.
                if is_code(name) && !inputs.contains_key(name) {
                    strings.extend(includes(&String::from_utf8_lossy(&bytes)).map(String::from));
                }
                inputs.insert(name.into(), bytes);
            }
        }
    }
    let values =
        arguments.iter().flat_map(|argument| [argument, argument.split_once('=').unwrap_or_default().1]);
    for path in values.map(Path::new).filter(|path| path.is_file()).chain(named.iter().map(PathBuf::as_path))
    {
        let place = tidy(&Path::new(SCRATCH).join(path));
        let name = place.strip_prefix(SCRATCH).ok().and_then(Path::to_str).filter(|name| is_plain_name(name));
        inputs.insert(name.map_or_else(|| place.to_string_lossy().into(), String::from), read_input(path)?);
    }
    Ok(inputs)
}

fn read_input(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_INPUT_BYTES).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

fn nearby(folder: &Path, name: &str) -> Option<PathBuf> {
    Path::new(name).is_relative().then(|| tidy(&folder.join(name)))
}

/// A full path with no `.` or `..` in it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = tidy.pop() } else { tidy.push(part) }
    }
    tidy
}

fn has_main(text: &str) -> bool {
    text.match_indices("main").any(|(at, _)| {
        text[..at].ends_with(char::is_whitespace) && text[at + "main".len()..].trim_start().starts_with('(')
    })
}
