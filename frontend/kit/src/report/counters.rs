//! What the code cost, as the simulator counted it.

use leptos::prelude::*;
use warpschool_api::{Counters, LaunchReport, Profile, Report};

use super::{Links, line_link, rounded, section};
use crate::widgets::{grouped, table};

/// The most launches that the table lists.
const LISTED_LAUNCHES: usize = 32;

/// A heading, and the figure below it.
type Column = (&'static str, fn(&Counters) -> u64);

pub const COLUMNS: [Column; 7] = [
    ("Warp instructions", |counters| counters.warp_instructions),
    ("Load sectors", |counters| counters.global_load_sectors),
    ("Store sectors", |counters| counters.global_store_sectors),
    ("Shared requests", |counters| counters.shared_load_requests + counters.shared_store_requests),
    ("Bank conflicts", |counters| counters.shared_bank_conflicts),
    ("Divergent branches", |counters| counters.divergent_branches),
    ("Atomics", |counters| counters.global_atomics + counters.shared_atomics),
];

pub fn view(report: &Report, is_wgsl: bool, links: Links) -> Option<AnyView> {
    let Profile { total, lines, buffers } = Profile::of(&report.launches);
    let featured = report.cases.iter().find(|case| Some(&case.name) == report.featured_case.as_ref());
    let total = match (featured, &report.program) {
        (Some(case), _) => case.counters.clone(),
        (None, Some(program)) => program.counters.clone(),
        (None, None) => total,
    };
    if total.warp_instructions == 0 {
        return None;
    }
    let lines =
        lines.into_iter().map(|each| (line_link(each.file.as_deref(), each.line, links), each.counters));
    let buffers = buffers.into_iter().map(|each| (code(&each.name), each.counters));
    let body = view! {
        <p class="muted">{how_counted(report.featured_case.as_deref(), is_wgsl)}</p>
        <dl class="facts tiles">{tiles(&total)}</dl>
        {breakdown("By line", "Line", lines.collect())}
        {breakdown("By buffer", "Buffer", buffers.collect())}
        {launches(&report.launches)}
    };
    Some(section("Counters", body.into_any()))
}

pub fn how_counted(case: Option<&str>, is_wgsl: bool) -> String {
    let case = case.map(|case| format!(" in the case “{case}”")).unwrap_or_default();
    let build = if is_wgsl { "as written, with no optimiser" } else { "from the optimised build" };
    format!("Counted by the simulator{case}, {build}.")
}

fn code(text: &str) -> AnyView {
    view! { <code>{text.to_owned()}</code> }.into_any()
}

/// The figures that say something of this kernel: a kernel with no atomics has no tile for them.
fn tiles(counters: &Counters) -> Vec<AnyView> {
    let ratio = |part: u64, whole: u64| (whole > 0).then(|| rounded(part as f64 / whole as f64));
    let percent =
        |part: u64, whole: u64| (whole > 0).then(|| format!("{:.0}%", 100.0 * part as f64 / whole as f64));
    let if_any = |count: u64| (count > 0).then(|| grouped(count));
    let shared_requests = counters.shared_load_requests + counters.shared_store_requests;
    let bytes_used = counters.global_load_bytes_used + counters.global_store_bytes_used;
    let figures = [
        ("Sectors per load", ratio(counters.global_load_sectors, counters.global_load_requests)),
        ("Sectors per store", ratio(counters.global_store_sectors, counters.global_store_requests)),
        ("Moved bytes used", percent(bytes_used, counters.global_bytes_moved())),
        ("Bank conflicts", (shared_requests > 0).then(|| grouped(counters.shared_bank_conflicts))),
        ("Divergent branches", Some(grouped(counters.divergent_branches))),
        ("Active lanes", percent(counters.thread_instructions, 32 * counters.warp_instructions)),
        ("Barriers", if_any(counters.barriers)),
        ("Shuffles", if_any(counters.shuffles)),
        ("Global atomics", if_any(counters.global_atomics)),
        ("Shared atomics", if_any(counters.shared_atomics)),
        ("Flops", if_any(counters.flops)),
        (
            "Flops per byte",
            ratio(counters.flops, counters.global_bytes_moved()).filter(|_| counters.flops > 0),
        ),
        ("Warp instructions", if_any(counters.warp_instructions)),
    ];
    let tile = |(name, figure): (&'static str, Option<String>)| {
        figure.map(|figure| view! { <div><dt>{name}</dt><dd>{figure}</dd></div> }.into_any())
    };
    figures.into_iter().filter_map(tile).collect()
}

fn breakdown(title: &'static str, subject: &str, rows: Vec<(AnyView, Counters)>) -> Option<AnyView> {
    let is_used = |(_, figure): &&Column| rows.iter().any(|(_, counters)| figure(counters) > 0);
    let columns: Vec<_> = COLUMNS.iter().filter(is_used).collect();
    let headings: Vec<_> = [subject].into_iter().chain(columns.iter().map(|(heading, _)| *heading)).collect();
    let row = |(name, counters): (AnyView, Counters)| {
        [name]
            .into_iter()
            .chain(columns.iter().map(|(_, figure)| grouped(figure(&counters)).into_any()))
            .collect()
    };
    (!columns.is_empty())
        .then(|| folded(title.into(), table(title, &headings, rows.into_iter().map(row).collect())))
}

fn launches(launches: &[LaunchReport]) -> AnyView {
    let shape = |[x, y, z]: [u32; 3]| format!("{x} × {y} × {z}").into_any();
    let has_occupancy = launches.iter().any(|launch| launch.occupancy.is_some());
    let row = |launch: &LaunchReport| {
        let shared = grouped(launch.shared_bytes.into()).into_any();
        let mut cells = vec![code(&launch.kernel), shape(launch.grid), shape(launch.block), shared];
        if let Some(occupancy) = launch.occupancy {
            cells.push(occupancy.registers.into_any());
            cells.push(format!("{} of {} warps", occupancy.resident_warps, occupancy.max_warps).into_any());
        }
        cells
    };
    let headings = ["Kernel", "Grid", "Block", "Shared bytes", "Registers", "Occupancy"];
    let headings = &headings[..if has_occupancy { 6 } else { 4 }];
    let title = match launches.len() {
        ..=LISTED_LAUNCHES => "Launches".into(),
        _ => format!("The first {LISTED_LAUNCHES} launches"),
    };
    folded(title, table("Launches", headings, launches.iter().take(LISTED_LAUNCHES).map(row).collect()))
}

fn folded(title: String, body: AnyView) -> AnyView {
    view! { <details class="folded"><summary>{title}</summary>{body}</details> }.into_any()
}
