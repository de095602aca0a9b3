//! Exercises with an author's own reference, data and relative budgets, on the server and as a tab gets them.

use std::path::Path;
use std::sync::LazyLock;

use warpschool_api::{DeviceChoice, Language, Report, Verdict};
use warpschool_authoring::judging::{self, Answer, JudgingError};
use warpschool_authoring::{Content, Files, LoadError, template};
use warpschool_judge::{Code, Exercise, Selection, SimulatorDevice, compare, execute, pictures, prepare};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::toolchain::Toolchain;

use crate::answers::changed;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| {
    let runner = Path::new(env!("CARGO_BIN_EXE_warpschool")).with_file_name("warpschool-runner");
    Sandbox::new(Toolchain::find(), &std::fs::read(runner).unwrap()).unwrap()
});

/// A template with these edits, in WGSL alone, which needs no compiler.
fn files(id: &str, edits: &[(&str, &str, &str)]) -> Files {
    let mut files = template(id).unwrap().files();
    files.retain(|path, _| !path.ends_with(".cu") && !path.ends_with(".cl") && !path.starts_with("wrong/"));
    for &(path, from, to) in edits {
        files.insert(path.into(), changed(str::from_utf8(&files[path]).unwrap(), from, to).into());
    }
    files
}

fn with_reference(mut files: Files, source: &str) -> Files {
    files.insert("reference.cpp".into(), source.into());
    files
}

fn load(files: &Files) -> Result<Content, LoadError> {
    warpschool_authoring::load(&SANDBOX, "lesson", "test", files, &Cancel::default())
}

fn solution(content: &Content) -> &str {
    content.solution(Language::Wgsl).unwrap()
}

fn grade(content: &Content, source: &str) -> Result<Report, JudgingError> {
    let answer = Answer { language: Language::Wgsl, source, device: DeviceChoice::Simulator, compiled: None };
    let selection = Selection { secret: Some(77), ..Selection::default() };
    judging::judge(&SANDBOX, content, answer, selection, &Cancel::default())
}

/// As the worker does, from the view alone. Also tells whether there are pictures.
fn run_in_tab(content: &Content, source: &str) -> (Report, bool) {
    let exercise = Exercise::from_definition("test", &content.view().definition).unwrap();
    let prepared =
        prepare(&exercise, Selection { large: true, ..Selection::default() }).unwrap().with_pictures();
    let execution =
        pollster::block_on(execute(prepared.plan(), &mut SimulatorDevice::new(Code::Wgsl(source.into()))));
    (compare(&prepared, Language::Wgsl, &execution), !pictures(&prepared, &execution, 1 << 20).is_empty())
}

fn failed_checks(files: &Files) -> Vec<String> {
    let checks = warpschool_authoring::validate(&SANDBOX, &load(files).unwrap(), &Cancel::default()).unwrap();
    checks.into_iter().filter(|check| check.problem.is_some()).map(|check| check.name).collect()
}

#[test]
fn a_tab_judges_the_visible_cases_as_the_server_does() {
    let large =
        ("exercise.toml", "cases = [", "cases = [{ name = 'big', set = { n = 9_000_000 }, large = true },");
    for (id, edits) in
        [("kernel", &[large][..]), ("reduction", &[]), ("find-the-bug", &[]), ("data-file", &[])]
    {
        let content = load(&files(id, edits)).unwrap();
        for (source, passes) in
            [(solution(&content), true), (&content.view().starters[&Language::Wgsl], false)]
        {
            let ((tab, is_drawn), mut server) =
                (run_in_tab(&content, source), grade(&content, source).unwrap());
            assert_eq!((tab.passed(), server.passed()), (passes, passes), "{id}: {}", tab.summary);
            assert_eq!(is_drawn, content.view().has_pictures);
            assert!(server.cases.pop().unwrap().hidden);
            assert_eq!((tab.cases, tab.budgets), (server.cases, server.budgets));
        }
    }
}

#[test]
fn the_view_does_not_change_with_anything_secret() {
    let view = |edits| load(&files("data-file", edits)).unwrap().view().clone();
    let secrets = [
        ("data/autumn.csv", "2025-10-02,", "2025-10-02,9"),
        (
            "exercise.toml",
            "name = \"autumn\", set = { days = 45",
            "name = \"fall\", set = { radius = 2, days = 45",
        ),
        ("reference.cpp", "double sum", "/* Other words. */ double sum"),
        ("solution.wgsl", "var sum = 0.0", "var sum = 0.00"),
    ];
    assert_eq!(view(&secrets), view(&[]));
}

#[test]
fn a_relative_budget_holds_an_answer_to_the_solution() {
    let content = load(&files("reduction", &[])).unwrap();
    let wasteful = changed(solution(&content), "if (t < stride) {", "if (t < stride && values[0] < 1e30) {");
    let (budget, own) = (
        &run_in_tab(&content, &wasteful).0.budgets[0],
        &run_in_tab(&content, solution(&content)).0.budgets[0],
    );
    assert!(!budget.met && own.met);
    assert_eq!(own.at_most, Some(2.0 * own.value));
}

#[test]
fn a_faulty_reference_is_named_at_its_line() {
    let with_loop = |body: &str| {
        format!(
            "void reference(const float* x, double* lengths, int n) {{\nfor (int i = 0; i < n; i++) {{\n{body}\n}}\n}}"
        )
    };
    let vector = "#include <vector>\nvoid reference(std::vector<float>& lengths) { lengths.push_back(1); }";
    let heading = |arguments: &str| format!("void reference({arguments}) {{}}");
    for (source, line, cause) in [
        (with_loop("lengths[i] = y[i];"), 3, "'y' was not declared"),
        (with_loop("double f(); lengths[i] = f();"), 3, "`f()` is declared, but never defined"),
        (with_loop("lengths[i] = x[i + 1];"), 3, "uses `x[1024]`, but `x` has 1024 elements"),
        (with_loop("lengths[i] = x[i - 1];"), 3, "uses `x[-1]`"),
        (with_loop("lengths[i] = n / (n - 1024);"), 3, "an arithmetic fault"),
        (with_loop("__builtin_puts(\"oh no\"); throw 1;"), 3, "terminate called"),
        (with_loop("int* p = nullptr; *p = 1;"), 3, "a segmentation fault"),
        (with_loop("for (;;) {}"), 3, "limit of 5 s of processor time"),
        (with_loop("if (i < 1000) lengths[i] = 1;"), 1, "never writes `lengths[1000]`"),
        (with_loop("lengths[i] += x[i];"), 1, "uses `lengths[0]` before it is set"),
        (with_loop("__builtin_exit(0);"), 1, "exited with code 0"),
        (vector.into(), 2, "leaves 1025 elements in `lengths`, not 1024"),
        (heading("float* lenghts"), 1, "did you mean `lengths`?"),
        (heading("const float* lengths"), 1, "must give `lengths`"),
        ("#include <vector>\nstd::vector<float> reference() { return {}; }".into(), 2, "must give `lengths`"),
        (heading("char* lengths"), 1, "cannot take `char * lengths`"),
    ] {
        let problem = load(&with_reference(files("kernel", &[]), &source)).unwrap_err().to_string();
        assert!(
            problem.starts_with(&format!("reference.cpp:{line}: ")) && problem.contains(cause),
            "{problem}"
        );
    }
    for (body, cause) in [
        ("lengths[i] = __builtin_sqrt(-1.0 - i);", "the reference gives NaN for `lengths[0]`"),
        ("lengths[i] = __builtin_ia32_rdtsc();", "two runs of `reference` give different values"),
    ] {
        let problem = load(&with_reference(files("kernel", &[]), &with_loop(body))).unwrap_err().to_string();
        assert!(problem.starts_with("exercise.toml:6: ") && problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_generator_that_is_seeded_by_the_clock_is_refused() {
    let edits = [
        ("reference.c", "srand(seed)", "srand(time(NULL))"),
        ("reference.c", "<stdlib.h>", "<stdlib.h>\n#include <time.h>"),
    ];
    let problem = load(&files("find-the-bug", &edits)).unwrap_err().to_string();
    assert!(problem.contains("two runs of `cast_votes` give different values"), "{problem}");
}

#[test]
fn a_parameter_named_seed_does_not_hide_a_generators_own() {
    let content =
        load(&files("find-the-bug", &[("exercise.toml", "n = 1000", "n = 1000\nseed = 7")])).unwrap();
    let hidden = |secret| {
        let prepared =
            prepare(content.exercise(), Selection { secret: Some(secret), ..Selection::default() }).unwrap();
        prepared.plan().cases[2].clone()
    };
    assert!(hidden(1) == hidden(1) && hidden(1) != hidden(2));
}

#[test]
fn a_failure_in_a_hidden_case_tells_a_student_nothing() {
    let tell =
        ("reference.cpp", "    for", "if (n == 769) { __builtin_puts(\"secret\"); __builtin_abort(); } for");
    let files = files("kernel", &[tell]);
    let content = load(&files).unwrap();
    let error = grade(&content, solution(&content)).unwrap_err().to_string();
    assert!(error.ends_with("the case \"another length\" cannot be prepared"), "{error}");
    assert_eq!(failed_checks(&files), ["the reference gives every result"]);
}

#[test]
fn visible_cases_too_large_for_a_tab_are_refused() {
    let problem = load(&files("kernel", &[("exercise.toml", "n = 1024", "n = 600_000")])).unwrap_err();
    assert!(
        problem.to_string().contains("come to 4.6 MiB, and a student's tab is sent at most 4 MiB"),
        "{problem}"
    );
}

#[test]
fn a_residual_is_measured_on_the_server_alone() {
    let measure = "double misfit(const double* x, const double* y, const float* student_lengths) {
        return std::fabs(std::hypot(x[0], y[0]) - student_lengths[0]); }\nint main() {}\nvoid reference";
    let compare = ("exercise.toml", "tolerance = 1e-5", "residual = { measure = 'misfit', at_most = 1e-3 }");
    let content = load(&files("kernel", &[compare, ("reference.cpp", "void reference", measure)])).unwrap();
    assert!(grade(&content, solution(&content)).unwrap().passed());
    let wrong = grade(&content, &changed(solution(&content), "sqrt", "1 + sqrt")).unwrap();
    assert!(wrong.summary.contains("The residual of `lengths` is 1.000e0"), "{}", wrong.summary);
    assert_eq!(run_in_tab(&content, solution(&content)).0.verdict, Verdict::NotJudged);
}

#[test]
fn an_answer_that_ignores_its_inputs_is_refused() {
    let blind = [("reference.cpp", "y[i] * y[i]", "1"), ("solution.wgsl", "y[i] * y[i]", "1")];
    assert_eq!(failed_checks(&files("kernel", &blind)), ["the answer depends on `y`"]);
    let blind =
        [("reference.cpp", "temperature[day]", "day"), ("solution.wgsl", "temperature[day]", "f32(day)")];
    assert_eq!(failed_checks(&files("data-file", &blind)), ["the answer depends on `temperature`"]);
    let constant = ("exercise.toml", "uniform = [-10, 10]", "constant = 3");
    assert_eq!(failed_checks(&files("kernel", &[constant, constant])), ["the answer depends on the case"]);
}

#[test]
fn suggestions_keep_comments_and_pass_validation() {
    let mut files = files("kernel", &[("exercise.toml", "1e-5 } }", "1e-12 } } # Mine.")]);
    assert_eq!(failed_checks(&files), ["the WGSL solution passes"]);
    let suggest = |files: &Files| {
        warpschool_authoring::suggest(&SANDBOX, &load(files).unwrap(), files, &Cancel::default())
    };
    let suggested = suggest(&files).unwrap();
    assert!(suggested.text.contains("{ tolerance = 1e-6 } } # Mine.\n"), "{}", suggested.text);
    assert!(suggested.text.contains("count = \"global_load_sectors\"\nat_most = \"1.25 * solution\""));
    files.insert(suggested.file, suggested.text.into());
    assert_eq!(failed_checks(&files), [""; 0]);
    assert_eq!(suggest(&files).unwrap().changes, [""; 0]);
}
