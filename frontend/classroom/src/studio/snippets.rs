//! Ready-made additions to an exercise. They edit its text, so they work while it has faults too.

use warpschool_api::Language;
use warpschool_kit::editor::Place;

use super::desk::Desk;
use super::purposes::DEFINITION;

#[derive(Clone, Copy)]
pub enum Snippet {
    Buffer,
    Case,
    HiddenCase,
    Hint,
    Budget,
    Picture,
    WrongAnswer,
}

impl Snippet {
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::Buffer, "Buffer", "An array that kernels read or write"),
        (Self::Case, "Case", "Another size to test with"),
        (Self::HiddenCase, "Hidden case", "Used in grading, and never shown"),
        (Self::Hint, "Hint", "Students open them one by one"),
        (Self::Budget, "Budget", "A limit on one of the simulator's counters"),
        (Self::Picture, "Picture", "Shows a result beside what was expected"),
        (Self::WrongAnswer, "Wrong answer", "A mistake that the cases must catch"),
    ];

    /// Gives where it was put.
    pub fn add_to(self, desk: Desk) -> Option<Place> {
        let text = desk.text(DEFINITION).unwrap_or_default();
        let mut lines = Lines(text.lines().map(str::to_owned).collect());
        let unused = |stem: &str| (1..).map(|n| format!("{stem}{n}")).find(|name| !text.contains(name));
        let line = match self {
            Self::Buffer => {
                let keys =
                    [r#"type = "f32""#, "shape = [256]", r#"role = "input""#, "fill = { uniform = [-1, 1] }"];
                lines.add_to_table("buffers", &unused("input")?, &keys)
            }
            Self::Case | Self::HiddenCase => {
                let mut keys = vec![format!("name = \"{}\"", unused("case ")?)];
                keys.extend(lines.first_parameter().map(|setting| format!("set = {{ {setting} }}")));
                keys.extend(matches!(self, Self::HiddenCase).then(|| "hidden = true".into()));
                let inline = lines.add_to_list("cases", &format!("{{ {} }}", keys.join(", ")));
                inline.unwrap_or_else(|| lines.append("[[cases]]", &keys.join("\n")))
            }
            Self::Hint => lines.add_hint(r#""A nudge towards the answer, in Markdown.""#)?,
            Self::Budget => {
                let keys = "count = \"global_load_sectors\"\nat_most = \"1.25 * solution\"\n\
                            advice = \"Neighbouring threads should read neighbouring elements.\"";
                lines.append("[[budgets]]", &format!("name = \"{}\"\n{keys}", unused("Budget ")?))
            }
            Self::Picture => {
                let (title, buffer) = (unused("Picture ")?, lines.result_buffer().unwrap_or_default());
                lines.append(
                    "[[pictures]]",
                    &format!("kind = \"histogram\"\ntitle = \"{title}\"\nvalues = \"{buffer}\""),
                )
            }
            Self::WrongAnswer => return wrong_answer(desk),
        };
        desk.edit(DEFINITION, lines.0.join("\n") + "\n");
        Some(Place { file: Some(DEFINITION.into()), line: line as u32 + 1, column: 1 })
    }
}

/// A copy of a solution, for its author to break.
fn wrong_answer(desk: Desk) -> Option<Place> {
    let solution =
        |language: Language| Some((language, desk.text(&format!("solution.{}", language.extension()))?));
    let (language, solution) = Language::ALL.into_iter().find_map(solution)?;
    let taken = desk.paths();
    let path = (1..)
        .map(|n| format!("wrong/mistake-{n}.{}", language.extension()))
        .find(|it| !taken.contains(it))?;
    let code: Vec<_> = solution
        .lines()
        .filter(|it| !it.contains("BEGIN SOLUTION") && !it.contains("END SOLUTION"))
        .collect();
    desk.edit(
        &path,
        format!(
            "// Fails with wrong-output: name the mistake here, and make it below.\n{}\n",
            code.join("\n")
        ),
    );
    Some(Place { file: Some(path), line: 1, column: 1 })
}

/// A TOML file. What adds to it gives the index of the added line.
struct Lines(Vec<String>);

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    line.split_once('=')
        .filter(|_| !line.trim_start().starts_with('#'))
        .map(|(key, value)| (key.trim(), value.trim()))
}

impl Lines {
    /// The index after the last line with a key, of the table whose keys begin here.
    fn end_of_table(&self, start: usize) -> usize {
        let rest = &self.0[start..];
        let body = &rest[..rest.iter().position(|line| line.starts_with('[')).unwrap_or(rest.len())];
        start
            + body
                .iter()
                .rposition(|line| !line.trim().is_empty() && !line.starts_with('#'))
                .map_or(0, |last| last + 1)
    }

    fn table(&self, name: &str) -> Option<std::ops::Range<usize>> {
        let start = self.0.iter().position(|line| line.starts_with(&format!("[{name}]")))? + 1;
        Some(start..self.end_of_table(start))
    }

    fn append(&mut self, header: &str, keys: &str) -> usize {
        self.0.extend([String::new(), header.into(), keys.into()]);
        self.0.len() - 1
    }

    fn add_to_table(&mut self, table: &str, name: &str, keys: &[&str]) -> usize {
        let Some(lines) = self.table(table) else {
            return self.append(&format!("[{table}.{name}]"), &keys.join("\n"));
        };
        self.0.insert(lines.end, format!("{name} = {{ {} }}", keys.join(", ")));
        lines.end
    }

    /// Absent where no key before the first table has this list.
    fn add_to_list(&mut self, key: &str, item: &str) -> Option<usize> {
        let top = &self.0[..self.end_of_table(0)];
        let start = top.iter().position(|line| key_and_value(line).is_some_and(|(own, _)| own == key))?;
        let mut end = start
            + top[start..].iter().position(|line| line.starts_with(']') || line.trim_end().ends_with(']'))?;
        if let Some(open) = self.0[end].trim_end().strip_suffix(']').filter(|open| !open.trim().is_empty()) {
            self.0.splice(end..=end, [open.trim_end().to_owned(), "]".into()]);
            end += 1;
        }
        if self.0[end - 1].trim_end().ends_with(['"', '\'', '}']) {
            self.0[end - 1].push(',');
        }
        self.0.insert(end, format!("  {item},"));
        Some(end)
    }

    fn add_hint(&mut self, hint: &str) -> Option<usize> {
        self.add_to_list("hints", hint).or_else(|| {
            self.0.insert(self.end_of_table(0), "hints = []".into());
            self.add_to_list("hints", hint)
        })
    }

    /// As `n = 1024`.
    fn first_parameter(&self) -> Option<String> {
        let (name, value) = self.0[self.table("parameters")?].iter().find_map(|line| key_and_value(line))?;
        Some(format!("{name} = {}", value.split('#').next()?.trim()))
    }

    fn result_buffer(&self) -> Option<String> {
        let is_result = |keys: &str| {
            ["\"output\"", "\"accumulator\"", "\"in-place\""].iter().any(|role| keys.contains(role))
        };
        let mut buffers = self.0[self.table("buffers")?].iter().filter_map(|line| key_and_value(line));
        buffers.find(|(_, keys)| is_result(keys)).map(|(name, _)| name.into())
    }
}
