//! Builds, kept as files in the user's cache folder. A cache that fails costs only time.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

const MAX_BYTES: u64 = 512 << 20;

pub struct Entry(PathBuf);

impl Entry {
    /// `recipe` must hold all that the build depends on.
    pub fn of(recipe: &impl Serialize) -> io::Result<Self> {
        let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let caches = named.unwrap_or_else(|| env::home_dir().unwrap_or_else(env::temp_dir).join(".cache"));
        let hash = Sha256::digest(postcard::to_stdvec(recipe).map_err(io::Error::other)?);
        Ok(Self(caches.join("warpschool/builds").join(hex::encode(hash))))
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let value = postcard::from_bytes(&fs::read(&self.0).ok()?).ok()?;
        let _ = File::open(&self.0).and_then(|file| file.set_modified(SystemTime::now()));
        Some(value)
    }

    pub fn put(&self, value: &impl Serialize) {
        let _ = self.write(value);
    }

    fn write(&self, value: &impl Serialize) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        let mut part = tempfile::NamedTempFile::new_in(folder)?;
        part.write_all(&postcard::to_stdvec(value).map_err(io::Error::other)?)?;
        part.as_file().sync_data()?;
        part.persist(&self.0)?;

        let facts = |file: fs::DirEntry| {
            Some((file.metadata().ok()?.modified().ok()?, file.metadata().ok()?.len(), file.path()))
        };
        let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(facts).collect();
        files.sort();
        let mut newer_bytes = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            newer_bytes += bytes;
            if newer_bytes > MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
