//! The target that `run` builds.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("`run` sets it"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| greenroom::fuzz::feed(&PARSER, bytes));
