//! Damaged kernels and files that are none: each is refused on load, by name and with a remedy.

use std::fs;

use perilune_sky::Ephemeris;

use crate::support::{kernel, repository};

fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("mine.bsp");
    fs::write(&path, bytes).expect("written");
    let message = Ephemeris::load(&[path]).expect_err(cause).to_string();
    assert!(message.contains("mine.bsp") && message.contains(cause), "{message}");
}

fn sound() -> Vec<u8> {
    fs::read(kernel("paths.bsp")).expect("read")
}

#[test]
fn a_kernel_cut_short_anywhere_is_refused() {
    let bytes = sound();
    for length in (8..bytes.len() - 1024).step_by(311) {
        assert_refused(&bytes[..length], "truncated");
    }
}

#[test]
fn a_download_with_a_hole_in_it_is_refused() {
    let mut bytes = fs::read(repository("ephemeris/moon_pa_de440_1965_2060.bpc")).expect("read");
    bytes[500_000..504_096].fill(0);
    assert_refused(bytes, "segment for 31008 is damaged");
}

#[test]
fn a_directory_that_loops_is_refused() {
    let mut bytes = sound();
    bytes[1024..1032].copy_from_slice(&2_f64.to_le_bytes());
    assert_refused(bytes, "directory is damaged");
}

#[test]
fn a_kernel_copied_as_text_is_refused() {
    let with_crlf = sound().split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    assert_refused(with_crlf, "text mode");
}

#[test]
fn other_files_are_told_apart() {
    assert_refused("", "no \\begindata");
    assert_refused("<html>404 Not Found</html>", "not an SPK");
    assert_refused("version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    assert_refused("DAFETF NAIF DAF ENCODED TRANSFER FILE\n", "tobin");
    let message = |path| Ephemeris::load(&[path]).expect_err("no kernel").to_string();
    assert!(message(kernel("absent.bsp")).contains("absent.bsp: cannot read"));
    assert!(message(kernel("")).contains("not a file"));
}

#[test]
fn a_malformed_text_kernel_is_refused_by_line() {
    assert_refused(
        "\\begindata\nBODY399_RADII = ( 6378.1 63x8.1 6356.8 )",
        "line 2: `63x8.1` in BODY399_RADII",
    );
    assert_refused("\\begindata\nBODY399_GM = NaN", "`NaN`");
    assert_refused("\\begindata\nThis is a comment", "\\begintext");
    assert_refused("\\begindata\nKERNELS_TO_LOAD = 'mine.bsp'", "cannot load another");
}

#[test]
fn states_out_of_order_are_refused() {
    let mut bytes = fs::read(kernel("spacing.bsp")).expect("read");
    // The data begin after the header, the summaries and their names.
    let words = bytes[3072..].as_chunks_mut::<8>().0;
    let second_epoch =
        words.iter().position(|word| *word == (8.5e8 + 60_f64).to_le_bytes()).expect("an epoch");
    words[second_epoch] = [0; 8];
    assert_refused(bytes, "segment for -1 is damaged");
}
