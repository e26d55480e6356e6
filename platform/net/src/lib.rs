//! Everything that talks to the outside: outlets, processes, language models, Gamebots clients, and the web server with its pages.
//!
//! This crate knows nothing of studies or of the command line.

mod client;
pub mod gamebots;
pub mod model;
pub mod outlets;
pub mod process;
pub mod web;
