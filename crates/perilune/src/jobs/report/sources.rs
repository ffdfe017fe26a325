//! What a run was made from, as the report lists it.

use std::path::PathBuf;

use perilune_sim::Simulation;
use perilune_sky::format_duration;
use perilune_terrain::Dem;

const MOST_LISTED_FILES: usize = 40;

/// What only the job knows of a run's sources.
pub(in crate::jobs) struct Sources<'a> {
    /// What the user typed.
    pub command: Option<&'a str>,
    /// The job's record of inputs.
    pub files: Vec<PathBuf>,
}

impl Sources<'_> {
    /// Each heading, with its lines.
    pub fn groups(&self, simulation: &Simulation) -> Vec<(String, Vec<String>)> {
        let mission = simulation.mission();
        let (scene, dems): (_, Vec<_>) = (&mission.scene, mission.terrain.dems().map(Dem::path).collect());
        let layers = scene.files.iter().filter(|file| Some(file.as_path()) != scene.source.path());
        let is_listed =
            |file| [&scene.files, &dems, &mission.options.kernels].iter().any(|list| list.contains(file));

        let world = format_duration(simulation.clock().world.seconds());
        let mut clock =
            vec![format!("from {} at rate {}, for {world} of world time", mission.start, mission.rate)];
        clock.extend(mission.cadence().map(|cadence| {
            let scale = if cadence.is_utc() { " of UTC" } else { "" };
            format!("a telemetry row every {}{scale}", format_duration(cadence.nominal_s()))
        }));
        let groups = [
            ("Command", self.command.map(str::to_owned).into_iter().collect()),
            ("Scene", [vec![scene.source.to_string()], listed(layers.collect())].concat()),
            ("Clock", clock),
            ("Terrain", mission.site.map_or_else(Vec::new, |_| mission.terrain.sources())),
            ("Kernels", mission.ephemeris.sources()),
            ("Other files", listed(self.files.iter().filter(|file| !is_listed(*file)).collect())),
        ];
        groups.map(|(heading, lines)| (heading.to_owned(), lines)).into()
    }
}

/// The names of the first few files, and how many more there are.
pub(in crate::jobs) fn listed(files: Vec<&PathBuf>) -> Vec<String> {
    let more = files.len().checked_sub(MOST_LISTED_FILES).filter(|more| *more > 0);
    let names = files.iter().take(MOST_LISTED_FILES).map(|file| file.display().to_string());
    names.chain(more.map(|more| format!("and {more} more files"))).collect()
}
