//! Ranks right answers, among the students who chose a nickname.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_api::Language;
use warpschool_classroom_api::{Leaderboard, LeaderboardRow, Metric, Nickname};
use warpschool_classroom_rules::grade::Item;

use super::book::Book;
use super::within;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::runner::judgement::Measures;
use crate::server::{App, text};
use crate::store::{Db, Json as Stored, Word, sql};

const MAX_NICKNAME_CHARACTERS: usize = 40;

/// An item's leaderboard
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}/leaderboard", responses((status = 200, body = Leaderboard)))]
pub async fn leaderboard(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Leaderboard> {
    let db = &mut app.store.db();
    let book = Book::own(db, &seat).await?;
    let line = book.line(&path["item"])?;
    let metric = line.item.terms.leaderboard.as_ref();
    let metric = metric.ok_or_else(|| Error::not_found("This exercise has no leaderboard."))?;
    let own = sql!(
        "SELECT nickname FROM nicknames WHERE course = $1 AND person = $2",
        seat.course,
        seat.account.id
    );
    // A place on it tells that the hidden cases pass.
    let is_shown = book.audience.sees_hidden_verdicts(line.assignment);
    Ok(Json(Leaderboard {
        title: match metric {
            Metric::Counter { name } => format!("Fewest {}, over the visible cases", name.replace('_', " ")),
            Metric::ModelledTime => "Least modelled time, over the visible cases".into(),
            Metric::MeasuredTime { device } => format!("Least time, measured on {device}"),
        },
        nickname: own.maybe(db).await?,
        note: (!is_shown).then(|| "The leaderboard shows when grades are released.".into()),
        rows: if is_shown { rank(db, &seat, line.item, metric).await? } else { Vec::new() },
    }))
}

async fn rank(db: &mut Db, seat: &Seat, item: &Item, metric: &Metric) -> anyhow::Result<Vec<LeaderboardRow>> {
    let device = if let Metric::MeasuredTime { device } = metric { device.as_str() } else { "" };
    let find = sql!(
        "SELECT person, nickname, language, measures, seconds FROM submissions
         JOIN nicknames USING (course, person) JOIN members USING (course, person)
         JOIN reports ON reports.submission = id AND reports.version = $2
         LEFT JOIN measured_times AS own ON own.submission = id AND own.version = $2 AND device = $3
         WHERE item = $1 AND measures IS NOT NULL AND role = 'student' AND is_dropped = 0
         ORDER BY submitted_at",
        item.id,
        item.version,
        device
    );
    type Row = (String, String, Word<Language>, Stored<Measures>, Option<f64>);
    let row = |(person, nickname, Word(language), Stored(measures), seconds): Row| {
        let value = match metric {
            Metric::Counter { name } => measures.counters.get(name)? as f64,
            Metric::ModelledTime => measures.modelled_seconds,
            Metric::MeasuredTime { .. } => seconds?,
        };
        let text = if let Metric::Counter { .. } = metric { value.to_string() } else { time_text(value) };
        Some(LeaderboardRow { rank: 0, nickname, language, value, text, is_own: person == seat.account.id })
    };
    let mut rows: Vec<_> = find.all(db).await?.into_iter().filter_map(row).collect();
    rows.sort_by(|a, b| a.value.total_cmp(&b.value));
    let mut listed = HashSet::new();
    rows.retain(|row| listed.insert(row.nickname.clone()));
    let values: Vec<_> = rows.iter().map(|row| row.value).collect();
    for row in &mut rows {
        row.rank = values.partition_point(|&value| value < row.value) as u32 + 1;
    }
    Ok(rows)
}

/// Four digits, since close rivals differ little, and a small case is modelled in nanoseconds.
fn time_text(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let figure = seconds / size;
    format!("{figure:.0$} {unit}", 3 - figure.log10().clamp(0.0, 3.0) as usize)
}

/// Joins the course's leaderboards under a nickname, or leaves them
#[utoipa::path(put, path = "/api/courses/{course}/nickname", request_body = Nickname, responses((status = 200)))]
pub async fn set_nickname(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(Nickname { nickname }): Body<Nickname>,
) -> Reply<()> {
    let mut db = app.store.begin().await?;
    sql!("DELETE FROM nicknames WHERE course = $1 AND person = $2", seat.course, seat.account.id)
        .run(&mut db)
        .await?;
    if let Some(nickname) = nickname {
        let nickname = text::line("The nickname", &nickname)?;
        within("A nickname's length", nickname.chars().count(), 1, MAX_NICKNAME_CHARACTERS)?;
        let add =
            "INSERT INTO nicknames (course, person, nickname) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        if sql!(add, seat.course, seat.account.id, nickname).run(&mut db).await? == 0 {
            return Err(Error::conflict("Someone in this course has that nickname. Choose another."));
        }
    }
    Ok(Json(db.commit().await?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_of_any_size_has_four_digits() {
        let texts = [4.2137e-8, 1.5e-6, 0.12346, 12.0, 0.0].map(super::time_text);
        assert_eq!(texts, ["42.14 ns", "1.500 µs", "123.5 ms", "12.00 s", "0.000 ns"]);
    }
}
