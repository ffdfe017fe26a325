//! Which files a load reads, and which it only names.

use perilune_frames::inputs::Inputs;

use super::*;

#[test]
fn a_load_records_what_it_reads_and_lists_what_it_names() -> TestResult {
    let folder = Folder::new();
    folder.write("parts/part.usda", "#usda 1.0\ndef \"Part\" {\nasset perilune:fmu:file = @heat.fmu@\n}");
    folder.write("model.bin", [0; 4]);
    folder.write(
        "model.gltf",
        r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Hull"}],
            "buffers": [{"byteLength": 4, "uri": "model.bin"}], "images": [{"uri": "paint.png"}]}"#,
    );
    let prims = r#"def Xform "Site" (references = @parts/part.usda@</Part>) {
        double perilune:site:latitude = 0
        double perilune:site:longitude = 0
        asset[] perilune:terrain:dems = [@a.tif@, @b.tif@]
        asset perilune:script = @kit.usdz[main.rhai]@
        asset perilune:model = @model.gltf#Hull@
        asset notes = @notes.txt@
        asset builtIn = @perilune://scripts/vectors.rhai@
        asset empty = @@
    }"#;
    let inputs = Inputs::default();
    let _entered = inputs.enter();
    let scene = folder.load([METRES, prims].concat())?;

    let read = ["scene.usda", "parts/part.usda", "model.gltf", "model.bin"].map(|name| folder.path(name));
    assert_eq!(inputs.files(), read);
    let later = ["paint.png", "notes.txt", "parts/heat.fmu", "kit.usdz", "a.tif", "b.tif"];
    let mut expected: Vec<_> = later.map(|name| folder.path(name)).into_iter().chain(read).collect();
    let mut named = scene.named_files();
    expected.sort();
    named.sort();
    assert_eq!(named, expected);
    Ok(())
}
