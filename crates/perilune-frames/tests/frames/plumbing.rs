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

#[test]
fn a_name_that_no_file_can_take_is_refused_at_once() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    for name in ["", "absent/", "absent/.", "absent/t.csv", &"n".repeat(300)] {
        assert!(StagedFile::create(&folder.path().join(name)).is_err(), "{name}");
    }
    assert_eq!(fs::read_dir(folder.path())?.count(), 0);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let link = folder.path().join("latest.csv");
    std::os::unix::fs::symlink("monday.csv", &link)?;
    StagedFile::write_whole(&link, "rows")?;
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(folder.path().join("monday.csv"))?, "rows");
    Ok(())
}

#[cfg(unix)]
#[test]
fn the_file_behind_a_descriptor_is_added_to_even_by_a_format_that_seeks() -> std::io::Result<()> {
    use std::{io::Seek, os::fd::AsRawFd};

    let mut log = tempfile::NamedTempFile::new()?;
    log.write_all(b"earlier ")?;
    let mut file = StagedFile::create(format!("/dev/fd/{}", log.as_raw_fd()).as_ref())?;
    file.write_all(b"????body")?;
    file.rewind()?;
    file.write_all(b"head")?;
    file.commit()?;
    assert_eq!(fs::read_to_string(log.path())?, "earlier headbody");
    Ok(())
}
