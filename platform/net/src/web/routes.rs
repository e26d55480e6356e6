//! The web server's one request handler: what is served at each path, and with which headers.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use actix_web::body::MessageBody;
use actix_web::http::header::{self, HeaderValue};
use actix_web::web::Bytes;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, rt, web};
use actix_ws::{MessageStream, Session};
use greenroom_config::files;
use greenroom_engine::replay::{self, Replay};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::access::{self, Permission, Tokens};
use super::hub::{Hub, Source, Spectator};
use super::{assets, export, sockets};

/// A page's longest message is a line of chat.
const MAX_MESSAGE_BYTES: usize = 4096;
/// The rest of the connections are kept for those with a token.
const MAX_AUDIENCE: usize = 700;
/// Nothing is fetched from elsewhere, no text can run as a script, and no other site can frame a page.
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; \
    img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
/// A report has its style inside it. It may come from anybody's folder, so it may run no script.
const REPORT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox";
const REPORT_FILE: &str = "report.html";

/// What every request handler shares.
pub(super) struct Site {
    hub: Arc<Hub>,
    tokens: Option<Tokens>,
    /// Each of the audience's sockets holds one permit.
    audience_permits: Arc<Semaphore>,
}

impl Site {
    pub(super) fn new(hub: Arc<Hub>, tokens: Option<Tokens>) -> Self {
        Self { hub, tokens, audience_permits: Arc::new(Semaphore::new(MAX_AUDIENCE)) }
    }
}

pub(super) async fn handle(
    request: HttpRequest,
    body: web::Payload,
    site: web::Data<Site>,
) -> actix_web::Result<HttpResponse> {
    let path = request.path();
    if let Err(reason) = access::check(&request, permission_for(path), site.tokens.as_ref()) {
        return Ok(respond(HttpResponse::Forbidden(), "text/plain", reason));
    }
    let hub = site.hub.clone();
    match (path, &site.hub.source) {
        ("/audience/socket", _) => {
            let Ok(permit) = site.audience_permits.clone().try_acquire_owned() else {
                return Ok(respond(
                    HttpResponse::ServiceUnavailable(),
                    "text/plain",
                    "The audience is full.",
                ));
            };
            open_socket(&request, body, |session, stream| async move {
                sockets::spectate(hub, Spectator::Audience, session, stream).await;
                drop(permit);
            })
        }
        ("/watch/socket", Source::Live { .. }) => open_socket(&request, body, |session, stream| {
            sockets::spectate(hub, Spectator::Watcher, session, stream)
        }),
        ("/play/socket", Source::Live { .. }) => {
            open_socket(&request, body, |session, stream| sockets::play(hub, session, stream))
        }
        // A page asks this first, since a refused WebSocket does not say why.
        ("/watch/access" | "/play/access", _) => {
            Ok(respond(HttpResponse::Ok(), "application/json", describe(&site).to_string()))
        }
        // Reading and packing take a while, and all connections share one thread.
        ("/replay", _) => Ok(match web::block(move || replay_text(&hub)).await? {
            Some(text) => respond(HttpResponse::Ok(), "application/jsonl", text),
            None => not_found(),
        }),
        ("/export", _) => Ok(match web::block(move || replay_text(&hub).map(|text| export(&text))).await? {
            Some(page) => respond(HttpResponse::Ok(), "application/octet-stream", page?),
            None => not_found(),
        }),
        ("/report", _) => Ok(serve_report(&hub)),
        ("/", _) => Ok(serve_file("watch.html")),
        ("/play", _) => Ok(serve_file("play.html")),
        ("/audience", _) => Ok(serve_file("audience.html")),
        _ => Ok(serve_file(path.trim_start_matches('/'))),
    }
}

/// What the server has for a page that it lets in.
fn describe(Site { hub, tokens, .. }: &Site) -> Value {
    let is_replay = matches!(hub.source, Source::Replay(_));
    json!({
        "live": !is_replay,
        "over": hub.latest.borrow().is_over,
        "stays": hub.stays.load(Ordering::Relaxed),
        "replay": is_replay || file_of_run(hub, replay::FILE).is_some(),
        "report": file_of_run(hub, REPORT_FILE).is_some(),
        "play_token": tokens.as_ref().map(|tokens| &tokens.play),
    })
}

fn file_of_run(hub: &Hub, name: &str) -> Option<PathBuf> {
    Some(hub.folder.as_ref()?.join(name)).filter(|file| file.is_file())
}

/// The replay. That of a live run is read as far as it has been written.
fn replay_text(hub: &Hub) -> Option<Bytes> {
    match &hub.source {
        Source::Replay(text) => Some(text.clone()),
        Source::Live { .. } => Some(Replay::read(hub.folder.as_ref()?).ok()?.text.into()),
    }
}

fn serve_report(hub: &Hub) -> HttpResponse {
    let Some(page) = file_of_run(hub, REPORT_FILE).and_then(|file| files::read_bytes(&file).ok()) else {
        return not_found();
    };
    let mut response = respond(HttpResponse::Ok(), "text/html", page);
    response
        .headers_mut()
        .insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(REPORT_SECURITY_POLICY));
    response
}

fn not_found() -> HttpResponse {
    respond(HttpResponse::NotFound(), "text/plain", "There is nothing here.")
}

fn permission_for(path: &str) -> Permission {
    match path {
        "/watch/socket" | "/watch/access" | "/replay" | "/export" | "/report" => Permission::Watch,
        "/play/socket" | "/play/access" => Permission::Play,
        _ => Permission::Public,
    }
}

/// Upgrades a request to a WebSocket, and spawns a task that serves it.
fn open_socket<F: Future<Output = ()> + 'static>(
    request: &HttpRequest,
    body: web::Payload,
    serve: impl FnOnce(Session, MessageStream) -> F,
) -> actix_web::Result<HttpResponse> {
    let (response, session, stream) = actix_ws::handle(request, body)?;
    rt::spawn(serve(session, stream.max_frame_size(MAX_MESSAGE_BYTES)));
    Ok(response)
}

fn serve_file(name: &str) -> HttpResponse {
    let Some(text) = assets::text(name) else { return not_found() };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        _ => "text/javascript",
    };
    respond(HttpResponse::Ok(), media_type, text)
}

fn respond(
    mut status: HttpResponseBuilder,
    media_type: &str,
    body: impl MessageBody + 'static,
) -> HttpResponse {
    status
        .content_type(format!("{media_type}; charset=utf-8"))
        .insert_header(("Content-Security-Policy", CONTENT_SECURITY_POLICY))
        .insert_header(("X-Content-Type-Options", "nosniff"))
        .insert_header(("Referrer-Policy", "no-referrer"))
        .insert_header(("Cache-Control", "no-store"))
        .body(body)
}
