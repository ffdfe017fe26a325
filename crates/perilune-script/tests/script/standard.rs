//! Rhai's standard functions give the right answer or an error.

use super::{Bench, TestResult, check_failure};

/// Checks what each script's last expression prints as.
#[track_caller]
fn check_answers(cases: &[(&str, &str)]) -> TestResult {
    let prints: String = cases.iter().map(|(script, _)| format!("print({{ {script} }});\n")).collect();
    let functions = "fn rising(a, b) { a - b } fn is_long(text) { text.len > 1 }\n";
    let printed = Bench::new()?.run(functions.to_owned() + prints.as_str())?;
    assert_eq!(printed.len(), cases.len());
    for (printed, (script, expected)) in printed.iter().zip(cases) {
        assert_eq!(printed, expected, "{script}");
    }
    Ok(())
}

#[test]
fn sorting_sorts() -> TestResult {
    check_answers(&[
        ("let a = [0.3, 0.1, 0.2]; a.sort(|x, y| x - y); a", "[0.1, 0.2, 0.3]"),
        ("let a = [0.3, 0.1, 0.2]; a.sort_by(|x, y| y - x); a", "[0.3, 0.2, 0.1]"),
        (r#"let a = [0.3, 0.1, 0.2]; a.sort("rising"); a"#, "[0.1, 0.2, 0.3]"),
        ("[3, 1, 2].order(|x, y| x < y)", "[1, 2, 3]"),
        ("[3, 1, 2].order_by(|x, y| if x > y { 1 } else { 0 })", "[1, 2, 3]"),
        ("[21, 12, 11, 22].order(|x, y| x / 10 - y / 10)", "[12, 11, 21, 22]"),
        ("let a = [2, 0.5, 1]; a.sort(); a", "[0.5, 1, 2]"),
        (r#"["b", "c", "a"].order_desc()"#, r#"["c", "b", "a"]"#),
        ("[9007199254740993, 9007199254740992].order()", "[9007199254740992, 9007199254740993]"),
        ("let a = [2, 1]; try { a.sort(|x, y| throw 1) } catch {} a", "[2, 1]"),
    ])
}

#[test]
fn tests_take_an_element_in_each_of_rhais_ways() -> TestResult {
    check_answers(&[
        ("[1, 2, 3].filter(|x| x > 1)", "[2, 3]"),
        ("[1, 2, 3].filter(|| this > 2)", "[3]"),
        ("[5, 6, 7].filter(|x, i| i != 1)", "[5, 7]"),
        ("let least = 2; [1, 2, 3].filter(|x| if x >= least { true })", "[2, 3]"),
        (r#"[1, 2, 3].filter("is_odd")"#, "[1, 3]"),
        ("[[1, 2].some(|x| x > 1), [1, 2].all(|x| x > 1), [].all(|x| false)]", "[true, false, true]"),
        (
            "[[4, 5, 4].index_of(|x| x == 4, 1), [4].index_of(|x| x == 9), [4, 5, 6].find(|x| x < 9, -2)]",
            "[2, -1, 5]",
        ),
        ("let a = [1, 2, 3]; [a.drain(|x| x == 2), a]", "[[2], [1, 3]]"),
        ("let a = [1, 2, 3]; [a.retain(|x| x == 2), a]", "[[1, 3], [2]]"),
        ("let a = [1, 2, 3, 5]; a.dedup(|x, y| y - x < 2); a", "[1, 3, 5]"),
        ("#{ a: 1, b: 2 }.filter(|key, value| value > 1)", r#"#{"b": 2}"#),
        (r#"let m = #{ a: 1, b: 2 }; m.retain(|key| key == "a" && this == 1); m"#, r#"#{"a": 1}"#),
        (
            r#"[["x", "len"].index_of("len"), ["x"].index_of("sky"), ["x", "yy"].index_of("is_long")]"#,
            "[1, -1, 1]",
        ),
        (
            r#"[[2, 3].index_of("is_odd"), [2, 3].index_of("other"), ["a", "a"].index_of("a", -1)]"#,
            "[1, -1, 1]",
        ),
        ("[[1, 2].get(-2), [1, 2].get(-3), [1, 2].get(2)]", "[1, (), ()]"),
    ])
}

#[test]
fn functions_of_floats_take_integers() -> TestResult {
    check_answers(&[
        (
            "[sqrt(4), exp(0), ln(1), log(100), log(8, 2), hypot(3, 4.0), cos(0)]",
            "[2.0, 1.0, 0.0, 2.0, 3.0, 5.0, 1.0]",
        ),
        ("[to_degrees(atan(1, 1)), to_radians(180) / PI()]", "[45.0, 1.0]"),
        (
            "let n = 3; [round(n), n.floor, n.ceiling(), n.is_finite, n.is_nan]",
            "[3.0, 3.0, 3.0, true, false]",
        ),
        (
            "let a = []; for x in range(0, 1, 0.5) { a.push(x) } for n in range(0, 4, 2) { a.push(n) } a",
            "[0.0, 0.5, 0, 2]",
        ),
        (
            "[max(1, 2), max(1, 2.5), to_int(-2.5), is_nan(max(sqrt(-1), 1)), is_nan(min(1.0, sqrt(-1)))]",
            "[2, 2.5, -2, true, true]",
        ),
    ])
}

#[test]
fn comparisons_follow_ieee_754_but_for_the_last_bit() -> TestResult {
    check_answers(&[
        (
            "let inf = 1.0 / 0.0; [1.0 < inf, 1 >= -inf, inf == inf, inf > inf, inf != 1]",
            "[true, true, true, false, true]",
        ),
        ("let nan = 0.0 / 0.0; [nan != 1.0, nan == nan, nan <= 1, nan > 1]", "[true, false, false, false]"),
        ("[0.1 + 0.2 == 0.3, 0.1 + 0.2 <= 0.3, 1 == 1.0, 1e-200 < 2e-200]", "[true, true, true, true]"),
        (r#"[() > 1, "1" == 1, "a" < "b"]"#, "[false, false, true]"),
    ])
}

#[test]
fn what_has_no_right_answer_is_an_error_on_its_line() -> TestResult {
    for (script, line, cause) in [
        ("[2, 1].sort(|x, y|\n x.size - y.size);", 2, "size"),
        (r#"[2, 1].sort(|x, y| "less");"#, 1, "must give a number, true or false"),
        ("[2, 1].sort(|x, y| { let gap = x - y; });", 1, "true or false, not ()"),
        ("[2.0, 0.0 / 0.0].sort(|x, y| x - y);", 1, "not NaN"),
        ("[2.0, 0.0 / 0.0, 1.0].sort();", 1, "cannot order"),
        (r#"[2, "a"].sort();"#, 1, "cannot order 2 and a value of type string"),
        ("const A = [2, 1]; A.sort(|x, y| x - y);", 1, "constant"),
        ("[1, 1].dedup(|x, y| nothing(x));", 1, "no function `nothing`"),
        ("[1, 2].filter(|x| x % 2);", 1, "filter() must give true or false, not 1"),
        (r#"fn count(x) { 1 } [1, 2].all("count");"#, 1, "all() must give true or false"),
        ("#{ a: 1 }.drain(|key, value| value);", 1, "drain() must give true or false"),
        ("[1].find(|a, b, c| true);", 1, "cannot be called"),
        ("let a = [1]; a.set(-2, 5);", 1, "no index -2"),
        ("to_int(0.0 / 0.0);", 1, "integer of NaN"),
        ("clock() > 5;", 1, "a number with a map; name one of its fields"),
        ("0.5 <= clock().utc;", 1, "a number with a text"),
    ] {
        check_failure(script, 2, line, cause)?;
    }
    Ok(())
}
