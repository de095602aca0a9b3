//! What each file of an exercise is for.

use warpschool_api::Language;

pub const STATEMENT: &str = "README.md";
pub const DEFINITION: &str = "exercise.toml";

pub struct Purpose {
    /// Files are listed by it.
    pub rank: (usize, Option<Language>),
    pub title: String,
    /// Code stands between backticks.
    pub help: &'static str,
    pub grammar: &'static str,
}

/// The start of the path, the title and the help, in the order in which an author needs them.
const PURPOSES: &[(&str, &str, &str)] = &[
    ("readme.md", "Statement", "What students read: Markdown, with `$maths$` and `![Caption](figure.svg)`."),
    (
        DEFINITION,
        "Buffers, cases, hints",
        "Point at a key to read what it means. Ctrl+Space lists the keys and values that fit.",
    ),
    (
        "reference.",
        "CPU reference",
        "Computes the right results in plain C or C++. Its arguments are named after buffers and parameters.",
    ),
    (
        "solution.",
        "Solution",
        "Students get this without the lines between `// BEGIN SOLUTION` and `// END SOLUTION`.",
    ),
    ("starter.", "Starter", "Students get this in place of the starter that is cut from the solution."),
    ("host.rhai", "Host script", "Launches the kernels, once for each case. Students can read it."),
    ("given.", "Given code", "Is linked into every answer. Students can read it."),
    ("explanation.md", "Explanation", "Is shown to a student who has passed."),
    (
        "wrong/edits.toml",
        "Wrong answers",
        "Edits of the solution. Each must fail, for the reason that it states.",
    ),
    ("wrong/", "Wrong answer", "Must fail, for the reason that its first line states."),
    ("data/", "Data", "A buffer reads it with `fill = { file = \"data/NAME\" }`."),
];

pub fn of(path: &str) -> Purpose {
    let path = path.to_ascii_lowercase();
    let extension = path.rsplit('.').next().unwrap_or_default();
    let rank = PURPOSES.iter().position(|(start, ..)| path.starts_with(start)).unwrap_or(PURPOSES.len());
    let (title, help) = match PURPOSES.get(rank) {
        Some(&(_, title, help)) => (title, help),
        None if extension == "svg" => ("Figure", "A text shows it with `![Caption](NAME.svg)`."),
        None => ("Other file", "Is kept with the exercise."),
    };
    let language = Language::from_extension(extension);
    let grammar = match extension {
        _ if path == DEFINITION => "exercise-toml",
        "toml" => "toml",
        "md" => "markdown",
        "rhai" => "rhai",
        "c" | "cpp" | "h" | "hpp" => "cpp",
        _ => language.map_or("plaintext", Language::id),
    };
    let title = language.map_or_else(|| title.into(), |language| format!("{title} in {language}"));
    Purpose { rank: (rank, language), title, help, grammar }
}
