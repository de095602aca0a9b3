use warpschool_classroom_api::{ColumnChoice, FillOptions, FilledGradebook, Lms};
use warpschool_classroom_rules::gradebook_file::{Column, Mark, Student, fill, plain_csv};

use crate::samples::{cells, sample};

fn columns() -> Vec<Column> {
    vec![Column { title: "vector add".into(), out_of: 10.0 }, Column { title: "Scan".into(), out_of: 5.0 }]
}

fn student(login: &str, mark: Mark) -> Student {
    let email = Some(format!("{login}@example.edu"));
    Student { name: login.into(), email, marks: vec![mark, Mark::Points(1.0)], ..Student::default() }
}

/// In the samples' order.
fn class() -> Vec<Student> {
    vec![
        student("jnunez", Mark::Points(9.126)),
        student("zovarrell", Mark::Points(0.0)),
        student("mquorrin", Mark::Missing),
        student("zsimrak", Mark::Excused),
        student("bkolmen", Mark::Pending),
    ]
}

fn filled(bytes: &[u8], students: &[Student]) -> FilledGradebook {
    fill(bytes, &columns(), students, &FillOptions::default()).unwrap()
}

fn column(filled: &FilledGradebook, index: usize) -> Vec<String> {
    cells(filled.csv.as_bytes()).into_iter().skip(1).map(|mut row| row.remove(index)).collect()
}

#[test]
fn plain_csv_tells_zero_missing_pending_and_excused_apart() {
    let mut class = class();
    class[0].name = "=HYPERLINK(1)".into();
    let csv = plain_csv(&columns(), &class);
    assert!(csv.starts_with("\u{feff}Name,Email,".as_bytes()));
    let rows = cells(&csv);
    assert_eq!(rows[1][0], "'=HYPERLINK(1)");
    let scores: Vec<_> = rows.iter().map(|row| row[6].as_str()).collect();
    assert_eq!(scores, ["vector add (out of 10)", "9.13", "0", "missing", "excused", "pending"]);
}

#[test]
fn canvas_gets_its_own_file_back_with_only_scores_changed() {
    let original = sample("canvas-gradebook.csv");
    let filled = filled(&original, &class());
    let expected = String::from_utf8(original).unwrap();
    let expected = expected.replace(",8.50,", ",9.13,").replace("B,10.00,", "B,0,").replace(",7.25,", ",EX,");
    assert_eq!((filled.lms, filled.scores_written, filled.csv), (Lms::Canvas, 3, expected));
    assert_eq!(filled.matches.iter().map(|each| each.column).collect::<Vec<_>>(), [Some(5), None]);
    assert_eq!(
        (filled.offered.len(), filled.unmatched_rows.len(), filled.unmatched_students.len()),
        (1, 0, 0)
    );
}

#[test]
fn the_others_cannot_import_an_excuse_and_say_so() {
    let samples = [
        ("moodle-grades.csv", Lms::Moodle, 6, ["9.13", "0", "-", "7.25", "0.00"]),
        ("blackboard-gradecenter.xls", Lms::Blackboard, 7, ["9.13", "0", "Needs Grading", "7.25", "0.00"]),
        ("brightspace-grades.csv", Lms::Brightspace, 5, ["9.13", "0", "", "7.25", "0"]),
    ];
    for (name, lms, index, scores) in samples {
        let filled = filled(&sample(name), &class());
        assert_eq!((filled.lms, column(&filled, index)), (lms, scores.map(String::from).to_vec()));
        assert_eq!(filled.offered.iter().map(|offer| offer.column).collect::<Vec<_>>(), [index], "{name}");
        assert!(filled.notes.iter().any(|note| note.starts_with("vector add: 1 student excused")), "{name}");
    }
    let brightspace = filled(b"Username,End-of-Line Indicator,Scan Points Grade\n#jnunez,#,\n", &class());
    assert_eq!(brightspace.csv, "Username,Scan Points Grade,End-of-Line Indicator\n#jnunez,1,#\n");
}

#[test]
fn missing_work_is_zero_only_on_request() {
    let options = FillOptions { missing_as_zero: true, ..FillOptions::default() };
    let filled = fill(&sample("brightspace-grades.csv"), &columns(), &class(), &options).unwrap();
    assert_eq!(column(&filled, 5)[2], "0");
}

#[test]
fn the_instructor_may_choose_columns_and_scores_are_scaled() {
    let choose = |choices: &[(usize, usize)]| {
        let choices =
            choices.iter().map(|&(assignment, column)| ColumnChoice { assignment, column: Some(column) });
        let options = FillOptions { choices: choices.collect(), missing_as_zero: false };
        fill(&sample("blackboard-gradecenter.xls"), &columns(), &class(), &options)
    };
    let filled = choose(&[(1, 7)]).unwrap();
    assert_eq!((column(&filled, 7), filled.matches[0].column), (vec!["2".to_string(); 5], None));
    assert_eq!(filled.notes, ["Scan: scores are scaled from 5 points to Blackboard's 10."]);
    assert_eq!(choose(&[(1, 2)]).unwrap_err().to_string(), "The column chosen for Scan cannot take scores.");
    assert!(choose(&[(0, 7), (1, 7)]).unwrap_err().to_string().contains("also chosen"));
}

#[test]
fn people_match_by_id_login_or_address_and_never_by_name() {
    let nameless = |points| Student { marks: vec![Mark::Points(points)], ..Student::default() };
    let class = [
        Student { lms_id: Some("7001".into()), ..nameless(1.0) },
        Student { student_number: Some("41311".into()), ..nameless(2.0) },
        Student { login: Some("MQuorrin".into()), ..nameless(3.0) },
        Student { name: "Žofie Šimrak".into(), email: Some("zsimrak@other.org".into()), ..nameless(4.0) },
    ];
    let filled = filled(&sample("canvas-gradebook.csv"), &class);
    assert_eq!(column(&filled, 5)[2..7], ["1", "2", "3", "7.25", "0.00"]);
    assert_eq!(filled.unmatched_rows.iter().map(|row| row.row).collect::<Vec<_>>(), [7, 8]);
    assert_eq!(filled.unmatched_students, ["Žofie Šimrak (zsimrak@other.org)"]);
}

#[test]
fn a_row_that_could_be_either_of_two_students_gets_no_score() {
    let mut class = class();
    class[1].student_number = Some("0041207".into());
    let filled = filled(&sample("moodle-grades.csv"), &class);
    assert_eq!(column(&filled, 6)[0], "8.50");
    assert_eq!(filled.unmatched_rows[0].reason, "Its id, login and address belong to different students.");
}

#[test]
fn canvas_settings_and_translations_are_understood() {
    let canvas = "\u{feff}LastName;FirstName;ID;SIS Login ID;Section;Vector Add (1);Scan (2)\n\
                  Points Possible;;;;;1.000,00;5,00\n=Núñez;José;7;jnunez;A;8,50;N/A\n";
    let expected = "Student,ID,SIS Login ID,Section,Vector Add (1),Scan (2)\n\
                    Points Possible,,,,\"1.000,00\",\"5,00\"\n\"'=Núñez, José\",7,jnunez,A,912.6,N/A\n";
    assert_eq!(filled(canvas.as_bytes(), &class()).csv, expected);
    let moodle = "Vorname,Nachname,E-Mail-Adresse,Aufgabe: Scan (Prozent),Aufgabe: Scan (Punkte),Kurs gesamt (Punkte)\n\
                  José,Núñez,JNUNEZ@example.edu,-,-,-\n";
    assert!(filled(moodle.as_bytes(), &class()).csv.ends_with("JNUNEZ@example.edu,-,1,-\n"));
    assert!(fill(b"a@x.edu\nb@x.edu", &columns(), &class(), &FillOptions::default()).is_err());
}

#[test]
fn a_canvas_assignment_is_never_taken_for_a_part_of_the_name() {
    let file = |score: &str| {
        format!(
            "Student,ID,SIS Login ID,Section,Name your first kernel (1),Scan (2)\n\
             Points Possible,,,,3.00,5.00\n\"Núñez, José\",7,jnunez,A,2.00,{score}\n"
        )
    };
    assert_eq!(filled(file("").as_bytes(), &class()).csv, file("1"));
}

#[test]
fn a_maximum_may_have_three_decimals_or_a_mark_between_thousands() {
    for (maximum, scaled) in [("33.333", "6.67"), ("1,000", "200"), ("1.000", "200"), ("1,024", "204.8")] {
        let file = format!(
            "Username;Scan Points Grade <Numeric MaxPoints:{maximum}>;End-of-Line Indicator\n#jnunez;;#\n"
        );
        assert_eq!(column(&filled(file.as_bytes(), &class()), 1), [scaled], "{maximum}");
    }
}

#[test]
fn blackboard_gets_points_only_where_it_reads_them_as_points() {
    let with = |details: &str| {
        filled(format!("Username,Scan [{details}] |7\njnunez@example.edu,old\n").as_bytes(), &class())
    };
    for (details, score) in [
        ("Total Pts: 10 Score", "2"),
        ("Total Pts: 10", "2"),
        ("Puntos totales: 10 Puntuación", "2"),
        ("Total Pts: 100 Percentage", "20"),
    ] {
        assert_eq!(column(&with(details), 1), [score], "{details}");
    }
    for display in ["Percentage", "Letter", "Complete/Incomplete", "Escala Chilena"] {
        let filled = with(&format!("Total Pts: 10 {display}"));
        assert_eq!((column(&filled, 1), filled.scores_written), (vec!["old".to_string()], 0), "{display}");
        assert!(filled.notes[0].contains(&format!("displays the column as {display} ")), "{display}");
    }
}

#[test]
fn the_wrong_kind_of_export_is_named() {
    for (file, mend) in [
        ("Email address,Assignment: Scan (Percentage)\njnunez@example.edu,-\n", "display type Real"),
        ("Username,Scan Scheme Symbol,End-of-Line Indicator\n#jnunez,,#\n", "Points grade ticked"),
    ] {
        assert!(filled(file.as_bytes(), &class()).notes.iter().any(|note| note.contains(mend)), "{file}");
    }
    let worksheet = "Identifier,Email address,Grade,Maximum Grade,Grade can be changed,Last modified (grade)\n\
                     Participant 5,jnunez@example.edu,,10.00,Yes,-\n";
    let refusal = fill(worksheet.as_bytes(), &columns(), &class(), &FillOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("grading worksheet"), "{refusal}");
}
