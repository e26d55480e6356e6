//! The web server, on which a run is watched, played in or replayed. `docs/viewer.md` describes its pages.
//!
//! It has a thread of its own. `live` plays the run, with people in `seats`, and its `feed` publishes to the `hub`.
//! `routes` serves the pages, under the rules of `access`; and `sockets` feeds each page from the hub.

mod access;
mod assets;
mod audience;
mod export;
mod feed;
mod hub;
mod live;
mod routes;
mod seats;
mod sockets;

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub use access::Tokens;
use actix_web::dev::ServerHandle;
use actix_web::{App, HttpServer, rt, web};
pub use export::export;
use greenroom_config::Error;
use greenroom_engine::replay::Replay;
use greenroom_world::Problem;
pub use live::{Live, Pace, SPEEDS};

use self::hub::{Hub, Spectator};
use self::routes::Site;

const MAX_CONNECTIONS: usize = 900;
const SEND_BUFFER_BYTES: usize = 128 << 10;
/// How long a server that is stopping waits for its pages to be told that the run is over.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
const SHUTDOWN_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The web server's port, bound but not yet served.
pub struct Listener {
    socket: TcpListener,
    /// The address that was bound, with the real port if 0 was asked for.
    pub address: SocketAddr,
    /// What the links must carry. `None` on the loopback address.
    pub tokens: Option<Tokens>,
}

/// A web server that is running.
pub struct Server {
    hub: Arc<Hub>,
    handle: ServerHandle,
    thread: JoinHandle<()>,
}

impl Listener {
    /// Binds a port, or says how to choose another.
    pub fn bind(wanted: SocketAddr) -> Result<Self, Problem> {
        let to_problem = |error: io::Error| match error.kind() {
            ErrorKind::AddrInUse => Problem::new(format!("port {} is in use", wanted.port()))
                .help("choose another with --port, or --port 0 for any that is free"),
            _ => Problem::new(format!("cannot listen on {wanted}: {error}"))
                .help("give --host an address of this machine, and --port a number from 1024"),
        };
        let socket = TcpListener::bind(wanted).map_err(to_problem)?;
        // Connections inherit these options. A page that stops reading soon fills the small buffer, and the
        // operating system then closes its connection after the timeout.
        let options = socket2::SockRef::from(&socket);
        options.set_send_buffer_size(SEND_BUFFER_BYTES).map_err(to_problem)?;
        #[cfg(target_os = "linux")]
        options.set_tcp_user_timeout(Some(sockets::SEND_TIMEOUT)).map_err(to_problem)?;
        let address = socket.local_addr().map_err(to_problem)?;
        Ok(Self { socket, address, tokens: Tokens::for_address(address)? })
    }

    /// Starts to serve a replay.
    pub fn replay(self, replay: Replay) -> Result<Server, Error> {
        self.serve(Arc::new(Hub::of_replay(replay)))
    }

    fn serve(self, hub: Arc<Hub>) -> Result<Server, Error> {
        let site = web::Data::new(Site::new(hub.clone(), self.tokens));
        let (started, start_result) = mpsc::channel();
        let thread =
            thread::spawn(move || rt::System::new().block_on(run_server(self.socket, site, started)));
        let failed = |reason: String| {
            Error::stopped(format!("the web server could not start: {reason}"), "try another --port")
        };
        match start_result.recv() {
            Ok(Ok(handle)) => Ok(Server { hub, handle, thread }),
            Ok(Err(error)) => Err(failed(error.to_string())),
            Err(error) => Err(failed(error.to_string())),
        }
    }
}

/// Serves until it is stopped through the handle that it sends to `started`.
async fn run_server(
    socket: TcpListener,
    site: web::Data<Site>,
    started: mpsc::Sender<io::Result<ServerHandle>>,
) {
    let app = move || App::new().app_data(site.clone()).default_service(web::get().to(routes::handle));
    match HttpServer::new(app).workers(1).max_connections(MAX_CONNECTIONS).disable_signals().listen(socket) {
        Ok(server) => {
            let server = server.run();
            let _ = started.send(Ok(server.handle()));
            let _ = server.await;
        }
        Err(error) => {
            let _ = started.send(Err(error));
        }
    }
}

impl Server {
    /// Gives the pages a moment to get their last messages, and then stops.
    pub fn stop(self) {
        let deadline = Instant::now() + SHUTDOWN_GRACE;
        let mut has_connections = true;
        // This sleeps once more after the last connection has ended, so that its socket's buffer is written out.
        while has_connections && Instant::now() < deadline {
            has_connections = self.hub.latest.receiver_count() > 0;
            thread::sleep(SHUTDOWN_POLL_INTERVAL);
        }
        // `stop` sends its command at once. Joining the thread takes the place of awaiting its future.
        drop(self.handle.stop(false));
        let _ = self.thread.join();
    }
}

/// The first message that the audience of a replay gets. This is public for the fuzzer.
pub fn greet_audience(replay: Replay) -> String {
    Hub::of_replay(replay).greeting(Spectator::Audience)
}
