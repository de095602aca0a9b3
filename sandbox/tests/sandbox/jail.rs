//! One test for each limit and wall of the jail, as root and as an ordinary user.

use std::io::{self, Read, Seek};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, thread};

use warpschool_sandbox::jail::{Cancel, Ending, Image, Jail, JailError, Limit, Limits, Stream, memory_file};
use warpschool_sandbox::toolchain::Toolchain;

use crate::users::{self, public_folder};

const LIMITS: Limits = Limits::HOST_PROGRAM;
const MB: u64 = 1 << 20;
const NO_SUCH_CALL: &str = "Function not implemented\n";

/// Built in a jail, as a student's program is.
static PROBE: LazyLock<Image> = LazyLock::new(|| {
    let (toolchain, mut built) = (Toolchain::find(), memory_file(&[]).unwrap());
    let outcome = Jail::new(&toolchain, toolchain.host_compiler("gcc").unwrap(), Limits::PROGRAM_COMPILER)
        .with_host_compiler()
        .file("/src/probe.c", include_str!("probe.c"))
        .descriptor(3, built.try_clone().unwrap())
        .args(["/src/probe.c", "-pthread", "-o", "/proc/self/fd/3"])
        .run()
        .unwrap();
    assert!(outcome.ending.is_success(), "{}", String::from_utf8_lossy(&outcome.stderr));
    let mut executable = Vec::new();
    built.read_to_end(&mut executable).unwrap();
    Image::new(&executable).unwrap()
});

fn probe(toolchain: &Toolchain, limits: Limits, action: &str) -> Jail {
    Jail::new(toolchain, "probe", limits).image(&PROBE).args(action.split(' '))
}

fn ending(jail: Jail) -> Ending {
    jail.run().unwrap().ending
}

fn printed(jail: Jail) -> String {
    let outcome = jail.run().unwrap();
    assert_eq!(outcome.ending, Ending::Exited(0));
    String::from_utf8(outcome.stdout).unwrap()
}

macro_rules! as_both_users {
    ($(fn $name:ident($toolchain:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn test($toolchain: &Toolchain) $body

            #[test]
            fn as_root() {
                users::as_root(test);
            }

            #[test]
            fn as_ordinary_user() {
                LazyLock::force(&PROBE);
                users::as_ordinary_user(test);
            }
        }
    )*};
}

as_both_users! {
    fn limits_cpu_time(toolchain) {
        let ended = ending(probe(toolchain, Limits { cpu_seconds: 1, ..LIMITS }, "spin"));
        assert_eq!(ended.explain("It"), "It was stopped at its limit of 1 s of processor time.");
    }

    fn limits_wall_time(toolchain) {
        for action in ["sleep", "hide"] {
            let ended = ending(probe(toolchain, Limits { wall_time: Duration::from_secs(1), ..LIMITS }, action));
            assert_eq!(ended, Ending::Limit(Limit::WallTime { seconds: 1 }));
        }
    }

    fn limits_memory(toolchain) {
        let outcome = probe(toolchain, Limits { memory_bytes: 64 * MB, ..LIMITS }, "allocate").run().unwrap();
        assert_eq!(outcome.ending.explain("It"), "It ran out of memory at its limit of 64 MB.");
        assert!(outcome.peak_memory_bytes <= 64 * MB);
    }

    fn limits_memory_beside_a_gpu(toolchain) {
        let jail = probe(toolchain, Limits { memory_bytes: 64 * MB, ..Limits::GPU }, "allocate").with_gpu();
        assert_eq!(ending(jail), Ending::Limit(Limit::Memory { bytes: 64 * MB }));
    }

    fn denies_memory_that_the_limit_would_miss(toolchain) {
        assert_eq!(printed(probe(toolchain, LIMITS, "share")), NO_SUCH_CALL.repeat(3));
    }

    fn limits_the_stack(toolchain) {
        let limits = Limits { stack_bytes: MB, ..LIMITS };
        assert_eq!(ending(probe(toolchain, limits, "recurse 100")), Ending::Exited(0));
        assert_eq!(ending(probe(toolchain, limits, "recurse 500")), Ending::Signalled(libc::SIGSEGV));
    }

    fn limits_threads(toolchain) {
        assert_eq!(printed(probe(toolchain, Limits { tasks: 10, ..LIMITS }, "threads")), "9\n");
    }

    fn limits_processes(toolchain) {
        assert_eq!(printed(probe(toolchain, Limits { tasks: 10, may_fork: true, ..LIMITS }, "forks")), "9\n");
    }

    fn denies_fork(toolchain) {
        assert_eq!(printed(probe(toolchain, LIMITS, "forks")), "0\n");
    }

    fn limits_open_files(toolchain) {
        assert_eq!(printed(probe(toolchain, Limits { open_files: 20, ..LIMITS }, "open")), "17\n");
    }

    fn limits_scratch_space(toolchain) {
        let ended = ending(probe(toolchain, Limits { scratch_bytes: MB, ..LIMITS }, "fill"));
        assert_eq!(ended.explain("It"), "It filled its limit of 1 MB for files.");
    }

    fn limits_the_number_of_files(toolchain) {
        assert_eq!(ending(probe(toolchain, LIMITS, "touch")), Ending::Limit(Limit::ScratchFiles { files: 1000 }));
    }

    fn limits_one_file(toolchain) {
        let ended = ending(probe(toolchain, Limits { file_bytes: MB, ..LIMITS }, "grow"));
        assert_eq!(ended, Ending::Limit(Limit::FileSize { bytes: MB }));
    }

    fn limits_output_and_keeps_its_start(toolchain) {
        let outcome = probe(toolchain, Limits { output_bytes: 21, ..LIMITS }, "print").run().unwrap();
        assert_eq!(outcome.ending, Ending::Limit(Limit::Output { bytes: 21 }));
        assert_eq!(outcome.stdout, b"again and again\nagain");
    }

    fn denies_other_system_calls(toolchain) {
        for action in ["trace", "unshare"] {
            assert_eq!(printed(probe(toolchain, Limits::PROGRAM_COMPILER, action)), NO_SUCH_CALL);
        }
    }

    fn has_no_network(toolchain) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let action = format!("connect {}", listener.local_addr().unwrap().port());
        assert_eq!(printed(probe(toolchain, LIMITS, &action)), NO_SUCH_CALL);
        assert_eq!(listener.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }

    fn shares_no_namespace(toolchain) {
        for kind in ["net", "pid", "mnt", "ipc", "uts", "user"] {
            let link = format!("/proc/self/ns/{kind}");
            let inside = printed(probe(toolchain, LIMITS, &format!("namespace {link}")).with_proc());
            assert!(inside.starts_with(kind));
            assert_ne!(inside, fs::read_link(link).unwrap().to_string_lossy());
        }
    }

    fn hides_the_hosts_files(toolchain) {
        let folder = public_folder();
        let secret = folder.path().join("secret");
        fs::write(&secret, "secret").unwrap();
        let read = || probe(toolchain, LIMITS, "read").arg(&secret).with_toolchain();
        assert_eq!(printed(read()), "No such file or directory\n");
        assert_eq!(printed(read().mount(folder.path())), "allowed\n");
    }

    fn writes_only_to_scratch(toolchain) {
        let write = |path: &str| printed(probe(toolchain, LIMITS, "write").arg(path).with_toolchain().file("/src/a", "a"));
        for path in ["/new", "/dev/new", "/src/a", toolchain.root().join("new").to_str().unwrap()] {
            assert_eq!(write(path), "Read-only file system\n", "{path}");
        }
        assert_eq!(write("new"), "allowed\n");
    }

    fn starts_with_an_empty_environment(toolchain) {
        assert_eq!(printed(probe(toolchain, LIMITS, "environment").env("A", "b c")), "A=b c\nPWD=/tmp\n");
    }

    fn passes_only_the_descriptors_given(toolchain) {
        let mut file = memory_file(&[]).unwrap();
        let _not_closed_on_exec = rustix::io::dup(&file).unwrap();
        assert_eq!(printed(probe(toolchain, LIMITS, "descriptors").descriptor(5, file.try_clone().unwrap())), "5\n");
        file.rewind().unwrap();
        assert_eq!(io::read_to_string(file).unwrap(), "5");
    }

    fn guards_its_first_process(toolchain) {
        assert_eq!(printed(probe(toolchain, LIMITS, "write /proc/1/mem").with_proc()), "Permission denied\n");
    }

    fn passes_standard_input(toolchain) {
        let input = "line\n".repeat(100_000);
        assert_eq!(printed(probe(toolchain, LIMITS, "echo").input(input.clone())), input);
    }

    fn tells_a_signal_from_an_exit_code(toolchain) {
        assert_eq!(ending(probe(toolchain, LIMITS, "exit 139")), Ending::Exited(139));
        let ended = ending(probe(toolchain, LIMITS, "crash"));
        assert_eq!(ended.explain("It"), "It crashed with a segmentation fault (SIGSEGV).");
    }

    fn streams_output_and_stops_when_cancelled(toolchain) {
        let cancel = Cancel::default();
        let jail = probe(toolchain, LIMITS, "sleep").cancelled_by(&cancel);
        let outcome = jail.stream(|stream, bytes| {
            assert_eq!((stream, bytes), (Stream::Stdout, &b"asleep\n"[..]));
            cancel.cancel();
        });
        assert_eq!(outcome.unwrap().ending, Ending::Cancelled);
    }

    fn leaves_nothing_running_when_killed_as_it_starts(toolchain) {
        for microseconds in (0..30).map(|step| step * 400) {
            let (mut reader, writer) = io::pipe().unwrap();
            let limits = Limits { wall_time: Duration::from_micros(microseconds), ..LIMITS };
            assert!(matches!(ending(probe(toolchain, limits, "sleep").descriptor(3, writer)), Ending::Limit(_)));
            // The pipe ends once no process holds it.
            let (ended, end) = std::sync::mpsc::channel();
            thread::spawn(move || ended.send(reader.read(&mut [0]).unwrap()));
            assert_eq!(end.recv_timeout(Duration::from_secs(30)), Ok(0));
        }
    }
}

#[test]
fn reaches_a_mount_under_a_folder_that_only_its_owner_can_enter() {
    let home = public_folder();
    let file = home.path().join("share/tools/file");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "").unwrap();
    fs::set_permissions(home.path(), fs::Permissions::from_mode(0o700)).unwrap();
    for mount in [file.parent().unwrap(), &file] {
        assert_eq!(printed(probe(&Toolchain::find(), LIMITS, "read").arg(&file).mount(mount)), "allowed\n");
    }
}

#[test]
fn hides_the_servers_own_executable() {
    let own = std::env::current_exe().unwrap();
    let jail = probe(&Toolchain::find(), LIMITS, "read").arg(&own).mount(own.parent().unwrap());
    assert_eq!(printed(jail), "Permission denied\n");
}

#[test]
fn a_missing_program_is_the_hosts_fault() {
    let error = Jail::new(&Toolchain::find(), "/absent", LIMITS).run().unwrap_err();
    assert_eq!(error.to_string(), "The jail cannot start `/absent`: No such file or directory (os error 2)");
}

#[test]
fn says_how_to_mend_a_host_that_refuses_namespaces() {
    let folder = public_folder();
    fs::create_dir(folder.path().join("bin")).unwrap();
    let script = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    let write = ["-c", "printf '%s\n' \"$0\" >bin/bwrap && chmod 755 bin/bwrap", script];
    assert!(std::process::Command::new("sh").args(write).current_dir(&folder).status().unwrap().success());
    let error = probe(&Toolchain::at(folder.path()), LIMITS, "exit 0").run().unwrap_err();
    assert!(matches!(error, JailError::Refused { .. }));
    let message = error.to_string();
    assert!(
        message.contains("uid map") && message.contains("apparmor_restrict_unprivileged_userns"),
        "{message}"
    );
}
