//! The `perilune:*` properties that the plugins declare.

use std::collections::BTreeSet;

use perilune_core::KnownProperties;
use perilune_scene::PROPERTY_TYPES;

use super::{TestResult, simulation, unsited};

#[test]
fn an_override_knows_the_type_of_every_property_that_a_plugin_declares() -> TestResult {
    let simulation = simulation(&unsited(""))?;
    let declared: BTreeSet<_> = simulation.world().resource::<KnownProperties>().names().collect();
    let typed = PROPERTY_TYPES.iter().map(|&(name, type_name)| (name, type_name == "rel")).collect();
    assert_eq!(declared, typed);
    Ok(())
}
