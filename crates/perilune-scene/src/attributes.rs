//! The names and types of the `perilune:*` properties.

pub(crate) const LATITUDE: &str = "perilune:site:latitude";
pub(crate) const LONGITUDE: &str = "perilune:site:longitude";
pub(crate) const BODY: &str = "perilune:site:body";
pub(crate) const HEIGHT: &str = "perilune:site:height";
pub(crate) const EPOCH: &str = "perilune:clock:epoch";
pub(crate) const DURATION: &str = "perilune:clock:duration";
pub(crate) const RATE: &str = "perilune:clock:rate";
pub(crate) const DEMS: &str = "perilune:terrain:dems";
pub(crate) const BASE: &str = "perilune:terrain:base";
pub(crate) const DETAIL_SEED: &str = "perilune:terrain:detailSeed";
pub(crate) const SCRIPT: &str = "perilune:script";
pub(crate) const MODEL: &str = "perilune:model";
pub(crate) const HANDEDNESS: &str = "perilune:model:handedness";
pub(crate) const SPAWN: &str = "perilune:spawn";
pub(crate) const ENTITY: &str = "perilune:entity";

/// The `perilune:*` attributes that this crate reads.
#[rustfmt::skip]
pub const ATTRIBUTES: &[&str] = &[
    LATITUDE, LONGITUDE, BODY, HEIGHT, EPOCH, DURATION, RATE, DEMS, BASE, DETAIL_SEED, SCRIPT, MODEL, HANDEDNESS,
    SPAWN, ENTITY,
];

/// The USD type of every `perilune:*` property, whichever crate reads it; `rel` for a relationship.
///
/// An override is read as this type where no layer authors the property. The simulation's tests hold
/// the list to the names that its plugins declare.
#[doc(hidden)]
pub const PROPERTY_TYPES: &[(&str, &str)] = &[
    ("perilune:antenna", "bool"),
    ("perilune:antenna:mask", "double"),
    ("perilune:antenna:maxRange", "double"),
    ("perilune:antenna:targets", "rel"),
    ("perilune:avatar", "bool"),
    ("perilune:battery:capacityWh", "double"),
    ("perilune:battery:charge", "double"),
    ("perilune:battery:chargeEfficiency", "double"),
    ("perilune:battery:dischargeEfficiency", "double"),
    ("perilune:battery:maxCharge", "double"),
    ("perilune:battery:maxChargePower", "double"),
    ("perilune:battery:maxDischargePower", "double"),
    ("perilune:battery:minCharge", "double"),
    ("perilune:camera", "rel"),
    ("perilune:clock:duration", "string"),
    ("perilune:clock:epoch", "string"),
    ("perilune:clock:rate", "double"),
    ("perilune:drive:forward", "vector3d"),
    ("perilune:entity", "string"),
    ("perilune:fmu:clock", "token"),
    ("perilune:fmu:file", "asset"),
    ("perilune:fmu:step", "double"),
    ("perilune:ground:albedo", "double"),
    ("perilune:ground:temperature", "bool"),
    ("perilune:frame:radius", "double"),
    ("perilune:limits", "string[]"),
    ("perilune:load:on", "bool"),
    ("perilune:load:power", "double"),
    ("perilune:load:whileMoving", "bool"),
    ("perilune:model", "asset"),
    ("perilune:model:handedness", "token"),
    ("perilune:motor:efficiency", "double"),
    ("perilune:motor:idlePower", "double"),
    ("perilune:motor:noLoadSpeed", "double"),
    ("perilune:motor:passive", "bool"),
    ("perilune:onGround", "bool"),
    ("perilune:pad", "bool"),
    ("perilune:panel:area", "double"),
    ("perilune:panel:axis", "vector3d"),
    ("perilune:panel:efficiency", "double"),
    ("perilune:panel:normal", "vector3d"),
    ("perilune:panel:tracking", "token"),
    ("perilune:physics:ceiling", "double"),
    ("perilune:physics:record", "bool"),
    ("perilune:probe", "bool"),
    ("perilune:record", "token[]"),
    ("perilune:route:file", "asset"),
    ("perilune:route:speed", "double"),
    ("perilune:script", "asset"),
    ("perilune:site:body", "token"),
    ("perilune:site:height", "double"),
    ("perilune:site:latitude", "double"),
    ("perilune:site:longitude", "double"),
    ("perilune:soil", "token"),
    ("perilune:soil:cohesion", "double"),
    ("perilune:soil:cohesiveModulus", "double"),
    ("perilune:soil:density", "double"),
    ("perilune:soil:exponent", "double"),
    ("perilune:soil:frictionAngle", "double"),
    ("perilune:soil:frictionalModulus", "double"),
    ("perilune:soil:radius", "double"),
    ("perilune:soil:rutStiffening", "double"),
    ("perilune:soil:rutStrengthening", "double"),
    ("perilune:soil:shearModulus", "double"),
    ("perilune:spawn", "string"),
    ("perilune:station:height", "double"),
    ("perilune:station:latitude", "double"),
    ("perilune:station:longitude", "double"),
    ("perilune:station:mask", "double"),
    ("perilune:tank:propellant", "double"),
    ("perilune:tank:radius", "double"),
    ("perilune:terrain:base", "token"),
    ("perilune:terrain:dems", "asset[]"),
    ("perilune:terrain:detailSeed", "int64"),
    ("perilune:thermal:absorptivity", "double"),
    ("perilune:thermal:area", "double"),
    ("perilune:thermal:conductance", "double"),
    ("perilune:thermal:dissipation", "double"),
    ("perilune:thermal:emissivity", "double"),
    ("perilune:thermal:heaterPower", "double"),
    ("perilune:thermal:insulation", "double"),
    ("perilune:thermal:mass", "double"),
    ("perilune:thermal:radiatorAbsorptivity", "double"),
    ("perilune:thermal:radiatorArea", "double"),
    ("perilune:thermal:radiatorEmissivity", "double"),
    ("perilune:thermal:radiatorNormal", "vector3d"),
    ("perilune:thermal:radiatorShutBelow", "double"),
    ("perilune:thermal:setpoint", "double"),
    ("perilune:thermal:specificHeat", "double"),
    ("perilune:thermal:temperature", "double"),
    ("perilune:thruster:isp", "double"),
    ("perilune:thruster:maxForce", "double"),
    ("perilune:thruster:minThrottle", "double"),
    ("perilune:thruster:tanks", "rel"),
    ("perilune:trajectory:attitude", "token"),
    ("perilune:trajectory:drawnAbout", "token"),
    ("perilune:trajectory:drawnAxes", "token"),
    ("perilune:trajectory:file", "asset"),
    ("perilune:trajectory:object", "int"),
    ("perilune:wheel:grouserHeight", "double"),
    ("perilune:wheel:grousers", "int"),
    ("perilune:wiredTo", "rel"),
];
