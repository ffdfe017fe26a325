//! Dispersed touchdowns, uncertain ground, and what a sweep says of them.

use glam::DVec2;
use perilune::frames::{LatLon, MOON_RADIUS_M};

use crate::{
    Desk, TestResult, columns,
    polar_dem::{PolarDem, up_at},
};

const SITE: PolarDem = PolarDem { centre_m: DVec2::new(0.0, 12_000.0), side: 41, pixel_m: 10.0 };

/// A mast on ground that rises to the north by a tenth, from 1,000 m at the site.
fn desk(attributes: &str) -> Desk {
    let (desk, place) = (Desk::new(), LatLon::from_direction(up_at(SITE.centre_m)));
    SITE.write(desk.0.path(), "ramp", ramp_m);
    let scene = format!(
        r#"#usda 1.0
(
    metersPerUnit = 1
)
def Xform "Site" {{
    double perilune:site:latitude = {}
    double perilune:site:longitude = 0
    string perilune:clock:epoch = "2027-03-01"
    string perilune:clock:duration = "1min"
    token perilune:terrain:base = "none"
    asset[] perilune:terrain:dems = [@ramp.lbl@]
    {attributes}
    def Xform "Mast" {{
        bool perilune:probe = 1
        double3 xformOp:translate = (0, 2, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }}
}}"#,
        place.latitude_deg
    );
    desk.write("site.usda", scene);
    desk
}

fn ramp_m(at_m: DVec2) -> f64 {
    1000.0 + 0.1 * (at_m.y - SITE.centre_m.y)
}

fn sweep(flags: &str) -> Vec<&str> {
    ["sweep", "site.usda"].into_iter().chain(flags.split(' ')).collect()
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (
        mean,
        (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt(),
    )
}

#[test]
fn touchdowns_fill_their_ellipse_and_the_percentiles_are_those_of_the_table() -> TestResult {
    let desk = desk("");
    let printed = desk.succeed(&sweep("--disperse 40,10,30 --samples 201 --out t.csv --percentiles p.csv"));
    let table = columns(&desk.read("t.csv"))?;
    let (mut along_m, mut across_m) = (Vec::new(), Vec::new());
    assert_eq!(table["latitude_deg"].len(), 201);
    for (row, &latitude_deg) in table["latitude_deg"].iter().enumerate() {
        let up = LatLon::new(latitude_deg, table["longitude_deg"][row])?.up();
        let [east, north, _] = LatLon::from_direction(up_at(SITE.centre_m)).east_north_up();
        let miss_m = DVec2::new(up.dot(east), up.dot(north)) * MOON_RADIUS_M;
        assert!(miss_m.distance(DVec2::new(table["east_m"][row], table["north_m"][row])) < 1e-3);
        assert!(
            (table["height_m"][row] - ramp_m(SITE.centre_m + miss_m)).abs() < 0.01,
            "it stands on the ground"
        );
        along_m.push(miss_m.dot(DVec2::new(0.5, 0.866)));
        across_m.push(miss_m.dot(DVec2::new(0.866, -0.5)));
    }
    for (values, sigma_m) in [(along_m, 40.0), (across_m, 10.0)] {
        let (mean_m, deviation_m) = mean_and_deviation(&values);
        assert!(
            mean_m.abs() < 0.25 * sigma_m && (deviation_m / sigma_m - 1.0).abs() < 0.17,
            "{mean_m} {deviation_m}"
        );
    }

    let (mut heights_m, listed) = (table["height_m"].clone(), desk.read("p.csv"));
    heights_m.sort_by(f64::total_cmp);
    let rows = listed.lines().filter(|line| line.starts_with("kept_share,") || line.contains(",height_m,"));
    let spread = columns(&rows.collect::<Vec<_>>().join("\n"))?;
    for (name, rank) in [("min", 0), ("p1", 2), ("p5", 10), ("p50", 100), ("p95", 190), ("max", 200)] {
        assert_eq!(spread[name], [heights_m[rank]], "{name}");
    }
    let (mean_m, deviation_m) = mean_and_deviation(&heights_m);
    assert!((spread["mean"][0] - mean_m).abs() < 1e-9 && (spread["deviation"][0] - deviation_m).abs() < 1e-9);
    assert!(printed.contains("\nheight_m ") && printed.contains("201 of 201 cases finished"), "{printed}");
    Ok(())
}

#[test]
fn a_sample_depends_only_on_the_seed_and_its_number() -> TestResult {
    let desk = desk("");
    let table = |flags: &str| {
        desk.succeed(&sweep(&format!("{flags} --out t.csv")));
        desk.read("t.csv")
    };
    let both = "--disperse 20 --dem-error 0.4 --seed 5";
    let six = table(&format!("{both} --samples 6"));
    assert!(six.starts_with(&table(&format!("{both} --samples 3 --threads 1"))));
    assert_eq!(columns(&table("--disperse 20 --seed 5 --samples 6"))?["east_m"], columns(&six)?["east_m"]);
    assert_ne!(columns(&table("--disperse 20 --seed 6 --samples 6"))?["east_m"], columns(&six)?["east_m"]);

    table(&format!("{both} --samples 6 --shard 1/2"));
    desk.refuse(
        &sweep("--disperse 20 --dem-error 0.5 --seed 5 --samples 6 --out t.csv"),
        "other inputs (samples)",
    );
    table(&format!("{both} --samples 6 --shard 2/2"));
    assert_eq!(table(&format!("{both} --samples 6 --merge")), six);
    Ok(())
}

#[test]
fn errors_of_the_ground_carry_a_site_that_has_its_own_height() -> TestResult {
    let desk = desk("double perilune:site:height = 1003");
    desk.succeed(&sweep("--dem-error 0.4 --out t.csv"));
    let heights_m = &columns(&desk.read("t.csv"))?["height_m"];
    let (mean_m, deviation_m) = mean_and_deviation(heights_m);
    assert!(heights_m.len() == 100 && (mean_m - 1003.0).abs() < 0.13 && (deviation_m - 0.4).abs() < 0.1);
    Ok(())
}

#[test]
fn each_clone_is_the_ground_of_one_sample() -> TestResult {
    let desk = desk("");
    SITE.write(desk.0.path(), "whole", |at_m| ramp_m(at_m) + 0.5);
    SITE.write(desk.0.path(), "alone", |_| -0.25);
    PolarDem { centre_m: DVec2::splat(50e3), ..SITE }.write(desk.0.path(), "elsewhere", |_| 900.0);
    let ran = desk.attempt(&sweep("--clones whole.lbl alone.lbl elsewhere.lbl --out t.csv"));
    assert!(
        ran.status == Some(0) && ran.stderr.contains("elsewhere.lbl: it does not change the ground"),
        "{}",
        ran.stderr
    );
    let heights_m = &columns(&desk.read("t.csv"))?["height_m"];
    assert_eq!(
        heights_m.iter().map(|height_m| *height_m as f32).collect::<Vec<_>>(),
        [1000.5, 999.75, 1000.0]
    );
    assert!(desk.read("t.csv").contains("\n2,2,alone.lbl,ok,"));

    desk.refuse(&sweep("--clones whole.lbl --out whole.img"), "is an input");
    desk.succeed(&sweep("--clones whole.lbl alone.lbl --out t.csv --shard 1/2"));
    SITE.write(desk.0.path(), "alone", |_| -0.5);
    desk.refuse(&sweep("--clones whole.lbl alone.lbl --out t.csv"), "other inputs");
    Ok(())
}

#[test]
fn the_odds_are_counted_for_each_site_and_drawn() -> TestResult {
    let desk = desk("");
    let latitude = LatLon::from_direction(up_at(SITE.centre_m)).latitude_deg;
    desk.write("sites.csv", format!("name,lat,lon\n<b>Ramp,{latitude},0\nOff the DEM,-80,0\n"));
    // The Sun's elevation changes with the touchdown, so its median parts the cases in two.
    let flags = "--sites sites.csv --disperse 30 --samples 20 --out t.csv";
    desk.attempt(&sweep(flags));
    let mut lowest = columns(&desk.read("t.csv"))?["/Site/Mast.min(sun_el_deg)"].clone();
    lowest.sort_by(f64::total_cmp);
    let rule = format!("/Site/Mast.sun_el_deg>{}", (lowest[4] + lowest[5]) / 2.0);
    let ran = desk.attempt(&sweep(&format!("{flags} --limit {rule} --report r.html")));
    assert_eq!(ran.status, Some(1));
    // Wilson's interval for 15 of 20 solves (0.75 - p)² = 1.96² p (1 - p) / 20.
    for line in [
        "15 of 20 cases kept every flight rule: 75.0%, or 53.1% to 88.8% with 95% confidence\n  5 broke /Site/Mast.sun_el",
        "site Off the DEM\n",
        "In all, 15 of 40 cases kept every flight rule: 37.5%\n",
        "  20 did not finish",
    ] {
        assert!(ran.stdout.contains(line), "{line}\n{}", ran.stdout);
    }
    let page = desk.read("r.html");
    assert_eq!([page.matches("<circle").count(), page.matches("class=\"cross\"").count()], [15, 25]);
    assert!(
        page.contains("A histogram of height_m")
            && page.contains("&lt;b&gt;Ramp")
            && !page.contains("<b>Ramp")
    );
    Ok(())
}

#[test]
fn bad_sampling_is_refused_and_nothing_is_written() -> TestResult {
    let desk = desk("");
    for (flags, cause) in [
        ("--disperse -5", "outside 0 to"),
        ("--disperse nan", "outside 0 to"),
        ("--disperse 5,5,5,5", "300,100,45"),
        ("--disperse 5 --samples 0", "at least 1"),
        ("--disperse 5 --samples 99999999999", "lower --samples"),
        ("--disperse 5 --vary /Site.perilune:site:latitude=1,2", "--disperse sets it too"),
        ("--disperse 5 --report t.csv", "another output"),
        ("--disperse 5 --percentiles site.usda", "is an input"),
        ("--dem-error -1", "--dem-error is -1"),
        ("--dem-error 1 --dem-correlation 0", "--dem-correlation is 0"),
        ("--dem-error 1 --clones ramp.lbl", "leave out --dem-error"),
        ("--disperse 5 --dem-correlation 9", "give --dem-error"),
        ("--samples 5", "would all be alike"),
        ("--clones ramp.lbl --seed 1", "nothing is drawn"),
        ("--clones ramp.lbl --samples 2", "each clone once"),
        ("--clones ramp.lbl absent.tif", "absent.tif"),
    ] {
        desk.refuse(&sweep(&format!("{flags} --out t.csv")), cause);
    }
    assert_eq!(desk.path("").read_dir()?.count(), 3);
    Ok(())
}
