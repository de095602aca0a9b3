use super::*;

#[test]
fn the_gradebook_and_its_files_agree_and_keep_missing_excused_and_zero_apart() {
    let lab = Lab::new(|it| it.title = "=Sums".into());
    let [_, excused, zero] = ["absent", "excused", "zero"].map(|name| lab.add(name, Role::Student, &[1]));
    lab.submit(&lab.student, &wrong_when_hidden());
    lab.submit(&zero, &wrong());
    lab.mark(&lab.instructor, &excused, json!({ "is_excused": true })).json::<ItemWork>();
    lab.change(|it| (it.due, it.closes) = (from_now(-HOUR), None)).json::<AssignmentSetup>();
    lab.release();

    let book: Gradebook = lab.staff_see(&lab.path("/gradebook"));
    let texts: Vec<_> = book.rows.iter().map(|row| row.assignments[0].text()).collect();
    assert_eq!(texts, ["Missing", "Excused", "6.4 / 10", "0 / 10"]);
    let own: Coursework = lab.student.get(&lab.path("/assignments")).json();
    assert_eq!((own.assignments[0].grade, own.total), (book.rows[2].assignments[0], book.rows[2].total));

    let csv = lab.instructor.get(&lab.path("/gradebook.csv?items=true")).text();
    let ends: Vec<_> = csv.lines().map(|line| line.splitn(7, ',').last().unwrap()).collect();
    assert_eq!(ends[1..], ["missing,missing,missing", "excused,excused,excused", "6.4,6.4,64", "0,0,0"]);
    assert!(ends[0].starts_with("'=Sums (out of 10)"), "{csv}");

    let canvas =
        "Student,ID,SIS Login ID,Section,Lab (7)\nPoints Possible,,,,10\n\"S, A\",1,student@example.edu,A,\n";
    let options = "%7B%22choices%22:%5B%7B%22assignment%22:0,%22column%22:4%7D%5D%7D";
    let filled = lab.instructor.upload(
        "POST",
        &lab.path(&format!("/gradebook/lms?options={options}")),
        canvas.as_bytes(),
    );
    let filled: FilledGradebook = filled.json();
    assert!(filled.csv.trim_end().ends_with(",6.4"), "{}", filled.csv);
}

#[test]
fn the_class_view_names_who_is_stuck_and_the_starter_s_line_of_the_commonest_finding() {
    let lab = Lab::new(|_| {});
    let [mended, _] = ["mended", "idle"].map(|name| lab.add(name, Role::Student, &[]));
    let unguarded = changed(WGSL, "i < params.n", "i <= params.n");
    for padding in ["", "\n", "\n\n"] {
        lab.submit(&lab.student, &format!("{padding}{unguarded}"));
    }
    lab.submit(&mended, &unguarded);
    lab.submit(&mended, WGSL);
    let insight = lab.staff_see::<Vec<ItemInsight>>(&lab.of_assignment("/insight")).remove(0);
    assert_eq!((insight.passed, insight.trying, insight.not_started), (1, 1, 1));
    let stuck: Vec<_> = insight.stuck.iter().map(|it| (&*it.person.name, it.submissions)).collect();
    assert_eq!(stuck, [("student", 3)]);
    let CommonFault { kind, place, students, still, .. } = &insight.faults[0];
    assert_eq!((&**kind, students, still), ("out-of-bounds", &2, &1));
    assert!(place.as_ref().unwrap().text.contains("Find this thread's index"), "{place:?}");
}

#[test]
fn a_renamed_copy_is_paired_with_its_source_and_ranks_below_thriftier_code() {
    let lab = Lab::new(|it| it.items[0].leaderboard = Some(Metric::Counter { name: "global_loads".into() }));
    let [copier, honest, shy] = ["copier", "honest", "shy"].map(|name| lab.add(name, Role::Student, &[]));
    let roundabout = "var total = 0.0;
        for (var pass_number = 0u; pass_number < 4u; pass_number++) {
            if (pass_number % 2u == 0u) { total += a[i] * 0.5; } else { total += b[i] * 0.5; }
            if (total > 1e9 || total < -1e9) { total = max(min(total, 1e9), -1e9); }
        }
        c[i] = select(total, a[i] + b[i], total != 1e10);";
    let original = changed(WGSL, "c[i] = a[i] + b[i];", roundabout);
    let renamed = original.replace("total", "sum").replace("pass_number", "k");
    for (user, source) in [(&lab.student, &*original), (&copier, &renamed), (&honest, WGSL), (&shy, WGSL)] {
        assert_eq!(lab.submit(user, source).hidden.unwrap().passed, 1);
    }
    let pairs: Vec<SimilarPair> = lab.staff_see(&lab.of_item("/similarity"));
    assert_eq!([&*pairs[0].first.person.name, &pairs[0].second.person.name], ["copier", "student"]);

    let name = |user: &User, nickname| user.put(&lab.path("/nickname"), &json!({ "nickname": nickname }));
    for (user, nickname) in [(&lab.student, "One"), (&copier, "Two"), (&honest, "Three")] {
        name(user, nickname).json::<()>();
    }
    name(&shy, "One").error(409, ErrorCode::Conflict);
    let board: Leaderboard = lab.student.get(&lab.of_item("/leaderboard")).json();
    let rows: Vec<_> = board.rows.iter().map(|row| (row.rank, &*row.nickname, row.is_own)).collect();
    assert_eq!(rows, [(1, "Three", false), (2, "One", true), (2, "Two", false)]);
    assert_eq!(board.rows[0].text, (2 * (1024 + 1 + 257 + 601)).to_string());
}
