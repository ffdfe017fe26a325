//! The flags that say which part of a raster to make.

use crate::{jobs::Shard, terrain::Region};

use super::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Parts")]
pub struct PartArgs {
    /// Cover only the square of the first --dem that reaches RADIUS metres from a place
    #[arg(long, value_name = "LAT,LON,RADIUS", allow_hyphen_values = true, requires = "out")]
    pub region: Option<Region>,
    /// Compute only the Ith of N equal parts, counted from 1, and leave the files to --merge
    #[arg(long, value_name = "I/N", requires = "out")]
    pub shard: Option<Shard>,
    /// Write the files from the shards' results
    #[arg(long, conflicts_with = "shard", requires = "out")]
    pub merge: bool,
}

/// Says what to do next.
pub fn note_done(shard: Shard) {
    terminal::note(format_args!("shard {shard} is done; when all are, repeat the command with --merge"));
}
