//! A course's people, and the ways by which more come in.

use warpschool_classroom_api::{Account, Member, MemberChange, NewMember, Role, Switch};

use crate::accounts::{link_button, whole_address};
use crate::shell::{self, *};

const ROLES: [Role; 3] = [Role::Student, Role::Assistant, Role::Instructor];

pub fn page() -> AnyView {
    let may_change = untrack(course).role == Role::Instructor && !untrack(course).is_archived;
    load(course_api("members"), move |mut members: Vec<Member>, reload| {
        let buttons = match may_change {
            true => vec![
                button("Add a person").icon("add").opens("Add a person", move |_| newcomer(reload)),
                button("Import a roster").primary().leads_to(&course_link("people/import")),
            ],
            false => Vec::new(),
        };
        let is_enrolled = |member: &&Member| member.role == Role::Student && !member.is_dropped;
        let students = members.iter().filter(is_enrolled).count() as u64;
        let waiting = members.iter().filter(|member| !member.account.is_active && !member.is_dropped).count();
        members.sort_by_key(|member| (member.is_dropped, std::cmp::Reverse(member.role)));
        let words = |it: &Member| {
            format!(
                "{} {} {} {} {}",
                it.account.name,
                it.account.handle(),
                it.role.title(),
                sections(it),
                state(it).1
            )
        };
        let headings = ["Name", "Signs in as", "Role", "Sections", "State", "Actions"];
        let headings = &headings[..if untrack(course).role == Role::Instructor { 6 } else { 5 }];
        let list = paged_table("People", headings, members, words, move |member| row(member, reload));
        let parts = [
            (may_change && waiting > 0).then(|| invitations(waiting)),
            Some(card(&counted(students, "student"), vec![list])),
            Some(join_code(may_change)),
        ];
        shell::page("People", buttons, parts.into_iter().flatten().collect())
    })
}

fn sections(member: &Member) -> String {
    let own = untrack(course).sections.into_iter().filter(|section| member.sections.contains(&section.id));
    own.map(|section| section.name).collect::<Vec<_>>().join(", ")
}

fn state(member: &Member) -> (Tone, &'static str) {
    match member {
        member if member.is_dropped => (Tone::Failed, "Dropped"),
        member if !member.account.is_active => (Tone::Warning, "No password yet"),
        member if member.account.is_self_made => (Tone::Info, "Joined by code"),
        _ => (Tone::Passed, "Active"),
    }
}

fn row(member: &Member, reload: Reload) -> Vec<AnyView> {
    let (account, (tone, state)) = (&member.account, state(member));
    let texts = [account.name.clone(), account.handle().into(), member.role.title().into(), sections(member)];
    let mut cells: Vec<_> = texts.into_iter().map(IntoAny::into_any).chain([tag(tone, state)]).collect();
    if untrack(course).role == Role::Instructor {
        let link = link_button(
            &account.name,
            account.is_active,
            course_api(&format!("members/{}/link", account.id)),
        );
        let (edit, member) =
            (button("Edit").quiet().named(&format!("Edit {}", account.name)), member.clone());
        let edit = edit.opens(&account.name, move |_| editor(&member, reload));
        cells.push(actions(if untrack(course).is_archived { vec![edit] } else { vec![edit, link] }));
    }
    cells
}

/// The fields of a role and of sections.
#[derive(Clone, Copy)]
struct Placing {
    role: RwSignal<String>,
    sections: StoredValue<Vec<(String, RwSignal<bool>)>>,
}

impl Placing {
    fn new(role: Role, chosen: &[String]) -> (Self, AnyView) {
        let role = RwSignal::new(role.title().to_owned());
        let roles = ROLES.map(|role| (role.title().to_owned(), role.title().to_owned())).into();
        let hint =
            "A TA sees the students of their own sections or, having none, the students who have none.";
        let (mut sections, mut boxes) = (Vec::new(), Vec::new());
        for section in untrack(course).sections {
            let is_in = RwSignal::new(chosen.contains(&section.id));
            boxes.push(checkbox(&section.name, is_in).view());
            sections.push((section.id, is_in));
        }
        let boxes = (!boxes.is_empty()).then(
            || view! { <fieldset class="section-choice"><legend>"Sections"</legend>{boxes}</fieldset> },
        );
        (
            Self { role, sections: StoredValue::new(sections) },
            (select("Role", role, roles).hint(hint).view(), boxes).into_any(),
        )
    }

    fn chosen(self) -> (Role, Vec<String>) {
        let role = ROLES.into_iter().find(|role| role.title() == *self.role.read_untracked());
        let sections = self.sections.get_value().into_iter().filter(|(_, is_in)| is_in.get_untracked());
        (role.unwrap_or(Role::Student), sections.map(|(id, _)| id).collect())
    }
}

fn newcomer(reload: Reload) -> AnyView {
    let (name, handle) = (RwSignal::<String>::default(), RwSignal::<String>::default());
    let (placing, placing_fields) = Placing::new(Role::Student, &[]);
    let fields = vec![
        text("Name", name).view(),
        text("Email address or login", handle).required().view(),
        placing_fields,
    ];
    form("Add", fields, move || async move {
        let (role, sections) = placing.chosen();
        let member = NewMember { name: name.get_untracked(), handle: handle.get_untracked(), role, sections };
        let account: Account = api::post(&course_api("members"), &member).await?;
        announce(&format!("{} is in the course.", account.name));
        reload.now();
        Ok(())
    })
}

fn editor(member: &Member, reload: Reload) -> AnyView {
    let address = StoredValue::new(course_api(&format!("members/{}", member.account.id)));
    let (is_dropped, (placing, placing_fields)) =
        (RwSignal::new(member.is_dropped), Placing::new(member.role, &member.sections));
    let dropping =
        checkbox("Dropped", is_dropped).hint("They cannot open the course. Their work is kept.").view();
    let save = form("Save", vec![placing_fields, dropping], move || async move {
        let (role, sections) = placing.chosen();
        api::put::<()>(
            &address.get_value(),
            &MemberChange { role, sections, is_dropped: is_dropped.get_untracked() },
        )
        .await?;
        reload.now();
        Ok(())
    });
    let ids =
        [("Login", &member.login), ("LMS id", &member.lms_id), ("Student number", &member.student_number)];
    let ids: Vec<_> = ids.into_iter().filter_map(|(name, id)| Some((name, id.clone()?.into_any()))).collect();
    let question = format!(
        "Erase {} from this course, with their submissions and marks? This cannot be undone.",
        member.account.name
    );
    (
        (!ids.is_empty()).then(|| facts(ids)),
        save,
        super::personal_data(address.get_value(), &question, reload),
    )
        .into_any()
}

fn invitations(waiting: usize) -> AnyView {
    let download = button("Download their invitations").icon("download");
    let download =
        download.runs(|| async { Ok(api::upload_for_download(&course_api("invitations"), &[]).await?) });
    let who =
        if waiting == 1 { "1 person has".into() } else { format!("{} people have", grouped(waiting as u64)) };
    notice_with(
        Tone::Info,
        &format!("{who} no password yet. Send each their own link, by a mail merge or your LMS."),
        download,
    )
}

fn join_code(may_change: bool) -> AnyView {
    let switch = move |label, on| {
        button(label).disabled(!may_change).runs(move || async move {
            api::put::<()>(&course_api("joining"), &Switch { on }).await?;
            reload_course();
            Ok(())
        })
    };
    let content = move || {
        afresh(match course().join_code {
            None => (
                note("With a code, students who are on no roster make their own accounts."),
                actions(vec![switch("Create a join code", true)]),
            )
                .into_any(),
            Some(code) => {
                let shown =
                    view! { <p class="join-code code">{format!("{}-{}", &code[..5], &code[5..])}</p> };
                let link = copy_field("Link to join", &whole_address(&format!("/join/{code}")));
                (shown, link, actions(vec![switch("Replace the code", true), switch("Close joining", false)]))
                    .into_any()
            }
        })
    };
    card("Join code", vec![content.into_any()])
}
