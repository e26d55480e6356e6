//! Statistics, SVG charts, and the frame of an HTML page that stands alone.
//!
//! This crate knows nothing of runs or studies: it is given numbers and labels.

pub mod chart;
pub mod numbers;
pub mod page;
pub mod scale;
pub mod stats;
