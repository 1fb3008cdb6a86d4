//! `evaluate_partial`, which reads the snapshot that generated code carries.

use decisions::{Decimal, ErrorKind, Possible, to_json};
use spine_generated::fixtures::{collect_sum, output_order, structures};
use spine_generated::{FIXTURES, RANDOM};

use crate::engines;

#[test]
fn it_asks_only_for_what_can_matter() {
    let mut known = collect_sum::PartialInput::default();
    let answer = collect_sum::evaluate_partial(&known).unwrap();
    assert_eq!((answer.decided(), answer.missing().collect::<Vec<_>>()), (None, vec!["bonus", "years"]));
    assert!(answer.possible().any(|possible| possible == Possible::Outputs(collect_sum::Outputs { days: 4 })));

    known.years = Some(3);
    assert_eq!(collect_sum::evaluate_partial(&known).unwrap().decided().unwrap().days, 4);
    known.years = Some(6);
    assert_eq!(collect_sum::evaluate_partial(&known).unwrap().missing().collect::<Vec<_>>(), ["bonus"]);
    known.bonus = Some(None);
    assert_eq!(
        to_json(&collect_sum::evaluate_partial(&known).unwrap()),
        r#"{"status":"decided","outputs":{"days":4}}"#
    );
    known.bonus = Some(Some(Decimal::new(5, 1)));
    assert_eq!(collect_sum::evaluate_partial(&known).unwrap_err().kind(), ErrorKind::InvalidOutput);
}

#[test]
fn a_table_that_lists_gives_an_item_for_each_hit() {
    let hits = output_order::evaluate_partial_json(r#"{"years": 3}"#).unwrap().decided().unwrap();
    assert_eq!(hits.iter().map(|hit| hit.days.as_str()).collect::<Vec<_>>(), ["many", "few"]);
}

#[test]
fn known_facts_are_held_to_their_schema() {
    let refused =
        structures::evaluate_partial_json(r#"{"basket": {"items": [{"name": "tea", "price": -1}]}}"#).unwrap_err();
    assert_eq!(refused.faults()[0].pointer, "/basket/items/0/price");
    let half = structures::evaluate_partial_json(r#"{"basket": {"items": [{"name": "tea"}], "tags": []}}"#).unwrap();
    assert!(half.missing().any(|path| path == "basket.items") && half.missing().all(|path| path != "basket.tags"));
}

#[test]
fn what_it_decides_is_what_evaluate_gives() {
    let mut decided = 0;
    for (folder, group) in [(engines::written("random"), RANDOM), (engines::fixtures(), FIXTURES)] {
        for engine in group {
            for facts in engines::facts(&folder, engine).iter().take(40) {
                let Ok((verdict, _)) = (engine.run)(facts, || 0) else { continue };
                let answer =
                    (engine.partial)(facts).unwrap_or_else(|error| panic!("{} on {facts}: {error}", engine.name));
                if let Some(outputs) =
                    answer.strip_prefix(r#"{"status":"decided","#).and_then(|rest| rest.strip_suffix('}'))
                {
                    assert!(verdict.contains(outputs), "{} on {facts}: {answer}", engine.name);
                    decided += 1;
                }
            }
        }
    }
    assert!(decided > 800, "{decided}");
}
