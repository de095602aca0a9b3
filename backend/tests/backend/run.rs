//! `warpschool run`. Most of these programs are C, which builds far sooner than CUDA.

use std::fs::{self, File};
use std::path::Path;

use tempfile::TempDir;
use warpschool_api::{FindingKind, Report, Verdict};

use crate::server::warpschool;

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().chain(&[("stdin", "5")]) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The exit code, standard output and standard error.
fn run(folder: &TempDir, arguments: &[&str]) -> (i32, String, String) {
    let mut command = warpschool();
    command.arg("run").args(arguments).current_dir(folder).env_remove("CLICOLOR_FORCE");
    let output = command.stdin(File::open(folder.path().join("stdin")).unwrap()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn report(folder: &TempDir) -> Report {
    serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap()
}

#[test]
fn output_is_the_programs_alone_and_findings_show_their_line() {
    let source = "\u{feff}#include <stdio.h>\r\n__global__ void set(int *p) {\r\n  for (int i = 0; i < 90000; i++) p[threadIdx.x] = 1;\r\n}\r\n\
        int main() { int *p; cudaMalloc(&p, 8); set<<<1, 3>>>(p); cudaFree(p); puts(__FILE__); }\r\n";
    let folder = folder_with(&[("week 1/STRAY.CU", source)]);
    let (code, out, err) = run(&folder, &["week 1/STRAY.CU", "--report", "out.json"]);
    assert_eq!((code, &*out), (1, "STRAY.CU\n"), "{err}");
    assert!(err.contains("week 1/STRAY.CU:3") && err.contains("p[threadIdx.x] = 1;"), "{err}");
    let Report { findings, launches, .. } = report(&folder);
    assert_eq!(
        (findings[0].kind, findings[0].line, launches[0].block),
        (FindingKind::OutOfBounds, Some(3), [3, 1, 1])
    );

    assert_eq!(
        run(&folder, &["week 1/STRAY.CU", "--report", "out.json", "--instruction-budget", "1000"]).0,
        1
    );
    assert_eq!(report(&folder).findings.last().unwrap().kind, FindingKind::EndlessLoop);
}

#[test]
fn headers_their_sources_and_inputs_are_found_and_outputs_replace_nothing() {
    let main = "#include <stdio.h>\n#include \"../common/read.h\"\n\
        int main(int argc, char **argv) {\n  int typed; scanf(\"%d\", &typed);\n\
        printf(\"%d %d %d %d %d\", typed, first(\"table.txt\"), first(argv[1]), first(argv[2]), first(\"../secret\"));\n\
        fputs(\"new\", fopen(\"made\", \"w\")); fputs(\"new\", fopen(\"kept\", \"w\")); }";
    let read = "#include <stdio.h>\n\
        int first(const char *name) { FILE *file = fopen(name, \"r\"); return file ? getc(file) - '0' : -1; }";
    let folder = folder_with(&[
        ("one/main.c", main),
        ("common/read.h", "int first(const char *name);"),
        ("common/read.c", read),
        ("one/table.txt", "6"),
        ("data/a", "7"),
        ("b", "8"),
        ("secret", "9"),
        ("kept", "old"),
    ]);
    let full = folder.path().join("b");
    let (code, out, err) = run(&folder, &["one/main.c", "--", "./data/a", full.to_str().unwrap()]);
    assert_eq!((code, &*out), (0, "5 6 7 8 -1"), "{err}");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([read("made"), read("kept")], ["new", "old"]);
    assert!(err.contains("wrote kept, which exists"), "{err}");

    run(&folder, &["one/main.c", "--output-dir", ".", "--", "b", "b"]);
    assert_eq!(read("kept"), "new");
}

#[test]
fn a_header_at_a_full_path_stays_out_of_reach() {
    let folder = folder_with(&[("secret.h", "the secret")]);
    fs::write(folder.path().join("main.c"), format!("#include {:?}", Path::join(folder.path(), "secret.h")))
        .unwrap();
    let (code, out, err) = run(&folder, &["main.c"]);
    assert!(
        code == 1 && out.is_empty() && err.contains("No such file") && !err.contains("the secret"),
        "{err}"
    );
}

#[test]
fn a_missing_file_is_the_tools_failure_and_still_gives_a_report() {
    let folder = folder_with(&[]);
    let (code, _, err) = run(&folder, &["absent.cu", "--report", "out.json"]);
    assert!(code == 2 && err.contains("cannot read absent.cu"), "{err}");
    assert_eq!(report(&folder).verdict, Verdict::NotJudged);
}
