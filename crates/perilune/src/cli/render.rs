//! Placeholder.

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Outcome {
    Err(super::Failure::input("not available yet"))
}
