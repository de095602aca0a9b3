//! The PTX of the last build. The cursor in either editor shades the matching lines in the other.

use std::collections::HashMap;

use leptos::prelude::*;
use warpschool_api::{CompileRequest, Language};

use super::project::{File, Workspace};
use super::running::{Build, Session};
use crate::editor::{Document, Editor};
use crate::server;

/// A line of the user's code: the file's name, and the line's number.
type Origin = (String, u32);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Listing {
    text: String,
    /// One for each line of the text.
    origins: Vec<Option<Origin>>,
}

impl Listing {
    /// Adds one translation unit, with the user's source lines in place of its `.loc` directives.
    fn add<'a>(&mut self, ptx: &str, find_file: impl Fn(&str) -> Option<&'a File>) {
        let files: HashMap<&str, (&File, Vec<&str>)> = ptx
            .lines()
            .filter_map(|line| {
                let (number, rest) =
                    line.trim().strip_prefix(".file")?.trim().split_once(char::is_whitespace)?;
                let file = find_file(rest.split('"').nth(1)?)?;
                Some((number, (file, file.text.lines().collect())))
            })
            .collect();
        // A header's line belongs to the user's line that it was inlined at, perhaps through other headers.
        let mut inlined = HashMap::<Vec<&str>, (&str, u32)>::new();
        let mut current = None;
        for line in ptx.lines().take_while(|line| !line.trim_start().starts_with(".section")) {
            let words: Vec<&str> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
            match words[..] {
                [".loc", file, number, column, ref rest @ ..] => {
                    let own =
                        |place: &[&str]| Some((*files.get_key_value(place[0])?.0, place[1].parse().ok()?));
                    let caller =
                        rest.split(|&word| word == "inlined_at").nth(1).and_then(|rest| rest.get(..3));
                    let origin =
                        own(&[file, number]).or_else(|| own(caller?).or(inlined.get(caller?).copied()));
                    inlined.extend(origin.map(|origin| (vec![file, number, column], origin)));
                    let Some((file, number)) = origin.filter(|&(_, number)| number > 0) else { continue };
                    let (file, lines) = &files[file];
                    let origin = Some((file.name.clone(), number));
                    if origin != current {
                        let source = lines.get(number as usize - 1).map_or("", |source| source.trim());
                        self.push(&format!("\t// {}:{number}  {source}", file.name), origin.clone());
                    }
                    current = origin;
                }
                [] | [".file", ..] | ["//", ..] => {}
                ["}"] if line.starts_with('}') => {
                    current = None;
                    self.push(line, None);
                    self.push("", None);
                }
                _ => self.push(line, current.clone()),
            }
        }
    }

    fn push(&mut self, line: &str, origin: Option<Origin>) {
        self.text.extend([line, "\n"]);
        self.origins.push(origin);
    }

    /// An OpenCL program builds its kernels as it runs, so they are compiled here to be looked at.
    async fn of(build: &Build) -> Result<Self, String> {
        let mut listing = Self::default();
        for ptx in &build.ptx {
            listing.add(ptx, |path| {
                build.project.file(path.trim_start_matches("/src/").trim_start_matches("./"))
            });
        }
        for file in build.project.files.iter().filter(|file| file.name.to_ascii_lowercase().ends_with(".cl"))
        {
            let request = CompileRequest { language: Language::OpenCl, source: file.text.clone() };
            let compiled = server::compile(&request).await.map_err(|error| error.to_string())?;
            let ptx = compiled.ptx.ok_or_else(|| format!("{} does not compile on its own.", file.name))?;
            listing.add(&ptx.profile, |path| path.ends_with(".cl").then_some(file));
        }
        if listing.text.is_empty() { Err("This build has no PTX.".into()) } else { Ok(listing) }
    }
}

pub fn view(session: Session, workspace: Workspace, source: Editor) -> AnyView {
    let listing = LocalResource::new(move || {
        let build = session.build.get();
        async move { Listing::of(build.as_ref().ok_or("The PTX appears here once the program is built.")?).await }
    });
    let view = move || match listing.get()? {
        Ok(listing) => Some(untrack(|| tied_editor(listing, session, workspace, source))),
        Err(why) => Some(view! { <p class="muted">{why}</p> }.into_any()),
    };
    view.into_any()
}

fn tied_editor(listing: Listing, session: Session, workspace: Workspace, source: Editor) -> AnyView {
    let Listing { text, origins } = listing;
    let origins = StoredValue::new(origins);
    let ptx = Editor::new(Memo::new(move |_| Document {
        key: "ptx".into(),
        file: None,
        grammar: "ptx",
        text: text.clone(),
    }));
    let tie = move |origin: Option<Origin>| {
        // After an edit the line numbers no longer hold.
        let origin = origin.filter(|_| !session.runner.is_stale.get_untracked());
        let origins = origins.read_value();
        let tied = (1..).zip(origins.iter()).filter(|(_, other)| origin.is_some() && **other == origin);
        let lines: Vec<u32> = tied.map(|(line, _)| line).collect();
        source.highlighted.set(origin.iter().filter(|_| !lines.is_empty()).map(|(_, line)| *line).collect());
        ptx.highlighted.set(lines);
    };
    Effect::new(move || {
        let line = source.line.get();
        tie(workspace.document.read_untracked().file.clone().map(|file| (file, line)));
    });
    let follow = move |line: &u32, _: Option<&u32>, _: Option<()>| {
        let origin = origins.read_value().get(*line as usize - 1).cloned().flatten();
        origin.iter().for_each(|(file, _)| workspace.open(file));
        tie(origin);
    };
    Effect::watch(move || ptx.line.get(), follow, false);
    on_cleanup(move || _ = source.highlighted.try_set(Vec::new()));
    view! {
        <p class="muted">"Put the cursor on a line of either side to see what it matches."</p>
        <div class="ptx">{ptx.view("PTX", None)}</div>
    }
    .into_any()
}
