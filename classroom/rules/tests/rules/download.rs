use proptest::prelude::*;
use warpschool_classroom_rules::download::{Download, sort};

use crate::samples::seeded;

fn sorted(paths: &[&str]) -> Download {
    sort(paths, |path| path.ends_with(".cu"))
}

/// Each student, the id, and the places of the answers that count.
fn summary(paths: &[&str]) -> Vec<String> {
    sorted(paths)
        .hand_ins
        .iter()
        .map(|each| format!("{} #{} {:?}", each.student, each.id, each.answers))
        .collect()
}

#[test]
fn every_canvas_file_counts_whatever_number_ends_its_name() {
    let paths = [
        "lab_2027_01_all/lundada_7001_9001_my_answer.cu",
        "lab_2027_01_all/lundada_LATE_7001_10002_my_answer-1.cu",
        "lab_2027_01_all/lundada_7001_9002_main.cu",
        "lab_2027_01_all/lundada_7002_9003_work.zip/src/a.cu",
        "lab_2027_01_all/reybo_7003_9004_report.pdf",
        "lab_2027_01_all/notes.cu",
    ];
    assert_eq!(summary(&paths), ["lundada #7001 [0, 1, 2]", "lundada #7002 [3]", "reybo #7003 []"]);
    let Download { hand_ins, strays } = sorted(&paths);
    assert_eq!((hand_ins[0].is_late, hand_ins[1].is_late, strays), (true, false, vec![5]));
}

#[test]
fn moodle_comes_with_or_without_folders() {
    let paths = ["Ada Lund_55_assignsubmission_file_/a.cu", "Bo_Rey_56_assignsubmission_file_b.cu"];
    assert_eq!(summary(&paths), ["Ada Lund #55 [0]", "Bo_Rey #56 [1]"]);
}

#[test]
fn blackboard_counts_the_last_attempt_with_an_answer() {
    let paths = [
        "Lab_1_a_lund_attempt_2027-01-11-09-30-00_a.cu",
        "Lab_1_a_lund_attempt_2027-01-12-08-00-00_b.cu",
        "Lab_1_a_lund_attempt_2027-01-13-08-00-00.txt",
        "Lab_1_brey_Versuch_2027-01-11-09-30-00_a.cu",
    ];
    assert_eq!(summary(&paths), ["a_lund # [1]", "brey # [3]"]);
}

#[test]
fn blackboard_s_own_zip_or_folder_is_no_student() {
    let paths = [
        "gradebook_CS101_Lab1_2027-01-15-10-00-00/Lab 1_alund_attempt_2027-01-11-09-30-00_a.cu",
        "gradebook_CS101_Lab1_2027-01-15-10-00-00/Lab 1_brey_attempt_2027-01-11-09-30-00_a.cu",
        "gradebook_CS102_Lab1_2027-01-15-10-05-00.zip/Lab 1_cfox_attempt_2027-01-11-09-30-00_a.cu",
    ];
    assert_eq!(summary(&paths), ["alund # [0]", "brey # [1]", "cfox # [2]"]);
}

#[test]
fn brightspace_attempts_are_ordered_by_time_and_not_by_name() {
    let paths = [
        "7001-44 - Ada Lund - Jan 31, 2027 930 PM - a.cu",
        "7001-44 - Ada Lund - Feb 1, 2027 105 PM - a.cu",
        "7001-44 - Ada Lund - Feb 1, 2027 1155 AM - a.cu",
        "7002-44 - Bo Rey - 9 January 2027 23_05/a.cu",
        "7002-44 - Bo Rey - 10 January 2027 8_05/a.cu",
        "index.html",
    ];
    assert_eq!(summary(&paths), ["Ada Lund #7001 [1]", "Bo Rey #7002 [4]"]);
}

#[test]
fn an_attempt_whose_time_cannot_be_read_is_not_taken_for_an_earlier_one() {
    let paths = ["7001-44 - Ada Lund - 30 april 2027 2305/a.cu", "7001-44 - Ada Lund - 2 mei 2027 0805/a.cu"];
    assert_eq!(summary(&paths), ["Ada Lund #7001 [0, 1]"]);
}

#[test]
fn otherwise_each_file_or_folder_is_a_student() {
    let paths = [
        "all/lab/ada.lund.cu",
        "all/lab/bo/src/a.cu",
        "all/lab/cy.zip/a.cu",
        "all/lab/di/a.pdf",
        "all/x.txt",
    ];
    assert_eq!(summary(&paths), ["ada.lund # [0]", "bo # [1]", "cy # [2]", "di # []"]);
    assert_eq!(summary(&["ada/answer.cu"]), ["ada # [0]"]);
}

#[test]
fn a_file_that_only_looks_like_an_lms_s_does_not_disown_the_class() {
    let paths = ["ada/a.cu", "bo/a.cu", "bo/plot_256_1024_a.png", "cy/scan_256_1024_v2.cu"];
    assert_eq!(summary(&paths), ["ada # [0]", "bo # [1]", "cy # [3]"]);
    let paths = ["ada/matmul_16_256_tiled.cu", "bo/matmul_16_256_tiled.cu"];
    assert_eq!(summary(&paths), ["ada # [0]", "bo # [1]"]);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn every_file_is_accounted_for_once(
        paths in prop::collection::vec("(a_|é|_|/|123_|-| - |1-2|_assignsubmission_|_2027-01-11-09-30-00|\\.cu){0,9}", 0..6)
    ) {
        let Download { hand_ins, strays } = sorted(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        let owned = hand_ins.into_iter().flat_map(|each| [each.answers, each.earlier, each.others].concat());
        let mut places: Vec<_> = owned.chain(strays).collect();
        places.sort_unstable();
        prop_assert_eq!(places, (0..paths.len()).collect::<Vec<_>>());
    }
}
