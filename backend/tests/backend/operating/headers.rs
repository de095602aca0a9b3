use serde_json::json;
use warpschool_api::ErrorCode;

use crate::school::{PASSWORD, User};
use crate::server::Server;

const JSON: (&str, &str) = ("content-type", "application/json");

#[test]
fn every_kind_of_reply_has_the_security_headers() {
    let server = Server::start(&[]);
    let paths = [
        "/",
        "/sign-in",
        "/absent",
        "/assets/absent",
        "/healthz",
        "/api/catalogue",
        "/api/absent",
        "/api/compile",
        "/api/courses",
    ];
    for path in paths {
        let reply = server.get(path);
        let policy: Vec<_> = reply.header("content-security-policy").split("; ").collect();
        for directive in [
            "default-src 'self'",
            "script-src 'self' 'wasm-unsafe-eval'",
            "object-src 'none'",
            "form-action 'self'",
            "frame-ancestors 'self'",
        ] {
            assert!(policy.contains(&directive), "{path}: {policy:?}");
        }
        let names =
            ["x-content-type-options", "x-frame-options", "referrer-policy", "strict-transport-security"];
        assert_eq!(
            names.map(|name| reply.header(name)),
            ["nosniff", "SAMEORIGIN", "same-origin", ""],
            "{path}"
        );
        assert_eq!(reply.header("cache-control") == "no-store", path.starts_with("/api/"), "{path}");
        assert!(!reply.header("set-cookie").contains("Secure"));
    }
}

#[test]
fn a_public_https_address_keeps_browsers_on_https() {
    let server = Server::start(&["--public-url", "https://gpu.example.edu"]).into();
    User::administrator(&server);
    let form = json!({ "handle": "admin@example.edu", "password": PASSWORD }).to_string();
    let sign_in = |headers: &[(&str, &str)]| server.send("POST", "/api/session", headers, &form);
    let reply = sign_in(&[JSON]);
    assert_eq!(reply.header("strict-transport-security"), "max-age=31536000");
    let cookies: Vec<_> =
        reply.0.headers().get_all("set-cookie").iter().map(|it| it.to_str().unwrap()).collect();
    assert_eq!(cookies.len(), 2);
    assert!(cookies.iter().all(|it| it.contains("; Secure") && it.contains("; HttpOnly")), "{cookies:?}");

    // As behind a proxy that sends its own `Host`.
    assert_eq!(sign_in(&[JSON, ("origin", "https://gpu.example.edu")]).status(), 200);
    sign_in(&[JSON, ("origin", "https://other.example.edu")]).error(403, ErrorCode::Forbidden);
}

#[test]
fn limits_go_by_the_address_that_a_trusted_proxy_tells() {
    let is_served = |server: &Server, hops: &[&str]| {
        let headers: Vec<_> = hops.iter().map(|&list| ("x-forwarded-for", list)).chain([JSON]).collect();
        let body = json!({ "language": "cuda", "source": "" }).to_string();
        server.send("POST", "/api/compile", &headers, body).status() != 429
    };
    let server =
        Server::start(&["--address-runs-per-minute", "1", "--trusted-proxies", "127.0.0.1,10.0.0.0/8"]);
    for (first, same) in [
        ("192.0.2.1", &["198.51.100.9, 192.0.2.1"][..]),
        ("192.0.2.2", &["198.51.100.9", "192.0.2.2:4711 , 10.1.2.3"]),
        ("192.0.2.3", &["::ffff:192.0.2.3"]),
        ("2001:db8::1", &["[2001:db8::2]:4711"]),
        ("192.0.2.4, unknown", &[]),
    ] {
        assert_eq!([is_served(&server, &[first]), is_served(&server, same)], [true, false], "{first}");
    }
    let server = Server::start(&["--address-runs-per-minute", "1"]);
    assert_eq!(["192.0.2.1", "192.0.2.2"].map(|hop| is_served(&server, &[hop])), [true, false]);
}
