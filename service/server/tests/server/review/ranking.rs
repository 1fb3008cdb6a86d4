//! A lead's ranking of reviewers.

use std::collections::HashMap;

use serde_json::json;
use spine_random::Rng;

use super::pages::{REVIEWERS, every_page, rows, says};
use super::two_scores::upgraded;
use super::{Project, start, text};
use crate::harness::until;

/// The cells of yes and no, which come before the share.
fn counts(row: &[String]) -> [usize; 2] {
    [3, 2].map(|from_end| row[row.len() - from_end].parse().unwrap())
}

#[test]
fn reviewers_are_ranked_with_their_counts_and_a_rubber_stamp_is_marked() {
    let (server, project) = start();
    let names = ["Sharp <i>", "b", "Stamp", "Lenient"];
    let hashes = names.map(|name| project.agent(name));
    for name in ["Sharp <i>", "Stamp", "Lenient", "Idle"] {
        project.visitor(&server, name, "review");
    }
    let mut rng = Rng(1);
    let mut given = [[0; 2]; 4];
    for turn in 0..40 {
        let is_right = !rng.one_in(3);
        let unit = project.open(4, 4, 0.9);
        for (place, is_yes) in [is_right, is_right != (turn % 13 == 5), true, turn > 0].into_iter().enumerate() {
            project.answer(&unit, names[place], if is_yes { "yes" } else { "no" }).expect(200);
            given[place][usize::from(!is_yes)] += 1;
        }
    }
    // An answer counts at once, and a refused one never.
    let open = project.open(4, 4, 0.9);
    assert_eq!([(); 2].map(|()| project.answer(&open, "Stamp", "yes").status), [200, 409]);
    given[2][0] += 1;

    let lead = project.visitor(&server, "Lee", "read");
    let ranked = rows(&lead.get(REVIEWERS));
    let unnamed = &hashes[1][..12];
    let shown = ["Sharp &lt;i&gt;", unnamed, "Stamp Always says yes", "Lenient Leans to yes"];
    let mut places = Vec::new();
    for ((name, shown), given) in names.iter().zip(shown).zip(given) {
        let place =
            ranked.iter().position(|row| &row[0][1..] == shown).unwrap_or_else(|| panic!("{shown}: {ranked:?}"));
        let competency = project.competency(name);
        let scores = ["score", "passes_right", "stops_wrong"].map(|key| competency[key].as_f64().unwrap());
        for (cell, score) in ranked[place][1..4].iter().zip(scores) {
            assert!((cell.parse::<f64>().unwrap() - score).abs() < 0.0006, "{name}: {cell} and {score}");
        }
        assert_eq!((counts(&ranked[place]), &ranked[place][0][..1]), (given, &*(place + 1).to_string()));
        places.push(place);
    }
    assert!(places[..2].iter().all(|place| *place < 2), "{ranked:?}");
    assert!(ranked[..4].is_sorted_by(|better, worse| better[1] >= worse[1]), "{ranked:?}");
    assert_eq!(ranked[4..], [["Idle", "No score yet", "0", "0", "No answers"]]);
    assert_eq!(every_page(&lead, &format!("{REVIEWERS}?limit=2")).iter().flat_map(rows).collect::<Vec<_>>(), ranked);

    let _pruning = server.setup.clone().arg("--review-retention-days=0").start();
    until("only the heads are left", || server.database.number("SELECT COUNT(*) FROM adjustments") == 5);
    assert_eq!(rows(&lead.get(REVIEWERS)), ranked);
}

#[test]
fn a_rubber_stamp_who_reviews_alone_is_marked_and_a_trainer_is_not() {
    let (server, project) = start();
    project.post("agents", &json!({"name": "Tess", "trainer": true})).expect(201);
    for name in ["Tess", "Solo"] {
        let person = project.visitor(&server, name, "review");
        (0..10).for_each(|_| _ = person.review(&project.open(1, 1, 0.5), "yes").expect(303));
    }
    assert_eq!(
        rows(&project.visitor(&server, "Lee", "read").get(REVIEWERS)),
        [
            ["Solo Always says yes", "No score yet", "10", "0", "100%"],
            ["Tess", "A trainer, whose answers are taken as true", "10", "0", "100%"]
        ]
    );
}

#[test]
fn an_answer_counts_once_however_many_skills_it_is_weighed_in() {
    let (server, project) = start();
    let mut terms = Project::terms(2, 2, 0.5);
    terms["reviewer_competency_names"] = json!(["grammar", "law"]);
    let unit = text(&project.post("work-units", &terms).expect(201)["sha256"]);
    ["a", "b"].iter().for_each(|name| _ = project.answer(&unit, name, "no").expect(200));
    let page = project.visitor(&server, "Lee", "read").get(REVIEWERS);
    says(&page, 200, "2 reviewers and 2 answers, of which 0% are yes.");
    assert_eq!(rows(&page).iter().map(|row| counts(row)).collect::<Vec<_>>(), [[0, 1]; 2]);
}

#[test]
fn the_answers_that_the_first_release_stored_are_counted() {
    let (server, project) = upgraded("");
    let mut expected = HashMap::<String, [usize; 2]>::new();
    for unit in server.database.texts("SELECT sha256 FROM work_units WHERE project_seq = 2") {
        for link in &project.get(&format!("work-units/{unit}")).expect(200)["links"].as_array().unwrap()[1..] {
            let agent = text(&link["agent_name_sha256"])[..12].to_owned();
            expected.entry(agent).or_default()[usize::from(link["answer"] == "no")] += 1;
        }
    }
    let ranked = rows(&project.visitor(&server, "Lee", "read").get(REVIEWERS));
    assert!(ranked.len() == expected.len() && ranked.len() > 2, "{ranked:?}");
    for (agent, given) in expected {
        assert_eq!(counts(ranked.iter().find(|row| row[0].contains(&agent)).unwrap()), given);
    }
}
