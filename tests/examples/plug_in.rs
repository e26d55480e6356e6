//! The whole command line, with the plug-in: `cargo run --example plug_in -- list roles`.

use greenroom_tests::wrecker::Wrecker;

fn main() -> std::process::ExitCode {
    greenroom_tests::platform().role::<Wrecker>("wrecker").main()
}
