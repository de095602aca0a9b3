use std::io::{Cursor, Write};

use proptest::prelude::*;
use warpschool_authoring::{MAX_FILES, TEMPLATES, check_files, export_zip, import_zip};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{files_of, seeded};

fn zip_of<'a>(entries: impl IntoIterator<Item = (String, &'a [u8])>) -> ZipWriter<Cursor<Vec<u8>>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip
}

fn with(names: &[&str], bytes: &[u8]) -> Vec<u8> {
    let entries = names.iter().map(|&name| (name.into(), bytes));
    zip_of(entries.chain([("exercise.toml".into(), &b""[..])])).finish().unwrap().into_inner()
}

fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    while let Some(place) = bytes.windows(from.len()).position(|window| window == from) {
        bytes[place..][..to.len()].copy_from_slice(to);
    }
    bytes
}

#[test]
fn an_export_imports_as_the_same_files() {
    for template in TEMPLATES {
        let imported = import_zip(&export_zip(template.id, &template.files()).unwrap()).unwrap();
        assert_eq!((imported.id.as_deref(), imported.files), (Some(template.id), template.files()));
    }
}

#[test]
fn zips_from_finder_and_explorer_import() {
    let files = files_of("kernel");
    let litter =
        ["__MACOSX/My Blur/._exercise.toml", "My Blur/.DS_Store", "My Blur/wrong/", "My Blur/Thumbs.db"];
    for (folder, slash, id) in
        [("My Blur/", "/", Some("my-blur")), ("a\\b\\", "\\", Some("b")), ("./", "/", None)]
    {
        let own =
            files.iter().map(|(path, bytes)| (format!("{folder}{}", path.replace('/', slash)), &bytes[..]));
        let zip = zip_of(own.chain(litter.map(|name| (name.into(), &b""[..])))).finish().unwrap();
        let imported = import_zip(zip.get_ref()).unwrap();
        assert_eq!((imported.id.as_deref(), &imported.files), (id, &files));
    }
}

#[test]
fn a_bad_zip_is_refused_with_its_cause() {
    let mut linked = zip_of([("exercise.toml".into(), &b""[..])]);
    linked.add_symlink("README.md", "../outside", SimpleFileOptions::default()).unwrap();
    let many: Vec<_> = (0..MAX_FILES).map(|index| format!("{index}.md")).collect();
    let understated = patched(with(&["a.md"], &[0; 70_001]), &70_001_u32.to_le_bytes(), &7_u32.to_le_bytes());
    for (zip, cause) in [
        (with(&["../a.md"], b""), "leads out"),
        (with(&["wrong\\..\\..\\a.md"], b""), "leads out"),
        (with(&["/tmp/a.md"], b""), "leads out"),
        (with(&["C:/a.md"], b""), "none of"),
        (linked.finish().unwrap().into_inner(), "this is a link"),
        (with(&["a.npy"], &vec![0; 9 << 20]), "larger than 8 MiB"),
        (with(&["a", "b", "c"], &vec![0; 6 << 20]), "more than 16 MiB"),
        (understated, "damaged"),
        (with(&many.iter().map(String::as_str).collect::<Vec<_>>(), b""), "may have 200"),
        (patched(with(&["one.md", "two.md"], b""), b"two.md", b"one.md"), "two files of one name"),
        (with(&["a.md", "A.md"], b""), "but for letter case"),
        (with(&["a", "a/b"], b""), "the name of this one's folder"),
        (with(&["other/exercise.toml"], b""), "holds 2 exercises"),
        (patched(with(&[], b""), b"exercise", b"homework"), "no exercise.toml"),
        (b"version = 1".into(), "no ordinary zip"),
    ] {
        let problem = import_zip(&zip).unwrap_err();
        assert!(problem.message.contains(cause), "{cause}: {problem}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_zip_is_refused_or_gives_sound_files(place: prop::sample::Index, byte: u8) {
        let mut zip = with(&["wrong/a.cu", "b.md"], b"text");
        *place.get_mut(&mut zip) = byte;
        match import_zip(&zip) {
            Ok(imported) => prop_assert!(check_files(&imported.files).is_ok()),
            Err(problem) => prop_assert!(!problem.is_unavailable()),
        }
    }
}
