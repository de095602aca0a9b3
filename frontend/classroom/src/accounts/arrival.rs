//! Where a campus sign-in or an LMS's launch comes in. Most pass straight through.

use warpschool_classroom_api::{
    Account, Arrival, ArrivalChoice, ArrivalRequest, ArrivalStep, CourseSettings, Named,
};
use warpschool_kit::work;

use crate::shell::*;

#[derive(Clone, Copy)]
struct Journey {
    ticket: StoredValue<String>,
    arrival: RwSignal<Option<Arrival>>,
}

impl Journey {
    async fn advance(self, choice: Option<ArrivalChoice>) -> Result<(), Failure> {
        let request = ArrivalRequest { ticket: self.ticket.get_value(), choice };
        let arrival: Arrival = api::post("/api/arrivals", &request).await?;
        if !matches!(arrival.step, ArrivalStep::Account { .. }) {
            set_account(arrival.account.clone());
            work::send_everything().await;
        }
        match &arrival.step {
            ArrivalStep::Done { next } if !arrival.has_lost_password => _ = location().replace(next),
            _ => self.arrival.set(Some(arrival)),
        }
        Ok(())
    }

    fn offer(self, button: Button, choice: ArrivalChoice) -> AnyView {
        button.runs(move || self.advance(Some(choice.clone())))
    }
}

pub fn page() -> AnyView {
    let ticket = StoredValue::new(untrack(|| query("ticket")).unwrap_or_default());
    let journey = Journey { ticket, arrival: RwSignal::default() };
    let start = move || async move { Ok(journey.advance(None).await.err()) };
    load_with(start, move |failure, reload| match failure {
        Some(Failure(cause)) => {
            let ways =
                vec![button("Try again").on(move || reload.now()), button("Sign in").leads_to("/sign-in")];
            narrow_page("You could not be signed in", vec![notice(Tone::Failed, &cause), actions(ways)])
        }
        None => (move || journey.arrival.get().map(|arrival| afresh(untrack(|| step(journey, arrival)))))
            .into_any(),
    })
}

fn step(journey: Journey, Arrival { account, has_lost_password, step }: Arrival) -> AnyView {
    let (title, mut parts) = match step {
        ArrivalStep::Done { next } => {
            ("You are signed in", vec![actions(vec![button("Continue").primary().leaves_for(&next)])])
        }
        ArrivalStep::Account { name, taken } => {
            ("Which account is yours?", accounts(journey, &name, taken, account))
        }
        ArrivalStep::Course { title, courses, may_create } => {
            ("Link this course", course(journey, title, courses, may_create))
        }
        ArrivalStep::Assignment { course, assignments } => {
            ("Choose an assignment", assignment(journey, &course, assignments))
        }
    };
    if has_lost_password {
        let text = "This account was made with a join code, and nobody had checked its address. So its password no \
                    longer works: from now on, sign in as you just did. If you did not make it, tell your instructor.";
        parts.insert(0, notice(Tone::Info, text));
    }
    narrow_page(title, parts)
}

fn accounts(journey: Journey, name: &str, taken: Option<String>, present: Option<Account>) -> Vec<AnyView> {
    let lead = match &taken {
        Some(taken) => format!(
            "Welcome, {name}. An account for {taken} exists already. Show once that it is yours, and from then on you come straight in."
        ),
        None => format!(
            "Welcome, {name}. If you have an account here, connect it, so that your courses and work stay together."
        ),
    };
    let is_new_likely = taken.is_none() && present.is_none();
    let emphasised =
        |label: &str, is_first: bool| if is_first { button(label).primary() } else { button(label) };
    let sign_in =
        format!("/sign-in?next={}", api::encoded(&format!("/arrival?ticket={}", journey.ticket.get_value())));
    let sign_in = match present {
        Some(_) => button("Sign in to another account"),
        None => emphasised("Sign in to my account", !is_new_likely),
    }
    .leads_to(&sign_in);
    let connect = present.map(|account| {
        let handle = Some(account.handle()).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
        let label = format!("Connect to {}{}", account.name, handle.unwrap_or_default());
        journey.offer(button(&label).primary(), ArrivalChoice::PresentAccount)
    });
    let new = journey.offer(emphasised("Start with a new account", is_new_likely), ArrivalChoice::NewAccount);
    let help = taken.map(|_| {
        note("No password? Open your invitation, or ask your instructor for a link that resets it.")
    });
    let choices = group("choices", connect.into_iter().chain([sign_in, new]).collect());
    [paragraph(&lead), choices].into_iter().chain(help).collect()
}

fn course(journey: Journey, title: String, courses: Vec<Named>, may_create: bool) -> Vec<AnyView> {
    let lead = paragraph(&format!(
        "Students who open Warpschool from {title} will join the course that you choose."
    ));
    let existing = courses.first().map(|first| RwSignal::new(first.id.clone())).map(|id| {
        let field = select("Course", id, courses.into_iter().map(|it| (it.id, it.name)).collect());
        let field = field.hint("For a new term, first copy last term's course on its Settings page. Links that the LMS copied then go on working.");
        let link = form("Link this course", vec![field.view()], move || journey.advance(Some(ArrivalChoice::Course { id: id.get_untracked() })));
        card("A course that you teach", vec![link])
    });
    let new = may_create.then(|| {
        let (title, zone) = (RwSignal::new(title), RwSignal::default());
        let create = form("Create the course", crate::courses::settings_fields(title, zone), move || {
            let settings = CourseSettings { title: title.get_untracked(), time_zone: zone.get_untracked() };
            journey.advance(Some(ArrivalChoice::NewCourse { settings }))
        });
        card("A new course", vec![create])
    });
    if existing.is_none() && new.is_none() {
        return vec![empty(
            "You teach no course here",
            "Ask an administrator of Warpschool to let you create courses.",
        )];
    }
    [Some(lead), existing, new].into_iter().flatten().collect()
}

fn assignment(journey: Journey, course: &str, assignments: Vec<Named>) -> Vec<AnyView> {
    let back = format!("/lti/return?ticket={}", api::encoded(&journey.ticket.get_value()));
    let choice = |it: Named| button(&it.name).leaves_for(&format!("{back}&assignment={}", it.id));
    let list = match assignments.is_empty() {
        true => empty("No assignments yet", "Create one, and then add the link in your LMS again."),
        false => group("choices", assignments.into_iter().map(choice).collect()),
    };
    let create = button("New assignment").leads_to(&format!("/courses/{course}/assignments/new"));
    vec![
        note("Your LMS gets a link to it, and a column for its scores."),
        list,
        actions(vec![create, button("Cancel").leaves_for(&back)]),
    ]
}
