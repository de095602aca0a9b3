//! A receipt is a promise, whatever becomes of the server or its disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use warpschool_sandbox::toolchain::Toolchain;

use crate::load::scattered;
use crate::school::School;
use crate::server::{Server, warpschool};
use crate::submitter::{STUDENTS, Submitter};

const KILLS: usize = 52;

fn serve(data: &Path) -> Server {
    Server::start_in(data, warpschool().arg("serve"))
}

#[test]
fn no_receipt_is_lost_or_doubled_when_the_server_is_killed() {
    let data = tempfile::tempdir().unwrap();
    let mut class = Submitter::class(&School::on(serve(data.path())));
    let mut cut_off = 0;
    for round in 0..KILLS {
        let server = serve(data.path());
        let address = server.address.clone();
        // Most kills fall among the submissions, and every fourth among their gradings.
        let (after_receipts, span) =
            if round % 4 == 0 { (4, 200_000) } else { (1 + scattered(round, 3), 5_000) };
        let (acknowledge, receipts) = mpsc::channel();
        thread::scope(|scope| {
            let busy = class.iter_mut().skip(round % 2).step_by(2).map(|submitter| {
                let (acknowledge, address) = (acknowledge.clone(), &address);
                scope.spawn(move || submitter.submit(address).map(|()| _ = acknowledge.send(())))
            });
            let threads: Vec<_> = busy.collect();
            drop(acknowledge);
            assert_eq!(receipts.iter().take(after_receipts).count(), after_receipts);
            thread::sleep(Duration::from_micros(scattered((round, "kill"), span) as u64));
            drop(server);
            cut_off += threads.into_iter().filter_map(|thread| thread.join().unwrap().err()).count();
        });
    }
    let acknowledged: usize = class.iter().map(|submitter| submitter.receipts.len()).sum();
    println!("{acknowledged} submissions were acknowledged, and {cut_off} were cut off");
    assert!(cut_off > 0, "the kills must fall among the submissions");

    let server = serve(data.path());
    class.iter_mut().for_each(|submitter| submitter.submit(&server.address).unwrap());
    class.iter().for_each(|submitter| submitter.audit(&server.address));
}

#[test]
fn a_full_disk_gives_no_receipt_and_loses_none() {
    let folder = tempfile::tempdir().unwrap();
    let (data, id_file) = (folder.path().join("data"), folder.path().join("pid"));
    fs::create_dir(&data).unwrap();
    let mut confined = Command::new(Toolchain::find().bwrap().unwrap());
    confined.args(["--unshare-user", "--uid", "1000", "--die-with-parent", "--dev-bind", "/", "/"]);
    confined.args(["--size", &(16 << 20).to_string(), "--tmpfs"]).arg(&data);
    confined.args(["sh", "-c", "echo $$ >\"$0\" && exec \"$@\""]).arg(&id_file);
    let school = School::on(Server::start_in(&data, confined.arg(warpschool().get_program()).arg("serve")));
    let (mut class, address) = (Submitter::class(&school), &school.server.address);
    // The small disk exists only in the server's own view of the files.
    let disk = format!("/proc/{}/root{}", fs::read_to_string(id_file).unwrap().trim(), data.display());
    let ballast = Path::new(&disk).join("ballast");

    for room in [0, 40_000, 150_000] {
        // These are still being graded when the disk fills.
        class.iter_mut().for_each(|submitter| submitter.submit(address).unwrap());
        let mut file = File::create(&ballast).unwrap();
        let filled = io::copy(&mut io::repeat(1).take(32 << 20), &mut file);
        assert_eq!(filled.unwrap_err().kind(), io::ErrorKind::StorageFull);
        file.set_len(file.metadata().unwrap().len() - room).unwrap();

        let refusal = (0..400).find_map(|turn| class[turn % STUDENTS].submit(address).err());
        let refusal = refusal.expect("the disk fills").to_string();
        assert!(refusal.starts_with("503"), "{refusal}");
        assert!(class[0].student.work(address, &class[0].item).is_ok(), "reading needs no room");
        // Gradings end meanwhile, and cannot be stored.
        thread::sleep(Duration::from_millis(300));
        file.set_len(0).unwrap();
    }
    class.iter_mut().for_each(|submitter| submitter.submit(address).unwrap());
    class.iter().for_each(|submitter| submitter.audit(address));

    let copy = tempfile::tempdir().unwrap();
    for file in fs::read_dir(disk).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let restarted = serve(copy.path());
    class.iter().for_each(|submitter| submitter.audit(&restarted.address));
}
