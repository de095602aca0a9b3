//! A real PostgreSQL on loopback, whose programs `./x test` puts on `PATH`.

use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use warpschool_sandbox::toolchain::Toolchain;

pub const PASSWORD: &str = "elephants-never-tell";

/// The first process of its own namespace, so that all the others are killed when it ends. It ends with its standard
/// input, and so with the test at the latest. The locale does not sort by bytes, as most real ones do not.
const SCRIPT: &str = r#"
    read -r password
    [ -d "$0/data" ] || initdb --no-sync --username warpschool --auth scram-sha-256 --pwfile <(echo "$password") \
        --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US "$0/data" >/dev/null || exit
    rm -f "$0/data/postmaster.pid"
    postgres -D "$0/data" -h "$1" -p "$2" -k '' -N 300 -c log_min_messages=fatal &
    read -r
"#;

pub struct Postgres {
    process: Option<Child>,
    address: SocketAddr,
    /// Absent where the data is in memory, and goes with the process.
    folder: Option<tempfile::TempDir>,
}

impl Postgres {
    pub fn start() -> Self {
        Self::start_in(Some(tempfile::tempdir().unwrap()))
    }

    fn start_in(folder: Option<tempfile::TempDir>) -> Self {
        // Other tests take their ports on 127.0.0.1, so this one stays free while it is down.
        let address = TcpListener::bind("127.0.0.2:0").unwrap().local_addr().unwrap();
        let mut postgres = Self { process: None, address, folder };
        postgres.restart();
        postgres
    }

    /// That of a database which is empty at first.
    pub fn url(&self) -> String {
        self.url_of("postgres")
    }

    fn url_of(&self, database: &str) -> String {
        format!("postgres://warpschool:{PASSWORD}@{}/{database}", self.address)
    }

    /// Ends all its processes with `SIGKILL`.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            drop(process.stdin.take());
            process.wait().unwrap();
        }
    }

    /// On the same port and data. Returns once it takes connections.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = Command::new(Toolchain::find().bwrap().unwrap());
        // PostgreSQL refuses to run as root. In its namespace the test's user is `nobody`, with the same rights.
        command.args(["--unshare-user", "--uid", "65534", "--unshare-pid", "--as-pid-1", "--unshare-ipc"]);
        command.args(["--bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "bash", "-c", SCRIPT]);
        command.arg(self.folder.as_ref().map_or("/dev/shm".as_ref(), tempfile::TempDir::path));
        command.args([self.address.ip().to_string(), self.address.port().to_string()]);
        let (url, start) = (self.url(), Instant::now());
        let process =
            self.process.insert(command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
        writeln!(process.stdin.as_ref().unwrap(), "{PASSWORD}").unwrap();
        while !psql(&url, "SELECT 1").status.success() {
            assert!(process.try_wait().unwrap().is_none(), "PostgreSQL did not start");
            assert!(start.elapsed() < Duration::from_secs(180), "PostgreSQL does not answer");
            thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.kill();
    }
}

fn psql(url: &str, statement: &str) -> Output {
    let mut psql = Command::new("psql");
    psql.args(["--no-psqlrc", "--tuples-only", "--no-align", "--command", statement, url]);
    psql.output().expect("psql is on PATH: `./x test` installs it")
}

/// Runs a statement, and gives its rows as lines.
pub fn query(url: &str, statement: &str) -> String {
    let output = psql(url, statement);
    assert!(output.status.success(), "{statement}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

static SHARED: LazyLock<Postgres> = LazyLock::new(|| Postgres::start_in(None));

/// An empty database, in a PostgreSQL that all tests share.
pub struct Database {
    name: String,
    pub url: String,
}

impl Default for Database {
    fn default() -> Self {
        Self::new()
    }
}

impl Database {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        query(&SHARED.url(), &format!("CREATE DATABASE {name} STRATEGY FILE_COPY"));
        Self { url: SHARED.url_of(&name), name }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        psql(&SHARED.url(), &format!("DROP DATABASE {} (FORCE)", self.name));
    }
}
