use std::fs;
use std::net::TcpListener;
use std::path::Path;

use crate::server::{Server, warpschool};

const SECRET: &str = "hunter2";

/// Runs a command that must refuse, in a folder with `etc/settings.toml` and `etc/secret`, and gives its message.
fn refusal(arguments: &str, variables: &[(&str, &str)], file: impl AsRef<[u8]>) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("etc")).unwrap();
    fs::write(folder.path().join("etc/settings.toml"), file).unwrap();
    fs::write(folder.path().join("etc/secret"), format!("mysql://user:{SECRET}@127.0.0.1:0\r\n")).unwrap();
    let mut command = warpschool();
    command.current_dir(&folder).args(arguments.split(' ')).env("XDG_DATA_HOME", folder.path());
    // A server that wrongly accepts the rest ends there, since the port is taken.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    command
        .env("WARPSCHOOL_CONFIG", "etc/settings.toml")
        .env("WARPSCHOOL_LISTEN", taken.local_addr().unwrap().to_string());
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(!message.contains(SECRET), "{message}");
    message
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} in: {message}");
}

#[test]
fn flags_come_before_the_environment_and_that_before_the_file() {
    // `link` names the folder that it does not find.
    let (variable, file) = ([("WARPSCHOOL_DATA", "from-variable")], "data = 'from-file'\nqueue = 3");
    assert_says(&refusal("link ada --data from-flag", &variable, file), &["from-flag"]);
    assert_says(&refusal("link ada", &variable, file), &[" from-variable"]);
    assert_says(&refusal("link ada", &[("WARPSCHOOL_DATA", "")], file), &["etc/from-file"]);
    let elsewhere = [("WARPSCHOOL_CONFIG", "absent.toml")];
    assert_says(&refusal("link --config etc/settings.toml -- ada", &elsewhere, file), &["etc/from-file"]);
    assert_says(&refusal("link ada", &elsewhere, file), &["--config", "absent.toml"]);
}

#[test]
fn a_bad_setting_is_named_with_its_place() {
    for (line, key, words) in [
        ("jobs = 'many'", "jobs", "\"many\""),
        ("queue = -1", "queue", "\"-1\""),
        ("queue = 1.5", "queue", "\"1.5\""),
        ("queue = [1, 2]", "queue", "array"),
        ("queue = true", "queue", "boolean"),
        ("runs_per_minute = 0", "runs_per_minute", "zero"),
        ("data = 5", "data", "a path"),
        ("no-anonymous-runs = 'perhaps'", "no-anonymous-runs", "true or false"),
        ("log-format = 'xml'", "log-format", "text, json"),
        ("public-url = 'gpu.example.edu'", "public-url", "https://"),
        ("public-url = 'https://example.edu/gpu'", "public-url", "root"),
        ("trusted-proxies = ['10.0.0.0/8', 'proxy']", "trusted-proxies", "\"proxy\""),
        ("lisen = '127.0.0.1:0'", "lisen", "Did you mean `listen`?"),
        ("colour = 'red'", "colour", "no such setting"),
        ("[server]\nqueue = 1", "server", "no sections"),
        ("queue: 5", "queue", "A line reads"),
        ("log-format = 'json'\nlog_format = 'text'", "log-format", "one setting"),
    ] {
        let message = refusal("serve", &[], format!("# Ours\r\n\r\n{line}\r\n"));
        assert_says(&message, &[&format!("`{key}` in etc/settings.toml, line 3"), words]);
    }
    for (name, value, words) in
        [("WARPSCHOOL_QUEUE", "lots", "\"lots\""), ("WARPSCHOOL_LISTEN", "8080", "HOST:PORT")]
    {
        assert_says(&refusal("serve", &[(name, value)], ""), &[name, words]);
    }
    assert_says(&refusal("serve --queue lots", &[], "queue = 1"), &["--queue", "lots"]);
}

#[test]
fn a_file_is_read_however_it_was_saved() {
    let text = "\u{feff}Data = \" naïve \"  \r\nqueue = \"7\"\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_says(&refusal("link ada", &[], bytes), &["etc/naïve"]);
    }
}

fn serve_with(folder: &Path, text: &str, variables: &[(&str, &str)]) -> Server {
    fs::write(folder.join("settings.toml"), text).unwrap();
    let mut serve = warpschool();
    serve.args(["serve", "--config"]).arg(folder.join("settings.toml")).envs(variables.iter().copied());
    Server::start_in(&folder.join("data"), serve.stderr(fs::File::create(folder.join("log")).unwrap()))
}

#[test]
fn settings_take_hold_and_variables_of_others_do_not_stop_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let file = "no_anonymous_runs = true\nmetrics-from = '192.0.2.1, 2001:db8::/32'\nqueue = '7'";
    let cluster = [
        ("KUBERNETES_SERVICE_HOST", "192.0.2.1"),
        ("WARPSCHOOL_PORT", "tcp://192.0.2.2:80"),
        ("WARPSCHOOL_NATS_SERVICE_HOST", "192.0.2.3"),
        ("WARPSCHOOL_DB", SECRET),
    ];
    let server = serve_with(folder.path(), file, &cluster);
    assert_eq!([server.post("/api/compile", &()).status(), server.get("/metrics").status()], [401; 2]);
    assert_eq!(server.stop(), 0);
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert!(log.contains("WARPSCHOOL_DB is no setting") && log.matches("WARPSCHOOL_").count() == 1, "{log}");

    let server = serve_with(folder.path(), file, &[("WARPSCHOOL_NO_ANONYMOUS_RUNS", "false")]);
    assert_eq!(server.post("/api/compile", &()).status(), 400);
}
