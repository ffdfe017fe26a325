//! Lists the shipped scenes and scripts, so that the binary runs them from any folder.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let mut files = Vec::new();
    for (folder, extension) in [("scenes", "usda"), ("scripts", "rhai")] {
        println!("cargo::rerun-if-changed=../../{folder}");
        collect(&root.join(folder), extension, &mut files)?;
    }
    files.sort();
    let mut table = String::from("&[\n");
    for file in files {
        let name = file.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        // Checkouts that share a target folder share this table, so it names none of them.
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/../../", {name:?})"#);
        table += &format!("    ({name:?}, include_bytes!({path})),\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundle.rs"), table + "]")?)
}

fn collect(folder: &Path, extension: &str, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, extension, files)?;
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    Ok(())
}
