//! Exercise folders: their text, their starters, and what the public may see.

use warpschool_api::Language;
use warpschool_judge::{Content, Course, Exercise, ExerciseError, Files, Selection, prepare};

use crate::{edited, folder, vector_add, with_file};

fn load(files: Files) -> Result<Content, ExerciseError> {
    Content::load("lesson", "test", files)
}

fn html(markdown: &str) -> Result<String, ExerciseError> {
    load(with_file(vector_add(), "README.md", markdown)).map(|content| content.view().statement_html.clone())
}

#[test]
fn every_built_in_exercise_is_complete() {
    let course = Course::load(&folder("")).unwrap();
    let ids: Vec<_> = course.catalogue().exercises().map(|entry| entry.id.as_str()).collect();
    assert_eq!(ids[..3], ["vector-add", "saxpy-guard", "bug-off-by-one"]);
    for chapter in course.lessons().iter().map(|lesson| &lesson.chapter) {
        assert!(chapter.text_html.contains("<figure><svg"), "{}", chapter.entry.id);
    }
    for view in course.iter().map(Content::view) {
        let is_foundation = view.entry.lesson == "foundations";
        assert!(view.statement_html.contains("<figure><svg") || !is_foundation, "{}", view.entry.id);
        assert!(view.hints_html.len() >= 3 && view.explanation_html.is_some(), "{}", view.entry.id);
    }
}

#[test]
fn the_public_definition_gives_the_visible_cases_and_no_other() {
    for content in Course::load(&folder("")).unwrap().iter() {
        let definition = &content.view().definition;
        assert!(!definition["exercise.toml"].contains("hidden ="));
        let public = Exercise::from_definition("test", definition).unwrap();
        let with_secret = prepare(&public, Selection { secret: Some(1), ..Selection::default() }).unwrap();
        assert_eq!(with_secret.plan(), prepare(content.exercise(), Selection::default()).unwrap().plan());
    }
}

#[test]
fn a_starter_is_the_solution_with_its_regions_cut_out() {
    let source = "void f() {\r\n  // BEGIN SOLUTION: Add.\r\n  a + b;\r\n  // END SOLUTION\r\n}\r\n";
    let content = load(with_file(vector_add(), "solution.cu", source)).unwrap();
    assert_eq!(content.view().starters[&Language::Cuda], "void f() {\n  // Add.\n}\n");
    assert_eq!(content.solution(Language::Cuda), Some("void f() {\n  a + b;\n}\n"));
}

#[test]
fn a_solution_is_never_handed_out_for_want_of_markers() {
    for (source, expected) in [
        ("void f() {}\n", "solution.cu: mark a region"),
        ("\n// BEGIN SOLUTION\n", "solution.cu:2: this region has no `// END SOLUTION`"),
        ("// END SOLUTION\n", "solution.cu:1: no `// BEGIN SOLUTION` comes before this"),
        ("// BEGIN SOLUTION\n// END SOLUTION\n//BEGIN SOLUTION\n", "solution.cu:3: write exactly"),
        ("a; /* Begin solution */\n", "solution.cu:1: write exactly `// BEGIN SOLUTION`"),
    ] {
        let error = load(with_file(vector_add(), "solution.cu", source)).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_sized_bracket_is_typeset() {
    assert!(html(r"$\bigl( x \Bigr)$").unwrap().contains(" minsize="));
}

#[test]
fn a_wrong_answer_must_state_its_reason() {
    let error = load(with_file(vector_add(), "wrong/odd.cu", "// Fails with luck: no.\n")).unwrap_err();
    assert!(error.to_string().starts_with("wrong/odd.cu:1: start with `// Fails with REASON"), "{error}");
}

#[test]
fn an_unknown_prerequisite_is_named_with_its_folder() {
    let files = edited(folder(""), "foundations/saxpy-guard/exercise.toml", "\"vector-add\"", "\"vectors\"");
    assert_eq!(
        Course::load(&files).unwrap_err().to_string(),
        "foundations/saxpy-guard/exercise.toml:6: no exercise before this one has the id `vectors`"
    );
}

#[test]
fn maths_becomes_mathml() {
    let html = html("So $a < b_i > c$.").unwrap();
    assert!(html.contains("<mo>&lt;</mo><msub><mi>b</mi><mi>i</mi></msub><mo>&gt;</mo>"), "{html}");
}

#[test]
fn marks_in_a_formula_show_as_in_latex() {
    let html = html("$\\text{block\\_size, 50\\%, R\\&D} \\not< b$").unwrap();
    assert!(html.contains("<mtext>block_size, 50%, R&amp;D</mtext><mo>&lt;\u{338}</mo>"), "{html}");
}

#[test]
fn a_broken_formula_is_named_at_its_line() {
    let error = html("One.\n\nTwo $\\nonsense{x}$.").unwrap_err();
    assert!(error.to_string().starts_with("README.md:3: in the formula `\\nonsense{x}`"), "{error}");
    for latex in ["\\char é", "\\color{#12–3} x", "\\begin{alignedat}{π} a \\end{alignedat}"] {
        assert_eq!(html(&format!("${latex}$")).unwrap_err().line, Some(1), "{latex}");
    }
}

#[test]
fn text_never_becomes_markup() {
    for markdown in [
        "<script>alert(1)</script>",
        "A <img src=x onerror=alert(1)> B",
        "$\\text{<script>alert(1)</script>}$",
        "$\\operatorname{<img src=x onerror=alert(1)>}$",
        "[link](javascript:alert(1))",
        "![<script>](threads.svg)",
    ] {
        let html = html(markdown).unwrap_or_default();
        assert!(["<script", "<img", "javascript:"].iter().all(|markup| !html.contains(markup)), "{html}");
    }
    let cover = html("$\\operatorname{</mi><mi style='position:fixed'>x}$").unwrap_err();
    assert!(cover.message.ends_with("use `\\text`"), "{cover}");
    assert_eq!(html("A <b>word</b>").unwrap(), "<p>A &lt;b&gt;word&lt;/b&gt;</p>\n");
}

#[test]
fn a_figure_can_only_draw() {
    for (svg, expected) in [
        ("<svg><script>alert(1)</script></svg>", "<script> is not allowed here"),
        ("<!DOCTYPE svg [<!ENTITY a 'b'>]><svg/>", "take out the `<!DOCTYPE …>` at its top"),
        ("<svg><foreignObject/></svg>", "<foreignObject> is not allowed here"),
        ("<svg ONload='alert(1)'/>", "`onload` on <svg> could run or fetch something"),
        ("<svg><rect fill='URL(//example.com/a)'/></svg>", "`fill` on <rect> could run or fetch something"),
    ] {
        let error = load(with_file(vector_add(), "threads.svg", svg)).unwrap_err();
        assert_eq!((error.file.as_str(), error.message.as_str()), ("threads.svg", expected));
    }
}

#[test]
fn a_figure_stands_alone_with_its_caption() {
    let html = html("![A *caption*](threads.svg)\n\nText.").unwrap();
    assert!(html.starts_with("<figure><svg"), "{html}");
    assert!(html.ends_with("<figcaption>A <em>caption</em></figcaption></figure>\n<p>Text.</p>\n"), "{html}");
    for markdown in ["See ![a](threads.svg)", "![a](threads.svg) there"] {
        assert_eq!(self::html(markdown).unwrap_err().message, "a figure needs a paragraph of its own");
    }
}

#[test]
fn bombs_in_figures_and_formulas_are_refused() {
    let deep = format!("<svg>{}{}</svg>", "<g>".repeat(30_000), "</g>".repeat(30_000));
    let entities = "<!DOCTYPE svg [<!ENTITY a 'aaaa'>]><svg>&a;</svg>";
    for svg in [&deep, entities] {
        assert_eq!(load(with_file(vector_add(), "threads.svg", svg)).unwrap_err().file, "threads.svg");
    }
    for latex in ["\\def\\a{\\a\\a}\\a", &format!("{}x{}", "{".repeat(490), "}".repeat(490))] {
        assert_eq!(html(&format!("${latex}$")).unwrap_err().line, Some(1));
    }
}
