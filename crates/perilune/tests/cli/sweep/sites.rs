//! A list of sites is read rightly, or refused.

use perilune::jobs::{CaseRecord, Monitor, Status, SweepJob, scene_asset};

use crate::Desk;

/// Each site's name and place as the sweep's rows give them, or the first problem.
fn places(text: &str) -> Result<Vec<(String, f64, f64)>, String> {
    let desk = Desk::new();
    desk.write("sites.csv", text);
    let mut job = SweepJob::new(scene_asset("builtin:apollo11").expect("a shipped scene"));
    (job.options.duration_s, job.options.base) = (Some(0.0), "sphere".parse().ok());
    job.sites = Some(desk.path("sites.csv"));
    let site = |case: CaseRecord| {
        let angle = |column: usize| case.varied[column].1.parse().expect("an angle");
        if case.status == Status::Ok {
            Ok((case.varied[0].1.clone(), angle(1), angle(2)))
        } else {
            Err(case.message)
        }
    };
    job.run(&Monitor::default()).map_err(|problem| problem.to_string())?.cases.into_iter().map(site).collect()
}

#[test]
fn every_spelling_of_two_sites_gives_the_same_places() {
    for text in [
        "name,lat,lon\nA,-85.5,-137\nB,10,20\n",
        "name,lat,lon,notes,ridge\nA,-85.5,-137,high lat,Long Ridge\nB,10,20\n",
        "name,Latitude,N/S,Longitude,E/W\nA,85.5,S,137,W\nB,10,N,20,E\n",
        "name,lat,lat_dir,lon,lon_dir\nA,85.5,south,137,west\nB,10,North,20,East\n",
        "name,GPSLatitudeRef,GPSLatitude,GPSLongitudeRef,GPSLongitude\nA,S,85.5,W,137\nB,N,10,E,20\n",
        "name,lat,,lon,\nA,85.5,S,137,W\nB,10,N,20,E\n",
        "name,lat,lon,hemisphere\nA,85.5,137,SW\nB,10,20,NE\n",
        "name,lat,lon,hemisphere\nA,-85.5,-137,S\nB,10,20,N\n",
        "name,lat,lon,hemisphere\nA,-85.5,-137,far\nB,10,20,near\n",
        "name,lat,lon,aspect\nA,-85.5,-137,E\nB,10,20,S\n",
        "name,Latitude (N/S),Longitude (E/W)\nA,85.5 S,137 W\nB,10 N,20 E\n",
        "Sites by latitude, longitude and name\nlon,lat,name\n-137,-85.5,A\n20,10,B\n",
        "Sites by latitude, longitude and name\nname;lat;lon\nA;-85,5;-137\nB;10;20\n",
        "Latitude limit,85,Longitude limit,30\nname,lat,lon\nA,-85.5,-137\nB,10,20\n",
        "name,lat,lon\n,deg,deg\nA,-85.5,-137\nname,lat,lon\nB,10,20\n",
        "name,lat,lon,notes\nA,-85.5,-137,\"flat, sunny,\nand 3 km, or so, wide\"\nB,10,20,6\" rocks\n",
    ] {
        assert_eq!(places(text), Ok(vec![("A".into(), -85.5, -137.0), ("B".into(), 10.0, 20.0)]), "{text}");
    }
}

#[test]
fn a_list_that_could_be_misread_is_refused_with_its_cause() {
    for (text, cause) in [
        ("name,lat,lon,notes\nA,1,2,\"good\nB,3,4,ok\n", "quote on line 2"),
        ("name,lat,lon,notes\nA,1,2,\"good\nB,3,4,ok\nC,5,6,\"fine\n", "quote on line 2"),
        ("name,lat,lon,notes\nA,1,2,\"good, flat\nB,3,4,\"fine, too\n", "quote on line 2"),
        ("name,lat,lon\nA,?,?\nB,3,4\n", "line 2 of the sites"),
        ("name,lat,lon\n\"A,1,2\nB,3,4\n", "quote on line 2"),
        ("name,Lat (degS),Lon (degE)\nA,1,2\n", "north and east"),
        ("name,Lat ºS,Lon ºE\nA,1,2\n", "north and east"),
        ("name,Southern latitude,Longitude\nA,1,2\n", "north and east"),
        ("name,LatS,LonW\nA,1,2\n", "north and east"),
        ("name,lat,S,lon,W\nA,1,,2,\n", "north and east"),
        ("name,lat,lon\n,°S,°W\nA,1,2\n", "north and east"),
        ("name,Latitude (N/S),Longitude (E/W)\nA,1,2\n", "north and east"),
        ("name,lat,min,lon,min\nA,1,30,2,15\n", "decimal degrees"),
        ("name,lat,lon,pole\nA,85,2,S\n", "`pole`"),
        ("name,lat,N/S,lon\nA,85,S,2\nB,86,,3\n", "line 3 of the sites: its hemisphere is blank"),
        ("name,lat,N/S,lon\nA,-85,N,2\n", "disagree"),
        ("lat,lon\n1,2\nlon,lat\n3,4\n", "lines 1 and 3"),
    ] {
        let problem = places(text).expect_err(text);
        assert!(problem.contains(cause), "{text}: {problem}");
    }
}
