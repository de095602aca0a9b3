//! An exercise's published versions, and its folder as a zip.

use warpschool_classroom_api::{DraftRevision, ExerciseVersion};

use super::desk::Desk;
use super::practice_link;
use crate::shell::*;

pub fn view(desk: Desk) -> AnyView {
    let export = button("Export as a zip").icon("download").runs(move || async move {
        desk.saved().await?;
        Ok(api::download(&desk.address("/archive")).await?)
    });
    let import = button("Replace from a zip")
        .icon("upload")
        .opens("Replace the draft", move |close| replace(desk, close));
    let latest = Memo::new(move |_| desk.draft.read().exercise.published);
    let fetch = move || {
        latest.track();
        async move { api::get(&desk.address("/versions")).await }
    };
    let list = load_with(fetch, move |versions: Vec<ExerciseVersion>, _| {
        if versions.is_empty() {
            return empty(
                "No version yet",
                "Publish freezes the draft as version 1. A version never changes.",
            );
        }
        paged_table(
            "Versions",
            &["Version", "Published", "Actions"],
            versions,
            |it| it.number.to_string(),
            move |it| row(desk, it),
        )
    });
    group("stack", vec![actions(vec![export, import]), list])
}

fn row(desk: Desk, version: &ExerciseVersion) -> Vec<AnyView> {
    let number = version.number;
    let question = format!(
        "Replace all files of the draft with those of version {number}? What is not published is lost."
    );
    let restore = button("Restore").quiet().named(&format!("Restore version {number}")).confirms(
        &question,
        move || async move {
            let seen = DraftRevision { revision: desk.saved().await? };
            desk.request(api::post(&desk.address(&format!("/versions/{number}/restorations")), &seen))
                .await?;
            announce(&format!("The draft is now as version {number} was."));
            Ok(())
        },
    );
    let export = button("Export").quiet().named(&format!("Export version {number}"));
    let open = view! { <a href=practice_link(&version.key) target="_blank" rel="external">{format!("Version {number}")}</a> };
    let buttons =
        actions(vec![export.downloads(&desk.address(&format!("/versions/{number}/archive"))), restore]);
    vec![open.into_any(), time_text(version.published_at).into_any(), buttons]
}

fn replace(desk: Desk, close: Callback<()>) -> AnyView {
    let chosen = RwSignal::new(None::<ChosenFile>);
    let hint = "Its files take the place of all the draft's. Published versions stay as they are.";
    form(
        "Replace",
        vec![file("Zip of the exercise's folder", ".zip", chosen).hint(hint).required().view()],
        move || async move {
            let zip = chosen.get_untracked().ok_or("Choose a file.")?;
            let address = desk.address(&format!("/archive?revision={}", desk.saved().await?));
            desk.request(api::upload(Method::PUT, &address, &zip.bytes)).await?;
            close.run(());
            announce("The draft is replaced.");
            Ok(())
        },
    )
}
