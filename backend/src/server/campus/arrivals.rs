//! Takes a browser from a valid token to where it was going, asking what cannot be known.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use warpschool_campus::lti::Role;
use warpschool_classroom_api::{Account, Arrival, ArrivalChoice, ArrivalRequest, ArrivalStep};

use super::identities::{Match, Newcomer};
use super::sign_ins::{Claims, SignIn};
use crate::server::App;
use crate::server::access::Caller;
use crate::server::accounts::sessions;
use crate::server::error::Error;
use crate::server::extract::Body;
use crate::server::lms::Entrance;
use crate::store::Db;

/// Takes a campus sign-in or an LMS's launch a step further, and sets the session's cookie
#[utoipa::path(post, path = "/api/arrivals", request_body = ArrivalRequest, responses((status = 200, body = Arrival)))]
pub async fn arrive(
    State(app): State<Arc<App>>,
    caller: Caller,
    headers: HeaderMap,
    Body(ArrivalRequest { ticket, choice }): Body<ArrivalRequest>,
) -> Result<Response, Error> {
    // Before the transaction too, so that made-up tickets hold up nobody.
    SignIn::by_ticket(&mut app.store.db(), &ticket, &headers).await?;
    let mut db = app.store.begin().await?;
    let (sign_in, claims) = SignIn::by_ticket(&mut db, &ticket, &headers).await?;
    let present = caller.account.filter(|_| caller.session.is_some());
    if sign_in.person.is_some() && sign_in.person.as_ref() != present.as_ref().map(|it| &it.id) {
        return Err(Error::forbidden("You have signed out since this sign-in began."));
    }
    let (newcomer, entrance) = match &claims {
        Claims::Campus { issuer, user } => (Newcomer::new(issuer, user), None),
        Claims::Lms { platform, launch } => {
            let entrance = Entrance::find(&mut db, platform, launch).await?;
            let mut newcomer = Newcomer::new(platform, &launch.user);
            newcomer.listed_as = entrance.listed_person(&mut db).await?;
            (newcomer, Some(entrance))
        }
    };
    let teaches = entrance.as_ref().is_some_and(|it| it.launch.role == Some(Role::Instructor));
    let (account, has_lost_password) =
        match admit(&mut db, &newcomer, present.as_ref(), choice.as_ref(), teaches).await? {
            Admission::In { account, has_lost_password } => (account, has_lost_password),
            Admission::Question { taken, may_be_present } => {
                let step = ArrivalStep::Account { name: newcomer.name, taken };
                let account = present.filter(|_| may_be_present);
                return Ok(Json(Arrival { account, has_lost_password: false, step }).into_response());
            }
        };
    sign_in.note_person(&mut db, &account.id).await?;
    let step = match entrance {
        Some(entrance) => entrance.enter(&mut db, &account, choice.as_ref()).await?,
        None => ArrivalStep::Done { next: sign_in.next_page.clone().unwrap_or_else(|| "/courses".into()) },
    };
    let mut cookies = Vec::new();
    if let ArrivalStep::Done { .. } = step {
        cookies.push(sign_in.end(&mut db).await?);
    }
    if has_lost_password || present.is_none_or(|present| present.id != account.id) {
        cookies.push((header::SET_COOKIE, sessions::open(&mut db, &account.id, &headers).await?));
    }
    db.commit().await?;
    Ok((AppendHeaders(cookies), Json(Arrival { account: Some(account), has_lost_password, step }))
        .into_response())
}

enum Admission {
    In { account: Account, has_lost_password: bool },
    Question { taken: Option<String>, may_be_present: bool },
}

/// `present` is the account to which the browser is signed in. An instructor is always asked, as they may have
/// courses under another address.
async fn admit(
    db: &mut Db,
    newcomer: &Newcomer<'_>,
    present: Option<&Account>,
    choice: Option<&ArrivalChoice>,
    teaches: bool,
) -> Result<Admission, Error> {
    if let Some(account) = newcomer.connected_account(db).await? {
        return Ok(Admission::In { account, has_lost_password: false });
    }
    let (account, has_lost_password) = match newcomer.find_match(db).await? {
        Match::Theirs(account) => (account, false),
        Match::SelfMade(account) => {
            newcomer.take_over(db, &account).await?;
            (account, true)
        }
        other => {
            let taken = if let Match::Guarded(account) = other { Some(account) } else { None };
            // On a shared computer, the last student's account is not on offer.
            let mut present = present;
            if let Some(account) = present.filter(|&account| Some(account) != taken.as_ref())
                && newcomer.has_rival_for(db, account).await?
            {
                present = None;
            }
            let is_in_doubt = taken.is_some() || present.is_some() || teaches;
            match (choice, present) {
                (Some(ArrivalChoice::PresentAccount), Some(present)) => (present.clone(), false),
                _ if is_in_doubt && choice != Some(&ArrivalChoice::NewAccount) => {
                    let taken =
                        taken.map(|it| if it.handle().is_empty() { it.name } else { it.handle().into() });
                    return Ok(Admission::Question { taken, may_be_present: present.is_some() });
                }
                _ => (newcomer.new_account(db).await?, false),
            }
        }
    };
    Ok(Admission::In { account: newcomer.connect(db, &account).await?, has_lost_password })
}
