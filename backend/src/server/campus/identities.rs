//! Which account an issuer's user gets.
//!
//! Once connected, the subject alone decides. The first time, an address or a login opens only an account that
//! nobody has a better claim to. For any other, the newcomer must also sign in to it.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_campus::User;
use warpschool_classroom_api::{Account, OwnSignIns};
use warpschool_classroom_rules::roster;

use crate::server::access::Person;
use crate::server::error::{Error, Reply};
use crate::server::{App, accounts, text};
use crate::store::{Db, now, sql};

/// Someone whom an issuer vouches for, in the form in which accounts are kept.
pub struct Newcomer<'a> {
    /// As the table `identities` has it.
    pub issuer: &'a str,
    pub subject: &'a str,
    pub name: String,
    pub email: Option<String>,
    login: Option<String>,
    /// The account that a roster from the same issuer was matched with.
    pub listed_as: Option<String>,
}

/// What the newcomer's address, login or place on a roster points to.
pub enum Match {
    Nobody,
    Theirs(Account),
    /// Anyone could have made it with a join code, and it passes to the owner of its address.
    SelfMade(Account),
    /// Only signing in to it shows that it is theirs.
    Guarded(Account),
}

impl<'a> Newcomer<'a> {
    pub fn new(issuer: &'a str, user: &'a User) -> Self {
        let login = user.login.as_deref().and_then(text::foreign_line).map(|login| login.to_lowercase());
        let email = user.email.iter().chain(&login).find_map(|text| roster::address(text));
        let login = login.filter(|login| Some(login) != email.as_ref());
        let name = user.name.as_deref().and_then(text::foreign_line).or(email.clone()).or(login.clone());
        let name =
            name.unwrap_or_else(|| format!("Unnamed {}", &accounts::secrets::hash(&user.subject)[..6]));
        Self { issuer, subject: &user.subject, name, email, login, listed_as: None }
    }

    pub async fn connected_account(&self, db: &mut Db) -> Result<Option<Account>, Error> {
        let find = "UPDATE identities SET email = $3 WHERE issuer = $1 AND subject = $2 RETURNING person";
        match sql!(find, self.issuer, self.subject, self.email).maybe::<String>(db).await? {
            Some(person) => Ok(Some(accounts::by_id(db, &person).await?)),
            None => Ok(None),
        }
    }

    /// Whether another user of the same issuer has this account.
    pub async fn has_rival_for(&self, db: &mut Db, account: &Account) -> anyhow::Result<bool> {
        let find = sql!(
            "SELECT COUNT(*) FROM identities WHERE person = $1 AND issuer = $2",
            account.id,
            self.issuer
        );
        Ok(find.one::<u32>(db).await? > 0)
    }

    pub async fn find_match(&self, db: &mut Db) -> Result<Match, Error> {
        for handle in self.email.iter().chain(&self.login) {
            if let Some(account) = accounts::by_handle(db, handle).await? {
                return self.judge(db, account, true).await;
            }
        }
        let Some(person) = &self.listed_as else { return Ok(Match::Nobody) };
        let account = accounts::by_id(db, person).await?;
        self.judge(db, account, false).await
    }

    async fn judge(&self, db: &mut Db, account: Account, is_by_handle: bool) -> Result<Match, Error> {
        let posts = sql!("SELECT COUNT(*) FROM members WHERE person = $1 AND role <> 'student'", account.id);
        let has_rights = account.may_teach || posts.one::<u32>(db).await? > 0;
        let is_theirs = if account.is_administrator {
            false
        } else if !account.is_active {
            // Any instructor's roster can give an account a second handle, and that must not open another's course.
            !has_rights || is_by_handle && (account.email.is_none() || account.login.is_none())
        } else if has_rights {
            false
        } else if account.is_self_made && self.email.is_some() && account.email == self.email {
            return Ok(Match::SelfMade(account));
        } else {
            let vouched = sql!(
                "SELECT COUNT(*) FROM identities WHERE person = $1 AND email = $2",
                account.id,
                self.email
            );
            // An address may be given to a new student after the old one has left.
            vouched.one::<u32>(db).await? > 0 && !self.has_rival_for(db, &account).await?
        };
        Ok(if is_theirs { Match::Theirs(account) } else { Match::Guarded(account) })
    }

    /// It gets whichever of the address and the login no account has.
    pub async fn new_account(&self, db: &mut Db) -> Result<Account, Error> {
        let mut account = Account { name: self.name.clone(), ..Account::default() };
        for (own, handle) in [(&mut account.email, &self.email), (&mut account.login, &self.login)] {
            if let Some(handle) = handle
                && accounts::by_handle(db, handle).await?.is_none()
            {
                *own = Some(handle.clone());
            }
        }
        accounts::create(db, account).await
    }

    pub async fn connect(&self, db: &mut Db, account: &Account) -> Result<Account, Error> {
        let insert = "INSERT INTO identities (issuer, subject, person, email, connected_at) VALUES ($1, $2, $3, $4, $5)";
        sql!(insert, self.issuer, self.subject, account.id, self.email, now()).run(db).await?;
        // Whoever holds an old invitation must not come in later.
        sql!("DELETE FROM links WHERE person = $1", account.id).run(db).await?;
        let vouch = "UPDATE people SET is_self_made = 0 WHERE id = $1 AND email = $2";
        sql!(vouch, account.id, self.email).run(db).await?;
        if !account.is_active
            && [&account.email, &account.login].contains(&&Some(account.name.to_lowercase()))
        {
            sql!("UPDATE people SET name = $1 WHERE id = $2", self.name, account.id).run(db).await?;
        }
        accounts::by_id(db, &account.id).await
    }

    /// Closes every way in that the account's maker had.
    pub async fn take_over(&self, db: &mut Db, account: &Account) -> anyhow::Result<()> {
        sql!("UPDATE people SET password_hash = NULL, name = $1 WHERE id = $2", self.name, account.id)
            .run(db)
            .await?;
        accounts::shut_out(db, &account.id).await
    }
}

/// The ways into the caller's account
#[utoipa::path(get, path = "/api/account/sign-ins", responses((status = 200, body = OwnSignIns)))]
pub async fn own(State(app): State<Arc<App>>, Person(account): Person) -> Reply<OwnSignIns> {
    let db = &mut app.store.db();
    let password = sql!("SELECT COUNT(password_hash) FROM people WHERE id = $1", account.id);
    let find = sql!("SELECT issuer FROM identities WHERE person = $1 ORDER BY connected_at", account.id);
    let platforms = crate::server::lms::platforms::all(db).await?;
    let name = |issuer: String| {
        platforms.iter().find(|it| it.id == issuer).map_or(issuer, |it| it.registration.name.clone())
    };
    let connections = find.all(db).await?.into_iter().map(name).collect();
    Ok(Json(OwnSignIns { has_password: password.one(db).await?, connections }))
}
