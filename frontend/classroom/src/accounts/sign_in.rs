use warpschool_classroom_api::{SignIn, SignInMethods};

use crate::shell::*;

/// Where to go afterwards. An address of another site is ignored.
fn next() -> String {
    let origin = location().origin().unwrap_or_default();
    let asked = untrack(|| query("next")).and_then(|next| web_sys::Url::new_with_base(&next, &origin).ok());
    asked.filter(|url| url.origin() == origin).map_or_else(|| "/courses".into(), |url| url.href())
}

pub fn page() -> AnyView {
    let (handle, password, next) = (RwSignal::default(), RwSignal::default(), StoredValue::new(next()));
    let fields = vec![
        text("Email address or login", handle).autocomplete("username").required().view(),
        text("Password", password).kind("password").autocomplete("current-password").required().view(),
    ];
    let sign_in = form("Sign in", fields, move || async move {
        let form = SignIn { handle: handle.get_untracked(), password: password.get_untracked() };
        super::arrive(api::post("/api/session", &form).await?, &next.get_value()).await;
        Ok(())
    });
    let help = view! {
        <p class="muted">"New here? Open your invitation link, or " <a href="/join">"use a join code"</a> "."</p>
        <p class="muted">"Lost your password? Your instructor or the administrator can give you a link that resets it."</p>
    };
    let campus = load("/api/sign-in-methods".into(), move |SignInMethods { campus }, _| {
        let address = format!("/oidc/login?next={}", api::encoded(&next.get_value()));
        let way_in = |label: String| {
            group(
                "campus-sign-in",
                vec![button(&label).primary().leaves_for(&address), note("or with a password")],
            )
        };
        campus.map(way_in).into_any()
    });
    narrow_page("Sign in", vec![campus, sign_in, help.into_any()])
}
