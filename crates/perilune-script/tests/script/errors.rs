//! An error gives the line, the cause and the nearest valid name.

use super::{Bench, TestResult, check_failure};

#[test]
fn mistakes_name_their_line_and_the_remedy() -> TestResult {
    for (mistake, cause) in [
        ("let = ;", "syntax error"),
        ("let\u{a0}a = 1;", "invisible character U+00A0"),
        ("wait(1\u{200b});", "invisible character U+200B"),
        (r#"psoe("/Site");"#, "no function `psoe` that takes (string);"),
        ("wiat(1);", "did you mean `wait`"),
        (r#"command("Zom", #{});"#, "did you mean `Zoom`"),
        ("zoom(#{ clearance: 5 });", "did you mean `clearance_m`"),
        (r#"zoom("high");"#, "Zoom"),
        (r#"pose("/Sight");"#, "did you mean `/Site`"),
        ("pose();", "wrong arguments for pose()"),
        ("camera().mdoe;", "did you mean `mode`"),
        ("assert_near(1, 2);", "`assert_near` does not take (i64, i64)"),
        ("assert(1);", "true or false"),
        ("assert_near(1, 1, -1);", "0 or more"),
        ("fn lap(a, b) {} lap(1);", "lap(a, b)"),
        ("set_clock_rate(1.0 / 0.0);", "must be finite"),
        (r#"throw "no fuel";"#, "no fuel"),
        ("[1][5];", "out of bounds"),
    ] {
        check_failure(&format!("wait(1);\n{mistake}\nwait(1);"), 2, 2, cause)?;
    }
    Ok(())
}

#[test]
fn a_failed_assertion_shows_what_was_expected_and_found() -> TestResult {
    for (assertion, shown) in [
        (r#"assert(1 > 2, "too low");"#, "assertion failed: too low"),
        ("assert_near(1.5, 1, 0.25);", "expected: 1 ± 0.25\n    actual: 1.5 (off by 5.000e-1)"),
        ("assert_near(0.0 / 0.0, 1, 9);", "actual: NaN"),
        ("assert_eq(#{ p: [1, 2] }, #{ p: [1, 3] });", "at [\"p\"][1]\n  expected: 3\n    actual: 2"),
        ("assert_eq([1], [1, 2]);", "expected: [1,2]\n    actual: [1]"),
        (r#"assert_eq("1", 1, "kind");"#, "kind: the values differ"),
        (r#"assert_throws(|| 1, "fuel");"#, "actual: no error"),
        (r#"assert_throws(|| { throw "air"; }, "fuel");"#, "actual: air"),
    ] {
        check_failure(&format!("\n\n{assertion}"), 1, 3, shown)?;
    }
    Ok(())
}

#[test]
fn nothing_catches_a_failed_assertion() -> TestResult {
    check_failure("try { assert(false); } catch {}", 1, 1, "assertion failed")?;
    check_failure("try { [1].map(|x| assert(false)); } catch {}", 1, 1, "assertion failed")?;
    check_failure(r#"assert_throws(|| assert(false), "");"#, 1, 1, "the condition is false")
}

#[test]
fn an_error_in_a_function_names_its_caller_too() -> TestResult {
    for failing in ["assert(false)", "zoom(-1)"] {
        let error = Bench::new()?.failure(&format!("fn check() {{\n{failing};\n}}\ncheck();"))?;
        assert_eq!(error.trace.iter().map(|place| place.line).collect::<Vec<_>>(), [2, 4], "{error}");
        assert!(error.to_string().contains(&format!("    2 | {failing};")), "{error}");
    }
    Ok(())
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() -> TestResult {
    let script = "// Höhe\nprint(`a\nb°`);\n";
    let windows = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [script.as_bytes(), windows.as_bytes(), &utf16, script.replace('\n', "\r").as_bytes()] {
        assert_eq!(Bench::new()?.run(bytes)?, ["a\nb°"]);
    }
    Ok(())
}

#[test]
fn a_script_that_is_not_utf8_is_said_to_be_so() -> TestResult {
    // In Windows-1252, B0 is a degree sign, and 93 and 94 are curly quotes.
    let printed = Bench::new()?.run(b"wait(1);\nlet unit = \"\xB0\";\nprint(warnings());")?.concat();
    assert!(printed.contains("main.rhai: the file is not UTF-8, first on line 2"), "{printed}");
    let error = Bench::new()?.run(b"print(\x93a\x94);").err().ok_or("it compiled")?.to_string();
    assert!(error.contains("line 1; save it as UTF-8"), "{error}");
    Ok(())
}

#[test]
fn an_error_becomes_a_diagnostic_with_its_code_and_line() -> TestResult {
    use perilune_frames::{Code, Diagnostic};

    for (script, code) in [("\nassert(false);", Code::Assertion), ("\nwiat(1);", Code::Script)] {
        let error = super::Bench::new()?.failure(script)?;
        let diagnostic = Diagnostic::from(error.clone());
        assert_eq!((diagnostic.code(), diagnostic.place().line), (code, Some(2)));
        assert_eq!(diagnostic.to_string(), error.to_string());
    }
    Ok(())
}
