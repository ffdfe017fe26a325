//! A script that loops or grows without end is stopped, and none reaches outside.

use super::{TestResult, check_failure};

#[test]
fn a_loop_that_never_waits_is_stopped() -> TestResult {
    check_failure("loop { try { wait(0); } catch {} }", 2, 1, "without waiting")
}

#[test]
fn endless_recursion_is_stopped() -> TestResult {
    check_failure("fn down() { down() } down();", 2, 1, "nested more than")
}

#[test]
fn endless_growth_is_stopped() -> TestResult {
    for growth in [
        r#"let text = "x"; loop { text += text; }"#,
        "let list = [1]; loop { list += list; }",
        "let tree = []; loop { tree = [tree, tree]; }",
        "[].pad(1000000000000, 0);",
        // Rhai itself never weighs this map.
        r#"let page = ""; page.pad(100000, 'x'); let book = #{}; for i in 0..5000 { book[`${i}`] = page + i; }"#,
    ] {
        check_failure(growth, 2, 1, "too large")?;
    }
    Ok(())
}

#[test]
fn there_is_no_wall_clock_and_no_eval() -> TestResult {
    check_failure("sleep(1000);", 2, 1, "wait(seconds)")?;
    check_failure("sleep(1000.0);", 2, 1, "wait(seconds)")?;
    check_failure("timestamp();", 2, 1, "no function `timestamp`")?;
    check_failure(r#"eval("1");"#, 2, 1, "eval")
}

#[test]
fn a_value_too_deep_for_a_command_is_refused() -> TestResult {
    check_failure("let deep = 1; for i in 0..100 { deep = [deep]; } zoom(deep);", 2, 1, "nested more than")
}
