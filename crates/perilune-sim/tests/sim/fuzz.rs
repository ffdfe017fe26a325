//! Whatever a flight rule says is used or refused, and never panics or hangs.

use perilune_sim::Limit;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_limit_that_is_read_has_a_column_and_a_finite_bound(text in "(/A\\.b|é| |[<>=]|nan|inf|1e999|-?[0-9.]{1,3}){0,6}") {
        if let Ok(limit) = text.parse::<Limit>() {
            prop_assert!(!limit.column().is_empty() && limit.margin(0.0).is_finite());
        }
    }
}
