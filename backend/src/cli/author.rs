//! `warpschool new`, `suggest`, `pack`, `unpack` and `schema`

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anstream::{print, println};
use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use warpschool_api::Verdict;
use warpschool_authoring::{self as authoring, Files, Imported, LoadError, MAX_FOLDER_BYTES, TEMPLATES};
use warpschool_judge::did_you_mean;
use warpschool_sandbox::jail::Cancel;

use super::files;
use super::render::{self, printable};
use crate::embedded;

#[derive(clap::Args)]
pub struct New {
    /// The folder to make. Its name is the exercise's id
    folder: PathBuf,
    #[arg(long, default_value = "kernel", value_parser = templates())]
    template: String,
    /// Fork this built-in exercise instead
    #[arg(long, value_name = "ID", conflicts_with = "template")]
    from: Option<String>,
}

#[derive(clap::Args)]
pub struct Suggest {
    /// The exercise's folder
    folder: PathBuf,
    /// Make the changes in exercise.toml
    #[arg(long)]
    write: bool,
}

#[derive(clap::Args)]
pub struct Pack {
    /// The exercise's folder
    folder: PathBuf,
    /// The file to write [default: the folder's name, with .zip]
    zip: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Unpack {
    zip: PathBuf,
    /// The folder to make [default: the zipped folder's name]
    folder: Option<PathBuf>,
}

fn templates() -> PossibleValuesParser {
    PossibleValuesParser::new(TEMPLATES.iter().map(|it| PossibleValue::new(it.id).help(it.summary)))
}

/// Prints the author's problems. The machine's is an error.
pub fn refuse(error: LoadError) -> Result<Verdict> {
    let LoadError::Problems(problems) = error else { bail!(error) };
    for problem in problems {
        println!("{} {}", render::mark(false), printable(&problem.to_string()));
    }
    Ok(Verdict::Failed)
}

pub fn new(New { folder, template, from }: &New) -> Result<Verdict> {
    let files = match from {
        Some(id) => authoring::fork(built_in(id)?),
        None => authoring::template(template).context("there is no such template")?.files(),
    };
    make_folder(folder, &files)
}

fn built_in(id: &str) -> Result<Files> {
    let course = embedded::course()?;
    let Some(entry) = course.get(&id.to_lowercase()).map(|content| content.entry()) else {
        let mend = did_you_mean(id, course.iter().map(|content| &content.entry().id));
        bail!("`warpschool exercises` lists no `{id}`{mend}");
    };
    Ok(embedded::exercise_files(&entry.lesson, &entry.id))
}

/// The folder appears whole, or not at all.
fn make_folder(folder: &Path, files: &Files) -> Result<Verdict> {
    let shown = folder.display();
    let is_free = fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{shown} exists, and is no empty folder; name a new one");
    let name = folder.file_name().with_context(|| format!("{shown} cannot be made; name a new folder"))?;
    let part = folder.with_file_name(format!(".{}.{}", name.display(), std::process::id()));
    let write = |(path, bytes): (&String, &Vec<u8>)| {
        let path = part.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&part)).and_then(|()| fs::write(&path, bytes))
    };
    let made = files.iter().try_for_each(write).and_then(|()| fs::rename(&part, folder));
    made.inspect_err(|_| _ = fs::remove_dir_all(&part)).with_context(|| format!("cannot make {shown}"))?;
    println!("Made {shown}, with {} files. To check it: warpschool validate {shown}", files.len());
    Ok(Verdict::Passed)
}

pub fn suggest(Suggest { folder, write }: &Suggest) -> Result<Verdict> {
    let (sandbox, own) = (embedded::sandbox()?, files::read_folder(folder)?);
    let suggested = files::load_exercise(&sandbox, folder, &own).and_then(|content| {
        authoring::suggest(&sandbox, &content, &own, &Cancel::default())
            .map_err(|it| files::all_within(folder, it))
    });
    let suggestions = match suggested {
        Ok(suggestions) => suggestions,
        Err(error) => return refuse(error),
    };
    suggestions.changes.iter().for_each(|change| println!("{}", printable(change)));
    let path = folder.join(&suggestions.file);
    if suggestions.changes.is_empty() {
        println!("There is nothing to suggest.");
    } else if *write {
        replace(&path, &suggestions.text).with_context(|| format!("cannot write {}", path.display()))?;
        println!("Changed {}.", path.display());
    } else {
        println!("With --write, these changes are made in {}.", path.display());
    }
    Ok(Verdict::Passed)
}

/// A write that fails, as on a full disk, leaves the old file.
fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut part = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    part.write_all(text.as_bytes())?;
    part.as_file().set_permissions(permissions)?;
    part.persist(&path)?;
    Ok(())
}

pub fn pack(Pack { folder, zip }: &Pack) -> Result<Verdict> {
    let (mut own, (_, id)) = (files::read_folder(folder)?, files::names(folder));
    let name = format!("{id}.zip");
    // An earlier run inside the folder left it.
    own.remove(&name);
    ensure!(
        files::folders_with(&own, "exercise.toml").any(str::is_empty),
        "{} has no exercise.toml",
        folder.display()
    );
    if let Err(problem) = authoring::check_files(&own) {
        return refuse(problem.into());
    }
    let zip = zip.clone().unwrap_or(name.into());
    fs::write(&zip, authoring::export_zip(&id, &own)?)
        .with_context(|| format!("cannot write {}", zip.display()))?;
    println!("Wrote {}, with {} files.", zip.display(), own.len());
    Ok(Verdict::Passed)
}

pub fn unpack(Unpack { zip, folder }: &Unpack) -> Result<Verdict> {
    let mut bytes = Vec::new();
    let read =
        File::open(zip).and_then(|file| file.take(2 * MAX_FOLDER_BYTES as u64).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", zip.display()))?;
    let Imported { id, files } = match authoring::import_zip(&bytes) {
        Ok(imported) => imported,
        Err(problem) => return refuse(problem.into()),
    };
    let named = folder.clone().or(id.map(PathBuf::from)).or(zip.file_stem().map(PathBuf::from));
    make_folder(&named.context("name the folder to make")?, &files)
}

pub fn schema() -> Verdict {
    print!("{}", authoring::schema());
    Verdict::Passed
}
