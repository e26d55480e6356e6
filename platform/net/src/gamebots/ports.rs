//! The two listening sockets, and the thread that serves their clients.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;
use socket2::{Domain, Socket, Type};
use tokio::sync::oneshot;
use tokio::task::{LocalSet, spawn_local};

use super::connection::Connection;
use super::session;
use super::session::Client;
use super::wire::Lines;
use super::wire_log::WireLog;

const BOT_PORT: u16 = 3000;
const VIEWER_PORT: u16 = 3001;
const MAX_BOT_CONNECTIONS: usize = 768;
const MAX_VIEWERS: usize = 32;
/// With those that are closing. More would take the file handles that the records need.
const MAX_SOCKETS: usize = 2 * MAX_BOT_CONNECTIONS;
const PAUSE: Duration = Duration::from_millis(100);
const SEND_BUFFER_BYTES: usize = 128 << 10;

/// Ports that are ours, with nothing served on them yet.
pub struct Listeners {
    sockets: [TcpListener; 2],
    pub bots: SocketAddr,
    pub viewers: SocketAddr,
}

/// The connections of one port, oldest first.
#[derive(Clone, Default)]
pub(super) struct Lobby(Arc<Mutex<Vec<Arc<Connection>>>>);

pub(crate) struct Ports {
    pub(super) bots: Lobby,
    pub(super) viewers: Lobby,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

struct Door {
    client: Client,
    lobby: Lobby,
    greeting: Rc<Lines>,
    logs: Option<PathBuf>,
}

impl Listeners {
    pub fn bind(host: IpAddr, bots: Option<u16>, viewers: Option<u16>) -> Result<Self, Problem> {
        // A port that the user has named goes first, in case it is the other's usual one.
        let early = viewers.map(|_| claim(host, viewers, VIEWER_PORT, "--viz-port")).transpose()?;
        let (bot_socket, bots) = claim(host, bots, BOT_PORT, "--bot-port")?;
        let (viewer_socket, viewers) =
            early.map_or_else(|| claim(host, None, VIEWER_PORT, "--viz-port"), Ok)?;
        if !host.is_loopback() {
            tracing::warn!(
                "the Gamebots protocol has no authentication or encryption: anybody who can reach {bots} can play, and {viewers} shows all that is in the world"
            );
        }
        Ok(Self { sockets: [bot_socket, viewer_socket], bots, viewers })
    }

    /// `logs` is the folder for wire logs, if any are wanted.
    pub(super) fn serve(
        self,
        greeting: Lines,
        logs: Option<PathBuf>,
        is_interrupted: fn() -> bool,
    ) -> Result<Ports, Error> {
        let failed = |error: io::Error| {
            Error::stopped(
                format!("the Gamebots ports could not start: {error}"),
                "close some other programs, and try again",
            )
        };
        allow_many_files();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let [bot_socket, viewer_socket] = self.sockets.map(|socket| {
            let _within = runtime.enter();
            tokio::net::TcpListener::from_std(socket).map_err(failed)
        });
        let (bots, viewers, (stop, stopped)) = (Lobby::default(), Lobby::default(), oneshot::channel());
        let doors = [
            (bot_socket?, Client::Bot, bots.clone(), logs),
            (viewer_socket?, Client::Viewer, viewers.clone(), None),
        ];
        let thread = thread::spawn(move || {
            let (sessions, greeting) = (LocalSet::new(), Rc::new(greeting));
            let [bots, viewers] = doors.map(|(socket, client, lobby, logs)| {
                (Door { client, lobby, greeting: greeting.clone(), logs }, socket)
            });
            let interrupted = async {
                while !is_interrupted() {
                    tokio::time::sleep(PAUSE).await;
                }
            };
            sessions.block_on(&runtime, async {
                tokio::select! {
                    () = bots.0.attend(bots.1) => {}
                    () = viewers.0.attend(viewers.1) => {}
                    () = interrupted => {}
                    _ = stopped => {}
                }
            });
            [bots.0, viewers.0]
                .iter()
                .flat_map(|door| door.lobby.open())
                .for_each(|connection| connection.finish());
            runtime.block_on(async { _ = tokio::time::timeout(2 * session::LINGER, sessions).await });
        });
        Ok(Ports { bots, viewers, stop, thread })
    }
}

/// Other programs often have the usual ports, and most runs have no bots, so those give way to any that is free.
fn claim(
    host: IpAddr,
    wanted: Option<u16>,
    usual: u16,
    flag: &str,
) -> Result<(TcpListener, SocketAddr), Problem> {
    let address = SocketAddr::new(host, wanted.unwrap_or(usual));
    match listen(address) {
        Err(error) if error.kind() == ErrorKind::AddrInUse && wanted.is_none() => {
            let (socket, address) = claim(host, Some(0), usual, flag)?;
            tracing::warn!("port {usual} is in use, so {flag} is {}", address.port());
            Ok((socket, address))
        }
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            Err(Problem::new(format!("port {} is in use", address.port()))
                .help(format!("choose another with {flag}, or {flag} 0 for any that is free")))
        }
        Err(error) => Err(Problem::new(format!("cannot listen on {address}: {error}"))
            .help(format!("give --bot-host an address of this machine, and {flag} a number from 1024"))),
        Ok(listening) => Ok(listening),
    }
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // On Windows this would let two servers share a port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(MAX_BOT_CONNECTIONS as i32)?;
    let listener = TcpListener::from(socket);
    listener.local_addr().map(|address| (listener, address))
}

/// Some systems start a process with room for only 256 sockets and files.
fn allow_many_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.unwrap_or(u64::MAX).min(8192);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|now| now.max(wanted)), maximum });
    }
}

impl Door {
    async fn attend(&self, listener: tokio::net::TcpListener) {
        let tickets = Rc::new(());
        loop {
            let Ok((socket, _)) = listener.accept().await else {
                // Most likely there are no more file handles, until somebody leaves.
                tokio::time::sleep(PAUSE).await;
                continue;
            };
            if Rc::strong_count(&tickets) > MAX_SOCKETS {
                continue;
            }
            let _ = socket.set_nodelay(true);
            let (connection, client) =
                (Arc::new(Connection::new(&self.greeting, self.logs.is_some())), self.client);
            let (log, ticket) = (WireLog::new(self.logs.clone()), tickets.clone());
            self.make_room_for(&connection);
            spawn_local(async move {
                session::serve(socket, client, &connection, log).await;
                drop(ticket);
            });
        }
    }

    /// Clients that never send `INIT` cannot keep a bot out.
    fn make_room_for(&self, newcomer: &Arc<Connection>) {
        let (open, is_bot) = (self.lobby.open(), self.client == Client::Bot);
        if open.len() >= if is_bot { MAX_BOT_CONNECTIONS } else { MAX_VIEWERS } {
            let idler = open.iter().find(|other| is_bot && !other.has_applied());
            idler.unwrap_or(newcomer).turn_away("there are too many connections");
        }
        self.lobby.0.lock().unwrap_or_else(PoisonError::into_inner).push(newcomer.clone());
    }
}

impl Lobby {
    pub(super) fn open(&self) -> Vec<Arc<Connection>> {
        let mut connections = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        connections.retain(|connection| !connection.is_closing());
        connections.clone()
    }
}

impl Ports {
    /// Sends `FIN` to every client, and gives them a moment to read it.
    pub(crate) fn stop(self) {
        let _ = self.stop.send(());
        let _ = self.thread.join();
    }
}
