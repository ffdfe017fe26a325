//! Many labelled views, drawn at random from a seed.

use std::{
    f64::consts::TAU,
    path::{Path, PathBuf},
};

use glam::{DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, LatLon, Pose, Setting, inputs, random::Stream};
use perilune_scene::{Asset, Override};
use perilune_sim::{Mission, MissionOptions, PrimIndex, Simulation};
use perilune_view::{Channel, Shot, Take};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    check_picture,
    coco::{Annotations, Coco},
    distinct,
};
use crate::jobs::{EpochRange, Monitor, Shard, context::Context, launch, sweep::read_sites};

/// Files are numbered with six digits.
const MOST_VIEWS: usize = 1_000_000;
/// A view draws up to this many epochs, until the Sun shines on its site.
const EPOCH_TRIES: u64 = 200;

/// Draws seeded views of a scene over places, epochs and synthetic ground, each with its captions, and a COCO file.
///
/// A view depends only on the seed and its own number, so shards, and runs with more views, repeat it exactly.
#[derive(Clone)]
#[non_exhaustive]
pub struct DatasetJob {
    /// The scene, which needs a site. It is drawn as it stands at its start, and no script runs.
    pub scene: Asset,
    /// What overrides or adds to the scene's own settings.
    pub options: MissionOptions,
    /// The folder for `000000.colour.png` and its like, and for `coco.json`.
    pub out: PathBuf,
    /// How many views there are in all.
    pub views: usize,
    /// The seed of every draw.
    pub seed: u64,
    /// The size and the look. A camera prim lends its lens and its detector, and not its pose.
    pub shot: Shot,
    /// The layers of each view, in place of the shot's own. COCO names the first.
    pub layers: Vec<Channel>,
    /// The span that each view's epoch is drawn from, among the times when the site is in sunlight.
    pub epochs: Option<EpochRange>,
    /// A table of sites, of which each view stands at one.
    pub sites: Option<PathBuf>,
    /// Whether every view has the scene's own ground. Otherwise each has new synthetic craters and rocks.
    pub same_ground: bool,
    /// A prim that every view looks at. Otherwise each faces any way.
    pub target: Option<String>,
    /// The least and greatest level distance of the camera from the target, or else from the site.
    pub distance_m: [f64; 2],
    /// The least and greatest height of the camera above the ground.
    pub height_m: [f64; 2],
    /// The least and greatest elevation of the view, if there is no target.
    pub pitch_deg: [f64; 2],
    /// Draws only this part of the views, and writes its own `coco.I-of-N.json`.
    pub shard: Option<Shard>,
    /// Whether only to join the shards' COCO files into `coco.json`.
    pub merge: bool,
}

/// What a [`DatasetJob`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DatasetOutcome {
    /// The COCO file.
    pub coco: String,
    /// The views in it.
    pub views: usize,
    /// The boxes and masks in it.
    pub annotations: usize,
    /// What could not be honoured in full.
    pub warnings: Vec<Diagnostic>,
}

impl DatasetJob {
    /// Colour pictures from the height of a rover's mast, within 30 m of the scene's site.
    pub fn new(scene: Asset, out: impl Into<PathBuf>, views: usize) -> Self {
        Self {
            scene,
            options: MissionOptions::default(),
            out: out.into(),
            views,
            seed: 0,
            shot: Shot::default(),
            layers: Vec::new(),
            epochs: None,
            sites: None,
            same_ground: false,
            target: None,
            distance_m: [4.0, 30.0],
            height_m: [1.0, 3.0],
            pitch_deg: [-30.0, -5.0],
            shard: None,
            merge: false,
        }
    }

    /// Draws and writes the views. Progress is in views.
    pub fn run(&self, monitor: &Monitor) -> Result<DatasetOutcome, Diagnostic> {
        self.check()?;
        let mut context = Context::new(monitor);
        let (base, layers) = (Mission::open(&self.scene, &self.options)?, distinct(&self.layers, &self.shot));
        let sites = self.sites.as_deref().map(read_sites).transpose()?.unwrap_or_default();
        let no_site = || {
            Diagnostic::new(
                Code::Missing,
                "a data set needs a site; set perilune:site:latitude and :longitude",
            )
        };
        let root = base
            .scene
            .site
            .as_ref()
            .map(|site| base.scene.prim(site.prim).path.clone())
            .ok_or_else(no_site)?;
        let mut simulation = launch::start_simulation(base.clone(), None, monitor, |_| {})?;
        let path = self.out.join(self.shard.map_or("coco.json".into(), part_name));
        let mut coco = Coco::reserve(&context, &path, simulation.world())?;
        coco.contents.info["settings"] = self.settings(&layers, &sites);

        let own = self.shard.unwrap_or(Shard::WHOLE).indices(if self.merge { 0 } else { self.views });
        for (done, index) in own.clone().enumerate() {
            monitor.progress(done as f64, Some(own.len() as f64))?;
            let random = Stream::new(self.seed, "dataset").part(index as u64);
            perilune_core::load(
                simulation.world_mut(),
                self.mission(&base, &root, &sites, random, &mut context)?,
            )?;
            let mut take = Take::new(self.shot.clone(), layers.iter().copied().chain([Channel::Instance]));
            take.pose = Some(self.pose(&simulation, random)?);
            let (stills, stem) =
                (take.stills(simulation.world_mut())?, self.out.join(format!("{index:06}.png")));
            for still in &stills[..layers.len()] {
                let path = still.channel().path_among_several(&stem);
                check_picture(&context, &path).and_then(|()| still.save(&path, true))?;
            }
            stills.last().into_iter().for_each(|instances| {
                coco.add(index as u64, &layers[0].path_among_several(&stem), instances)
            });
            let fresh: Vec<_> = simulation
                .diagnostics()
                .iter()
                .filter(|it| !context.warnings.contains(it))
                .cloned()
                .collect();
            context.warn(fresh);
        }
        if self.merge {
            self.gather(&mut coco.contents)?;
        }
        let (views, annotations) = (coco.contents.images.len(), coco.commit()?);
        Ok(DatasetOutcome {
            coco: path.display().to_string(),
            views,
            annotations,
            warnings: context.warnings,
        })
    }

    fn check(&self) -> Result<(), Diagnostic> {
        if !(1..=MOST_VIEWS).contains(&self.views) {
            return Err(Diagnostic::new(
                Code::Limit,
                format!("a data set has from 1 to {MOST_VIEWS} views, and not {}", self.views),
            ));
        }
        let spans = [
            ("distance", self.distance_m, [0.0, 1e6]),
            ("height", self.height_m, [0.05, 1e7]),
            ("pitch", self.pitch_deg, [-90.0, 90.0]),
        ];
        let wrong = spans
            .into_iter()
            .find(|&(_, [low, high], [least, most])| !(least <= low && low <= high && high <= most));
        wrong.map_or(Ok(()), |(name, [low, high], [least, most])| {
            let problem = format!(
                "the {name} runs from {low} to {high}; give a least and a greatest between {least} and {most}"
            );
            Err(Diagnostic::new(Code::InvalidValue, problem))
        })
    }

    /// What shards must agree on.
    fn settings(&self, layers: &[Channel], sites: &[LatLon]) -> Value {
        json!({
            "views": self.views, "seed": self.seed, "size": self.shot.size.to_array(), "camera": self.shot.camera, "layers": layers,
            "epochs": self.epochs.map(|it| [it.first, it.last].map(|epoch| epoch.to_string())),
            "sites": sites.iter().map(|it| [it.latitude_deg, it.longitude_deg]).collect::<Vec<_>>(), "same_ground": self.same_ground,
            "target": self.target, "distance_m": self.distance_m, "height_m": self.height_m, "pitch_deg": self.pitch_deg,
        })
    }

    /// The scene at one view's site and epoch, on its ground.
    fn mission(
        &self,
        base: &Mission,
        root: &str,
        sites: &[LatLon],
        random: Stream,
        context: &mut Context,
    ) -> Result<Mission, Diagnostic> {
        let mut options = self.options.clone();
        options.site = sites.get((random.uniform(0) * sites.len() as f64) as usize).copied().or(options.site);
        if !self.same_ground {
            let (attribute, value) =
                ("perilune:terrain:detailSeed".into(), ((random.uniform(1) * 1e9) as i32).to_string());
            options.scene.overrides.push(Override { prim: root.to_owned(), attribute, value });
        }
        let mission = base.reopen(&options)?;
        let Some((epochs, lookout)) = self
            .epochs
            .zip(mission.on_ground(0.0, 0.0, self.height_m[1]).and_then(|eye_m| mission.lookout(eye_m)))
        else {
            return Ok(mission);
        };
        for attempt in 0..EPOCH_TRIES {
            let epoch = epochs
                .first
                .plus_s((epochs.last.since_s(epochs.first) * random.part(2).uniform(attempt)).round());
            options.epoch = Some(epoch);
            if lookout.sunlight(&mission.ephemeris.sample(epoch)?).is_some_and(|(_, share)| share > 0.5) {
                return mission.reopen(&options);
            }
        }
        let dark = Diagnostic::new(
            Code::Doubtful,
            format!(
                "some views are dark, as their site has little or no sunlight within {}",
                Setting::Epochs
            ),
        );
        context.warn(Some(dark).filter(|dark| !context.warnings.contains(dark)));
        mission.reopen(&options)
    }

    fn pose(&self, simulation: &Simulation, random: Stream) -> Result<Pose, Diagnostic> {
        let (world, within) =
            (simulation.world(), |[low, high]: [f64; 2], count| low + (high - low) * random.uniform(count));
        let target =
            self.target.as_deref().map(|path| world.resource::<PrimIndex>().require(path)).transpose()?;
        let target_m = target
            .and_then(|prim| perilune_core::assembly_pose(world, prim))
            .map(|pose| pose.now.pose.translation);
        let turn = |count| DQuat::from_rotation_y(TAU * random.uniform(count));
        let level_m = target_m.unwrap_or_default() + turn(3) * DVec3::X * within(self.distance_m, 4);
        let no_ground = || {
            Diagnostic::new(
                Code::NotCovered,
                "a view has no ground beneath it; give a shorter distance, or a wider DEM",
            )
        };
        let eye_m = simulation
            .mission()
            .on_ground(level_m.x, level_m.z, within(self.height_m, 5))
            .ok_or_else(no_ground)?;
        let free = Pose::new(eye_m, turn(6) * DQuat::from_rotation_x(within(self.pitch_deg, 7).to_radians()));
        // A target that is always in the very middle would teach a detector where to look.
        let wobble =
            DQuat::from_scaled_axis(DVec3::new(within([-0.15, 0.15], 8), within([-0.15, 0.15], 9), 0.0));
        Ok(target_m.map_or(free, |target_m| {
            Pose::looking_to(eye_m, target_m - eye_m, DVec3::Y) * Pose::from_rotation(wobble)
        }))
    }

    /// Joins the COCO files of the shards, of which every one must be there.
    fn gather(&self, whole: &mut Annotations) -> Result<(), Diagnostic> {
        let count_of = |name: &str| {
            name.strip_prefix("coco.")?.strip_suffix(".json")?.split_once("-of-")?.1.parse::<usize>().ok()
        };
        let names =
            std::fs::read_dir(&self.out).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let count = names.filter_map(|name| count_of(name.to_str()?)).max().unwrap_or(1);
        for number in 1..=count {
            let path = self.out.join(part_name(Shard { number, count }));
            let part = read_part(&path).map_err(|cause| {
                let problem = format!("{cause}; run {} {number}/{count}, and merge again", Setting::Shard);
                Diagnostic::new(Code::Unreadable, problem).in_file(path.display())
            })?;
            if part.info != whole.info {
                let problem =
                    "this shard was drawn with other settings; give the merge the same ones as its shards";
                return Err(Diagnostic::new(Code::Conflict, problem).in_file(path.display()));
            }
            whole.join(part);
        }
        Ok(())
    }
}

fn part_name(Shard { number, count }: Shard) -> String {
    format!("coco.{number}-of-{count}.json")
}

fn read_part(path: &Path) -> Result<Annotations, Box<dyn std::error::Error>> {
    Ok(serde_json::from_slice(&inputs::read(path)?)?)
}
