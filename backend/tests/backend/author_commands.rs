//! `warpschool new`, `pack`, `unpack` and `check`, on an author's folders.

use std::fs;
use std::path::Path;

use warpschool_authoring::TEMPLATES;
use warpschool_judge::read_folder;

use crate::cli::run;
use crate::server::warpschool;

/// Gives all that the command printed.
fn expect(code: i32, folder: &Path, command: &str) -> String {
    let ran = run(warpschool().args(command.split(' ')).current_dir(folder));
    assert_eq!(ran.code, code, "{command}: {}{}", ran.out, ran.err);
    ran.out + ran.err.as_str()
}

#[test]
fn every_template_passes_validation() {
    let folder = tempfile::tempdir().unwrap();
    for template in TEMPLATES {
        expect(0, folder.path(), &format!("new {0} --template {0}", template.id));
    }
    assert!(expect(0, folder.path(), "validate .").ends_with("5 passed, 0 failed\n"));
    expect(0, folder.path(), "check kernel kernel/solution.wgsl");
    expect(1, folder.path(), "check find-the-bug find-the-bug/starter.wgsl");
}

#[test]
fn suggestions_replace_the_file_and_never_empty_it() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, path) = (scratch.path(), scratch.path().join("mine/exercise.toml"));
    expect(0, folder, "new mine --template data-file");
    fs::hard_link(&path, folder.join("old")).unwrap();
    let permissions = path.metadata().unwrap().permissions();
    expect(0, folder, "suggest mine --write");
    let has_budgets = |path: &Path| fs::read_to_string(path).unwrap().contains("[[budgets]]");
    assert!(has_budgets(&path) && !has_budgets(&folder.join("old")));
    assert_eq!(path.metadata().unwrap().permissions(), permissions);
}

#[test]
fn a_fork_travels_as_a_zip_and_overwrites_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    assert!(expect(2, folder, "new mine --from vectr-add").contains("did you mean `vector-add`?"));
    expect(0, folder, "new mine --from saxpy-guard");
    for command in ["validate", "suggest", "pack"] {
        let said = expect(2, folder, &format!("{command} mine/exercise.toml"));
        assert!(said.contains("is a file; name the exercise's folder"), "{said}");
    }
    expect(0, folder, "pack mine");
    expect(0, folder, "unpack mine.zip copy");
    assert_eq!(read_folder(&folder.join("copy")).unwrap(), read_folder(&folder.join("mine")).unwrap());

    fs::write(folder.join("bad.zip"), "no zip").unwrap();
    let before = read_folder(folder).unwrap();
    assert!(expect(2, folder, "unpack mine.zip").contains("mine exists"));
    assert!(expect(2, folder, "new mine").contains("mine exists"));
    assert!(expect(1, folder, "unpack bad.zip").contains("no ordinary zip file"));
    assert_eq!((read_folder(folder).unwrap(), fs::read_dir(folder).unwrap().count()), (before, 4));
}
