//! The WebSockets behind the three pages: a watcher's, the audience's and a player's. Every message is JSON.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use actix_ws::{Message, MessageStream, Session};
use bytestring::ByteString;
use greenroom_agents::person::{Controls, Seat};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::yield_now;
use tokio::time::{sleep, timeout};

use super::hub::{Hub, Request, Source, Spectator, Topic};
use super::seats::{Admission, Application};

/// A connection that reads nothing for this long is closed. A page reconnects by itself.
pub(super) const SEND_TIMEOUT: Duration = Duration::from_secs(20);
/// A page sends its controls at least every second, so those of a player who is silent for this long are let go.
const CONTROLS_TIMEOUT: Duration = Duration::from_secs(3);
/// A browser may let a page in the background send only once a minute. A player who is silent for longer has gone.
const PLAYER_TIMEOUT: Duration = Duration::from_secs(90);
/// Every page is sent something this often, so that it can tell a quiet run from a dead connection.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// The least time between two updates for one of the audience, who may number hundreds.
const AUDIENCE_INTERVAL: Duration = Duration::from_millis(400);
/// How long to wait before a request that must get through is retried, when the run's queue is full.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// The connection has closed or timed out.
struct Disconnected;

/// What a player sends once they have joined.
#[derive(Deserialize)]
struct PlayerMessage {
    #[serde(default)]
    leave: bool,
    #[serde(flatten)]
    controls: Controls,
}

/// Serves a watcher or one of the audience, until the run or the connection ends.
pub(super) async fn spectate(
    hub: Arc<Hub>,
    spectator: Spectator,
    mut session: Session,
    mut stream: MessageStream,
) {
    let mut pong_session = session.clone();
    tokio::select! {
        _ = send_heartbeats(session.clone()) => {}
        _ = send_updates(&hub, spectator, &mut session) => {}
        _ = receive_clock_controls(&hub, spectator, &mut stream, &mut pong_session) => {}
    }
    close(session).await;
}

async fn send_updates(hub: &Hub, spectator: Spectator, session: &mut Session) -> Result<(), Disconnected> {
    let mut updates = hub.latest.subscribe();
    let mut log_cursor = 0;
    let mut mail_cursor = 0;
    let (log, is_watcher) = match spectator {
        Spectator::Watcher => (Topic::Log, true),
        Spectator::Audience => (Topic::Stories, false),
    };
    send(session, hub.greeting(spectator)).await?;
    loop {
        let latest = updates.borrow_and_update().clone();
        while let Some(message) = hub.next_message(log, &mut log_cursor) {
            send(session, message).await?;
        }
        while is_watcher && let Some(message) = hub.next_message(Topic::Mail, &mut mail_cursor) {
            send(session, message).await?;
            // A backlog of messages must not hold up the frames.
            if updates.has_changed().unwrap_or(true) {
                break;
            }
        }
        let message = if is_watcher { latest.frame } else { latest.board };
        if !message.is_empty() {
            send(session, message).await?;
        }
        if latest.is_over {
            return Ok(());
        }
        if !is_watcher {
            sleep(AUDIENCE_INTERVAL).await;
        }
        updates.changed().await.map_err(|_| Disconnected)?;
    }
}

async fn send_heartbeats(mut session: Session) -> Result<(), Disconnected> {
    loop {
        sleep(HEARTBEAT_INTERVAL).await;
        send(&mut session, "{}").await?;
    }
}

/// Passes a watcher's controls on to the run. The audience's are read and ignored.
async fn receive_clock_controls(
    hub: &Hub,
    spectator: Spectator,
    stream: &mut MessageStream,
    session: &mut Session,
) -> Result<(), Disconnected> {
    loop {
        let control = receive(stream, session).await?;
        if spectator == Spectator::Watcher
            && let Source::Live { requests, .. } = &hub.source
        {
            let _ = requests.try_send(Request::Control(control));
        }
        yield_now().await;
    }
}

/// Serves a player, who is sent the map and the rules, and then nothing but their own body's percepts.
pub(super) async fn play(hub: Arc<Hub>, mut session: Session, mut stream: MessageStream) {
    if let Source::Live { stage, requests } = &hub.source {
        let mut updates = hub.latest.subscribe();
        let run_ends = async {
            let _ = updates.wait_for(|latest| latest.is_over).await;
        };
        tokio::select! {
            _ = send_heartbeats(session.clone()) => {}
            _ = join_and_play(stage, requests, &mut session, &mut stream) => {}
            () = run_ends => {}
        }
    }
    if hub.latest.borrow().is_over {
        let _ = send(&mut session, json!({ "over": true }).to_string()).await;
    }
    close(session).await;
}

async fn join_and_play(
    stage: &Value,
    requests: &SyncSender<Request>,
    session: &mut Session,
    stream: &mut MessageStream,
) -> Result<(), Disconnected> {
    send(session, json!({ "header": stage }).to_string()).await?;
    let Admission { agent, side, seat, key, mut tenure } = join(requests, session, stream).await?;
    send(session, json!({ "joined": agent, "side": side, "key": key }).to_string()).await?;
    let mut pong_session = session.clone();
    let has_left = tokio::select! {
        _ = send_views(&seat, session) => false,
        left = receive_player_controls(&seat, stream, &mut pong_session) => left.is_ok(),
        _ = &mut tenure => return send(session, json!({ "replaced": true }).to_string()).await,
    };
    seat.release();
    while has_left && let Err(TrySendError::Full(_)) = requests.try_send(Request::Leave(agent)) {
        sleep(RETRY_INTERVAL).await;
    }
    Ok(())
}

/// Passes the player's requests to join on to the run, until it accepts one.
async fn join(
    requests: &SyncSender<Request>,
    session: &mut Session,
    stream: &mut MessageStream,
) -> Result<Admission, Disconnected> {
    loop {
        let request = receive(stream, session).await?;
        let (answer, answer_receiver) = oneshot::channel();
        // A full queue drops the request, and with it the sender of the answer.
        let _ = requests.try_send(Request::Join(Application { request, answer }));
        let reason = match answer_receiver.await {
            Ok(Ok(admission)) => return Ok(admission),
            Ok(Err(reason)) => reason,
            Err(_) => "the match is too busy to take anybody in; try again".to_owned(),
        };
        send(session, json!({ "refused": reason }).to_string()).await?;
    }
}

/// Sends the player each view, and first the last one, so that one who comes back to a paused run sees it.
async fn send_views(seat: &Seat, session: &mut Session) -> Result<(), Disconnected> {
    let mut views = seat.watch();
    loop {
        let view = views.borrow_and_update().as_ref().map(|view| json!(view).to_string());
        if let Some(view) = view {
            send(session, view).await?;
        }
        views.changed().await.map_err(|_| Disconnected)?;
    }
}

/// Passes on the player's controls until they say that they leave.
async fn receive_player_controls(
    seat: &Seat,
    stream: &mut MessageStream,
    session: &mut Session,
) -> Result<(), Disconnected> {
    loop {
        let message: PlayerMessage = match timeout(CONTROLS_TIMEOUT, receive(stream, session)).await {
            Ok(message) => message?,
            Err(_) => {
                seat.release();
                timeout(PLAYER_TIMEOUT, receive(stream, session)).await.map_err(|_| Disconnected)??
            }
        };
        if message.leave {
            return Ok(());
        }
        seat.press(message.controls);
        yield_now().await;
    }
}

async fn send(session: &mut Session, text: impl Into<ByteString>) -> Result<(), Disconnected> {
    with_send_timeout(session.text(text)).await
}

async fn close(session: Session) {
    let _ = with_send_timeout(session.close(None)).await;
}

async fn with_send_timeout<E>(sending: impl Future<Output = Result<(), E>>) -> Result<(), Disconnected> {
    match timeout(SEND_TIMEOUT, sending).await {
        Ok(Ok(())) => Ok(()),
        _ => Err(Disconnected),
    }
}

/// Waits for a message that parses as a `T`. It skips any other, and answers pings through `session`.
async fn receive<T: DeserializeOwned>(
    stream: &mut MessageStream,
    session: &mut Session,
) -> Result<T, Disconnected> {
    loop {
        match stream.recv().await {
            Some(Ok(Message::Text(text))) => {
                if let Ok(message) = serde_json::from_str(&text) {
                    return Ok(message);
                }
            }
            Some(Ok(Message::Ping(bytes))) => with_send_timeout(session.pong(&bytes)).await?,
            Some(Ok(Message::Close(_)) | Err(_)) | None => return Err(Disconnected),
            Some(Ok(_)) => {}
        }
        // All connections share one thread, so a flood on this one must not keep the others waiting.
        yield_now().await;
    }
}
