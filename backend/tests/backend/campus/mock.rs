//! A provider and a platform in one, which says whatever a test wants said.

use std::collections::{HashMap, VecDeque};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Instant;

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::{Json, Router};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use warpschool_campus::lti::Key;

use super::*;

pub static KEYS: [LazyLock<Vec<u8>>; 2] = [const { LazyLock::new(|| Key::generate().unwrap()) }; 2];

#[derive(Clone)]
pub struct Canned {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Canned {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub struct Seen {
    /// The path and the query.
    pub target: String,
    pub headers: HeaderMap,
    pub body: String,
    pub at: Instant,
}

#[derive(Default)]
pub struct Memory {
    /// The index of the key that it publishes and signs with.
    pub key: usize,
    /// What a target answers for as long as it is here.
    pub answers: HashMap<String, Canned>,
    /// What the next scores are answered with.
    pub faults: VecDeque<Canned>,
    pub seen: Vec<Seen>,
    /// Those that were taken.
    pub scores: Vec<Value>,
}

pub struct Mock {
    pub address: String,
    memory: Arc<Mutex<Memory>>,
    _runtime: tokio::runtime::Runtime,
}

pub fn signed(claims: &Value, key: usize, named_key: usize) -> String {
    let kid = Key::from_der(&KEYS[named_key]).unwrap().published().keys.remove(0).common.key_id;
    let header = Header { kid, ..Header::new(Algorithm::RS256) };
    jsonwebtoken::encode(&header, claims, &EncodingKey::from_rsa_der(&KEYS[key])).unwrap()
}

impl Mock {
    pub fn start() -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, memory) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        runtime.spawn(
            axum::serve(listener, Router::new().fallback(answer).with_state(Arc::clone(&memory)))
                .into_future(),
        );
        Self { address, memory, _runtime: runtime }
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap()
    }

    pub fn answer(&self, target: &str, answer: Canned) {
        self.memory().answers.insert(target.into(), answer);
    }

    /// Adds what every token has, unless the claims have it.
    pub fn completed(&self, claims: &Value, nonce: &str) -> Value {
        let now = get_current_timestamp();
        let mut all =
            json!({ "iss": self.address, "aud": CLIENT, "iat": now, "exp": now + 600, "nonce": nonce });
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        all.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        all
    }

    pub fn sign(&self, claims: &Value) -> String {
        let key = self.memory().key;
        signed(claims, key, key)
    }
}

pub fn form_field(body: &str, name: &str) -> Option<String> {
    url::form_urlencoded::parse(body.as_bytes()).find(|(own, _)| own == name).map(|(_, value)| value.into())
}

async fn answer(
    State(memory): State<Arc<Mutex<Memory>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let (mut memory, address) =
        (memory.lock().unwrap(), format!("http://{}", headers["host"].to_str().unwrap()));
    memory.seen.push(Seen { target: uri.to_string(), headers, body: body.clone(), at: Instant::now() });
    let is_score = uri.path().ends_with("/scores");
    let canned = memory.answers.get(&uri.to_string()).cloned();
    if let Some(it) = canned.or_else(|| is_score.then(|| memory.faults.pop_front())?) {
        return (StatusCode::from_u16(it.status).unwrap(), AppendHeaders(it.headers), it.body)
            .into_response();
    }
    Json(match uri.path() {
        "/.well-known/openid-configuration" => json!({
            "issuer": address, "authorization_endpoint": format!("{address}/authorize"),
            "token_endpoint": format!("{address}/token"), "jwks_uri": format!("{address}/jwks"),
            "userinfo_endpoint": format!("{address}/user"),
            "response_types_supported": ["code"], "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256", "HS256", "none"],
        }),
        "/jwks" => json!(Key::from_der(&KEYS[memory.key]).unwrap().published()),
        "/token" => {
            let code = form_field(&body, "code");
            let token = code.clone().unwrap_or_else(|| "access".into());
            json!({ "access_token": token, "token_type": "Bearer", "expires_in": 3600, "id_token": code })
        }
        "/user" => {
            let token = &memory.seen.last().unwrap().headers["authorization"].as_bytes()["Bearer ".len()..];
            jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap()
        }
        "/columns" if method == Method::POST => json!({ "id": format!("{address}/columns/added") }),
        "/columns" => json!([]),
        _ if is_score => {
            return take_score(&mut memory, serde_json::from_str(&body).unwrap()).into_response();
        }
        _ => return StatusCode::NOT_FOUND.into_response(),
    })
    .into_response()
}

/// As Moodle does, it compares times in whole seconds.
fn take_score(memory: &mut Memory, score: Value) -> StatusCode {
    let second =
        |it: &Value| it["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
    if memory.scores.iter().any(|old| old["userId"] == score["userId"] && second(old) >= second(&score)) {
        return StatusCode::CONFLICT;
    }
    memory.scores.push(score);
    StatusCode::OK
}
