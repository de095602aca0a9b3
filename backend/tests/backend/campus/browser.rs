//! A client that keeps cookies, and follows no redirect by itself.

use std::collections::{BTreeMap, HashMap};

use url::{Url, form_urlencoded};

use super::*;

pub struct Browser {
    server: Arc<Server>,
    pub cookies: BTreeMap<String, String>,
    pub ticket: String,
}

/// The query of the address to which a reply redirects.
pub fn redirected(reply: &Reply) -> HashMap<String, String> {
    assert!((300..400).contains(&reply.status()), "{}", reply.text());
    let url = Url::parse("http://localhost").unwrap().join(reply.header("location")).unwrap();
    url.query_pairs().into_owned().collect()
}

pub fn encoded(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The value of a page's hidden field.
pub fn field(page: &Reply, name: &str) -> String {
    let text = page.text();
    let (_, rest) = text.split_once(&format!("name=\"{name}\" value=\"")).unwrap_or_else(|| panic!("{text}"));
    rest.split('"').next().unwrap().into()
}

pub fn fetch(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    let settings = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    let agent: ureq::Agent = settings.build().into();
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    let reply = match body {
        "" => agent.run(request.body(()).unwrap()),
        text => agent.run(request.body(text).unwrap()),
    };
    Reply(reply.unwrap().map(|mut body| body.read_to_vec().unwrap()))
}

pub fn post_form(url: &str, fields: &[(&str, &str)]) -> Reply {
    let headers = [("content-type", "application/x-www-form-urlencoded"), ("sec-fetch-site", "cross-site")];
    fetch("POST", url, &headers, &encoded(fields))
}

impl Browser {
    pub fn new(server: &Arc<Server>) -> Self {
        Self { server: server.clone(), cookies: BTreeMap::new(), ticket: String::new() }
    }

    pub fn of(user: &User) -> Self {
        let mut browser = Self::new(&user.server);
        browser.cookies.insert("warpschool_session".into(), user.cookie.clone());
        browser
    }

    /// Whoever is signed in.
    pub fn user(&self) -> User {
        let mut user =
            User { cookie: self.cookies["warpschool_session"].clone(), ..User::visitor(&self.server) };
        user.account = user.get("/api/session").json::<Session>().account.unwrap();
        user
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.server.address)
    }

    fn send(&mut self, method: &str, path: &str, body: &str) -> Reply {
        let cookies = self.cookies.values().cloned().collect::<Vec<_>>().join("; ");
        let url = if path.starts_with('/') { self.url(path) } else { path.into() };
        let reply = fetch(method, &url, &[("cookie", &cookies), ("content-type", "application/json")], body);
        self.keep_cookies(&reply);
        reply
    }

    pub fn keep_cookies(&mut self, reply: &Reply) {
        for cookie in reply.0.headers().get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies.insert(pair.split('=').next().unwrap().into(), pair.into());
        }
    }

    pub fn get(&mut self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn choose(&mut self, choice: Option<ArrivalChoice>) -> Reply {
        self.send("POST", "/api/arrivals", &json!({ "ticket": self.ticket, "choice": choice }).to_string())
    }

    /// Does what the page `/arrival` does, unless the reply is a refusal.
    pub fn arrive(&mut self, reply: Reply) -> Reply {
        if reply.status() != 303 {
            return reply;
        }
        self.ticket = redirected(&reply)["ticket"].clone();
        self.choose(None)
    }

    /// What the platform is asked for.
    pub fn start_launch(&mut self, mock: &Mock) -> HashMap<String, String> {
        let login = [
            ("iss", &*mock.address),
            ("login_hint", "hint"),
            ("target_link_uri", "x"),
            ("client_id", CLIENT),
        ];
        redirected(&self.get(&format!("/lti/login?{}", encoded(&login))))
    }

    /// Another site's form, so no cookie goes with it.
    pub fn post_token(&self, token: &str, state: &str) -> Reply {
        post_form(&self.url("/lti/launch"), &[("id_token", token), ("state", state)])
    }

    /// `token` is given the nonce.
    pub fn launch_with(&mut self, mock: &Mock, token: &dyn Fn(&str) -> String) -> Reply {
        let asked = self.start_launch(mock);
        self.arrive(self.post_token(&token(&asked["nonce"]), &asked["state"]))
    }

    pub fn launch(&mut self, mock: &Mock, claims: Value) -> Reply {
        self.launch_with(mock, &|nonce| mock.sign(&mock.completed(&claims, nonce)))
    }

    /// The mock takes a code for the ID token that it is to give.
    pub fn sign_in_with(&mut self, next: &str, token: &dyn Fn(&str) -> String) -> Reply {
        let asked = redirected(&self.get(&format!("/oidc/login?{}", encoded(&[("next", next)]))));
        let back = encoded(&[("code", &token(&asked["nonce"])), ("state", &asked["state"])]);
        let reply = self.get(&format!("/oidc/callback?{back}"));
        self.arrive(reply)
    }

    pub fn sign_in(&mut self, mock: &Mock, claims: Value) -> Reply {
        self.sign_in_with("/courses", &|nonce| mock.sign(&mock.completed(&claims, nonce)))
    }
}
