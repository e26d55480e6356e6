//! What is served at each path.

use std::sync::Arc;

use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, rt, web};
use serde_json::json;

use super::access::{Right, Tokens, refusal};
use super::hub::{Hub, Source};
use super::sockets;

/// A page's longest message is a line of chat.
const MAX_MESSAGE_BYTES: usize = 4096;
/// The rest of the connections are kept for those with a token.
const MAX_AUDIENCE: usize = 700;
/// Nothing is fetched from elsewhere, no text can run as a script, and no other site can frame a page.
const POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

macro_rules! embedded {
    ($($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!("../../assets/web/", $name)))),+] };
}

const FILES: &[(&str, &str)] = &embedded![
    "watch.html",
    "play.html",
    "audience.html",
    "viewer.css",
    "watch.js",
    "play.js",
    "audience.js",
    "dom.js",
    "link.js",
    "store.js",
    "scoring.js",
    "transport.js",
    "terrain.js",
    "map-view.js",
    "world-view.js",
    "renderer.js",
    "cameras.js",
    "agent-panel.js",
    "newsroom-panel.js",
    "mediator-panel.js",
    "messages-panel.js",
];

pub(super) struct Site {
    pub(super) hub: Arc<Hub>,
    pub(super) tokens: Option<Tokens>,
    /// Each of the audience's sockets holds a copy, which counts them.
    pub(super) audience: Arc<()>,
}

pub(super) async fn answer(
    request: HttpRequest,
    body: web::Payload,
    site: web::Data<Site>,
) -> actix_web::Result<HttpResponse> {
    let (path, hub) = (request.path(), site.hub.clone());
    let right = match path {
        "/watch/socket" | "/watch/access" | "/replay" => Right::Watch,
        "/play/socket" | "/play/access" => Right::Play,
        _ => Right::Public,
    };
    if let Some(why) = refusal(&request, right, site.tokens.as_ref()) {
        return Ok(typed(HttpResponse::Forbidden(), "text/plain").body(why));
    }
    let is_live = matches!(hub.source, Source::Live { .. });
    if path == "/audience/socket" || is_live && ["/watch/socket", "/play/socket"].contains(&path) {
        let seat = (right == Right::Public).then(|| site.audience.clone());
        if seat.as_ref().is_some_and(|seat| Arc::strong_count(seat) > MAX_AUDIENCE + 1) {
            return Ok(typed(HttpResponse::ServiceUnavailable(), "text/plain").body("The audience is full."));
        }
        let (response, session, stream) = actix_ws::handle(&request, body)?;
        let stream = stream.max_frame_size(MAX_MESSAGE_BYTES);
        match right {
            Right::Play => rt::spawn(sockets::play(hub, session, stream)),
            _ => rt::spawn(async move {
                sockets::spectate(hub, seat.is_some(), session, stream).await;
                drop(seat);
            }),
        };
        return Ok(response);
    }
    let name = match (path, &hub.source) {
        ("/watch/access" | "/play/access", _) => {
            return Ok(typed(HttpResponse::Ok(), "application/json").body(
                json!({ "live": is_live, "play_token": site.tokens.as_ref().map(|tokens| &tokens.play) })
                    .to_string(),
            ));
        }
        ("/replay", Source::Replay(text)) => {
            return Ok(typed(HttpResponse::Ok(), "application/jsonl").body(text.clone()));
        }
        ("/", _) => "watch.html",
        ("/play", _) => "play.html",
        ("/audience", _) => "audience.html",
        _ => path.trim_start_matches('/'),
    };
    let Some((name, text)) = FILES.iter().find(|(own, _)| *own == name) else {
        return Ok(typed(HttpResponse::NotFound(), "text/plain").body("There is nothing here."));
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        _ => "text/javascript",
    };
    Ok(typed(HttpResponse::Ok(), kind).body(*text))
}

fn typed(mut response: HttpResponseBuilder, kind: &str) -> HttpResponseBuilder {
    response.content_type(format!("{kind}; charset=utf-8"));
    let headers = [
        ("Content-Security-Policy", POLICY),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "no-referrer"),
        ("Cache-Control", "no-store"),
    ];
    headers.into_iter().for_each(|header| _ = response.insert_header(header));
    response
}
