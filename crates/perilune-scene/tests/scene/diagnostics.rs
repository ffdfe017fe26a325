//! Errors and warnings have the right code and place, and print as their untyped forms do.

use perilune_frames::{Code, Diagnostic};

use super::*;

#[test]
fn an_error_has_a_code_a_place_and_the_text_of_the_untyped_one() -> TestResult {
    let on_a = |line: &str| format!("def Cube \"A\" {{\n{line}\n}}");
    for (text, code, line, attribute) in [
        (on_a("dobule a = 1"), Code::Malformed, Some(6), None),
        ("def \"A\" {\n".repeat(600), Code::Limit, Some(517), None),
        (on_a("double size = -1"), Code::InvalidValue, None, Some("size")),
        (
            on_a("uniform token[] xformOpOrder = [\"xformOp:scale\"]"),
            Code::UnknownName,
            None,
            Some("xformOpOrder"),
        ),
        (on_a("double perilune:site:latitude = 1"), Code::Missing, None, None),
        (on_a("asset perilune:model = @gone.glb@"), Code::Unreadable, None, None),
    ] {
        let source = (Folder::new(), [METRES, &text].concat());
        let file = source.0.write("scene.usda", source.1);
        let error = Scene::open(&file, &LoadOptions::default()).err().ok_or("it loaded")?;
        let place = error.place();
        assert_eq!(
            (error.code(), place.line, place.attribute.as_deref()),
            (code, line, attribute),
            "{error}"
        );
        assert_eq!(place.file, Some(file.to_string()));
        assert_eq!(place.prim.as_deref(), line.is_none().then_some("/A"));
        let untyped = Scene::load(&file, &LoadOptions::default()).err().ok_or("it loaded")?;
        assert_eq!(error.to_string(), untyped.to_string());
        assert_eq!(Diagnostic::from(untyped).to_string(), error.to_string());
    }
    let missing = Scene::open(&Folder::new().path("gone.usda").into(), &LoadOptions::default());
    assert_eq!(missing.err().map(|error| error.code()), Some(Code::Unreadable));
    Ok(())
}

#[test]
fn each_warning_has_a_code_and_a_place() -> TestResult {
    let scene = load(
        r#"def Points "A" {}
        def Points "B" {}
        def "Lost" (references = @gone.usda@) {}
        def "Stray" {
            double perilune:clock:rate = 2
        }"#,
    )?;
    let found: Vec<_> = scene
        .diagnostics()
        .iter()
        .map(|warning| {
            (warning.code(), warning.place().prim.as_deref(), warning.place().attribute.as_deref())
        })
        .collect();
    assert_eq!(
        found,
        [
            (Code::Unreadable, Some("/Lost"), None),
            (Code::Unsupported, Some("/A"), None),
            (Code::Ignored, Some("/Stray"), Some("perilune:clock:rate")),
        ]
    );
    assert_eq!(scene.warnings[1], "/A, /B: a `Points` is not drawn");
    assert!(scene.diagnostics()[2].remedy().starts_with("it belongs on the prim"));
    assert!(scene.diagnostics().iter().all(|warning| warning.place().file == Some(scene.source.to_string())));
    Ok(())
}
