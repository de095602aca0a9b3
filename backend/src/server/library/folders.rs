//! The files of drafts and versions. Each exercise stores a content once, under its hash.

use std::collections::BTreeMap;

use anyhow::Result;
use sha2::{Digest, Sha256};
use warpschool_judge::Files;

use crate::server::error::Error;
use crate::store::{Db, sql};

/// Each path's hash.
pub type Manifest = BTreeMap<String, String>;

pub fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn manifest(files: &Files) -> Manifest {
    files.iter().map(|(path, bytes)| (path.clone(), hash(bytes))).collect()
}

/// The same for the same files.
pub fn revision(manifest: &Manifest) -> String {
    hash(&serde_json::to_vec(manifest).expect("paths are text"))
}

/// Gives the hash.
pub async fn store_one(db: &mut Db, exercise: &str, bytes: &Vec<u8>) -> Result<String> {
    let hash = hash(bytes);
    let add = sql!(
        "INSERT INTO exercise_files (exercise, hash, size, bytes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        exercise,
        hash,
        bytes.len() as i64,
        bytes
    );
    add.run(db).await?;
    Ok(hash)
}

pub async fn store(db: &mut Db, exercise: &str, files: &Files) -> Result<Manifest> {
    let mut manifest = Manifest::new();
    for (path, bytes) in files {
        manifest.insert(path.clone(), store_one(db, exercise, bytes).await?);
    }
    Ok(manifest)
}

pub async fn read_one(db: &mut Db, exercise: &str, hash: &str) -> Result<Vec<u8>, Error> {
    let find = sql!("SELECT bytes FROM exercise_files WHERE exercise = $1 AND hash = $2", exercise, hash);
    find.maybe(db).await?.ok_or_else(|| Error::conflict("The draft has just been changed. Try again."))
}

pub async fn read(db: &mut Db, exercise: &str, manifest: &Manifest) -> Result<Files, Error> {
    let mut files = Files::new();
    for (path, hash) in manifest {
        files.insert(path.clone(), read_one(db, exercise, hash).await?);
    }
    Ok(files)
}
