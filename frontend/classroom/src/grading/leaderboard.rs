//! An item's leaderboard, and the nickname under which one stands in it.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{Leaderboard, LeaderboardRow, Nickname};

use super::{is_live, is_staff, item_link, page_under};
use crate::shell::*;

pub fn view(item: &str) -> AnyView {
    let back = item_link(item);
    load(course_api(&format!("items/{item}/leaderboard")), move |board: Leaderboard, reload| {
        let cells = |row: &LeaderboardRow| {
            let own = row.is_own.then(|| (" ", tag(Tone::Info, "You")));
            vec![
                row.rank.to_string().into_any(),
                (row.nickname.clone(), own).into_any(),
                row.language.to_string().into_any(),
                row.text.clone().into_any(),
            ]
        };
        let nobody = board
            .note
            .as_deref()
            .unwrap_or("A student is listed after passing the exercise and choosing a nickname.");
        let list = match board.rows.is_empty() {
            true => empty("Nobody to show yet", nobody),
            false => paged_table(
                "Leaderboard",
                &["Rank", "Nickname", "Language", "Result"],
                board.rows,
                |row| row.nickname.clone(),
                cells,
            ),
        };
        let mut parts = vec![note(&board.title), list];
        parts.extend((!is_staff() && is_live()).then(|| nickname(board.nickname, reload)));
        page_under(("Submissions", &back), "Leaderboard", Vec::new(), parts)
    })
}

fn nickname(own: Option<String>, reload: Reload) -> AnyView {
    let name = RwSignal::new(own.unwrap_or_default());
    let field = text("Nickname", name)
        .hint("For all of this course's leaderboards. Leave it empty to stay off them.");
    let form = form("Save", vec![field.view()], move || async move {
        let nickname = Some(name.get().trim().to_owned()).filter(|name| !name.is_empty());
        api::put::<IgnoredAny>(&course_api("nickname"), &Nickname { nickname }).await?;
        announce("Saved.");
        reload.now();
        Ok(())
    });
    card("Taking part", vec![form])
}
