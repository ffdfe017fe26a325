use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use perilune_frames::{
    StagedFile,
    inputs::{self, Inputs},
};

/// A folder with these files, each holding its own name and written an hour ago.
fn folder_of<const N: usize>(names: [&str; N]) -> io::Result<(tempfile::TempDir, [PathBuf; N])> {
    let folder = tempfile::tempdir()?;
    for name in names {
        let mut file = File::create(folder.path().join(name))?;
        file.write_all(name.as_bytes())?;
        file.set_modified(SystemTime::now() - Duration::from_secs(3600))?;
    }
    let paths = names.map(|name| folder.path().join(name));
    Ok((folder, paths))
}

#[cfg(unix)]
#[test]
fn no_spelling_of_an_input_can_be_written() -> io::Result<()> {
    let (folder, [input]) = folder_of(["relay.oem"])?;
    let path = |name| folder.path().join(name);
    fs::create_dir(path("sub"))?;
    fs::hard_link(&input, path("hard"))?;
    std::os::unix::fs::symlink("relay.oem", path("soft"))?;
    std::os::unix::fs::symlink(".", path("here"))?;

    let _entered = Inputs::default().enter();
    inputs::read(&input)?;
    for name in ["relay.oem", "sub/../relay.oem", "hard", "soft", "here/relay.oem"] {
        let refusal = StagedFile::write_whole(&path(name), "rows").expect_err(name).to_string();
        assert!(refusal.contains("is an input"), "{refusal}");
    }
    assert_eq!(fs::read_to_string(&input)?, "relay.oem");
    inputs::unrecorded(|| StagedFile::write_whole(&input, "updated"))?;
    assert_eq!(fs::read_to_string(&input)?, "updated");
    Ok(())
}

#[test]
fn an_input_that_is_read_after_the_output_began_is_spared() -> io::Result<()> {
    let (folder, [late]) = folder_of(["late.usda"])?;
    let record = Inputs::default();
    let _entered = record.enter();
    let output = StagedFile::create(&late)?;
    let case = record.part();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let _entered = case.enter();
            inputs::open(&late).is_ok()
        });
    });
    assert!(output.commit().is_err());
    assert_eq!(fs::read_to_string(&late)?, "late.usda");
    assert_eq!(fs::read_dir(folder.path())?.count(), 1);
    Ok(())
}

#[test]
fn two_outputs_cannot_share_a_name() -> io::Result<()> {
    let (folder, []) = folder_of([])?;
    fs::create_dir(folder.path().join("sub"))?;
    let (record, table) = (Inputs::default(), folder.path().join("t.csv"));
    let claim = record.claim(&table)?;
    let _entered = record.part().enter();
    assert!(StagedFile::create(&folder.path().join("sub/../t.csv")).is_err());
    drop(claim);
    StagedFile::write_whole(&table, "rows")
}

#[test]
fn a_frozen_record_gives_files_as_they_were() -> io::Result<()> {
    let (folder, [scene, model, module]) = folder_of(["scene", "model", "123456789"])?;
    let absent = folder.path().join("absent");
    let record = Inputs::frozen();
    let _entered = record.enter();
    for path in [&scene, &model, &module, &absent] {
        record.note(path);
    }
    for path in [&scene, &model, &absent] {
        fs::write(path, "saved midway")?;
    }
    fs::remove_file(&module)?;

    assert_eq!(inputs::read(&scene)?, b"scene");
    assert_eq!(io::read_to_string(inputs::open(&model)?)?, "model");
    assert!(inputs::is_file(&module) && !inputs::is_file(&absent));
    // The check value in every catalogue of CRCs.
    assert_eq!(record.checksum(&module)?, 0xCBF4_3926);
    assert_eq!((record.files(), record.changed()), (vec![scene, model, module], None));
    Ok(())
}

#[test]
fn a_frozen_record_names_a_change_that_it_cannot_undo() -> io::Result<()> {
    let (_folder, [late, large]) = folder_of(["late", "large"])?;
    let record = Inputs::frozen();
    File::options().write(true).open(&late)?.set_modified(SystemTime::now())?;
    record.note(&late);
    assert_eq!(record.changed(), Some(late));

    let file = File::options().write(true).open(&large)?;
    file.set_len(200 << 20)?;
    file.set_modified(SystemTime::UNIX_EPOCH)?;
    let record = Inputs::frozen();
    record.note(&large);
    assert_eq!(record.changed(), None);
    file.set_len(1)?;
    assert_eq!(record.changed(), Some(large));
    Ok(())
}
