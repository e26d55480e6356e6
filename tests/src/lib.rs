//! A plug-in as an outsider would write it, which depends on the `greenroom` crate and nothing else.

pub mod beacons;
pub mod wrecker;

use greenroom::Platform;

/// Greenroom, with this crate's roles and game.
pub fn platform() -> Platform {
    Platform::new().role::<beacons::Lamplighter>("lamplighter").game::<beacons::Beacons>("beacons")
}
