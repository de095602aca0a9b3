//! The file of `--config`: TOML, with a key for each flag and no sections.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use toml::{Spanned, Value};

use super::given::Given;
use super::{Names, Source, flag_name, nearest};
use crate::cli::files;

pub fn read(path: &Path, names: &Names) -> Result<Source> {
    let text = files::read_source(path).context("the settings of --config or WARPSCHOOL_CONFIG")?;
    let line_starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line_of = |at: usize| line_starts.partition_point(|&start| start <= at);
    let place = |key: &str, at: usize| format!("`{key}` in {}, line {}", path.display(), line_of(at));

    // The parser's own message quotes the line, which may hold a secret.
    let table: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(|error| {
        let at = error.span().unwrap_or_default().start;
        let line = &text[line_starts[line_of(at) - 1]..];
        let word = line.trim_start().split(|it: char| !it.is_alphanumeric() && it != '-' && it != '_').next();
        let place = match word.filter(|word| names.contains(&flag_name(word))) {
            Some(key) => place(key, at),
            None => format!("{}, line {}", path.display(), line_of(at)),
        };
        anyhow!(
            "{place}: {}. A line reads `key = \"text\"`, `key = 4` or `key = true`.",
            error.message().trim()
        )
    })?;

    let (mut source, folder) = (Source::new(), path.parent().unwrap_or(path));
    for (key, value) in table {
        let (name, origin) = (flag_name(key.get_ref()), place(key.get_ref(), key.span().start));
        if value.is_table() {
            bail!("{origin}: the file has no sections. Each key is the whole name of a flag.");
        }
        if !names.contains(&name) {
            match nearest(&name, names) {
                Some(meant) => bail!("{origin}: there is no such setting. Did you mean `{meant}`?"),
                None => {
                    bail!("{origin}: there is no such setting. `warpschool serve --help` lists the server's.")
                }
            }
        }
        if let Some(other) = source.get(&name) {
            bail!("{} and {origin} are one setting. Keep one.", other.origin);
        }
        source.insert(name, Given { value, origin, folder: folder.into() });
    }
    Ok(source)
}
