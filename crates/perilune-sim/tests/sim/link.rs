//! Antennas, against CSPICE and against the geometry of a sphere.

use perilune_frames::MOON_RADIUS_M;
use perilune_sim::{
    ProbeLog, SetEpoch,
    edit::{RemoveEntity, Undo},
    link::Antenna,
};
use perilune_survey::WindowKind;

use crate::{
    TestResult, at,
    power::{assert_near, assert_refused, part, reference_site, repository, run, table},
    simulation, sited,
};

const DAY_S: f64 = 86_400.0;

fn antenna(attributes: &str) -> String {
    format!("def Xform \"A\" {{\nbool perilune:antenna = true\n{attributes}\n{}\n}}\n", at(0.0, 2.0, 0.0))
}

fn station(name: &str, latitude: f64, longitude: f64, height_m: f64) -> String {
    format!(
        "def Scope \"{name}\" {{
            double perilune:station:latitude = {latitude}
            double perilune:station:longitude = {longitude}
            double perilune:station:height = {height_m}
            double perilune:station:mask = 10
        }}\n"
    )
}

fn relay(body: &str) -> String {
    let file = repository("tests/reference/trajectories/relay.oem");
    format!("def Xform \"Relay\" {{\nasset perilune:trajectory:file = @{}@\n{body}\n}}\n", file.display())
}

/// Holds each gain and loss of one target to the reference table, to 10 ms.
fn assert_edges(antenna: &Antenna, target: &str, reference: &str, duration_s: f64) -> TestResult {
    let (_, windows) =
        antenna.windows_by_target().find(|(name, _)| *name == target).ok_or("no such target")?;
    let edges = windows.iter().flat_map(|window| [(window.from_s, "1"), (window.to_s, "0")]);
    let edges: Vec<_> = edges.filter(|(time_s, _)| *time_s > 0.0 && *time_s < duration_s).collect();
    let expected: Vec<_> = table("link_edges")?.into_iter().filter(|row| row[0] == reference).collect();
    assert!(edges.len() == expected.len() && edges.len() >= 4, "{edges:?}");
    for ((time_s, gained), row) in edges.into_iter().zip(expected) {
        assert_eq!(gained, row[2]);
        assert_near(time_s, row[1].parse()?, 0.01);
    }
    Ok(())
}

#[test]
fn ground_stations_rise_and_set_as_cspice_says() -> TestResult {
    let body = antenna("rel perilune:antenna:targets = [</Site/Goldstone>, </Site/Canberra>]")
        + &station("Goldstone", 35.426, -116.89, 1002.0)
        + &station("Canberra", -35.402, 148.981, 689.0);
    let mut days = run(&reference_site(&body), 100_000.0, 3.0 * DAY_S, Some(5000.0))?;
    let antenna = part::<Antenna>(&mut days, "/Site/A");
    assert_edges(antenna, "/Site/Goldstone", "Goldstone", 3.0 * DAY_S)?;
    assert_edges(antenna, "/Site/Canberra", "Canberra", 3.0 * DAY_S)?;
    // Their passes overlap, and the longest gap runs from Canberra's first loss to Goldstone's first gain.
    assert_eq!(antenna.windows().len(), 4);
    assert_near(antenna.tally().longest_gap_s, 41_141.796 - 11_531.882, 0.02);

    let first = &table("link_edges")?.into_iter().find(|row| row[0] == "Goldstone").ok_or("no pass")?;
    let mut risen = run(&reference_site(&body), 1.0, first[1].parse::<f64>()? + 0.002, None)?;
    let antenna = part::<Antenna>(&mut risen, "/Site/A");
    assert_eq!((antenna.in_contact(), antenna.target()), (true, "/Site/Goldstone"));
    assert_near(antenna.range_m(), first[3].parse()?, 2.0);
    assert_near(antenna.light_time_s(), first[3].parse::<f64>()? / 299_792_458.0, 1e-8);
    Ok(())
}

#[test]
fn a_relays_passes_match_cspice_from_either_end_at_any_rate() -> TestResult {
    let body = antenna("rel perilune:antenna:targets = </Site/Relay>")
        + &relay("rel perilune:antenna:targets = </Site/A>");
    for rate in [1.0, 100_000.0] {
        let mut hours = run(&reference_site(&body), rate, 21_600.0, None)?;
        assert_edges(part(&mut hours, "/Site/A"), "/Site/Relay", "Relay", 21_600.0)?;
        assert_edges(part(&mut hours, "/Site/Relay"), "/Site/A", "Relay", 21_600.0)?;
    }
    Ok(())
}

#[test]
fn a_mask_a_range_and_the_trajectorys_end_each_cut_contact() -> TestResult {
    let share = |limit: &str, duration_s: f64| -> TestResult<f64> {
        let body = antenna(&format!("rel perilune:antenna:targets = </Site/Relay>\n{limit}")) + &relay("");
        Ok(part::<Antenna>(&mut run(&reference_site(&body), 1e5, duration_s, None)?, "/Site/A").tally().share)
    };
    let open = share("", 21_600.0)?;
    assert!((0.05..open - 0.02).contains(&share("double perilune:antenna:mask = 15", 21_600.0)?));
    assert!((0.05..open - 0.02).contains(&share("double perilune:antenna:maxRange = 1e6", 21_600.0)?));
    assert_near(share("", 43_200.0)?, open / 2.0, 1e-9);
    Ok(())
}

#[test]
fn the_earth_is_in_contact_exactly_while_a_probe_sees_it() -> TestResult {
    let mut month = run(
        &sited(-88.0, 0.0, "2027-03-01", &antenna("bool perilune:probe = true")),
        1e5,
        30.0 * DAY_S,
        None,
    )?;
    let linked = part::<Antenna>(&mut month, "/Site/A").windows();
    let seen = part::<ProbeLog>(&mut month, "/Site/A").spans_s(WindowKind::EarthView);
    assert!(linked.len() == seen.len() && linked[0].to_s - linked[0].from_s < 25.0 * DAY_S);
    for (linked, seen) in linked.iter().zip(seen) {
        assert_near(linked.from_s, seen.start, 0.1);
        assert_near(linked.to_s, seen.end, 0.1);
    }
    Ok(())
}

#[test]
fn a_jump_closes_one_window_and_opens_another() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-03-01", &antenna("")))?;
    simulation.wait(10.0);
    simulation.send(SetEpoch { epoch: "2030-01-01".into() })?;
    simulation.wait(5.0);
    let windows = part::<Antenna>(&mut simulation, "/Site/A").windows();
    let ends: Vec<String> = windows.iter().map(|window| window.to.to_string()).collect();
    assert_eq!(ends, ["2027-03-01T00:00:10.000Z", "2030-01-01T00:00:05.000Z"]);
    Ok(())
}

#[test]
fn contact_ends_when_a_target_is_removed_and_begins_when_it_returns() -> TestResult {
    let target = format!("def Xform \"T\" {{\n{}\n}}", at(10.0, 2.0, 0.0));
    let body = antenna("rel perilune:antenna:targets = </Site/T>") + &target;
    let mut simulation = simulation(&reference_site(&body))?;
    simulation.wait(100.0);
    simulation.send(RemoveEntity { path: "/Site/T".into() })?;
    simulation.wait(50.0);
    simulation.send(Undo {})?;
    simulation.wait(20.0);
    let windows = part::<Antenna>(&mut simulation, "/Site/A").windows();
    assert_eq!(windows.len(), 2, "{windows:?}");
    assert_near(windows[0].to_s, 100.0, 0.01);
    assert_near(windows[1].from_s, 150.0, 0.01);
    Ok(())
}

#[test]
fn a_prim_that_drives_over_the_horizon_is_lost() -> TestResult {
    let rover = "def Xform \"Rover\" {
        bool perilune:onGround = true
        double3 xformOp:translate.timeSamples = {0: (0.0, 2.0, 0.0), 1440: (6000.0, 2.0, 0.0)}
        uniform token[] xformOpOrder = [\"xformOp:translate\"]
    }";
    let body = antenna("rel perilune:antenna:targets = </Site/Rover>") + rover;
    let windows = part::<Antenna>(&mut run(&reference_site(&body), 1.0, 70.0, None)?, "/Site/A").windows();
    let horizons_m = 2.0 * (2.0 * MOON_RADIUS_M * 2.0).sqrt();
    assert_eq!(windows.len(), 1);
    assert_near(windows[0].to_s, horizons_m / 100.0, 0.4);
    Ok(())
}

#[test]
fn a_crater_rim_hides_what_is_behind_it_and_not_what_is_in_front() -> TestResult {
    // From the floor of Tycho, 85 km across and nearly 5 km deep.
    for (north_m, height_m, contact) in [(8e3, 1500.0, true), (70e3, 100.0, false), (70e3, 9e3, true)] {
        let target =
            format!("def Xform \"T\" {{\nbool perilune:onGround = true\n{}\n}}", at(0.0, height_m, -north_m));
        let usda = sited(
            -43.0,
            -11.3,
            "2027-03-01",
            &(antenna("rel perilune:antenna:targets = </Site/T>") + &target),
        );
        let mut simulation = simulation(&usda.replace("\"sphere\"", "\"global\""))?;
        assert_eq!(part::<Antenna>(&mut simulation, "/Site/A").in_contact(), contact, "{north_m} m north");
    }
    Ok(())
}

#[test]
fn a_misspelt_relationship_is_warned_of() -> TestResult {
    let warnings = |name: &str| -> TestResult<String> {
        let body =
            antenna(&format!("rel perilune:antenna:{name} = </Site/S>")) + &station("S", 1.0, 0.0, 0.0);
        Ok(simulation(&reference_site(&body))?.warnings().join("\n"))
    };
    assert_eq!(warnings("targets")?, "");
    assert!(warnings("target")?.ends_with("is ignored; did you mean `perilune:antenna:targets`?"));
    Ok(())
}

#[test]
fn a_bad_antenna_is_refused_with_its_prim_and_attribute() {
    let to_station = antenna("rel perilune:antenna:targets = </Site/S>");
    assert_refused(&[
        (to_station.clone(), "no prim at `/Site/S`"),
        (to_station.clone() + &station("S", 95.0, 0.0, 0.0), "95"),
        (
            to_station + &station("S", 1.0, 0.0, 0.0).replace("double perilune:station:longitude = 0", ""),
            "needs both",
        ),
        (antenna("double perilune:antenna:mask = 100"), "mask is 100"),
    ]);
}

/// A spacecraft that passes nearly overhead of (0, 0) ten minutes after the start.
fn overhead(antenna_attributes: &str) -> String {
    let file = repository("tests/reference/trajectories/overhead.oem");
    let body = format!(
        "def Xform \"Craft\" {{\nasset perilune:trajectory:file = @{}@\n}}\n\
         def Xform \"A\" {{\nrel perilune:antenna:targets = </Site/Craft>\n{antenna_attributes}\n}}",
        file.display()
    );
    sited(0.0, 0.0, "2027-01-01", &body)
}

#[test]
fn a_pass_shorter_than_the_sampling_is_found_whatever_the_rows() -> TestResult {
    for every_s in [None, Some(7.0)] {
        let mut simulation = run(&overhead("double perilune:antenna:mask = 70"), 100.0, 1140.0, every_s)?;
        let [pass] = part::<Antenna>(&mut simulation, "/Site/A").windows()[..] else { panic!("one pass") };
        // From CSPICE, stepped by 0.01 s.
        assert_near(pass.from_s, 604.04, 0.05);
        assert_near(pass.to_s, 625.96, 0.05);
    }
    Ok(())
}

#[test]
fn a_short_spell_within_range_is_found_where_dense_rows_show_it() -> TestResult {
    let ranges = run(&overhead(""), 100.0, 700.0, Some(0.25))?;
    let telemetry = ranges.world().resource::<perilune_sim::Telemetry>();
    let column = telemetry.columns().iter().position(|name| name == "/Site/A.range_m").ok_or("no column")?;
    let nearest_m = telemetry.rows().iter().map(|row| row.values[column]).fold(f64::MAX, f64::min);
    let within = || telemetry.rows().iter().filter(|row| row.values[column] <= nearest_m + 400.0);
    let (first, last) = within().next().zip(within().next_back()).ok_or("never in range")?;
    assert!((600.0..630.0).contains(&first.elapsed_s) && last.elapsed_s < 630.0, "between two nodes");

    let limit = format!("double perilune:antenna:maxRange = {}", nearest_m + 400.0);
    let mut simulation = run(&overhead(&limit), 100.0, 700.0, None)?;
    let [pass] = part::<Antenna>(&mut simulation, "/Site/A").windows()[..] else { panic!("one spell") };
    assert_near(pass.from_s, first.elapsed_s, 0.25);
    assert_near(pass.to_s, last.elapsed_s, 0.25);
    Ok(())
}

#[test]
fn from_orbit_the_earth_sets_behind_the_limbs_mountains_as_a_probe_sees_it() -> TestResult {
    // A circle of 2,000 km in the plane of the Earth's equator, which passes behind the Moon in each orbit.
    let (folder, rad_s) = (tempfile::tempdir()?, (4902.8 / 2000_f64.powi(3)).sqrt());
    let states = (0..=200).map(|step| {
        let (sin, cos) = (rad_s * 120.0 * f64::from(step)).sin_cos();
        let [x, y, vx, vy] = [cos, sin, -rad_s * sin, rad_s * cos].map(|share| 2000.0 * share);
        format!("2027-03-01T{:02}:{:02}:00 {x} {y} 0 {vx} {vy} 0\n", step / 30, step % 30 * 2)
    });
    let header = "CCSDS_OEM_VERS = 2.0\nMETA_START\nOBJECT_NAME = RELAY\nCENTER_NAME = MOON\nREF_FRAME = EME2000\n\
                  TIME_SYSTEM = UTC\nMETA_STOP\n";
    let file = folder.path().join("circle.oem");
    std::fs::write(&file, header.to_owned() + &states.collect::<String>())?;
    let scene = reference_site(&format!(
        "def Xform \"Relay\" {{\nasset perilune:trajectory:file = @{}@\nbool perilune:antenna = true\nbool perilune:probe = true\n}}",
        file.display()
    ))
    .replace("\"sphere\"", "\"global\"");
    let mut orbits = run(&scene, 1e4, DAY_S / 4.0, None)?;
    let linked = part::<Antenna>(&mut orbits, "/Site/Relay").windows();
    let seen = part::<ProbeLog>(&mut orbits, "/Site/Relay").spans_s(WindowKind::EarthView);
    assert!(linked.len() > 1 && linked.len() == seen.len(), "{linked:?} {seen:?}");
    for (linked, seen) in linked.iter().zip(seen) {
        assert_near(linked.from_s, seen.start, 0.3);
        assert_near(linked.to_s, seen.end, 0.3);
    }
    Ok(())
}
