//! Bad input is refused with its file, its prim and its cause.

use perilune_scene::limits;

use super::*;

#[test]
fn malformed_text_names_its_line() {
    for (text, cause) in [
        ("def Xform \"A\" {\n", "before its brackets are closed"),
        ("def \"A\" {\n double3 a = (1, 2)\n}", "line 6: 2 numbers in brackets, where the type takes 3"),
        ("def \"A\" {\n matrix2d a = ((1, 2), ())\n}", "line 6: 0 numbers"),
        ("def \"A\" {\n string a = \"open\n}", "line 6: this `\"` is never closed"),
        ("def \"A\" {\n string a = “curly”\n}", "line 6: `“` (U+201C)"),
        (
            "// one\n/* two\n */ def \"A\" {\n dobule a = 1\n}",
            "line 8: syntax error at or before `dobule a = 1`",
        ),
        ("def \"A\" {\n perilune:probe = true\n}", "line 6: `perilune:probe` has no type"),
        ("def \"A\" {\n bool a = true\n\n b:c = 1\n}", "line 8: `b:c` has no type"),
        ("def \"A\" {}\ndef \"A\" {}", "two prims called \"A\""),
        ("def \"Solar Panel\" {}", "\"Solar Panel\" in / is not a prim name"),
    ] {
        assert_refused(load(text), &["scene.usda", cause]);
    }
    assert_refused(Folder::new().load(""), &["not a USD file"]);
    assert_refused(Folder::new().load("#usda 1.0\n(metersPerUnit = 0)"), &["`metersPerUnit` is 0"]);
}

#[test]
fn malformed_op_stacks_name_their_prim() {
    for (attribute, entry, cause) in [
        ("double3 xformOp:translate = (1, 2, 3)", "xformOp:translate:a", "did you mean `xformOp:translate`"),
        ("double3 xformOp:translat = (1, 2, 3)", "xformOp:translat", "no kind of op"),
        ("float xformOp:translate = 3", "xformOp:translate", "make it a `double3`"),
        ("float4 xformOp:orient = (1, 0, 0, 0)", "xformOp:orient", "make it a `quatd`"),
        ("double3 xformOp:translate = (nan, 0, 0)", "xformOp:translate", "not finite"),
        ("float xformOp:rotateX.timeSamples = { 0: 1, 5: 1e39 }", "xformOp:rotateX", "not finite"),
        ("double3 xformOp:scale = (1, 0, 1)", "!invert!xformOp:scale", "no inverse"),
    ] {
        let text =
            format!("def Xform \"A\" {{\n{attribute}\nuniform token[] xformOpOrder = [\"{entry}\"]\n}}");
        assert_refused(load(&text), &["scene.usda: /A: ", cause]);
    }
}

#[test]
fn a_bad_site_names_its_prim() {
    let site = |name: &str, latitude: &str, more: &str| {
        format!("def \"{name}\" {{\n{latitude}\ndouble perilune:site:longitude = 0\n{more}\n}}\n")
    };
    let equator = "double perilune:site:latitude = 0";
    for (text, cause) in [
        (site("A", "double perilune:site:latitude = 95", ""), "95"),
        (site("A", "double perilune:site:latitude = inf", ""), "finite"),
        (site("A", "string perilune:site:latitude = \"1\"", ""), "is a `string`, but must be a number"),
        (site("A", "double perilune:site:lattitude = 1", ""), "by `perilune:site:lattitude`, did you mean"),
        (site("A", "", ""), "needs `double perilune:site:latitude`"),
        (site("A", equator, "token perilune:site:body = \"mooon\""), "did you mean `Moon`"),
        (site("A", equator, "asset perilune:script = @lunco://a.rhai@"), "`asset_roots` option lunco=DIR"),
        (site("First", equator, "") + &site("A", equator, ""), "second site, after /First"),
    ] {
        assert_refused(load(&text), &["/A: ", cause]);
    }
}

#[test]
fn a_binary_file_cut_anywhere_is_refused() -> TestResult {
    let (folder, bytes) = (Folder::new(), std::fs::read(reference_stage("random/ops.usdc"))?);
    for length in (8..bytes.len()).step_by(bytes.len() / 40) {
        assert_refused(folder.load(&bytes[..length]), &["scene.usda", "damaged"]);
    }
    assert_refused(
        Scene::load(&folder.write("cut.usdz", b"PK\x03\x04"), &LoadOptions::default()),
        &["cut.usdz", "not a whole usdz"],
    );
    Ok(())
}

#[test]
fn nesting_works_up_to_its_limit() -> TestResult {
    let nested = |depth: usize| "def Xform \"A\" {\n".repeat(depth) + &"}\n".repeat(depth);
    assert_eq!(load(&nested(limits::NESTING))?.prims.len(), limits::NESTING);
    assert_refused(load(&nested(100_000)), &["nest deeper than the limit of 512"]);
    Ok(())
}

#[test]
fn references_that_multiply_past_the_prim_limit_are_refused() {
    let level = |level: usize| {
        let copies: String =
            (0..10).map(|copy| format!("def \"C{copy}\" (references = </L{}>) {{}}\n", level + 1)).collect();
        format!("def \"L{level}\" {{\n{copies}}}\n")
    };
    assert_refused(
        load(&((0..9).map(level).collect::<String>() + "def \"L9\" {}")),
        &["more prims than the limit"],
    );
}

#[test]
fn a_lost_layer_is_still_named_after_ten_thousand_more_references() -> TestResult {
    let level = |level: usize| {
        let copies: String =
            (0..10).map(|copy| format!("def \"C{copy}\" (references = </L{}>) {{}}\n", level + 1)).collect();
        format!("class \"L{level}\" {{\n{copies}}}\n")
    };
    let tops = "class Cube \"L4\" {}\ndef \"Lost\" (references = @lost.usda@) {}\ndef \"Top\" (references = </L0>) {}";
    let scene = load(&((0..4).map(level).collect::<String>() + tops))?;
    assert_eq!(scene.prims.iter().filter(|prim| prim.type_name == "Cube").count(), 10_000);
    assert!(scene.warnings.concat().contains("lost.usda is left out"), "{:?}", scene.warnings);
    Ok(())
}

#[test]
fn a_length_that_would_exhaust_memory_is_refused() -> TestResult {
    let mut bytes = std::fs::read(reference_stage("random/ops.usdc"))?;
    let entry_at = bytes.windows(6).rposition(|name| name == b"PATHS\0").ok_or("no table of contents")?;
    let paths_at = u64::from_le_bytes(bytes[entry_at + 16..entry_at + 24].try_into()?) as usize;
    bytes[paths_at + 6] = 1;
    assert_refused(Folder::new().load(bytes), &["do not fit"]);
    Ok(())
}

#[test]
fn text_that_is_not_utf8_is_said_to_be_so() -> TestResult {
    // In Windows-1252, F6 is an o with an umlaut, and 93 and 94 are curly quotes.
    let scene = Folder::new().load(b"#usda 1.0\ndef \"A\" {\nstring a = \"H\xF6he\"\n}")?;
    assert_warns(&scene, &["scene.usda", "line 3; save it as UTF-8"]);
    let refused = Folder::new().load(b"#usda 1.0\ndef \x93A\x94 {}");
    assert_refused(refused, &["scene.usda", "line 2; save it as UTF-8"]);
    Ok(())
}
