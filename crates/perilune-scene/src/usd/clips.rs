//! Value clips, flattened into plain samples for the ops that they drive.

use std::collections::BTreeMap;
use std::rc::Rc;

use openusd::sdf::Value as Usd;
use perilune_frames::Code;

use super::composer::Site;
use super::layer::Layer;
use super::library::Library;
use super::opinions::{Opinion, settles_animation};
use super::property::DefaultSpec;
use super::raw::{as_number, as_text};
use super::tree::Node;
use crate::error::Warnings;
use crate::value::{Precision, Value};
use crate::xform::{Animation, Curve, OP_PREFIX, Sample, Timing};

/// The most clips that one template may name.
const TEMPLATE_CLIPS: usize = 100_000;

/// A sequence of layers that animates a prim and its descendants.
pub(super) struct ClipSet {
    /// The layer that names the clips. They are just weaker than it.
    anchor: Rc<Layer>,
    path_on_stage: String,
    path_in_clips: String,
    manifest: Option<Rc<Layer>>,
    /// When each clip takes over, in order; none for one that cannot be read.
    active: Vec<(f64, Option<Rc<Layer>>)>,
    /// Pairs of stage time and clip time, in order. With none, the two are the same.
    times: Vec<[f64; 2]>,
}

/// The entries of one set, each from the strongest site that has it.
type Entries<'a> = BTreeMap<&'a str, (&'a Usd, &'a Site)>;

/// The clip sets authored on `node`, strongest first.
pub(super) fn authored_on(node: &Node, library: &Library, warnings: &mut Warnings) -> Vec<Rc<ClipSet>> {
    let mut sets: BTreeMap<&str, Entries<'_>> = BTreeMap::new();
    for site in node.sites.iter().rev() {
        let Some(Usd::Dictionary(authored)) = site.spec().data.get("clips") else { continue };
        for (name, entries) in authored {
            if let Usd::Dictionary(entries) = entries {
                sets.entry(name)
                    .or_default()
                    .extend(entries.iter().map(|(key, value)| (key.as_str(), (value, site))));
            }
        }
    }
    let mut read = |entries| {
        let set = ClipSet::read(&node.path, entries, library, warnings);
        if set.is_none() {
            warnings.add(Code::Missing, &node.path, "its value clips are left out: they need a `primPath`, and `assetPaths` with `active` or a template");
        }
        set.map(Rc::new)
    };
    sets.values().filter_map(&mut read).collect()
}

impl ClipSet {
    fn read(path: &str, entries: &Entries<'_>, library: &Library, warnings: &mut Warnings) -> Option<Self> {
        let mut open = |name: &str, site: &Site| {
            let entry = library.enter(name, library.options.locate(name, &site.layer.asset));
            library
                .layer(&entry)
                .map_err(|problem| {
                    warnings.add(
                        problem.code,
                        path,
                        format!("the clip {} is left out: {problem}", entry.name),
                    )
                })
                .ok()
        };
        let pairs = |key| match entries.get(key) {
            Some((Usd::Vec2dVec(pairs), site)) => {
                pairs.iter().map(|pair| [on_stage(pair.x, site), pair.y]).collect()
            }
            _ => Vec::new(),
        };
        let (anchor, mut active, mut times): (_, Vec<_>, Vec<_>) = match entries.get("assetPaths") {
            Some((Usd::AssetPathVec(names), site)) => {
                let clip = |[time_code, index]: [f64; 2]| {
                    Some((time_code, open(names.get(index as usize)?.as_str(), site)))
                };
                (site, pairs("active").into_iter().map(clip).collect::<Option<_>>()?, pairs("times"))
            }
            _ => {
                let (template, site) = entries.get("templateAssetPath")?;
                let number = |key| as_number(entries.get(key)?.0);
                let (start, end, stride) =
                    (number("templateStartTime")?, number("templateEndTime")?, number("templateStride")?);
                let template = as_text(template).filter(|_| stride > 0.0)?;
                let exists = |name: &str| {
                    library.options.locate(name, &site.layer.asset).is_ok_and(|asset| asset.exists())
                };
                let frames = (0..TEMPLATE_CLIPS)
                    .map(|step| start + step as f64 * stride)
                    .take_while(|&frame| frame <= end);
                let frames: Vec<f64> =
                    frames.filter(|&frame| exists(&fill_template(template, frame))).collect();
                let lead = number("templateActiveOffset").unwrap_or(0.0);
                let clip = |&frame: &f64| {
                    (on_stage(frame + lead, site), open(&fill_template(template, frame), site))
                };
                let reach = [start - lead.abs(), end + lead.abs()].into_iter().filter(|_| lead != 0.0);
                let times = frames.iter().copied().chain(reach).map(|frame| [on_stage(frame, site), frame]);
                (site, frames.iter().map(clip).collect(), times.collect())
            }
        };
        active.sort_by(|a, b| a.0.total_cmp(&b.0));
        times.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let manifest = entries
            .get("manifestAssetPath")
            .and_then(|(name, site)| open(as_text(name).filter(|name| !name.is_empty())?, site));
        let mut properties =
            active.first()?.1.iter().flat_map(|clip| &clip.specs).flat_map(|spec| &spec.properties);
        if properties.any(|property| property.curve.is_some() && !property.name.starts_with(OP_PREFIX)) {
            warnings.add(
                Code::Unsupported,
                path,
                "its value clips drive only transforms; their other attributes are left out",
            );
        }
        let path_in_clips = as_text(entries.get("primPath")?.0)?.to_owned();
        Some(Self {
            anchor: anchor.layer.clone(),
            path_on_stage: path.to_owned(),
            path_in_clips,
            manifest,
            active,
            times,
        })
    }

    /// The animation that the clips give the op `name` of `node`, unless an opinion is stronger.
    pub fn animation(&self, node: &Node, name: &str, opinions: &[Opinion<'_>]) -> Option<Animation> {
        let rank_of_anchor = node.sites.iter().position(|site| Rc::ptr_eq(&site.layer, &self.anchor));
        let weaker_sites = rank_of_anchor.map_or(&[][..], |rank| &node.sites[rank + 1..]);
        let is_weaker = |site: &Site| weaker_sites.as_ptr_range().contains(&std::ptr::from_ref(site));
        if opinions.iter().any(|opinion| settles_animation(opinion) && !opinion.site.is_some_and(is_weaker)) {
            return None;
        }

        let path = [&self.path_in_clips, node.path.strip_prefix(&self.path_on_stage)?].concat();
        let curve_in = |clip: &Option<Rc<Layer>>| {
            let curve = clip.as_ref()?.spec_at(&path)?.property(name)?.curve.clone()?;
            Some(Animation { curve, timing: Timing::UNCHANGED })
        };
        let curves: Vec<_> = self.active.iter().map(|(_, clip)| curve_in(clip)).collect();
        let gap_value = match &self.manifest {
            Some(manifest) => match &manifest.spec_at(&path)?.property(name)?.default {
                DefaultSpec::Value(value) => Some(value.clone()),
                _ => None,
            },
            None => curves.iter().flatten().next().map(|_| None)?,
        };
        let precision = Precision::of(&opinions.first()?.spec.type_name)?;

        let sample = |[time_code, clip_time]: [f64; 2], is_left_of_jump: bool| {
            let started =
                |(start, _): &(f64, _)| *start < time_code || *start == time_code && !is_left_of_jump;
            let value = match &curves[self.active.partition_point(started).saturating_sub(1)] {
                Some(curve) => curve
                    .evaluate(clip_time, precision, &mut [0.0; 16])
                    .map(|numbers| Value::Tuple(numbers.into())),
                None => gap_value.clone(),
            };
            Sample { time_code, value }
        };
        let jumps = self
            .times
            .array_windows()
            .filter(|[from, to]| from[0] == to[0])
            .map(|[from, _]| sample(*from, true));
        let steps = self
            .sample_times(&curves)
            .into_iter()
            .map(|time_code| sample([time_code, self.clip_time(time_code)], false));
        let mut samples: Vec<_> = jumps.chain(steps).collect();
        samples.sort_by(|a, b| a.time_code.total_cmp(&b.time_code));
        Some(Animation { curve: Curve::Samples(samples.into()), timing: Timing::UNCHANGED })
    }

    /// Where a clip starts, the pace changes, or the active clip has a sample.
    fn sample_times(&self, curves: &[Option<Animation>]) -> Vec<f64> {
        let mut found: Vec<f64> =
            self.active.iter().map(|clip| clip.0).chain(self.times.iter().map(|pair| pair[0])).collect();
        for (index, curve) in curves.iter().enumerate() {
            let start = if index == 0 { f64::NEG_INFINITY } else { self.active[index].0 };
            let span = start..self.active.get(index + 1).map_or(f64::INFINITY, |next| next.0);
            let clip_times = || curve.iter().flat_map(Animation::samples).map(|sample| sample.time_code);
            if self.times.is_empty() {
                found.extend(clip_times().filter(|time_code| span.contains(time_code)));
            }
            for [from, to] in
                self.times.array_windows().filter(|[from, to]| to[0] >= span.start && from[0] < span.end)
            {
                let shares = clip_times().map(|clip_time| (clip_time - from[1]) / (to[1] - from[1]));
                let on_stage = shares
                    .filter(|share| (0.0..1.0).contains(share))
                    .map(|share| from[0] + share * (to[0] - from[0]));
                found.extend(on_stage.filter(|time_code| span.contains(time_code)));
            }
        }
        found.sort_by(f64::total_cmp);
        found.dedup();
        found
    }

    fn clip_time(&self, time_code: f64) -> f64 {
        let (earlier, later) = self.times.split_at(self.times.partition_point(|pair| pair[0] <= time_code));
        match (earlier.last(), later.first()) {
            (Some(from), Some(to)) => from[1] + (to[1] - from[1]) * (time_code - from[0]) / (to[0] - from[0]),
            (Some(end), None) | (None, Some(end)) => end[1],
            (None, None) => time_code,
        }
    }
}

fn on_stage(time_code: f64, site: &Site) -> f64 {
    site.timing.offset + site.timing.scale * time_code
}

/// Writes `frame` over the `###` or `###.##` in `template`.
fn fill_template(template: &str, frame: f64) -> String {
    let (Some(first), Some(last)) = (template.find('#'), template.rfind('#')) else {
        return template.to_owned();
    };
    let pattern = &template[first..=last];
    let decimals = pattern.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    template.replacen(pattern, &format!("{frame:0width$.decimals$}", width = pattern.len()), 1)
}
