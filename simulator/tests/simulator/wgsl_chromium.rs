//! Replays what Chromium answered for the cases in `tests/wgsl`. `tests/browser/record-wgsl.ts` asks it.

use warpschool_simulator::Module;

use crate::wgsl::run;

struct Case {
    name: &'static str,
    source: String,
    answer: &'static str,
}

/// The first line stands for `MAIN` in each case, and the rest of the head follows each.
fn cases(text: &'static str, answers: &'static str) -> Vec<Case> {
    let mut parts = text.split("\n//// ").map(|part| part.split_once('\n').unwrap());
    let (main, common) = parts.next().unwrap();
    let mut answers = answers.lines().skip(1);
    let case = |(name, text): (&'static str, &str)| {
        let answer = answers.next().and_then(|line| line.strip_prefix(name)?.strip_prefix(": "));
        Case {
            name,
            source: text.replace("MAIN", main) + common,
            answer: answer.expect("record the cases again"),
        }
    };
    parts.map(case).collect()
}

/// Mistakes that naga's module no longer shows. `docs/wgsl.md` lists them.
const ONLY_CHROMIUM_REFUSES: [&str; 2] = ["clamp with bounds swapped", "continue past a declaration"];

fn verdict_cases() -> Vec<Case> {
    cases(include_str!("../wgsl/verdicts.txt"), include_str!("../wgsl/verdicts.chromium.txt"))
}

#[test]
fn a_source_is_refused_if_chromium_refuses_it() {
    let disagreement = |Case { name, source, answer }| {
        let refusal = Module::from_wgsl(&source).err().map(|mut diagnostics| diagnostics.remove(0));
        let agrees = match &refusal {
            None if ONLY_CHROMIUM_REFUSES.contains(&name) => answer != "accepted",
            None => answer == "accepted",
            // Of two barriers in one `if`, Chromium names the second.
            Some(_) if name == "barrier in both arms" => answer != "accepted",
            Some(refusal) if answer.contains("uniform control") || answer.contains("be uniform") => {
                answer.starts_with(&format!("refused on line {}:", refusal.span.unwrap().line))
            }
            Some(_) => answer.starts_with("refused"),
        };
        (!agrees).then(|| format!("{name}: Chromium: {answer}; here: {refusal:?}"))
    };
    let disagreements: Vec<String> = verdict_cases().into_iter().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    let refusal = |case: Case| {
        let refusal = Module::from_wgsl(&case.source).err()?.remove(0);
        let place = refusal.span.map_or_else(String::new, |span| format!("{}:{}", span.line, span.column));
        Some(format!("{} at {place}\n    {}\n", case.name, refusal.message))
    };
    insta::assert_snapshot!(verdict_cases().into_iter().filter_map(refusal).collect::<String>());
}

#[test]
fn kernels_compute_what_chromium_computes() {
    let mut differences = Vec::new();
    for case in cases(include_str!("../wgsl/kernels.txt"), include_str!("../wgsl/kernels.chromium.txt")) {
        let mut expected: Vec<u32> =
            case.answer.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        expected.resize(1024, 0);
        let mut buffers = [vec![0; 1024]];
        assert_eq!(run(&case.source, 2, &mut buffers).findings, [], "{}", case.name);
        for (index, (&ours, theirs)) in buffers[0].iter().zip(expected).enumerate() {
            // WGSL lets `sin` and its like be wrong by 2^-11.
            let (x, y) = (f32::from_bits(ours), f32::from_bits(theirs));
            let is_near = case.name.starts_with("near") && (x - y).abs() <= 5e-4 * y.abs().max(1.0);
            if ours != theirs && !is_near {
                let (name, value, invocation) = (case.name, index / 8, index % 8);
                differences.push(format!(
                    "{name}, value {value} of invocation {invocation}: {ours:x}, not {theirs:x}"
                ));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
