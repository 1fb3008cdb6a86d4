//! The document's schemas, held to real requests and answers by a validator that is not Spine's.

use std::collections::HashSet;

use jsonschema::Validator;
use serde_json::{Value, json};

use super::{EXAMPLES, basket, baskets, example, path};
use crate::harness::{Client, Server, Setup, refund};

const DOCUMENT: &str = "/api/v1/openapi.json";

struct Operation {
    client: Client,
    path: String,
    request: Validator,
    answer: Validator,
}

impl Operation {
    /// `name` is as it stands in the path.
    fn of(server: &Server, name: &str) -> Self {
        let document = server.admin().get(DOCUMENT).expect(200);
        let operation = &document["paths"][path(name)]["post"];
        let validator = |body: &Value| {
            let mut schema = body["content"]["application/json"]["schema"].clone();
            assert!(schema.is_object(), "{name} is not described");
            schema["components"] = document["components"].clone();
            jsonschema::draft202012::options().should_validate_formats(true).build(&schema).unwrap()
        };
        for (name, schema) in document["components"]["schemas"].as_object().unwrap() {
            assert!(jsonschema::draft202012::meta::is_valid(schema), "{name} is no schema: {schema}");
        }
        let (request, answer) = (validator(&operation["requestBody"]), validator(&operation["responses"]["200"]));
        Self { client: server.admin(), path: path(name), request, answer }
    }

    /// Both the request and its answer must fit the document.
    #[track_caller]
    fn call(&self, request: &Value) -> Value {
        self.request.validate(request).unwrap();
        let answer = self.client.post(&self.path, request).expect(200);
        self.answer.validate(&answer).unwrap();
        answer
    }

    /// Both the document and the server must refuse it.
    #[track_caller]
    fn refuses(&self, request: &Value) {
        assert!(!self.request.is_valid(request), "the document takes {request}");
        self.client.post(&self.path, request).expect(422);
    }
}

#[track_caller]
fn changed(json: &Value, pointer: &str, value: Value) -> Value {
    let mut json = json.clone();
    *json.pointer_mut(pointer).unwrap_or_else(|| panic!("there is no {pointer}")) = value;
    json
}

/// The pointer of each value that is neither a list nor an object.
fn leaves(json: &Value, pointer: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match json {
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(place, item)| (place.to_string(), item)).collect(),
        _ => return vec![pointer],
    };
    children.into_iter().flat_map(|(key, child)| leaves(child, format!("{pointer}/{key}"))).collect()
}

#[test]
fn each_example_fits_and_no_part_of_its_answer_is_untyped() {
    for (name, folder, edges) in EXAMPLES {
        let server = Setup::new().workflows(folder).start();
        let operation = Operation::of(&server, name);
        let request: Value = serde_json::from_str(&example(folder, edges)).unwrap();
        let answer = operation.call(&request);
        for part in ["input", "edges"] {
            for key in request[part].as_object().unwrap().keys() {
                operation.refuses(&changed(&request, &format!("/{part}/{key}"), json!(false)));
            }
        }
        let leaves = leaves(&answer, String::new());
        assert!(leaves.len() > 10, "{answer}");
        for leaf in leaves {
            assert!(!operation.answer.is_valid(&changed(&answer, &leaf, json!({"x": 1}))), "{name}: {leaf}");
        }
    }
}

#[test]
fn outputs_have_their_own_values_bounds_and_nulls() {
    let (server, _folder) = baskets(&["basket"]);
    let operation = Operation::of(&server, "basket");
    let completed = operation.call(&basket(3, &["food", "wine"]));
    for (pointer, wrong) in [
        ("/verdicts/each line/outputs/duty", json!(5)),
        ("/verdicts/each line/outputs/duty/1", json!(6)),
        ("/verdicts/each line/items/1/outputs/duty", json!(1.5)),
        ("/verdicts/notes/outputs/note", json!("pair")),
        ("/verdicts/notes/outputs/note/0", json!("crowd")),
        ("/verdicts/split/outputs/each", json!(null)),
        ("/verdicts/split/outputs", json!({"each": 1, "more": 2})),
        ("/verdicts/check/recommendation", json!({})),
        ("/status", json!("waiting")),
    ] {
        assert!(!operation.answer.is_valid(&changed(&completed, pointer, wrong)), "{pointer}");
    }

    let waiting = operation.call(&basket(6, &[]));
    assert_eq!(waiting["node"], "check");
    for (pointer, wrong) in [
        ("/status", json!("completed")),
        ("/node", json!("split")),
        ("/recommendation/large", json!("yes")),
        ("/verdicts", completed["verdicts"].clone()),
    ] {
        assert!(!operation.answer.is_valid(&changed(&waiting, pointer, wrong)), "{pointer}");
    }
}

#[test]
fn a_schema_file_keeps_its_meaning_and_its_digits() {
    let (server, _folder) = baskets(&["basket"]);
    let operation = Operation::of(&server, "basket");
    operation.refuses(&basket(1, &["beer"]));
    operation.refuses(&basket(10, &[]));
    operation.refuses(&json!({"input": {}}));
    let mut request = basket(1, &[]);
    request["input"]["undeclared"] = json!(1);
    request["input"]["basket"]["share"] = json!(null);
    request["input"]["basket"]["$ref"] = json!({"$ref": "#/data"});
    operation.call(&request);
    request["answers"] = json!({});
    operation.refuses(&request);
    assert!(server.admin().get(DOCUMENT).text.contains("0.12345678901234567890123"));
}

#[test]
fn every_gate_is_required_and_a_draft_is_not() {
    let server = Server::start();
    let operation = Operation::of(&server, "refund");
    let input = refund::input("A7", 40);
    operation.call(&json!({"input": input, "edges": refund::edges("broken")}));
    operation.refuses(&json!({"input": input, "edges": refund::edges("lost")}));
    operation.refuses(&json!({"input": input, "edges": {"tone": {"angry": true}}}));
    operation.refuses(&json!({"input": input}));

    let (name, folder, edges) = EXAMPLES[0];
    let server = Setup::new().workflows(folder).start();
    let operation = Operation::of(&server, name);
    let mut request: Value = serde_json::from_str(&example(folder, edges)).unwrap();
    let without = operation.call(&request);
    request["edges"]["outcome"] = json!({"reasons": "It was late."});
    assert_eq!(operation.call(&request), without);
    request["edges"]["cover"] = json!({});
    operation.refuses(&request);
}

#[test]
fn workflows_with_odd_names_are_kept_apart() {
    let names = [
        ("a b", "a%20b"),
        ("a_b", "a_b"),
        ("a.20b", "a.20b"),
        ("a%20b", "a%2520b"),
        ("a/b?c#d", "a%2Fb%3Fc%23d"),
        ("{name}", "%7Bname%7D"),
        ("prêt", "pr%C3%AAt"),
        ("..", "%2E%2E"),
    ];
    let (server, _folder) = baskets(&names.map(|(name, _)| name));
    for (place, (_, in_path)) in names.iter().enumerate() {
        let operation = Operation::of(&server, in_path);
        operation.call(&basket(1, &[&format!("kind {place}")]));
        operation.refuses(&basket(1, &[&format!("kind {}", (place + 1) % names.len())]));
    }

    let answer = server.admin().get(DOCUMENT);
    assert!(spine_core::json::parse(&answer.text).unwrap().duplicates().is_empty());
    for name in answer.json["components"]["schemas"].as_object().unwrap().keys() {
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)), "{name}");
    }
    let mut ids = HashSet::new();
    for methods in answer.json["paths"].as_object().unwrap().values() {
        for operation in methods.as_object().unwrap().values() {
            assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{operation}");
        }
    }
}

#[test]
fn only_those_who_can_run_or_read_a_workflow_see_its_schemas() {
    let server = Server::start();
    let sees = |client: Client| {
        let answer = client.get(DOCUMENT);
        assert!(answer.expect(200)["paths"][path("{name}")].is_object());
        answer.text.contains("refund")
    };
    assert!(sees(server.service("shop", &["submit"])));
    assert!(sees(server.service("auditor", &["read"])));
    assert!(!sees(server.person("Ada", &["decide", "review", "operate"])));
    let project = server.admin().post("/api/v1/projects", &json!({"name": "press"})).expect(201);
    let token = json!({"name": "press", "kind": "service", "roles": ["review", "read"], "project": project["uuid"]});
    assert!(!sees(server.issue(&token)));
}

#[test]
fn a_node_that_may_be_skipped_needs_no_answer_and_has_a_verdict_of_either_kind() {
    let server = Setup::new().workflows("../../tests/allowance").start();
    let operation = Operation::of(&server, "allowance");
    let claim =
        |born| json!({"input": {"claim": {"month": "2026-01-01", "born": [born], "income": 100}, "stub": null}});
    assert_eq!(operation.call(&claim("1990-01-01"))["verdicts"]["award"]["outputs"]["benefit"], 80);
    assert_eq!(operation.call(&claim("2020-01-01"))["verdicts"]["award"], json!({"outputs": null, "skipped": true}));
}
