//! `warpschool export`: the pages and all that they read from a server, as plain files.

mod folder;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result};
use warpschool_api::{Capabilities, Language};
use warpschool_judge::Course;

use crate::embedded;
use crate::server::CONTENT_POLICY;

/// Each file's bytes, by its path in the site.
type Site = BTreeMap<String, Vec<u8>>;

/// Some servers give a folder's page at an address with no last slash, where the relative base is one level too
/// high. And the pages know no route that ends in `index.html`.
const ADDRESS_SCRIPT: &str = "{\
    const base = document.querySelector('base'), { pathname, search, hash } = location;\
    const folder = pathname.replace(/\\/(index\\.html)?$/, '') + '/';\
    base.href = new URL(base.getAttribute('href'), location.origin + folder);\
    history.replaceState(null, '', folder + search + hash);\
}";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the site. Other files there are left alone
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments) -> Result<()> {
    let site = site(&embedded::course()?)?;
    folder::write(folder, &site).with_context(|| format!("cannot export to {}", folder.display()))?;
    let megabytes = site.values().map(Vec::len).sum::<usize>() as f64 / 1e6;
    println!("Wrote {} files, {megabytes:.1} MB, to {}.", site.len(), folder.display());
    println!(
        "Any file server can serve them. WGSL runs in the browser; CUDA and OpenCL need `warpschool serve`."
    );
    Ok(())
}

fn site(course: &Course) -> Result<Site> {
    let template = embedded::web_file("index.html");
    let template =
        template.context("this binary was built without its web files: build it with `./x build`")?;
    let template = str::from_utf8(&template)?;
    // A plain server would not know to send the compressed forms.
    let is_plain =
        |path: &str| path.starts_with("assets/") && !path.ends_with(".br") && !path.ends_with(".gz");
    let mut site: Site = embedded::web_files()
        .filter(|(path, _)| is_plain(path) && !path.starts_with("assets/classroom"))
        .map(|(path, bytes)| (path.into(), bytes.into()))
        .collect();

    let mut pages = vec![(String::new(), "Lessons"), ("playground/".into(), "Playground")];
    site.insert("api/capabilities".into(), serde_json::to_vec(&capabilities())?);
    site.insert("api/catalogue".into(), serde_json::to_vec(course.catalogue())?);
    for lesson in &course.catalogue().lessons {
        let chapter = course.chapter(&lesson.id).context("a lesson has no chapter")?;
        site.insert(format!("api/lessons/{}", lesson.id), serde_json::to_vec(chapter)?);
        pages.push((format!("lessons/{}/", lesson.id), &lesson.title));
        for entry in &lesson.exercises {
            let view = course.get(&entry.id).context("an exercise has no content")?.view();
            site.insert(format!("api/exercises/{}", entry.id), serde_json::to_vec(view)?);
            pages.push((format!("exercises/{}/", entry.id), &entry.title));
        }
    }
    site.extend(
        pages
            .iter()
            .map(|(route, title)| (format!("{route}index.html"), page(template, route, title).into())),
    );
    Ok(site)
}

fn capabilities() -> Capabilities {
    let lack = |language| (language, format!("{language} needs a server, and this site is plain files."));
    let unavailable = [Language::Cuda, Language::OpenCl].map(lack).into();
    Capabilities { version: env!("CARGO_PKG_VERSION").into(), unavailable, ..Capabilities::default() }
}

/// Its base is relative, so the site works in any folder. The policy holds only for what follows it.
fn page(template: &str, route: &str, title: &str) -> String {
    let up = "../".repeat(route.matches('/').count());
    let head = format!(
        "<base href=\"./{up}\" />\n    <script>{ADDRESS_SCRIPT}</script>\n    \
         <meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_POLICY}\" />"
    );
    template.replacen("<html", "<html data-exported", 1).replacen("<base href=\"/\" />", &head, 1).replacen(
        "<title>",
        &format!("<title>{} · ", html_escape::encode_text(title)),
        1,
    )
}
