//! Signs in those whom the campus's provider or an LMS vouches for.
//!
//! Either protocol starts a row of [`sign_ins`], and ends by sending the browser to the page `/arrival` with a
//! ticket. That page calls [`arrivals`], which finds the account and, for a launch, the course.

mod arrivals;
pub mod identities;
pub mod notice;
mod oidc;
pub mod sign_ins;

use utoipa_axum::routes;

pub use self::oidc::{Campus, Settings};
use super::access::{Access, Routes};

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Anyone, routes!(oidc::methods))
        .route(Access::Anyone, routes!(arrivals::arrive))
        .route(Access::SignedIn, routes!(identities::own))
        .route(Access::CrossSite, routes!(oidc::login))
        .route(Access::CrossSite, routes!(oidc::callback))
}
