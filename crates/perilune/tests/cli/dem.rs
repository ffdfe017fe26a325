//! DEMs too large to hold, regions and shards of them, and crops from files and from a server on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Seek, SeekFrom, Write},
    net::TcpListener,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use glam::DVec2;
use perilune::{frames::LatLon, terrain::Dem};

use super::*;
use crate::polar_dem::{PolarDem, hills_m, up_at};

const HILLS: PolarDem = PolarDem { centre_m: DVec2::new(0.0, 30_000.0), side: 600, pixel_m: 10.0 };

fn at(point_m: DVec2) -> String {
    let place = LatLon::from_direction(up_at(point_m));
    format!("{},{}", place.latitude_deg, place.longitude_deg)
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

/// The skyline toward longitude 90, from 2 m above a place 100 m along it.
fn toward_the_far_patch(desk: &Desk, dem: &str) -> TestResult<f64> {
    let flags = format!("--site {} --mast 2 --azimuths 4 --base sphere", at(DVec2::X * 100.0));
    Ok(columns(&desk.succeed(&words(&format!("horizon --dem {dem} {flags}"))))?["elevation_deg"][0])
}

/// From an eye at a height to the near edge of a patch 600 m up and 14,900 m away, on the Moon's curve.
fn far_patch_deg(eye_m: f64) -> f64 {
    ((600.0 - eye_m) / 14_900.0 - 14_900.0 / (2.0 * 1_737_400.0_f64)).atan().to_degrees()
}

#[test]
fn a_mosaic_s_far_ground_comes_from_its_overviews_and_a_corrupt_tile_matters_only_nearby() -> TestResult {
    let desk = Desk::new();
    let mut bytes = fs::read(root().join("tests/reference/terrain/mosaic.tif"))?;
    desk.write("whole.tif", &bytes);
    let skyline = |dem: &str, point_m| {
        format!("horizon --dem {dem} --base none --mast 2 --azimuths 4 --site {}", at(point_m))
    };
    let seen = columns(&desk.succeed(&words(&skyline("whole.tif", DVec2::X * 100.0))))?;
    assert!((seen["elevation_deg"][0] - far_patch_deg(102.0)).abs() < 0.01, "{seen:?}");
    assert!(!desk.path("cache").exists());

    // The first frame of ZSTD is a tile of the patch at the pole.
    let frame = bytes.windows(4).position(|magic| magic == [0x28, 0xb5, 0x2f, 0xfd]).ok_or("no tile")?;
    bytes[frame] = 0;
    desk.write("torn.tif", &bytes);
    desk.refuse(
        &words(&skyline("torn.tif", DVec2::X * 100.0)),
        "(columns 4096 to 4607, rows 4096 to 4607) is corrupt",
    );
    desk.succeed(&words(&skyline("torn.tif", DVec2::X * 18_000.0)));
    Ok(())
}

#[test]
fn without_overviews_a_pyramid_is_cached_and_made_again_when_the_file_changes() -> TestResult {
    let (desk, side) = (Desk::new(), 8400);
    let label = fs::read_to_string(PolarDem { centre_m: DVec2::ZERO, side: 2, pixel_m: 5.0 }.write(
        desk.0.path(),
        "big",
        |_| 0.0,
    ))?;
    desk.write(
        "big.lbl",
        label.replace("= 2\n", &format!("= {side}\n")).replace("OFFSET = 0.5", "OFFSET = 4199.5"),
    );
    let mut image = fs::File::create(desk.path("big.img"))?;
    image.set_len(4 * side * side)?;
    let mut raise = |height_m: f32| -> TestResult {
        for row in 4100..4300 {
            image.seek(SeekFrom::Start(4 * (row * side + 7200)))?;
            image.write_all(&height_m.to_le_bytes().repeat(200))?;
        }
        Ok(())
    };
    raise(600.0)?;
    assert!((toward_the_far_patch(&desk, "big.lbl")? - far_patch_deg(2.0)).abs() < 0.01);
    raise(0.0)?;
    assert!(toward_the_far_patch(&desk, "big.lbl")? < 0.0);
    assert_eq!(fs::read_dir(desk.path("cache/pyramids"))?.count(), 2, "one level, and its list of damage");

    fs::remove_dir_all(desk.path("cache"))?;
    desk.write("cache", "a file is in the way");
    desk.refuse(&words("horizon --dem big.lbl --site -89.99,90"), "PERILUNE_CACHE");
    Ok(())
}

#[test]
fn shards_merge_into_the_bytes_of_one_process_and_a_region_is_a_part_of_the_whole() -> TestResult {
    let desk = Desk::new();
    PolarDem { side: 1100, ..HILLS }.write(desk.0.path(), "dem", |point_m| hills_m(point_m, 3000.0));
    let band = |path: &str| -> TestResult<Vec<u8>> { Ok(fs::read(desk.path(path))?.split_off(16_384)) };
    for (job, file) in [
        ("horizon --azimuths 2 --out NAME.tif", "NAME.tif"),
        ("map --azimuths 36 --epoch 2027-03-01 --duration 10d --every 1d --out NAME", "NAME/sun_mean.tif"),
    ] {
        let command = |name: &str, flags: &str| {
            format!("{} --dem dem.lbl --base sphere {flags}", job.replace("NAME", name))
        };
        desk.succeed(&words(&command("whole", "")));
        desk.succeed(&words(&command("parts", "--shard 2/2")));
        desk.refuse(&words(&command("parts", "--merge")), "such as 1/2");
        desk.succeed(&words(&command("parts", "--shard 1/2")));
        desk.refuse(&words(&command("parts", "--merge --mast 1")), "no shard has finished");
        assert!(!desk.path(&file.replace("NAME", "parts")).exists());
        desk.succeed(&words(&command("parts", "--merge")));
        assert!(band(&file.replace("NAME", "whole"))? == band(&file.replace("NAME", "parts"))?, "{job}");
    }
    assert!(!desk.path("parts.shards").exists());

    let flags = "--dem dem.lbl --base sphere --azimuths 2 --out region.tif";
    desk.succeed(&words(&format!("horizon {flags} --region {},500", at(HILLS.centre_m))));
    let [whole, region] =
        ["whole.tif", "region.tif"].map(|name| perilune::terrain::WrittenRaster::open(&desk.path(name)));
    let (whole, region) = (whole?, region?);
    assert!((101..=103).contains(&region.grid.width()));
    let middle_deg = |name: &str, raster: &perilune::terrain::WrittenRaster| -> TestResult<f32> {
        let pixel = raster.grid.pixel_at(up_at(HILLS.centre_m + 3.0)).ok_or("no pixel")?.round();
        let start = raster.start as usize + 4 * (pixel.y as usize * raster.grid.width() + pixel.x as usize);
        Ok(f32::from_ne_bytes(fs::read(desk.path(name))?[start..start + 4].try_into()?))
    };
    assert!((middle_deg("whole.tif", &whole)? - middle_deg("region.tif", &region)?).abs() < 0.05);
    desk.refuse(&words(&format!("horizon {flags} --region -80,0,500")), "does not hold");
    desk.refuse(&words(&format!("horizon {flags} --region -89,0,-5")), "above 0");
    Ok(())
}

/// A desk with the hills as `dem.tif`, which is itself a crop of all of them.
fn desk_with_hills() -> Desk {
    let desk = Desk::new();
    HILLS.write(desk.0.path(), "hills", |point_m| hills_m(point_m, 3000.0));
    desk.succeed(&words(&format!(
        "dem crop hills.lbl --site {} --radius 1e4 --out dem.tif",
        at(HILLS.centre_m)
    )));
    desk
}

fn crop(source: &str, flags: &str) -> String {
    format!("dem crop {source} --site {} --radius 200 --out crop.tif {flags}", at(HILLS.centre_m))
}

fn assert_holds_the_hills(desk: &Desk, name: &str, within_m: f64) -> TestResult {
    let point_m = HILLS.point_m(310, 290);
    let height_m = Dem::open(&desk.path(name))?.0.height_along(up_at(point_m)).ok_or("no ground")?;
    assert!((height_m - hills_m(point_m, 3000.0)).abs() < within_m, "{name}: {height_m}");
    Ok(())
}

#[test]
fn a_nested_crop_is_fine_nearby_and_coarse_far_off() -> TestResult {
    let desk = desk_with_hills();
    desk.succeed(&words(&crop("dem.tif", "--nested")));
    for (name, within_m) in [("crop.tif", 1e-3), ("crop_x4.tif", 0.5), ("crop_x16.tif", 5.0)] {
        assert_holds_the_hills(&desk, name, within_m)?;
    }
    assert!(!desk.path("crop_x64.tif").exists());
    desk.refuse(&words(&crop("dem.tif", "").replace("crop.tif", "dem.tif")), "dem.tif");
    desk.refuse(&words(&crop("80s-2m", "")), "did you mean `80s-20m`");
    assert!(desk.succeed(&["dem", "list"]).contains("LDEM_83S_10MPP_ADJ.TIF"));
    assert!(
        desk.attempt(&words("horizon --site -89.5,10"))
            .stderr
            .contains("dem crop 80s-20m --site -89.5000,10.0000")
    );
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Ranges,
    IgnoresRanges,
    /// Answers every third request with status 503, and cuts every fifth short.
    Flaky,
    /// Refuses this request, counted from 0.
    Refuses(usize),
    Html,
}

/// Serves some bytes on loopback, and gives their address and a count of those sent.
fn serve(file: Vec<u8>, manner: Manner) -> TestResult<(String, Arc<AtomicUsize>)> {
    let (listener, sent) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(AtomicUsize::new(0)));
    let (url, counter) = (format!("http://{}/dem.tif", listener.local_addr()?), sent.clone());
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let lines =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let range = lines.filter_map(|line| {
                let (first, last) = line
                    .to_lowercase()
                    .strip_prefix("range: bytes=")?
                    .split_once('-')
                    .map(|(a, b)| (a.parse(), b.parse()))?;
                Some(first.ok()?..=last.ok()?)
            });
            let range: std::ops::RangeInclusive<usize> = range.last().expect("a range");
            let (status, body) = match manner {
                Manner::Html => ("200 OK".to_owned(), &b"\n<!DOCTYPE html><p>Not here"[..]),
                Manner::IgnoresRanges => ("200 OK".to_owned(), &file[..]),
                Manner::Flaky if number % 3 == 1 => ("503 Busy".to_owned(), &[][..]),
                Manner::Refuses(at) if number == at => ("403 Forbidden".to_owned(), &[][..]),
                _ => (
                    format!(
                        "206 Part\r\nContent-Range: bytes {}-{}/{}",
                        range.start(),
                        range.end(),
                        file.len()
                    ),
                    &file[range],
                ),
            };
            let head =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            let body =
                if manner == Manner::Flaky && number % 5 == 2 { &body[..body.len() / 2] } else { body };
            counter.fetch_add(body.len(), Ordering::Relaxed);
            _ = stream.write_all(&[head.as_bytes(), body].concat());
        }
    });
    Ok((url, sent))
}

#[test]
fn a_crop_fetches_only_what_it_needs_from_any_server_and_resumes() -> TestResult {
    let desk = desk_with_hills();
    let (file, mut needed) = (fs::read(desk.path("dem.tif"))?, 0);
    for manner in [Manner::Ranges, Manner::IgnoresRanges, Manner::Flaky, Manner::Refuses(3)] {
        let (url, sent) = serve(file.clone(), manner)?;
        if manner == Manner::Refuses(3) {
            desk.refuse(&words(&crop(&url, "")), "403");
            assert!(!desk.path("crop.tif").exists());
        }
        desk.succeed(&words(&crop(&url, "")));
        assert_holds_the_hills(&desk, "crop.tif", 1e-3)?;
        fs::remove_file(desk.path("crop.tif"))?;
        match (manner, sent.load(Ordering::Relaxed)) {
            (Manner::Ranges, sent) => needed = sent,
            (Manner::Refuses(_), sent) => assert_eq!(sent, needed + 512, "only the first look is repeated"),
            _ => {}
        }
    }
    assert!(needed < file.len() / 4 && fs::read_dir(desk.path("cache/downloads"))?.count() == 0);
    desk.refuse(&words(&crop(&serve(Vec::new(), Manner::Html)?.0, "")), "a page of HTML");
    Ok(())
}

#[test]
fn a_crop_goes_through_the_proxy_that_the_environment_names() -> TestResult {
    let desk = desk_with_hills();
    let (url, sent_directly) = serve(Vec::new(), Manner::Html)?;
    let (proxy, _) = serve(fs::read(desk.path("dem.tif"))?, Manner::Ranges)?;
    let mut command = desk.command(&words(&crop(&url, "")));
    command.env_clear().env("PERILUNE_CACHE", desk.path("cache"));
    let output = command.env("HTTP_PROXY", proxy.trim_end_matches("/dem.tif")).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(sent_directly.load(Ordering::Relaxed), 0);
    assert_holds_the_hills(&desk, "crop.tif", 1e-3)
}
