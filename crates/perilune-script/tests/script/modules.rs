//! Modules come from the script's folder and the built-in library, and nowhere else.

use super::{Bench, TestResult};

#[test]
fn a_module_beside_the_script_comes_before_the_library() -> TestResult {
    let bench = Bench::new()?;
    bench.write("work/vectors.rhai", r#"import "parts/own" as own; fn length(a) { own::answer() }"#)?;
    bench.write("work/parts/own.rhai", "fn answer() { wait(1); clock().world_s }")?;
    let script = r#"
        import "vectors" as mine;
        import "perilune://scripts/vectors" as shipped;
        print(mine::length([3, 4, 0]));
        print(shipped::length([3, 4, 0]));"#;
    assert_eq!(bench.run(script)?, ["1.0", "5.0"]);
    Ok(())
}

#[test]
fn nothing_outside_the_folder_is_read() -> TestResult {
    for path in ["../outside", r"..\\outside", "parts/../../outside", "ABSOLUTE", "link"] {
        let bench = Bench::new()?;
        bench.write("outside.rhai", "")?;
        bench.write("work/parts/own.rhai", "")?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(bench.path("outside.rhai"), bench.path("work/link.rhai"))?;
        let path = path.replace("ABSOLUTE", &bench.path("outside").to_string_lossy().replace('\\', "/"));
        let error = bench.failure(&format!("import \"{path}\";"))?;
        assert!(error.message.contains("own folder") || (cfg!(not(unix)) && path == "link"), "{error}");
    }
    Ok(())
}

#[test]
fn a_bad_import_names_the_file_at_fault() -> TestResult {
    for (module, script, file, cause) in [
        ("", r#"import "vector";"#, "main.rhai:1", "did you mean `vectors`"),
        ("\nlet = 1;", r#"import "a";"#, "a.rhai:2", "syntax error"),
        (r#"import "main";"#, r#"import "a";"#, "main.rhai:1", "imports itself"),
        ("\n\nfn f() { assert(false) }", r#"import "a" as a; a::f();"#, "a.rhai:3", "assertion failed"),
        ("\nfn f() { zoom(-1) }", r#"import "a" as a; a::f();"#, "a.rhai:2", "clearance_m"),
        ("", "import \"vectors\" as v;\nv::dot([], []);", "main.rhai:2", "out of bounds"),
        ("", r#"import "vectors" as v; v::lenght([]);"#, "main.rhai:1", "did you mean `length`"),
    ] {
        let bench = Bench::new()?;
        bench.write("work/a.rhai", module)?;
        let error = bench.failure(script)?;
        assert!(error.trace[0].to_string().ends_with(file) && error.message.contains(cause), "{error}");
    }
    Ok(())
}

#[test]
fn imports_are_known_before_a_run_and_recorded_during_it() -> TestResult {
    let bench = Bench::new()?;
    bench.write("work/a.rhai", r#"fn late() { import "parts/b" as b; } fn never() { import "gone"; }"#)?;
    bench.write("work/parts/b.rhai", r#"import "c";"#)?;
    for name in ["parts/c", "constant", "computed1"] {
        bench.write(&format!("work/{name}.rhai"), "")?;
    }
    let script = r#"
        // import "computed1";
        const NAME = "constant";
        import "a" as a; import "vectors"; import NAME;
        for number in [1] { import `computed${number}`; }
        a::late();"#;
    let [main, a, b, c, constant, computed] = ["main", "a", "parts/b", "parts/c", "constant", "computed1"]
        .map(|name| bench.path(&format!("work/{name}.rhai")));
    let before = perilune_script::imported_files(&bench.write("work/main.rhai", script)?);
    assert_eq!(before, [&a, &constant, &b, &c].map(Clone::clone));

    let inputs = perilune_frames::inputs::Inputs::default();
    let _entered = inputs.enter();
    bench.run(script)?;
    assert_eq!(inputs.files(), [main, a, constant, computed, b, c]);
    Ok(())
}
