//! The automaton, held to the library on random patterns.

use fancy_regex::Regex;

use super::Automaton;
use crate::budget::Budget;

struct Writer(u64);

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    /// In a form, `P` stands for a pattern and `C` for one that matches a single character.
    fn pattern(&mut self, forms: &[&str], depth: usize) -> String {
        let form = if depth == 0 { "C" } else { self.pick(forms) };
        let part = |letter| match letter {
            'P' => self.pattern(forms, depth - 1),
            'C' => self.pick(&["a", "b", "é", "[^a]", "[ab]", "(?s:.)", r"\p{Lu}", "(?i:É)"]).to_owned(),
            other => other.to_string(),
        };
        form.chars().map(part).collect()
    }

    fn text(&mut self) -> String {
        (0..8).map(|_| self.pick(&["", "", "a", "a", "b", "é", "É", "\n"])).collect()
    }
}

#[test]
fn it_matches_what_the_library_does() {
    let forms = [
        "PP",
        "PP",
        "(P|P)",
        "(?:P|)",
        "(?:CP)*",
        "C+?",
        "(?:CP){1,2}",
        "C{2,}",
        "^P",
        "P$",
        "(?=P)",
        "(?!P)P",
        "(?<=C)P",
        "P(?<!CC)",
    ];
    let (mut writer, mut matches) = (Writer(1), [0, 0]);
    for _ in 0..400 {
        let pattern = writer.pattern(&forms, 3);
        let (regex, automaton) = (Regex::new(&pattern).unwrap(), Automaton::new(&pattern).unwrap());
        for _ in 0..30 {
            let text = writer.text();
            let expected = regex.is_match(&text).unwrap();
            assert_eq!(automaton.is_match(&text, &Budget::full()), Ok(expected), "{pattern} on {text:?}");
            matches[usize::from(expected)] += 1;
        }
    }
    assert!(matches.iter().all(|&count| count > 2_000), "{matches:?}");
}

#[test]
fn it_makes_the_searches_that_the_library_does() {
    let mut writer = Writer(2);
    for _ in 0..300 {
        let pattern = writer.pattern(&["PP", "(P|P)", "C+", "C+?", "C*P", "PC??", "P$", "C{1,3}"], 3);
        let (regex, automaton) = (Regex::new(&pattern).unwrap(), Automaton::new(&pattern).unwrap());
        for _ in 0..20 {
            let text = writer.text() + &writer.text();
            let expected = regex.find_iter(&text).count() as u64;
            assert_eq!(automaton.count(&text, &Budget::full()), Ok(expected), "{pattern} on {text:?}");
        }
    }
}

#[test]
fn a_search_pays_for_all_that_it_reads_past_its_match() {
    let spent = |pattern: &str, letters: usize| {
        let budget = Budget::full();
        Automaton::new(pattern).unwrap().count(&"a".repeat(letters), &budget).unwrap();
        crate::limits::STEPS - budget.left()
    };
    assert!(spent("a+b|a", 400) > 3 * spent("a+b|a", 200));
    assert!(spent("a.*?a", 400) < 3 * spent("a.*?a", 200));
}
