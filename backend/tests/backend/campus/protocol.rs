//! The small readers of the protocols.

use std::time::Duration;

use warpschool_campus::http::{next_link, retry_after, secure_url};
use warpschool_campus::lti::scores_url;

#[test]
fn the_next_page_is_found_in_any_link_header() {
    for (header, next) in [
        ("<https://a/B?c=1,2;d>; rel=next", Some("https://a/B?c=1,2;d")),
        ("<a>; rel=\"current\",<b>;title=\"x\"; REL = \"last Next\", <c>; rel=\"prev\"", Some("b")),
        ("<a>; rel=next, <b>; rel=last", Some("a")),
        ("<a?rel=next>; rel=\"last\"; title=next", None),
        ("", None),
    ] {
        assert_eq!(next_link(header), next, "{header}");
    }
    // Every short text of the characters that matter.
    let parts = ["<", ">", ";", ",", "\"", "é", "rel=next"];
    for number in 0..7_usize.pow(6) {
        let header: String = (0..6).map(|place| parts[number / 7_usize.pow(place) % 7]).collect();
        assert!(next_link(&header).is_none_or(|next| header.contains(&format!("<{next}>"))), "{header}");
    }
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let wait = |text: &str| {
        retry_after(&[(reqwest::header::RETRY_AFTER, text.parse().unwrap())].into_iter().collect())
    };
    assert_eq!(wait("120"), Some(Duration::from_secs(120)));
    assert!(wait("Fri, 01 Jan 2100 00:00:00 GMT") > Some(Duration::from_secs(3600)));
    assert_eq!([wait("Sun, 06 Nov 1994 08:49:37 GMT"), wait("soon"), wait("-1")], [None; 3]);
}

#[test]
fn scores_go_before_the_query_and_never_in_the_clear() {
    let scores = |url| scores_url(secure_url(url).unwrap()).to_string();
    assert_eq!(
        scores("https://m.example/2/lineitem?type_id=1"),
        "https://m.example/2/lineitem/scores?type_id=1"
    );
    assert_eq!(scores("https://c.example/items/7/"), "https://c.example/items/7/scores");
    for url in
        ["http://lms.example/", "http://localhost.example/", "https://a:b@lms.example/", "file:///etc", "lms"]
    {
        assert!(secure_url(url).is_err(), "{url}");
    }
}
