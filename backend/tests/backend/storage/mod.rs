//! The two databases, and what operators do with them. `./x test` also runs other modules on PostgreSQL.

mod backup;
mod outages;
mod pruning;
mod refusals;
mod releases;
mod sharing;
mod statements;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::thread;

use tokio::runtime::Runtime;
use warpschool::store::{Db, Location, Read, Sql, Store};

use crate::postgres::Database;
use crate::server::{Server, warpschool};

/// A place for an installation, which is empty at first.
struct Home {
    folder: tempfile::TempDir,
    database: Option<Database>,
}

impl Home {
    fn sqlite() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), database: None }
    }

    fn postgres() -> Self {
        Self { database: Some(Database::new()), ..Self::sqlite() }
    }

    fn both() -> [Self; 2] {
        [Self::sqlite(), Self::postgres()]
    }

    fn url(&self) -> &str {
        &self.database.as_ref().unwrap().url
    }

    fn data(&self) -> PathBuf {
        self.file("data")
    }

    /// Beside the data folder.
    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn location(&self) -> Location {
        Location { data: Some(self.data()), database_url: self.database.as_ref().map(|it| it.url.clone()) }
    }

    fn open(&self) -> Store {
        wait(Store::open(&self.location())).unwrap()
    }

    fn serve(&self) -> Server {
        match &self.database {
            Some(database) => Server::on_postgres(&database.url, &[]),
            None => Server::start_in(&self.data(), warpschool().arg("serve")),
        }
    }

    fn command(&self, name: &str) -> Command {
        let mut command = warpschool();
        command.args([name, "--data"]).arg(self.data());
        command.args(self.database.iter().flat_map(|database| ["--database-url", &database.url]));
        command
    }

    fn back_up(&self, name: &str) -> PathBuf {
        succeeds(self.command("backup").arg(self.file(name)));
        self.file(name)
    }

    fn restore(&self, backup: &Path) {
        succeeds(self.command("restore").arg(backup));
    }
}

fn wait<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(work)
}

fn run(db: &mut Db, statement: &'static str) {
    wait(Sql::new(statement, Vec::new()).run(db)).unwrap();
}

fn rows<T: Read>(store: &Store, query: &'static str) -> Vec<T> {
    wait(Sql::new(query, Vec::new()).all(&mut store.db())).unwrap()
}

fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The message must hold these words, and no password.
fn is_refused(command: &mut Command, words: &str) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert_eq!(status.code(), Some(2), "{message}");
    assert!(message.contains(words) && !message.contains(crate::postgres::PASSWORD), "{message}");
    message
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    crate::server::eventually(what, || holds().then_some(()));
}

fn files(folder: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let file = |entry: fs::DirEntry| (entry.file_name(), fs::read(entry.path()).unwrap());
    fs::read_dir(folder).unwrap().map(Result::unwrap).map(file).collect()
}

/// Runs each on a thread of its own.
fn at_once<T: Send, R: Send>(inputs: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> = inputs.into_iter().map(|input| scope.spawn(move || work(input))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
