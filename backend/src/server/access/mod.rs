//! Who may call what. A route cannot be added without its rule, which is enforced before its handler runs and
//! is published as `x-access` in the OpenAPI document.

mod caller;
mod openapi;
mod origin;
mod seat;

use std::sync::Arc;

use axum::extract::{RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::middleware::{self, Next};
use axum::response::Response;
use serde::Serialize;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::Role;

pub use self::caller::{Caller, Person, SESSION_COOKIE, cookie_named};
pub use self::seat::Seat;
use super::error::Error;
use super::requests::Client;
use super::visitors::Visitor;
use super::{App, administration, networks};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Anyone,
    /// Anyone, from any site's page too. Its handler is not told who is signed in.
    CrossSite,
    /// Anyone, unless anonymous runs are closed.
    Runner,
    SignedIn,
    Administrator,
    /// An administrator, or whoever connects straight from an address of `--metrics-from`.
    Monitor,
    /// Anyone in the `{course}`. Whatever else the path names must be within their reach: see [`Seat`].
    Member,
    /// Its assistants and instructors, within their reach.
    Staff,
    Instructor,
}

impl Access {
    fn least_role(self) -> Option<Role> {
        match self {
            Self::Member => Some(Role::Student),
            Self::Staff => Some(Role::Assistant),
            Self::Instructor => Some(Role::Instructor),
            _ => None,
        }
    }
}

pub struct Routes {
    app: Arc<App>,
    router: OpenApiRouter<Arc<App>>,
}

impl Routes {
    pub fn new(app: Arc<App>, router: OpenApiRouter<Arc<App>>) -> Self {
        Self { app, router }
    }

    /// Takes what `routes!` makes of the handlers of one path.
    pub fn route(self, access: Access, (schemas, mut paths, handlers): UtoipaMethodRouter<Arc<App>>) -> Self {
        for (path, item) in &mut paths.paths {
            assert_eq!(path.contains("{course}"), access.least_role().is_some(), "the rule of {path}");
            seat::assert_parameters_are_known(path);
            let operations = [
                ("get", &mut item.get),
                ("post", &mut item.post),
                ("put", &mut item.put),
                ("patch", &mut item.patch),
                ("delete", &mut item.delete),
            ];
            for (method, operation) in operations {
                operation.iter_mut().for_each(|operation| openapi::complete(operation, method, path, access));
            }
        }
        let handlers =
            handlers.route_layer(middleware::from_fn_with_state((self.app.clone(), access), guard));
        Self { router: self.router.routes((schemas, paths, handlers)), ..self }
    }

    pub fn with(self, add: fn(Self) -> Self) -> Self {
        add(self)
    }

    pub fn finish(self) -> OpenApiRouter<Arc<App>> {
        self.router
    }
}

/// A proxy on the same machine would make everyone look local.
fn is_monitor(app: &App, request: &Parts) -> bool {
    !networks::is_forwarded(&request.headers)
        && request.extensions.get().is_some_and(|&Client(client)| app.monitors.contain(client))
}

async fn guard(
    State((app, access)): State<(Arc<App>, Access)>,
    parameters: Result<RawPathParams, axum::extract::rejection::RawPathParamsRejection>,
    request: Request,
    next: Next,
) -> Result<Response, Error> {
    if access == Access::CrossSite {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    origin::refuse_other_sites(&parts, app.public_url.as_ref())?;
    let db = &mut app.store.db();
    let caller = Caller::identify(db, &parts.headers).await?;
    match (access, &caller.account) {
        (Access::Anyone | Access::CrossSite, _) => {}
        (Access::Runner, None) if administration::anonymous_runs(&app).await? => {}
        (Access::Runner, None) => {
            return Err(Error::new(ErrorCode::SignedOut, "Sign in to run code on this server."));
        }
        (Access::Monitor, _) if is_monitor(&app, &parts) => {}
        (_, None) => return Err(Error::signed_out()),
        (Access::Administrator | Access::Monitor, Some(account)) if !account.is_administrator => {
            return Err(Error::forbidden("Only an administrator may do this."));
        }
        (_, Some(account)) => {
            // A person's runs count as theirs, from whichever browser or script.
            if let Some(visitor) = parts.extensions.get_mut::<Visitor>() {
                visitor.cookie = account.id.parse().ok();
            }
        }
    }
    if let Some(least) = access.least_role() {
        let parameters = parameters.map_err(|_| Error::not_found("The address is not text."))?;
        let parameters: Vec<_> = parameters.iter().collect();
        let seat = Seat::admit(db, &caller, least, &parameters).await?;
        if !parts.method.is_safe() {
            seat.refuse_if_archived(parts.uri.path())?;
        }
        parts.extensions.insert(seat);
    }
    parts.extensions.insert(caller);
    Ok(next.run(Request::from_parts(parts, body)).await)
}
