//! Two servers, three workers, PostgreSQL and NATS, each killed while a class submits.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, sleep};
use std::time::Duration;

use warpschool_classroom_api::QueueOverview;

use super::{eventually, server};
use crate::nats::Nats;
use crate::postgres::Postgres;
use crate::school::School;
use crate::submitter::Submitter;

/// The class stays so far ahead of the grading that every kill falls among jobs.
const BACKLOG: u32 = 24;

#[derive(Debug, Clone, Copy)]
enum Victim {
    Server(usize),
    Worker(usize),
    Postgres,
    Nats,
}

#[test]
fn no_receipt_is_lost_or_doubled_whatever_is_killed() {
    let (mut nats, mut postgres, data) = (Nats::start(), Postgres::start(), tempfile::tempdir().unwrap());
    let database = postgres.url();
    let serve =
        |nats: &Nats| server(nats, data.path(), &["--database-url", &database, "--failover-seconds", "4"]);
    let school = School::on(serve(&nats));
    let (mut class, administrator) = (Submitter::class(&school), school.administrator.cookie.clone());
    drop(school);
    let mut servers = [0, 1].map(|_| Some(serve(&nats)));
    let mut workers = [0, 1, 2].map(|_| Some(nats.worker("worker")));
    let addresses = RwLock::new(servers.each_ref().map(|server| server.as_ref().unwrap().address.clone()));

    let waiting = || {
        let ask = |address: &String| {
            let headers = [("cookie", &*administrator)];
            let mut reply =
                crate::server::request(address, "GET", "/api/administration/queue", &headers, "").ok()?;
            serde_json::from_slice::<QueueOverview>(&reply.body_mut().read_to_vec().ok()?).ok()
        };
        addresses.read().unwrap().clone().iter().find_map(ask).map(|queue| queue.submissions_waiting)
    };
    let (acknowledged, cut_off, is_over) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let keep_submitting = |submitter: &mut Submitter| {
        for turn in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            if waiting().is_none_or(|waiting| waiting < BACKLOG) {
                // A try that fails goes to the other server next, as behind a load balancer.
                let address = addresses.read().unwrap()[turn % 2].clone();
                let count = if submitter.submit(&address).is_ok() { &acknowledged } else { &cut_off };
                count.fetch_add(1, Ordering::Relaxed);
            }
            sleep(Duration::from_millis(200));
        }
    };
    // Verdicts must go on coming, or the backlog would stop the class.
    let await_receipts = |victim| {
        let goal = acknowledged.load(Ordering::Relaxed) + 10;
        let what = format!("progress after killing {victim:?}");
        eventually(&what, || (acknowledged.load(Ordering::Relaxed) >= goal).then_some(()));
    };

    thread::scope(|scope| {
        let _ending = Ending(&is_over);
        class.iter_mut().for_each(|submitter| drop(scope.spawn(|| keep_submitting(submitter))));
        eventually("a backlog", || waiting().filter(|&waiting| waiting >= BACKLOG / 2));
        use Victim::{Server, Worker};
        for victim in [Worker(0), Server(0), Victim::Nats, Worker(1), Server(1), Victim::Postgres, Worker(2)]
        {
            match victim {
                Server(index) => {
                    servers[index] = None;
                    await_receipts(victim);
                    addresses.write().unwrap()[index]
                        .clone_from(&servers[index].insert(serve(&nats)).address);
                }
                Worker(index) => {
                    workers[index] = None;
                    workers[index] = Some(nats.worker("worker"));
                }
                Victim::Postgres => {
                    postgres.kill();
                    sleep(Duration::from_secs(1));
                    postgres.restart();
                }
                Victim::Nats => {
                    nats.kill();
                    sleep(Duration::from_secs(1));
                    nats.restart();
                }
            }
            await_receipts(victim);
        }
    });
    println!("{acknowledged:?} submissions were acknowledged, and {cut_off:?} tries were cut off");
    assert!(cut_off.into_inner() > 0, "the kills must fall among the submissions");

    // A try that was cut off may have been stored, and its receipt comes with the next.
    let addresses = addresses.into_inner().unwrap();
    for (index, submitter) in class.iter_mut().enumerate() {
        eventually("a last receipt", || submitter.submit(&addresses[index % 2]).ok());
        submitter.audit(&addresses[(index + 1) % 2]);
    }
}

/// Stops the class even where the test fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
