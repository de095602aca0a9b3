//! Sets a roster beside a course, and works out what must change.

use std::collections::HashMap;

use warpschool_classroom_api::{
    Account, Member, Role, Roster, RosterAction, RosterChange, RosterEntry, RosterPlan, Section,
};

use crate::store::new_id;

#[derive(Default)]
pub struct Plan {
    pub shown: RosterPlan,
    /// New ones.
    pub sections: Vec<Section>,
    pub new_accounts: Vec<Account>,
    pub completed_accounts: Vec<Account>,
    pub new_members: Vec<Member>,
    pub changed_members: Vec<Member>,
    /// The id of each row's student.
    pub people: HashMap<usize, String>,
}

struct Planner<'a> {
    plan: Plan,
    /// By address and by login.
    accounts: HashMap<String, &'a Account>,
    members: HashMap<&'a str, &'a Member>,
    by_lms_id: HashMap<&'a str, &'a Member>,
    by_student_number: HashMap<&'a str, &'a Member>,
    /// The members' accounts, by [`local_part`]. Nothing where two share one.
    by_local_part: HashMap<&'a str, Option<&'a Account>>,
    /// Ids, by [`section_key`].
    sections: HashMap<String, String>,
    /// The row that first named each account's id, and each new address and login.
    taken: HashMap<String, usize>,
}

/// Excel drops an id's leading zeros.
fn digits(id: &Option<String>) -> Option<&str> {
    id.as_deref().map(|id| id.trim_start_matches('0')).filter(|id| !id.is_empty())
}

/// A section's number loses its leading zeros in Excel too.
fn section_key(name: &str) -> String {
    let is_number = name.chars().all(|each| each.is_ascii_digit());
    if is_number { name.trim_start_matches('0').into() } else { name.to_lowercase() }
}

/// What stands before an address's `@`, or the whole of a login.
fn local_part(handle: &str) -> &str {
    handle.split_once('@').map_or(handle, |(start, _)| start)
}

impl Plan {
    pub fn new(
        mut file: Roster,
        known: &HashMap<usize, String>,
        accounts: &[Account],
        members: &[Member],
        sections: &[Section],
        drops: bool,
    ) -> Self {
        let mut by_local_part: HashMap<&str, Option<&Account>> = HashMap::new();
        for Member { account, .. } in members {
            let place = by_local_part.entry(local_part(account.handle()));
            place.and_modify(|held| *held = None).or_insert(Some(account));
        }
        let mut planner = Planner {
            plan: Self::default(),
            accounts: accounts
                .iter()
                .flat_map(|it| [&it.login, &it.email].map(|handle| Some((handle.clone()?, it))))
                .flatten()
                .collect(),
            members: members.iter().map(|it| (&*it.account.id, it)).collect(),
            by_lms_id: members.iter().filter_map(|it| Some((digits(&it.lms_id)?, it))).collect(),
            by_student_number: members
                .iter()
                .filter_map(|it| Some((digits(&it.student_number)?, it)))
                .collect(),
            by_local_part,
            sections: sections.iter().map(|it| (section_key(&it.name), it.id.clone())).collect(),
            taken: HashMap::new(),
        };
        let by_id: HashMap<_, _> = accounts.iter().map(|it| (&it.id, it)).collect();
        let mut changes = Vec::new();
        for entry in std::mem::take(&mut file.entries) {
            let (action, reason) =
                planner.place(&entry, known.get(&entry.row).and_then(|id| by_id.get(id)).copied());
            let RosterEntry { row, name, email, login, sections, .. } = entry;
            let handle = email.or(login).unwrap_or_default();
            changes.push(RosterChange { action, row: Some(row), name, handle, sections, reason });
        }
        let Planner { mut plan, taken, .. } = planner;
        let is_unlisted =
            |it: &&Member| it.role == Role::Student && !it.is_dropped && !taken.contains_key(&it.account.id);
        for member in members.iter().filter(is_unlisted) {
            let (action, reason) = match drops {
                true => (RosterAction::Drop, "Not in the file. Their work is kept."),
                false => (RosterAction::Keep, "Not in the file."),
            };
            let (name, handle) = (member.account.name.clone(), member.account.handle().into());
            changes.push(RosterChange {
                action,
                row: None,
                name,
                handle,
                sections: Vec::new(),
                reason: reason.into(),
            });
            plan.changed_members.extend(drops.then(|| Member { is_dropped: true, ..member.clone() }));
        }
        changes.sort_by_key(|change| change.action);
        let new_sections = plan.sections.iter().map(|it| it.name.clone()).collect();
        Self { shown: RosterPlan { file, changes, new_sections }, ..plan }
    }
}

impl<'a> Planner<'a> {
    fn place(&mut self, entry: &RosterEntry, known: Option<&'a Account>) -> (RosterAction, String) {
        let known = known.or_else(|| self.recognise(entry));
        let handle =
            entry.email.clone().or(entry.login.as_deref().map(str::to_lowercase)).unwrap_or_default();
        if let Some(first) = self.taken.get(known.map_or(&handle, |account| &account.id)) {
            return (RosterAction::Skip, format!("The same person as in row {first}."));
        }
        let held = known.and_then(|account| self.members.get(&*account.id).copied());
        if held.is_some_and(|member| member.role.is_staff()) {
            return (RosterAction::Skip, "On the course's staff.".into());
        }
        let account = self.complete(known, entry, handle);
        let keep_if_same = |held: Option<&Option<String>>, new: &Option<String>| match held {
            Some(held)
                if new.is_none()
                    || digits(held) == digits(new)
                        && held.as_ref().map(String::len) > new.as_ref().map(String::len) =>
            {
                held.clone()
            }
            _ => new.clone(),
        };
        let member = Member {
            role: Role::Student,
            sections: match held {
                Some(held) if entry.sections.is_empty() => held.sections.clone(),
                _ => self.section_ids(&entry.sections),
            },
            login: entry.login.clone().or(held.and_then(|it| it.login.clone())),
            lms_id: keep_if_same(held.map(|it| &it.lms_id), &entry.lms_id),
            student_number: keep_if_same(held.map(|it| &it.student_number), &entry.student_number),
            is_dropped: false,
            account,
        };
        let Some(held) = held else {
            self.plan.new_members.push(member);
            let reason = match known {
                None => "",
                Some(account) if account.is_self_made => "Has an account, made with a join code.",
                Some(_) => "Has an account already.",
            };
            return (RosterAction::Add, reason.into());
        };
        let differences = [
            (member.account != held.account, "name, address or login"),
            (member.sections != held.sections, "section"),
            (
                (&member.login, &member.lms_id, &member.student_number)
                    != (&held.login, &held.lms_id, &held.student_number),
                "LMS ids",
            ),
        ];
        let differences: Vec<_> =
            differences.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect();
        self.plan.changed_members.extend((member != *held).then_some(member));
        match differences[..] {
            _ if held.is_dropped => (RosterAction::Restore, "Was dropped, and is listed again.".into()),
            [] => (RosterAction::Unchanged, String::new()),
            _ => (RosterAction::Update, format!("New {}.", differences.join("; "))),
        }
    }

    fn recognise(&self, entry: &RosterEntry) -> Option<&'a Account> {
        let by_address = || self.accounts.get(entry.email.as_ref()?).copied();
        // Two institutions may share a server, and a login with it.
        let by_login = || {
            let account = *self.accounts.get(&entry.login.as_ref()?.to_lowercase())?;
            let is_member = self.members.contains_key(&*account.id);
            (is_member || account.email.is_none() || entry.email.is_none()).then_some(account)
        };
        // Another system's ids may be the same numbers, so an id counts only beside the same name.
        let by_id = |members: &HashMap<&str, &'a Member>, id| {
            let account = &members.get(digits(id)?)?.account;
            (account.name.to_lowercase() == entry.name.to_lowercase()).then_some(account)
        };
        // One list has only `ada`, and the other only `ada@example.edu`.
        let by_local_part = || {
            let handle = entry.email.as_ref().or(entry.login.as_ref())?.to_lowercase();
            let account = self.by_local_part.get(local_part(&handle)).copied().flatten()?;
            let held = if entry.email.is_some() { &account.email } else { &account.login };
            let name = account.name.to_lowercase();
            let fits = entry.name.is_empty() || name == entry.name.to_lowercase() || name == account.handle();
            (held.is_none() && fits).then_some(account)
        };
        by_address()
            .or_else(by_login)
            .or_else(|| by_id(&self.by_student_number, &entry.student_number))
            .or_else(|| by_id(&self.by_lms_id, &entry.lms_id))
            .or_else(by_local_part)
    }

    /// The entry's account. A roster fills in what an account lacks, and never replaces what it has.
    fn complete(&mut self, known: Option<&Account>, entry: &RosterEntry, handle: String) -> Account {
        let mut account =
            known.cloned().unwrap_or_else(|| Account { id: new_id(), name: handle, ..Account::default() });
        let is_nameless = [&account.email, &account.login]
            .into_iter()
            .flatten()
            .any(|it| it.eq_ignore_ascii_case(&account.name));
        if !entry.name.is_empty() && (known.is_none() || is_nameless && !account.is_active) {
            account.name.clone_from(&entry.name);
        }
        let login = entry.login.as_deref().map(str::to_lowercase);
        for (held, new) in [(&mut account.email, entry.email.clone()), (&mut account.login, login)] {
            let is_free = |new: &String| !self.accounts.contains_key(new) && !self.taken.contains_key(new);
            if let Some(new) = new.filter(|new| held.is_none() && is_free(new)) {
                self.taken.insert(new.clone(), entry.row);
                *held = Some(new);
            }
        }
        self.taken.insert(account.id.clone(), entry.row);
        self.plan.people.insert(entry.row, account.id.clone());
        match known {
            None => self.plan.new_accounts.push(account.clone()),
            Some(known) => self.plan.completed_accounts.extend((account != *known).then(|| account.clone())),
        }
        account
    }

    fn section_ids(&mut self, names: &[String]) -> Vec<String> {
        let id = |name: &String| {
            let id = self.sections.entry(section_key(name)).or_insert_with(|| {
                let id = new_id();
                self.plan.sections.push(Section { id: id.clone(), name: name.clone() });
                id
            });
            id.clone()
        };
        let mut ids: Vec<_> = names.iter().map(id).collect();
        ids.sort();
        ids.dedup();
        ids
    }
}
