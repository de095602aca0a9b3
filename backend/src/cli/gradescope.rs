//! `warpschool check --gradescope`: a report as Gradescope's `results.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use warpschool_api::{CaseStatus, Report, Verdict};
use warpschool_classroom_api::{Points, hundredths};
use warpschool_classroom_rules::score::Score;
use warpschool_judge::Selection;

use super::{grade, render};
use crate::judging::EVERY_CASE;

#[derive(clap::Args)]
#[group(id = "for_gradescope")]
pub struct Arguments {
    /// Also write Gradescope's results.json here. Hidden cases then tell only their verdict
    #[arg(long, value_name = "RESULTS")]
    gradescope: Option<PathBuf>,
    /// Points for correctness, for clean findings and for budgets [default: 6,2,2]
    #[arg(long, value_name = "C,F,B", value_parser = grade::parse_points, requires = "gradescope")]
    points: Option<Points>,
    /// The secret from which the hidden cases' inputs follow [default: 1, or with --gradescope a new one]
    #[arg(long)]
    seed: Option<u64>,
}

impl Arguments {
    pub fn selection(&self) -> Result<Selection> {
        Ok(match self.gradescope {
            None => Selection { secret: self.seed.or(EVERY_CASE.secret), ..EVERY_CASE },
            Some(_) => {
                let secret = Some(self.seed.map_or_else(getrandom::u64, Ok)?);
                Selection { secret, reveal_hidden: false, ..EVERY_CASE }
            }
        })
    }

    /// A fault of the tool's leaves no results, so that Gradescope reports it and gives no zero.
    pub fn write(&self, judged: &Result<(Report, String)>, answer: &Path) -> Result<()> {
        let Some(path) = &self.gradescope else { return Ok(()) };
        let name = answer.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let points = self.points.unwrap_or_default();
        let results = match judged {
            Ok((report, source)) if grade::has_score(report) => {
                // The student reads these at once, and a hidden case's would give its verdict away.
                let mut shown = report.clone();
                shown.findings.retain(|finding| !finding.is_concealed());
                results(report, &render::remarks(&shown, |_| Some((&name, source))), points)
            }
            Err(_) if !answer.is_file() => results(
                &Report::new(Verdict::CompileError, format!("There is no file named {name}.")),
                "",
                points,
            ),
            _ => return Ok(()),
        };
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let written = folder.and_then(|()| std::fs::write(path, format!("{results:#}\n")));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

fn results(report: &Report, remarks: &str, on_offer: Points) -> Value {
    let score = Score::of(report);
    let earned = score.points(on_offer);
    let test = |name: &str, passed: bool, score: f64, most: f64, output: &str, is_secret: bool| {
        json!({
            "name": name,
            "status": if passed { "passed" } else { "failed" },
            "score": hundredths(score),
            "max_score": hundredths(most),
            "output": output,
            "visibility": if is_secret { "after_published" } else { "visible" },
        })
    };
    let all_cases: f64 = report.cases.iter().map(|case| f64::from(case.points)).sum();
    let cases = report.cases.iter().map(|case| {
        let worth = on_offer.correctness * f64::from(case.points) / all_cases.max(1.0);
        let passed = case.status == CaseStatus::Passed;
        let skipped =
            (case.status == CaseStatus::Skipped).then_some("Not run, since an earlier case ended the run.");
        let output =
            format!("{}\n{}", case.parameters, case.message.as_deref().or(skipped).unwrap_or_default());
        test(&case.name, passed, if passed { worth } else { 0.0 }, worth, output.trim(), case.hidden)
    });
    let mut tests: Vec<_> = cases.collect();
    let mut output =
        format!("{}{}", anstream::adapter::strip_str(remarks), render::printable(&report.printed));
    if tests.is_empty() {
        tests.push(test("Compiles", false, 0.0, on_offer.total(), &report.summary, false));
    } else {
        // These points depend on the hidden cases too, and would give their result away.
        let is_secret = report.cases.iter().any(|case| case.hidden);
        let rule = "With no finding, the share of the cases that pass.";
        tests.push(test(
            "No findings",
            score.findings == 1.0,
            earned.findings,
            on_offer.findings,
            rule,
            is_secret,
        ));
        let rule = "Once every case passes, the share of the budgets that are met.";
        tests.push(test(
            "Within budget",
            score.budgets == 1.0,
            earned.budgets,
            on_offer.budgets,
            rule,
            is_secret,
        ));
        for budget in &report.budgets {
            output += &format!("Budget {}: {}\n", if budget.met { "met" } else { "missed" }, budget.message);
        }
    }
    // Gradescope's default format is HTML, in which `vec4<f32>` would vanish.
    json!({
        "score": earned.total(),
        "output": output.trim_end(),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    })
}
