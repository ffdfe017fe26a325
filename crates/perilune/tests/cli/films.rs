//! Films, where ffmpeg is missing or fails. The Python package's tests hold those that it makes to ffprobe.

use crate::{Desk, TestResult};

const FILM: [&str; 8] =
    ["render", "builtin:apollo11", "--size", "16x8", "--duration", "1s", "--out", "film.mp4"];

#[test]
fn without_ffmpeg_it_says_what_to_install() -> TestResult {
    let desk = Desk::new();
    let output = desk.command(&FILM).env("PATH", "").output()?;
    assert!(
        String::from_utf8(output.stderr)?.contains("apt install ffmpeg") && output.status.code() == Some(2)
    );
    assert!(!desk.path("film.mp4").exists());
    Ok(())
}

#[cfg(unix)]
#[test]
fn what_ffmpeg_refuses_is_told_and_the_earlier_film_stays() -> TestResult {
    let desk = Desk::new();
    desk.write("film.mp4", "earlier");
    // A shell reads its options from ffmpeg's, and refuses them.
    std::os::unix::fs::symlink("/bin/sh", desk.path("ffmpeg"))?;
    let output = desk.command(&FILM).env("PATH", desk.path("")).env_remove("XDG_RUNTIME_DIR").output()?;
    let said = String::from_utf8(output.stderr)?;
    assert!(said.contains("ffmpeg failed: ") && !said.contains("XDG_RUNTIME_DIR"), "{said}");
    assert_eq!((output.status.code(), desk.read("film.mp4").as_str()), (Some(2), "earlier"));
    Ok(())
}

#[test]
fn what_a_film_cannot_hold_is_refused() {
    for (flags, cause) in [
        (["--layer", "depth"], "8 bits"),
        (["--layer", "colour,sun"], "one layer"),
        (["--coco", "c.json"], "COCO"),
    ] {
        Desk::new().refuse(&[&FILM[..], &flags].concat(), cause);
    }
}
