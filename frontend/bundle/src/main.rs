//! Builds the web files into `web` in cargo's target folder, which the server embeds.
//!
//! `WARPSCHOOL_COMPRESSION=quick` or `none` trades the files' size for the time to build them.

mod step;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::step::Step;

const WASM_TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let frontend = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no frontend folder")?;
    let root = frontend.parent().context("no workspace folder")?;
    let cargo_target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| root.join("target"), PathBuf::from);
    let work = cargo_target.join("web-parts");
    let bindings = work.join("bindings");
    // Cargo keeps files of the `web` profile there too. Ours are the HTML pages and assets/.
    let output = cargo_target.join("web");
    let step = |name: &str| Step::new(work.join(name).with_extension("stamp"));

    // The worker by itself: built with the pages it would share their features, and be rebuilt with them.
    for packages in [&["pages", "classroom"][..], &["worker"]] {
        run(Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(["build", "--profile", "web", "--target", WASM_TARGET])
            .args(packages.iter().map(|name| format!("--package=warpschool-{name}")))
            .current_dir(root))?;
    }
    for name in ["pages", "classroom", "worker"] {
        let wasm = cargo_target.join(WASM_TARGET).join(format!("web/warpschool_{name}.wasm"));
        step(name).reads(&wasm)?.makes(&bindings.join(format!("{name}.js")), || {
            eprintln!("Writing the bindings of {name}");
            let mut bindgen = Bindgen::new();
            bindgen.input_path(&wasm).out_name(name).web(true)?.typescript(false);
            bindgen.remove_name_section(true).remove_producers_section(true).generate(&bindings)
        })?;
    }

    let lock_file = frontend.join("package-lock.json");
    step("npm").reads(&lock_file)?.makes(&frontend.join("node_modules"), || {
        eprintln!("Installing npm packages");
        run(Command::new("npm")
            .args(["ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"])
            .current_dir(frontend))
    })?;

    let effort = env::var("WARPSCHOOL_COMPRESSION").unwrap_or_else(|_| "best".into());
    ensure!(["none", "quick", "best"].contains(&&*effort), "WARPSCHOOL_COMPRESSION is none, quick or best");
    // Files compressed with another effort have the same names, so they must go.
    let assets = output.join("assets");
    step("effort").depends_on(&effort).makes(&assets, || {
        if assets.exists() {
            fs::remove_dir_all(&assets)?;
        }
        Ok(fs::create_dir_all(&assets)?)
    })?;

    let mut pack = step("pack").depends_on(&effort).reads(&lock_file)?.reads(&bindings)?;
    for source in ["bundle/pack.ts", "index.html", "classroom.html", "notice.html", "script", "styles"] {
        pack = pack.reads(&frontend.join(source))?;
    }
    pack.makes(&output.join("index.html"), || {
        eprintln!("Bundling and compressing the web files");
        run(Command::new("node").arg(frontend.join("bundle/pack.ts")).args([&bindings, &output]).arg(&effort))
    })
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
