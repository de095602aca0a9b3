//! Lists the files that the binary embeds: the lessons, and the *parts*, which are the web files and the runner.
//!
//! `./x` makes the parts first, and names their folder. Under a plain `cargo build` or `cargo install`, this
//! script has `./x` make them.

use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs, io};

use walkdir::{DirEntry, WalkDir};

fn main() {
    let folder = |name: &str| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let (backend, out) = (folder("CARGO_MANIFEST_DIR"), folder("OUT_DIR"));
    let root = backend.parent().expect("the crate lies in the workspace");
    // While working on the pages, the server can read them from their folder, and need not be built again.
    let is_live = setting("WARPSCHOOL_LIVE_PAGES").is_some();
    let made = setting("WARPSCHOOL_PARTS").or_else(|| is_live.then(|| root.join("target")));
    let parts = made.clone().unwrap_or_else(|| out.join("parts"));
    let (web, binaries) = (parts.join("web"), parts.join("release"));
    let pages: &[_] = if is_live { &[] } else { &["index.html", "classroom.html", "assets"] };
    if made.is_some() {
        pages.iter().for_each(|page| watch(&web.join(page)));
        watch(&binaries.join("warpschool-runner"));
    } else if is_only_checked() {
        // `cargo build` may share this run's output, and must not take it for whole.
        always_run_again(&out);
    } else {
        refuse_another_commit(root, &out);
        watch_sources(root, &out);
        make(root, &parts);
    }

    let (lessons, references) = (root.join("lessons"), root.join("kernels/src"));
    watch(&lessons);
    watch(&references);
    let source = [
        format!("static LIVE_PAGES: Option<&str> = {:?};\n", is_live.then_some(&web)),
        table("LESSONS", &lessons, &[""]),
        table("REFERENCES", &references, &[""]),
        table("WEB", &web, pages),
        table("RUNNER", &binaries, &["warpschool-runner"]),
    ];
    fs::write(out.join("embedded.rs"), source.concat()).expect("OUT_DIR can be written");
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).map(PathBuf::from)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// To cargo, a path that is missing has always changed.
fn always_run_again(out: &Path) {
    watch(&out.join("never-written"));
}

fn fail(message: &str) -> ! {
    eprintln!("\n{message}");
    process::exit(1)
}

/// Cargo takes the files of its own checkouts for unchanged, so with an old target folder it installs old code.
fn refuse_another_commit(root: &Path, out: &Path) {
    if !root.join(".cargo-ok").exists() {
        return;
    }
    always_run_again(out);
    let (record, checkout) = (out.join("checkout"), root.as_os_str().as_encoded_bytes());
    if fs::read(&record).is_ok_and(|last| last != checkout) {
        fail(
            "The target folder holds a build of another commit of Warpschool, which cargo would take for this \
             one. Run this again with `--target-dir` and an empty folder.",
        );
    }
    fs::write(record, checkout).expect("OUT_DIR can be written");
}

/// Whether cargo will link no binary. It tells a build script so only by its own command line.
fn is_only_checked() -> bool {
    let line = fs::read_to_string(format!("/proc/{}/cmdline", std::os::unix::process::parent_id()));
    let line = line.unwrap_or_default();
    let command = line.split('\0').skip(1).find(|word| !word.starts_with('-'));
    env::var_os("CLIPPY_ARGS").is_some() || matches!(command, Some("check" | "c" | "doc" | "d" | "fix"))
}

/// Watches all that the parts might be made from, and nothing that making them writes.
fn watch_sources(root: &Path, out: &Path) {
    let is_source = |entry: &DirEntry| {
        let others = [".git", "backend", "docs", "node_modules", "target", "tests"];
        !others.iter().any(|name| entry.file_name() == *name) && !out.starts_with(entry.path())
    };
    let entries = WalkDir::new(root).min_depth(1).max_depth(2).into_iter().filter_entry(is_source).flatten();
    // Cargo looks all through a folder, so one that holds node_modules is watched piece by piece.
    entries
        .filter(|entry| entry.depth() == 2 || entry.path().is_file())
        .for_each(|entry| watch(entry.path()));
}

/// `./x` builds with its own Rust, in a folder of its own, so it waits for no lock of the cargo that runs this.
fn make(root: &Path, parts: &Path) {
    // What reaches the registry stays, and so does the share of processors.
    let kept = ["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR", "CARGO_MAKEFLAGS"];
    let dropped = ["CARGO", "RUST", "LD_LIBRARY_PATH", "OUT_DIR"];
    let inherited = env::vars_os().filter(|(name, _)| {
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.to_string_lossy().starts_with(start));
        is_among(&kept) || !is_among(&dropped)
    });
    let mut x = Command::new("bash");
    x.arg(root.join("x")).arg("parts").arg(parts);
    x.env_clear().envs(inherited).env("CARGO_BUILD_BUILD_DIR", parts);
    // Cargo takes a build script's standard output for orders.
    let ended = match x.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => format!("bash does not start: {error}"),
    };
    fail(&format!(
        "Warpschool's web files and runner could not be made ({ended}). The cause is above.\n\
         Making them takes Linux on x86-64, 12 GB of disk, and a way to conda-forge, crates.io and npm.\n\
         Mend the cause and run this again. With `--target-dir FOLDER`, `cargo install` keeps what it has built."
    ));
}

/// Declares the files at or under these paths, each by its path from `base`.
fn table(name: &str, base: &Path, paths: &[&str]) -> String {
    let mut rows = String::new();
    for path in paths {
        let is_litter = |name: &str| name.starts_with('.') || name.ends_with('~');
        let entries = WalkDir::new(base.join(path)).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())).flatten()
        {
            if let (true, Ok(key)) = (entry.path().is_file(), entry.path().strip_prefix(base)) {
                rows += &format!("({key:?}, include_bytes!({:?})),\n", entry.path());
            }
        }
    }
    format!("static {name}: &[(&str, &[u8])] = &[\n{rows}];\n")
}
