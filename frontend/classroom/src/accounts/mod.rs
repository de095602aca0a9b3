//! Getting in, and one's own account.

pub mod administration;
pub mod arrival;
pub mod join;
pub mod own;
pub mod platforms;
pub mod queue;
pub mod sign_in;
pub mod welcome;

use warpschool_classroom_api::{Link, MIN_PASSWORD_CHARACTERS, Session};
use warpschool_kit::work;

use crate::shell::*;

/// Brings along what the visitor did in this browser, and opens the page that they were after.
async fn arrive(session: Session, address: &str) {
    set_account(session.account);
    work::send_everything().await;
    _ = location().assign(address);
}

fn new_password(label: &str, password: RwSignal<String>) -> AnyView {
    let hint = format!("At least {MIN_PASSWORD_CHARACTERS} characters. A few words together do well.");
    text(label, password).kind("password").autocomplete("new-password").hint(&hint).required().view()
}

pub fn whole_address(path: &str) -> String {
    location().origin().unwrap_or_default() + path
}

pub fn link_to_pass_on(link: &Link) -> AnyView {
    let advice =
        format!("Send it to this person alone. It works once, until {}.", time_text(link.expires_at));
    group("form", vec![copy_field("Link", &whole_address(&link.path)), note(&advice)])
}

/// Opens a dialog with a new invitation or reset, which `address` issues.
pub fn link_button(name: &str, is_active: bool, address: String) -> AnyView {
    let (label, title) = match is_active {
        true => ("Reset link", format!("Reset link for {name}")),
        false => ("Invitation", format!("Invitation for {name}")),
    };
    button(label).quiet().named(&title).opens(&title, move |_| {
        let address = address.clone();
        let issue = move || {
            let address = address.clone();
            async move { api::post(&address, &()).await }
        };
        load_with(issue, |link: Link, _| link_to_pass_on(&link))
    })
}
