//! What a column's heading says that it holds, in the languages in which class lists commonly come.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::sheet::{folded, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    /// A whole name or, beside a column with one half of it, the other half: `Nom`, `Nombre`, `Name`.
    Name,
    GivenName,
    FamilyName,
    /// Dutch lists keep "van der" apart from the family name, and Spanish ones its second half.
    FamilyPrefix,
    SecondFamilyName,
    Email,
    Login,
    LmsId,
    StudentNumber,
    Section,
    Role,
    Status,
}

/// The earlier a heading stands in its list, the more it is preferred.
const HEADINGS: [(Field, &str); 12] = [
    (
        Field::Name,
        "full name, student name, student full name, name, names, student, students, sortable name, display name, \
         legal name, last first, last name first name, name last first, first and last name, \
         first name last name, first name surname, learner, learner name, participant, participant name, \
         pupil, vollständiger name, name vorname, nachname vorname, vorname nachname, studierende, \
         studierender, teilnehmer, teilnehmer in, nom complet, nom prénom, nom et prénom, prénom nom, nom, \
         étudiant, élève, nombre completo, nombre y apellidos, apellidos y nombre, apellidos nombre, nombre, \
         estudiante, alumno, nome completo, nome, nominativo, studente, aluno, estudante, naam, \
         volledige naam, namn, navn, nimi, imię i nazwisko, név, ad soyad, adı soyadı, фио, студент, \
         ονοματεπώνυμο, 姓名, 氏名, 名前, 学生, 성명, 이름, họ và tên, họ tên, nama, nama lengkap, الاسم, שם, שם מלא",
    ),
    (
        Field::GivenName,
        "first name, given name, given names, first names, forename, forenames, first, given, fname, \
         preferred first name, legal first name, vorname, vornamen, prénom, prénoms, nombres, primeiro nome, \
         nome próprio, voornaam, roepnaam, förnamn, fornavn, etunimi, imię, jméno, křestní jméno, meno, ime, \
         keresztnév, prenume, ad, adı, имя, ім'я, όνομα, 名, 名字, tên, nama depan, \
         other names, الاسم الأول, שם פרטי",
    ),
    (
        Field::FamilyName,
        "last name, surname, family name, last, family, lname, surnames, legal last name, nachname, \
         familienname, zuname, nom de famille, apellidos, apellido, apellido s, cognome, cognoms, sobrenome, \
         apelido, achternaam, efternamn, etternavn, efternavn, sukunimi, nazwisko, příjmení, priezvisko, \
         prezime, priimek, vezetéknév, nume, soyad, soyadı, фамилия, прізвище, επώνυμο, 姓, 姓氏, 성, họ, \
         primer apellido, apellido 1, apellido paterno, \
         nama belakang, الاسم الأخير, اسم العائلة, שם משפחה",
    ),
    (
        Field::Email,
        "student email, student email address, university email, school email, campus email, \
         institutional email, primary email, email, email address, emails, email addresses, mail, \
         mail address, email id, e-mail-adresse, mailadresse, adresse de courriel, courriel, adresse courriel, \
         adresse e-mail, adresse mail, adresse électronique, mél, dirección de correo, correo, \
         correo electrónico, dirección email, indirizzo email, posta elettronica, endereço de email, \
         e-mailadres, e-post, e-postadress, e-postadresse, sähköposti, sähköpostiosoite, adres e-mail, \
         e-mailová adresa, e-posta, e-posta adresi, адрес электронной почты, электронная почта, почта, \
         電子郵件, 电子邮件, 电子邮件地址, 邮箱, 电子邮箱, メールアドレス, メール, 이메일, 이메일 주소, البريد الإلكتروني",
    ),
    (
        Field::Login,
        "sis login id, login id, login, logins, login name, username, usernames, netid, network id, uniqname, \
         user principal name, user, account, uid, user id, benutzername, anmeldename, benutzerkennung, \
         kennung, nom d'utilisateur, identifiant, nombre de usuario, usuario, nome utente, nome de usuário, \
         gebruikersnaam, användarnamn, brukernavn, brugernavn, käyttäjätunnus, nazwa użytkownika, \
         kullanıcı adı, логин, имя пользователя, 用户名, ユーザ名, ユーザー名, 아이디",
    ),
    (Field::FamilyPrefix, "tussenvoegsel, tussenvoegsels, voorvoegsel, voorvoegsels"),
    (Field::SecondFamilyName, "segundo apellido, apellido 2, apellido materno"),
    (Field::LmsId, "lms id, canvas user id, canvas id, moodle id"),
    (
        Field::StudentNumber,
        "sis user id, sis id, org defined id, student id, student number, student no, student id number, \
         id number, matriculation number, registration number, roll number, roll no, sid, emplid, \
         matrikelnummer, matrikelnr, matr nr, id-nummer, numéro d'identification, numéro étudiant, \
         numéro d'étudiant, matricule, número de id, matrícula, matricola, codice identificativo, \
         número de identificação, studentnummer, opiskelijanumero, numer indeksu, numer id, öğrenci no, \
         индивидуальный номер, 学号, 學號, 学籍番号, 학번, id",
    ),
    (
        Field::Section,
        "section, sections, section name, lab section, class section, group, groups, lab group, tutorial, \
         tutorial group, gruppe, gruppen, übungsgruppe, groupe, groupes, grupo, grupos, sección, gruppo, \
         sezione, turma, groep, grupp, ryhmä, grupa, skupina, группа, 班级, クラス, 분반",
    ),
    (
        Field::Role,
        "role, roles, course role, role name, enrollment type, rolle, rollen, rôles, rol, ruolo, papel",
    ),
    (
        Field::Status,
        "enrollment status, enrolment status, enrollment state, registration status, reg status, status, \
         availability, statut, estado",
    ),
];

/// The starts of words that make a column somebody else's.
const OTHER_PEOPLE: &str = "parent guardian mother father emergency teacher instructor professor lecturer tutor \
    advis supervis mentor grader marker manager sponsor staff faculty coach counsel partner eltern erziehungs \
    lehr dozent betreu enseignant tuteur responsa profesor docente padre madre genitor ouder docent 家长 保護者";

const ADDRESS_WORDS: [&str; 7] = ["email", "courriel", "correo", "epost", "mailadress", "почт", "メール"];

/// The rank of a heading that is not listed, and is known only by a word in it.
pub const LOOSE: usize = 1000;

/// The field, and the heading's rank among those for it.
pub fn field(heading: &str) -> Option<(Field, usize)> {
    static KNOWN: LazyLock<HashMap<String, (Field, usize)>> = LazyLock::new(|| {
        let ranked = |&(field, list): &(Field, &'static str)| {
            list.split(',').enumerate().map(move |(rank, heading)| (folded(heading), (field, rank)))
        };
        HEADINGS.iter().flat_map(ranked).collect()
    });
    if heading.len() > 120 || heading.contains('@') {
        return None;
    }
    let whole = folded(heading);
    if let Some(&known) = KNOWN.get(&whole) {
        return Some(known);
    }
    if is_of_others(heading) {
        return None;
    }
    // "Name (Last, First)", "Student's first name"
    let bare = folded(heading.split(['(', '（', '[']).next().unwrap_or_default());
    let unowned = ["", "students", "student", "your"].iter().filter_map(|owner| bare.strip_prefix(owner));
    let known =
        unowned.filter_map(|rest| KNOWN.get(rest)).next().map(|&(field, rank)| (field, rank + LOOSE / 2));
    known.or_else(|| Some((loose_field(heading)?, LOOSE)))
}

/// By the words in a heading that is not listed.
fn loose_field(heading: &str) -> Option<Field> {
    let words = words(heading);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    if ADDRESS_WORDS.iter().any(|word| words.concat().contains(word)) {
        return Some(Field::Email);
    }
    match (has(&["name", "names"]), has(&["first", "given"]), has(&["last", "family"])) {
        (true, true, false) => Some(Field::GivenName),
        (true, false, true) => Some(Field::FamilyName),
        (true, ..) => has(&["student", "full", "your", "first"]).then_some(Field::Name),
        (false, ..) => None,
    }
}

/// Whether the column tells of a parent, a teacher or the like.
pub fn is_of_others(heading: &str) -> bool {
    words(heading)
        .iter()
        .any(|word| word == "ta" || OTHER_PEOPLE.split(' ').any(|start| word.starts_with(start)))
}

/// Whether the column holds a student's second address.
pub fn is_secondary(heading: &str) -> bool {
    let starts = ["personal", "personnel", "privat", "alt", "second", "other", "home", "backup", "recovery"];
    words(heading).iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
}
