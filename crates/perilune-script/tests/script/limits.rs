//! A script that loops or grows without end is stopped, and none reaches outside.

use super::{Bench, TestResult, check_failure};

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
        // Nor anything that a closure has captured.
        r#"let page = ""; page.pad(100000, 'x'); let book = #{}; let add = |i| book[`${i}`] = page + i; for i in 0..5000 { add.call(i); }"#,
        r#"fn fill(page) { for i in 0..5000 { this[`${i}`] = page + i; } } let page = ""; page.pad(100000, 'x'); let book = #{}; book.fill(page);"#,
        "let list = []; for i in 0..5000 { let big = []; big.pad(20000, 0.5); list.push(|| big); }",
        "let chain = || 0; for i in 0..5000 { let big = []; big.pad(20000, 0.5); let last = chain; chain = || [last, big]; }",
    ] {
        check_failure(growth, 2, 1, "too large")?;
    }
    Ok(())
}

#[test]
fn closures_may_share_a_value_or_capture_themselves() -> TestResult {
    let script = "
        let big = []; big.pad(40000, 0.5);
        let readers = []; for i in 0..100 { readers.push(|| big.len()); }
        let counter = #{ count: 0 };
        counter.peek = || counter.count;
        counter.run = || { for i in 0..2000 { this.count += i; } };
        counter.run();
        print([readers[99].call(), counter.count]);";
    assert_eq!(Bench::new()?.run(script)?, ["[40000, 1999000]"]);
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
