//! Bad tokens, in both protocols.

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};

use super::browser::{encoded, redirected};
use super::mock::{form_field, signed};
use super::*;

/// `{"alg":"none"}`
const UNSIGNED: &str = "eyJhbGciOiJub25lIn0";

/// `attempt` signs in with the token that is made for its nonce.
fn check_tokens(mock: &Mock, claims: &Value, attempt: impl Fn(&dyn Fn(&str) -> String) -> Reply) {
    let now = get_current_timestamp();
    let changed = |change: &Value| {
        let mut claims = claims.clone();
        claims.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        attempt(&|nonce| mock.sign(&mock.completed(&claims, nonce)))
    };
    for (change, cause) in [
        (json!({ "iat": now - 900, "exp": now - 300 }), "has expired"),
        (json!({ "exp": null }), "exp"),
        (json!({ "iat": now + 900, "exp": now + 1500 }), "not valid yet"),
        (json!({ "nbf": now + 900 }), "not valid yet"),
        (json!({ "iss": "https://other.example" }), "another issuer"),
        (json!({ "aud": "other" }), "audience"),
        (json!({ "aud": [CLIENT, "other"] }), "audience"),
        (json!({ "aud": [CLIENT, "other"], "azp": "other" }), "audience"),
        (json!({ "nonce": "of another sign-in" }), "nonce"),
        (json!({ "nonce": null }), "nonce"),
        (json!({ "sub": "a\0b" }), "id"),
    ] {
        assert_refused(&changed(&change), cause);
    }
    let whole = |nonce: &str| mock.completed(claims, nonce);
    assert_refused(&attempt(&|nonce| signed(&whole(nonce), 1, 0)), "signature is wrong");
    assert_refused(&attempt(&|nonce| signed(&whole(nonce), 1, 1)), "does not publish");
    let unsigned =
        |nonce: &str| format!("{UNSIGNED}.{}.", mock.sign(&whole(nonce)).split('.').nth(1).unwrap());
    assert_refused(&attempt(&unsigned), "unsigned");
    let secret = EncodingKey::from_secret(b"s3cret").unwrap();
    assert_refused(
        &attempt(&|nonce| jsonwebtoken::encode(&Header::default(), &whole(nonce), &secret).unwrap()),
        "algorithm",
    );
    assert_refused(&attempt(&|_| "no.token.at all".into()), "cannot be read");

    // The first has a clock that is ahead of ours.
    let ahead = get_current_timestamp() as f64 + 30.15;
    for change in [json!({ "iat": ahead, "nbf": ahead }), json!({ "aud": [CLIENT, "other"], "azp": CLIENT })]
    {
        assert!(changed(&change).json::<Arrival>().account.is_some());
    }
    mock.memory().key = 1;
    assert!(changed(&json!({})).json::<Arrival>().account.is_some(), "a rotated key");
}

#[test]
fn a_providers_bad_token_is_refused_by_its_cause() {
    let (school, mock) = campus();
    check_tokens(&mock, &person("1", "ada"), |token| Browser::new(&school.server).sign_in_with("/", token));

    let mut browser = Browser::new(&school.server);
    let asked = redirected(&browser.get("/oidc/login"));
    assert_eq!([&asked["response_type"], &asked["code_challenge_method"]], ["code", "S256"]);
    let token = mock.sign(&mock.completed(&person("1", "ada"), &asked["nonce"]));
    let back = format!("/oidc/callback?{}", encoded(&[("code", &token), ("state", &asked["state"])]));
    assert_refused(&Browser::new(&school.server).get(&back), "another browser");
    assert_refused(&browser.post_token(&token, &asked["state"]), "not started here");
    assert_eq!(browser.get(&back).status(), 303);
    assert_refused(&browser.get(&back), "replay");
    assert_refused(&browser.get("/oidc/callback?code=1&state=2"), "not started here");
    let denied = browser.get("/oidc/callback?error=access_denied&error_description=%3Cb%3ENo");
    assert!(denied.text().contains("&lt;b&gt;No"), "{}", denied.text());
    let memory = mock.memory();
    let exchange = memory.seen.iter().rfind(|it| it.target == "/token").unwrap();
    assert_eq!(form_field(&exchange.body, "code_verifier").unwrap().len(), 64);
}

#[test]
fn a_platforms_bad_token_is_refused_by_its_cause() {
    let (school, mock) = campus();
    let browser = || Browser::new(&school.server);
    for (name, value, cause) in [
        (claim("lti/claim/deployment_id"), json!("2"), "deployment \"2\" is not registered"),
        (claim("lti/claim/version"), json!("1.1"), "version"),
        (claim("lti/claim/message_type"), json!("LtiSubmissionReviewRequest"), "LtiSubmissionReviewRequest"),
        (claim("lti/claim/target_link_uri"), Value::Null, "target_link_uri"),
        (claim("lti/claim/resource_link"), json!({}), "resource_link"),
        (claim("lti/claim/roles"), Value::Null, "roles"),
        ("sub".into(), Value::Null, "anonymous"),
    ] {
        assert_refused(&browser().launch(&mock, with(mock.student("ada"), &name, value)), cause);
    }
    assert_eq!(members(&school).len(), 2);
    check_tokens(&mock, &mock.student("ada"), |token| browser().launch_with(&mock, token));

    let (mut own, mut other) = (browser(), browser());
    let (asked, others) = (own.start_launch(&mock), other.start_launch(&mock));
    let token = mock.sign(&mock.completed(&mock.student("ada"), &asked["nonce"]));
    assert_refused(&other.post_token(&token, &others["state"]), "replay");
    assert_refused(&other.arrive(other.post_token(&token, &asked["state"])), "another browser");
    assert_refused(&own.post_token(&token, &asked["state"]), "replay");
    // The cookie alone is not enough either.
    assert_refused(&own.choose(None), "not started here");
    own.ticket = other.ticket;
    let cookies = own.cookies.clone();
    own.choose(None).json::<Arrival>();
    own.cookies = cookies;
    assert_refused(&own.choose(None), "replay");
    assert_refused(&own.post_token(&"x".repeat(200_000), "1"), "too large");
}

#[test]
fn a_provider_that_is_down_stops_nothing_else() {
    let mock = Mock::start();
    mock.answer("/.well-known/openid-configuration", Canned::new(503, "Back soon"));
    let school = school_with_provider(&mock.address);
    let mut browser = Browser::new(&school.server);
    assert_refused(&browser.get("/oidc/login"), "503: Back soon. A password still works");
    mock.memory().answers.clear();

    for (next, page) in [
        ("/exercises/vector-add?language=wgsl", "/exercises/vector-add?language=wgsl"),
        ("https://other.example/", "/courses"),
        ("//other.example", "/courses"),
        ("/\\other.example", "/courses"),
        ("/.//other.example", "/courses"),
        ("javascript:alert(1)", "/courses"),
    ] {
        let reply =
            browser.sign_in_with(next, &|nonce| mock.sign(&mock.completed(&person("1", "ada"), nonce)));
        assert_eq!(reply.json::<Arrival>().step, ArrivalStep::Done { next: page.into() });
    }
}

#[test]
fn a_bad_provider_setting_stops_the_start() {
    for (flags, named) in [
        (&["--oidc-issuer", "http://id.example.edu", "--oidc-client-id", "a"][..], "oidc-issuer"),
        (&["--oidc-issuer", "https://id.example.edu"], "oidc-client-id"),
    ] {
        let output = crate::server::warpschool().arg("serve").args(flags).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(named));
    }
}
