//! The administrator's page of the queue and the workers.

use std::time::Duration;

use warpschool_classroom_api::{Account, DispatchState, QueueOverview, WorkerStatus};

use super::administration::for_administrator;
use crate::shell::{self, *};

const ADDRESS: &str = "/api/administration/queue";
const REFRESH: Duration = Duration::from_secs(2);

pub fn page(account: Account) -> AnyView {
    for_administrator(&account, || {
        let back = button("Back to administration").leads_to("/administration");
        shell::page("Queue and workers", vec![back], vec![load(ADDRESS.into(), |first, _| live(first))])
    })
}

/// The views are patched and not made anew, so that focus and scrolling stay where they are.
fn live(first: QueueOverview) -> AnyView {
    let (overview, is_live) = (RwSignal::new(first), RwSignal::new(true));
    let (problem, task) = (RwSignal::new(None::<String>), Task::new());
    every(REFRESH, move || {
        if is_live.get_untracked() && !document().hidden() {
            task.run(async move {
                let failure = api::get(ADDRESS).await.map(|now| overview.set(now)).err();
                problem.set(failure.map(|error| format!("These figures are out of date. {error}")));
                Ok(())
            });
        }
    });
    let trouble = Memo::new(move |_| problem.get().or_else(|| trouble(&overview.read()).map(String::from)));
    let parts = vec![
        (move || trouble.get().map(|message| notice(Tone::Failed, &message))).into_any(),
        card("Queue", vec![(move || queue(&overview.read())).into_any()]),
        card("Workers", vec![workers(overview)]),
        checkbox("Refresh every 2 seconds", is_live).view(),
    ];
    parts.into_any()
}

fn trouble(overview: &QueueOverview) -> Option<&'static str> {
    let is_served = overview.workers.iter().any(|it| it.slots > 0 && it.takes_jobs_of(&overview.release));
    match overview.dispatch {
        DispatchState::Disconnected => {
            Some("NATS is out of reach. Submissions are stored, and will be graded once it is back.")
        }
        DispatchState::Connected if !is_served => Some(
            "No worker can compile or grade. Submissions are stored, and will be graded once one starts.",
        ),
        _ => None,
    }
}

fn number(count: u32) -> AnyView {
    grouped(count.into()).into_any()
}

fn queue(overview: &QueueOverview) -> AnyView {
    let wait = match overview.oldest_wait_seconds {
        None => "None".into(),
        Some(seconds @ ..60) => format!("{seconds} s"),
        Some(seconds @ ..3600) => format!("{} min {} s", seconds / 60, seconds % 60),
        Some(seconds) => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    };
    facts(vec![
        ("Submissions waiting", number(overview.submissions_waiting)),
        ("Longest wait", wait.into_any()),
        ("Regrades and timings waiting", number(overview.background_waiting)),
        ("Runs waiting at this server", number(overview.runs_waiting)),
        ("Jobs under way from this server", number(overview.runs_in_hand)),
    ])
}

fn workers(overview: RwSignal<QueueOverview>) -> AnyView {
    let has_workers = Memo::new(move |_| !overview.read().workers.is_empty());
    let rows = move || {
        let overview = overview.read();
        overview.workers.iter().map(|worker| row(worker, &overview.release)).collect()
    };
    let headings = ["Worker", "State", "Running", "CPU slots", "Jobs done", "Devices"];
    let table = move || has_workers.get().then(|| live_table("All workers", &headings, rows));
    (table, move || summary(&overview.read())).into_any()
}

fn summary(overview: &QueueOverview) -> AnyView {
    let release = &overview.release;
    match (overview.dispatch, overview.workers.len()) {
        (DispatchState::Local, _) => {
            note(&format!("This server, of release {release}, runs its jobs itself."))
        }
        (_, 0) => {
            empty("No worker is in sight", &format!("Start “warpschool worker”, of release {release}."))
        }
        (_, count) => {
            let (workers, servers) =
                (counted(count as u64, "worker"), counted(overview.servers.into(), "server"));
            note(&format!("{workers} for {servers} of release {release}."))
        }
    }
}

fn row(worker: &WorkerStatus, release: &str) -> Vec<AnyView> {
    let state = match worker {
        WorkerStatus { is_stopping: true, .. } => tag(Tone::Warning, "Stopping"),
        _ if worker.release != release => tag(Tone::Warning, &format!("Other release: {}", worker.release)),
        WorkerStatus { running: 0, .. } => tag(Tone::Plain, "Idle"),
        _ => tag(Tone::Info, "Working"),
    };
    let lines = worker
        .devices
        .iter()
        .map(|(language, device)| view! { <div>{format!("{language}: {device}")}</div> });
    let devices = if worker.devices.is_empty() { note("None") } else { lines.collect_view().into_any() };
    vec![
        worker.name.clone().into_any(),
        state,
        number(worker.running),
        number(worker.slots),
        grouped(worker.jobs_done).into_any(),
        devices,
    ]
}
