//! Comments on a submission's lines.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{LineComment, NewLineComment, Submission};
use warpschool_kit::editor::{Editor, Place};

use crate::grading::{is_live, is_staff};
use crate::shell::*;

/// How much of its line a comment quotes, in characters.
const QUOTED: usize = 160;

pub fn view(submission: &Submission, editor: Editor) -> AnyView {
    let (comments, may_mark) = (RwSignal::new(submission.comments.clone()), is_staff() && is_live());
    Effect::new(move || editor.highlighted.set(comments.read().iter().map(|comment| comment.line).collect()));
    let list = move || {
        let mut all = comments.get();
        all.sort_by_key(|comment| comment.line);
        let items: Vec<_> =
            all.iter().map(|each| comment(each, editor, may_mark.then_some(comments))).collect();
        (!items.is_empty()).then(|| {
            afresh(view! { <ul class="cards comments" aria-label="Line comments">{items}</ul> }.into_any())
        })
    };
    (list, may_mark.then(|| writer(submission, editor, comments))).into_any()
}

/// It can be deleted where it is given its list.
fn comment(comment: &LineComment, editor: Editor, list: Option<RwSignal<Vec<LineComment>>>) -> AnyView {
    let (line, id) = (comment.line, StoredValue::new(comment.id.clone()));
    let quote: String = editor.document().with_untracked(|document| {
        let text = document.text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
        text.trim().chars().take(QUOTED).collect()
    });
    let delete = list.map(|list| {
        let delete = button("Delete").quiet().named(&format!("Delete the comment on line {line}"));
        delete.confirms(&format!("Delete “{}”?", comment.text), move || async move {
            let id = id.get_value();
            api::delete::<IgnoredAny>(&course_api(&format!("comments/{id}"))).await?;
            list.write().retain(|other| other.id != id);
            Ok(())
        })
    });
    view! {
        <li data-tone="busy">
            <header>
                <button class="link" on:click=move |_| editor.go_to(&Place { file: None, line, column: 1 })>{format!("Line {line}")}</button>
                <span class="muted">{format!("{}, {}", comment.author, time_text(comment.written.at))}</span>
                <span class="spacer"></span>
                {delete}
            </header>
            {(!quote.is_empty()).then(|| view! { <p><code>{quote}</code></p> })}
            {paragraph(&comment.text)}
        </li>
    }
    .into_any()
}

fn writer(submission: &Submission, editor: Editor, comments: RwSignal<Vec<LineComment>>) -> AnyView {
    let (line, words) = (RwSignal::new(Some(1.0)), RwSignal::new(String::new()));
    Effect::new(move || line.set(Some(editor.line.get().into())));
    warn_before_leaving(move || !words.read().is_empty());
    let last = submission.source.lines().count().max(1) as f64;
    let fields = vec![
        number("Line", line).hint("Or click it.").whole().range(1.0, last).required().view(),
        textarea("Comment on the line", words).required().view(),
    ];
    let address =
        StoredValue::new(course_api(&format!("submissions/{}/comments", submission.entry.receipt.id)));
    form("Add the comment", vec![group("comment-fields", fields)], move || async move {
        let new = NewLineComment { line: line.get().unwrap_or_default() as u32, text: words.get() };
        let added = api::post(&address.get_value(), &new).await?;
        comments.write().push(added);
        words.set(String::new());
        Ok(())
    })
}
