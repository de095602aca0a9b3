//! The administrator's page of LMSes.

use warpschool_classroom_api::{Account, LmsAdministration, LmsRegistration, RegisteredLms};

use super::administration::for_administrator;
use crate::shell::{self, *};

const ADDRESS: &str = "/api/administration/lms";

pub fn page(account: Account) -> AnyView {
    for_administrator(&account, || {
        let content = load(ADDRESS.into(), |all: LmsAdministration, reload| {
            (ours(&all), theirs(all.platforms, reload)).into_any()
        });
        shell::page(
            "LMSes",
            vec![button("Back to administration").leads_to("/administration")],
            vec![content],
        )
    })
}

fn ours(all: &LmsAdministration) -> AnyView {
    let fields = vec![
        copy_field("Login URL", &all.login_url),
        copy_field("Tool URL, redirect URI and deep linking URL", &all.launch_url),
        copy_field("Public key set URL (JWKS)", &all.keys_url),
    ];
    let lead = note(
        "Add Warpschool as an LTI 1.3 tool. Allow deep linking, names and roles, line items and scores, and share \
         names and addresses.",
    );
    let warning = (!all.login_url.starts_with("https:")).then(|| {
        notice(
            Tone::Warning,
            "An LMS needs addresses that start with https://. Start the server with --public-url.",
        )
    });
    card(
        "What to enter in the LMS",
        [Some(lead), warning, Some(group("form", fields))].into_iter().flatten().collect(),
    )
}

fn theirs(platforms: Vec<RegisteredLms>, reload: Reload) -> AnyView {
    let blank = LmsRegistration {
        verifies_addresses: true,
        instructors_may_teach: true,
        ..LmsRegistration::default()
    };
    let add = button("Register an LMS")
        .icon("add")
        .primary()
        .opens("Register an LMS", move |_| editor(None, blank.clone(), reload));
    let list = match platforms.is_empty() {
        true => empty(
            "No LMS is registered",
            "Add the tool in the LMS first. It then shows what to register here.",
        ),
        false => {
            let rows = platforms.into_iter().map(|platform| row(platform, reload)).collect();
            table("Registered LMSes", &["Name", "Issuer", "Client id", "Courses", "State", "Actions"], rows)
        }
    };
    card_with("Registered", vec![add], vec![list])
}

fn row(
    RegisteredLms { id, registration, linked_courses, problem }: RegisteredLms,
    reload: Reload,
) -> Vec<AnyView> {
    let (address, name) = (StoredValue::new(format!("{ADDRESS}/{id}")), registration.name.clone());
    let state = match problem {
        _ if registration.deployments.is_empty() => tag(Tone::Warning, "Needs a deployment id"),
        Some(problem) => (tag(Tone::Warning, "Scores wait"), paragraph(&problem)).into_any(),
        None => tag(Tone::Plain, "No problem seen"),
    };
    let texts = [
        name.clone(),
        registration.issuer.clone(),
        registration.client_id.clone(),
        linked_courses.to_string(),
    ];
    let edit = button("Edit").quiet().named(&format!("Edit {name}"));
    let edit = edit.opens(&name, move |_| editor(Some(address.get_value()), registration.clone(), reload));
    let question = "Its courses are unlinked, and scores that wait are not sent. Whoever signs in through it alone is \
                    locked out. To change its client id or addresses, edit it instead.";
    let remove =
        button("Remove").quiet().named(&format!("Remove {name}")).confirms(question, move || async move {
            api::delete::<()>(&address.get_value()).await?;
            reload.now();
            Ok(())
        });
    texts.into_iter().map(IntoAny::into_any).chain([state, actions(vec![edit, remove])]).collect()
}

fn editor(address: Option<String>, it: LmsRegistration, reload: Reload) -> AnyView {
    let [name, issuer, client_id, authorization_url, token_url, keys_url] =
        [it.name, it.issuer, it.client_id, it.authorization_url, it.token_url, it.keys_url]
            .map(RwSignal::new);
    let [deployments, origins, audience] =
        [it.deployments.join("\n"), it.service_origins.join("\n"), it.token_audience.unwrap_or_default()]
            .map(RwSignal::new);
    let [verifies, may_teach] = [it.verifies_addresses, it.instructors_may_teach].map(RwSignal::new);
    let fields = vec![
        text("Name", name).required().view(),
        text("Issuer", issuer).hint("Also called the platform id.").required().view(),
        text("Client id", client_id).required().view(),
        textarea("Deployment ids", deployments).hint("One a line. A launch from any other is refused.").view(),
        text("Authorisation URL", authorization_url).kind("url").required().view(),
        text("Token URL", token_url).kind("url").required().view(),
        text("Key set URL", keys_url).kind("url").required().view(),
        text("Token audience", audience).hint("Leave it empty unless the LMS names one.").view(),
        textarea("Other addresses", origins)
            .hint("One a line: where people open the LMS, if the three URLs are on other hosts. Tokens go nowhere else.")
            .view(),
        checkbox("Its email addresses can be trusted", verifies)
            .hint("They then find the accounts that rosters made. Turn it off if users can enter any address.")
            .view(),
        checkbox("Its instructors may create courses here", may_teach).view(),
    ];
    let (verb, address) = (if address.is_some() { "Save" } else { "Register" }, StoredValue::new(address));
    form(verb, fields, move || async move {
        let lines = |field: RwSignal<String>| field.get_untracked().lines().map(String::from).collect();
        let registration = LmsRegistration {
            name: name.get_untracked(),
            issuer: issuer.get_untracked(),
            client_id: client_id.get_untracked(),
            deployments: lines(deployments),
            authorization_url: authorization_url.get_untracked(),
            token_url: token_url.get_untracked(),
            keys_url: keys_url.get_untracked(),
            token_audience: Some(audience.get_untracked()),
            service_origins: lines(origins),
            verifies_addresses: verifies.get_untracked(),
            instructors_may_teach: may_teach.get_untracked(),
        };
        match address.get_value() {
            Some(address) => api::put::<()>(&address, &registration).await?,
            None => _ = api::post::<String>(ADDRESS, &registration).await?,
        }
        announce("The registration is saved.");
        reload.now();
        Ok(())
    })
}
