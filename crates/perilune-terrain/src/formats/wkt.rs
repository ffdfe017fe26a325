//! A coordinate system in well-known text, of OGC's versions 1 and 2 or Esri's, as GeoTIFF keys.

use crate::{
    DemProblem,
    geokeys::{GeoKeys, Value, code, key, method_named, squeezed},
};

/// Real systems nest six deep.
const DEEPEST: usize = 16;
const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: &[&str] = &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"];
const UNIT: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT"];

/// `KEYWORD[value, value, CHILD[...]]`.
#[derive(Default)]
struct Node {
    keyword: String,
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// A nameless node, whose child is the text's outermost.
    fn parse(text: &str) -> Option<Self> {
        let (mut open, mut word, mut is_quoted) = (vec![Self::default()], String::new(), false);
        for letter in text.chars() {
            match letter {
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => word.push(letter),
                '[' | '(' if open.len() > DEEPEST => return None,
                '[' | '(' => {
                    open.push(Self { keyword: std::mem::take(&mut word).to_uppercase(), ..Self::default() })
                }
                ',' | ']' | ')' => {
                    if !word.is_empty() {
                        open.last_mut()?.values.push(std::mem::take(&mut word));
                    }
                    if letter != ',' {
                        let closed = open.pop()?;
                        open.last_mut()?.children.push(closed);
                    }
                }
                _ if letter.is_whitespace() => {}
                _ => word.push(letter),
            }
        }
        open.pop().filter(|_| open.is_empty())
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first node with one of these keywords, at any depth.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    fn name(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// A number among those that follow its name, counted from 0.
    fn number(&self, index: usize) -> Option<f64> {
        self.values.iter().filter_map(|value| value.parse().ok()).nth(index)
    }

    /// The size of its unit in metres or radians. Version 2 may give that on each axis.
    fn unit(&self) -> Option<f64> {
        self.child(UNIT).or_else(|| self.child(&["AXIS"])?.child(UNIT))?.number(0)
    }
}

pub(crate) fn geokeys(text: &str) -> Result<GeoKeys, DemProblem> {
    let unreadable =
        || DemProblem::NoGeoreferencing("its coordinate system is not well-known text of a body");
    let root = Node::parse(text).ok_or_else(unreadable)?;
    let system = root.find(PROJECTED).or_else(|| root.find(GEOGRAPHIC)).ok_or_else(unreadable)?;
    let ellipsoid = system.find(&["SPHEROID", "ELLIPSOID"]).ok_or_else(unreadable)?;
    let radius_m = ellipsoid.number(0).ok_or_else(unreadable)? * ellipsoid.unit().unwrap_or(1.0);
    let is_degree = |unit_rad: f64| (unit_rad.to_degrees() - 1.0).abs() < 1e-6;
    if let Some(unit_rad) = system.child(GEOGRAPHIC).unwrap_or(system).unit()
        && (GEOGRAPHIC.contains(&system.keyword.as_str()) || system.keyword == "PROJCS")
        && !is_degree(unit_rad)
    {
        return Err(DemProblem::Projection(format!("an angular unit of {unit_rad} radians")));
    }
    let mut keys = match system.find(&["PROJECTION", "METHOD"]) {
        Some(method) => projected(system, method.name(), radius_m)?,
        None if PROJECTED.contains(&system.keyword.as_str()) => return Err(unreadable()),
        None => GeoKeys::geographic(radius_m),
    };
    for (key, number) in [
        (key::INVERSE_FLATTENING, ellipsoid.number(1)),
        (key::PRIME_MERIDIAN, system.find(&["PRIMEM"]).and_then(|meridian| meridian.number(0))),
    ] {
        number.filter(|number| *number != 0.0).into_iter().for_each(|number| keys.set_number(key, number));
    }
    Ok(keys)
}

fn projected(system: &Node, name: &str, radius_m: f64) -> Result<GeoKeys, DemProblem> {
    let method =
        method_named(name).ok_or_else(|| DemProblem::Projection(format!("the {name} projection")))?;
    let unit_m = system.unit().unwrap_or(1.0);
    let parameters = &system.child(&["CONVERSION"]).unwrap_or(system).children;
    // A parameter is found by a word of its name, and has the `usual` unit unless it names its own.
    let parameter = |words: &[&str], usual: f64| {
        let is_it = |node: &&Node| {
            node.keyword == "PARAMETER" && words.iter().any(|word| squeezed(node.name()).contains(word))
        };
        let node = parameters.iter().find(is_it)?;
        let ratio = node.unit().map(|own| own / usual).filter(|ratio| (ratio - 1.0).abs() > 1e-9);
        Some(node.number(0)? * ratio.unwrap_or(1.0))
    };
    let angle_deg = |words: &[&str]| parameter(words, 1.0_f64.to_radians());
    let parallel_deg = angle_deg(&["standardparallel"]);
    let latitude_deg = angle_deg(&["latitudeoforigin", "latitudeofnaturalorigin", "latitudeofcent"]);
    let latitude_deg =
        if method == code::POLAR_STEREOGRAPHIC { parallel_deg.or(latitude_deg) } else { latitude_deg };
    let longitude_deg = angle_deg(&["centralmeridian", "longitudeof"]);
    let mut keys =
        GeoKeys::projected(radius_m, method, latitude_deg.unwrap_or(0.0), longitude_deg.unwrap_or(0.0));
    for (key, number) in [
        (key::STANDARD_PARALLEL, parallel_deg.filter(|_| method == code::EQUIRECTANGULAR)),
        (key::ORIGIN_SCALE, parameter(&["scalefactor"], 1.0)),
        (key::FALSE_EASTING, parameter(&["falseeasting"], unit_m)),
        (key::FALSE_NORTHING, parameter(&["falsenorthing"], unit_m)),
    ] {
        number.into_iter().for_each(|number| keys.set_number(key, number));
    }
    if unit_m != 1.0 {
        keys.0.insert(key::LINEAR_UNIT, Value::Code(code::USER_DEFINED));
        keys.set_number(key::LINEAR_UNIT_SIZE, unit_m);
    }
    Ok(keys)
}
