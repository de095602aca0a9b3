//! The page of one's own account.

use warpschool_classroom_api::{Account, ApiToken, OwnSignIns, PasswordChange, Rename, Session};
use warpschool_kit::work;

use crate::shell::{self, *};

pub fn page(account: Account) -> AnyView {
    let sign_out = button("Sign out").runs(|| async {
        work::send_everything().await;
        api::delete::<Session>("/api/session").await?;
        work::forget_what_was_sent();
        set_account(None);
        _ = location().assign("/");
        Ok(())
    });
    shell::page("Your account", vec![sign_out], vec![profile(account), sign_ins(), tokens()])
}

fn profile(account: Account) -> AnyView {
    let name = RwSignal::new(account.name.clone());
    let handles: Vec<_> = account.email.into_iter().chain(account.login).collect();
    let rename = form("Save the name", vec![text("Name", name).required().view()], move || async move {
        set_account(Some(api::put("/api/account/name", &Rename { name: name.get_untracked() }).await?));
        announce("Your name is saved.");
        Ok(())
    });
    let handles = (!handles.is_empty()).then(|| note(&format!("You sign in as {}.", handles.join(" or "))));
    card("Profile", handles.into_iter().chain([rename]).collect())
}

fn sign_ins() -> AnyView {
    load("/api/account/sign-ins".into(), |OwnSignIns { has_password, connections }, _| {
        let text = format!("You can sign in through {}.", connections.join(" or "));
        let connections = (!connections.is_empty()).then(|| card("Campus and LMS", vec![note(&text)]));
        (connections, has_password.then(password)).into_any()
    })
}

fn password() -> AnyView {
    let (old, new) = (RwSignal::<String>::default(), RwSignal::<String>::default());
    let fields = vec![
        text("Present password", old).kind("password").autocomplete("current-password").required().view(),
        super::new_password("New password", new),
    ];
    let change = form("Change the password", fields, move || async move {
        api::put::<()>(
            "/api/account/password",
            &PasswordChange { old: old.get_untracked(), new: new.get_untracked() },
        )
        .await?;
        [old, new].iter().for_each(|field| field.set(String::new()));
        announce("Your password is changed, and your other browsers are signed out.");
        Ok(())
    });
    card("Password", vec![change])
}

fn tokens() -> AnyView {
    let (name, secret) = (RwSignal::<String>::default(), RwSignal::new(None::<String>));
    let list = load("/api/account/tokens".into(), move |tokens: Vec<ApiToken>, reload| {
        let create = form(
            "Create a token",
            vec![text("What the token is for", name).required().view()],
            move || async move {
                let token: ApiToken =
                    api::post("/api/account/tokens", &Rename { name: name.get_untracked() }).await?;
                secret.set(token.secret);
                name.set(String::new());
                reload.now();
                Ok(())
            },
        );
        let rows: Vec<_> = tokens.into_iter().map(|token| token_row(token, reload)).collect();
        ((!rows.is_empty()).then(|| table("API tokens", &["For", "Created", "Actions"], rows)), create)
            .into_any()
    });
    let shown_once = move || {
        secret.get().map(|secret| afresh(copy_field("Your new token. It is shown this once", &secret)))
    };
    let lead = prose("A script that sends `Authorization: Bearer TOKEN` can do all that you can.");
    card("API tokens", vec![view! { <p class="muted">{lead}</p> }.into_any(), list, shown_once.into_any()])
}

fn token_row(token: ApiToken, reload: Reload) -> Vec<AnyView> {
    let address = StoredValue::new(format!("/api/account/tokens/{}", token.id));
    let revoke = button("Revoke").quiet().named(&format!("Revoke {}", token.name));
    let revoke = revoke.confirms("Scripts that use this token will stop working.", move || async move {
        api::delete::<()>(&address.get_value()).await?;
        reload.now();
        Ok(())
    });
    vec![token.name.into_any(), time(token.created_at), revoke]
}
