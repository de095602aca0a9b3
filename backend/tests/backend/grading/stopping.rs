use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;
use crate::server::{Server, warpschool};

#[test]
fn a_stop_lets_a_grading_finish_and_ends_the_wait_for_another() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start_in(data.path(), warpschool().args(["serve", "--shutdown-seconds", "600"]));
    let lab = Lab::at(School::on(server), "vector-add", |_| {});
    // A student's second submission waits for the first, which is slow.
    let endless = changed(WGSL, "c[i] =", "while (a[0] != 1e30) {}\n c[i] =");
    let receipts: [Receipt; 2] =
        [(); 2].map(|()| lab.send(&lab.student, &answer(Language::Wgsl, &endless)).json());
    let [first, second] = receipts.map(|receipt| lab.of_submission(&receipt, "/status"));
    let mut waiting = TcpStream::connect(&lab.server.address).unwrap();
    let cookie = &lab.student.cookie;
    write!(waiting, "GET {second}?wait=25 HTTP/1.1\r\nhost: test\r\ncookie: {cookie}\r\n\r\n").unwrap();
    let state = |user: &User| user.get(&first).json::<SubmissionStatus>().state;
    eventually("its turn", || (state(&lab.student) != SubmissionState::Queued).then_some(()));

    assert_eq!(lab.server.stop(), 0);
    let mut reply = String::new();
    waiting.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");

    // With no jail, this server can only tell what the last one stored.
    let mut serve = warpschool();
    serve.arg("serve").env("WARPSCHOOL_TOOLCHAIN", data.path()).env("PATH", "");
    let server = Server::start_in(data.path(), &mut serve).into();
    assert_eq!(state(&User { server, ..lab.student.clone() }), SubmissionState::Failed);
}
