//! `PointInstancer`s, flattened into batches of one geometry each.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic};

use crate::error::Warnings;
use crate::xform::unit_quaternion;
use crate::{Content, InstanceBatch, Instancer, Prim, PrimId, Scene, limits};

const TYPE_NAME: &str = "PointInstancer";

/// Gives each outermost instancer its batches, and hides the prototypes inside it.
pub(crate) fn flatten_instancers(scene: &mut Scene, warnings: &mut Warnings) -> Result<(), Diagnostic> {
    let mut budget = limits::INSTANCES;
    let mut is_prototype = vec![false; scene.prims.len()];
    for id in scene.ids() {
        let prim = scene.prim(id);
        is_prototype[id.0] = prim
            .parent
            .is_some_and(|parent| is_prototype[parent.0] || scene.prim(parent).type_name == TYPE_NAME);
        if prim.type_name == TYPE_NAME && !is_prototype[id.0] {
            let batches = Flattener { scene, warnings, budget: &mut budget, open: Vec::new() }.batches(id)?;
            scene.prims[id.0].content = Content::Instancer(Instancer { batches });
        }
    }
    for (prim, is_prototype) in scene.prims.iter_mut().zip(is_prototype) {
        prim.visible &= !is_prototype;
    }
    Ok(())
}

struct Flattener<'a> {
    scene: &'a Scene,
    warnings: &'a mut Warnings,
    /// Copies that may still be made.
    budget: &'a mut usize,
    /// The instancers being flattened, outermost first.
    open: Vec<PrimId>,
}

impl Flattener<'_> {
    fn batches(&mut self, id: PrimId) -> Result<Vec<InstanceBatch>, Diagnostic> {
        let (scene, prim) = (self.scene, self.scene.prim(id));
        if self.open.contains(&id) {
            return Err(
                prim.diagnostic(Code::Conflict, "it is among its own prototypes; take it out of them")
            );
        }
        self.open.push(id);
        let mut batches = Vec::new();
        for (path, placements) in prim.targets("prototypes").iter().zip(self.placements(prim)?) {
            let Some(prototype) = scene.find(path) else {
                self.warnings.add(
                    Code::UnknownName,
                    &prim.path,
                    format!("its prototype {path} is not in the scene"),
                );
                continue;
            };
            let mut parts = Vec::new();
            self.gather(prototype, DAffine3::IDENTITY, &mut parts)?;
            for part in parts.into_iter().filter(|_| !placements.is_empty()) {
                let too_many = || {
                    prim.diagnostic(
                        Code::Limit,
                        format!(
                            "the scene's instancers draw more copies than the limit of {}",
                            limits::INSTANCES
                        ),
                    )
                };
                *self.budget = self
                    .budget
                    .checked_sub(placements.len().saturating_mul(part.transforms.len()))
                    .ok_or_else(too_many)?;
                let transforms = placements
                    .iter()
                    .flat_map(|&outer| part.transforms.iter().map(move |&inner| outer * inner))
                    .collect();
                batches.push(InstanceBatch { transforms, ..part });
            }
        }
        self.open.pop();
        Ok(batches)
    }

    /// Adds what is drawn at and below `id`. A prototype's own transform counts.
    fn gather(
        &mut self,
        id: PrimId,
        from_parent: DAffine3,
        parts: &mut Vec<InstanceBatch>,
    ) -> Result<(), Diagnostic> {
        let prim = self.scene.prim(id);
        if prim.text("visibility")? == Some("invisible")
            || matches!(prim.text("purpose")?, Some("guide" | "proxy"))
        {
            return Ok(());
        }
        if self.scene.is_animated(id) {
            self.warnings.add(
                Code::Unsupported,
                &prim.path,
                "a `PointInstancer`'s copies of it are not animated, and take the default values of its ops",
            );
        }
        let transform = from_parent * self.scene.local_transform(id, None);
        if prim.type_name == TYPE_NAME {
            for mut batch in self.batches(id)? {
                batch.transforms.iter_mut().for_each(|inner| *inner = transform * *inner);
                parts.push(batch);
            }
            return Ok(());
        }
        if let Content::Geometry(geometry) = &prim.content {
            parts.push(InstanceBatch { source: id, geometry: geometry.clone(), transforms: vec![transform] });
        }
        self.scene.children(id).iter().try_for_each(|&child| self.gather(child, transform, parts))
    }

    /// Where the shown instances of each prototype stand.
    fn placements(&mut self, prim: &Prim) -> Result<Vec<Vec<DAffine3>>, Diagnostic> {
        let mut placements = vec![Vec::new(); prim.targets("prototypes").len()];
        let prototypes = prim.array::<1>("protoIndices")?.unwrap_or_default();
        let positions = prim.array::<3>("positions")?.unwrap_or_default();
        let orientations = prim
            .array::<4>("orientationsf")?
            .filter(|turns| !turns.is_empty())
            .or(prim.array("orientations")?)
            .unwrap_or_default();
        let scales = prim.array::<3>("scales")?.unwrap_or_default();
        let ids = prim.array::<1>("ids")?.unwrap_or_default();

        let count = prototypes.len();
        if positions.len() != count
            || [orientations.len(), scales.len(), ids.len()].iter().any(|length| ![0, count].contains(length))
        {
            self.warnings.add(
                Code::Malformed,
                &prim.path,
                "its instances are left out: its arrays are not all as long as `protoIndices`",
            );
            return Ok(placements);
        }
        let hidden = ["invisibleIds", "inactiveIds"]
            .map(|name| prim.array::<1>(name).ok().flatten().unwrap_or_default());
        let hidden: HashSet<i64> = hidden.into_iter().flatten().map(|&[id]| id as i64).collect();
        for (index, (&[prototype], &position)) in prototypes.iter().zip(positions).enumerate() {
            let scale = scales.get(index).map_or(DVec3::ONE, |&scale| scale.into());
            let rotation = orientations.get(index).map_or(DQuat::IDENTITY, |&turn| unit_quaternion(turn));
            let placement = self.scene.axes().convert(DAffine3::from_scale_rotation_translation(
                scale,
                rotation,
                position.into(),
            ));
            if !placement.is_finite() {
                return Err(prim.diagnostic(
                    Code::InvalidValue,
                    format!("instance {index} has a position or scale that is not finite; correct it"),
                ));
            }
            match placements.get_mut(prototype as usize).filter(|_| prototype >= 0.0) {
                Some(_) if hidden.contains(&ids.get(index).map_or(index as i64, |&[id]| id as i64)) => {}
                Some(placements) => placements.push(placement),
                None => self.warnings.add(
                    Code::Malformed,
                    &prim.path,
                    "instances whose `protoIndices` name no prototype are left out",
                ),
            }
        }
        Ok(placements)
    }
}
