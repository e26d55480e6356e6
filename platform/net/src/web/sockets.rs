//! The WebSockets behind the three pages: a watcher's, the audience's and a player's. Every message is JSON.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use actix_ws::{Message, MessageStream, Session};
use bytestring::ByteString;
use greenroom_agents::person::Seat;
use greenroom_world::{AgentId, Side};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::yield_now;
use tokio::time::{sleep, timeout};

use super::hub::{Hub, Request, Source, Spectator};

/// A connection that reads nothing for this long is closed. A page reconnects by itself.
pub(super) const SEND_TIMEOUT: Duration = Duration::from_secs(20);
/// A page sends its controls at least every second, so a player who is silent for this long has gone.
const PLAYER_TIMEOUT: Duration = Duration::from_secs(90);
/// The least time between two updates for one of the audience, who may number hundreds.
const AUDIENCE_INTERVAL: Duration = Duration::from_millis(400);
/// How long to wait before a request that must get through is retried, when the run's queue is full.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// The connection has closed or timed out.
struct Disconnected;

/// A player's first message.
#[derive(Deserialize)]
struct JoinRequest {
    name: String,
    side: Side,
    /// The team roles in which the player may be invited.
    #[serde(default)]
    offers: Vec<String>,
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
        _ = send_updates(&hub, spectator, &mut session) => {}
        _ = receive_clock_controls(&hub, spectator, &mut stream, &mut pong_session) => {}
    }
    close(session).await;
}

async fn send_updates(hub: &Hub, spectator: Spectator, session: &mut Session) -> Result<(), Disconnected> {
    let mut updates = hub.latest.subscribe();
    let mut log_cursor = 0;
    send(session, hub.greeting(spectator)).await?;
    loop {
        let latest = updates.borrow_and_update().clone();
        while let Some(message) = hub.next_log_message(spectator, &mut log_cursor) {
            send(session, message).await?;
        }
        let message = match spectator {
            Spectator::Watcher => latest.stretch,
            Spectator::Audience => latest.board,
        };
        if !message.is_empty() {
            send(session, message).await?;
        }
        if latest.is_over {
            return Ok(());
        }
        if spectator == Spectator::Audience {
            sleep(AUDIENCE_INTERVAL).await;
        }
        updates.changed().await.map_err(|_| Disconnected)?;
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
    let seat = Arc::new(Seat::default());
    let agent = join(&seat, requests, session, stream).await?;
    let mut pong_session = session.clone();
    tokio::select! {
        _ = send_percepts(agent, &seat, session) => {}
        _ = receive_player_controls(&seat, stream, &mut pong_session) => {}
    }
    while let Err(TrySendError::Full(_)) = requests.try_send(Request::Leave(agent)) {
        sleep(RETRY_INTERVAL).await;
    }
    Ok(())
}

/// Passes the player's requests to join on to the run, until it accepts one.
async fn join(
    seat: &Arc<Seat>,
    requests: &SyncSender<Request>,
    session: &mut Session,
    stream: &mut MessageStream,
) -> Result<AgentId, Disconnected> {
    loop {
        let JoinRequest { name, side, offers } = receive(stream, session).await?;
        let (answer, answer_receiver) = oneshot::channel();
        // A full queue drops the request, and with it the sender of the answer.
        let _ = requests.try_send(Request::Join { name, side, offers, seat: seat.clone(), answer });
        let reason = match answer_receiver.await {
            Ok(Ok(agent)) => return Ok(agent),
            Ok(Err(reason)) => reason,
            Err(_) => "The match is too busy to take anybody in; try again.".to_owned(),
        };
        send(session, json!({ "refused": reason }).to_string()).await?;
    }
}

async fn send_percepts(agent: AgentId, seat: &Seat, session: &mut Session) -> Result<(), Disconnected> {
    let mut views = seat.watch();
    send(session, json!({ "joined": agent }).to_string()).await?;
    loop {
        views.changed().await.map_err(|_| Disconnected)?;
        let view = json!(*views.borrow_and_update()).to_string();
        send(session, view).await?;
    }
}

async fn receive_player_controls(
    seat: &Seat,
    stream: &mut MessageStream,
    session: &mut Session,
) -> Result<(), Disconnected> {
    loop {
        let controls =
            timeout(PLAYER_TIMEOUT, receive(stream, session)).await.map_err(|_| Disconnected)??;
        seat.press(controls);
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
