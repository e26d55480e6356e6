//! Everything that talks to the outside: outlets, processes, Gamebots clients, and the web server with its pages.
//!
//! This crate knows nothing of studies or of the command line.

pub mod gamebots;
pub mod outlets;
pub mod process;
pub mod web;
