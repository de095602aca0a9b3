//! What every page of the classroom is made of.

pub mod api;
mod app;
mod buttons;
mod course;
mod fields;
mod layout;
mod loading;
mod session;
mod tables;
mod tasks;
mod times;

pub use leptos::prelude::*;
pub use warpschool_api::ErrorCode;
pub use warpschool_kit::http::{Method, ServerError};
pub use warpschool_kit::widgets::{
    counted, grouped, icon, listen, live_table, not_found, prose, rich_text, set_title, table,
};

pub use self::app::{App, announce, fragment, go, query};
pub use self::buttons::{Button, button, copy_field};
pub use self::course::{course, course_api, course_link, reload_course, within_course};
pub use self::fields::*;
pub use self::layout::*;
pub use self::loading::{Reload, afresh, load, load_with};
pub use self::session::{account, set_account, signed_in};
pub use self::tables::paged_table;
pub use self::tasks::{Failure, Task, form, warn_before_leaving};
pub use self::times::{clock_reading, every, time, time_as, time_text};

/// A closure that views may copy and keep, whatever it holds.
type Kept<F> = StoredValue<std::rc::Rc<F>, LocalStorage>;
