//! What needs no jail. The backend's tests run references and templates.

mod archives;
mod data;
mod format;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use warpschool_authoring::{Files, template};

fn files_of(id: &str) -> Files {
    template(id).unwrap().files()
}

fn edited(mut files: Files, path: &str, from: &str, to: &str) -> Files {
    let text = str::from_utf8(&files[path]).unwrap();
    assert!(text.contains(from), "{path} has no `{from}`");
    files.insert(path.into(), text.replacen(from, to, 1).into());
    files
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..<_>::default() }
}
