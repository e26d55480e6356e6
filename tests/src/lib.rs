//! A plug-in as an outsider would write it, on Greenroom's public API alone.

pub mod beacons;
pub mod gossip;

use greenroom::Platform;

/// Greenroom, with this crate's roles and game.
pub fn platform() -> Platform {
    Platform::new()
        .role::<gossip::Gossip>("gossip")
        .role::<beacons::Lamplighter>("lamplighter")
        .game::<beacons::Beacons>("beacons")
}
