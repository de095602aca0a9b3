//! Tables of any length, a page at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use leptos::prelude::*;

use super::loading::afresh;
use super::{Kept, grouped, note, table, text};

const PAGE_ROWS: usize = 50;
const SEARCHED_FROM: usize = 12;

thread_local! {
    /// Each table's search and page, which outlast a reload of its rows.
    static PLACES: RefCell<HashMap<String, (String, usize)>> = RefCell::default();
}

type Cells = dyn Fn(usize) -> Vec<AnyView>;

/// `words` is what a search looks through. The first cell names its row.
pub fn paged_table<T: 'static>(
    label: &str,
    headings: &[&str],
    items: Vec<T>,
    words: impl Fn(&T) -> String,
    cells: impl Fn(&T) -> Vec<AnyView> + 'static,
) -> AnyView {
    let words = items.iter().map(|item| words(item).to_lowercase()).collect();
    paged(label, headings, words, Rc::new(move |index| cells(&items[index])))
}

fn paged(label: &str, headings: &[&str], words: Vec<String>, cells: Rc<Cells>) -> AnyView {
    let (cells, label): (Kept<Cells>, _) = (StoredValue::new_local(cells), label.to_owned());
    let headings: Vec<_> = headings.iter().map(|&heading| heading.to_owned()).collect();
    let is_searched = words.len() >= SEARCHED_FROM;
    let key = format!("{} {label}", super::app::here().0);
    let place =
        PLACES.with_borrow(|places| places.get(&key).filter(|_| is_searched).cloned()).unwrap_or_default();
    let (search, asked) = (RwSignal::new(place.0), RwSignal::new(place.1));
    Effect::watch(move || search.track(), move |(), _, _| asked.set(0), false);
    Effect::new(move || {
        PLACES.with_borrow_mut(|places| _ = places.insert(key.clone(), (search.get(), asked.get())))
    });
    let found = Memo::new(move |_| {
        let search = search.read().to_lowercase();
        let is_found = |&index: &usize| search.split_whitespace().all(|word| words[index].contains(word));
        (0..words.len()).filter(is_found).collect::<Vec<_>>()
    });
    let last = Memo::new(move |_| found.read().len().saturating_sub(1) / PAGE_ROWS);
    let page = Memo::new(move |_| asked.get().min(last.get()));
    let rows = move || {
        let shown: Vec<_> =
            found.read().iter().copied().skip(page.get() * PAGE_ROWS).take(PAGE_ROWS).collect();
        if shown.is_empty() && is_searched {
            return note("Nothing matches this search.");
        }
        let rows = untrack(|| shown.into_iter().map(&*cells.get_value()).collect());
        afresh(table(&label, &headings.iter().map(String::as_str).collect::<Vec<_>>(), rows))
    };
    let position = move || {
        let (count, first) = (found.read().len(), page.get() * PAGE_ROWS);
        let [first, last, count] =
            [first + 1, count.min(first + PAGE_ROWS), count].map(|it| grouped(it as u64));
        format!("{first}–{last} of {count}")
    };
    view! {
        <div class="listing">
            <div class="listing-bar" hidden=!is_searched>
                {is_searched.then(|| text("Search", search).kind("search").view())}
                <div class="actions" hidden=move || last.get() == 0>
                    <span class="muted" aria-live="polite">{position}</span>
                    <button type="button" class="button" disabled=move || page.get() == 0 on:click=move |_| asked.set(page.get() - 1)>"Previous"</button>
                    <button type="button" class="button" disabled=move || page.get() == last.get() on:click=move |_| asked.set(page.get() + 1)>"Next"</button>
                </div>
            </div>
            {rows}
        </div>
    }
    .into_any()
}
