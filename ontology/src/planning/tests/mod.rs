//! Tests of the planner as a whole.

mod brute_force;
mod cases;
mod properties;
