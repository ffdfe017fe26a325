//! What `<gazebo>` blocks add to a URDF: loops, friction, springs, colours, sensors and controllers.

use perilune_frames::{Code, Diagnostic};

use crate::{
    Notes,
    files::Files,
    model::{Interface, Link, Look, Mimic, Robot},
    sensors,
    urdf::{self, LinkReader},
    xml::Element,
};

/// The plain colours among Gazebo's named materials.
const COLOURS: [(&str, [f64; 3]); 13] = [
    ("Black", [0.0; 3]),
    ("FlatBlack", [0.1; 3]),
    ("DarkGrey", [0.175; 3]),
    ("DarkGray", [0.175; 3]),
    ("Grey", [0.7; 3]),
    ("Gray", [0.7; 3]),
    ("White", [1.0; 3]),
    ("Red", [1.0, 0.0, 0.0]),
    ("Green", [0.0, 1.0, 0.0]),
    ("Blue", [0.0, 0.0, 1.0]),
    ("Yellow", [1.0, 1.0, 0.0]),
    ("Orange", [1.0, 0.51, 0.05]),
    ("Gold", [0.8, 0.65, 0.12]),
];

pub fn read(
    root: &Element,
    robot: &mut Robot,
    files: &mut Files,
    notes: &mut Notes,
) -> Result<(), Diagnostic> {
    let whole = || root.all("gazebo").filter(|block| block.attribute("reference").is_none());
    let in_tree = robot.links.len();
    let mut reader = LinkReader::new(root, files, notes)?;
    for link in whole().flat_map(|block| block.all("link")) {
        robot.links.push(reader.link(link)?);
    }
    let mut hangs: Vec<_> = (0..robot.links.len()).map(|link| link < in_tree).collect();
    for source in whole().flat_map(|block| block.all("joint")) {
        let name = source.required("name")?;
        let links = [urdf::end(source, "parent")?, urdf::end(source, "child")?].map(|name| robot.link(name));
        let ([Some(parent), Some(child)], false) =
            (links, matches!(source.required("type")?, "gearbox" | "screw"))
        else {
            let problem =
                format!("Gazebo's joint `{name}` is left out; write it with <mimic>, or between two links");
            notes.warn(Code::Unsupported, problem);
            continue;
        };
        let mut joint =
            urdf::read_joint(source, [parent, child], robot.links[child].pose * source.pose()?, notes)?;
        joint.closes_loop = !hangs[parent] || std::mem::replace(&mut hangs[child], true);
        robot.joints.push(joint);
    }
    if let Some(loose) = hangs.iter().position(|hangs| !hangs) {
        let problem = format!("no joint holds Gazebo's link `{}`; add one", robot.links[loose].name);
        return Err(Diagnostic::new(Code::Conflict, problem));
    }
    for plugin in whole().flat_map(|block| block.all("plugin")) {
        read_plugin(plugin, robot)?;
    }
    for block in root.all("gazebo") {
        let Some(name) = block.attribute("reference") else { continue };
        let in_block = |error: Diagnostic| error.during(format_args!("<gazebo reference=\"{name}\">"));
        if let Some(link) = robot.link(name) {
            extend_link(block, &mut robot.links[link], notes).map_err(in_block)?;
        } else if let Some(joint) = robot.joint(name) {
            let stiffness = block.number("springStiffness").map_err(in_block)?.filter(|it| *it > 0.0);
            let slack = block.number("springReference").map_err(in_block)?.unwrap_or(0.0);
            robot.joints[joint].spring = stiffness.map(|it| [it, slack]).or(robot.joints[joint].spring);
        } else if block.child("sensor").is_some() {
            notes.warn(Code::UnknownName, format!("the sensors on `{name}` are left out, as it is no link"));
        }
    }
    Ok(())
}

fn extend_link(block: &Element, link: &mut Link, notes: &mut Notes) -> Result<(), Diagnostic> {
    let friction = block.number("mu1")?.or(block.number("collision/surface/friction/ode/mu")?);
    link.friction = friction.map(f64::abs).or(link.friction);
    let named = block.value("material").and_then(|name| name.strip_prefix("Gazebo/"));
    let named = COLOURS.iter().find(|(name, _)| Some(*name) == named).map(|(_, [r, g, b])| [*r, *g, *b, 1.0]);
    if let Some(colour) = block.numbers("visual/material/diffuse").ok().flatten().or(named) {
        let plain = link.visuals.iter_mut().filter(|visual| visual.look == Look::default());
        plain.for_each(|visual| visual.look = Look::from_srgb(colour));
    }
    for sensor in block.all("sensor") {
        link.sensors.extend(sensors::read(sensor, notes)?);
    }
    Ok(())
}

/// Learns from a plugin's settings which joints it drives or couples. The plugin itself is never run.
fn read_plugin(plugin: &Element, robot: &mut Robot) -> Result<(), Diagnostic> {
    let kind =
        ["name", "filename"].map(|it| plugin.attribute(it).unwrap_or_default()).concat().to_lowercase();
    if kind.contains("mimic") {
        let follower = plugin.value("mimicJoint").and_then(|name| robot.joint(name));
        if let (Some(follower), Some(leader)) =
            (follower, plugin.value("joint").filter(|it| robot.joint(it).is_some()))
        {
            let (multiplier, offset) = (plugin.number("multiplier")?, plugin.number("offset")?);
            let mimic = Mimic {
                leader: leader.to_owned(),
                multiplier: multiplier.unwrap_or(1.0),
                offset: offset.unwrap_or(0.0),
            };
            robot.joints[follower].mimic.get_or_insert(mimic);
        }
    } else if ["drive", "steer", "controller"].iter().any(|word| kind.contains(word)) {
        for setting in &plugin.children {
            let is_steering = setting.name.to_lowercase().contains("steer") || kind.contains("position");
            for name in setting.text.split([',', ' ', '\n']) {
                if let Some(joint) = robot.joint(name) {
                    let interface = if is_steering { Interface::Position } else { Interface::Velocity };
                    robot.joints[joint].interface.get_or_insert(interface);
                }
            }
        }
    }
    Ok(())
}
