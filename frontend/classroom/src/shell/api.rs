//! Requests. One that has begun goes on though its page is left, so that no change is cut short.

use futures::channel::oneshot;
use serde::Serialize;
use serde::de::DeserializeOwned;
use warpschool_api::ErrorCode;
pub use warpschool_kit::http::encoded;
use warpschool_kit::http::{self, Body, Connection, Method, Result, ServerError};
use warpschool_kit::widgets::save_bytes;

use super::session;

struct Reply {
    status: u16,
    /// The name under which the server offers it as a file.
    file_name: Option<String>,
    body: Vec<u8>,
}

impl Reply {
    fn read<T: DeserializeOwned>(self) -> Result<T> {
        http::parse(&self.body, self.status)
    }

    fn save(self) {
        save_bytes(self.file_name.as_deref().unwrap_or("download"), &self.body);
    }
}

async fn request(method: Method, address: &str, body: Body) -> Result<Reply> {
    let (address, (sender, receiver)) = (address.to_owned(), oneshot::channel());
    let is_reading = method == Method::GET;
    wasm_bindgen_futures::spawn_local(async move {
        let connection = Connection::default();
        let exchange = async {
            let response = connection.send(method, &address, body).await?;
            let disposition = response.headers().get("content-disposition");
            let file_name = disposition.and_then(|it| it.split('"').nth(1).map(str::to_owned));
            Ok(Reply { status: response.status(), file_name, body: http::bytes(&response).await? })
        };
        _ = sender.send(http::while_reachable(exchange).await);
    });
    let reply = receiver.await.unwrap_or(Err(ServerError::Unreachable));
    match reply {
        Err(error) if error.code() == Some(ErrorCode::SignedOut) => Err(session::ended(error, is_reading)),
        reply => reply,
    }
}

fn file(bytes: &[u8]) -> Body {
    Body::File(bytes.into())
}

pub async fn get<T: DeserializeOwned>(address: &str) -> Result<T> {
    request(Method::GET, address, Body::None).await?.read()
}

pub async fn post<T: DeserializeOwned>(address: &str, body: &impl Serialize) -> Result<T> {
    request(Method::POST, address, Body::json(body)).await?.read()
}

pub async fn put<T: DeserializeOwned>(address: &str, body: &impl Serialize) -> Result<T> {
    request(Method::PUT, address, Body::json(body)).await?.read()
}

pub async fn delete<T: DeserializeOwned>(address: &str) -> Result<T> {
    request(Method::DELETE, address, Body::None).await?.read()
}

pub async fn upload<T: DeserializeOwned>(method: Method, address: &str, bytes: &[u8]) -> Result<T> {
    request(method, address, file(bytes)).await?.read()
}

pub async fn bytes(address: &str) -> Result<Vec<u8>> {
    Ok(request(Method::GET, address, Body::None).await?.body)
}

pub async fn download(address: &str) -> Result<()> {
    request(Method::GET, address, Body::None).await.map(Reply::save)
}

pub async fn upload_for_download(address: &str, bytes: &[u8]) -> Result<()> {
    request(Method::POST, address, file(bytes)).await.map(Reply::save)
}
