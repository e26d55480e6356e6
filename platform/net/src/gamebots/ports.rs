//! The bot port and the viewer port: binding them, and the network thread that accepts and serves their clients.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;
use socket2::{Domain, Socket, Type};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::{LocalSet, spawn_local};

use super::connection::Connection;
use super::session::{self, ClientKind};
use super::wire::Lines;
use super::wire_log::WireLog;

const BOT_PORT: PortOption = PortOption { flag: "--bot-port", default: 3000 };
const VIEWER_PORT: PortOption = PortOption { flag: "--viz-port", default: 3001 };
const MAX_BOT_CONNECTIONS: usize = 768;
const MAX_VIEWERS: usize = 32;
/// The limit for one port, counting sockets that are closing. More would take the file handles that the records need.
const MAX_SOCKETS: usize = 2 * MAX_BOT_CONNECTIONS;
/// How often to check for Ctrl-C, and to retry when a socket cannot be accepted.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const SEND_BUFFER_BYTES: usize = 128 << 10;

/// A port's flag on the command line, and its number without the flag.
struct PortOption {
    flag: &'static str,
    default: u16,
}

/// The two Gamebots ports, bound but not yet served.
pub struct Listeners {
    bot_socket: TcpListener,
    viewer_socket: TcpListener,
    /// The address to which bots connect.
    pub bots: SocketAddr,
    /// The address to which viewers connect.
    pub viewers: SocketAddr,
}

/// The connections of one port, oldest first.
#[derive(Clone, Default)]
pub(super) struct ConnectionList(Arc<Mutex<Vec<Arc<Connection>>>>);

/// The two Gamebots ports, while they are being served.
pub(crate) struct Ports {
    pub(super) bots: ConnectionList,
    pub(super) viewers: ConnectionList,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

/// Accepts the clients of one port.
struct Acceptor {
    listener: tokio::net::TcpListener,
    kind: ClientKind,
    connections: ConnectionList,
    greeting: Arc<Lines>,
    log_folder: Option<PathBuf>,
}

impl Listeners {
    /// Binds both ports on `host`. A port that is not given is the usual one, or any free one if that is in use.
    pub fn bind(host: IpAddr, bot_port: Option<u16>, viewer_port: Option<u16>) -> Result<Self, Problem> {
        // A port that the user has named is bound first, in case it is the other's default.
        let mut named_viewer_port = None;
        if viewer_port.is_some() {
            named_viewer_port = Some(VIEWER_PORT.bind(host, viewer_port)?);
        }
        let (bot_socket, bots) = BOT_PORT.bind(host, bot_port)?;
        let (viewer_socket, viewers) = match named_viewer_port {
            Some(bound) => bound,
            None => VIEWER_PORT.bind(host, None)?,
        };
        if !host.is_loopback() {
            tracing::warn!(
                "the Gamebots protocol has no authentication or encryption: \
                 anybody who can reach {bots} can play, and {viewers} shows all that is in the world"
            );
        }
        Ok(Self { bot_socket, viewer_socket, bots, viewers })
    }

    /// Starts the network thread. `log_folder` is where to write the bots' wire logs, if any are wanted.
    pub(super) fn serve(
        self,
        greeting: Lines,
        log_folder: Option<PathBuf>,
        is_interrupted: fn() -> bool,
    ) -> Result<Ports, Error> {
        self.start_thread(Arc::new(greeting), log_folder, is_interrupted).map_err(|error| {
            Error::stopped(
                format!("the Gamebots ports could not start: {error}"),
                "close some other programs, and try again",
            )
        })
    }

    fn start_thread(
        self,
        greeting: Arc<Lines>,
        log_folder: Option<PathBuf>,
        is_interrupted: fn() -> bool,
    ) -> io::Result<Ports> {
        raise_open_file_limit();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let runtime_guard = runtime.enter();
        let bot_acceptor = Acceptor::new(self.bot_socket, ClientKind::Bot, greeting.clone(), log_folder)?;
        let viewer_acceptor = Acceptor::new(self.viewer_socket, ClientKind::Viewer, greeting, None)?;
        drop(runtime_guard);

        let bots = bot_acceptor.connections.clone();
        let viewers = viewer_acceptor.connections.clone();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            let connection_lists = [bot_acceptor.connections.clone(), viewer_acceptor.connections.clone()];
            let sessions = LocalSet::new();
            sessions.block_on(&runtime, async {
                tokio::select! {
                    () = bot_acceptor.run() => {}
                    () = viewer_acceptor.run() => {}
                    () = wait_until(is_interrupted) => {}
                    _ = stopped => {}
                }
            });
            for connection in connection_lists.iter().flat_map(ConnectionList::open) {
                connection.finish();
            }
            runtime.block_on(async {
                let _ = tokio::time::timeout(2 * session::LINGER, sessions).await;
            });
        });
        Ok(Ports { bots, viewers, stop, thread })
    }
}

async fn wait_until(condition: fn() -> bool) {
    while !condition() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

impl PortOption {
    /// Other programs often use the default ports, and most runs have no bots. A default port that is in use is
    /// therefore replaced by a free one, with a warning.
    fn bind(&self, host: IpAddr, named_port: Option<u16>) -> Result<(TcpListener, SocketAddr), Problem> {
        let flag = self.flag;
        let port = named_port.unwrap_or(self.default);
        let address = SocketAddr::new(host, port);
        match listen(address) {
            Ok(bound) => Ok(bound),
            Err(error) if error.kind() != ErrorKind::AddrInUse => Err(Problem::new(format!(
                "cannot listen on {address}: {error}"
            ))
            .help(format!("give --bot-host an address of this machine, and {flag} a number from 1024"))),
            Err(_) if named_port.is_some() => Err(Problem::new(format!("port {port} is in use"))
                .help(format!("choose another with {flag}, or {flag} 0 for any that is free"))),
            Err(_) => {
                let (socket, address) = self.bind(host, Some(0))?;
                tracing::warn!("port {port} is in use, so {flag} is {}", address.port());
                Ok((socket, address))
            }
        }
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
    let address = listener.local_addr()?;
    Ok((listener, address))
}

/// Some systems start a process with room for only 256 sockets and files.
fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        const WANTED_OPEN_FILES: u64 = 8192;
        // `None` means that there is no limit.
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.unwrap_or(u64::MAX).min(WANTED_OPEN_FILES);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|now| now.max(wanted)), maximum });
    }
}

impl Acceptor {
    fn new(
        socket: TcpListener,
        kind: ClientKind,
        greeting: Arc<Lines>,
        log_folder: Option<PathBuf>,
    ) -> io::Result<Self> {
        let listener = tokio::net::TcpListener::from_std(socket)?;
        Ok(Self { listener, kind, connections: ConnectionList::default(), greeting, log_folder })
    }

    /// Accepts clients for ever, and spawns a session for each. Dropping the future closes the port.
    async fn run(self) {
        let socket_permits = Arc::new(Semaphore::new(MAX_SOCKETS));
        loop {
            let Ok((socket, _)) = self.listener.accept().await else {
                // Most likely there are no more file handles, until somebody leaves.
                tokio::time::sleep(POLL_INTERVAL).await;
                continue;
            };
            let Ok(permit) = socket_permits.clone().try_acquire_owned() else { continue };
            let _ = socket.set_nodelay(true);
            let connection = Arc::new(Connection::new(&self.greeting, self.log_folder.is_some()));
            self.make_room_for(&connection);
            self.connections.push(connection.clone());
            let kind = self.kind;
            let log = WireLog::new(self.log_folder.clone());
            spawn_local(async move {
                session::serve(socket, kind, &connection, log).await;
                drop(permit);
            });
        }
    }

    /// Disconnects one client if the port is full. That is the newcomer, unless the bot port has a client that has
    /// sent no `INIT`, so that idle sockets cannot keep a bot out.
    fn make_room_for(&self, newcomer: &Arc<Connection>) {
        let open = self.connections.open();
        let rejected = match self.kind {
            ClientKind::Bot if open.len() >= MAX_BOT_CONNECTIONS => {
                open.iter().find(|other| !other.has_sent_init()).unwrap_or(newcomer)
            }
            ClientKind::Viewer if open.len() >= MAX_VIEWERS => newcomer,
            _ => return,
        };
        rejected.disconnect("there are too many connections");
    }
}

impl ConnectionList {
    fn push(&self, connection: Arc<Connection>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
    }

    /// The connections that are still open. The rest are forgotten.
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
