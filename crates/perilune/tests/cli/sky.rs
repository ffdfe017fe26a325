//! `perilune sky`, and the report of `perilune run`.

mod report;

use crate::{Desk, TestResult, columns, root};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The Apollo Lunar Surface Journal's figures for the landing.
#[test]
fn one_row_gives_the_sun_of_apollo_11() -> TestResult {
    let table =
        Desk::new().succeed(&["sky", "--site", "0.6875N,23.4333E", "--epoch", "20 July 1969 20:17:39"]);
    let header = "utc,et_s,ground_m,sun_az_deg,sun_el_deg,sun_distance_m,sun_visible,\
                  earth_az_deg,earth_el_deg,earth_distance_m,earth_visible";
    assert!(table.starts_with(&format!("{header}\n1969-07-20T20:17:39.000Z,")), "{table}");
    let sky = columns(&table)?;
    assert!((sky["sun_el_deg"][0] - 10.65).abs() < 0.05 && (sky["sun_az_deg"][0] - 88.81).abs() < 0.05);
    assert_eq!([&sky["sun_visible"], &sky["earth_visible"]], [&[1.0]; 2]);
    Ok(())
}

#[test]
fn a_series_runs_up_to_and_including_its_duration() -> TestResult {
    for (series, rows) in
        [("0.3s --every 0.1s", 4), ("100min --every 1h", 2), ("0", 1), ("2d", 49), ("10min", 11)]
    {
        let line = format!("sky --site -89.5,-137 --base sphere --epoch 2027-03-01 --duration {series}");
        assert_eq!(columns(&Desk::new().succeed(&words(&line)))?["et_s"].len(), rows, "{series}");
    }
    Ok(())
}

#[test]
fn threads_change_no_byte_and_no_rows_order() -> TestResult {
    let table = |threads: u32| {
        let line = format!(
            "sky --site -89.5,-137 --mast 2 --epoch 2027-03-01 --duration 24d --every 1min --threads {threads}"
        );
        Desk::new().succeed(&words(&line))
    };
    let alone = table(1);
    assert!(alone == table(3));
    let times: Vec<f64> =
        alone.lines().skip(1).filter_map(|row| row.split(',').nth(1)?.parse().ok()).collect();
    assert!(
        times.len() == 34_561
            && times.array_windows().all(|[before, after]| (after - before - 60.0).abs() < 1e-6)
    );
    Ok(())
}

#[test]
fn windows_give_blue_ghosts_totality_whatever_the_step() {
    let line = "sky --site 18.56,61.81 --mast 2 --epoch 2025-03-10 --duration 10d --windows";
    let ran = Desk::new().attempt(&words(line));
    let totality: Vec<&str> = ran.stdout.lines().filter(|row| row.starts_with("totality,")).collect();
    assert!(totality.len() == 1 && totality[0].starts_with("totality,2025-03-14T06:17:"), "{}", ran.stdout);
    assert!(
        totality[0].ends_with(",totality begins,totality ends") && ran.stderr.contains("earth_view 100.00%")
    );
    assert_eq!(Desk::new().succeed(&words(&format!("{line} --every 5d"))), ran.stdout);
}

#[test]
fn a_users_kernels_add_a_body() -> TestResult {
    let desk = Desk::new();
    for name in ["paths.bsp", "frames.tf"] {
        desk.write(name, std::fs::read(root().join("tests/reference/kernels").join(name))?);
    }
    let line = "sky --site 0,0 --body Phobos --epoch 2026-12-09";
    desk.refuse(&words(line), "--kernel");
    let sky = columns(&desk.succeed(&words(&format!("{line} --kernel paths.bsp --kernel frames.tf"))))?;
    assert!((2.06e11..2.5e11).contains(&sky["sun_distance_m"][0]), "Mars keeps between 1.38 and 1.67 au");
    desk.refuse(
        &words(&format!("{line} --duration 2d --kernel paths.bsp --kernel frames.tf")),
        "object Phobos for 2026-12-08",
    );
    Ok(())
}

#[test]
fn bad_input_is_refused_before_any_row() {
    let desk = Desk::new();
    desk.write("cut.bsp", "DAF/SPK ");
    let cases = [
        ("--site 95,0 --epoch 2027-01-01", "latitude 95"),
        ("--site 0,0 --epoch 03/04/2027", "either way round"),
        ("--site 0,0 --epoch 2060-06-01 --duration 1y", "span 1965-01-01"),
        ("--site 0,0 --epoch 2027-01-01 --duration 30", "no unit"),
        ("--site 0,0 --epoch 2027-01-01 --duration 1d --every 0s", "--every"),
        ("--site 0,0 --epoch 2027-01-01 --duration 10y --every 1s", "rows"),
        ("--site 0,0 --epoch 2027-01-01 --windows", "--duration"),
        ("--site 0,0 --epoch 2027-01-01 --mast -1", "--mast"),
        ("--site 0,0 --epoch 2027-01-01 --mast NaN", "--mast"),
        ("--site 0,0 --epoch 2027-01-01 --base none", "no ground"),
        ("--site 0,0 --epoch 2027-01-01 --body Mars --dem mars.tif", "smooth sphere"),
        ("--site 0,0 --epoch 2027-01-01 --kernel cut.bsp", "cut.bsp: it is truncated"),
    ];
    for (flags, cause) in cases {
        let ran = desk.attempt(&words(&format!("sky {flags}")));
        assert!(
            ran.status == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{flags}: {}",
            ran.stderr
        );
    }
}
