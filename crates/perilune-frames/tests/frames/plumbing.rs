use std::{fs, io::Write};

use perilune_frames::{StagedFile, text};

#[test]
fn an_abandoned_file_leaves_the_earlier_one_alone() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("table.csv");
    StagedFile::write_whole(&path, "first")?;
    StagedFile::create(&path)?.write_all(b"half of the sec")?;
    assert_eq!(fs::read_to_string(&path)?, "first");
    assert_eq!(fs::read_dir(folder.path())?.count(), 1);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions() -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("table.csv");
    fs::write(&path, "first")?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o660))?;
    StagedFile::write_whole(&path, "second")?;
    assert_eq!(fs::metadata(&path)?.permissions().mode() & 0o777, 0o660);
    Ok(())
}

#[test]
fn byte_order_marks_are_honoured() {
    assert_eq!(text::decode(b"\xEF\xBB\xBFab"), "ab");
    assert_eq!(text::decode(b"\xFF\xFEa\0b\0"), "ab");
}

#[test]
fn formulas_become_text_and_numbers_stay_numbers() {
    assert_eq!(["=1+1", "-89.5", "Peak"].map(text::spreadsheet_safe), ["'=1+1", "-89.5", "Peak"]);
}
