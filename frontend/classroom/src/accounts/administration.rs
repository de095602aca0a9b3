//! The administrator's page: the server's people, courses and settings.

use warpschool_classroom_api::{
    Account, CourseEntry, Link, NewPerson, People, PersonChange, Role, ServerSettings,
};

use crate::shell::{self, *};

const PEOPLE: &str = "/api/administration/people";

pub fn page(account: Account) -> AnyView {
    for_administrator(&account, || {
        let queue = button("Queue and workers").leads_to("/administration/queue");
        let lmses = button("LMSes").leads_to("/administration/lms");
        shell::page("Administration", vec![queue, lmses], vec![people(), courses(), settings()])
    })
}

pub(super) fn for_administrator(account: &Account, page: fn() -> AnyView) -> AnyView {
    if account.is_administrator { page() } else { not_found("This page is for the server's administrators.") }
}

fn people() -> AnyView {
    let (search, changed) = (RwSignal::<String>::default(), Trigger::new());
    let find = move || {
        changed.track();
        let address = format!("{PEOPLE}?search={}", api::encoded(&search.read()));
        async move { api::get(&address).await }
    };
    let list = load_with(find, |People { people, total }, reload| {
        let count = match people.len() < total as usize {
            true => {
                format!("The first {} of {}. Search to find the others.", people.len(), grouped(total.into()))
            }
            false => counted(total.into(), "account"),
        };
        let rows = people.into_iter().map(|person| row(person, reload)).collect();
        (table("Accounts", &["Name", "Signs in as", "Rights", "Actions"], rows), note(&count)).into_any()
    });
    let invite = button("Invite an instructor")
        .icon("add")
        .opens("Invite an instructor", move |_| invitation(changed));
    card_with("People", vec![invite], vec![text("Search", search).kind("search").view(), list])
}

fn invitation(changed: Trigger) -> AnyView {
    let (name, email, link) =
        (RwSignal::<String>::default(), RwSignal::<String>::default(), RwSignal::new(None::<Link>));
    let ask = move || {
        let fields = vec![
            text("Name", name).required().view(),
            text("Email address", email).kind("email").required().view(),
        ];
        form("Create the invitation", fields, move || async move {
            let person =
                NewPerson { name: name.get_untracked(), email: email.get_untracked(), may_teach: true };
            link.set(Some(api::post(PEOPLE, &person).await?));
            changed.notify();
            Ok(())
        })
    };
    (move || link.get().map_or_else(ask, |link| super::link_to_pass_on(&link))).into_any()
}

fn row(person: Account, reload: Reload) -> Vec<AnyView> {
    let rights = match &person {
        person if person.is_administrator => "Administrator",
        person if person.may_teach => "Creates courses",
        _ => "",
    };
    let link = super::link_button(&person.name, person.is_active, format!("{PEOPLE}/{}/link", person.id));
    let (name, handle) = (person.name.clone(), person.handle().to_owned());
    let edit =
        button("Edit").quiet().named(&format!("Edit {name}")).opens(&name, move |_| editor(&person, reload));
    vec![name.into_any(), handle.into_any(), rights.into_any(), actions(vec![edit, link])]
}

fn editor(person: &Account, reload: Reload) -> AnyView {
    let address = StoredValue::new(format!("{PEOPLE}/{}", person.id));
    let (name, email) =
        (RwSignal::new(person.name.clone()), RwSignal::new(person.email.clone().unwrap_or_default()));
    let (may_teach, is_administrator) =
        (RwSignal::new(person.may_teach), RwSignal::new(person.is_administrator));
    let fields = vec![
        text("Name", name).required().view(),
        text("Email address", email).kind("email").view(),
        checkbox("May create courses", may_teach).view(),
        checkbox("Administrator", is_administrator).view(),
    ];
    let save = form("Save", fields, move || async move {
        let change = PersonChange {
            name: name.get_untracked(),
            email: Some(email.get_untracked()).filter(|email| !email.is_empty()),
            may_teach: may_teach.get_untracked(),
            is_administrator: is_administrator.get_untracked(),
        };
        api::put::<()>(&address.get_value(), &change).await?;
        reload.now();
        Ok(())
    });
    let question = format!(
        "Erase {} with their drafts, submissions and marks in every course? This cannot be undone.",
        person.name
    );
    (save, crate::courses::personal_data(address.get_value(), &question, reload)).into_any()
}

fn courses() -> AnyView {
    let list = load("/api/administration/courses".into(), |courses: Vec<CourseEntry>, _| {
        if courses.is_empty() {
            return note("There is no course yet.");
        }
        paged_table(
            "All courses",
            &["Course", "State", "Actions"],
            courses,
            |course| course.title.clone(),
            |course| {
                let id = StoredValue::new(course.id.clone());
                let enter = match course.role {
                    Some(Role::Instructor) => {
                        button("Open").quiet().leads_to(&format!("/courses/{}", course.id))
                    }
                    _ => button("Become an instructor").quiet().confirms(
                        "Its staff will see you among its people.",
                        move || async move {
                            api::post::<()>(
                                &format!("/api/administration/courses/{}/entry", id.get_value()),
                                &(),
                            )
                            .await?;
                            go(&format!("/courses/{}", id.get_value()));
                            Ok(())
                        },
                    ),
                };
                vec![
                    course.title.clone().into_any(),
                    if course.is_archived { "Archived" } else { "Open" }.into_any(),
                    enter,
                ]
            },
        )
    });
    card("Courses", vec![list])
}

fn settings() -> AnyView {
    const ADDRESS: &str = "/api/administration/settings";
    let settings = load(ADDRESS.into(), |settings: ServerSettings, _| {
        let is_open = RwSignal::new(settings.anonymous_runs);
        let field = checkbox("Visitors may run code without signing in", is_open);
        let field = field.hint("WGSL runs in the visitor's own browser either way.").view();
        form("Save the settings", vec![field], move || async move {
            api::put::<()>(ADDRESS, &ServerSettings { anonymous_runs: is_open.get_untracked() }).await?;
            announce("The settings are saved.");
            Ok(())
        })
    });
    card("Settings", vec![settings])
}
