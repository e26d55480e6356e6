//! The whole command line, with the plug-in: `cargo run --example plug_in -- list roles`.

fn main() -> std::process::ExitCode {
    greenroom_tests::platform().main()
}
