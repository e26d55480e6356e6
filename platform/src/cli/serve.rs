//! `greenroom serve` and `greenroom replay`.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::output::Output;
use super::run::RunArgs;
use super::{note, signals};
use crate::replay::Replay;
use crate::web::{Listener, Live, Pace, Tokens};
use crate::{Error, Platform};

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
}

#[derive(Args)]
pub(super) struct ReplayArgs {
    /// A run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    address: Address,
}

pub(super) fn serve(platform: &Platform, args: ServeArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.run.prepare(platform)?;
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let (welcome, pace) = (
        welcome(&listener, true, as_json),
        Pace { speed: args.run.speed.unwrap_or(1.0), is_paused: args.paused },
    );
    signals::listen();
    let (folder, options) = args.run.options(&society, as_json)?;
    let live = Live::start(platform, &society, options, listener, pace)?;
    let _ = writeln!(std::io::stdout(), "{welcome}");
    let summary = live.play(signals::is_interrupted)?;
    let output = super::run::conclude(&society, &summary, &folder);
    if as_json {
        output.lines.iter().for_each(|line| note(&crate::files::printable(line)));
        return Ok(Output { is_success: output.is_success, ..Output::nothing() });
    }
    Ok(output)
}

pub(super) fn replay(args: &ReplayArgs, as_json: bool) -> Result<Output, Error> {
    let replay = Replay::read(&args.folder)?;
    if !replay.is_whole {
        tracing::warn!("the replay is cut off or damaged, and plays as far as it goes");
    }
    let listener = Listener::bind(SocketAddr::new(args.address.host, args.address.port))?;
    let welcome = welcome(&listener, false, as_json);
    signals::listen();
    let server = listener.replay(replay)?;
    let _ = writeln!(std::io::stdout(), "{welcome}");
    while !signals::is_interrupted() {
        std::thread::sleep(Duration::from_millis(50));
    }
    server.stop();
    Ok(Output::nothing())
}

fn welcome(Listener { address, tokens, .. }: &Listener, is_live: bool, as_json: bool) -> String {
    if as_json {
        let mut line = json!({ "web": address });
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
    lines.extend(is_live.then(|| format!("Play      http://{address}/play{play}")));
    lines.push(format!("Audience  http://{address}/audience"));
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
