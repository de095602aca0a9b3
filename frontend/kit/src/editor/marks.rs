//! What the editor underlines.

use serde::Serialize;
use warpschool_api::{Diagnostic, Report, Severity};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Mark {
    #[serde(skip)]
    pub file: Option<String>,
    is_error: bool,
    message: String,
    line: u32,
    /// Without them the mark covers its line.
    columns: Option<Columns>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
struct Columns {
    start: u32,
    end_line: u32,
    end: u32,
}

impl Mark {
    pub fn of_diagnostics(diagnostics: &[Diagnostic]) -> Vec<Self> {
        let mark = |diagnostic: &Diagnostic| {
            let span = diagnostic.span?;
            Some(Self {
                file: diagnostic.file.clone(),
                is_error: diagnostic.severity == Severity::Error,
                message: diagnostic.message.clone(),
                line: span.line,
                columns: Some(Columns { start: span.column, end_line: span.end_line, end: span.end_column }),
            })
        };
        diagnostics.iter().filter_map(mark).collect()
    }

    pub fn of_report(report: &Report) -> Vec<Self> {
        let mut marks = Self::of_diagnostics(&report.diagnostics);
        for finding in &report.findings {
            let other_line = finding.other_line.filter(|&other| Some(other) != finding.line);
            for line in finding.line.into_iter().chain(other_line) {
                let mark =
                    Self::on_line(line, finding.is_error(), &finding.message, finding.advice.as_deref());
                marks.push(Self { file: finding.file.clone(), ..mark });
            }
        }
        for budget in report.budgets.iter().filter(|budget| !budget.met) {
            marks.extend(
                budget.line.map(|line| Self::on_line(line, false, &budget.message, budget.advice.as_deref())),
            );
        }
        if let Some(crash) = report.program.as_ref().and_then(|program| program.crash.as_ref()) {
            let mark = crash.line.map(|line| Self::on_line(line, true, &report.summary, None));
            marks.extend(mark.map(|mark| Self { file: crash.file.clone(), ..mark }));
        }
        marks
    }

    pub fn on_line(line: u32, is_error: bool, message: &str, advice: Option<&str>) -> Self {
        let message = advice.map_or_else(|| message.to_owned(), |advice| format!("{message}\n{advice}"));
        Self { file: None, is_error, message, line, columns: None }
    }
}
