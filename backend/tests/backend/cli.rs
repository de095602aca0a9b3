use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use warpschool_api::{DeviceKind, Report, Verdict};

use crate::answers::{CUDA, WGSL, changed};
use crate::server::warpschool;

const VECTOR_ADD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../lessons/foundations/vector-add");

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn check(name: &str, contents: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    run(warpschool().args(["check", "vector-add", name]).args(flags).current_dir(&folder))
}

fn copy(from: &str, to: &Path) {
    assert!(Command::new("cp").args(["-r", from]).arg(to).status().unwrap().success());
}

#[test]
fn lists_exercises() {
    let listed: Vec<Value> =
        serde_json::from_str(&run(warpschool().args(["exercises", "--json"])).out).unwrap();
    let entry = listed.iter().find(|entry| entry["id"] == "vector-add").unwrap();
    assert_eq!(entry["lesson"], "foundations");
    assert!(
        ["cuda", "opencl", "wgsl"]
            .iter()
            .all(|language| entry["languages"].as_array().unwrap().contains(&json!(language)))
    );
    assert!(run(warpschool().arg("exercises")).out.contains("\n  vector-add "));
}

#[test]
fn a_right_answer_passes_however_it_was_saved() {
    for (name, source) in [("answer.cu", CUDA), ("ANSWER.WGSL", WGSL)] {
        let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = [b"// caf\xe9\n", source.as_bytes()].concat();
        for contents in [source.into(), windows.into_bytes(), utf16, latin1] {
            let ran = check(name, contents, &[]);
            assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
            assert!(ran.out.lines().last().unwrap().starts_with("Passed."));
        }
    }
}

#[test]
fn the_report_has_the_promised_fields() {
    let ran = check("a.cu", changed(CUDA, "if (i < n) c[i]", "if (i < n) c[i + 1]"), &["--json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    let (finding, launch) = (&report["findings"][0], &report["launches"][0]);
    assert_eq!((ran.code, &report["version"]), (1, &json!(1)));
    assert_eq!(
        [&finding["kind"], &finding["severity"], &finding["line"], &finding["file"]],
        [&json!("out-of-bounds"), &json!("error"), &json!(3), &json!("a.cu")]
    );
    assert_eq!(launch["kernel"], "vector_add");
    assert!(launch["grid"].is_array() && launch["counters"]["global_load_sectors"].is_u64());
}

#[test]
fn a_compile_error_comes_with_an_excerpt() {
    let ran = check("a.cu", changed(CUDA, "a[i]", "alpha[i]"), &[]);
    let expected = r#"error: identifier "alpha" is undefined
 --> a.cu:3:21
  |
3 |   if (i < n) c[i] = alpha[i] + b[i];
  |                     ^^^^^

Failed. The code does not compile.
"#;
    assert_eq!((ran.code, &*ran.out), (1, expected));
}

#[test]
fn a_finding_comes_with_an_excerpt() {
    let ran = check("a.cu", changed(CUDA, "if (i < n) ", ""), &[]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.out.starts_with("error[out-of-bounds]: ") && ran.out.contains("3 |   c[i] = a[i] + b[i];"),
        "{}",
        ran.out
    );
}

#[test]
fn a_source_of_ten_megabytes_is_refused() {
    for name in ["a.cu", "a.wgsl"] {
        let ran = check(name, " ".repeat(10 << 20), &[]);
        assert!(ran.code == 1 && ran.out.contains("the limit is 256 KB"), "{}", ran.out);
    }
}

#[test]
fn what_the_tool_cannot_do_exits_with_two() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = listener.local_addr().unwrap().to_string();
    let solution = format!("{VECTOR_ADD}/solution.cu");
    for (arguments, words) in [
        (["check", "absent", &solution].as_slice(), "`warpschool exercises` lists the ids"),
        (&["check", "vector-add", "absent.cu"], "cannot read absent.cu"),
        (&["check", "vector-add", "answer.txt"], "must end in .cu, .cl or .wgsl"),
        (&["validate", "absent"], "cannot read the folder absent"),
        (&["validate", "migrations"], "no folder holds an exercise.toml"),
        (&["serve", "--listen", "8080"], "it must be HOST:PORT"),
        (&["serve", "--listen", &taken], &format!("cannot listen on {taken}")),
    ] {
        let ran = run(warpschool().args(arguments));
        assert!(ran.code == 2 && ran.err.contains(words), "{arguments:?}: {}", ran.err);
    }
    let ran = run(warpschool()
        .args(["check", "--json", "vector-add", &solution])
        .env("WARPSCHOOL_TOOLCHAIN", "/absent"));
    assert_eq!(
        (ran.code, serde_json::from_str::<Report>(&ran.out).unwrap().verdict),
        (2, Verdict::NotJudged)
    );
}

#[test]
fn hardware_times_a_right_answer_or_is_said_to_be_missing() {
    for (name, source) in [("a.cu", CUDA), ("a.wgsl", WGSL)] {
        let ran = check(name, source, &["--json", "--device", "gpu"]);
        if ran.err.contains("There is no GPU for") {
            assert_eq!(ran.code, 2);
            eprintln!("skipped: {}", ran.err);
            continue;
        }
        let report: Report = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(ran.code, 0, "{}", report.summary);
        assert_ne!(report.device.unwrap().kind, DeviceKind::Simulator);
        assert!(report.cases.iter().all(|case| case.time.is_some()));
    }
}

#[test]
fn validates_a_folder_and_names_what_is_wrong_with_it() {
    let tree = tempfile::tempdir().unwrap();
    let folder = tree.path().join("my-sum");
    copy(VECTOR_ADD, &folder);
    let validate = |path: &Path| run(warpschool().arg("validate").arg(path));
    let ran = validate(&folder);
    assert!(ran.code == 0 && ran.out.starts_with("ok     my-sum ("), "{}{}", ran.out, ran.err);
    assert_eq!(run(warpschool().arg("check").arg(&folder).arg(folder.join("solution.wgsl"))).code, 0);

    fs::remove_file(folder.join("wrong/edits.toml")).unwrap();
    fs::write(folder.join("solution.wgsl"), changed(WGSL, "a[i] + b[i]", "a[i] * b[i]")).unwrap();
    let ran = validate(tree.path());
    assert!(ran.code == 1 && ran.out.contains("expected that the WGSL solution passes"), "{}", ran.out);

    fs::write(folder.join("exercise.toml"), "version = 1\ntitle = \n").unwrap();
    let ran = validate(tree.path());
    assert!(ran.code == 1 && ran.out.contains("my-sum/exercise.toml:2"), "{}", ran.out);
}

#[test]
fn the_binary_works_when_copied_alone() {
    let elsewhere = tempfile::tempdir().unwrap();
    copy(env!("CARGO_BIN_EXE_warpschool"), elsewhere.path());
    fs::write(elsewhere.path().join("a.cu"), CUDA).unwrap();
    let mut copied = Command::new(elsewhere.path().join("warpschool"));
    assert_eq!(
        run(copied.args(["check", "vector-add", "a.cu"]).env_remove("PATH").current_dir(&elsewhere)).code,
        0
    );
}
