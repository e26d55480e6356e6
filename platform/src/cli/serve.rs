//! `greenroom serve`, which plays a run for browsers and bots, and `greenroom replay`, which serves a recorded one.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::replay::Replay;
use greenroom_net::gamebots::{BotOptions, Listeners, MAX_BOTS};
use greenroom_net::web::{Listener, Live, Pace, SPEEDS, Server, Tokens};
use greenroom_world::Span;
use serde_json::json;

use super::output::Output;
use super::run::RunArgs;
use super::{note, run_summary, signals};

/// How long a tick in lock-step waits for the bots, unless the user says, and what the user may say.
const DEFAULT_DEADLINE: Span = Span::seconds(2);
const DEADLINES: RangeInclusive<Span> = Span::millis(1)..=Span::seconds(86_400);
/// How often a server whose run is over checks for Ctrl-C.
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Args)]
pub(super) struct Address {
    /// The port of the web page; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on. On any but the loopback, all but the audience's page needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
}

#[derive(Args)]
pub(super) struct ServeArgs {
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    address: Address,
    /// Wait at the start until the page says to go
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    bots: BotArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Gamebots")]
struct BotArgs {
    /// The port for bots; 0 picks a free one [default: 3000, or any if that is in use]
    #[arg(long, value_name = "N")]
    bot_port: Option<u16>,
    /// The port for viewers; 0 picks a free one [default: 3001, or any if that is in use]
    #[arg(long, value_name = "N")]
    viz_port: Option<u16>,
    /// The address of both. The protocol has no authentication
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bot_host: IpAddr,
    /// Wait at the start until so many bots have joined [default: 0; in lock-step, 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=MAX_BOTS as i64))]
    wait_for: Option<u16>,
    /// Play each tick as soon as every bot has sent DONE, and no sooner
    #[arg(long)]
    lock_step: bool,
    /// In lock-step, how long to wait for DONE [default: 2s]
    #[arg(long, value_name = "TIME", requires = "lock_step", value_parser = parse_deadline)]
    deadline: Option<Span>,
    /// Record every line to and from each bot, in the run's wire/ folder
    #[arg(long)]
    wire_log: bool,
}

fn parse_deadline(text: &str) -> Result<Span, String> {
    let deadline: Span = text.parse()?;
    if DEADLINES.contains(&deadline) { Ok(deadline) } else { Err("give a time from 1ms to 24h".into()) }
}

#[derive(Args)]
pub(super) struct ReplayArgs {
    /// A run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the replay as one HTML file that opens with no server, and serve nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["port", "host"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    address: Address,
}

pub(super) fn serve(registry: &Registry, args: ServeArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.run.prepare(registry)?;
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let BotArgs { bot_port, viz_port, bot_host, wait_for, lock_step, deadline, wire_log } = args.bots;
    let ports = Listeners::bind(bot_host, bot_port, viz_port)?;
    let addresses = announcement(&listener, Content::Live(&ports), as_json);
    // In lock-step the bots set the pace.
    let default_speed = if lock_step { *SPEEDS.end() } else { 1.0 };
    let pace = Pace { speed: args.run.speed.unwrap_or(default_speed), is_paused: args.paused };
    signals::listen();
    let (folder, options) = args.run.options(&society, as_json)?;
    let wait_for = usize::from(wait_for.unwrap_or(if lock_step { 1 } else { 0 }));
    let bot_options = BotOptions {
        wait_for,
        deadline: lock_step.then_some(deadline.unwrap_or(DEFAULT_DEADLINE)),
        logs: wire_log.then(|| folder.join("wire")),
        is_interrupted: signals::is_interrupted,
    };
    let live = Live::start(registry, &society, options, listener, (ports, bot_options), pace)?;
    let _ = writeln!(std::io::stdout(), "{addresses}");
    if wait_for > 0 {
        note(&format!("Waiting for {wait_for} {} to join.", if wait_for == 1 { "bot" } else { "bots" }));
    }
    let (summary, server) = live.play(signals::is_interrupted, !as_json)?;
    let output = run_summary::output(&society, &summary, &folder, false);
    if let Some(server) = server {
        let is_success = output.is_success;
        output.print(false)?;
        note("The pages stay open, with the replay and the report. Ctrl-C stops them.");
        serve_until_interrupted(server);
        return Ok(Output { is_success, ..Output::nothing() });
    }
    if as_json {
        // Standard output has had its one JSON value already.
        for line in &output.lines {
            note(&greenroom_config::files::printable(line));
        }
        return Ok(Output { is_success: output.is_success, ..Output::nothing() });
    }
    Ok(output)
}

pub(super) fn replay(args: &ReplayArgs, as_json: bool) -> Result<Output, Error> {
    let replay = Replay::read(&args.folder)?;
    if !replay.is_whole {
        tracing::warn!(
            "the run is incomplete: its replay is cut off or damaged, and plays as far as it goes"
        );
    }
    if let Some(file) = &args.export {
        return export(&replay, file);
    }
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let addresses = announcement(&listener, Content::Replay(&replay), as_json);
    signals::listen();
    let server = listener.replay(replay)?;
    let _ = writeln!(std::io::stdout(), "{addresses}");
    serve_until_interrupted(server);
    Ok(Output::nothing())
}

fn export(replay: &Replay, file: &Path) -> Result<Output, Error> {
    let page = greenroom_net::web::export(replay.text.as_bytes()).map_err(Error::writing(file))?;
    greenroom_config::files::create(file, page.as_bytes())?;
    let line = format!("Wrote {}, {:.1} MB. Open it in a browser.", file.display(), page.len() as f64 / 1e6);
    let json =
        json!({ "file": file.display().to_string(), "bytes": page.len(), "complete": replay.is_whole });
    Ok(Output::new(vec![line], json))
}

fn serve_until_interrupted(server: Server) {
    while !signals::is_interrupted() {
        std::thread::sleep(INTERRUPT_POLL_INTERVAL);
    }
    server.stop();
}

/// What a server has to show.
#[derive(Clone, Copy)]
enum Content<'a> {
    Live(&'a Listeners),
    Replay(&'a Replay),
}

/// The addresses at which a server listens, to print as it starts.
fn announcement(listener: &Listener, content: Content, as_json: bool) -> String {
    if as_json { json_announcement(listener, content) } else { text_announcement(listener, content) }
}

fn json_announcement(listener: &Listener, content: Content) -> String {
    let mut json = json!({ "web": listener.address });
    match content {
        Content::Live(ports) => {
            json["bots"] = json!(ports.bots);
            json["viz"] = json!(ports.viewers);
        }
        Content::Replay(replay) if !replay.is_whole => json["complete"] = false.into(),
        Content::Replay(_) => {}
    }
    if let Some(Tokens { watch, play }) = &listener.tokens {
        json["token"] = json!(watch);
        json["play_token"] = json!(play);
    }
    json.to_string()
}

fn text_announcement(Listener { address, tokens, .. }: &Listener, content: Content) -> String {
    // A browser never sends what follows the `#`, so a token is not part of the request for a page.
    let (watch_fragment, play_fragment) = match tokens {
        Some(Tokens { watch, play }) => (format!("#token={watch}"), format!("#token={play}")),
        None => (String::new(), String::new()),
    };
    let mut lines = vec![format!("Watch     http://{address}/{watch_fragment}")];
    if let Content::Live(_) = content {
        lines.push(format!("Play      http://{address}/play{play_fragment}"));
    }
    lines.push(format!("Audience  http://{address}/audience"));
    if let Content::Live(ports) = content {
        lines.push(format!("Gamebots  {} for bots, {} for viewers", ports.bots, ports.viewers));
    }
    if address.ip().is_unspecified() {
        lines.push(format!(
            "From another device, put this machine's address in the place of {}.",
            address.ip()
        ));
    }
    if tokens.is_some() {
        lines.push("The connection is not encrypted, so use a network that you trust.".to_owned());
    }
    lines.join("\n") + "\nCtrl-C stops it.\n"
}
