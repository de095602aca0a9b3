//! Whose file is whose, by the names that each LMS gives to the files of a download.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;

/// One student's files, as places among the paths.
#[derive(Debug, Default, PartialEq)]
pub struct HandIn {
    /// A name or a login, as the download spells it.
    pub student: String,
    /// The LMS's number for the student, where the download has one.
    pub id: String,
    /// Canvas alone says so.
    pub is_late: bool,
    /// The answers of the last attempt that has any.
    pub answers: Vec<usize>,
    /// The answers of earlier attempts.
    pub earlier: Vec<usize>,
    pub others: Vec<usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Download {
    /// In order of student.
    pub hand_ins: Vec<HandIn>,
    /// Files that are nobody's.
    pub strays: Vec<usize>,
}

#[derive(Default)]
struct Label {
    student: String,
    id: String,
    is_late: bool,
    time: Option<DateTime>,
}

/// Paths are parted by `/`. A zip within the download counts as a folder.
pub fn sort(paths: &[&str], is_answer: impl Fn(&str) -> bool) -> Download {
    let mut labels = lms_labels(paths);
    // A student's own `plot_256_1024_a.png` looks like Canvas's, so most of the answers must agree.
    let of_answers = || paths.iter().zip(&labels).filter(|(path, _)| is_answer(path));
    let is_plain = of_answers().filter(|(_, label)| label.is_some()).count() * 2 < of_answers().count();
    // Or the whole class has a `matmul_16_256_tiled.cu`, each in a folder of their own.
    let owners = of_answers().filter_map(|(_, label)| label.as_ref().map(|it| (&it.student, &it.id)));
    let owners = owners.collect::<BTreeSet<_>>().len();
    let parted = of_answers().filter_map(|(path, _)| path.rsplit_once('/'));
    let folders = parted.filter(|(_, name)| canvas(name).is_some()).map(|(folder, _)| folder);
    let folders = folders.collect::<BTreeSet<_>>().len();
    let is_one_name = owners == 1 && folders > 1;
    if is_plain || is_one_name || labels.iter().all(Option::is_none) {
        labels = plain_labels(paths, &is_answer);
    }
    let mut download = Download::default();
    let mut owned: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, label) in labels.into_iter().enumerate() {
        match label {
            Some(label) => {
                owned.entry((label.student.clone(), label.id.clone())).or_default().push((place, label))
            }
            None => download.strays.push(place),
        }
    }
    for ((student, id), files) in owned {
        let (answers, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|&(place, _)| is_answer(paths[place]));
        // An attempt whose time cannot be read may be the last, so then all count.
        let times: Option<Vec<_>> = answers.iter().map(|(_, label)| label.time).collect();
        let last_time = times.and_then(|times| times.into_iter().max());
        let (earlier, answers): (Vec<_>, Vec<_>) =
            answers.into_iter().partition(|(_, label)| label.time < last_time);
        let is_late = answers.iter().any(|(_, label)| label.is_late);
        let [answers, earlier, others] =
            [answers, earlier, others].map(|files| files.into_iter().map(|(place, _)| place).collect());
        download.hand_ins.push(HandIn { student, id, is_late, answers, earlier, others });
    }
    download
}

fn lms_labels(paths: &[&str]) -> Vec<Option<Label>> {
    // Both the assignment's title and a login may hold underscores. The title is what all names start with.
    let heads = paths.iter().filter_map(|path| Some(path.split('/').find_map(blackboard)?.0));
    let heads: BTreeSet<_> = heads.collect();
    let title = heads.first().and_then(|first| {
        let mut starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
        starts.find(|start| heads.iter().all(|head| head.starts_with(start)))
    });
    let label = |name: &str| {
        let from_blackboard = blackboard(name).map(|(head, time)| {
            let login = title.map_or(head.rsplit('_').next(), |title| head.strip_prefix(title));
            Label { student: login.unwrap_or(head).into(), time: Some(time), ..Label::default() }
        });
        from_blackboard.or_else(|| moodle(name)).or_else(|| brightspace(name)).or_else(|| canvas(name))
    };
    paths.iter().map(|path| path.split('/').find_map(label)).collect()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|each| each.is_ascii_digit())
}

/// `lundada_LATE_7001_880123_answer-1.cu`. A download holds the last attempt alone, so every file counts.
fn canvas(name: &str) -> Option<Label> {
    let parts: Vec<_> = name.split('_').collect();
    let at = 1 + parts
        .get(1..parts.len() - 1)?
        .windows(2)
        .position(|pair| pair.iter().all(|part| is_digits(part)))?;
    let is_late = at > 1 && parts[at - 1].eq_ignore_ascii_case("late");
    let student = parts[..at - usize::from(is_late)].join("_");
    // A folder such as `lab_2027_01_answers` is no upload.
    let is_upload = parts[at + 1].len() > 2 && parts[at + 2..].iter().any(|part| part.contains('.'));
    is_upload.then(|| Label { student, id: parts[at].into(), is_late, time: None })
}

/// `Ada Lund_5512_assignsubmission_file_`, a folder or the start of a file's name.
fn moodle(name: &str) -> Option<Label> {
    let (student, id) = name.split_once("_assignsubmission_")?.0.rsplit_once('_')?;
    is_digits(id).then(|| Label { student: student.into(), id: id.into(), ..Label::default() })
}

/// `Lab 1_alund_attempt_2027-01-11-09-30-00_answer.cu`. The word "attempt" is translated.
fn blackboard(name: &str) -> Option<(&str, DateTime)> {
    // The download itself, and the folder that it unpacks to: `gradebook_CS101_Lab1_2027-01-15-10-00-00.zip`.
    if name.starts_with("gradebook_") {
        return None;
    }
    name.match_indices('_').find_map(|(at, _)| {
        let time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", name.get(at + 1..at + 20)?).ok()?;
        let (head, _) = name[..at].rsplit_once('_')?;
        head.contains('_').then_some((head, time))
    })
}

/// `7001-4410 - Ada Lund - Jan 11, 2027 930 AM`, a folder or the start of a file's name.
fn brightspace(name: &str) -> Option<Label> {
    let mut parts = name.split(" - ");
    let (id, _) = parts.next()?.split_once('-').filter(|(id, folder)| is_digits(id) && is_digits(folder))?;
    let student = parts.next()?.into();
    Some(Label { student, id: id.into(), time: parts.next().and_then(brightspace_time), ..Label::default() })
}

/// A file's name cannot hold the colon, which is dropped or replaced.
fn brightspace_time(text: &str) -> Option<DateTime> {
    let text = text.replace([',', ':', '_', '.'], "");
    let [first, second, year, clock, half @ ..] = &text.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (day, month) = if is_digits(first) { (first, second) } else { (second, first) };
    let text = format!("{year} {} {day} {clock:0>4}{}", month.get(..3)?, half.concat());
    DateTime::strptime(if half.is_empty() { "%Y %b %d %H%M" } else { "%Y %b %d %I%M%p" }, text).ok()
}

/// A file or a folder for each student, below any folders that hold all the answers.
fn plain_labels(paths: &[&str], is_answer: impl Fn(&str) -> bool) -> Vec<Option<Label>> {
    let answers: BTreeSet<_> = paths.iter().filter(|path| is_answer(path)).collect();
    let shared = answers.first().filter(|_| answers.len() > 1).and_then(|first| {
        let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
        folders.find(|folder| answers.iter().all(|path| path.starts_with(folder)))
    });
    let label = |path: &&str| {
        let own = path.strip_prefix(shared.unwrap_or_default())?;
        let student = match own.split_once('/') {
            Some((folder, _)) => folder.strip_suffix(".zip").unwrap_or(folder),
            None if is_answer(path) => own.trim_end_matches(".txt").rsplit_once('.')?.0,
            None => return None,
        };
        Some(Label { student: student.into(), ..Label::default() })
    };
    paths.iter().map(label).collect()
}
