//! `setup` and `completions`. A script stands in for the installer: `./x try` uses a real one.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use crate::cli::run;
use crate::server::warpschool;

/// A home with no compilers, whose `PATH` has nothing but what a test puts there.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// It notes its arguments and its umask.
    fn with_installer(self, name: &str, exit_code: u8) -> Self {
        let script = format!("#!/bin/sh\necho \"$* $(umask)\" >>\"$HOME/calls\"\nexit {exit_code}\n");
        fs::write(self.path("script"), script).unwrap();
        // A file that this process has written may still be open in another test's child, and could not be run.
        assert_eq!(run(Command::new("install").arg(self.path("script")).arg(self.path(name))).code, 0);
        self
    }

    fn setup(&self) -> Command {
        let mut setup = warpschool();
        setup.arg("setup").env_clear().env("HOME", self.0.path()).env("PATH", self.0.path());
        setup
    }

    fn calls(&self) -> Vec<String> {
        fs::read_to_string(self.path("calls")).unwrap_or_default().lines().map(String::from).collect()
    }
}

#[test]
fn setup_installs_the_compilers_alone_and_once() {
    for installer in ["micromamba", "mamba", "conda"] {
        let home = Home::new().with_installer(installer, 0);
        for _ in 0..2 {
            let ran = run(&mut home.setup());
            assert!(ran.code == 0 && ran.out.contains("FAILED Jail"), "{}{}", ran.out, ran.err);
        }
        let [call] = &home.calls()[..] else { panic!("{:?}", home.calls()) };
        let folder = home.path(".local/share/warpschool/toolchain");
        for wanted in [folder.to_str().unwrap(), " cuda-version=13.0 ", " clang=19 ", " bubblewrap ", " 0022"]
        {
            assert!(call.contains(wanted), "{call}");
        }
        assert!([" rust", " nodejs", " shellcheck"].iter().all(|tool| !call.contains(tool)), "{call}");
    }
}

#[test]
fn setup_goes_on_after_an_installation_that_was_cut_short() {
    let home = Home::new().with_installer("conda", 1);
    let setup = |home: &Home| run(home.setup().env("WARPSCHOOL_TOOLCHAIN", home.path("my compilers")));
    let ran = setup(&home);
    assert!(ran.code == 2 && ran.err.contains("the installer failed"), "{}", ran.err);
    let records = [("whole", "{}"), ("empty", ""), ("torn", "{\"files\": [")].map(|(name, text)| {
        let record = home.path(&format!("my compilers/conda-meta/{name}.json"));
        fs::write(&record, text).unwrap();
        record
    });
    let home = home.with_installer("conda", 0);
    assert_eq!((setup(&home).code, home.calls().len()), (0, 2));
    assert_eq!(records.map(|record| record.exists()), [true, false, false]);
}

#[test]
fn two_setups_at_once_install_once() {
    let home = Home::new().with_installer("conda", 0);
    let records = home.path(".local/share/warpschool/toolchain/conda-meta");
    fs::create_dir_all(&records).unwrap();
    let lock = File::create(records.join("history")).unwrap();
    lock.lock().unwrap();
    let waiting = [(); 2].map(|()| {
        let mut setup = home.setup().stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(setup.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.starts_with("Waiting"), "{line}");
        setup
    });
    lock.unlock().unwrap();
    assert_eq!(waiting.map(|mut setup| setup.wait().unwrap().code()), [Some(0); 2]);
    assert_eq!(home.calls().len(), 1);
}

#[test]
fn setup_leaves_another_installation_alone() {
    let home = Home::new().with_installer("conda", 0);
    for (folder, content) in [("cuda", "bin"), ("environment", "conda-meta")] {
        fs::create_dir_all(home.path(folder).join(content)).unwrap();
        let ran = run(home.setup().env("WARPSCHOOL_TOOLCHAIN", home.path(folder)));
        assert!(ran.code == 2 && ran.err.contains("left as it is"), "{}", ran.err);
        assert_eq!(walkdir::WalkDir::new(home.path(folder)).into_iter().count(), 2);
    }
    assert!(home.calls().is_empty());
}

#[test]
fn setup_takes_what_x_installed_for_done() {
    let home = Home::new().with_installer("conda", 1);
    fs::write(home.path("environment.yml"), include_str!("../../../environment.yml")).unwrap();
    assert_eq!(run(home.setup().env("WARPSCHOOL_TOOLCHAIN", home.path(""))).code, 0);
    assert!(home.calls().is_empty());
}

#[test]
fn setup_says_what_to_do_where_it_can_get_no_installer() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    thread::spawn(move || proxy.incoming().for_each(drop));
    let ran = run(Home::new().setup().env("HTTPS_PROXY", address));
    assert!(ran.code == 2 && ran.err.contains("put micromamba, mamba or conda on PATH"), "{}", ran.err);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    // Calls the function that the script registers, as bash does at a Tab.
    let tab = r#"source <("$0" completions bash)
        COMP_WORDS=(warpschool "$@") COMP_CWORD=$#
        [[ $(complete -p warpschool) =~ -F\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" warpschool "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("doc", "doctor"),
        ("serve --lis", "--listen"),
        ("check --device g", "gpu"),
        ("roster pr", "preview"),
    ] {
        let program = env!("CARGO_BIN_EXE_warpschool");
        let ran = run(Command::new("bash").args(["-c", tab, program]).args(typed.split(' ')));
        assert_eq!(ran.out.trim(), offered, "{}", ran.err);
    }
    for shell in ["zsh", "fish"] {
        assert!(run(warpschool().args(["completions", shell])).out.contains("doctor"));
    }
    assert_eq!(run(warpschool().args(["completions", "csh"])).code, 2);
}
