use warpschool_api::{ErrorCode, Language};
use warpschool_classroom_api::SubmissionState;

use super::*;
use crate::answers::WGSL;
use crate::load::{Answer, assign, enrol};
use crate::postgres::{Postgres, query};
use crate::school::School;

/// Gives the URL that trusts the new certificate alone.
fn turn_on_tls(postgres: &mut Postgres, folder: &Path) -> String {
    let [key, certificate] = ["key", "certificate"].map(|name| folder.join(name).display().to_string());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.2 -addext basicConstraints=CA:FALSE";
    succeeds(Command::new("openssl").args(request.split_whitespace()).args([
        "-keyout",
        &key,
        "-out",
        &certificate,
    ]));
    for (name, value) in [("ssl_key_file", &*key), ("ssl_cert_file", &*certificate), ("ssl", "on")] {
        query(&postgres.url(), &format!("ALTER SYSTEM SET {name} = '{value}'"));
    }
    postgres.restart();
    format!("{}?sslmode=verify-full&sslrootcert={certificate}", postgres.url())
}

#[test]
fn a_server_gives_no_receipt_without_its_database_and_finds_it_again() {
    let (mut postgres, folder) = (Postgres::start(), tempfile::tempdir().unwrap());
    let url = turn_on_tls(&mut postgres, folder.path());
    let serve = |url: &str| {
        let mut command = warpschool();
        command.args(["serve", "--listen", "127.0.0.1:0", "--database-url", url]);
        command
    };
    is_refused(&mut serve(url.split_once('&').unwrap().0), "certificate");
    let school = School::on(Server::on_postgres(&url, &[]));
    let (item, student) = (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 1, 1).remove(0));
    let address = &school.server.address;
    let submit = |number| student.submit(address, &Answer::new(&item, Language::Wgsl, WGSL, number));
    let first = submit(0).unwrap();

    postgres.kill();
    for refusal in at_once(1..30, |number| submit(number).unwrap_err().to_string()) {
        assert!(refusal.starts_with("503") && refusal.contains("database is unavailable"), "{refusal}");
    }
    let refusal = school.student.get("/api/courses");
    refusal.error(503, ErrorCode::Unavailable);
    assert_eq!(refusal.header("retry-after"), "5");
    assert!(is_refused(&mut serve(&url), "refused").contains("--database-url"));

    postgres.restart();
    eventually("it takes a submission again", || submit(1).is_ok());
    assert_eq!(student.verdict(address, &first).unwrap(), SubmissionState::Passed);
    assert_eq!(student.work(address, &item).unwrap().submissions.len(), 2);

    query(&postgres.url(), "UPDATE _sqlx_migrations SET version = 999 WHERE version = 1");
    eventually("it lets go of an upgraded database", || school.student.get("/api/courses").status() == 503);
}

#[test]
fn a_server_that_hangs_in_a_transaction_is_cut_off() {
    let home = Home::postgres();
    let (hung, other) = (home.open(), home.open());
    let mut transaction = wait(hung.begin()).unwrap();
    run(&mut transaction, "INSERT INTO settings VALUES ('by', 'the one that hung')");
    run(&mut other.db(), "INSERT INTO settings VALUES ('then by', 'the other')");
    assert!(warpschool::store::is_unavailable(&wait(transaction.commit()).unwrap_err()));
    assert_eq!(rows::<String>(&hung, "SELECT value FROM settings"), ["the other"]);
}

#[test]
fn an_assignment_can_be_edited_while_its_leaderboard_s_gpu_is_away() {
    let home = Home::sqlite();
    let school = School::on(home.serve());
    let settings = serde_json::json!({
        "title": "Race", "is_published": true, "opens": "2026-01-01T09:00", "due": "2026-02-01T09:00",
        "items": [{ "exercise": "vector-add", "leaderboard": { "by": "modelled-time" } }],
    });
    let made: serde_json::Value = school.instructor.post(&school.path("/assignments"), &settings).json();
    let measured =
        r#"UPDATE items SET terms = REPLACE(terms, '"modelled-time"', '"measured-time","device":"Abacus"')"#;
    run(&mut home.open().db(), measured);
    let path = school.path(&format!("/assignments/{}/settings", made["id"].as_str().unwrap()));
    let mut setup: serde_json::Value = school.instructor.get(&path).json();
    setup["settings"]["due"] = "2026-02-02T09:00".into();
    let changed: serde_json::Value = school.instructor.put(&path, &setup).json();
    assert_eq!(changed["settings"]["items"][0]["leaderboard"]["device"], "Abacus");
}
