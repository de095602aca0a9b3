//! Writes a site into a folder that may hold other files. Only what an export wrote, and nobody has changed
//! since, is ever replaced or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Site;

const LIST_FILE: &str = ".warpschool-export.json";
const PART_FILE: &str = ".warpschool-export.part";
const VERSION: u32 = 1;

/// A stored format: what exports have written here.
#[derive(Serialize, Deserialize)]
struct List {
    version: u32,
    /// Each path's SHA-256. While an export is under way a path has two, the old and the new.
    files: BTreeMap<String, BTreeSet<String>>,
}

enum Found {
    Nothing,
    /// With its hash.
    File(String),
    /// A folder, a link or the like, at the path or on the way to it.
    Obstacle,
}

pub(super) fn write(folder: &Path, site: &Site) -> Result<()> {
    let mut list = List::read(folder)?;
    let old_paths: Vec<String> =
        list.files.keys().filter(|path| !site.contains_key(*path)).cloned().collect();
    let new = List {
        version: VERSION,
        files: site.iter().map(|(path, bytes)| (path.clone(), [hash(bytes)].into())).collect(),
    };
    for (path, hashes) in &new.files {
        list.files.entry(path.clone()).or_default().extend(hashes.iter().cloned());
    }
    let is_ours =
        |path: &str, found: &Found| matches!(found, Found::File(hash) if list.files[path].contains(hash));
    for path in site.keys() {
        let found = find(folder, path)?;
        ensure!(
            matches!(found, Found::Nothing) || is_ours(path, &found),
            "something that no export wrote is in the way of {path}. Move it, or choose another folder. \
             Nothing was changed"
        );
    }

    // Listed first, so that an export that is cut short can be run again.
    put(folder, LIST_FILE, &serde_json::to_vec(&list)?)?;
    site.iter().try_for_each(|(path, bytes)| put(folder, path, bytes))?;
    for path in old_paths {
        if is_ours(&path, &find(folder, &path)?) {
            fs::remove_file(folder.join(&path)).with_context(|| format!("cannot remove {path}"))?;
            // This fails, as it should, for a folder that holds anything else.
            _ = Path::new(&path).parent().map(|parent| fs::remove_dir(folder.join(parent)));
        }
    }
    put(folder, LIST_FILE, &serde_json::to_vec(&new)?)
}

impl List {
    fn read(folder: &Path) -> Result<Self> {
        let bytes = match fs::read(folder.join(LIST_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { version: VERSION, files: BTreeMap::new() });
            }
            read => read?,
        };
        let is_inside =
            |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(list) if list.version == VERSION && list.files.keys().all(is_inside) => Ok(list),
            _ => bail!("{LIST_FILE} is damaged, or from a later release. Choose another folder"),
        }
    }
}

fn find(folder: &Path, path: &str) -> Result<Found> {
    let mut place = folder.to_owned();
    let mut parts = Path::new(path).iter().peekable();
    while let Some(part) = parts.next() {
        place.push(part);
        match (fs::symlink_metadata(&place), parts.peek()) {
            (Err(error), _) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            (Err(error), _) => return Err(error).with_context(|| format!("cannot look at {path}")),
            (Ok(found), Some(_)) if found.is_dir() => {}
            (Ok(found), None) if found.is_file() => {
                return Ok(Found::File(hash(
                    &fs::read(&place).with_context(|| format!("cannot read {path}"))?,
                )));
            }
            _ => break,
        }
    }
    Ok(Found::Obstacle)
}

/// A reader sees the old file or the new one, never a part.
fn put(folder: &Path, path: &str, bytes: &[u8]) -> Result<()> {
    let (file, part) = (folder.join(path), folder.join(PART_FILE));
    let written = fs::create_dir_all(file.parent().unwrap_or(folder))
        .and_then(|()| fs::write(&part, bytes))
        .and_then(|()| fs::rename(&part, &file));
    written.with_context(|| format!("cannot write {path}"))
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
