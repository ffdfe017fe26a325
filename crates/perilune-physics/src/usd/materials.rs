//! Physics materials and their bindings.

use avian3d::prelude::{CoefficientCombine, Friction, Restitution};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::PrimId;

use super::{attributes::Attributes, notes::Notes, stage::Stage};
use crate::parts::DEFAULT_FRICTION;

pub struct Material {
    pub path: Option<String>,
    pub friction: Friction,
    pub restitution: Restitution,
    pub density_kg_m3: Option<f64>,
}

impl Material {
    /// The material that UsdShade binds to a collider for physics, or else for all purposes, if it has
    /// `PhysicsMaterialAPI`. Failing that, the collider may have the schema itself.
    pub fn bound_to(stage: &Stage, id: PrimId, notes: &mut Notes) -> Result<Self, Diagnostic> {
        let is_physical = |id: &PrimId| stage.scene.prim(*id).has_api("PhysicsMaterialAPI");
        let for_physics = stage.scene.bound_material(id, Some("physics"));
        let path = for_physics.or_else(|| stage.scene.bound_material(id, None));
        let bound = path.and_then(|path| stage.find(path)).filter(is_physical);
        if let (Some(path), None) = (for_physics, bound) {
            let problem = format!(
                "the physics material {path} does not exist or lacks PhysicsMaterialAPI, and is ignored; bind one that has it"
            );
            notes.add(stage.node(id).prim, Code::Ignored, problem);
        }
        match bound.or(Some(id).filter(is_physical)) {
            Some(material) => Self::read(stage, material),
            None => Ok(Self {
                path: None,
                friction: Friction::new(DEFAULT_FRICTION),
                restitution: Restitution::new(0.0),
                density_kg_m3: None,
            }),
        }
    }

    pub fn read(stage: &Stage, id: PrimId) -> Result<Self, Diagnostic> {
        let prim = stage.attributes(id);
        let (sliding, holding) =
            (prim.amount("physics:dynamicFriction")?, prim.amount("physics:staticFriction")?);
        let dynamic_coefficient = sliding.unwrap_or(0.0);
        Ok(Self {
            path: Some(stage.node(id).prim.path.to_string()),
            friction: Friction {
                dynamic_coefficient,
                static_coefficient: holding.unwrap_or(0.0).max(dynamic_coefficient),
                combine_rule: combine_rule(prim, "physxMaterial:frictionCombineMode")?,
            },
            restitution: Restitution::new(prim.amount("physics:restitution")?.unwrap_or(0.0).min(1.0))
                .with_combine_rule(combine_rule(prim, "physxMaterial:restitutionCombineMode")?),
            density_kg_m3: prim.positive("physics:density")?.map(|density| density * stage.density_unit()),
        })
    }
}

fn combine_rule(prim: Attributes, name: &str) -> Result<CoefficientCombine, Diagnostic> {
    match prim.text(name)? {
        None | Some("average") => Ok(CoefficientCombine::Average),
        Some("min") => Ok(CoefficientCombine::Min),
        Some("multiply") => Ok(CoefficientCombine::Multiply),
        Some("max") => Ok(CoefficientCombine::Max),
        Some(other) => {
            Err(prim.invalid(name, format_args!("`{other}`"), "use average, min, multiply or max"))
        }
    }
}
