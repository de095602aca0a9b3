//! Lets SVG and MathML into a page only if they can do nothing but draw.

use std::fmt::Write;

use roxmltree::{Document, Node};

const SVG_ELEMENTS: &[&str] = &[
    "svg", "g", "defs", "marker", "pattern", "path", "rect", "circle", "ellipse", "line", "polyline",
    "polygon", "text", "tspan",
];
const MAX_DEPTH: usize = 64;

pub(super) fn svg(text: &str) -> Result<String, String> {
    rewrite(text, "svg", |name| SVG_ELEMENTS.contains(&name))
}

pub(super) fn mathml(text: &str) -> Result<String, String> {
    const ELEMENTS: &[&str] = &[
        "math",
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "mrow",
        "mfrac",
        "msqrt",
        "mroot",
        "msub",
        "msup",
        "msubsup",
        "munder",
        "mover",
        "munderover",
        "mtable",
        "mtr",
        "mtd",
        "mstyle",
        "mpadded",
        "mphantom",
        "menclose",
    ];
    // The converter writes HTML, which is laxer than XML in these places.
    let xml = text.replace("&nbsp;", "&#160;").replace("><<", ">&lt;<").replace(">&<", ">&amp;<");
    let mut xml = xml.replace("\"minsize=", "\" minsize=").replace("><\u{338}", ">&lt;\u{338}");
    // It leaves the backslash in `\text{block\_size}`.
    for mark in ["_", "%", "#", "$", "{", "}", "&amp;"] {
        xml = xml.replace(&format!("\\{mark}"), mark);
    }
    rewrite(&xml, "math", |name| ELEMENTS.contains(&name))
}

/// The result is written afresh from the parsed tree, so a browser cannot read it another way.
fn rewrite(text: &str, root: &str, is_allowed: fn(&str) -> bool) -> Result<String, String> {
    let document = Document::parse(text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => "take out the `<!DOCTYPE …>` at its top".into(),
        _ => error.to_string(),
    })?;
    if !document.root_element().has_tag_name(root) {
        return Err(format!("the outermost element must be <{root}>"));
    }
    let mut html = String::new();
    write_element(document.root_element(), is_allowed, 0, &mut html)?;
    Ok(html)
}

fn write_element(
    element: Node,
    is_allowed: fn(&str) -> bool,
    depth: usize,
    html: &mut String,
) -> Result<(), String> {
    let name = element.tag_name().name();
    if !is_allowed(name) {
        return Err(format!("<{name}> is not allowed here"));
    }
    if depth > MAX_DEPTH {
        return Err(format!("elements nest more than {MAX_DEPTH} deep"));
    }
    _ = write!(html, "<{name}");
    for attribute in element.attributes() {
        let (key, value) = (attribute.name().to_ascii_lowercase(), attribute.value());
        let fetches =
            value.to_ascii_lowercase().replace("url(#", "").contains("url(") || value.contains('\\');
        if key.starts_with("on") || key == "href" || fetches {
            return Err(format!("`{key}` on <{name}> could run or fetch something"));
        }
        if is_svg(element) && key == "style" && !only_paints(value) {
            return Err(format!("`style` on <{name}> may set only colours, strokes, fonts and spacing"));
        }
        // The page's own classes and ids could move a figure, or pass it off as a control.
        if is_svg(element) && (key == "class" || key == "id" && !matches!(name, "marker" | "pattern")) {
            continue;
        }
        _ = write!(html, " {}=\"{}\"", attribute.name(), html_escape::encode_double_quoted_attribute(value));
    }
    html.push('>');
    for child in element.children() {
        if child.is_element() {
            write_element(child, is_allowed, depth + 1, html)?;
        } else if child.is_text() {
            html_escape::encode_text_to_string(child.text().unwrap_or_default(), html);
        }
    }
    _ = write!(html, "</{name}>");
    Ok(())
}

fn is_svg(element: Node) -> bool {
    element.document().root_element().has_tag_name("svg")
}

/// Other properties could lay a figure over the page.
fn only_paints(style: &str) -> bool {
    const PREFIXES: [&str; 11] = [
        "fill",
        "stroke",
        "font",
        "text-",
        "marker",
        "opacity",
        "color",
        "paint-order",
        "dominant-baseline",
        "letter-spacing",
        "line-height",
    ];
    let mut properties = style.split(';').map(str::trim).filter(|property| !property.is_empty());
    properties.all(|property| PREFIXES.iter().any(|prefix| property.starts_with(prefix)))
}
