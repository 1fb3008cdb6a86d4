//! Every FEEL construct, against the answers in `feel.dmn.yaml`.

use std::collections::BTreeMap;

use spine_core::json;
use spine_generated::FIXTURES;

use crate::engines::{self, Engines};

fn each_rule(facts: impl Fn(&str) -> Vec<String>, mut check: impl FnMut(&Engines<'_>, usize, &str)) {
    let (folder, engine) = (engines::fixtures(), FIXTURES.iter().find(|engine| engine.name == "feel").unwrap());
    let all = Engines::load(&folder, engine);
    for facts in facts(&engines::facts(&folder, engine)[0].replace(r#""case": 1"#, r#""case":1"#)) {
        assert!(facts.contains(r#""case":1,"#), "no rule can be chosen in {facts}");
        for rule in 0..all.evaluator.table.rules.len() {
            check(&all, rule, &facts.replace(r#""case":1,"#, &format!(r#""case":{},"#, rule + 1)));
        }
    }
}

#[test]
fn every_expression_gives_its_known_answer() {
    each_rule(
        |facts| vec![facts.to_owned()],
        |all, rule, facts| {
            let answer = all.agreed(facts).map_or_else(
                |error| error.code().to_owned(),
                |verdict| {
                    let tape = json::parse(&verdict).unwrap();
                    let given = tape.root().get("outputs").unwrap().members().find(|(_, value)| !value.is_null());
                    given.map_or("null", |(_, value)| value.source()).to_owned()
                },
            );
            assert_eq!(Some(answer), all.evaluator.table.rules[rule].annotation, "rule {}", rule + 1);
        },
    );
}

#[test]
fn every_expression_agrees_on_other_valid_facts() {
    let is_valid = |facts: &String| decisions::from_json::<spine_generated::fixtures::feel::Input>(facts).is_ok();
    // `each_rule` sets the case itself.
    let is_kept = |facts: &String| facts.contains(r#""case":1,"#) && is_valid(facts);
    let mut verdicts_by_rule = BTreeMap::new();
    each_rule(
        |facts| engines::variations(facts).into_iter().filter(is_kept).collect(),
        |all, rule, facts| *verdicts_by_rule.entry(rule).or_insert(0) += usize::from(all.agreed(facts).is_ok()),
    );
    let compared = verdicts_by_rule.values().filter(|&&verdicts| verdicts > 90).count();
    assert!(compared > 70, "verdicts by rule: {verdicts_by_rule:?}");
}

#[test]
fn loops_over_facts_give_their_known_answers() {
    let loops = r#"{"as_ref":"kept","band":2,"dear":true,"far":true,"has_role":true,"paid":false,"scored":true,"stays":false,"twice_as_far":true}"#;
    let lists =
        r#"{"jobs":1,"near":[{"city":"Bonn","fares":[],"km":5,"stay":null}],"nights":[4,0],"pays":[1,null],"total":3}"#;
    for (name, outputs) in [("loops", loops), ("loop_lists", lists)] {
        let (folder, engine) = (engines::fixtures(), FIXTURES.iter().find(|engine| engine.name == name).unwrap());
        let verdict = Engines::load(&folder, engine).agreed(&engines::facts(&folder, engine)[0]).unwrap();
        assert_eq!(json::parse(&verdict).unwrap().root().get("outputs").unwrap().canonical(), outputs);
    }
}
