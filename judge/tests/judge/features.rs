//! Comparators, generators, filtered budgets, students' scripts, edits and what is shown.

use warpschool_api::{Report, Verdict};
use warpschool_judge::{Content, Course, Exercise, Files, Selection, prepare};

use crate::{edited, folder, judge, replaced, scripts, text, vector_add, with_file};

const SUM: &str = "c[i] = a[i] + b[i];";
const TOLERANCE: &str = "{ tolerance = 1e-6 }";

fn answer(files: &Files, sum: &str) -> Report {
    judge(files, &replaced(&text(files, "solution.wgsl"), SUM, sum))
}

/// Vector addition with no budgets, pictures or sweeps, and then this.
fn ending_in(more: &str) -> Files {
    let definition = text(&vector_add(), "exercise.toml");
    with_file(
        vector_add(),
        "exercise.toml",
        &[definition.split("[[budgets]]").next().unwrap(), more].concat(),
    )
}

fn compared_by(comparator: &str) -> Files {
    edited(ending_in(""), "exercise.toml", TOLERANCE, comparator)
}

fn refusal(files: &Files) -> String {
    Exercise::load("test", files).unwrap_err().message
}

#[test]
fn a_set_may_come_in_any_order_but_whole() {
    let files = compared_by("\"set\"");
    assert!(answer(&files, "c[params.n - 1 - i] = a[i] + b[i];").passed());
    let doubled = answer(&files, "c[i] = a[max(i, 1) % params.n] + b[max(i, 1) % params.n];");
    assert_eq!(doubled.cases[0].mismatches[0].wrong, 1);
}

#[test]
fn an_absolute_error_does_not_grow_with_the_values() {
    let files = compared_by("{ absolute = 0.5 }");
    assert!(answer(&files, "c[i] = a[i] + b[i] + 0.4;").passed());
    assert_eq!(answer(&files, "c[i] = a[i] + b[i] + 0.6;").verdict, Verdict::Failed);
}

#[test]
fn a_residual_needs_written_results_and_a_small_measure() {
    // As a measure, the reference gives the first sum, which lies between -150 and 250.
    let files = compared_by("{ residual = { measure = \"vector_add\", at_most = 250 } }");
    assert!(answer(&files, "c[i] = 7.0;").passed());
    assert!(answer(&files, "").summary.ends_with("Nothing was written to `c`."));
    let files = edited(files, "exercise.toml", "distinct = [-50, 150]", "constant = 400");
    assert!(answer(&files, SUM).summary.contains("The residual of `c` is"));
}

#[test]
fn a_generator_follows_the_secret_in_hidden_cases_alone() {
    let exercise = Exercise::load("test", &folder("fuzzy-minimals/fuzzy-search")).unwrap();
    let [one, two] = [1, 2]
        .map(|secret| prepare(&exercise, Selection { secret: Some(secret), ..Default::default() }).unwrap());
    let (one, two) = (&one.plan().cases, &two.plan().cases);
    assert_eq!(one[0], two[0]);
    assert_ne!(one.last(), two.last());
    let unknown = edited(vector_add(), "exercise.toml", "distinct = [-50, 150]", "made_by = \"luck\"");
    assert!(refusal(&unknown).starts_with("there is no such generator"));
}

#[test]
fn a_budget_on_one_buffer_holds_under_any_name() {
    let budget = "[[budgets]]\nname = \"Loads of b\"\ncount = \"global_loads\"\nper = \"n\"\nat_most = 1\n\
                  kernel = \"vector_add\"\nbuffer = \"b\"\n";
    let files = ending_in(budget);
    assert_eq!(answer(&files, "c[i] = a[i] + b[i] + 0.0 * a[0];").budgets[0].value, 1.0);
    let greedy = replaced(&text(&files, "solution.wgsl"), SUM, "c[i] = a[i] + y[i] + 0.0 * y[0];");
    let report = judge(&files, &replaced(&greedy, "read> b:", "read> y:"));
    assert_eq!((report.verdict, report.budgets[0].value), (Verdict::Failed, 2.0));
    assert!(refusal(&ending_in(&budget.replace("\"b\"", "\"n\""))).starts_with("no counted kernel has"));
}

#[test]
fn a_students_script_runs_from_their_source_and_its_errors_are_theirs() {
    let mut files =
        edited(scripts::scripted(""), "exercise.toml", "order =", "script = \"student\"\norder =");
    files.remove("host.rhai");
    let run = |comment: &str| judge(&files, &format!("\n{comment}\n{}", text(&files, "solution.wgsl")));
    let launch = "launch(\"vector_add\", ceil_div(n, 256), 256, [a, b, c, n]);";
    assert!(run(&format!("/* Host script\r\n{launch}\r\n*/")).passed());

    let report = run("/* HOST SCRIPT\nzero(c);\nwrite(c, 0, 1);\n*/");
    assert_eq!((report.verdict, report.diagnostics[0].span.unwrap().line), (Verdict::CompileError, 4));
    assert!(report.summary.contains("results must come from kernels"), "{}", report.summary);
    assert!(run("").summary.contains("the code has no such comment"));
    assert_eq!(run("/* HOST SCRIPT loop {} */").verdict, Verdict::CompileError);
}

#[test]
fn an_edit_must_find_its_text_once() {
    let edits =
        "version = 1\n[[answers]]\nname = \"x\"\nfails_with = \"race\"\nwhy = \"\"\nwgsl = [[\"[i]\", \"\"]]";
    let error =
        Content::load("lesson", "test", with_file(vector_add(), "wrong/edits.toml", edits)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "wrong/edits.toml:6: this text stands 3 times in the WGSL solution, not once"
    );
}

#[test]
fn what_is_shown_must_fit_the_buffers_and_parameters() {
    let picture = |keys: &str| format!("[[pictures]]\ntitle = \"t\"\nvalues = \"c\"\n{keys}\n");
    let line = picture("kind = \"line\"");
    for (keys, expected) in [
        (picture("kind = \"heat-map\""), "`c` has the shape [1024]; the picture needs [rows, columns]"),
        (picture("kind = \"line\"\nx = \"z\""), "no buffer is named `z`"),
        (picture("kind = \"line\"\ncolour = \"a\""), "this kind of picture has no use for this key"),
        (format!("{line}[application]\nset = {{ m = 1 }}"), "`m` is not under [parameters]"),
        (
            format!("{line}[application]\non_gpu = {{ n = 100_000_000 }}"),
            "with this case the buffers hold more",
        ),
        ("[[sweeps]]\nparameter = \"n\"\nlabel = \"n\"\nvalues = [1, 2.5]".into(), "`n` is a whole number"),
    ] {
        let refusal = refusal(&ending_in(&keys));
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[test]
fn a_chapter_shows_its_reference_without_the_tests() {
    let course = Course::load(&folder("")).unwrap().with_references(&folder("../kernels/src")).unwrap();
    let reference = &course.chapter("daisyworld").unwrap().references[0].text;
    assert!(reference.contains("fn net_growth") && !reference.contains("#[test]"));
}
