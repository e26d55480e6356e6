//! The three kinds of WebSocket: one that sees all, the audience's, and a player's.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use actix_ws::{Message, MessageStream, Session};
use bytestring::ByteString;
use greenroom_agents::person::Seat;
use greenroom_world::Side;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::hub::{Hub, Request, Source};

/// A connection that takes nothing for this long is given up. A page reconnects by itself.
pub(super) const STALLED_AFTER: Duration = Duration::from_secs(20);
/// A page sends its controls at least every second, so this is a player who has gone.
const SILENT_AFTER: Duration = Duration::from_secs(90);

/// The connection has closed or stalled.
struct Gone;

async fn send(session: &mut Session, text: impl Into<ByteString>) -> Result<(), Gone> {
    timeout(STALLED_AFTER, session.text(text)).await.map_err(|_| Gone)?.map_err(|_| Gone)
}

/// The next message that is a `T`. Any other is passed over.
async fn hear<T: DeserializeOwned>(stream: &mut MessageStream, session: &mut Session) -> Result<T, Gone> {
    loop {
        match stream.recv().await.ok_or(Gone)?.map_err(|_| Gone)? {
            Message::Text(text) => match serde_json::from_str(&text) {
                Ok(message) => return Ok(message),
                Err(_) => tokio::task::yield_now().await,
            },
            Message::Ping(bytes) => {
                timeout(STALLED_AFTER, session.pong(&bytes)).await.map_err(|_| Gone)?.map_err(|_| Gone)?
            }
            Message::Close(_) => return Err(Gone),
            _ => tokio::task::yield_now().await,
        }
    }
}

pub(super) async fn spectate(
    hub: Arc<Hub>,
    is_public: bool,
    mut session: Session,
    mut stream: MessageStream,
) {
    let mut answers = session.clone();
    let tell = async {
        let (mut latest, mut next) = (hub.latest.subscribe(), 0);
        send(&mut session, hub.greeting(is_public)).await?;
        loop {
            let now = latest.borrow_and_update().clone();
            while let Some(news) = hub.news(is_public, &mut next) {
                send(&mut session, news).await?;
            }
            if let Some(text) =
                Some(if is_public { now.board } else { now.stretch }).filter(|text| !text.is_empty())
            {
                send(&mut session, text).await?;
            }
            if now.is_over {
                return Ok(());
            }
            if is_public {
                sleep(Duration::from_millis(400)).await;
            }
            latest.changed().await.map_err(|_| Gone)?;
        }
    };
    let listen = async {
        loop {
            let control = hear(&mut stream, &mut answers).await?;
            if let (Source::Live { requests, .. }, false) = (&hub.source, is_public) {
                let _ = requests.try_send(Request::Control(control));
            }
            tokio::task::yield_now().await;
        }
    };
    let _: Result<(), Gone> = tokio::select! { ended = tell => ended, ended = listen => ended };
    let _ = timeout(STALLED_AFTER, session.close(None)).await;
}

#[derive(Deserialize)]
struct Joining {
    name: String,
    side: Side,
}

/// It is sent the map and the rules, and then nothing but its own body's percepts.
pub(super) async fn play(hub: Arc<Hub>, mut session: Session, mut stream: MessageStream) {
    if let Source::Live { stage, requests } = &hub.source {
        let mut latest = hub.latest.subscribe();
        tokio::select! {
            _ = take_seat(stage, requests, &mut session, &mut stream) => {}
            _ = async { latest.wait_for(|latest| latest.is_over).await.is_ok() } => {}
        }
    }
    if hub.latest.borrow().is_over {
        let _ = send(&mut session, json!({ "over": true }).to_string()).await;
    }
    let _ = timeout(STALLED_AFTER, session.close(None)).await;
}

async fn take_seat(
    stage: &Value,
    requests: &SyncSender<Request>,
    session: &mut Session,
    stream: &mut MessageStream,
) -> Result<(), Gone> {
    send(session, json!({ "header": stage }).to_string()).await?;
    let seat = Arc::new(Seat::default());
    let agent = loop {
        let (Joining { name, side }, (answer, answered)) = (hear(stream, session).await?, oneshot::channel());
        let _ = requests.try_send(Request::Join { name, side, seat: seat.clone(), answer });
        match answered
            .await
            .unwrap_or_else(|_| Err("The match is too busy to take anybody in; try again.".into()))
        {
            Ok(agent) => break agent,
            Err(why) => send(session, json!({ "refused": why }).to_string()).await?,
        }
    };
    let (mut views, mut answers) = (seat.watch(), session.clone());
    let tell = async {
        send(session, json!({ "joined": agent }).to_string()).await?;
        loop {
            views.changed().await.map_err(|_| Gone)?;
            let view = json!(*views.borrow_and_update()).to_string();
            send(session, view).await?;
        }
    };
    let listen = async {
        loop {
            seat.press(timeout(SILENT_AFTER, hear(stream, &mut answers)).await.map_err(|_| Gone)??);
            tokio::task::yield_now().await;
        }
    };
    let ended = tokio::select! { ended = tell => ended, ended = listen => ended };
    while let Err(TrySendError::Full(_)) = requests.try_send(Request::Leave(agent)) {
        sleep(Duration::from_millis(50)).await;
    }
    ended
}
