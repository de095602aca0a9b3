//! A reply that the browser saves as a file.

use axum::http::header;
use axum::response::{IntoResponse, Response};

pub struct Download {
    /// With its extension. It may hold users' text.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let plain = |it: char| if it.is_ascii_alphanumeric() || it == '.' { it } else { '-' };
        let name: String = self.name.chars().map(plain).collect();
        let headers = [
            (header::CONTENT_TYPE, mime_guess::from_path(&name).first_or_octet_stream().to_string()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
        ];
        (headers, self.bytes).into_response()
    }
}
