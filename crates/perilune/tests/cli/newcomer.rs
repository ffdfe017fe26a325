use crate::Desk;

#[test]
fn the_starter_mission_runs_and_passes_its_test() {
    let desk = Desk::new();
    desk.succeed(&["new", "my mission"]);
    let printed = desk.succeed(&["run", "my mission/mission.usda"]);
    // Its rims go 10 m, and slip by a tenth.
    assert!(printed.contains("Drove 9.0 m north") && printed.contains("Wh made"), "{printed}");
    assert!(desk.succeed(&["test", "my mission"]).contains("1 passed"));
}

#[test]
fn new_replaces_nothing() {
    let desk = Desk::new();
    desk.write("drive.rhai", "mine");
    desk.refuse(&["new", "."], "drive.rhai");
    assert_eq!(desk.read("drive.rhai"), "mine");
    assert!(!desk.path("mission.usda").exists());
}

#[test]
fn every_command_has_examples_completions_and_a_row_in_the_manual() {
    let desk = Desk::new();
    let (help, completions) = (desk.succeed(&["--help"]), desk.succeed(&["completions", "bash"]));
    let manual = std::fs::read_to_string(crate::root().join("docs/command-line.md")).expect("the manual");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 9, "{help}");
    for command in commands {
        assert!(desk.succeed(&[command, "--help"]).contains("Example"), "{command}");
        assert!(completions.contains(command) && manual.contains(&format!("| `{command}")), "{command}");
    }
}
