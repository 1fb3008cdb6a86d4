//! Variables, keys and endpoints: what is known before a call.

use serde_json::json;
use spine_agents::ErrorKind::{Configuration, Unreachable};

use crate::mock::{Mock, Response};
use crate::support::*;

#[test]
fn variables_are_filled_in_once_at_the_call() {
    let variables = [("P", "ollama"), ("M", "big"), ("T", " 0.50 "), ("K", "a-key-from-a-file\n"), ("WHO", "${M}\"")];
    with_variables(&variables, || {
        let mock = Mock::new([answer("ollama", ANSWER)]);
        let agent = load(&format!(
            "name: reader\ninstructions:\n  inline: Serve ${{WHO}} for $5 or ${{ 5 }}.\nmodel:\n  provider: ${{P}}\n  \
             name: ${{M}}:${{M}}\n  temperature: ${{T}}\n  api_key: ${{K}}\n  endpoint: {}",
            mock.url
        ));
        agent.ready().unwrap();
        assert!(mock.requests().is_empty());
        agent.ask(FACTS, SCHEMA).unwrap();
        let request = mock.only_request();
        assert_eq!(request.headers["authorization"], "Bearer a-key-from-a-file");
        assert_eq!(request.json()["model"], "big:big");
        assert_eq!(request.json()["options"], json!({"temperature": 0.5}));
        let system = request.json()["messages"][0]["content"].clone();
        assert_eq!(system.as_str().unwrap().lines().next(), Some("Serve ${M}\" for $5 or ${ 5 }."));
    });
}

#[test]
fn a_missing_or_malformed_value_stops_the_call() {
    with_variables(&[("EMPTY", ""), ("HEADER", "k\r\nx-other: 1"), ("MEMBER", r#"1,"stream":true"#)], || {
        let mock = Mock::new([answer("openai", ANSWER)]);
        for (settings, words) in [
            (json!({"api_key": "${ABSENT}"}), "`api_key` needs the environment variable ABSENT, which is not set"),
            (json!({"api_key": "${EMPTY}"}), "`api_key` is blank, since ${EMPTY} is empty"),
            (json!({"api_key": "${HEADER}"}), "`api_key` holds a character that is not printable ASCII"),
            (json!({"api_version": "${HEADER}"}), "`api_version` holds a character"),
            (json!({"temperature": "${MEMBER}"}), "`temperature` cannot be the value of ${MEMBER}: write a number"),
            (json!({"provider": "${MEMBER}"}), "`provider` cannot be the value of ${MEMBER}: use one of"),
        ] {
            let agent = agent_with("openai", &mock.url, settings);
            assert_fails(agent.ready(), Configuration, words);
            assert_fails(agent.ask(FACTS, SCHEMA), Configuration, words);
        }
        assert!(mock.requests().is_empty());
        let azure = agent_with("azure_openai", "https://claims.openai.azure.com", json!({"api_key": null}));
        assert_fails(azure.ready(), Configuration, "AZURE_OPENAI_API_KEY, which is not set");
        assert_fails(agent_with("ollama", "${EMPTY}", json!({})).ready(), Configuration, "`endpoint` is blank");
    });
}

#[test]
fn a_malformed_endpoint_is_refused_without_being_quoted() {
    for endpoint in [
        "127.0.0.1:8080",
        "ftp://127.0.0.1",
        "http://",
        "http://127.0.0.1:99999",
        "http://127.0.0.1/a b",
        "http://127.0.0.1:12/34@127.0.0.1",
    ] {
        let result = agent_with("openai", endpoint, json!({})).ready();
        assert!(!assert_fails(result, Configuration, "not an http or https URL").to_string().contains("127"));
    }
    let twice = agent_with("openai", "http://a:b@127.0.0.1", json!({}));
    assert_fails(twice.ready(), Configuration, "both `api_key` and `endpoint` hold credentials");
}

#[test]
fn a_vendors_variable_goes_to_another_server_only_if_the_file_names_it() {
    let variables = ["ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"].map(|name| (name, KEY));
    with_variables(&variables, || {
        for provider in PROVIDERS {
            let mock = Mock::new([answer(provider, ANSWER)]);
            for api_key in [json!(null), json!("${OPENAI_API_KEY}")] {
                agent_with(provider, &mock.url, json!({"api_key": api_key})).ask(FACTS, SCHEMA).unwrap();
                let request = mock.requests().pop().unwrap();
                assert_eq!(format!("{request:?}").contains(KEY), !api_key.is_null(), "{provider}");
            }
        }
        let gateway = Mock::new([Response::status(401, "Who is it?")]);
        let refused = agent_with("anthropic", &gateway.url, json!({"api_key": null})).ask(FACTS, SCHEMA);
        assert_fails(refused, Unreachable, "no key was sent, since ${ANTHROPIC_API_KEY} goes only to its vendor");
    });
}

#[test]
fn facts_and_schema_must_be_json() {
    let mock = Mock::new([answer("openai", ANSWER)]);
    assert_fails(agent("openai", &mock).ask("{", SCHEMA), Configuration, "the facts cannot be read as JSON");
    assert_fails(agent("openai", &mock).ask(FACTS, "{}, 1"), Configuration, "the schema cannot be read as JSON");
    assert!(mock.requests().is_empty());
}
