//! Tests of the modules that `fixtures` is built on. They are kept here so that those modules need not import it.

mod concepts;
mod matching;
mod roles;
