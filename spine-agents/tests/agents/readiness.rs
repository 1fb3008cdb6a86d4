//! Variables, keys and endpoints: what is known before a call.

use serde_json::json;
use spine_agents::ErrorKind::Configuration;

use crate::mock::Mock;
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
        assert_eq!(request.json()["messages"][0]["content"], "Serve ${M}\" for $5 or ${ 5 }.");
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
            (json!({"provider": "azure_openai", "api_key": null}), "AZURE_OPENAI_API_KEY, which is not set"),
        ] {
            let agent = agent_with("openai", &mock.url, settings);
            assert_fails(agent.ready(), Configuration, words);
            assert_fails(agent.ask(FACTS, SCHEMA), Configuration, words);
        }
        assert!(mock.requests().is_empty());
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
fn a_vendors_variable_is_the_default_key_but_not_for_a_compatible_server() {
    let variables = [("ANTHROPIC_API_KEY", "one"), ("AZURE_OPENAI_API_KEY", "two"), ("OPENAI_API_KEY", "three")];
    with_variables(&variables, || {
        for (provider, header, sent) in [
            ("anthropic", "x-api-key", Some("one")),
            ("azure_openai", "api-key", Some("two")),
            ("openai", "authorization", None),
            ("ollama", "authorization", None),
        ] {
            let mock = Mock::new([answer(provider, ANSWER)]);
            agent_with(provider, &mock.url, json!({"api_key": null})).ask(FACTS, SCHEMA).unwrap();
            assert_eq!(mock.only_request().headers.get(header).map(String::as_str), sent);
        }
    });
}

#[test]
fn loopback_is_never_reached_through_a_proxy() {
    let proxy = Mock::new([answer("openai", "{}")]);
    with_variables(&[("ALL_PROXY", &proxy.url)], || {
        assert_eq!(ask("openai", answer("openai", ANSWER)).unwrap().text, ANSWER);
    });
    assert!(proxy.requests().is_empty());
}

#[test]
fn facts_and_schema_must_be_json() {
    let mock = Mock::new([answer("openai", ANSWER)]);
    assert_fails(agent("openai", &mock).ask("{", SCHEMA), Configuration, "the facts cannot be read as JSON");
    assert_fails(agent("openai", &mock).ask(FACTS, "{}, 1"), Configuration, "the schema cannot be read as JSON");
    assert!(mock.requests().is_empty());
}
