//! The same statement gives the same result on both databases.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, PgConnection, SqlSafeStr, Statement, TypeInfo};
use warpschool::store::ToValue;
use warpschool_api::ErrorCode;

use super::*;
use crate::school::{PASSWORD, School, User};

#[test]
fn text_is_kept_whole_and_sorts_by_its_bytes() {
    let texts = ["", "B", "Z", "_", "a", "é", "行"];
    let odd = ["\0", "a\0", "a\0b", "\u{ffff}", "\u{ffff}0", "\u{ffff}1", "\u{ffff}\0", "\u{ffff}\u{ffff}10"];
    for home in Home::both() {
        let store = home.open();
        let settings = texts.iter().rev().map(|text| vec![text.to_value(), "".to_value()]);
        wait(store.db().insert("settings (name, value)", settings.collect())).unwrap();
        assert_eq!(rows::<String>(&store, "SELECT name FROM settings ORDER BY name"), texts);
        for text in odd {
            let with_text = |statement| Sql::new(statement, vec![text.to_value()]);
            wait(with_text("INSERT INTO settings VALUES ($1, $1)").run(&mut store.db())).unwrap();
            let find = with_text("SELECT value FROM settings WHERE name = $1");
            assert_eq!(wait(find.all::<String>(&mut store.db())).unwrap(), [text]);
        }
        let numbers = "SELECT 1, EXISTS (SELECT 1 FROM settings), NULL, CAST(0.5 AS DOUBLE PRECISION)";
        assert_eq!(rows::<(u32, bool, Option<i64>, f64)>(&store, numbers), [(1, true, None, 0.5)]);
    }
}

#[test]
fn a_transaction_in_which_a_statement_failed_keeps_nothing() {
    for home in Home::both() {
        let (store, add) = (home.open(), "INSERT INTO settings VALUES ('a', 'b')");
        let mut transaction = wait(store.begin()).unwrap();
        run(&mut transaction, add);
        assert!(wait(Sql::new(add, Vec::new()).run(&mut transaction)).is_err());
        assert!(wait(transaction.commit()).is_err());
        assert_eq!(rows::<u32>(&store, "SELECT COUNT(*) FROM settings"), [0]);
    }
}

#[test]
fn nul_and_null_make_no_difference_to_a_user() {
    for home in Home::both() {
        let school = School::on(home.serve());
        let School { server, student, instructor, .. } = &school;
        student.get("/api/courses/a%00b").error(404, ErrorCode::NotFound);
        student.get("/api/runs/%00").error(404, ErrorCode::NotFound);
        let run: Value = student
            .post("/api/exercises/vector-add/runs", &json!({ "language": "wgsl", "source": "a\0" }))
            .json();
        assert_eq!(
            student.get(&format!("/api/runs/{}", run["id"].as_str().unwrap())).json::<Value>()["source"],
            "a\0"
        );
        let lesson = json!({ "title": "One", "markdown": "a\0b", "is_shown": true, "exercises": [] });
        assert_eq!(instructor.post(&school.path("/lessons"), &lesson).json::<Value>()[0]["markdown"], "a\0b");

        // An address goes before the same text as a login, also that of someone who has no address.
        let twin =
            "INSERT INTO people (id, name, login, created_at) VALUES ('twin', '', 'student@example.edu', 0)";
        super::run(&mut home.open().db(), twin);
        let reply =
            server.post("/api/session", &json!({ "handle": "student@example.edu", "password": PASSWORD }));
        assert_eq!(User::of(server, &reply).id(), student.id());
    }
}

/// The string literals that are whole statements, in the files under a folder.
fn statements(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(statements(&path));
            continue;
        }
        let source = fs::read_to_string(path).unwrap();
        let source = source.split("#[cfg(test)]").next().unwrap();
        let starts =
            ["\"SELECT ", "\"INSERT ", "\"UPDATE ", "\"DELETE "].map(|verb| source.match_indices(verb));
        for (before, rest) in starts.into_iter().flatten().map(|(at, _)| (&source[..at], &source[at + 1..])) {
            if !["concat!(", "format!("].iter().any(|part| before.trim_end().ends_with(part)) {
                let end = if before.ends_with("r#") { "\"#" } else { "\"" };
                found.push(rest.split(end).next().unwrap().replace("\\\n", ""));
            }
        }
    }
    found
}

#[test]
fn postgres_accepts_every_statement_of_the_server() {
    let home = Home::postgres();
    home.open();
    let statements = statements(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/server"));
    assert!(statements.len() > 150, "{}", statements.len());
    let mut connection = wait(PgConnection::connect(home.url())).unwrap();
    let mut faults = Vec::new();
    for statement in statements {
        // A null fits any type, as the value that is bound does. Only in a UNION is it taken for text.
        let text =
            (1..20).rev().fold(statement.clone(), |text, place| text.replace(&format!("${place}"), "NULL"));
        match wait(connection.prepare(AssertSqlSafe(text).into_sql_str())) {
            Ok(prepared)
                if prepared.columns().iter().any(|column| column.type_info().name() == "NUMERIC") =>
            {
                faults.push(format!("{statement}: it needs a CAST"));
            }
            Err(cause) if !(statement.contains("UNION") && cause.to_string().contains("is of type text")) => {
                faults.push(format!("{statement}: {cause}"));
            }
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
