//! `warpschool grade`

mod collect;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use warpschool_api::{CaseStatus, DeviceChoice, Diagnostic, Report, Severity, Verdict};
use warpschool_classroom_api::Points;
use warpschool_classroom_rules::download::{self, HandIn};
use warpschool_classroom_rules::gradebook_file::number;
use warpschool_classroom_rules::score::{Score, is_unsupported, overload};
use warpschool_classroom_rules::sheet::write_csv;
use warpschool_judge::{Content, Selection};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use self::collect::Contents;
use super::render::printable;
use super::{check, files, parallel};
use crate::embedded;
use crate::judging::{self, Answer, JudgingError};

/// Of one attempt's files, so many are tried.
const MAX_ANSWERS: usize = 8;

const HEADINGS: [&str; 14] = [
    "student",
    "id",
    "verdict",
    "score",
    "out_of",
    "correctness",
    "findings",
    "budgets",
    "cases_passed",
    "cases",
    "late",
    "file",
    "summary",
    "notes",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in exercise's id, or an exercise's folder
    exercise: PathBuf,
    /// A folder or a zip of students' files, as an LMS downloads them
    dir: PathBuf,
    /// Write the CSV to this file, and not to standard output
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// The secret from which the hidden cases' inputs follow [default: a new one, which is printed]
    #[arg(long)]
    seed: Option<u64>,
    /// Points for correctness, for clean findings and for budgets [default: 6,2,2]
    #[arg(long, value_name = "C,F,B", value_parser = parse_points)]
    points: Option<Points>,
    /// Answers judged at once [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
}

pub fn parse_points(text: &str) -> Result<Points, String> {
    let points =
        text.split(',').map(|part| part.trim().parse().ok().filter(|points| (0.0..=1e6).contains(points)));
    match points.collect::<Option<Vec<f64>>>().as_deref() {
        Some(&[correctness, findings, budgets]) => Ok(Points { correctness, findings, budgets }),
        _ => Err("give three numbers, none negative, such as 6,2,2".into()),
    }
}

/// As on the server, a limit of the simulator's or a busy machine gives nobody a zero.
pub fn has_score(report: &Report) -> bool {
    report.verdict != Verdict::NotJudged && !is_unsupported(report) && overload(report).is_none()
}

struct Grader {
    sandbox: Sandbox,
    content: Content,
    selection: Selection,
    points: Points,
    files: Vec<(String, Contents)>,
}

/// A failing student is no failure of the command.
pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let sandbox = embedded::sandbox()?;
    let content = check::find_exercise(&sandbox, &arguments.exercise)?;
    let files = collect::collect(&arguments.dir)?.files;
    let paths: Vec<_> = files.iter().map(|(path, _)| path.as_str()).collect();
    let answers = files.iter().filter(|(_, contents)| !matches!(contents, Contents::Other(_)));
    let answers: HashSet<_> = answers.map(|(path, _)| path.as_str()).collect();
    let download = download::sort(&paths, |path| answers.contains(path));
    for &stray in &download.strays {
        eprintln!("Nobody's file: {}", printable(&describe(&files[stray])));
    }
    ensure!(!answers.is_empty(), "{} holds no .cu, .cl or .wgsl file", arguments.dir.display());
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    // Tried before the wait, and emptied only after it: a run that is stopped leaves the earlier grades.
    if let Some(path) = &arguments.output {
        File::options().append(true).create(true).open(path).with_context(|| unwritable(path))?;
    }

    let seed = arguments.seed.map_or_else(getrandom::u64, Ok)?;
    let grader = Grader {
        sandbox,
        content,
        selection: Selection { secret: Some(seed), reveal_hidden: false, large: false },
        points: arguments.points.unwrap_or_default(),
        files,
    };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} students, {eta} left")?;
    let progress = ProgressBar::new(download.hand_ins.len() as u64).with_style(style);
    progress.tick();
    let results = parallel::map(download.hand_ins.iter().collect(), arguments.jobs, |hand_in| {
        let best = grader.best_answer(hand_in);
        progress.inc(1);
        (best.as_ref().map(|(_, report)| report.verdict), grader.row(hand_in, best))
    });
    progress.finish_and_clear();

    let (verdicts, rows): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let csv = write_csv([HEADINGS.map(String::from).to_vec()].into_iter().chain(rows));
    match &arguments.output {
        Some(path) => fs::write(path, csv).with_context(|| unwritable(path))?,
        None => std::io::stdout().write_all(&csv)?,
    }
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    let (passed, missing, unjudged) =
        (count(Some(Verdict::Passed)), count(None), count(Some(Verdict::NotJudged)));
    eprintln!(
        "{passed} of {} passed, and {missing} gave no answer. `--seed {seed}` repeats this run.",
        verdicts.len()
    );
    ensure!(unjudged == 0, "{unjudged} could not be judged, and have no score. Their rows say why.");
    Ok(Verdict::Passed)
}

fn describe((path, contents): &(String, Contents)) -> String {
    match contents {
        Contents::Other(Some(cause)) => format!("{path} ({cause})"),
        _ => path.clone(),
    }
}

impl Grader {
    /// The file that scores most. One that was not judged might have, so it wins over any that fails.
    fn best_answer(&self, hand_in: &HandIn) -> Option<(usize, Report)> {
        let merit = |report: &Report| {
            let hundredths = (Score::of(report).points(self.points).total() * 100.0).round() as u64;
            (
                report.passed(),
                report.verdict == Verdict::NotJudged,
                hundredths,
                report.verdict == Verdict::Failed,
            )
        };
        let judged =
            hand_in.answers.iter().take(MAX_ANSWERS).filter_map(|&place| Some((place, self.judge(place)?)));
        let (place, best) = judged.max_by_key(|(_, report)| merit(report))?;
        if best.passed() || hand_in.answers.len() <= MAX_ANSWERS {
            return Some((place, best));
        }
        let cause = format!(
            "None of the first {MAX_ANSWERS} files passes, and there are more. Remove those that are no answer."
        );
        Some((place, Report::new(Verdict::NotJudged, cause)))
    }

    fn judge(&self, place: usize) -> Option<Report> {
        let (language, source) = match &self.files[place].1 {
            Contents::Answer(language, bytes) => (*language, files::source_text(bytes)),
            Contents::TooLarge(bytes) => return judging::too_long(*bytes),
            Contents::Other(_) => return None,
        };
        let answer = Answer { language, source: &source, device: DeviceChoice::Simulator, compiled: None };
        let judged = judging::judge(&self.sandbox, &self.content, answer, self.selection, &Cancel::default());
        let report = judged.unwrap_or_else(|error| match error {
            JudgingError::Language { .. } => Report::new(Verdict::CompileError, error.to_string()),
            _ => Report::new(Verdict::NotJudged, error.to_string()),
        });
        Some(if has_score(&report) { report } else { Report { verdict: Verdict::NotJudged, ..report } })
    }

    fn row(&self, hand_in: &HandIn, best: Option<(usize, Report)>) -> Vec<String> {
        let report = best.as_ref().map(|(_, report)| report);
        let verdict = report.map_or("missing", |report| match report.verdict {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::CompileError => "compile-error",
            Verdict::NotJudged => "not-judged",
        });
        let scored = report.filter(|report| report.verdict != Verdict::NotJudged);
        let [score, correctness, findings, budgets, cases_passed, cases] =
            scored.map_or_else(Default::default, |report| {
                let earned = Score::of(report).points(self.points);
                let passed = report.cases.iter().filter(|case| case.status == CaseStatus::Passed).count();
                [
                    earned.total(),
                    earned.correctness,
                    earned.findings,
                    earned.budgets,
                    passed as f64,
                    report.cases.len() as f64,
                ]
                .map(number)
            });
        let late = if hand_in.is_late { "late" } else { "" };
        let file = best.as_ref().map_or("", |&(place, _)| &self.files[place].0);
        let (out_of, summary, notes) = (
            number(self.points.total()),
            report.map(summary).unwrap_or_default(),
            self.notes(hand_in, report.is_some()),
        );
        let cells: [&str; HEADINGS.len()] = [
            &hand_in.student,
            &hand_in.id,
            verdict,
            &score,
            &out_of,
            &correctness,
            &findings,
            &budgets,
            &cases_passed,
            &cases,
            late,
            file,
            &summary,
            &notes,
        ];
        cells.map(printable).to_vec()
    }

    fn notes(&self, HandIn { answers, earlier, others, .. }: &HandIn, has_answer: bool) -> String {
        let mut notes = Vec::new();
        if answers.len() > 1 {
            let (tried, all) = (answers.len().min(MAX_ANSWERS), answers.len());
            notes.push(format!("Tried {tried} of {all} files, and the best counts."));
        }
        if !earlier.is_empty() {
            notes.push(format!("Files of earlier attempts left out: {}.", earlier.len()));
        }
        let others = others.iter().map(|&place| &self.files[place]);
        let notable =
            others.filter(|(_, contents)| !has_answer || matches!(contents, Contents::Other(Some(_))));
        notes.extend(notable.take(MAX_ANSWERS).map(|file| format!("Not read: {}.", describe(file))));
        notes.join(" ")
    }
}

/// With the compiler's first complaint, where that is all there is to say.
fn summary(report: &Report) -> String {
    let is_news = |each: &&Diagnostic| each.severity == Severity::Error && each.message != report.summary;
    let complaint = report.diagnostics.iter().find(is_news).map(|first| {
        let line = first.span.map(|span| format!("Line {}: ", span.line)).unwrap_or_default();
        format!(" {line}{}", first.message.lines().next().unwrap_or_default())
    });
    format!("{}{}", report.summary, complaint.unwrap_or_default())
}
