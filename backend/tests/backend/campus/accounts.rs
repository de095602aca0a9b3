//! Which account a newcomer gets, and which they must not.

use warpschool_api::ErrorCode;

use super::*;
use crate::school::{PASSWORD, use_link};

fn sign_in(school: &School, mock: &Mock, claims: Value) -> Arrival {
    Browser::new(&school.server).sign_in(mock, claims).json()
}

#[track_caller]
fn assert_guarded(arrival: Arrival, handle: &str) {
    assert!(
        matches!(arrival.step, ArrivalStep::Account { taken: Some(ref it), .. } if it == handle),
        "{arrival:?}"
    );
    assert_eq!(arrival.account, None);
}

fn list(school: &School, handle: &str, role: Role) -> Account {
    school
        .instructor
        .post(&school.path("/members"), &json!({ "name": "", "handle": handle, "role": role }))
        .json()
}

#[test]
fn a_rosters_student_is_found_by_verified_address_or_login_and_then_by_subject() {
    let (school, mock) = campus();
    let [ada, ben] = ["ada@example.edu", "ben42"].map(|handle| list(&school, handle, Role::Student));
    let invitation: Link =
        school.instructor.post(&school.path(&format!("/members/{}/link", ada.id)), &()).json();
    let account = |claims| sign_in(&school, &mock, claims).account.unwrap();

    let unverified = account(with(person("0", "ada"), "email_verified", false.into()));
    assert!(unverified.id != ada.id && unverified.email.is_none());
    assert_ne!(account(json!({ "sub": "00", "preferred_username": "ben42" })).id, ben.id);

    let found = account(with(person("1", "Ada"), "email", "ADA@example.edu".into()));
    assert_eq!((&found.id, &*found.name, found.is_active), (&ada.id, "Ada", true));
    use_link(&school.server, &invitation, PASSWORD).error(404, ErrorCode::NotFound);
    assert_eq!(account(json!({ "sub": "2", "netid": "Ben42" })).id, ben.id);
    assert_eq!(mock.admit(&school.server, mock.student("ada")).0.id(), ada.id, "both vouch for the address");
    // The address is given to someone else, and she gets another.
    assert_guarded(sign_in(&school, &mock, person("3", "ada")), "ada@example.edu");
    assert_eq!(account(person("1", "lovelace")).id, ada.id);

    let export =
        school.administrator.get(&format!("/api/administration/people/{}/export", ada.id)).json::<Value>();
    assert_eq!(export["identities"].as_array().unwrap().len(), 2);
    assert_eq!(export["courses"][0]["lti_members"][0]["subject"], "ada");
    school.instructor.post(&school.path(&format!("/members/{}/erasure", ada.id)), &()).json::<()>();
    assert_eq!(account(person("1", "lovelace")).id, ada.id, "the account is hers, not the course's");
    school.administrator.post(&format!("/api/administration/people/{}/erasure", ada.id), &()).json::<()>();
    assert_ne!(account(person("1", "lovelace")).id, ada.id);
}

#[test]
fn the_token_and_the_user_information_complete_each_other() {
    let (school, mock) = campus();
    let handles = |token: Value, information: Value| {
        mock.answer("/user", Canned::new(200, information));
        let account = sign_in(&school, &mock, token).account.unwrap();
        [account.email, account.login].map(Option::unwrap_or_default)
    };
    let thin = json!({ "sub": "1", "email": "ada@example.edu", "netid": "ada1" });
    assert_eq!(handles(thin, person("1", "ada")), ["ada@example.edu", "ada1"]);
    assert_eq!(handles(person("2", "bo"), json!({ "sub": "2", "netid": 1234 })), ["bo@example.edu", "1234"]);
    let unverified = json!({ "sub": "3", "email": "cy@example.edu" });
    assert_eq!(handles(unverified, json!({ "sub": "3", "email_verified": true })), ["", ""]);
}

#[test]
fn an_address_opens_no_account_that_is_in_use_or_has_rights() {
    let (school, mock) = campus();
    for name in ["admin", "instructor", "student"] {
        assert_guarded(sign_in(&school, &mock, person(name, name)), &format!("{name}@example.edu"));
    }
    let mut claimant = Browser::new(&school.server);
    assert_guarded(claimant.launch(&mock, mock.student("admin")).json(), "admin@example.edu");
    assert_guarded(claimant.choose(Some(ArrivalChoice::PresentAccount)).json(), "admin@example.edu");
    let own = claimant.choose(Some(ArrivalChoice::NewAccount)).json::<Arrival>().account.unwrap();
    assert!(!own.is_administrator && own.email.is_none());

    // Another course's roster gives a TA who has never signed in an address of its choosing.
    list(&school, "tom7", Role::Assistant);
    let (rival, course) = crate::school::new_course(&school.administrator, "rival");
    rival
        .upload("POST", &format!("/api/courses/{course}/roster"), b"Login,Email\ntom7,mal@example.edu\n")
        .json::<RosterPlan>();
    assert_guarded(sign_in(&school, &mock, person("mal", "mal")), "mal@example.edu");

    let mut owner = Browser::of(&school.student);
    assert_eq!(
        owner.sign_in(&mock, person("s", "student")).json::<Arrival>().account.unwrap().id,
        school.student.id()
    );
    owner.choose(Some(ArrivalChoice::PresentAccount)).json::<Arrival>();
    assert_eq!(sign_in(&school, &mock, person("s", "student")).account.unwrap().id, school.student.id());
    let ways: OwnSignIns = school.student.get("/api/account/sign-ins").json();
    assert_eq!(ways, OwnSignIns { has_password: true, connections: vec![mock.address.clone()] });
    // The next student at that computer is not offered the account.
    assert_ne!(
        owner.sign_in(&mock, person("n", "next")).json::<Arrival>().account.unwrap().id,
        school.student.id()
    );

    let reset = school.instructor.post(&school.path(&format!("/members/{}/link", school.student.id())), &());
    User::invited(&school.server, &reset.json());
    assert_guarded(sign_in(&school, &mock, person("s", "student")), "student@example.edu");
}

#[test]
fn whoever_registered_anothers_address_keeps_no_way_in() {
    let (school, mock) = campus();
    school.instructor.put(&school.path("/joining"), &Switch { on: true }).json::<()>();
    let code = school.instructor.get(&school.path("")).json::<Course>().join_code;
    let form = json!({ "join_code": code, "name": "Mal", "email": "ada@example.edu", "password": PASSWORD });
    let squatter = User::of(&school.server, &school.server.post("/api/accounts", &form));
    let token: ApiToken = squatter.post("/api/account/tokens", &json!({ "name": "kept" })).json();
    let mut browser = Browser::of(&squatter);
    browser.sign_in(&mock, person("mal", "mal"));
    browser.choose(Some(ArrivalChoice::PresentAccount)).json::<Arrival>();

    let arrival = sign_in(&school, &mock, person("1", "ada"));
    let account = arrival.account.unwrap();
    assert!(arrival.has_lost_password && !account.is_self_made);
    assert_eq!((&*account.id, &*account.name), (squatter.id(), "ada"));
    squatter.get("/api/courses").error(401, ErrorCode::SignedOut);
    let bearer = format!("Bearer {}", token.secret.unwrap());
    school
        .server
        .send("GET", "/api/courses", &[("authorization", &bearer)], "")
        .error(401, ErrorCode::SignedOut);
    let password = json!({ "handle": "ada@example.edu", "password": PASSWORD });
    school.server.post("/api/session", &password).error(403, ErrorCode::Forbidden);
    assert_ne!(sign_in(&school, &mock, person("mal", "mal")).account.unwrap().id, account.id);
}

#[test]
fn no_link_shuts_out_an_account_that_has_no_address() {
    let (school, mock) = campus();
    let account = sign_in(&school, &mock, json!({ "sub": "1" })).account.unwrap();
    let link = school.administrator.post(&format!("/api/administration/people/{}/link", account.id), &());
    assert!(link.error(409, ErrorCode::Conflict).contains("no address"));
}
