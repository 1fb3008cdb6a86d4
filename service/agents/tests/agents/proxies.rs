//! Calls under the proxy variables. A host that is not loopback is only ever named to a mock proxy.

use serde_json::json;
use spine_agents::ErrorKind::{Configuration, Unreachable};

use crate::mock::{Mock, Response};
use crate::support::*;

#[test]
fn each_scheme_goes_through_its_own_proxy() {
    let [plain, secure] = [(); 2].map(|()| Mock::new([Response::status(403, "")]));
    with_variables(&[("http_proxy", &plain.url), ("HTTPS_PROXY", &secure.url)], || {
        for (endpoint, variable) in [("http://model.test", "http_proxy"), ("https://model.test", "HTTPS_PROXY")] {
            let result = agent_with("openai", endpoint, json!({})).with_attempts(1).ask(FACTS, SCHEMA);
            assert_fails(result, Unreachable, &format!("cannot reach {endpoint} through the proxy in {variable}"));
        }
    });
    // The process that makes the calls has mocks of its own, which nothing is sent to.
    if std::env::var_os(CHILD).is_none() {
        assert_eq!(plain.only_request().line, "CONNECT model.test:80 HTTP/1.1");
        assert_eq!(secure.only_request().line, "CONNECT model.test:443 HTTP/1.1");
    }
}

#[test]
fn a_socks_proxy_is_refused_before_the_call_unless_the_host_is_exempt() {
    with_variables(&[("ALL_PROXY", "socks5h://127.0.0.1:9"), ("NO_PROXY", "a.test, 192.0.2.0/24")], || {
        let ready = |endpoint| agent_with("ollama", endpoint, json!({})).ready();
        assert_fails(ready("http://model.test"), Configuration, "ALL_PROXY names a SOCKS proxy");
        ready("http://192.0.2.7:11434").unwrap();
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
