//! Tells from a script's text whether a call can read one field of its answer.
//!
//! `antenna()` lists every contact so far, so a script that polled it each hour would take time that
//! grows with the square of the run. The list is left out where the script provably never looks at it.
//! Whatever this cannot follow counts as looking.

/// A word or a punctuation mark, and its line.
type Token<'a> = (&'a str, usize);

/// Whether the calls of `function` on `line` can see `field` of their answers, or the answers whole.
pub(crate) fn may_read(source: &str, line: usize, function: &str, field: &str) -> bool {
    let Some(tokens) = tokens(source) else { return true };
    let word = |index: usize| tokens.get(index).map_or("", |token| token.0);
    let before = |index: usize, back: usize| index.checked_sub(back).map_or("", word);
    let picks_another = |next: usize| word(next) == "." && word(next + 1) != field && word(next + 2) != "(";
    let is_only_picked_from = |variable: &str| {
        (0..tokens.len()).filter(|index| word(*index) == variable && before(*index, 1) != ".").all(|index| {
            picks_another(index + 1) || (before(index, 1) == "let" && before(index, 2) != "export")
        })
    };
    let is_narrow = |call: usize| {
        let mut depth = 0;
        let close = (call + 1..tokens.len()).find(|index| {
            depth += i32::from(word(*index) == "(") - i32::from(word(*index) == ")");
            depth == 0
        });
        let Some(next) = close.filter(|_| word(call + 1) == "(").map(|close| close + 1) else { return false };
        let is_bound = before(call, 3) == "let" && before(call, 1) == "=" && word(next) == ";";
        picks_another(next) || (is_bound && is_only_picked_from(before(call, 2)))
    };
    let mut calls = (0..tokens.len()).filter(|index| tokens[*index] == (function, line)).peekable();
    calls.peek().is_none() || !calls.all(is_narrow)
}

/// The tokens outside comments and quoted text. None if the script has a raw string, whose end this
/// cannot find. A `template` string is read as code, since its `${}` parts are.
fn tokens(source: &str) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest, mut line, mut is_in_template) = (Vec::new(), source, 1, false);
    while let Some(first) = rest.chars().next() {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (length, is_kept) = match first {
            _ if is_word(first) => (rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()), true),
            _ if is_in_template => (first.len_utf8(), !first.is_whitespace()),
            '#' if rest.starts_with("#\"") || rest.starts_with("##") => return None,
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => (rest.find("*/")? + 2, false),
            '"' | '\'' => (quoted_length(rest, first)?, false),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let (token, after) = rest.split_at(length);
        is_in_template ^= token == "`";
        tokens.extend(is_kept.then_some((token, line)));
        (rest, line) = (after, line + token.matches('\n').count());
    }
    Some(tokens)
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let (end, _) = text.char_indices().skip(1).find(|(_, letter)| {
        let closes = *letter == quote && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        closes
    })?;
    Some(end + 1)
}

#[cfg(test)]
mod tests {
    use super::may_read;

    #[test]
    fn the_list_is_left_out_only_where_nothing_can_see_it() {
        let unseen = [
            r#"if antenna("/A").contact { n += 1; }"#,
            r#"wait_until(|| antenna(path("(")).range_m < 5, 9);"#,
            "let a = antenna(P); // a relay\nprint(`range ${a.range_m}`); b.a = \"a\";",
        ];
        let seen = [
            "antenna(P).windows.len()",
            "antenna(P).keys()",
            r#"antenna(P)["windows"]"#,
            "print(antenna(P));",
            "antenna(P).contact; all.push(antenna(P));",
            "let a = antenna(P);\nprint(a.contact); print(a.windows);",
            "let a = antenna(P);\nassert_snapshot(\"link\", a, 0);",
            "let a = antenna(P);\nprint(`it's ${a}`);",
            "export let a = antenna(P);",
            "let a = antenna(P);\nexport a;",
            r#"Fn("antenna").call(P).contact"#,
        ];
        for script in unseen {
            assert!(!may_read(script, 1, "antenna", "windows"), "{script}");
        }
        for script in seen {
            assert!(may_read(script, 1, "antenna", "windows"), "{script}");
        }
    }
}
