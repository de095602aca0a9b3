//! The debugger. The worker records a block and answers each move with a [`Scene`], which this shows.

mod arrays;
mod controls;
mod lanes;
mod story;

use std::rc::Rc;
use std::sync::Arc;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use leptos::prelude::*;
use warpschool_api::{Answer, ArrayId, Finding, Look, Move, Question, Scene, Spot};
use wasm_bindgen_futures::spawn_local;

use crate::editor::Position;
use crate::inspect::Bench;
use crate::report::{Probes, WriterFinder};
use crate::tabs::Tab;
use crate::widgets::{icon, prose};

pub const TAB: &str = "Debug";

/// Changes the last look into the next. It is applied when its turn comes, so quick steps add up.
type Order = Box<dyn FnOnce(&mut Look) + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Debugger {
    bench: Bench,
    orders: StoredValue<UnboundedSender<Order>>,
    breakpoints: ReadSignal<Vec<u32>>,
    scene: RwSignal<Option<Arc<Scene>>>,
    /// The code that is being stepped through.
    source: RwSignal<Option<String>>,
    problem: RwSignal<Option<String>>,
    /// How many orders have no answer yet.
    pending: RwSignal<u32>,
    /// The one that the user asked to be shown.
    finding: RwSignal<Option<Finding>>,
}

impl Debugger {
    /// The page's reports find it as their context.
    pub fn tab(bench: Bench) -> Tab {
        let (orders, queue) = mpsc::unbounded();
        let debugger = Self {
            bench,
            orders: StoredValue::new(orders),
            breakpoints: bench.editor.offer_breakpoints(move || bench.runs_in_tab()),
            scene: RwSignal::default(),
            source: RwSignal::default(),
            problem: RwSignal::default(),
            pending: RwSignal::default(),
            finding: RwSignal::default(),
        };
        spawn_local(async move { _ = debugger.serve(queue).await });
        provide_context(debugger);
        Tab::new(TAB, move || debugger.view()).offered_when(move || bench.runs_in_tab())
    }

    /// Ends when the page is left.
    async fn serve(self, mut queue: UnboundedReceiver<Order>) -> Option<()> {
        let mut look = Look::default();
        while let Some(order) = queue.next().await {
            look.to = Move::Stay;
            order(&mut look);
            // Dragging the slider gives more orders than are worth answering.
            if look.to != Move::Scrub || self.pending.try_get_untracked()? == 1 {
                let source = self.source.try_get_untracked()?.unwrap_or_default();
                let answer = self.bench.ask(source, Question::Look(look.clone())).await;
                self.pending.try_get_untracked()?;
                match answer {
                    Ok(Answer::Scene(scene)) => {
                        (look.case, look.from) = (scene.case.clone(), scene.spot);
                        self.problem.set(None);
                        self.scene.set(Some(scene.into()));
                    }
                    other => {
                        self.problem.set(other.err().map(|why| why.0));
                        self.scene.set(None);
                    }
                }
            }
            self.pending.update(|pending| *pending -= 1);
        }
        None
    }

    fn order(self, order: impl FnOnce(&mut Look) + Send + Sync + 'static) {
        self.pending.update(|pending| *pending += 1);
        _ = self.orders.read_value().unbounded_send(Box::new(order));
    }

    /// Shared arrays turn to the page that the thread touches.
    fn go(self, to: Move) {
        self.order(|look| {
            look.pages.retain(|(array, _)| matches!(array, ArrayId::Buffer(_)));
            look.to = to;
        });
    }

    fn go_from(self, change: impl FnOnce(&mut Spot) + Send + Sync + 'static, to: Move) {
        self.order(|look| {
            change(&mut look.from);
            look.to = to;
        });
    }

    fn read<T: Default>(self, part: impl FnOnce(&Scene) -> T) -> T {
        self.scene.read().as_deref().map(part).unwrap_or_default()
    }

    /// A step changes little of a scene. Drawing only the parts that it changes keeps it quick.
    fn part<T>(self, part: impl Fn(&Scene) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.read(&part))
    }

    fn is_outdated(self) -> bool {
        let document = self.bench.editor.document();
        self.source.with(|source| document.with(|document| source.as_ref() != Some(&document.text)))
    }

    /// Takes the editor's code, and starts from the first line of the same thread.
    fn begin(self, order: impl FnOnce(&mut Look) + Send + Sync + 'static) {
        self.source.set(Some(self.bench.editor.document().read_untracked().text.clone()));
        self.finding.set(None);
        self.order(|look| {
            (look.from.time, look.to, look.pages) = (0, Move::Start, Vec::new());
            order(look);
        });
    }

    /// Opens the tab from a report. The focus follows, since the button that was pressed is now hidden.
    fn open(self, order: impl FnOnce(&mut Look) + Send + Sync + 'static) {
        self.scene.set(None);
        self.begin(order);
        self.bench.tabs.open_with_focus(TAB);
    }

    fn view(self) -> AnyView {
        let key = Memo::new(move |_| self.bench.editor.document().read().key.clone());
        Effect::new(move || {
            key.track();
            if untrack(|| self.is_outdated() || self.problem.read().is_some())
                && self.pending.get_untracked() == 0
            {
                self.scene.set(None);
                self.begin(|_| {});
            }
        });
        let is_outdated = Memo::new(move |_| self.is_outdated());
        self.bench.editor.show_position(move || {
            self.scene.get().filter(|_| !is_outdated.get()).map(|scene| position(&scene))
        });

        let has_scene = Memo::new(move |_| self.scene.read().is_some());
        let parts = move || {
            let story = move || self.scene.get().map(|scene| story::view(self, &scene));
            (controls::view(self), story, lanes::view(self), arrays::view(self))
        };
        let notice = move || match (is_outdated.get(), self.problem.get()) {
            (true, _) => Some(self.notice("The code has changed since this was recorded.", "Record again")),
            (false, problem) => problem.map(|problem| self.notice(&problem, "Try again")),
        };
        view! {
            <div class="debugger beside stack" aria-busy=move || (self.pending.get() > 0).to_string()>
                {notice}
                {move || has_scene.get().then(|| untrack(parts))}
                <p class="note recording" hidden=move || self.pending.get() == 0>{icon("busy")}"Recording…"</p>
            </div>
        }
        .into_any()
    }

    fn notice(self, text: &str, action: &'static str) -> AnyView {
        view! {
            <p class="banner warning" role="alert">
                {icon("warning")}<span>{prose(text)}</span>
                <button class="link" on:click=move |_| self.begin(|_| {})>{action}</button>
            </p>
        }
        .into_any()
    }

    /// The page's debugger, for as long as the report is of the code in the editor.
    fn for_report() -> Option<Self> {
        use_context::<Self>()
            .filter(|debugger| debugger.bench.runs_in_tab() && !debugger.bench.runner.is_stale.get())
    }
}

fn own_lane(scene: &Scene) -> usize {
    scene.spot.thread as usize % 32
}

fn position(scene: &Scene) -> Position {
    let line = scene.lanes[own_lane(scene)].line;
    let mut others: Vec<u32> =
        scene.lanes.iter().filter_map(|lane| lane.line).filter(|&other| Some(other) != line).collect();
    others.sort_unstable();
    others.dedup();
    Position { line, others }
}

pub const PROBES: Probes = Probes { show_me, writer_finder };

/// A button that goes to the moment of a finding.
fn show_me(finding: &Finding) -> AnyView {
    let finding = finding.clone();
    let button = move || {
        let (debugger, finding) =
            (Debugger::for_report().filter(|_| finding.line.is_some())?, finding.clone());
        let show = move |_| {
            let to = Move::Finding { finding: finding.clone(), to_other: false };
            debugger.open(|look| look.to = to);
            debugger.finding.set(Some(finding.clone()));
        };
        Some(view! { <button class="button show-me" on:click=show>{icon("debug")}"Show me"</button> })
    };
    button.into_any()
}

/// What goes to the last write of a buffer's element, given its index, where a debugger is at hand.
fn writer_finder(case: &str, buffer: &str) -> Option<WriterFinder> {
    let (debugger, case, buffer) = (Debugger::for_report()?, case.to_owned(), buffer.to_owned());
    Some(Rc::new(move |index: u64| {
        let (case, buffer) = (case.clone(), buffer.clone());
        debugger.open(move |look| {
            look.to = Move::Writer { array: ArrayId::Buffer(buffer.clone()), offset: 4 * index as u32 };
            (look.case, look.buffer) = (case, Some(buffer));
        });
    }))
}
