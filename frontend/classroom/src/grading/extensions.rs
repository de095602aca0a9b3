//! Extensions, extra time and excuses.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{
    AssignmentView, ExtensionGrant, ExtensionTerms, GrantedExtension, ItemWork, Marks, Member, Role,
};

use super::{assignment_link, may_instruct, page_under, words};
use crate::shell::*;

const SECTION: &str = "section/";

pub fn view(id: &str) -> AnyView {
    load(course_api(&format!("assignments/{id}")), |assignment: AssignmentView, _| {
        let (title, back) = (assignment.title.clone(), assignment_link(&assignment.id));
        let (address, assignment) = (address(&assignment), StoredValue::new(assignment));
        load(address, move |granted: Vec<GrantedExtension>, reload| {
            let mut buttons = Vec::new();
            if may_instruct() {
                buttons.push(button("Excuse a student").opens("Excuse a student", move |close| {
                    with_students(move |students| excuse(assignment, students, close))
                }));
                buttons.push(
                    button("Grant an extension").icon("add").primary().opens(
                        "Grant an extension",
                        move |_| {
                            with_students(move |students| grant(&assignment.get_value(), students, reload))
                        },
                    ),
                );
            }
            page_under((&title, &back), "Extensions", buttons, vec![list(granted, reload)])
        })
    })
}

fn address(assignment: &AssignmentView) -> String {
    course_api(&format!("assignments/{}/extensions", assignment.id))
}

/// The students come as a select's options, after one that chooses nobody.
fn with_students(show: impl Fn(Vec<(String, String)>) -> AnyView + 'static) -> AnyView {
    load(course_api("members"), move |members: Vec<Member>, _| {
        let students =
            members.into_iter().filter(|member| member.role == Role::Student && !member.is_dropped);
        let option =
            |Member { account, .. }| (account.id.clone(), format!("{} ({})", account.name, account.handle()));
        show([(String::new(), "Choose…".into())].into_iter().chain(students.map(option)).collect())
    })
}

fn list(granted: Vec<GrantedExtension>, reload: Reload) -> AnyView {
    if granted.is_empty() {
        return empty(
            "No extensions",
            "An instructor can give a student or a section more time or attempts, also after the due time.",
        );
    }
    let cells = move |extension: &GrantedExtension| {
        let address = StoredValue::new(course_api(&format!("extensions/{}", extension.id)));
        let question = format!(
            "The usual times and attempts will hold for {} again, also for work already submitted.",
            extension.name
        );
        let revoke =
            button("Revoke").named(&format!("Revoke: {}", extension.name)).danger().disabled(!may_instruct());
        let revoke = revoke.confirms(&question, move || async move {
            api::delete::<IgnoredAny>(&address.get_value()).await?;
            reload.now();
            Ok(())
        });
        let section = extension.grant.section.as_ref().map(|_| (" ", tag(Tone::Plain, "Section")));
        vec![
            (extension.name.clone(), section).into_any(),
            paragraph(&terms(&extension.grant.terms)),
            words::moment(&extension.due),
            paragraph(&extension.grant.reason),
            revoke,
        ]
    };
    paged_table(
        "Extensions",
        &["For", "Gives", "Due", "Reason", "Action"],
        granted,
        |it| it.name.clone(),
        cells,
    )
}

fn terms(terms: &ExtensionTerms) -> String {
    let parts = [
        (terms.days > 0).then(|| counted(terms.days.into(), "more day")),
        terms.due.as_ref().map(|_| "its own due time".into()),
        terms.time_multiplier.map(|multiplier| format!("{multiplier} × the time")),
        (terms.extra_attempts > 0).then(|| counted(terms.extra_attempts.into(), "more attempt")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn grant(assignment: &AssignmentView, mut options: Vec<(String, String)>, reload: Reload) -> AnyView {
    let sections = course()
        .sections
        .into_iter()
        .map(|it| (format!("{SECTION}{}", it.id), format!("Section: {}", it.name)));
    options.splice(1..1, sections);
    let [who, due, reason] = [(); 3].map(|()| RwSignal::new(String::new()));
    let [days, multiplier, attempts] = [(); 3].map(|()| RwSignal::new(None::<f64>));
    let mut more = vec![number("More attempts", attempts).whole().range(0.0, 100.0).view()];
    if assignment.exam_minutes.is_some() {
        more.push(
            number("Time multiplier", multiplier)
                .hint("1.5 gives half as long again.")
                .range(1.0, 10.0)
                .view(),
        );
    }
    let parts = vec![
        select("Student or section", who, options)
            .hint("It replaces any extension that they have here.")
            .required()
            .view(),
        fields_row(vec![
            number("More days", days).hint("To the same time on the clock.").whole().range(0.0, 365.0).view(),
            date_time("Or a new due time", due).hint(&format!("In {}.", course().time_zone)).view(),
        ]),
        fields_row(more),
        text("Reason", reason).hint("For staff alone.").view(),
    ];
    let address = StoredValue::new(address(assignment));
    form("Grant", parts, move || async move {
        let section = who.get().strip_prefix(SECTION).map(str::to_owned);
        let terms = ExtensionTerms {
            days: days.get().unwrap_or_default() as u32,
            due: Some(due.get()).filter(|due| !due.is_empty()),
            time_multiplier: multiplier.get(),
            extra_attempts: attempts.get().unwrap_or_default() as u32,
        };
        let grant = ExtensionGrant {
            person: section.is_none().then(|| who.get()),
            section,
            terms,
            reason: reason.get(),
        };
        api::post::<IgnoredAny>(&address.get_value(), &grant).await?;
        announce("The extension is granted.");
        reload.now();
        Ok(())
    })
}

fn excuse(
    assignment: StoredValue<AssignmentView>,
    students: Vec<(String, String)>,
    close: Callback<()>,
) -> AnyView {
    let who = RwSignal::new(String::new());
    let hint =
        "None of this assignment's exercises will count for them. An exercise's marking page takes it back.";
    form("Excuse", vec![select("Student", who, students).hint(hint).required().view()], move || async move {
        let person = who.get();
        for item in assignment.get_value().items {
            let address = course_api(&format!("items/{}/students/{person}", item.id));
            let marks = api::get::<ItemWork>(&address).await?.marks.unwrap_or_default();
            api::put::<IgnoredAny>(&format!("{address}/marks"), &Marks { is_excused: true, ..marks }).await?;
        }
        announce("The student is excused.");
        close.run(());
        Ok(())
    })
}
