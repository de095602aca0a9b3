//! Rosters from an LMS.

use super::*;

fn learner(name: &str) -> Value {
    json!({ "user_id": name, "roles": [LEARNER], "name": name, "email": format!("{name}@example.edu") })
}

fn page(members: &[Value], next: Option<&str>) -> Canned {
    let page = Canned::new(200, json!({ "members": members }));
    next.into_iter().fold(page, |page, next| {
        page.header("link", format!("</members>; rel=\"first\", <{next}>; rel=\"next\""))
    })
}

#[test]
fn a_roster_is_read_to_its_last_page_or_changes_nothing() {
    const SECOND: &str = "/members?Page=Ab,C;d&flag";
    let (school, mock) = campus();
    let sync = |query: &str| school.instructor.post(&school.path(&format!("/lms/roster{query}")), &());
    let enrolled = || members(&school).iter().filter(|it| it.role == Role::Student && !it.is_dropped).count();
    let first: Vec<_> = (0..50).map(|number| learner(&format!("s{number}"))).collect();
    mock.answer("/members", page(&first, Some(&format!("{}{SECOND}", mock.address))));

    let elsewhere = Mock::start();
    for (answer, cause) in [
        (Canned::new(500, "Oops"), "500: Oops"),
        (Canned::new(200, "<html>"), "cannot be read"),
        (Canned::new(200, " ".repeat(33 << 20)), "more than 32 MB"),
        (Canned::new(302, "").header("location", format!("{}/members", elsewhere.address)), "302"),
        (page(&[], Some(&format!("{}/members", elsewhere.address))), "does not list"),
        (page(&[], Some("/members")), "circle"),
    ] {
        mock.answer(SECOND, answer);
        assert_refused(&sync("?drop_unlisted=true"), cause);
    }
    assert_eq!((enrolled(), elsewhere.memory().seen.len()), (1, 0));

    let test_user = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser";
    let second = [
        json!({ "user_id": "private", "roles": ["Learner"] }),
        json!({ "user_id": 17, "roles": [LEARNER], "given_name": "Bo", "family_name": "Rey\n", "email": "" }),
        with(learner("left"), "status", "Inactive".into()),
        with(learner("test"), "roles", json!([LEARNER, test_user])),
        with(learner("teacher"), "roles", json!([INSTRUCTOR])),
        learner("s0"),
    ];
    mock.answer(SECOND, page(&second, None));
    let count = |plan: &RosterPlan, action| plan.changes.iter().filter(|it| it.action == action).count();
    let preview: RosterPlan = sync("/preview").json();
    assert_eq!((count(&preview, RosterAction::Add), count(&preview, RosterAction::Keep)), (52, 1));
    assert_eq!((preview.file.skipped.len(), enrolled()), (3, 1));
    sync("").json::<RosterPlan>();
    assert_eq!((count(&sync("").json(), RosterAction::Unchanged), enrolled()), (52, 53));
    assert!(members(&school).iter().any(|it| it.account.name == "Bo Rey"));

    mock.admit(&school.server, with(mock.student("private"), "email", Value::Null));
    mock.admit(&school.server, mock.student("s1"));
    assert_eq!(enrolled(), 53);
    assert_eq!(school.instructor.get(&school.path("/lms")).json::<LmsStatus>().unmatched_students, 1);
    assert_eq!((count(&sync("?drop_unlisted=true").json(), RosterAction::Drop), enrolled()), (1, 52));
    mock.answer("/members", page(&[], None));
    assert_refused(&sync("?drop_unlisted=true"), "nothing has changed");
    mock.answer("/members", page(&[learner("student")], None));
    assert_eq!((count(&sync("").json(), RosterAction::Restore), enrolled()), (1, 53));
}
