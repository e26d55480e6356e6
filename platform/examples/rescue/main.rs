//! A game with one side and no weapons, in which the built-in reporter, editor, presenter and mediator work
//! unchanged: `cargo run --release --example rescue`.

mod game;
mod rescuer;

use greenroom::Platform;

pub(crate) fn platform() -> Platform {
    Platform::new()
        .game::<game::Rescue>("rescue")
        .role::<rescuer::Rescuer>("rescuer")
        .map("quarry", include_str!("quarry.map"))
        .society("rescue", include_str!("rescue.toml"))
        .default_society("rescue")
}

fn main() -> std::process::ExitCode {
    platform().main()
}
