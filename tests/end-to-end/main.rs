//! Tests of the `greenroom` binary and of whole matches, in one test binary to keep builds short.

#![allow(clippy::unwrap_used)]

mod answers;
mod bad_input;
mod characters;
mod classes;
mod commands;
mod comparisons;
mod crowds;
mod desk;
mod determinism;
mod examples;
mod formats;
mod gamebots;
mod games;
mod incidents;
#[cfg(unix)]
mod irc;
mod language_models;
mod limits;
mod logging;
mod manual;
mod maps;
mod markets;
mod matches;
mod mediation;
mod models;
mod networks;
mod newsroom;
mod open_societies;
mod outlets;
mod params;
mod plans;
#[cfg(unix)]
mod processes;
mod records;
mod referee;
mod reference;
mod replays;
mod rules;
mod scripts;
mod sides;
mod situations;
mod society;
mod studies;
mod study_faults;
mod study_files;
mod tables;
mod tournaments;
mod truth;
mod weigh;
