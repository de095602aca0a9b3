//! Joins a course by its code, and makes an account for a visitor.

use warpschool_classroom_api::{Join, SignUp};

use crate::shell::*;

pub fn page(code: &str) -> AnyView {
    let sign_in = format!("/sign-in?next={}", api::encoded(&format!("/join/{code}")));
    let code = RwSignal::new(code.to_owned());
    let code_field = text("Join code", code).code().autocomplete("off").required().view();
    let parts = match untrack(account) {
        Some(_) => vec![form("Join", vec![code_field], move || async move {
            let course: String =
                api::post("/api/enrolments", &Join { join_code: code.get_untracked() }).await?;
            go(&format!("/courses/{course}"));
            Ok(())
        })],
        None => {
            let other_way =
                view! { <p class="muted">"Have an account? " <a href=sign_in>"Sign in first"</a> "."</p> };
            vec![sign_up(code, code_field), other_way.into_any()]
        }
    };
    narrow_page("Join a course", parts)
}

fn sign_up(code: RwSignal<String>, code_field: AnyView) -> AnyView {
    let [name, email, password] = [(); 3].map(|()| RwSignal::<String>::default());
    let fields = vec![
        code_field,
        text("Your name", name).autocomplete("name").required().view(),
        text("Email address", email)
            .kind("email")
            .autocomplete("username")
            .hint("The one that your school knows.")
            .required()
            .view(),
        super::new_password("Password", password),
    ];
    form("Create the account and join", fields, move || async move {
        let [join_code, name, email, password] = [code, name, email, password].map(|it| it.get_untracked());
        let session = api::post("/api/accounts", &SignUp { join_code, name, email, password }).await?;
        super::arrive(session, "/courses").await;
        Ok(())
    })
}
