//! The web server: the viewer's pages, and the sockets that feed them. It runs on a thread of its own.

mod access;
mod hub;
mod live;
mod routes;
mod sockets;

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub use access::Tokens;
use actix_web::dev::ServerHandle;
use actix_web::{App, HttpServer, rt, web};
use greenroom_config::Error;
use greenroom_engine::replay::Replay;
use greenroom_world::Problem;
pub use live::{Live, Pace, SPEEDS};

use self::hub::Hub;
use self::routes::Site;

const MAX_CONNECTIONS: usize = 900;
const SEND_BUFFER_BYTES: usize = 128 << 10;
/// How long pages get to hear of the end.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// A port that is ours, with nothing served on it yet.
pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
    pub tokens: Option<Tokens>,
}

pub struct Server {
    hub: Arc<Hub>,
    handle: ServerHandle,
    thread: JoinHandle<()>,
}

impl Listener {
    pub fn bind(wanted: SocketAddr) -> Result<Self, Problem> {
        let refuse = |error: io::Error| match error.kind() {
            ErrorKind::AddrInUse => Problem::new(format!("port {} is in use", wanted.port()))
                .help("choose another with --port, or --port 0 for any that is free"),
            _ => Problem::new(format!("cannot listen on {wanted}: {error}"))
                .help("give --host an address of this machine, and --port a number from 1024"),
        };
        let socket = TcpListener::bind(wanted).map_err(refuse)?;
        // Connections inherit these. A page that stops reading then soon shows it, and the system cuts it off.
        let options = socket2::SockRef::from(&socket);
        options.set_send_buffer_size(SEND_BUFFER_BYTES).map_err(refuse)?;
        #[cfg(target_os = "linux")]
        options.set_tcp_user_timeout(Some(sockets::STALLED_AFTER)).map_err(refuse)?;
        let address = socket.local_addr().map_err(refuse)?;
        Ok(Self { socket, address, tokens: Tokens::for_address(address)? })
    }

    pub fn replay(self, replay: Replay) -> Result<Server, Error> {
        self.serve(Arc::new(Hub::of_replay(replay)))
    }

    fn serve(self, hub: Arc<Hub>) -> Result<Server, Error> {
        let (site, (started, start)) = (
            web::Data::new(Site { hub: hub.clone(), tokens: self.tokens, audience: Arc::default() }),
            mpsc::channel(),
        );
        let thread = thread::spawn(move || {
            rt::System::new().block_on(async move {
                let app =
                    move || App::new().app_data(site.clone()).default_service(web::get().to(routes::answer));
                let server = HttpServer::new(app)
                    .workers(1)
                    .max_connections(MAX_CONNECTIONS)
                    .disable_signals()
                    .listen(self.socket);
                match server.map(HttpServer::run) {
                    Ok(server) => {
                        let _ = started.send(Ok(server.handle()));
                        let _ = server.await;
                    }
                    Err(error) => _ = started.send(Err(error.to_string())),
                }
            })
        });
        let failed = |why: String| {
            Error::stopped(format!("the web server could not start: {why}"), "try another --port")
        };
        let handle = start.recv().map_err(|error| error.to_string()).flatten().map_err(failed)?;
        Ok(Server { hub, handle, thread })
    }
}

impl Server {
    pub fn stop(self) {
        let deadline = Instant::now() + LAST_WORDS;
        let mut has_listeners = true;
        // One more turn after the last has gone, for what it left in its socket's buffer.
        while has_listeners && Instant::now() < deadline {
            has_listeners = self.hub.latest.receiver_count() > 0;
            thread::sleep(Duration::from_millis(100));
        }
        // The command is sent at once, and the thread's end shows that it was obeyed.
        drop(self.handle.stop(false));
        let _ = self.thread.join();
    }
}

/// The first message that the audience gets of a replay. It is public for the fuzzer.
pub fn greet_audience(replay: Replay) -> String {
    hub::Hub::of_replay(replay).greeting(true)
}
