//! Where a one-time link leads.

use warpschool_classroom_api::{Account, LinkQuestion, LinkUse, Session};

use crate::shell::*;

pub fn page() -> AnyView {
    let token = RwSignal::new(fragment());
    listen(leptos::ev::hashchange, move |_| token.set(fragment()));
    let read = move || {
        let question = LinkQuestion { token: token.get() };
        async move { Ok(api::post::<Session>("/api/links/read", &question).await) }
    };
    load_with(read, move |link, _| match link {
        Ok(Session { account }) => choose_password(token, account),
        Err(error) => {
            let parts =
                vec![paragraph(&error.to_string()), actions(vec![button("Sign in").leads_to("/sign-in")])];
            narrow_page("This link does not work", parts)
        }
    })
}

fn choose_password(token: RwSignal<String>, account: Option<Account>) -> AnyView {
    let name = RwSignal::new(account.as_ref().map(|it| it.name.clone()).unwrap_or_default());
    let handle = RwSignal::new(account.as_ref().map(|it| it.handle().to_owned()).unwrap_or_default());
    let password = RwSignal::default();
    let (title, verb, lead) = match &account {
        None => (
            "Set up Warpschool",
            "Create the administrator",
            "This first account can create courses, and invite other instructors.",
        ),
        Some(account) if account.is_active => {
            ("Choose a new password", "Set the password", "This signs you out everywhere else.")
        }
        Some(_) => ("Welcome to Warpschool", "Set the password", "Choose a password, and you are in."),
    };
    let handle_field = match account {
        None => text("Email address", handle).kind("email").required(),
        Some(_) => text("You sign in as", handle).disabled(true),
    };
    let fields = vec![
        text("Your name", name).autocomplete("name").required().view(),
        handle_field.autocomplete("username").view(),
        super::new_password("Password", password),
    ];
    let submit = move || async move {
        let form = LinkUse {
            token: token.get_untracked(),
            password: password.get_untracked(),
            name: Some(name.get_untracked()),
            email: Some(handle.get_untracked()),
        };
        super::arrive(api::post("/api/links/use", &form).await?, "/courses").await;
        Ok(())
    };
    narrow_page(title, vec![paragraph(lead), form(verb, fields, submit)])
}
