use std::num::NonZero;

use warpschool::store::{CacheKey, Limits};
use warpschool_api::{Compiled, Language, Report, Run};

use super::*;

fn open_small(home: &Home) -> Store {
    home.open()
        .with_limits(Limits { runs_megabytes: NonZero::<u32>::MIN, cache_megabytes: NonZero::<u32>::MIN })
}

#[test]
fn the_cache_drops_what_was_used_longest_ago() {
    for home in Home::both() {
        let (store, compiled) = (open_small(&home), Compiled::failed("x".repeat(400_000)));
        let [first, second, third] = ["a", "b", "c"].map(|source| CacheKey::new("compiler", source));
        let cached = |key: &CacheKey| wait(store.cached(key)).unwrap();
        wait(store.cache(&first, &compiled)).unwrap();
        wait(store.cache(&second, &compiled)).unwrap();
        run(&mut store.db(), "UPDATE compile_cache SET used_at = 0");
        assert!(cached(&first).as_ref() == Some(&compiled));
        wait(store.cache(&third, &compiled)).unwrap();
        assert_eq!([&first, &second, &third].map(|key| cached(key).is_some()), [true, false, true]);
        assert!(cached(&CacheKey::new("a newer compiler", "a")).is_none());
    }
}

#[test]
fn the_oldest_runs_make_room_whichever_server_stored_them() {
    let run = |created_at: i64| Run {
        pictures: Vec::new(),
        id: created_at.to_string(),
        exercise: "'); DROP TABLE runs; --".into(),
        language: Language::Wgsl,
        source: "x\0".repeat(200_000),
        created_at,
        report: Report::default(),
    };
    for home in Home::both() {
        let servers = [open_small(&home), open_small(&home)];
        for time in 1..=4 {
            wait(servers[time % 2].add_run(&run(time as i64), None)).unwrap();
        }
        assert_eq!(rows::<String>(&servers[0], "SELECT id FROM runs ORDER BY id"), ["3", "4"]);
        assert!(wait(servers[0].run("3")).unwrap() == Some(run(3)));
    }
}

#[test]
fn a_server_prunes_what_has_expired_and_nothing_else() {
    let statements = [
        "INSERT INTO people (id, name, is_administrator, created_at) VALUES ('p', 'P', 1, 0)",
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1200)
         INSERT INTO sessions (secret, person, expires_at) SELECT 'old' || n, 'p', n FROM numbers",
        "INSERT INTO sessions (secret, person, expires_at) VALUES ('kept session', 'p', 9e15)",
        "INSERT INTO links VALUES ('old', 'p', NULL, 1), ('kept link', 'p', NULL, 9e15)",
        "INSERT INTO password_tries VALUES ('old', 1), ('kept tries', 9e15)",
        "INSERT INTO drafts VALUES ('old', 'p', 'e', 'wgsl', 1, 0, '', 0, 1, 1),
             ('kept draft', 'p', 'e', 'wgsl', 2, 1, '', 0, 1, 1), ('kept history', 'p', 'e', 'wgsl', 3, 0, '', 0, 1, 9e15)",
        r#"INSERT INTO exercises VALUES ('e', NULL, '', '{"a.cu":"kept file"}', 0)"#,
        "INSERT INTO exercise_files SELECT 'e', column1, 0, column2, checksum FROM _sqlx_migrations,
             (VALUES ('old', 0), ('kept file', 0), ('kept version', 1)) AS files WHERE version = 1",
    ];
    let left = "SELECT secret FROM sessions UNION ALL SELECT secret FROM links UNION ALL SELECT subject FROM password_tries
                UNION ALL SELECT id FROM drafts UNION ALL SELECT hash FROM exercise_files ORDER BY 1";
    let kept =
        ["draft", "file", "history", "link", "session", "tries", "version"].map(|it| format!("kept {it}"));
    for home in Home::both() {
        let store = home.open();
        statements.into_iter().for_each(|statement| run(&mut store.db(), statement));
        let _server = home.serve();
        eventually("it prunes", || rows::<String>(&store, left) == kept);
    }
}

#[test]
fn sqlite_s_log_is_cut_back() {
    let home = Home::sqlite();
    let (store, log) = (home.open(), home.data().join("warpschool.sqlite-wal"));
    run(&mut store.db(), "INSERT INTO settings VALUES ('ballast', zeroblob(70000000))");
    assert!(fs::metadata(&log).unwrap().len() > 64 << 20);
    wait(store.prune()).unwrap();
    assert!(fs::metadata(&log).unwrap().len() <= 64 << 20);
}
