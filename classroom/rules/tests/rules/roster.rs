use proptest::prelude::*;
use warpschool_classroom_api::{Roster, RosterColumns, RosterEntry};
use warpschool_classroom_rules::{FileError, roster, sheet};

use crate::samples::{TEXT_SAMPLES, WORKBOOKS, cells, sample, seeded};

fn read(text: &str) -> Roster {
    roster::read(text.as_bytes(), None).unwrap()
}

/// Each student as `Name <address or login>`.
fn people(text: &str) -> Vec<String> {
    let show = |entry: RosterEntry| format!("{} <{}>", entry.name, entry.email.or(entry.login).unwrap());
    read(text).entries.into_iter().map(show).collect()
}

fn reasons(roster: &Roster) -> Vec<(usize, &str)> {
    roster.skipped.iter().map(|row| (row.row, row.reason.as_str())).collect()
}

fn preview(bytes: &[u8]) -> String {
    let mut entries = roster::read(bytes, None).unwrap().entries;
    entries.sort_by(|a, b| a.email.cmp(&b.email));
    let rows = entries.into_iter().map(|entry| vec![entry.name, entry.email.unwrap()]);
    String::from_utf8(sheet::write_csv([vec!["name".into(), "email".into()]].into_iter().chain(rows)))
        .unwrap()
}

fn expected() -> String {
    String::from_utf8(sample("expected.csv")).unwrap()
}

#[test]
fn every_sample_gives_the_same_five_students() {
    for name in TEXT_SAMPLES.iter().chain(&WORKBOOKS) {
        assert_eq!(preview(&sample(name)), expected(), "{name}");
    }
}

#[test]
fn ids_logins_and_sections_are_kept_as_text() {
    let second = |name| roster::read(&sample(name), None).unwrap().entries.remove(1);
    let zoe = RosterEntry {
        row: 5,
        name: "Zoë O'Varrell".into(),
        email: Some("zovarrell@example.edu".into()),
        login: Some("zovarrell@example.edu".into()),
        lms_id: Some("7002".into()),
        student_number: Some("0041311".into()),
        sections: vec!["Lab A".into(), "Lab B".into()],
    };
    assert_eq!(second("canvas-gradebook.csv"), zoe);
    let brightspace =
        RosterEntry { row: 3, login: Some("zovarrell".into()), lms_id: None, sections: vec![], ..zoe };
    assert_eq!(second("brightspace-grades.csv"), brightspace);
    for name in WORKBOOKS {
        let entries = roster::read(&sample(name), None).unwrap().entries;
        let numbers: Vec<_> =
            entries[..2].iter().map(|entry| (entry.row, entry.student_number.as_deref())).collect();
        assert_eq!(numbers, [(4, Some("41207")), (5, Some("0041311"))], "{name}");
    }
    let excel = read("Email,Student ID\na@x.edu,\"=\"\"007\"\"\"\nb@x.edu,4.12E+11\n").entries;
    assert_eq!((excel[0].student_number.as_deref(), excel[1].student_number.as_deref()), (Some("007"), None));
}

#[test]
fn a_section_with_and_in_its_name_stays_whole() {
    let entries =
        read("Email,Section\na@x.edu,Signals and Systems\nb@x.edu,\"Lab 1, Lab 2, and Lab 3\"\n").entries;
    assert_eq!(entries[0].sections, ["Signals and Systems"]);
    assert_eq!(entries[1].sections, ["Lab 1", "Lab 2", "Lab 3"]);
}

#[test]
fn a_student_in_many_rows_has_each_section_once() {
    let roster = read("Email,Section\na@x.edu,B\na@x.edu,A\na@x.edu,B\n");
    assert_eq!(roster.entries[0].sections, ["B", "A"]);
}

#[test]
fn whoever_is_skipped_comes_with_the_reason() {
    let canvas = roster::read(&sample("canvas-gradebook.csv"), None).unwrap();
    let about_columns = "This row is about the columns, not a student.";
    assert_eq!(
        reasons(&canvas),
        [(2, about_columns), (3, about_columns), (9, "This is the LMS's test student.")]
    );

    let roster = read(
        "Instructor:,prof@x.edu\n\nName,Email,Role,Status,Section\nAda,ada@x.edu,Student,Enrolled,A\n\
         Tom,tom@x.edu,Teaching Assistant,,\nAda,ADA@x.edu,Student,,B\nName,Email,Role,Status,Section\n\
         Bo,bo@x,Student,,\nCy,,Student,,\nDi,di@x.edu,Student,Dropped,\n",
    );
    assert_eq!(roster.entries.iter().map(|entry| entry.sections.join("+")).collect::<Vec<_>>(), ["A+B"]);
    let expected = [
        (1, "This row is above the headings."),
        (5, "The role is Teaching Assistant, not student."),
        (6, "Row 4 already has ada@x.edu."),
        (7, "This row repeats the headings."),
        (8, "`bo@x` is not an address."),
        (9, "The row has no address and no login."),
        (10, "Status is Dropped."),
    ];
    assert_eq!(reasons(&roster), expected);
}

#[test]
fn headings_may_be_in_other_languages_or_missing() {
    let headers = [
        "Prénom;Nom;Adresse de courriel",
        "Vorname;Name;E-Mail",
        "Nombre;Apellido(s);Dirección de correo",
        "Nome;Cognome;Indirizzo email",
        "Имя;Фамилия;Адрес электронной почты",
        "名;姓;メールアドレス",
        "first_name;LastName;Your e-mail (required)",
        "Eesnimi;Perekonnanimi;Aadress",
        "Students\nClass list, spring\nFIRST NAME;SURNAME;MAIL",
        "",
    ];
    for header in headers {
        let text = format!("{header}\nAda;Ismail;ada@x.edu\nJan Piet;de Wit;jan@x.edu\n");
        assert_eq!(people(&text), ["Ada Ismail <ada@x.edu>", "Jan Piet de Wit <jan@x.edu>"], "{header}");
        assert_eq!(read(&text).skipped, [], "{header}");
    }
    assert_eq!(
        people("ada@x.edu\tLund, Ada\nbo@x.edu\tRey, Bo"),
        ["Ada Lund <ada@x.edu>", "Bo Rey <bo@x.edu>"]
    );
}

#[test]
fn only_the_students_own_address_is_taken() {
    let headers = [
        "Parent email,Name,Email",
        "Advisor,Name,Username",
        "Personal Email,Name,University e-mail address",
        "E-Mail der Eltern,Name,E-Mail",
        "Buddy email,Name,Email",
        "Instructor Email,Student Name,Contact",
    ];
    for header in headers {
        let text = format!("{header}\np@y.org,Ada Lund,ada@x.edu\nq@y.org,Bo Rey,bo@x.edu\n");
        assert_eq!(people(&text), ["Ada Lund <ada@x.edu>", "Bo Rey <bo@x.edu>"], "{header}");
    }
    assert_eq!(people("Name,Login,Guardian email\nAda,ada1,p@y.org\n"), ["Ada <ada1>"]);
    assert_eq!(
        people("t@x.edu,Ada Lund,ada@x.edu\nt@x.edu,Bo Rey,bo@x.edu"),
        ["Ada Lund <ada@x.edu>", "Bo Rey <bo@x.edu>"]
    );
}

#[test]
fn a_name_is_put_together_however_the_table_parts_it() {
    let tables = [
        "Achternaam;Tussenvoegsel;Voornaam;E-mail\nLund;de;Ada;a@x.edu",
        "Nombre,Primer apellido,Segundo apellido,Correo\nAda,de,Lund,a@x.edu",
        "Major,Name of student,Email\nApplied Physics,Ada de Lund,a@x.edu",
        "Surname,Other names,Email\nde Lund,Ada,a@x.edu",
        "Name,Email\nde Lund, Ada,a@x.edu",
        "\"Name,Email\"\n\"\"\"de Lund, Ada\"\",a@x.edu\"",
        "To: Ada de Lund <a@x.edu>",
    ];
    for table in tables {
        assert_eq!(people(table), ["Ada de Lund <a@x.edu>"], "{table}");
    }
    assert_eq!(
        people("Lund,Ada,alund@x.edu\nRey,Bo,b7@x.edu"),
        ["Ada Lund <alund@x.edu>", "Bo Rey <b7@x.edu>"]
    );
}

#[test]
fn a_suffix_goes_last() {
    for name in ["Lund, Ada, Jr.", "Lund, Jr., Ada", "Lund Jr., Ada", "Lund, Ada Jr.", "Ada Lund Jr."] {
        assert_eq!(people(&format!("Name;Email\n{name};a@x.edu")), ["Ada Lund Jr. <a@x.edu>"], "{name}");
    }
    assert_eq!(people("Name;Email\nAda Lund, III;a@x.edu"), ["Ada Lund, III <a@x.edu>"]);
}

#[test]
fn pasted_addresses_are_read_however_they_are_parted() {
    for text in [
        "a@x.edu, B@x.edu; c@x.edu",
        "a@x.edu\r\n\r\nb@x.edu\rc@x.edu,",
        "a@x.edu b@x.edu\tmailto:c@x.edu",
        "Email\na@x.edu\nb@x.edu\nc@x.edu",
    ] {
        assert_eq!(people(text), [" <a@x.edu>", " <b@x.edu>", " <c@x.edu>"], "{text}");
    }
    let named = [
        "Ada Lund <a@x.edu>, \"Rey, Bo\" <b@x.edu>",
        "Lund, Ada <a@x.edu>; Rey, Bo <b@x.edu>;",
        "1. Ada Lund a@x.edu\n2. Bo Rey (b@x.edu)",
        "a@x.edu (Ada Lund)\nb@x.edu Bo Rey",
    ];
    for text in named {
        assert_eq!(people(text), ["Ada Lund <a@x.edu>", "Bo Rey <b@x.edu>"], "{text}");
    }
    let roster = read("a@x.edu, oops@, b@x.edu, a@x.edu");
    assert_eq!(reasons(&roster), [(1, "This is not an address."), (1, "Row 1 already has a@x.edu.")]);
    let roster = read(&format!("{} <a@x.edu>", "x".repeat(301)));
    assert_eq!(reasons(&roster), [(1, "The name is longer than 300 characters.")]);
    let line: Vec<_> = (0..3000).map(|number| format!("s{number}@x.edu")).collect();
    assert_eq!(people(&line.join(", ")).len(), 3000);
}

#[test]
fn bare_logins_are_enough() {
    for text in ["ada1\nsid\nismail", "ada1, sid, ismail", "NetID\nada1\nsid\nismail"] {
        assert_eq!(people(text), [" <ada1>", " <sid>", " <ismail>"], "{text}");
    }
    let canvas = String::from_utf8(sample("canvas-gradebook.csv")).unwrap().replace("@example.edu", "");
    assert_eq!(people(&canvas)[3..], ["Žofie Šimrak <zsimrak>", "Björn van der Kolmen <bkolmen>"]);
}

#[test]
fn logins_parted_by_commas_may_run_over_several_lines() {
    for (text, logins) in [
        ("ada1, bo2\ncy3, di4", "ada1 bo2 cy3 di4"),
        ("alund,brey,cfox,\r\ndwu,eng\r\n", "alund brey cfox dwu eng"),
        ("AB12; ismail; cy3\n\ndi4; flo", "AB12 ismail cy3 di4 flo"),
        ("1001, 1002\n1003, 1004", "1001 1002 1003 1004"),
    ] {
        let found: Vec<_> = read(text).entries.into_iter().filter_map(|entry| entry.login).collect();
        assert_eq!(found.join(" "), logins, "{text}");
    }
    for table in [
        "Ada,alund\nBo,brey",
        "ada,al12\nbo,br7",
        "al12,41207\nbr7,41311",
        "al12,lab1\nbr7,lab1",
        "al12\tlab1\nbr7\tlab2",
    ] {
        let offered = read(table);
        assert_eq!((offered.headings.len(), offered.entries.len()), (2, 0), "{table}");
    }
}

#[test]
fn an_unknown_table_offers_its_columns() {
    let text = "Wer;Kürzel\nAda Lund;al12\nBo Rey;br7\n";
    let offered = read(text);
    assert_eq!((offered.headings, offered.entries), (vec!["Wer".into(), "Kürzel".into()], vec![]));
    assert_eq!(offered.sample[1], ["Bo Rey", "br7"]);

    let columns = RosterColumns { name: Some(0), login: Some(1), ..Default::default() };
    let entries = roster::read(text.as_bytes(), Some(&columns)).unwrap().entries;
    assert_eq!(
        (entries.len(), entries[1].name.as_str(), entries[1].login.as_deref()),
        (2, "Bo Rey", Some("br7"))
    );
    let beyond = RosterColumns { email: Some(2), ..columns };
    assert_eq!(roster::read(text.as_bytes(), Some(&beyond)), Err(FileError::NoSuchColumn(3)));
}

#[test]
fn an_address_must_be_plausible() {
    assert_eq!(
        roster::address("\u{a0}Zoe.O'V+gpu@Mail.Example.EDU ").as_deref(),
        Some("zoe.o'v+gpu@mail.example.edu")
    );
    for text in
        ["", "a", "a@", "@x.edu", "a@x", "a@x..edu", "a b@x.edu", "a@b@x.edu", "=a@x.edu", "a@x.edu\nb@x.edu"]
    {
        assert_eq!(roster::address(text), None, "{text}");
    }
}

#[test]
fn a_mistyped_address_is_not_cut_down_to_another() {
    for typed in ["ada lund@x.edu", "ada,lund@x.edu", "ada@cs.x,edu", "ada@x.ed u"] {
        let roster = read(&format!("Name;Email\nAda Lund;{typed}\n"));
        assert_eq!(reasons(&roster), [(2, format!("`{typed}` is not an address.").as_str())]);
    }
    for typed in ["A. Lund <ada@x.edu>", "ada@x.edu (new)", "ada@x.edu or al@y.org", "ada@x.edu."] {
        assert_eq!(people(&format!("Name;Email\nAda Lund;{typed}\n")), ["Ada Lund <ada@x.edu>"], "{typed}");
    }
}

#[test]
fn a_registrars_status_is_read_by_its_first_word() {
    for status in ["Withdrawn (W)", "Dropped - Web", "Drop/Delete", "Wait List"] {
        let text = format!("Email,Registration Status\na@x.edu,{status}\nb@x.edu,Not dropped\n");
        assert_eq!(people(&text), [" <b@x.edu>"], "{status}");
    }
}

#[test]
fn a_first_row_that_may_be_a_student_is_not_lost_in_silence() {
    let columns = RosterColumns { name: Some(0), login: Some(1), ..Default::default() };
    let roster = roster::read(b"Ada Lund,al12\nBo Rey,br7\n", Some(&columns)).unwrap();
    assert_eq!((roster.entries.len(), roster.skipped[0].text.as_str()), (1, "Ada Lund, al12"));
}

#[test]
fn a_stand_in_is_no_login_and_a_name_is_no_stand_in() {
    let text = "First name,Last name,Login,Email\nChris,Null,TBD,a@x.edu\nAbdul Md,Rahman,TBD,b@x.edu\n";
    assert_eq!(people(text), ["Chris Null <a@x.edu>", "Abdul Md Rahman <b@x.edu>"]);
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_sample_saved_another_way_gives_the_same_students(
        name in prop::sample::select(vec!["canvas-gradebook.csv", "moodle-grades.csv", "brightspace-grades.csv"]),
        separator in prop::sample::select(vec![",", ";", "\t", "|", ", ", "; "]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        top in prop::sample::select(vec!["", "\u{feff}", "sep=;\n", "Roster, spring, final\n\n", "# Exported: today\n"]),
        order in Just((0..10).collect::<Vec<usize>>()).prop_shuffle(),
        quote_all: bool,
        shout: bool,
    ) {
        let mut rows = cells(&sample(name));
        if shout {
            rows[0] = rows[0].iter().map(|heading| heading.to_uppercase()).collect();
        }
        let quoted = |cell: &String| {
            if quote_all || cell.contains(&separator[..1]) { format!("\"{cell}\"") } else { cell.clone() }
        };
        let line = |row: &Vec<String>| {
            order.iter().filter_map(|&column| row.get(column)).map(quoted).collect::<Vec<_>>().join(separator) + line_end
        };
        let text = top.to_string() + &rows.iter().map(line).collect::<String>();
        prop_assert_eq!(preview(text.as_bytes()), expected());
    }

    #[test]
    fn a_damaged_file_gives_a_refusal_or_reachable_students(
        name in prop::sample::select([&TEXT_SAMPLES[..], &WORKBOOKS].concat()),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..12),
    ) {
        let mut bytes = sample(name);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        for entry in roster::read(&bytes, None).unwrap_or_default().entries {
            prop_assert!(entry.email.is_some() || entry.login.is_some());
            prop_assert_eq!(entry.email.as_deref().and_then(roster::address), entry.email);
        }
    }

    #[test]
    fn any_text_names_nobody_twice(text in "(a@x\\.edu|B@x\\.edu|Email|Name|Login|é|[ ,;\t\n\"<>@#=]){0,40}") {
        let entries = roster::read(text.as_bytes(), None).unwrap_or_default().entries;
        let mut addresses: Vec<_> = entries.into_iter().filter_map(|entry| entry.email).collect();
        addresses.sort();
        prop_assert!(addresses.windows(2).all(|pair| pair[0] != pair[1]));
    }
}
