//! Reading what users write: text files, the TOML tree and its reader, spreadsheets and RDF ontologies.
//!
//! This crate knows nothing of societies or runs. Its errors name the file, the line and the remedy.

mod error;
pub mod files;
pub mod keys;
pub mod names;
pub mod ontologies;
pub mod spreadsheet;
pub mod tree;

pub use error::Error;
