//! Markdown to HTML that is safe to insert: raw HTML stays text, `$maths$` becomes MathML, and an image
//! becomes a figure with its SVG inline, where it takes the page's colours.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::event::Content;
use pulldown_latex::{RenderConfig, Storage};

use super::markup;
use crate::exercise::files::TextFile;
use crate::{ExerciseError, Files};

const MAX_FORMULA_BYTES: usize = 1000;
/// Of one text's figures and formulas, as HTML. A short text could name a large figure many times.
const MAX_DRAWN_BYTES: usize = 1 << 20;

/// A text that has no folder, and so no figures.
pub fn markdown(text: &str) -> Result<String, ExerciseError> {
    to_html(&TextFile::require(&Files::from([("text".into(), text.into())]), "text")?, &Files::new())
}

pub(super) fn to_html(file: &TextFile, files: &Files) -> Result<String, ExerciseError> {
    let options = Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION;
    let (mut events, mut drawn_bytes) = (Vec::new(), 0);
    for (event, range) in Parser::new_ext(&file.text, options).into_offset_iter() {
        let error = |problem: String| file.error_at(range.start, problem);
        let trusted = |html: String| Event::InlineHtml(html.into());
        let event = match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::InlineMath(latex) => trusted(formula(&latex, DisplayMode::Inline).map_err(error)?),
            Event::DisplayMath(latex) => trusted(formula(&latex, DisplayMode::Block).map_err(error)?),
            Event::Start(Tag::Link { dest_url, .. }) if !is_plain_link(&dest_url) => {
                return Err(error(format!("the link `{dest_url}` must be relative, or start with https://")));
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                if events.pop() != Some(Event::Start(Tag::Paragraph)) {
                    return Err(error("a figure needs a paragraph of its own".into()));
                }
                let figure = TextFile::find(files, dest_url.trim_start_matches("./"))?;
                let figure =
                    figure.ok_or_else(|| error(format!("the folder has no SVG file `{dest_url}`")))?;
                let svg =
                    markup::svg(&figure.text).map_err(|why| ExerciseError::new(&figure.name, None, why))?;
                trusted(format!("<figure>{svg}<figcaption>"))
            }
            Event::End(TagEnd::Image) => trusted(FIGURE_END.into()),
            Event::End(TagEnd::Paragraph) if follows_figure(&events) => continue,
            _ if follows_figure(&events)
                && !matches!(event, Event::Start(_) | Event::End(_) | Event::Rule) =>
            {
                return Err(error("a figure needs a paragraph of its own".into()));
            }
            other => other,
        };
        if let Event::InlineHtml(html) = &event {
            drawn_bytes += html.len();
        }
        if drawn_bytes > MAX_DRAWN_BYTES {
            return Err(error(format!(
                "a text's figures and formulas take at most {} MiB",
                MAX_DRAWN_BYTES >> 20
            )));
        }
        events.push(event);
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    Ok(html)
}

const FIGURE_END: &str = "</figcaption></figure>\n";

fn follows_figure(events: &[Event]) -> bool {
    matches!(events.last(), Some(Event::InlineHtml(html)) if html.as_ref() == FIGURE_END)
}

fn is_plain_link(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://") || !address.contains(':')
}

fn formula(latex: &str, display_mode: DisplayMode) -> Result<String, String> {
    if latex.len() > MAX_FORMULA_BYTES {
        return Err(format!("a formula is at most {MAX_FORMULA_BYTES} bytes long"));
    }
    let problem = |why: String| format!("in the formula `{}`: {why}", latex.trim());
    // pulldown-latex panics on some mistyped formulas, and a draft that holds one must still open.
    let converted = std::panic::catch_unwind(|| to_mathml(latex, display_mode));
    converted.unwrap_or_else(|_| Err("a command's argument cannot be read".into())).map_err(problem)
}

fn to_mathml(latex: &str, display_mode: DisplayMode) -> Result<String, String> {
    let storage = Storage::new();
    let events: Result<Vec<_>, _> = pulldown_latex::Parser::new(latex, &storage).collect();
    let events = events.map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())?;
    // The converter writes an operator's name unescaped, so it could bring elements and styles of its own.
    for event in &events {
        if let pulldown_latex::Event::Content(Content::Function(name)) = event
            && name.contains(['<', '&'])
        {
            return Err("an operator's name holds no `<` or `&`; use `\\text`".into());
        }
    }
    let mut mathml = String::new();
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    pulldown_latex::push_mathml(&mut mathml, events.into_iter().map(Ok::<_, std::fmt::Error>), config)
        .map_err(|error| error.to_string())?;
    markup::mathml(&mathml)
}
