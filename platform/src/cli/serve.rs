//! `greenroom serve` and `greenroom replay`.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::replay::Replay;
use greenroom_net::gamebots::{Listeners, MAX_BOTS, Terms};
use greenroom_net::web::{Listener, Live, Pace, SPEEDS, Tokens};
use greenroom_world::Span;
use serde_json::json;

use super::output::Output;
use super::run::RunArgs;
use super::{note, signals};

const USUAL_DEADLINE: Span = Span::seconds(2);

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
    #[arg(long, value_name = "TIME", requires = "lock_step", value_parser = deadline)]
    deadline: Option<Span>,
    /// Record every line to and from each bot, in the run's wire/ folder
    #[arg(long)]
    wire_log: bool,
}

fn deadline(text: &str) -> Result<Span, String> {
    let is_fit = |span: &Span| (Span::millis(1)..=Span::seconds(86_400)).contains(span);
    Some(text.parse()?).filter(is_fit).ok_or_else(|| "give a time from 1ms to 24h".into())
}

#[derive(Args)]
pub(super) struct ReplayArgs {
    /// A run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    address: Address,
}

pub(super) fn serve(registry: &Registry, args: ServeArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.run.prepare(registry)?;
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let BotArgs { bot_port, viz_port, bot_host, wait_for, lock_step, deadline, wire_log } = args.bots;
    let ports = Listeners::bind(bot_host, bot_port, viz_port)?;
    let (welcome, usual_speed) =
        (welcome(&listener, Showing::Live(&ports), as_json), if lock_step { *SPEEDS.end() } else { 1.0 });
    let pace = Pace { speed: args.run.speed.unwrap_or(usual_speed), is_paused: args.paused };
    signals::listen();
    let (folder, options) = args.run.options(&society, as_json)?;
    let wait_for = wait_for.unwrap_or(lock_step.into()).into();
    let deadline = lock_step.then(|| deadline.unwrap_or(USUAL_DEADLINE));
    let terms = Terms {
        wait_for,
        deadline,
        logs: wire_log.then(|| folder.join("wire")),
        is_interrupted: signals::is_interrupted,
    };
    let live = Live::start(registry, &society, options, listener, (ports, terms), pace)?;
    let _ = writeln!(std::io::stdout(), "{welcome}");
    if wait_for > 0 {
        note(&format!("Waiting for {wait_for} {} to join.", if wait_for == 1 { "bot" } else { "bots" }));
    }
    let summary = live.play(signals::is_interrupted)?;
    let output = super::run::conclude(&society, &summary, &folder, false);
    if as_json {
        output.lines.iter().for_each(|line| note(&greenroom_config::files::printable(line)));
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
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let welcome = welcome(&listener, Showing::Replay(&replay), as_json);
    signals::listen();
    let server = listener.replay(replay)?;
    let _ = writeln!(std::io::stdout(), "{welcome}");
    while !signals::is_interrupted() {
        std::thread::sleep(Duration::from_millis(50));
    }
    server.stop();
    Ok(Output::nothing())
}

/// What a server has to show.
#[derive(Clone, Copy)]
enum Showing<'a> {
    Live(&'a Listeners),
    Replay(&'a Replay),
}

fn welcome(Listener { address, tokens, .. }: &Listener, showing: Showing, as_json: bool) -> String {
    let ports = match showing {
        Showing::Live(ports) => Some(ports),
        Showing::Replay(_) => None,
    };
    if as_json {
        let mut line = json!({ "web": address });
        if let Some(ports) = ports {
            (line["bots"], line["viz"]) = (json!(ports.bots), json!(ports.viewers));
        }
        if let Showing::Replay(Replay { is_whole: false, .. }) = showing {
            line["complete"] = false.into();
        }
        if let Some(Tokens { watch, play }) = tokens {
            (line["token"], line["play_token"]) = (json!(watch), json!(play));
        }
        return line.to_string();
    }
    // After the `#`, a token is never part of the request for a page.
    let [watch, play] = tokens
        .as_ref()
        .map(|tokens| [&tokens.watch, &tokens.play].map(|token| format!("#token={token}")))
        .unwrap_or_default();
    let mut lines = vec![format!("Watch     http://{address}/{watch}")];
    lines.extend(ports.map(|_| format!("Play      http://{address}/play{play}")));
    lines.push(format!("Audience  http://{address}/audience"));
    lines.extend(
        ports.map(|ports| format!("Gamebots  {} for bots, {} for viewers", ports.bots, ports.viewers)),
    );
    lines.extend(address.ip().is_unspecified().then(|| {
        format!("From another device, put this machine's address in the place of {}.", address.ip())
    }));
    lines.extend(
        tokens
            .is_some()
            .then(|| "The connection is not encrypted, so use a network that you trust.".to_owned()),
    );
    lines.join("\n") + "\nCtrl-C stops it.\n"
}
