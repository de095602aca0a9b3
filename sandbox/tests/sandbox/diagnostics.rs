use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpschool_api::{Diagnostic, Severity, Span};
use warpschool_sandbox::diagnostics;

const SOURCE: &str = "int a;\n  /* é */ value = call(1);\n";

fn parse(log: &str) -> Vec<Diagnostic> {
    diagnostics::parse(log, |file| (file == "a.cu").then_some(SOURCE))
}

fn on_line_two(column: u32, end_column: u32) -> Option<Span> {
    Some(Span { line: 2, column, end_line: 2, end_column })
}

#[test]
fn reads_nvidias_form_with_its_details() {
    let found = parse(
        "/src/a.cu(2): error: no instance matches\n            argument types are: (int)\n    /* é */ value = \
         call(1);\n                     ^\nNote #3322-D: the count differs\n\n1 error detected.",
    );
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].message, "no instance matches\nargument types are: (int)");
    assert_eq!((found[0].file.as_deref(), found[0].span), (Some("a.cu"), on_line_two(19, 23)));
}

#[test]
fn reads_clangs_form_and_puts_errors_first() {
    let found = parse(
        "/src/a.cu:1:5: warning: unused\n    1 | int a;\n      |     ^\na.cu:2:12: fatal error: unknown\n",
    );
    assert_eq!((&*found[0].message, found[0].span), ("unknown", on_line_two(11, 16)));
    assert_eq!((&*found[1].message, found[1].severity), ("unused", Severity::Warning));
}

#[test]
fn an_error_in_a_library_goes_to_the_line_that_used_it() {
    let found = parse(
        "/cuda/cub.h(70): warning #1-D: not theirs\n\n/cuda/cub.h(90): error: incomplete type\n  T t;\n    ^\n          \
         detected during instantiation of \"f\" at line 2 of /src/a.cu\n",
    );
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].span, on_line_two(3, 27));
}

#[test]
fn keeps_an_error_that_has_no_place() {
    assert_eq!(parse("ptxas error   : too much shared data"), [Diagnostic::error("too much shared data")]);
    assert_eq!(parse("nvrtc: error: no such option"), [Diagnostic::error("no such option")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_span_lies_in_the_source(
        log in r"(/src/a\.cu(\([0-9]{1,11}\)|:[0-9]:[0-9]{1,3}): (error|warning): \PC{0,9}\n| {0,40}\^\n|\PC{0,20}\n){0,8}"
    ) {
        for span in parse(&log).into_iter().filter_map(|diagnostic| diagnostic.span) {
            let characters = SOURCE.lines().nth(span.line as usize - 1).unwrap().chars().count() as u32;
            prop_assert!(1 <= span.column && span.column < span.end_column && span.end_column <= characters + 2);
        }
    }
}
