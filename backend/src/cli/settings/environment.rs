//! The variables `WARPSCHOOL_*`.
//!
//! Other programs share the environment, so an unknown name stops the start only where it is a slip of the pen.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::given::Given;
use super::{CONFIG, Names, Source, flag_name, nearest};

const PREFIX: &str = "WARPSCHOOL_";
/// Read elsewhere, by the program or its build.
const OTHERS: [&str; 6] = [CONFIG, "toolchain", "opencl-platform", "compression", "live-pages", "parts"];

pub fn config() -> Option<PathBuf> {
    env::var_os(variable(CONFIG)).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// An empty variable is as good as none, since that is what a template leaves of one that was not filled in.
pub fn read(names: &Names, warnings: &mut Vec<String>) -> Result<Source> {
    let mut source = Source::new();
    for (origin, value) in env::vars_os() {
        let origin = origin.to_string_lossy().into_owned();
        let Some(name) = origin.strip_prefix(PREFIX).map(flag_name) else { continue };
        if value.is_empty() || OTHERS.contains(&name.as_str()) || is_from_kubernetes(&name) {
            continue;
        }
        if names.contains(&name) {
            let Some(text) = value.to_str() else { bail!("{origin} is not UTF-8 text.") };
            source.insert(name, Given { value: text.into(), origin, folder: PathBuf::new() });
            continue;
        }
        let known = names.iter().map(String::as_str).chain(OTHERS);
        let slips = known.map(|known| (strsim::damerau_levenshtein(&name, known), known)).min();
        if let Some((_, meant)) = slips.filter(|(slips, _)| *slips <= (name.len() / 5).clamp(1, 2)) {
            bail!("{origin} is no setting. Did you mean {}?", variable(meant));
        }
        let hint = nearest(&name, names).map(|meant| format!(" Did you mean {}?", variable(meant)));
        warnings.push(format!("{origin} is no setting, and is passed over.{}", hint.unwrap_or_default()));
    }
    Ok(source)
}

fn variable(name: &str) -> String {
    format!("{PREFIX}{}", name.to_uppercase().replace('-', "_"))
}

/// For a service named `warpschool-nats`, every pod gets `WARPSCHOOL_NATS_PORT`, `WARPSCHOOL_NATS_SERVICE_HOST` and more.
fn is_from_kubernetes(name: &str) -> bool {
    env::var_os("KUBERNETES_SERVICE_HOST").is_some()
        && name.split('-').any(|word| matches!(word, "port" | "service"))
}
