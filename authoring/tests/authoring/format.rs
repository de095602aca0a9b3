//! `exercise.toml` and the texts beside it, as an instructor writes them.

use std::path::Path;

use warpschool_authoring::{Files, fork, markdown, read, schema};
use warpschool_judge::read_folder;

use crate::{edited, files_of, utf16};

fn problem(files: &Files) -> String {
    read("lesson", "test", files).unwrap_err().to_string()
}

#[test]
fn the_committed_schema_is_current() {
    let committed = include_str!("../../../docs/exercise.schema.json");
    assert!(committed == schema(), "run `./x schema > docs/exercise.schema.json`");
    assert!(committed.contains("\"find-the-bug\"") && committed.contains("The name that students see."));
}

#[test]
fn a_fault_is_named_at_its_line_with_its_mend() {
    let sweep = "[[sweeps]]\nparameter = \"n\"\nlabel = \"\"\nvalues = [1, 2]\n[parameters]";
    let long = format!("\"n{}\"]", " + 0".repeat(200));
    for (from, to, line, mend) in [
        ("title", "Title", 0, "unknown field `Title`; did you mean `title`?"),
        ("\"The length of a vector\"", "\" \"", 0, "the title is empty"),
        ("version", "Version", 0, "begin the file with `version = 1`; keys are in small letters"),
        ("\"easy\"", "\"Easy\"", 0, "did you mean `easy`?"),
        ("\"easy\"", "“easy”", 0, "curly quotes"),
        ("[-10", "[–10", 0, "a long dash"),
        ("The last block", "$\\sqrt{x}$", 0, "goes between single quotes"),
        ("tolerance", "tolerence", 0, "did you mean `tolerance`?"),
        ("{ tolerance = 1e-5 }", "1e-5", 0, "as in `{ tolerance = 1e-5 }`"),
        ("{ tolerance = 1e-5 }", "\"tolerance\"", 0, "as in `{ tolerance = 1e-5 }`"),
        ("block = [256]", "block = 256", 0, "put it in square brackets"),
        ("[[kernels]]", "[kernels]", 0, "double a heading's brackets"),
        ("n = 1024", "n = 1.5f", 0, "write a float as `0.5`"),
        ("n = 1024", "n = 1024 // elements", 0, "a comment starts with `#`"),
        ("{ n = 257 }", "{ N = 257 }", 0, "did you mean `n`?"),
        ("[\"n\"]", "[\"nn\"]", 0, "nothing is named `nn`; did you mean `n`?"),
        ("\"n\"]", &long, 0, "at most 400 characters"),
        ("float* lengths", "float* lenghts", 0, "did you mean `lengths`?"),
        ("= \"reference\"", "= \"refrence\"", 0, "did you mean `reference`?"),
        ("= \"reference\"", "= \"vector_add\"", 0, "defines `reference`, but no `vector_add`"),
        ("n = 1024", "forbid = [\"leak\"]\nn = 1024", 0, "move it above the first [table]"),
        ("{ uniform = [-10, 10] }", "{ file = \"x.csv\" }", 0, "the folder has no file `x.csv`"),
        ("[parameters]", sweep, 1, "your reference file never leaves the server. Remove [[sweeps]]"),
    ] {
        let original = String::from_utf8(files_of("kernel")["exercise.toml"].clone()).unwrap();
        let line = 1 + line + original[..original.find(from).unwrap()].matches('\n').count();
        let problem = problem(&edited(files_of("kernel"), "exercise.toml", from, to));
        assert!(
            problem.starts_with(&format!("exercise.toml:{line}: ")) && problem.contains(mend),
            "{problem}"
        );
    }
}

#[test]
fn an_application_cannot_use_an_own_generator() {
    let files =
        edited(files_of("find-the-bug"), "exercise.toml", "[[pictures]]", "[application]\n[[pictures]]");
    assert!(problem(&files).contains("the application would run `cast_votes` in the student's tab"));
}

#[test]
fn files_saved_on_windows_give_the_same_view() {
    let files = files_of("data-file");
    let saved = |(path, bytes): (&String, &Vec<u8>)| {
        (path.to_uppercase(), utf16(&str::from_utf8(bytes).unwrap().replace('\n', "\r\n")))
    };
    let [plain, windows] =
        [files.clone(), files.iter().map(saved).collect()].map(|it| read("a", "b", &it).unwrap());
    assert_eq!(plain.view(), windows.view());
}

#[test]
fn every_built_in_exercise_forks() {
    let lessons = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lessons");
    let folders = lessons.read_dir().unwrap().flat_map(|lesson| lesson.unwrap().path().read_dir().unwrap());
    for folder in folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let content = read("mine", "fork", &fork(read_folder(&folder).unwrap()));
        assert_eq!(content.map(|it| it.entry().prerequisites.len()), Ok(0), "{}", folder.display());
    }
}

#[test]
fn a_photograph_is_no_figure() {
    let mut files = files_of("kernel");
    files.insert("README.md".into(), "![A](a.jpg)".into());
    files.insert("a.jpg".into(), vec![0xff, 0xd8, 0xff]);
    assert_eq!(problem(&files), "README.md:1: the folder has no SVG file `a.jpg`");
}

#[test]
fn a_figure_can_neither_cover_the_page_nor_swell_it() {
    let with_figure = |svg: &str, times: usize| {
        let mut files = files_of("kernel");
        files.insert("README.md".into(), "![A](a.svg)\n\n".repeat(times).into());
        files.insert("a.svg".into(), svg.into());
        read("lesson", "test", &files).map(|it| it.view().statement_html.clone()).map_err(|it| it.message)
    };
    assert!(with_figure("<svg style='position:fixed'/>", 1).unwrap_err().contains("may set only colours"));
    let html = with_figure("<svg class='dialog' id='run' style='fill: red'/>", 1).unwrap();
    assert!(html.starts_with("<figure><svg style=\"fill: red\">"), "{html}");
    let large = format!("<svg><text>{}</text></svg>", "a".repeat(100_000));
    assert!(with_figure(&large, 10_000).unwrap_err().contains("at most 1 MiB"));
    assert_eq!(markdown("<script>1</script>").unwrap(), "&lt;script&gt;1&lt;/script&gt;");
}
