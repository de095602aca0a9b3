use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Work that is skipped where its product exists and its inputs are those of the last time.
pub struct Step {
    stamp: PathBuf,
    inputs: DefaultHasher,
}

impl Step {
    pub fn new(stamp: PathBuf) -> Self {
        Self { stamp, inputs: DefaultHasher::new() }
    }

    pub fn depends_on(mut self, value: impl Hash) -> Self {
        value.hash(&mut self.inputs);
        self
    }

    /// Adds a file, or all that a folder holds, to the inputs.
    pub fn reads(self, path: &Path) -> Result<Self> {
        if !path.is_dir() {
            let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            return Ok(self.depends_on((path.file_name(), content)));
        }
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_fold(self, |step, entry| step.reads(entry))
    }

    pub fn makes(self, product: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let fingerprint = self.inputs.finish().to_string();
        if product.exists() && fs::read_to_string(&self.stamp).is_ok_and(|last| last == fingerprint) {
            return Ok(());
        }
        // Work that is cut short must not pass for done, even if the old inputs come back.
        fs::create_dir_all(self.stamp.parent().context("a stamp needs a folder")?)?;
        fs::write(&self.stamp, "")?;
        work()?;
        Ok(fs::write(&self.stamp, fingerprint)?)
    }
}
