//! How each LMS heads a column of scores, and what its importer needs.

use warpschool_classroom_api::Lms;

use crate::roster::layout::{Layout, is_canvas, position};
use crate::sheet::{Row, folded, words};

const END_OF_LINE: &str = "End-of-Line Indicator";

/// Canvas skips a column that has one of these in its heading.
const CANVAS_TOTALS: [&str; 6] =
    ["Current Score", "Current Points", "Current Grade", "Final Score", "Final Points", "Final Grade"];

/// What Moodle puts in brackets after a column that holds no points.
const MOODLE_OTHER_FORMS: &str = "percentage letter feedback prozent note pourcentage lettre porcentaje letra \
    retroalimentacion percentuale lettera";

/// Blackboard's name for the display that holds points. Instructors name their own displays, so no list has the others.
const BLACKBOARD_POINTS: &str = "score points puntuacion puntaje pontuacao punteggio punktzahl punkte";

/// A column for an assignment's scores.
pub struct Slot {
    pub column: usize,
    /// What it may be called, as `folded` spells it.
    pub titles: Vec<String>,
    pub out_of: Option<f64>,
}

pub fn recognise(headings: &[String]) -> Lms {
    let any = |holds: fn(&str) -> bool| headings.iter().any(|heading| holds(&heading.to_lowercase()));
    if is_canvas(headings) {
        Lms::Canvas
    } else if any(|heading| ["orgdefinedid", "endoflineindicator"].contains(&folded(heading).as_str())) {
        Lms::Brightspace
    } else if any(|heading| heading == "last access" || before_blackboard_id(heading).is_some()) {
        Lms::Blackboard
    } else {
        Lms::Moodle
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|each| each.is_ascii_digit())
}

fn before_blackboard_id(heading: &str) -> Option<&str> {
    heading.rsplit_once('|').filter(|(_, id)| is_digits(id)).map(|(before, _)| before)
}

/// The text before a closing pair of brackets, and the text in them.
fn bracketed(heading: &str) -> Option<(&str, &str)> {
    heading.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])
}

/// The number that a text starts with. Of `1,000.00`, `1.000,00` and `10,5`, only a last group of other than
/// three digits is a fraction. So is that of `12.125`, since a maximum in the thousands is a round one.
fn leading_number(text: &str) -> Option<f64> {
    let figure =
        text.trim().split(|each: char| !each.is_ascii_digit() && !matches!(each, '.' | ',')).next()?;
    let is_fraction = |(whole, last): &(&str, &str)| {
        last.len() != 3 || figure[whole.len()..].starts_with('.') && !last.ends_with('0')
    };
    let (whole, fraction) = figure.rsplit_once(['.', ',']).filter(is_fraction).unwrap_or((figure, ""));
    format!("{}.{fraction}", whole.replace(['.', ','], "")).parse().ok()
}

pub fn is_points_possible(row: &Row) -> bool {
    row.filled().any(|cell| cell.eq_ignore_ascii_case("Points Possible"))
}

pub fn slots(lms: Lms, layout: &Layout, body: &[Row]) -> Vec<Slot> {
    let maxima = body.iter().take(3).find(|row| is_points_possible(row));
    let has_forms = layout.headings.iter().any(|heading| bracketed(heading).is_some());
    let slot = |(column, heading): (usize, &String)| {
        let heading = &heading.to_lowercase();
        let (titles, out_of) = match lms {
            Lms::Canvas => {
                let (title, _) = bracketed(heading).filter(|(_, id)| is_digits(id))?;
                (
                    vec![title],
                    maxima.and_then(|row| leading_number(&row.raw(column).replace([' ', '\u{a0}'], ""))),
                )
            }
            Lms::Blackboard => {
                let before = before_blackboard_id(heading)?;
                let (title, details) = before.rsplit_once('[').unwrap_or((before, ""));
                let maximum = details.split_once(':').map(|(_, maximum)| leading_number(maximum));
                // A total has words there: "up to 10".
                if maximum == Some(None) {
                    return None;
                }
                (vec![title], maximum.flatten())
            }
            Lms::Brightspace => {
                let (title, details) = heading.rsplit_once(" points grade")?;
                (
                    vec![title],
                    details.split_once("maxpoints:").and_then(|(_, maximum)| leading_number(maximum)),
                )
            }
            Lms::Moodle if layout.describes_people(column) => return None,
            Lms::Moodle if has_forms => (moodle_titles(heading)?, None),
            Lms::Moodle => (vec![heading.as_str()], None),
        };
        Some(Slot { column, titles: titles.into_iter().map(folded).collect(), out_of })
    };
    layout.headings.iter().enumerate().filter(|(_, heading)| !heading.is_empty()).filter_map(slot).collect()
}

/// "Assignment: Vector Add (Real)", in any language. An item made by hand has no kind before its title.
fn moodle_titles(heading: &str) -> Option<Vec<&str>> {
    let (item, form) = bracketed(heading)?;
    let is_total = !item.contains(':')
        && words(item).iter().any(|word| ["total", "gesamt", "totale", "totaal"].contains(&word.as_str()));
    let is_points = !MOODLE_OTHER_FORMS.split(' ').any(|other| other == folded(form));
    (is_points && !is_total)
        .then(|| [item].into_iter().chain(item.split_once(':').map(|(_, title)| title)).collect())
}

/// Why no score may go into the column. Blackboard takes a grade as its column displays it, so 8 may be 8%.
pub fn obstacle(lms: Lms, heading: &str) -> Option<String> {
    let (_, details) = before_blackboard_id(heading).filter(|_| lms == Lms::Blackboard)?.rsplit_once('[')?;
    let (_, details) = details.trim_end_matches([']', ' ']).split_once(':')?;
    let (maximum, display) = details.trim().split_once(' ')?;
    let name = folded(display);
    let is_points = BLACKBOARD_POINTS.split(' ').any(|points| points == name)
        || (name == "percentage" && leading_number(maximum) == Some(100.0));
    (!is_points).then(|| {
        format!(
            "nothing is filled in, since Blackboard displays the column as {display} and may misread points. \
             Set its primary display to Score there, and export again in English."
        )
    })
}

pub fn warning(lms: Lms, heading: &str) -> Option<String> {
    let total = CANVAS_TOTALS.iter().find(|total| lms == Lms::Canvas && heading.contains(**total))?;
    Some(format!("Canvas does not import {heading}, since its name has \"{total}\" in it. Rename it there."))
}

/// Puts rows of equal length, the first of them the header, into the form that the importer needs.
pub fn arrange(lms: Lms, layout: &Layout, rows: &mut [Vec<String>]) -> Result<(), String> {
    let at = |heading| position(&layout.headings, heading);
    match lms {
        Lms::Canvas => return arrange_for_canvas(layout, rows),
        Lms::Blackboard if layout.columns.login.is_none() => {
            return Err("Blackboard imports by the column `Username`, which this file lacks.".into());
        }
        Lms::Brightspace if at("orgdefinedid").or(layout.columns.login).is_none() => {
            return Err("Brightspace imports by `OrgDefinedId` or `Username`. This file has neither.".into());
        }
        Lms::Brightspace => {
            let old = at("endoflineindicator");
            for (index, row) in rows.iter_mut().enumerate() {
                if let Some(old) = old {
                    row.remove(old);
                }
                row.push(if index == 0 { END_OF_LINE } else { "#" }.into());
            }
        }
        Lms::Moodle if at("gradecanbechanged").is_some() => {
            let cause =
                "This is one assignment's grading worksheet. Upload the file from Moodle's Grades, Export.";
            return Err(cause.into());
        }
        Lms::Blackboard | Lms::Moodle => {}
    }
    Ok(())
}

/// Canvas finds its first columns by position.
fn arrange_for_canvas(layout: &Layout, rows: &mut [Vec<String>]) -> Result<(), String> {
    let at = |heading: &str| position(&layout.headings, &folded(heading));
    let columns = &layout.columns;
    let names: Vec<_> =
        [columns.name, columns.family_name, columns.given_name].into_iter().flatten().collect();
    let mut keys = vec!["ID"];
    if at("SIS User ID").is_some() {
        keys.extend(["SIS User ID", "SIS Login ID"]);
        keys.extend(["Integration ID", "Root Account"].into_iter().filter(|key| at(key).is_some()));
    } else if at("SIS Login ID").is_some() {
        keys.push("SIS Login ID");
    }
    keys.push("Section");
    if names.is_empty() || at("ID").is_none() {
        return Err("Canvas imports by the columns `Student` and `ID`. Export its gradebook again.".into());
    }

    let sources: Vec<_> = keys.iter().map(|key| at(key)).collect();
    let is_rest = |column: &usize| !names.contains(column) && !sources.contains(&Some(*column));
    let rest: Vec<_> = (0..layout.headings.len()).filter(is_rest).collect();
    for row in rows.iter_mut() {
        let name: Vec<_> =
            names.iter().map(|&column| row[column].as_str()).filter(|part| !part.trim().is_empty()).collect();
        let keys = sources.iter().map(|source| source.map(|column| row[column].clone()).unwrap_or_default());
        *row = [name.join(", ")]
            .into_iter()
            .chain(keys)
            .chain(rest.iter().map(|&column| row[column].clone()))
            .collect();
    }
    for (cell, heading) in rows[0].iter_mut().zip(["Student"].into_iter().chain(keys)) {
        *cell = heading.into();
    }
    Ok(())
}
