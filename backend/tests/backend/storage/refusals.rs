use super::*;
use crate::postgres::{PASSWORD, query};

/// All that it holds.
fn contents(home: &Home) -> BTreeMap<OsString, Vec<u8>> {
    if home.database.is_none() {
        return files(&home.data());
    }
    let dump = succeeds(Command::new("pg_dump").arg(home.url()));
    // Those lines hold a random key.
    let lines = dump.lines().filter(|line| !line.contains("restrict "));
    BTreeMap::from([("dump".into(), lines.collect::<String>().into())])
}

fn is_refused_untouched(home: &Home, backup: &Path, words: &str) {
    let (before, other) = (contents(home), Home::postgres());
    is_refused(home.command("serve").args(["--listen", "127.0.0.1:0"]), words);
    is_refused(home.command("link").arg("admin@example.edu"), words);
    is_refused(home.command("backup").arg(home.file("refused")), words);
    is_refused(home.command("restore").arg(backup), words);
    let (source, target) = if home.database.is_some() {
        wait(Store::open(&Location::folder(&other.data()))).unwrap();
        (&other, home)
    } else {
        (home, &other)
    };
    is_refused(
        warpschool().args(["move-to-postgres", "--database-url", target.url(), "--data"]).arg(source.data()),
        words,
    );
    assert!(format!("{:#}", wait(home.location().examine()).unwrap_err()).contains(words));
    assert!(contents(home) == before, "it was touched");
    assert!(!home.file("refused").exists());
}

#[test]
fn a_newer_database_or_another_program_s_is_refused_untouched() {
    for home in Home::both() {
        assert!(wait(home.location().examine()).unwrap().contains("is empty"));
        let store = home.open();
        let backup = home.back_up("good");
        assert!(wait(home.location().examine()).unwrap().contains("up to date"));
        // It also lacks a migration that this release has, and would apply.
        run(&mut store.db(), "UPDATE _sqlx_migrations SET version = 999 WHERE version = 4");
        wait(store.close());
        drop(store);
        assert!(!home.data().join("warpschool.sqlite-wal").exists(), "closing leaves the data in one file");
        is_refused_untouched(&home, &backup, "newer release");

        match home.database {
            Some(_) => drop(query(home.url(), "DROP TABLE _sqlx_migrations")),
            None => wait(async {
                use sqlx::{ConnectOptions, Connection, Executor};
                let options =
                    sqlx::sqlite::SqliteConnectOptions::new().filename(home.data().join("warpschool.sqlite"));
                let mut other = options.connect().await.unwrap();
                other.execute("PRAGMA journal_mode = DELETE; DROP TABLE _sqlx_migrations").await.unwrap();
                other.close().await.unwrap();
            }),
        }
        is_refused_untouched(&home, &backup, "another program's");
    }
}

#[test]
fn a_bad_url_stops_the_start_and_its_password_is_not_shown() {
    let home = Home::postgres();
    let url = home.url();
    let (server, _) = url.rsplit_once('/').unwrap();
    let faults = [
        (url.replace("postgres:", "mysql:"), "takes postgres://"),
        (url.replace("postgres://", ""), "takes postgres://"),
        (url.replace(PASSWORD, &format!("12/{PASSWORD}")), "%2F"),
        (url.replace(PASSWORD, &format!("12?{PASSWORD}")), "%3F"),
        (url.replace(PASSWORD, &format!("12#{PASSWORD}")), "%23"),
        (format!("{url}?sslmod=require"), "unknown parameter"),
        (format!("{url}?sslmode=yes"), "bad sslmode"),
        (format!("{url}?sslmode=require"), "TLS"),
        (url.replace(PASSWORD, &format!("not-{PASSWORD}")), "password authentication failed"),
        (format!("{server}/absent"), "does not exist"),
    ];
    for (url, words) in faults {
        let mut serve = warpschool();
        serve.args(["serve", "--listen", "127.0.0.1:0", "--database-url", &url, "--data"]).arg(home.data());
        assert!(is_refused(&mut serve, words).contains("--database-url"));
    }
    assert!(!home.data().exists(), "it does not fall back on SQLite");
}
