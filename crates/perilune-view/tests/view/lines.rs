//! Lines between frames.

use glam::DVec3;
use perilune_frames::AzEl;
use perilune_sim::spacecraft::ShowTrajectory;
use perilune_view::Guides;

use super::*;

fn guided(simulation: &mut Simulation, guides: Guides) -> TestResult<Picture> {
    Ok(photograph(simulation.world_mut(), &Shot { guides, ..small(Layer::Colour) })?.picture)
}

/// It is 380,000 km long, and seen from 8 m away.
#[test]
fn the_line_to_the_earth_leaves_the_site_at_the_earths_elevation() -> TestResult {
    let body = format!("{}def Xform \"Probe\" {{}}", camera([0.0, 1.0, 8.0], [0.0; 3]));
    let mut simulation = simulation(&sited(0.0, 55.0, "2027-02-14", &body))?;
    let sky = simulation.sky("/Site/Probe")?;
    let point_m = 3.0 * AzEl { azimuth_deg: sky.earth_az_deg, elevation_deg: sky.earth_el_deg }.to_local()
        - DVec3::new(0.0, 1.0, 8.0);
    let (x, y) = ((32.0 - 64.0 * point_m.x / point_m.z) as u32, (32.0 + 64.0 * point_m.y / point_m.z) as u32);
    let picture = guided(&mut simulation, Guides { earth_line: true, paths: false })?;
    assert_eq!(
        [hue(&picture, x, y), hue(&picture, x, y - 3), hue(&picture, 64 - x, y)],
        ["blue", "grey", "grey"]
    );
    Ok(())
}

/// A circular orbit of radius 3,000 km in the plane of the Earth's equator, for four turns.
fn circular_oem() -> TestResult<String> {
    let (start, radius_km): (perilune_sky::Epoch, f64) = ("2027-03-01".parse()?, 3000.0);
    let rate = (4902.8 / radius_km.powi(3)).sqrt();
    let time = |step: u32| start.plus_s(300.0 * f64::from(step)).to_string().replace('Z', "");
    let state = |step: u32| {
        let (y, x) = (rate * 300.0 * f64::from(step)).sin_cos();
        format!(
            "{} {} {} 0 {} {} 0\n",
            time(step),
            radius_km * x,
            radius_km * y,
            -radius_km * rate * y,
            radius_km * rate * x
        )
    };
    Ok(format!(
        "CCSDS_OEM_VERS = 2.0\nCREATION_DATE = 2027-01-01T00:00:00\nORIGINATOR = TEST\nMETA_START\nOBJECT_NAME = RELAY\nOBJECT_ID = 1\n\
         CENTER_NAME = MOON\nREF_FRAME = ICRF\nTIME_SYSTEM = UTC\nSTART_TIME = {}\nSTOP_TIME = {}\nMETA_STOP\n{}",
        time(0),
        time(200),
        (0..=200).map(state).collect::<String>()
    ))
}

#[test]
fn a_path_is_a_ring_about_the_moon_and_a_scrawl_about_the_earth() -> TestResult {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("relay.oem"), circular_oem()?)?;
    // From 12,000 km over the north pole the ring is tilted 23 degrees, and lies 14 to 17 pixels out.
    let body = format!(
        "{}def Xform \"Relay\" {{\nasset perilune:trajectory:file = @relay.oem@\n}}",
        camera([0.0, 12e6 - 1_737_400.0, 0.0], [-90.0, 0.0, 0.0])
    );
    let mut simulation = load(folder.path(), &sited(90.0, 0.0, "2027-03-01", &body), |_| {})?;
    let radii_px = |picture: Picture| -> Vec<f64> {
        let is_orange = |&(x, y): &(u32, u32)| {
            i32::from(colour(&picture, x, y)[0]) > i32::from(colour(&picture, x, y)[2]) + 70
        };
        pixels().filter(is_orange).map(|(x, y)| (f64::from(x) - 31.5).hypot(f64::from(y) - 31.5)).collect()
    };
    let ring = radii_px(guided(&mut simulation, Guides::default())?);
    assert!(ring.len() > 90 && ring.iter().all(|radius_px| (11.5..18.5).contains(radius_px)), "{ring:?}");
    assert!(radii_px(guided(&mut simulation, Guides { paths: false, earth_line: false })?).is_empty());

    simulation.send(ShowTrajectory { path: "/Site/Relay".into(), body: "earth".into(), fixed: false })?;
    assert!(radii_px(guided(&mut simulation, Guides::default())?).iter().any(|&radius_px| radius_px > 28.0));
    Ok(())
}
