//! An instructor's own exercise, from a folder's files to something that a tab can run and the server can grade.
//!
//! [`read`] checks the files, and runs nothing. [`load`] also builds the reference and prepares the visible
//! cases. An exercise may be published once [`validate`] finds no problem in what `load` gave.
//! All that takes a `Sandbox` blocks.

mod archive;
pub mod built_in;
mod data;
mod folder;
pub mod judging;
mod load;
mod reference;
mod suggest;
mod supplier;
mod templates;

pub use archive::{Imported, export_zip, import_zip};
pub use folder::{MAX_FILE_BYTES, MAX_FILES, MAX_FOLDER_BYTES, check_files, check_id, is_text, text};
pub use load::{LoadError, load, read, validate, validate_on};
pub use suggest::{Suggestions, suggest};
pub use templates::{TEMPLATES, Template, fork, template};
pub use warpschool_judge::{Check, Content, ExerciseError as Problem, Files, markdown};

/// The JSON Schema of `exercise.toml`.
pub fn schema() -> String {
    format!("{:#}\n", warpschool_judge::schema().as_value())
}
