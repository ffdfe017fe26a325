//! Refuses a sweep in which something else decides what it varies, since its rows would be mislabelled.

use perilune_frames::{Code, Diagnostic, Setting};

use super::{axes::Variation, case::Study};

/// LunCoSim's spellings, each with ours, which wins where a prim has both.
const SPELLINGS: [(&str, &str); 5] = [
    ("lunco:anchor:lat", "perilune:site:latitude"),
    ("lunco:anchor:lon", "perilune:site:longitude"),
    ("lunco:anchor:height", "perilune:site:height"),
    ("lunco:anchor:body", "perilune:site:body"),
    ("lunco:time:epochJd", "perilune:clock:epoch"),
];

pub(super) fn check(study: &Study) -> Result<(), Diagnostic> {
    let (plan, options) = (&study.plan, &study.base.options);
    let pairs = [
        (!plan.epochs.is_empty() && options.epoch.is_some(), Setting::Epochs, Setting::Epoch),
        (!plan.sites.is_empty() && options.site.is_some(), Setting::Sites, Setting::Site),
    ];
    if let Some((_, many, one)) = pairs.into_iter().find(|(both, ..)| *both) {
        return Err(Diagnostic::new(
            Code::Conflict,
            format!("{many} and {one} are both given; leave out one"),
        ));
    }
    for (index, varied) in plan.variations.iter().enumerate() {
        let is_repeat = plan.variations[..index].iter().any(|other| other.name() == varied.name());
        let problem = match rival(study, varied) {
            _ if is_repeat => "it is varied twice; give all its values in one list".to_owned(),
            Some(rival) => {
                format!("{} varies it, but {rival} sets it too; leave out one of them", Setting::Vary)
            }
            None => continue,
        };
        return Err(Diagnostic::new(Code::Conflict, problem)
            .at_prim(&varied.prim)
            .at_attribute(&varied.attribute));
    }
    let may_end =
        |varied: &Variation| ["perilune:clock:duration", "perilune:script"].contains(&&*varied.attribute);
    if study.base.duration_s.is_none() && study.script().is_none() && !plan.variations.iter().any(may_end) {
        let problem = format!("nothing would end a case; give {} or {}", Setting::Duration, Setting::Script);
        return Err(Diagnostic::new(Code::Missing, problem));
    }
    Ok(())
}

/// The name of whatever else sets a varied attribute.
fn rival(study: &Study, varied: &Variation) -> Option<String> {
    let (plan, options, scene) = (&study.plan, &study.base.options, &study.base.scene);
    let ours = SPELLINGS.iter().find(|(theirs, _)| *theirs == varied.attribute).map(|(_, ours)| *ours);
    let given = |is_given: bool, setting: Setting| is_given.then_some(setting);
    let setting = match ours.unwrap_or(&varied.attribute) {
        "perilune:clock:duration" => given(options.duration_s.is_some(), Setting::Duration),
        "perilune:clock:rate" => given(options.rate.is_some(), Setting::Rate),
        "perilune:clock:epoch" => {
            given(options.epoch.is_some(), Setting::Epoch).or(given(!plan.epochs.is_empty(), Setting::Epochs))
        }
        // A site that is moved stands on the ground, whatever its height.
        "perilune:site:latitude" | "perilune:site:longitude" | "perilune:site:height" => {
            let is_dispersed = plan.sampling.as_ref().is_some_and(|sampling| sampling.dispersion.is_some());
            (given(options.site.is_some(), Setting::Site).or(given(!plan.sites.is_empty(), Setting::Sites)))
                .or(given(is_dispersed, Setting::Disperse))
        }
        "perilune:terrain:base" => given(options.base.is_some(), Setting::Base),
        "perilune:script" => given(study.given_script.is_some(), Setting::Script),
        _ => None,
    };
    let mut overrides = options.scene.overrides.iter();
    let is_overridden = overrides.any(|set| set.prim == varied.prim && set.attribute == varied.attribute);
    let is_authored = |name: &&str| {
        scene
            .find(&varied.prim)
            .is_some_and(|id| scene.prim(id).attribute_names().any(|found| found == *name))
    };
    let setting = setting.or(given(is_overridden, Setting::Overrides)).map(|setting| setting.to_string());
    setting.or_else(|| ours.filter(is_authored).map(|name| format!("`{name}`")))
}
