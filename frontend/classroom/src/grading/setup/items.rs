//! The exercises of an assignment that is being written.

use warpschool_api::{Capabilities, Counters, DeviceKind, ExerciseEntry, ExerciseKind, Language};
use warpschool_classroom_api::{
    Assignable, AssignmentSetup, Criterion, ItemSettings, Metric, Points, exercise_of,
};

use crate::grading::words;
use crate::shell::*;

const PUBLIC: &str = "The solutions of built-in exercises are public. While this one is assigned, this server \
    withholds its explanation, but a student can find both elsewhere. For work that counts, copy it under Exercises \
    and change it.";

/// What an assignment can be made of.
pub struct Choices {
    exercises: Vec<Assignable>,
    gpus: Vec<String>,
}

impl Choices {
    pub async fn load() -> Result<Self, ServerError> {
        let capabilities: Capabilities = api::get("/api/capabilities").await?;
        let gpus = capabilities.devices.into_values().filter(|device| device.kind == DeviceKind::Gpu);
        Ok(Self {
            gpus: gpus.map(|gpu| gpu.name).collect(),
            exercises: api::get(&course_api("assignable")).await?,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Items {
    choices: StoredValue<Choices>,
    list: RwSignal<Vec<Item>>,
}

#[derive(Clone, Copy)]
struct Item {
    id: StoredValue<Option<String>>,
    entry: StoredValue<ExerciseEntry>,
    /// The key of the exercise or of its version.
    key: RwSignal<String>,
    languages: StoredValue<Vec<(Language, RwSignal<bool>)>>,
    /// For correctness, findings and budgets.
    points: [RwSignal<Option<f64>>; 3],
    rubric: RwSignal<Vec<Line>>,
    metric: RwSignal<Option<Metric>>,
}

#[derive(Clone, Copy)]
struct Line {
    id: StoredValue<String>,
    title: RwSignal<String>,
    points: RwSignal<Option<f64>>,
}

impl Items {
    pub fn new(choices: Choices, setup: Option<&AssignmentSetup>) -> Self {
        let pairs = setup.into_iter().flat_map(|setup| setup.settings.items.iter().zip(&setup.exercises));
        let list = pairs.map(|(settings, entry)| Item::new(settings.clone(), entry.clone())).collect();
        Self { choices: StoredValue::new(choices), list: RwSignal::new(list) }
    }

    pub fn read(self) -> Vec<ItemSettings> {
        self.list.get().into_iter().map(Item::read).collect()
    }

    /// The server takes no language to mean all of them, which is not what unticking each one means.
    pub fn check(self) -> Result<(), Failure> {
        match self.list.get_untracked().into_iter().find(|item| untrack(|| item.read()).languages.is_empty())
        {
            Some(item) => {
                Err(format!("Allow at least one language for “{}”.", item.entry.read_value().title).into())
            }
            None => Ok(()),
        }
    }

    pub fn view(self) -> AnyView {
        let chosen = RwSignal::new(String::new());
        let option = |it: &Assignable| (it.key.clone(), format!("{}: {}", it.group, it.entry.title));
        let mut options = vec![(String::new(), "Choose…".to_owned())];
        options.extend(self.choices.read_value().exercises.iter().map(option));
        let add = button("Add the exercise").icon("add").runs(move || async move {
            let key = chosen.get_untracked();
            let found = self.choices.read_value().exercises.iter().find(|it| it.key == key).cloned();
            let Assignable { key, entry, .. } = found.ok_or("Choose an exercise first.")?;
            self.list
                .write()
                .push(Item::new(ItemSettings { exercise: key, ..ItemSettings::default() }, entry));
            chosen.set(String::new());
            Ok(())
        });
        let list = view! { <For each=move || self.list.get() key=|item| item.key children=move |item| item.view(self) /> };
        card(
            "Exercises",
            vec![
                list.into_any(),
                group("field-and-button", vec![select("Exercise", chosen, options).view(), add]),
            ],
        )
    }
}

impl Item {
    fn new(settings: ItemSettings, entry: ExerciseEntry) -> Self {
        let is_allowed = |language| settings.languages.is_empty() || settings.languages.contains(&language);
        let languages =
            entry.languages.iter().map(|&language| (language, RwSignal::new(is_allowed(language)))).collect();
        let Points { correctness, findings, budgets } = settings.points;
        Self {
            id: StoredValue::new(settings.id),
            entry: StoredValue::new(entry),
            key: RwSignal::new(settings.exercise),
            languages: StoredValue::new(languages),
            points: [correctness, findings, budgets].map(|points| RwSignal::new(Some(points))),
            rubric: RwSignal::new(settings.rubric.into_iter().map(Line::new).collect()),
            metric: RwSignal::new(settings.leaderboard),
        }
    }

    fn read(self) -> ItemSettings {
        let [correctness, findings, budgets] = self.points.map(|points| points.get().unwrap_or_default());
        let allowed = self.languages.get_value().into_iter().filter(|(_, is_allowed)| is_allowed.get());
        ItemSettings {
            id: self.id.get_value(),
            exercise: self.key.get(),
            languages: allowed.map(|(language, _)| language).collect(),
            points: Points { correctness, findings, budgets },
            rubric: self.rubric.get().into_iter().map(Line::read).collect(),
            leaderboard: self.metric.get(),
        }
    }

    fn view(self, items: Items) -> AnyView {
        let title = self.entry.read_value().title.clone();
        let named = |label: &str| button(label).quiet().named(&format!("{label}: {title}"));
        let raise = named("Move up").on(move || {
            let mut list = items.list.write();
            if let Some(place @ 1..) = list.iter().position(|item| item.key == self.key) {
                list.swap(place - 1, place);
            }
        });
        let remove = named("Remove").on(move || items.list.write().retain(|item| item.key != self.key));
        let languages = self.languages.get_value().into_iter();
        let languages =
            languages.map(|(language, is_allowed)| checkbox(&language.to_string(), is_allowed).view());
        let labels = ["Points for correctness", "Points for no findings", "Points for budgets"];
        let points = labels
            .into_iter()
            .zip(self.points)
            .map(|(label, points)| number(label, points).range(0.0, 10_000.0).view());
        let metric = choice("Leaderboard", self.metric, &self.metrics(items)).view();
        let add_line = button("Add a rubric line").icon("add").on(move || {
            self.rubric.write().push(Line::new(Criterion { points: 1.0, ..Criterion::default() }));
        });
        view! {
            <div class="item-setup" role="group" aria-label=title.clone()>
                <header><h3>{title.clone()}</h3>{actions(vec![raise, remove])}</header>
                {self.version(items)}
                <div class="ticks" role="group" aria-label="Languages">{languages.collect_view()}</div>
                {fields_row(points.chain([metric]).collect())}
                <For each=move || self.rubric.get() key=|line| line.title children=move |line| line.view(self.rubric) />
                {actions(vec![add_line])}
            </div>
        }
        .into_any()
    }

    fn version(self, items: Items) -> AnyView {
        let (own, choices) = (self.key.get_untracked(), items.choices.read_value());
        let latest = choices.exercises.iter().find(|it| exercise_of(&it.key) == exercise_of(&own));
        let Some(number) = latest.and_then(|latest| latest.number) else {
            return latest.map(|_| notice(Tone::Warning, PUBLIC)).into_any();
        };
        let latest = format!("{}@{number}", exercise_of(&own));
        if !own.contains('@') || own == latest {
            return note(&format!("The latest: {}.", words::version(&latest)));
        }
        let options = [own, latest].map(|key| (key.clone(), words::version(&key))).into();
        select("Version", self.key, options)
            .hint("Once work is submitted, change the version by a regrade.")
            .view()
    }

    fn metrics(self, items: Items) -> Vec<(Option<Metric>, String)> {
        let mut metrics = vec![Metric::ModelledTime];
        if self.entry.read_value().kind != ExerciseKind::Program {
            metrics.extend(
                items
                    .choices
                    .read_value()
                    .gpus
                    .iter()
                    .map(|gpu| Metric::MeasuredTime { device: gpu.clone() }),
            );
        }
        metrics.extend(Counters::NAMES.iter().map(|&name| Metric::Counter { name: name.into() }));
        metrics.extend(self.metric.get_untracked().filter(|own| !metrics.contains(own)));
        let option = |metric: Metric| {
            let label = match &metric {
                Metric::ModelledTime => "By modelled time".into(),
                Metric::MeasuredTime { device } => format!("By measured time on {device}"),
                Metric::Counter { name } => format!("By {}", name.replace('_', " ")),
            };
            (Some(metric), label)
        };
        [(None, "None".into())].into_iter().chain(metrics.into_iter().map(option)).collect()
    }
}

impl Line {
    fn new(Criterion { id, title, points }: Criterion) -> Self {
        Self { id: StoredValue::new(id), title: RwSignal::new(title), points: RwSignal::new(Some(points)) }
    }

    fn read(self) -> Criterion {
        Criterion {
            id: self.id.get_value(),
            title: self.title.get(),
            points: self.points.get().unwrap_or_default(),
        }
    }

    fn view(self, rubric: RwSignal<Vec<Self>>) -> AnyView {
        let remove = button("Remove the line")
            .quiet()
            .on(move || rubric.write().retain(|line| line.title != self.title));
        let points = number("Its points", self.points).range(0.0, 10_000.0).required().view();
        group("field-and-button", vec![text("Rubric line", self.title).required().view(), points, remove])
    }
}
