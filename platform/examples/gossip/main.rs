//! The whole command line, with one more role.

mod gossip;

fn main() -> std::process::ExitCode {
    greenroom::Platform::new().role::<gossip::Gossip>("gossip").main()
}
