//! One shadow for ground and objects, from the tick's own sky.

use perilune_render::measure::Measured;
use perilune_sim::SetClockRate;

use super::*;

/// At the south pole in midsummer the Sun stands 1.5 degrees high.
#[test]
fn a_shadow_starts_at_its_objects_foot_and_runs_its_length_under_a_grazing_sun() -> TestResult {
    let (epoch, probe) = ("2026-11-20", "def Xform \"Probe\" {}\n");
    let sky = simulation(&sited(-89.99, 0.0, epoch, probe))?.sky("/Site/Probe")?;
    assert!((1.3..1.7).contains(&sky.sun_el_deg), "{}", sky.sun_el_deg);
    let length_m = 0.1 / sky.sun_el_deg.to_radians().tan();

    // The Sun is at the top of the picture, and a block 0.1 m tall ends 3 m above its middle.
    let body = format!(
        "def Xform \"Sunward\" {{\n{}\n{}def Cube \"Block\" {{\n{}\n}}\n}}",
        placed([0.0; 3], [0.0, -sky.sun_az_deg, 0.0], [1.0; 3]),
        camera([0.0, 8.0, 0.0], [-90.0, 0.0, 0.0]),
        placed([0.0, 0.05, -3.25], [0.0; 3], [0.5, 0.05, 0.25])
    );
    let sun = take(&mut simulation(&sited(-89.99, 0.0, epoch, &body))?, Layer::Sun)?.picture;
    let share = |x: u32, from_foot_m: f64| sun.number(x, 8 + (8.0 * from_foot_m) as u32).expect("a pixel");
    assert_eq!([share(32, 0.0), share(32, 0.6 * length_m), share(32, 1.4 * length_m)], [0.0, 0.0, 1.0]);
    assert!(
        (share(32, length_m) - 0.5).abs() < 0.25,
        "the tip fades through the penumbra: {}",
        share(32, length_m)
    );
    assert_eq!([share(35, 0.0), share(36, 0.0)], [0.0, 1.0], "the edge is sharp at the foot");
    Ok(())
}

/// A wall that faces the setting Sun, and the ground before it.
fn wall(longitude: f64, epoch: &str) -> TestResult<Simulation> {
    let body = format!(
        "{}def Cube \"Wall\" {{\n{}\n}}\ndef Xform \"Probe\" {{\n{}\n}}",
        camera([-8.0, 2.0, 0.0], [0.0, -90.0, 0.0]),
        placed([0.0, 2.0, 0.0], [0.0; 3], [0.1, 2.0, 2.0]),
        at(-0.11, 2.0, 0.0)
    );
    simulation(&sited(0.0, longitude, epoch, &body))
}

#[test]
fn at_full_speed_an_object_goes_dark_on_the_tick_that_its_probe_does() -> TestResult {
    let mut simulation = wall(0.0, "2027-02-27T18:00")?;
    simulation.send(SetClockRate { rate: 100_000.0 })?;
    let mut shares = Vec::new();
    while shares.last() != Some(&0.0) && shares.len() < 80 {
        simulation.step();
        let drawn = take(&mut simulation, Layer::Sun)?.picture.number(32, 32).ok_or("no pixel")?;
        let probed = simulation.sky("/Site/Probe")?.sun_visible;
        assert!(
            (f64::from(drawn) - probed).abs() < 0.03,
            "tick {}: drawn {drawn}, probed {probed}",
            shares.len()
        );
        shares.push(probed);
    }
    assert!(
        shares[0] == 1.0
            && shares.last() == Some(&0.0)
            && shares.iter().any(|share| (0.1..0.9).contains(share)),
        "{shares:?}"
    );
    Ok(())
}

/// The total lunar eclipse of 3 March 2026 was deepest at 11:34 UTC.
#[test]
fn an_eclipse_darkens_objects_and_ground_together() -> TestResult {
    let [before, during] =
        ["2026-03-03T07:00", "2026-03-03T11:34"].map(|epoch| take(&mut wall(45.0, epoch)?, Layer::Colour));
    let (before, during) = (before?.picture, during?.picture);
    for (x, y) in [(32, 32), (32, 60)] {
        assert!(
            colour(&before, x, y)[1] > 90 && colour(&during, x, y)[1] < 12,
            "{:?}",
            [&before, &during].map(|picture| colour(picture, x, y))
        );
    }
    Ok(())
}

#[test]
fn a_golden_shadow_forgives_a_moved_edge_and_a_speck_but_not_a_thin_line() -> TestResult {
    let picture = |is_dark: fn(u32, u32) -> bool| {
        let numbers = (0..100).map(|index| f32::from(!is_dark(index % 10, index / 10)).to_bits()).collect();
        Picture::of(Layer::Sun, Measured { size: [10, 10].into(), numbers, depths_m: Vec::new() })
    };
    let folder = tempfile::tempdir()?;
    let golden = folder.path().join("shadow.png");
    let cases = [
        ("an edge moved by one", picture(|x, _| x < 4), 0.0),
        ("an edge moved by two", picture(|x, _| x < 5), 0.2),
        ("a speck of shadow", picture(|x, y| x < 3 || (x, y) == (7, 5)), 0.0),
        ("a glint", picture(|x, y| x < 3 && (x, y) != (1, 5)), 0.0),
        ("a mast's shadow", picture(|x, _| x < 3 || x == 7), 0.1),
    ];
    let usual = picture(|x, _| x < 3);
    for (name, changed, differing) in &cases {
        for (saved, drawn) in [(&usual, changed), (changed, &usual)] {
            saved.save(&golden)?;
            assert_eq!(drawn.compare(&golden)?.differing, *differing, "{name}");
        }
    }
    Ok(())
}
