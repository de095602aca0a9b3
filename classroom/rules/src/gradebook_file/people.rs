//! Finds the course's students in an LMS's rows. A name never decides, since two people may share one.

use std::collections::{HashMap, HashSet};

use warpschool_classroom_api::RosterEntry;

use super::Student;

/// Each is a way in which two records can name the same person.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    LmsId(String),
    /// An address or a login: either may stand where the other is expected.
    Account(String),
    /// Without the leading zeros, which Excel drops.
    Number(String),
}

fn keys(lms_id: &Option<String>, accounts: [&Option<String>; 2], number: &Option<String>) -> Vec<Key> {
    let accounts = accounts.into_iter().flatten().map(|account| Key::Account(account.to_lowercase()));
    let number = number.as_ref().map(|number| number.trim_start_matches('0').to_lowercase());
    let number = number.filter(|number| !number.is_empty()).map(Key::Number);
    lms_id.clone().map(Key::LmsId).into_iter().chain(accounts).chain(number).collect()
}

/// The place of the only one who has each key.
fn index<K: Eq + std::hash::Hash>(pairs: impl Iterator<Item = (K, usize)>) -> HashMap<K, Option<usize>> {
    let mut index = HashMap::new();
    for (key, place) in pairs {
        let only = index.entry(key).or_insert(Some(place));
        *only = only.filter(|&other| other == place);
    }
    index
}

/// The login, or else the part of the address before the `@`.
fn short_name(login: &Option<String>, email: &Option<String>) -> Option<String> {
    Some(login.as_ref().or(email.as_ref())?.split('@').next()?.to_lowercase())
}

pub struct Found {
    /// For each row, the student's place or why there is none.
    pub students: Vec<Result<usize, &'static str>>,
    /// How many were found only by taking a login for the start of an address.
    pub by_short_name: usize,
}

pub fn find(rows: &[RosterEntry], students: &[Student]) -> Found {
    const UNKNOWN: &str = "No student of this course has this id, login or address.";
    let by_key = index(students.iter().enumerate().flat_map(|(place, student)| {
        let keys = keys(&student.lms_id, [&student.login, &student.email], &student.student_number);
        keys.into_iter().map(move |key| (key, place))
    }));
    let find_one = |row: &RosterEntry| {
        let keys = keys(&row.lms_id, [&row.login, &row.email], &row.student_number);
        let mut places = keys.iter().filter_map(|key| *by_key.get(key)?);
        let first = places.next().ok_or(UNKNOWN)?;
        places
            .all(|other| other == first)
            .then_some(first)
            .ok_or("Its id, login and address belong to different students.")
    };
    let mut found: Vec<_> = rows.iter().map(find_one).collect();

    // One side may know only logins, and the other only addresses.
    let taken: HashSet<_> = found.iter().flatten().copied().collect();
    let left = students.iter().enumerate().filter(|(place, _)| !taken.contains(place));
    let left =
        index(left.filter_map(|(place, student)| Some((short_name(&student.login, &student.email)?, place))));
    let unknown = rows.iter().enumerate().filter(|&(at, _)| found[at] == Err(UNKNOWN));
    let unknown = index(unknown.filter_map(|(at, row)| Some((short_name(&row.login, &row.email)?, at))));
    let mut by_short_name = 0;
    for (name, at) in unknown {
        if let (Some(at), Some(&Some(place))) = (at, left.get(&name))
            && rows[at].email.is_some() != students[place].email.is_some()
        {
            found[at] = Ok(place);
            by_short_name += 1;
        }
    }
    Found { students: found, by_short_name }
}
