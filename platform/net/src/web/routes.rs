//! The web server's one request handler: what is served at each path, and with which headers.

use std::sync::Arc;

use actix_web::body::MessageBody;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, rt, web};
use actix_ws::{MessageStream, Session};
use serde_json::json;
use tokio::sync::Semaphore;

use super::access::{self, Permission, Tokens};
use super::hub::{Hub, Source, Spectator};
use super::sockets;

/// A page's longest message is a line of chat.
const MAX_MESSAGE_BYTES: usize = 4096;
/// The rest of the connections are kept for those with a token.
const MAX_AUDIENCE: usize = 700;
/// Nothing is fetched from elsewhere, no text can run as a script, and no other site can frame a page.
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; \
    img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// Pairs each file's name with its text.
macro_rules! embedded {
    ($($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!("../../assets/web/", $name)))),+] };
}

/// The pages are plain JavaScript modules, so building Greenroom needs no Node and a page fetches nothing else.
const FILES: &[(&str, &str)] = &embedded![
    "watch.html",
    "play.html",
    "audience.html",
    "viewer.css",
    "watch.js",
    "play.js",
    "player-controls.js",
    "player-scene.js",
    "player-teams.js",
    "audience.js",
    "dom.js",
    "connection.js",
    "units.js",
    "objects.js",
    "sides.js",
    "store.js",
    "frames.js",
    "lists.js",
    "scoring.js",
    "playback.js",
    "terrain.js",
    "map-view.js",
    "map-painter.js",
    "world-view.js",
    "meshes.js",
    "renderer.js",
    "cameras.js",
    "agent-panel.js",
    "newsroom-panel.js",
    "mediator-panel.js",
    "messages-panel.js",
];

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
        ("/watch/access" | "/play/access", source) => {
            let is_live = matches!(source, Source::Live { .. });
            let play_token = site.tokens.as_ref().map(|tokens| &tokens.play);
            let answer = json!({ "live": is_live, "play_token": play_token });
            Ok(respond(HttpResponse::Ok(), "application/json", answer.to_string()))
        }
        ("/replay", Source::Replay(text)) => {
            Ok(respond(HttpResponse::Ok(), "application/jsonl", text.clone()))
        }
        ("/", _) => Ok(serve_file("watch.html")),
        ("/play", _) => Ok(serve_file("play.html")),
        ("/audience", _) => Ok(serve_file("audience.html")),
        _ => Ok(serve_file(path.trim_start_matches('/'))),
    }
}

fn permission_for(path: &str) -> Permission {
    match path {
        "/watch/socket" | "/watch/access" | "/replay" => Permission::Watch,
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
    let Some((_, text)) = FILES.iter().find(|(file_name, _)| *file_name == name) else {
        return respond(HttpResponse::NotFound(), "text/plain", "There is nothing here.");
    };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        _ => "text/javascript",
    };
    respond(HttpResponse::Ok(), media_type, *text)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_that_a_script_imports_is_served() {
        for (name, text) in FILES {
            let imports = text.lines().filter(|line| !line.contains("@import"));
            for module in imports.filter_map(|line| line.split_once(" from \"./")?.1.strip_suffix("\";")) {
                assert!(FILES.iter().any(|(served, _)| *served == module), "{name} imports {module}");
            }
        }
    }
}
