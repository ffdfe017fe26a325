//! Physics materials and their bindings.

use avian3d::prelude::{CoefficientCombine, Friction, Restitution};
use perilune_core::PrimRef;
use perilune_frames::{Code, Diagnostic};
use perilune_scene::PrimId;

use super::stage::{Stage, amount, density_unit, positive};
use crate::parts::DEFAULT_FRICTION;

pub(super) struct Material {
    pub path: Option<String>,
    pub friction: Friction,
    pub restitution: Restitution,
    pub density_kg_m3: Option<f64>,
}

impl Material {
    /// The nearest binding wins, and one for the physics purpose beats any other.
    pub fn bound_to(stage: &Stage, id: PrimId) -> Result<Self, Diagnostic> {
        let bound = ["material:binding:physics", "material:binding"].into_iter().find_map(|binding| {
            let mut targets =
                stage.scene.ancestry(id).filter_map(|id| stage.target(stage.scene.prim(id), binding));
            targets.find(|target| stage.scene.prim(*target).has_api("PhysicsMaterialAPI"))
        });
        let inline = Some(id).filter(|id| stage.scene.prim(*id).has_api("PhysicsMaterialAPI"));
        let Some(prim) = bound.or(inline).map(|id| stage.node(id).prim) else {
            return Ok(Self {
                path: None,
                friction: Friction::new(DEFAULT_FRICTION),
                restitution: Restitution::new(0.0),
                density_kg_m3: None,
            });
        };
        let (sliding, holding) =
            (amount(prim, "physics:dynamicFriction")?, amount(prim, "physics:staticFriction")?);
        let dynamic_coefficient = sliding.unwrap_or(0.0);
        Ok(Self {
            path: Some(prim.path.to_string()),
            friction: Friction {
                dynamic_coefficient,
                static_coefficient: holding.unwrap_or(0.0).max(dynamic_coefficient),
                combine_rule: combine_rule(prim, "physxMaterial:frictionCombineMode")?,
            },
            restitution: Restitution::new(amount(prim, "physics:restitution")?.unwrap_or(0.0).min(1.0))
                .with_combine_rule(combine_rule(prim, "physxMaterial:restitutionCombineMode")?),
            density_kg_m3: positive(prim, "physics:density")?.map(|density| density * density_unit(stage)),
        })
    }
}

fn combine_rule(prim: &PrimRef, name: &str) -> Result<CoefficientCombine, Diagnostic> {
    match prim.text(name)? {
        None | Some("average") => Ok(CoefficientCombine::Average),
        Some("min") => Ok(CoefficientCombine::Min),
        Some("multiply") => Ok(CoefficientCombine::Multiply),
        Some("max") => Ok(CoefficientCombine::Max),
        Some(other) => Err(prim.diagnostic(
            Code::InvalidValue,
            format!("`{name}` is `{other}`; use average, min, multiply or max"),
        )),
    }
}
