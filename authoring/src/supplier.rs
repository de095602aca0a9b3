//! Gives the judge the functions and data files of an author's folder.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use warpschool_judge::{Arrays, Call, Data, Fault, Supplier};
use warpschool_sandbox::jail::JailError;
use warpschool_sandbox::reference::Guard;
use warpschool_sandbox::toolchain::Toolchain;

use crate::reference::{Built, ReferenceFile};
use crate::{Files, Problem, built_in, data};

/// Each choice of columns counts as a file.
const MAX_DATA_FILES: usize = 32;
const MAX_DATA_VALUES: usize = 4 * data::MAX_VALUES;

pub(crate) struct Folder {
    pub files: Files,
    pub reference: Option<ReferenceFile>,
    /// Set by `load`. Until then nothing runs.
    pub tools: OnceLock<(Toolchain, Option<Built>)>,
    decoded: Mutex<BTreeMap<String, Arc<Data>>>,
}

/// It holds the author's secrets, which no log should.
impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}

pub(crate) fn unavailable(error: JailError) -> Fault {
    Fault::Elsewhere(Problem::unavailable(error.to_string()))
}

impl Folder {
    pub fn new(files: Files) -> Result<Self, Problem> {
        Ok(Self {
            reference: ReferenceFile::find(&files)?,
            files,
            tools: OnceLock::new(),
            decoded: Mutex::default(),
        })
    }

    fn call_with(&self, call: &Call, guard: Guard) -> Result<Arrays, Fault> {
        let unloaded = || Fault::Elsewhere(Problem::unavailable("The exercise was read, but not loaded."));
        let (toolchain, built) = self.tools.get().ok_or_else(unloaded)?;
        built
            .as_ref()
            .and_then(|built| built.call(call, guard))
            .unwrap_or_else(|| built_in::call(toolchain, call))
    }
}

impl Supplier for Folder {
    fn own_functions(&self) -> Vec<String> {
        self.reference.iter().flat_map(ReferenceFile::names).collect()
    }

    fn call(&self, call: &Call) -> Result<Arrays, Fault> {
        self.call_with(call, Guard::End)
    }

    fn call_again(&self, call: &Call) -> Result<Arrays, Fault> {
        self.call_with(call, Guard::Start)
    }

    fn data(&self, name: &str) -> Result<Arc<Data>, Fault> {
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = decoded.get(name) {
            return Ok(known.clone());
        }
        let data = Arc::new(data::read(&self.files, name)?);
        let values: usize = decoded.values().chain([&data]).map(|data| data.values.len()).sum();
        if decoded.len() == MAX_DATA_FILES || values > MAX_DATA_VALUES {
            let problem = format!(
                "an exercise has at most {MAX_DATA_FILES} data files, with {MAX_DATA_VALUES} values in all"
            );
            return Err(Fault::Named(problem));
        }
        decoded.insert(name.into(), data.clone());
        Ok(data)
    }
}
