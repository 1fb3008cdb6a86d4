//! The DMN TCK's harder models. Each case gets only the decisions that it needs, so that one refusal costs one case.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use roxmltree::{Document, Node};

use super::outside::{entries, outside};
use super::*;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Value,
    /// Null is expected, and Spine gives that, an error or a refusal.
    Null,
    Refused,
    Wrong,
}

fn is_logic(node: &Node<'_, '_>) -> bool {
    ["decision", "businessKnowledgeModel", "decisionService"].iter().any(|tag| node.tag_name().name() == *tag)
}

fn tagged<'a>(parent: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.descendants().filter(move |node| node.tag_name().name() == tag)
}

fn without<'a>(document: &'a Document<'a>, is_cut: impl Fn(&Node<'a, 'a>) -> bool) -> String {
    let (text, mut kept, mut from) = (document.input_text(), String::new(), 0);
    for node in document.root_element().children().filter(is_cut) {
        kept += &text[from..node.range().start];
        from = node.range().end;
    }
    kept + &text[from..]
}

fn needed<'a>(model: &'a Document<'a>, case: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    let logic = || model.root_element().children().filter(is_logic);
    let results = tagged(case, "resultNode").map(|result| result.attribute("name"));
    let names: Vec<_> = results.chain([case.attribute("invocableName")]).flatten().collect();
    let mut next: Vec<_> = logic().filter(|node| names.contains(&node.attribute("name").unwrap())).collect();
    let mut found = Vec::new();
    while let Some(node) = next.pop() {
        if !found.contains(&node) {
            found.push(node);
            let ids: Vec<_> = node.descendants().map(|link| link.attribute("href")?.rsplit('#').next()).collect();
            next.extend(logic().filter(|other| other.attribute("id").is_some_and(|id| ids.contains(&Some(id)))));
        }
    }
    found
}

fn outcome(folder: &Folder, case: Node<'_, '_>) -> Outcome {
    let is_nil = |node: Node<'_, '_>| {
        node.tag_name().name() == "value" && node.attributes().any(|one| one.name() == "nil" && one.value() == "true")
    };
    let expects_null =
        tagged(case, "expected").flat_map(|expected| expected.children()).filter(Node::is_element).all(is_nil);
    let imported = folder.run("import m.dmn --out out --tests t.xml --null-on-no-match");
    if imported.exit != 0 {
        assert_eq!(imported.exit, 2, "{}", imported.stderr);
        return if expects_null { Outcome::Null } else { Outcome::Refused };
    }
    let tested = folder.run("test out");
    match tested.exit {
        0 if expects_null => Outcome::Null,
        0 => Outcome::Value,
        _ if tested.stdout.contains("expected a verdict, got the error") => Outcome::Refused,
        _ => Outcome::Wrong,
    }
}

fn score(suite: &Path, tally: &mut BTreeMap<Outcome, usize>) {
    let name = suite.file_name().unwrap().to_str().unwrap();
    let read = |suffix: &str| fs::read_to_string(suite.join(format!("{name}{suffix}"))).unwrap();
    let (model, cases) = (read(".dmn"), read("-test-01.xml"));
    let (model, cases) = (Document::parse(&model).unwrap(), Document::parse(&cases).unwrap());
    for case in tagged(cases.root_element(), "testCase") {
        let needed = needed(&model, case);
        let mut folder = with_model(without(&model, |node| is_logic(node) && !needed.contains(node)))
            .with("t.xml", without(&cases, |node| node.tag_name().name() == "testCase" && *node != case));
        for other in entries(suite).iter().filter(|path| !path.file_name().unwrap().to_str().unwrap().starts_with(name))
        {
            folder = folder.with(other.file_name().unwrap().to_str().unwrap(), fs::read(other).unwrap());
        }
        let outcome = outcome(&folder, case);
        if outcome >= Outcome::Refused {
            println!("{outcome:?}: {name}, case {}", case.attribute("id").unwrap_or_default());
        }
        *tally.entry(outcome).or_default() += 1;
    }
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn no_case_is_wrong_and_few_are_refused() {
    let mut tally = BTreeMap::new();
    outside("dmn-tck-more").iter().for_each(|suite| score(suite, &mut tally));
    assert_eq!(tally, BTreeMap::from([(Outcome::Value, 1_012), (Outcome::Null, 1_163), (Outcome::Refused, 32)]));
}
