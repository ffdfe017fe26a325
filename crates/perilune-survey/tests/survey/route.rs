//! Route files as people save them, and timetables held to spherical trigonometry.

use std::path::Path;

use perilune_frames::{AzEl, Code, LatLon, MOON_RADIUS_M};
use perilune_sky::Epoch;
use perilune_survey::route::{Route, Waypoint};
use perilune_terrain::{Base, Terrain, TerrainSpec};
use proptest::prelude::*;

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

const LINE: &str = "[[222, -89.5], [223, -89.4]]";
/// The same two places in south polar stereographic, as `ogr2ogr -t_srs IAU_2015:30135` gives them.
const PROJECTED: &str =
    "[[-10145.205311617111875, -11267.391984593552479], [-12408.398551159760245, -13306.378347779342221]]";
const TIMES: [&str; 2] = ["2027-01-01T00:00:00Z", "2027-01-02T00:00:00Z"];

fn read(text: &str) -> Result<Route, perilune_frames::Diagnostic> {
    Route::parse(text, "way.txt", &Terrain::sphere(MOON_RADIUS_M))
}

fn feature(kind: &str, coordinates: &str, properties: &str) -> String {
    format!(
        r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {{"type": "{kind}", "coordinates": {coordinates}}}}}"#
    )
}

fn collection(crs: &str, features: &[String]) -> String {
    let crs = if crs.is_empty() {
        String::new()
    } else {
        format!(r#""crs": {{"type": "name", "properties": {{"name": {crs:?}}}}},"#)
    };
    format!(r#"{{"type": "FeatureCollection", "name": "way", {crs} "features": [{}]}}"#, features.join(","))
}

#[test]
fn every_way_of_saving_a_route_gives_the_same_places_and_times() -> TestResult {
    let [first, second] = TIMES;
    let listed = format!(r#""coordTimes": {TIMES:?}"#);
    let projected = |crs| collection(crs, &[feature("LineString", PROJECTED, &listed)]);
    let wkt = r#"PROJCS["Moon",GEOGCS["Moon",DATUM["Moon",SPHEROID["Moon",1737400,0]],PRIMEM["Reference",0],UNIT["degree",0.0174532925199433]],PROJECTION["Polar_Stereographic"],PARAMETER["latitude_of_origin",-90],PARAMETER["central_meridian",0],UNIT["metre",1]]"#;
    let files = [
        feature("LineString", LINE, &listed),
        collection(
            "urn:ogc:def:crs:OGC:1.3:CRS84",
            &[feature("LineString", "[[-138, -89.5, 1900.5], [-137, -89.4, 0]]", &listed)],
        ),
        collection(
            "urn:ogc:def:crs:IAU_2015::30100",
            &[feature("MultiLineString", &format!("[{LINE}]"), &format!(r#""coordTimes": [{TIMES:?}]"#))],
        ),
        collection(
            "",
            &[
                feature("Polygon", "[[[0, 0], [1, 0], [1, 1], [0, 0]]]", ""),
                feature(
                    "LineString",
                    LINE,
                    &format!(r#""fid": 1, "speed": null, "coordTimes": "(2:{first},{second})""#),
                ),
            ],
        ),
        feature("LineString", LINE, &format!(r#""coordTimes": {:?}"#, format!("{TIMES:?}"))),
        feature("LineString", LINE, &format!(r#""coordinateProperties": {{"times": {TIMES:?}}}"#)),
        collection(
            "",
            &[
                feature("Point", "[222, -89.5]", &format!(r#""time": "{first}""#)),
                feature("Point", "[223, -89.4]", r#""time": "2027/01/02 00:00:00+00""#),
            ],
        ),
        projected("urn:ogc:def:crs:IAU_2015::30135"),
        projected("urn:ogc:def:crs:ESRI::103878"),
        projected("+proj=stere +lat_0=-90 +lon_0=0 +k=1 +x_0=0 +y_0=0 +R=1737400 +units=m +no_defs"),
        projected(wkt),
        format!("latitude,longitude,utc\n-89.5,222,{first}\n-89.4,223,{second}\n"),
        format!(
            "A traverse\r\nName;Lon;Lat;Time\r\nA;138 W;89,5 S;{first}\r\n\r\nB;137 W;89,4 S;{second}\r\n"
        ),
        format!("X,Y,time\n222,-89.5,{first}\n223,-89.4,{second}"),
    ];
    for file in files {
        let route = read(&file).map_err(|error| format!("{file}: {error}"))?;
        assert!(route.waypoints().len() == 2 && route.warnings().is_empty(), "{file}: {route:?}");
        for (waypoint, ((latitude, longitude), time)) in
            route.waypoints().iter().zip([(-89.5, 222.0), (-89.4, 223.0)].into_iter().zip(TIMES))
        {
            let off_m = MOON_RADIUS_M * waypoint.place.up().distance(LatLon::new(latitude, longitude)?.up());
            assert!(off_m < 1e-6 && waypoint.epoch == Some(time.parse()?), "{file}: {waypoint:?}");
        }
    }
    Ok(())
}

#[test]
fn metres_with_no_system_named_are_in_the_first_dems_projection() -> TestResult {
    let dem = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("../../tests/scenes/physics/saddle.tif");
    let terrain = Terrain::load(&TerrainSpec { dems: vec![dem], base: Base::None, detail_seed: None })?;
    let route = Route::parse("x,y\n0,0\n600,800\n", "way.csv", &terrain)?;
    assert!((route.length_m() - 1000.0).abs() < 1e-3, "{}", route.length_m());
    assert!(route.warnings()[0].to_string().contains("taken to be in the projection of"));
    let error = route.check_against(&terrain, route.waypoints()[0].place).err().ok_or("no error")?;
    assert!(
        error.to_string().starts_with("way.csv:3: point 2:") && error.code() == Code::NotCovered,
        "{error}"
    );
    Ok(())
}

#[test]
fn lines_join_end_to_end_and_points_on_them_are_halts() -> TestResult {
    let degree_m = MOON_RADIUS_M.to_radians();
    let route = read(&collection(
        "",
        &[
            feature(
                "Point",
                "[0.10001, 0]",
                r#""name": "Outcrop", "halt": "2h", "on": "Drill", "off": ["Lamp", "/Site/Heater"]"#,
            ),
            feature("LineString", "[[0, 0], [0.1, 0]]", r#""speed_kmh": 1.8"#),
            feature("LineString", "[[0.1, 0], [0.3, 0]]", r#""Speed (m/s)": "0.25""#),
        ],
    ))?;
    let halt = &route.waypoints()[1];
    assert_eq!(
        (&*halt.name, &halt.loads_on[..], halt.loads_off.len()),
        ("Outcrop", &["Drill".to_owned()][..], 2)
    );
    let timetable = route.timetable(Epoch::default(), None, None)?;
    let [_, halt, end] = timetable.passages() else { return Err("not three places".into()) };
    let times_s = [halt.arrival, halt.departure, end.arrival].map(Epoch::et_s);
    let expected_s = [0.2 * degree_m, 0.2 * degree_m + 7200.0, degree_m + 7200.0];
    assert!(
        times_s.iter().zip(expected_s).all(|(time_s, expected_s)| (time_s - expected_s).abs() < 1e-6),
        "{times_s:?}"
    );
    Ok(())
}

#[test]
fn bad_routes_name_the_file_and_the_point() -> TestResult {
    let line = |coordinates, properties| feature("LineString", coordinates, properties);
    let cases = [
        (
            line("[[222, -89.5], [-89.4, 223]]", ""),
            "way.txt: point 2: its latitude, 223, is past a pole; give the longitude first",
        ),
        (
            line(LINE, r#""coordTimes": ["2027-01-02", "2027-01-01"]"#),
            "way.txt: point 2: its time, 2027-01-01T00:00:00.000Z, is before",
        ),
        (line(LINE, r#""coordTimes": ["2027-01-02", "2027-01-02"]"#), "at the same time"),
        (line(LINE, r#""coordTimes": ["2027-01-02"]"#), "2 points and 1 `coordTimes`"),
        (line(LINE, r#""coordTimes": ["2027-01-02", "soon"]"#), "point 2: `soon` is not an epoch"),
        (line(LINE, r#""speed": 0"#), "way.txt: point 1: its speed is 0 m/s"),
        (line(LINE, r#""speed_mph": 1"#), "the unit of `speed_mph` is not known"),
        (line("[[222, -89.5], [223]]", ""), "point 2: it is not two numbers"),
        (line(PROJECTED, ""), "names no projection"),
        (
            collection("urn:ogc:def:crs:EPSG::3031", &[line(PROJECTED, "")]),
            "`urn:ogc:def:crs:EPSG::3031`, is not one of the Moon's",
        ),
        (
            collection("", &[line(LINE, ""), line(LINE, "")]),
            "point 3: it begins a line 3046 m from the end of the line before",
        ),
        (collection("", &[line(LINE, ""), feature("Point", "[0, 0]", r#""halt": "1h""#)]), "not on a vertex"),
        (collection("", &[]), "no line and no points"),
        ("{\n\"type\": ".to_owned(), "way.txt:2: it is not JSON"),
        ("<gpx/>".to_owned(), "neither GeoJSON nor CSV"),
        ("a,b\n1,2".to_owned(), "no row has the headings"),
        ("lat,lon\n-89.5,222\n223,-89.4".to_owned(), "way.txt:3: point 2: latitude 223 is outside"),
        ("lat,lon,speed\n-89.5,222,0.1\n-89.4,223,-1".to_owned(), "way.txt:3: point 2: its speed is -1 m/s"),
        ("lat,lon,time\n-89.5,222,\n-89.4,223,2027-01-01".to_owned(), "way.txt:2: point 1: it has no time"),
        ("lat,lon,halt\n-89.5,222,a while".to_owned(), "is not a duration"),
    ];
    for (file, cause) in cases {
        let error = read(&file).err().map(|error| error.to_string());
        assert!(
            error.as_ref().is_some_and(|error| error.contains(cause) && error.starts_with("way.txt")),
            "{file}: {error:?}"
        );
    }
    let swapped = read(&line("[[-86, 2], [-86.01, 2]]", ""))?
        .check_against(&Terrain::sphere(MOON_RADIUS_M), LatLon::new(-86.0, 2.0)?);
    assert!(swapped.is_err_and(|error| error.to_string().contains("seem to be swapped")));
    let untimed = read(&line(LINE, r#""sped": 1"#))?;
    assert!(untimed.warnings()[0].to_string().contains("did you mean `speed`?"));
    assert!(
        untimed.timetable(Epoch::default(), None, None).is_err_and(|error| error.code() == Code::Missing)
    );
    Ok(())
}

#[test]
fn a_written_route_reads_back_with_its_halts() -> TestResult {
    let mut halt = Waypoint::timed(LatLon::new(-89.5, 222.0)?, TIMES[0].parse()?);
    halt.halt_s = 3600.0;
    let route = Route::new(vec![halt, Waypoint::timed(LatLon::new(-89.4, 223.0)?, TIMES[1].parse()?)])?;
    let timetable = read(&route.to_feature().to_string())?.timetable(Epoch::default(), None, None)?;
    let times: Vec<_> = timetable.passages().iter().map(|passage| passage.departure.to_string()).collect();
    assert_eq!(times, ["2027-01-01T01:00:00.000Z", "2027-01-02T00:00:00.000Z"]);
    Ok(())
}

#[test]
fn a_vehicle_turns_through_a_corner_and_only_after_a_halt() -> TestResult {
    for (halt, at_corner_deg) in [("0", 45.0), ("1h", 0.0)] {
        let route = read(&format!("lat,lon,halt\n-0.01,0,\n0,0,{halt}\n0,0.01,"))?;
        let timetable = route.timetable(Epoch::default(), Some(1.0), None)?;
        let heading_deg = |past_m: f64| {
            let (up, heading) = timetable.place_and_heading(timetable.passages()[1].distance_m + past_m);
            AzEl::from_local(LatLon::from_direction(up).local_axes().conjugate() * heading).azimuth_deg
        };
        let off_deg = |past_m, expected_deg: f64| {
            ((heading_deg(past_m) - expected_deg + 180.0).rem_euclid(360.0) - 180.0).abs()
        };
        for (past_m, expected_deg) in
            [(-2.0, 0.0), (-1e-9, at_corner_deg), (1e-9, at_corner_deg), (2.0, 90.0)]
        {
            assert!(off_deg(past_m, expected_deg) < 1e-5, "{} at {past_m} m", heading_deg(past_m));
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused(cut in 0_usize..200, junk in "[-0-9,\\[\\]{}\":a-z\n]{0,6}") {
        let file = collection("", &[feature("MultiLineString", &format!("[{LINE}]"), r#""speed": 1"#)]);
        let (head, tail) = file.split_at(cut.min(file.len()));
        match read(&format!("{head}{junk}{tail}")) {
            Ok(route) => prop_assert!(route.length_m().is_finite()),
            Err(error) => prop_assert_eq!(error.place().file.as_deref(), Some("way.txt")),
        }
    }

    #[test]
    fn a_table_with_any_cell_is_read_or_refused(at in 0_usize..12, cell in "(nan|inf|1e308|-1|[-0-9.e,;\t\"TZ:\n]{0,6})") {
        let mut cells = ["lat,", "lon,", "speed,", "utc\n", "-89.5,", "222,", "0.1,", "2027-01-01\n", "-89.4,", "223,", "0.2,", "2027-01-09\n"].map(str::to_owned);
        cells[at] = cell.chars().chain(cells[at].chars().last()).collect();
        match read(&cells.concat()) {
            Ok(route) => prop_assert!(route.length_m().is_finite()),
            Err(error) => prop_assert_eq!(error.place().file.as_deref(), Some("way.txt")),
        }
    }

    #[test]
    fn any_areas_are_read_or_refused(cut in 0_usize..190, junk in "[-0-9e,\\[\\]]{0,4}") {
        let file = collection("", &[feature("Polygon", "[[[222, -89.5], [223, -89.4], [224, -89.5], [222, -89.5]]]", "")]);
        let (head, tail) = file.split_at(file.len().saturating_sub(cut / 3));
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("areas.geojson");
        std::fs::write(&path, format!("{head}{junk}{tail}"))?;
        match perilune_survey::route::read_areas(&path, &Terrain::sphere(MOON_RADIUS_M)) {
            Ok((areas, _)) => prop_assert!(areas.iter().flatten().all(|ring| ring.len() >= 3)),
            Err(error) => prop_assert!(error.to_string().contains("areas.geojson")),
        }
    }

    #[test]
    fn any_ellipse_is_read_or_refused(text in "((nan|inf|1e308|-1|[0-9]{1,6})[,x ]?){0,4}") {
        if let Ok(ellipse) = text.parse::<perilune_survey::Ellipse>() {
            prop_assert!(ellipse.semi_axes_m().iter().all(|axis_m| (0.0..=1e5).contains(axis_m)));
        }
    }
}
