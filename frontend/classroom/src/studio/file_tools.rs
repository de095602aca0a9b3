//! What can be done with the open file.

use warpschool_classroom_api::FileChange;

use super::desk::Desk;
use super::purposes;
use crate::shell::*;

pub fn toolbar(desk: Desk) -> AnyView {
    let open = move || desk.open.get_untracked();
    let download = button("Download").quiet().named("Download the file").runs(move || async move {
        desk.saved().await?;
        Ok(api::download(&desk.address(&format!("/file?path={}", api::encoded(&open())))).await?)
    });
    let rename = button("Rename").quiet().named("Rename the file").opens("Rename the file", move |close| {
        let (old, name) = (StoredValue::new(open()), RwSignal::new(open()));
        form("Rename", vec![text("Name", name).code().required().view()], move || async move {
            let new = name.read_untracked().trim().to_owned();
            desk.change(&old.get_value(), FileChange::Rename(new.clone())).await?;
            desk.open.set(new);
            close.run(());
            Ok(())
        })
    });
    let question = "Delete the open file from the draft? Published versions keep theirs.";
    let delete = button("Delete").quiet().named("Delete the file").confirms(question, move || async move {
        let path = open();
        desk.discard(&path);
        if desk.revision_of(&path).is_none() { Ok(()) } else { desk.change(&path, FileChange::Delete).await }
    });
    view! {
        <div class="toolbar">
            <h2 class="code">{move || desk.open.get()}</h2>
            {actions(vec![download, rename, delete])}
            <p class="muted">{move || prose(purposes::of(&desk.open.read()).help)}</p>
        </div>
    }
    .into_any()
}
