//! URDF's links, joints, materials and transmissions. The links and joints of SDF are read here too.

use std::collections::{HashMap, HashSet};

use glam::{DMat3, DVec3};
use perilune_frames::{Code, Diagnostic, Pose, text::did_you_mean};

use crate::{
    MAX_LINKS, Notes,
    files::Files,
    meshes,
    model::{Inertial, Interface, Joint, Kind, Link, Look, Mimic, Robot, Shape, Solid},
    xml::Element,
};

pub fn read(root: &Element, files: &mut Files, notes: &mut Notes) -> Result<Robot, Diagnostic> {
    if root.name != "robot" {
        let problem = format!(
            "its root is <{}>, and a URDF's is <robot>; convert SDF or MJCF to URDF or USD",
            root.name
        );
        return Err(Diagnostic::new(Code::Unsupported, problem));
    }
    let mut robot = Robot { name: root.attribute("name").unwrap_or("robot").to_owned(), ..Robot::default() };
    let mut reader = LinkReader::new(root, files, notes)?;
    for (link, joint) in tree(root)? {
        robot.links.push(reader.link(link)?);
        let Some(joint) = joint else { continue };
        let (child, name) = (robot.links.len() - 1, joint.required("name")?);
        let parent = robot.link(end(joint, "parent")?).unwrap_or_default();
        let in_joint = |error: Diagnostic| error.during(format_args!("joint `{name}`"));
        let frame = robot.links[parent].pose * joint.pose().map_err(in_joint)?;
        robot.links[child].pose = frame;
        robot.joints.push(read_joint(joint, [parent, child], frame, reader.notes).map_err(in_joint)?);
    }
    read_interfaces(root, &mut robot);
    for joint in &robot.joints {
        if let Some(mimic) =
            joint.mimic.as_ref().filter(|it| robot.joint(&it.leader).is_none() || it.leader == joint.name)
        {
            let problem =
                format!("joint `{}` mimics `{}`, which is not another joint", joint.name, mimic.leader);
            return Err(Diagnostic::new(Code::UnknownName, problem));
        }
    }
    Ok(robot)
}

/// The name of the link at one end of a joint.
pub fn end<'a>(joint: &'a Element, side: &str) -> Result<&'a str, Diagnostic> {
    joint.child(side).and_then(|it| it.attribute("link")).or_else(|| joint.value(side)).ok_or_else(|| {
        let name = joint.attribute("name").unwrap_or_default();
        Diagnostic::new(Code::Missing, format!("joint `{name}` has no <{side}>; give it one"))
    })
}

/// Each link with the joint that it hangs from, parents first.
fn tree(root: &Element) -> Result<Vec<(&Element, Option<&Element>)>, Diagnostic> {
    let conflict = |problem: String| Err(Diagnostic::new(Code::Conflict, problem));
    let (mut links, mut joint_names) = (HashMap::new(), HashSet::new());
    for link in root.all("link") {
        if links.insert(link.required("name")?, link).is_some() {
            return conflict(format!("two links are called `{}`; rename one", link.required("name")?));
        }
    }
    if links.len() > MAX_LINKS {
        return Err(Diagnostic::new(
            Code::Limit,
            format!("it has {} links, and the limit is {MAX_LINKS}", links.len()),
        ));
    }
    let (mut children, mut has_parent) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    for joint in root.all("joint") {
        let (name, parent, child) = (joint.required("name")?, end(joint, "parent")?, end(joint, "child")?);
        if let Some(unknown) = [parent, child].into_iter().find(|link| !links.contains_key(link)) {
            let problem = format!(
                "joint `{name}` names `{unknown}`, which is no link{}",
                did_you_mean(unknown, links.keys())
            );
            return Err(Diagnostic::new(Code::UnknownName, problem));
        }
        if !joint_names.insert(name) {
            return conflict(format!("two joints are called `{name}`; rename one"));
        }
        if !has_parent.insert(child) {
            return conflict(format!(
                "link `{child}` has two parents; close a loop with a joint in a <gazebo> block"
            ));
        }
        children.entry(parent).or_default().push((links[child], Some(joint)));
    }
    let roots: Vec<_> = root
        .all("link")
        .filter_map(|it| it.attribute("name"))
        .filter(|it| !has_parent.contains(it))
        .collect();
    let mut stack = match roots[..] {
        [name] => vec![(links[name], None)],
        [] if links.is_empty() => {
            let problem = "it has no links; if it only defines macros, name the file that calls them";
            return Err(Diagnostic::new(Code::Missing, problem));
        }
        [] => Vec::new(),
        [first, second, ..] => {
            return conflict(format!("no joint joins the links `{first}` and `{second}`; add one"));
        }
    };
    let mut ordered = Vec::new();
    while let Some((link, joint)) = stack.pop() {
        ordered.push((link, joint));
        stack.extend(children.remove(link.required("name")?).into_iter().flatten().rev());
    }
    if ordered.len() < links.len() {
        return conflict("its joints form a ring; close a loop with a joint in a <gazebo> block".to_owned());
    }
    Ok(ordered)
}

/// Reads a joint whose frame has this pose in the root's.
pub fn read_joint(
    source: &Element,
    links: [usize; 2],
    frame: Pose,
    notes: &mut Notes,
) -> Result<Joint, Diagnostic> {
    let (name, word) = (source.required("name")?, source.required("type")?);
    let kind = match word {
        "fixed" => Kind::Fixed,
        "revolute" | "continuous" => Kind::Hinge,
        "prismatic" => Kind::Slide,
        "ball" | "spherical" => Kind::Ball,
        "floating" => Kind::Floating,
        "planar" | "universal" | "revolute2" => {
            notes.warn(
                Code::Unsupported,
                format!("joint `{name}` is {word}, and is given more freedom than that"),
            );
            if word == "planar" { Kind::Floating } else { Kind::Ball }
        }
        _ => {
            let problem =
                format!("its type is \"{word}\"; use revolute, continuous, prismatic, fixed or floating");
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
    };
    let axis = match source.vector("axis/xyz")?.unwrap_or(DVec3::X).try_normalize() {
        None if matches!(kind, Kind::Hinge | Kind::Slide) => {
            return Err(Diagnostic::new(Code::InvalidValue, "its axis is zero; give it a direction"));
        }
        axis => axis.unwrap_or(DVec3::X),
    };
    // SDF keeps within <axis> what URDF keeps beside it.
    let number =
        |path: &str| Ok::<_, Diagnostic>(source.number(path)?.or(source.number(&format!("axis/{path}"))?));
    let positive = |path| Ok::<_, Diagnostic>(number(path)?.filter(|it| *it > 0.0 && *it < 1e15));
    let limit = match (number("limit/lower")?, number("limit/upper")?) {
        _ if word == "continuous" => None,
        (None, None) => None,
        (low, high) => Some([low.unwrap_or(0.0), high.unwrap_or(0.0)]),
    };
    if let Some([low, high]) = limit.filter(|[low, high]| low > high) {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            format!("its lower limit, {low}, is above its upper, {high}"),
        ));
    }
    let mimic = source.child("mimic").map(|mimic| {
        Ok::<_, Diagnostic>(Mimic {
            leader: mimic.required("joint")?.to_owned(),
            multiplier: mimic.number("multiplier")?.unwrap_or(1.0),
            offset: mimic.number("offset")?.unwrap_or(0.0),
        })
    });
    Ok(Joint {
        name: name.to_owned(),
        kind,
        links,
        origin_m: frame.translation,
        axis: frame.rotation * axis,
        limit: limit.filter(|[low, high]| high - low < 1e6),
        effort: positive("limit/effort")?,
        velocity: positive("limit/velocity")?,
        damping: positive("dynamics/damping")?.unwrap_or(0.0),
        friction: positive("dynamics/friction")?.unwrap_or(0.0),
        spring: None,
        mimic: mimic.transpose()?,
        interface: None,
        closes_loop: false,
    })
}

/// Marks the joints that a `<transmission>` or `<ros2_control>` gives to a controller.
fn read_interfaces(root: &Element, robot: &mut Robot) {
    for block in root.all("transmission").chain(root.all("ros2_control")) {
        for joint in block.all("joint") {
            let of_actuator = || block.value("actuator/hardwareInterface");
            let commanded = joint.child("command_interface").and_then(|it| it.attribute("name"));
            let word = commanded.or_else(|| joint.value("hardwareInterface")).or_else(of_actuator);
            let interface = match word.map(str::to_lowercase) {
                Some(word) if word.contains("position") => Interface::Position,
                Some(word) if word.contains("velocity") => Interface::Velocity,
                Some(word) if word.contains("effort") => Interface::Effort,
                None if block.name == "transmission" => Interface::Effort,
                _ => continue,
            };
            if let Some(place) = joint.attribute("name").and_then(|name| robot.joint(name)) {
                robot.joints[place].interface = Some(interface);
            }
        }
    }
}

pub struct LinkReader<'a> {
    materials: HashMap<&'a str, Look>,
    files: &'a mut Files,
    pub notes: &'a mut Notes,
}

impl<'a> LinkReader<'a> {
    pub fn new(root: &'a Element, files: &'a mut Files, notes: &'a mut Notes) -> Result<Self, Diagnostic> {
        let mut reader = Self { materials: HashMap::new(), files, notes };
        // A material that is defined within one visual may be named by any other.
        let within = root.all("link").flat_map(|link| link.all("visual")).flat_map(|it| it.all("material"));
        for material in root.all("material").chain(within) {
            let look = reader.look(material)?;
            if let Some(name) = material.attribute("name").filter(|_| look != Look::default()) {
                reader.materials.entry(name).or_insert(look);
            }
        }
        Ok(reader)
    }

    pub fn link(&mut self, source: &Element) -> Result<Link, Diagnostic> {
        let name = source.required("name")?;
        let mut read = || {
            Ok(Link {
                name: name.to_owned(),
                pose: source.pose()?,
                inertial: source.child("inertial").map_or(Ok(Inertial::NONE), inertial)?,
                visuals: self.solids(source, "visual")?,
                colliders: self.solids(source, "collision")?,
                friction: None,
                sensors: Vec::new(),
            })
        };
        read().map_err(|error: Diagnostic| error.during(format_args!("link `{name}`")))
    }

    fn look(&mut self, material: &Element) -> Result<Look, Diagnostic> {
        let colour = material.numbers("color/rgba")?.or(material.numbers("diffuse")?);
        let mut look = colour.map(Look::from_srgb).unwrap_or_default();
        if let Some(address) = material.value("texture/filename") {
            look.texture = self.files.locate(address).ok();
        }
        let named = material.attribute("name").and_then(|name| self.materials.get(name));
        Ok(named.filter(|_| look == Look::default()).cloned().unwrap_or(look))
    }

    fn solids(&mut self, link: &Element, kind: &str) -> Result<Vec<Solid>, Diagnostic> {
        let mut solids = Vec::new();
        for source in link.all(kind) {
            let Some(geometry) = source.child("geometry").and_then(|it| it.children.first()) else {
                continue;
            };
            let shape = match self.shape(geometry, kind == "visual") {
                Err(error) if kind == "visual" && geometry.name == "mesh" && error.code() != Code::Limit => {
                    self.notes.warn(error.code(), format!("a visual is left out: {error}"));
                    continue;
                }
                shape => shape?,
            };
            let look = source.child("material").map(|it| self.look(it)).transpose()?.unwrap_or_default();
            solids.push(Solid { pose: source.pose()?, shape, look });
        }
        Ok(solids)
    }

    fn shape(&mut self, source: &Element, is_visual: bool) -> Result<Shape, Diagnostic> {
        let lacks = |name| {
            Diagnostic::new(Code::Missing, format!("a <{}> has no `{name}`; give it one", source.name))
        };
        let size = |name| source.number(name)?.map(f64::abs).ok_or_else(|| lacks(name));
        Ok(match &*source.name {
            "box" => Shape::Box(source.vector("size")?.ok_or_else(|| lacks("size"))?.abs()),
            "sphere" => Shape::Sphere(size("radius")?),
            "cylinder" => Shape::Cylinder { radius_m: size("radius")?, length_m: size("length")? },
            "capsule" => Shape::Capsule { radius_m: size("radius")?, length_m: size("length")? },
            "mesh" => {
                let address =
                    source.value("filename").or(source.value("uri")).ok_or_else(|| lacks("filename"))?;
                let (file, scale) =
                    (self.files.locate(address)?, source.vector("scale")?.unwrap_or(DVec3::ONE));
                match is_visual && meshes::is_gltf(&file) && file.is_file() {
                    true => Shape::Model { file, scale },
                    false => Shape::Mesh { parts: meshes::read(&file, self.files)?, scale },
                }
            }
            other => {
                let problem = format!("<{other}> is not a shape; use box, cylinder, sphere, capsule or mesh");
                return Err(Diagnostic::new(Code::Unsupported, problem));
            }
        })
    }
}

fn inertial(source: &Element) -> Result<Inertial, Diagnostic> {
    let mass_kg = source.number("mass")?.unwrap_or(0.0);
    if mass_kg < 0.0 {
        return Err(Diagnostic::new(Code::InvalidValue, format!("its mass is {mass_kg}; give it 0 or more")));
    }
    let mut entries = [0.0; 9];
    for (entry, name) in entries.iter_mut().zip(["xx", "xy", "xz", "xy", "yy", "yz", "xz", "yz", "zz"]) {
        *entry = source.number(&format!("inertia/i{name}"))?.unwrap_or(0.0);
    }
    let inertia_kg_m2 = if mass_kg > 0.0 { DMat3::from_cols_array(&entries) } else { DMat3::ZERO };
    Ok(Inertial { mass_kg, centre_m: DVec3::ZERO, inertia_kg_m2 }.moved(source.pose()?))
}
