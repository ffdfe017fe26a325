//! Warns of an instrument that is authored in a vehicle but on none of its bodies.

use bevy::prelude::*;
use perilune_core::{Assemblies, PrimParent, PrimRef, SceneLoaded, SitePose, Warnings};
use perilune_frames::Code;

use crate::{Probe, link::Antenna, power::Panel, thermal::GroundGauge};

type Instrument = Or<(With<Probe>, With<Panel>, With<Antenna>, With<GroundGauge>)>;

fn warn_of_unmounted(
    instruments: Query<(Entity, &PrimRef, &SitePose), Instrument>,
    (prims, parents): (Query<&PrimRef>, Query<&PrimParent>),
    assemblies: Res<Assemblies>,
    mut warnings: ResMut<Warnings>,
) {
    let mut standing: Vec<_> = instruments.iter().filter(|(.., pose)| !pose.is_driven()).collect();
    standing.sort_by_key(|(_, prim, _)| &prim.path);
    for (entity, prim, _) in standing {
        let mut lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let vehicle = lineage.find_map(|link| assemblies.0.get(&link).filter(|found| found.is_whole));
        if let Some(chassis) =
            vehicle.filter(|found| found.forward.is_some()).and_then(|found| prims.get(found.body).ok())
        {
            let problem = format!(
                "it is on none of the vehicle's bodies, and stays behind when that drives off; put it beneath {}",
                chassis.path
            );
            warnings.add(prim.diagnostic(Code::Doubtful, problem));
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(SceneLoaded, warn_of_unmounted);
}
