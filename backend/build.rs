//! Lists the files that the binary embeds. `./x build` makes the runner and the web files first; a build
//! without them, such as clippy's, gives a binary that says what it lacks.

use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    let folder = |name: &str| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let root = folder("CARGO_MANIFEST_DIR").join("..");
    let target =
        env::var_os("CARGO_TARGET_DIR").map_or_else(|| root.join("target"), |named| root.join(named));
    let source = [
        table("LESSONS", &root.join("lessons"), &[""]),
        table("REFERENCES", &root.join("kernels/src"), &[""]),
        table("WEB", &root.join("target/web"), &["index.html", "index.html.br", "index.html.gz", "assets"]),
        table("RUNNER", &target.join("release"), &["warpschool-runner"]),
    ];
    fs::write(folder("OUT_DIR").join("embedded.rs"), source.concat()).expect("OUT_DIR can be written");
}

/// Declares the files at or under these paths, each by its path from `base`.
fn table(name: &str, base: &Path, paths: &[&str]) -> String {
    let mut rows = String::new();
    for (index, path) in paths.iter().map(|path| base.join(path)).enumerate() {
        // To cargo a missing file has always changed, so only the first path, which is needed, is watched then.
        if index == 0 || path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        let is_litter = |name: &str| name.starts_with('.') || name.ends_with('~');
        let entries = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())).flatten()
        {
            if let (true, Ok(key)) = (entry.path().is_file(), entry.path().strip_prefix(base)) {
                rows += &format!("({key:?}, include_bytes!({:?})),\n", entry.path());
            }
        }
    }
    format!("static {name}: &[(&str, &[u8])] = &[\n{rows}];\n")
}
