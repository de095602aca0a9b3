//! `warpschool worker`, seen through a server's routes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use warpschool_api::{Capabilities, Compiled, DeviceKind, ErrorCode, Language, ProgramEvent, Run};
use warpschool_classroom_api::{DispatchState, ExerciseDraft, QueueOverview, SubmissionState, Validation};

use super::{eventually, server};
use crate::answers::{CUDA, WGSL, changed};
use crate::load::{Answer, assign, enrol};
use crate::nats::{Nats, Process, start_worker};
use crate::school::School;
use crate::server::warpschool;

fn overview(school: &School) -> QueueOverview {
    school.administrator.get("/api/administration/queue").json()
}

/// It runs until the simulator's limit, which leaves the time to do something to its worker.
fn slow() -> String {
    changed(WGSL, "c[i] =", "for (var k = 0u; k < 4000000000u; k++) { c[i] = f32(k); }\n c[i] =")
}

/// A worker that has just begun to grade.
fn grading_worker(nats: &Nats) -> Process {
    let mut worker =
        start_worker(nats.worker_command("busy").args(["--log-level", "debug"]).stderr(Stdio::piped()));
    let mut log = BufReader::new(worker.0.stderr.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("took a job")));
    worker
}

#[test]
fn a_server_with_no_compilers_has_its_worker_do_every_kind_of_job() {
    let (nats, data) = (Nats::start(), tempfile::tempdir().unwrap());
    let school = School::on(server(&nats, data.path(), &[]));
    let (server, address) = (&school.server, &school.server.address);
    let (item, student) = (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 1, 1).remove(0));

    let code = json!({ "language": "cuda", "source": CUDA });
    let receipt = student.submit(address, &Answer::new(&item, Language::Cuda, CUDA, 0)).unwrap();
    assert!(server.post("/api/compile", &code).error(503, ErrorCode::Unavailable).contains("No worker"));
    let waiting = overview(&school);
    assert_eq!((waiting.dispatch, waiting.submissions_waiting), (DispatchState::Connected, 1));

    let _worker = nats.worker("first");
    assert_eq!(student.verdict(address, &receipt).unwrap(), SubmissionState::Passed);
    let found: Capabilities = server.get("/api/capabilities").json();
    assert!(found.unavailable.is_empty() && found.devices.contains_key(&Language::OpenCl));
    assert!(server.post("/api/compile", &code).json::<Compiled>().ptx.is_some());
    assert!(server.post("/api/exercises/vector-add/runs", &code).json::<Run>().report.passed());

    // OpenCL always has a device, be it PoCL.
    let opencl = include_str!("../../../../lessons/foundations/vector-add/solution.cl");
    let on_device = |language, source| {
        let request = json!({ "language": language, "source": source, "device": "gpu" });
        server.post("/api/exercises/vector-add/runs", &request)
    };
    assert!(on_device("opencl", opencl).json::<Run>().report.passed());
    match found.devices.get(&Language::Cuda) {
        Some(gpu) => assert_eq!(
            on_device("cuda", CUDA).json::<Run>().report.cases[0].time.as_ref().unwrap().device,
            gpu.name
        ),
        None => assert!(
            on_device("cuda", CUDA).error(503, ErrorCode::Unavailable).contains("No worker has a GPU")
        ),
    }
    if found.devices.values().all(|device| device.kind != DeviceKind::Gpu) {
        println!("skipped: a job on a real GPU");
        let idle =
            crate::cli::run(warpschool().args(["worker", "--jobs", "0", "--nats-url", &nats.url("worker")]));
        assert!(idle.code == 2 && idle.err.contains("there is no GPU"), "{}", idle.err);
    }

    let program = "#include <cstdio>\nint main() { std::puts(\"from afar\"); }";
    let lines = server.post("/api/programs", &json!({ "files": { "main.cu": program } })).text();
    let events: Vec<ProgramEvent> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.contains(&ProgramEvent::Stdout { text: "from afar\n".into() }), "{lines}");
    assert!(matches!(events.last(), Some(ProgramEvent::Done { report }) if report.passed()), "{lines}");

    let own = school
        .instructor
        .post(&school.path("/exercises"), &json!({ "title": "Own", "origin": { "fork": "vector-add" } }));
    let own: ExerciseDraft = own.json();
    let path = school.path(&format!("/exercises/{}/validations", own.exercise.id));
    assert!(school.instructor.post(&path, &Value::Null).json::<Validation>().holds());

    let mut doctor = warpschool();
    doctor.args(["doctor", "--nats-url", &nats.url("server"), "--data"]).arg(data.path()).env("PATH", "");
    let examined = crate::cli::run(doctor.env("WARPSCHOOL_TOOLCHAIN", data.path().join("nothing")));
    assert!(examined.code == 0 && examined.out.contains("Workers: 1."), "{}", examined.out);

    let metrics = server.get("/metrics").text();
    for line in [
        "nats_up 1",
        "workers 1",
        r#"device_workers{language="opencl"} 1"#,
        r#"gradings_total{outcome="passed"} 1"#,
    ] {
        assert!(metrics.contains(&format!("\nwarpschool_{line}\n")), "{line} in:\n{metrics}");
    }

    let listed = overview(&school).workers.remove(0);
    assert_eq!((&*listed.name, listed.slots, listed.devices), ("first", 1, found.devices));
}

#[test]
fn a_job_that_keeps_killing_its_worker_is_our_fault_and_costs_no_attempt() {
    let (nats, data) = (Nats::start(), tempfile::tempdir().unwrap());
    let school = School::on(server(&nats, data.path(), &["--failover-seconds", "2"]));
    let address = &school.server.address;
    let (item, student) = (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 1, 1).remove(0));
    let receipt = student.submit(address, &Answer::new(&item, Language::Wgsl, &slow(), 0)).unwrap();
    (0..3).for_each(|_| drop(grading_worker(&nats)));
    assert_eq!(student.verdict(address, &receipt).unwrap(), SubmissionState::OurFault);
    assert_eq!(student.work(address, &item).unwrap().item.attempts_used, 0);
}

#[test]
fn a_worker_that_is_told_to_stop_finishes_its_job_and_leaves() {
    let (nats, data) = (Nats::start(), tempfile::tempdir().unwrap());
    let school = School::on(server(&nats, data.path(), &["--failover-seconds", "600"]));
    let address = &school.server.address;
    let (item, student) = (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 1, 1).remove(0));
    let receipt = student.submit(address, &Answer::new(&item, Language::Cuda, CUDA, 0)).unwrap();
    let mut worker = grading_worker(&nats);
    assert!(Command::new("kill").arg(worker.0.id().to_string()).status().unwrap().success());
    assert!(worker.0.wait().unwrap().success());
    assert_eq!(student.verdict(address, &receipt).unwrap(), SubmissionState::Passed);
    eventually("an empty list of workers", || overview(&school).workers.is_empty().then_some(()));
}

#[test]
fn nats_lets_each_in_only_as_what_it_is() {
    let (nats, data) = (Nats::start(), tempfile::tempdir().unwrap());
    let refusal = |command: &mut Command| {
        let output = command.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && !message.contains("secret"), "{message}");
        message
    };
    let worker = |url: &str| refusal(warpschool().args(["worker", "--nats-url", url]));
    assert!(worker(&nats.url("worker").replace("workersecret", "wrongsecret")).contains("authorization"));
    assert!(worker(&nats.url("worker").replace("worker:workersecret@", "")).contains("nats-url"));
    assert!(worker("https://worker:secret@127.0.0.1").contains("`nats-url` must look like"));
    assert!(refusal(warpschool().arg("worker")).contains("`nats-url` is not set"));
    assert!(
        refusal(nats.worker_command("w").args(["--database-url", "postgres://"])).contains("--database-url")
    );

    let mut serve = warpschool();
    serve.args(["serve", "--listen", "127.0.0.1:0", "--nats-url", &nats.url("worker"), "--data"]);
    assert!(refusal(serve.arg(data.path())).contains("the servers' user"));
    let bare = refusal(nats.worker_command("w").env("WARPSCHOOL_TOOLCHAIN", data.path().join("nothing")));
    assert!(bare.contains("cannot compile CUDA") && bare.contains("warpschool doctor"), "{bare}");
}
