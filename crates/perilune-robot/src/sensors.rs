//! Gazebo's cameras, IMUs and lidars, as the attributes of Perilune's own.

use perilune_frames::{Code, Diagnostic, Pose};

use crate::{Notes, xml::Element};

/// The fastest that a sensor samples: once in each tick.
const MAX_RATE_HZ: f64 = 60.0;
/// The width of a camera's film, which with its focal length gives its field of view.
const APERTURE: f64 = 36.0;

pub struct Sensor {
    pub name: String,
    /// In its link's frame. A camera looks along its x.
    pub pose: Pose,
    /// The distances that a camera clips at, if it is one.
    pub clipping_m: Option<[f64; 2]>,
    /// Lines of usda. `perilune:*` attributes are in SI units and degrees in any stage.
    pub attributes: Vec<String>,
}

/// One `<sensor>`, which may hold several cameras.
pub fn read(source: &Element, notes: &mut Notes) -> Result<Vec<Sensor>, Diagnostic> {
    let (name, kind) = (source.attribute("name").unwrap_or("sensor"), source.required("type")?);
    let asked_hz = source.number("update_rate")?.filter(|rate| *rate > 0.0);
    if let Some(rate) = asked_hz.filter(|rate| *rate > MAX_RATE_HZ) {
        notes
            .inferred
            .push(format!("the sensor {name} samples at {MAX_RATE_HZ} Hz, once a tick, and not at {rate}"));
    }
    let rate_hz = asked_hz.map(|rate| rate.min(MAX_RATE_HZ));
    let plain = |attributes| {
        Ok(vec![Sensor { name: name.to_owned(), pose: source.pose()?, clipping_m: None, attributes }])
    };
    match kind {
        "imu" => plain(imu(source, rate_hz, asked_hz.unwrap_or(MAX_RATE_HZ))?),
        "ray" | "gpu_ray" | "lidar" | "gpu_lidar" => plain(lidar(source, rate_hz)?),
        "camera" | "multicamera" | "wideanglecamera" | "depth" | "depth_camera" | "rgbd" | "rgbd_camera" => {
            let is_several = source.all("camera").count() > 1;
            let read = |lens: &Element| {
                let own = lens.attribute("name").filter(|_| is_several);
                let near_m = lens.number("clip/near")?.unwrap_or(0.1);
                Ok(Sensor {
                    name: own.map_or(name.to_owned(), |own| format!("{name}_{own}")),
                    pose: source.pose()? * lens.pose()?,
                    clipping_m: Some([near_m, lens.number("clip/far")?.unwrap_or(100.0)]),
                    attributes: camera(lens, rate_hz, kind.contains("depth") || kind.contains("rgbd"))?,
                })
            };
            source.all("camera").map(read).collect()
        }
        _ => {
            let problem =
                format!("the {kind} sensor `{name}` is left out; only cameras, IMUs and lidars are read");
            notes.warn(Code::Unsupported, problem);
            Ok(Vec::new())
        }
    }
}

fn doubles<const N: usize>(family: &str, values: [(&str, Option<f64>); N]) -> impl Iterator<Item = String> {
    values.into_iter().filter_map(move |(name, value)| Some(format!("double {family}{name} = {}", value?)))
}

fn imu(source: &Element, rate_hz: Option<f64>, asked_hz: f64) -> Result<Vec<String>, Diagnostic> {
    let mut lines = vec!["bool perilune:imu = 1".to_owned()];
    lines.extend(doubles("perilune:imu:", [("rate", rate_hz)]));
    let parts = [
        ("accelerometer", "linear_acceleration", "accel", 1.0),
        ("gyro", "angular_velocity", "rate", 1f64.to_degrees()),
    ];
    for (part, channel, older, unit) in parts {
        let noise =
            source.child(&format!("imu/{channel}/x/noise")).or(source.child(&format!("imu/noise/{older}")));
        let Some(noise) = noise else { continue };
        let amount =
            |name| Ok::<_, Diagnostic>(noise.number(name)?.filter(|it| *it > 0.0).map(|it| it * unit));
        // Gazebo gives a sample's deviation, and draws a bias of either sign about `bias_mean`.
        let bias = [amount("bias_mean")?, amount("bias_stddev")?].into_iter().flatten().reduce(f64::hypot);
        let density = amount("stddev")?.map(|deviation| deviation / asked_hz.sqrt());
        let values = [("Noise", density), ("Bias", bias), ("Resolution", amount("precision")?)];
        lines.extend(doubles(&format!("perilune:imu:{part}"), values));
    }
    Ok(lines)
}

fn lidar(source: &Element, rate_hz: Option<f64>) -> Result<Vec<String>, Diagnostic> {
    let ray = source.child("ray").or(source.child("lidar")).unwrap_or(source);
    let count = |axis| {
        Ok::<_, Diagnostic>(ray.number(&format!("scan/{axis}/samples"))?.unwrap_or(1.0).max(1.0).round())
    };
    let angle = |path| Ok::<_, Diagnostic>(Some(ray.number(path)?.unwrap_or(0.0).to_degrees()));
    let mut lines = vec![
        format!("int perilune:lidar:channels = {}", count("vertical")?),
        format!("int perilune:lidar:samples = {}", count("horizontal")?),
    ];
    let values = [
        ("rate", rate_hz),
        ("minAzimuth", angle("scan/horizontal/min_angle")?),
        ("maxAzimuth", angle("scan/horizontal/max_angle")?),
        ("minElevation", angle("scan/vertical/min_angle")?),
        ("maxElevation", angle("scan/vertical/max_angle")?),
        ("minRange", ray.number("range/min")?),
        ("maxRange", ray.number("range/max")?),
        ("resolution", ray.number("range/resolution")?),
        ("noise", ray.number("noise/stddev")?),
    ];
    lines.extend(doubles("perilune:lidar:", values));
    Ok(lines)
}

fn camera(lens: &Element, rate_hz: Option<f64>, has_depth: bool) -> Result<Vec<String>, Diagnostic> {
    let side =
        |path, default: f64| Ok::<_, Diagnostic>(lens.number(path)?.unwrap_or(default).max(1.0).round());
    let (width, height) = (side("image/width", 320.0)?, side("image/height", 240.0)?);
    let focal = 0.5 / (lens.number("horizontal_fov")?.unwrap_or(1.047).clamp(0.01, 3.0) / 2.0).tan();
    let mut lines = vec![
        format!("float focalLength = {}", focal * APERTURE),
        format!("float horizontalAperture = {APERTURE}"),
        format!("float verticalAperture = {}", APERTURE * height / width),
        "bool perilune:imager = 1".to_owned(),
        format!("int perilune:imager:width = {width}"),
        format!("int perilune:imager:height = {height}"),
        format!("bool perilune:imager:depth = {}", u8::from(has_depth)),
    ];
    lines.extend(doubles("perilune:imager:", [("rate", rate_hz), ("noise", lens.number("noise/stddev")?)]));
    let mut distortion = Vec::new();
    for name in ["k1", "k2", "k3", "p1", "p2"] {
        distortion
            .extend(lens.number(&format!("distortion/{name}"))?.filter(|it| *it != 0.0).map(|it| (name, it)));
    }
    if !distortion.is_empty() {
        let family = "omni:lensdistortion:opencvPinhole";
        lines.push("token omni:lensdistortion:model = \"opencvPinhole\"".to_owned());
        lines.push(format!("int2 {family}:imageSize = ({width}, {height})"));
        let matrix =
            [("fx", focal * width), ("fy", focal * width), ("cx", width / 2.0), ("cy", height / 2.0)];
        lines.extend(
            matrix
                .into_iter()
                .chain(distortion)
                .map(|(name, value)| format!("float {family}:{name} = {value}")),
        );
    }
    Ok(lines)
}
