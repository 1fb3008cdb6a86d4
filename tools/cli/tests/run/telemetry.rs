//! Real OTLP exports, decoded.

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::case::{ANSWER, Case, DRAFT, EDGES, KEY, RUN, assert_has};
use crate::mock::Mock;

const VALUES: &str = "--trace-values";

fn traced() -> (Case, Mock) {
    let collector = Mock::answering(200, "");
    let case = Case::new().with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url).with("MODEL_KEY", KEY);
    (case.with("OTEL_EXPORTER_OTLP_TIMEOUT", "60000"), collector)
}

fn exported(collector: &Mock) -> Vec<ResourceSpans> {
    let decode = |body: Vec<u8>| ExportTraceServiceRequest::decode(&body[..]).unwrap().resource_spans;
    collector.received().into_iter().flat_map(|request| decode(request.body)).collect()
}

fn spans(collector: &Mock) -> Vec<Span> {
    exported(collector).into_iter().flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans).collect()
}

#[track_caller]
fn span(collector: &Mock, name: &str) -> Span {
    let named: Vec<Span> = spans(collector).into_iter().filter(|span| span.name == name).collect();
    assert_eq!(named.len(), 1, "spans named {name}");
    named[0].clone()
}

fn everything_sent(collector: &Mock) -> String {
    collector.received().iter().map(|request| String::from_utf8_lossy(&request.body)).collect()
}

fn as_json(value: AnyValue) -> Value {
    match value.value {
        Some(any_value::Value::StringValue(text)) => json!(text),
        Some(any_value::Value::IntValue(integer)) => json!(integer),
        Some(any_value::Value::BoolValue(flag)) => json!(flag),
        Some(any_value::Value::ArrayValue(array)) => array.values.into_iter().map(as_json).collect(),
        other => json!(format!("{other:?}")),
    }
}

#[track_caller]
fn assert_attributes(attributes: &[KeyValue], expected: Value) {
    for (key, expected) in expected.as_object().unwrap() {
        let value = attributes.iter().find(|pair| pair.key == *key).and_then(|pair| pair.value.clone());
        assert_eq!(value.map_or(Value::Null, as_json), *expected, "{key}");
    }
}

#[track_caller]
fn failure(span: &Span) -> &str {
    let status = span.status.as_ref().unwrap();
    assert_eq!(status.code(), StatusCode::Error, "{}", span.name);
    &status.message
}

#[test]
fn a_run_has_a_span_for_each_node() {
    let (case, collector) = traced();
    assert!(!case.spine(&[RUN, EDGES, DRAFT, ANSWER, VALUES]).succeeded().stderr.contains("warning"));
    assert_has(&collector.received()[0].head, "post /v1/traces ");
    assert_has(&collector.received()[0].head, "content-type: application/x-protobuf");
    assert_attributes(&exported(&collector)[0].resource.as_ref().unwrap().attributes, json!({"service.name": "spine"}));
    let run = span(&collector, "run claims");
    let sha256 = &case.record()["sha256"];
    assert_attributes(
        &run.attributes,
        json!({"spine.workflow.version": "1.10", "spine.run.status": "completed", "spine.record.sha256": sha256}),
    );
    let expected = json!({
        "reading": {"spine.node.kind": "edge", "spine.answer.value": r#"{"cause":"delay"}"#, "spine.answer.supplied": true},
        "receipt": {"spine.node.id": "receipt"},
        "cover": {
            "spine.table.id": "cover",
            "spine.table.version": "1.10",
            "spine.table.provenance": r#"{"generated_by":"a-model","reviewed_by":"Policy owner"}"#,
            "spine.columns": r#"{"plan":"basic"}"#,
            "spine.rule.index": 1,
            "spine.verdict": r#"{"limit":166.66666666666666666666666667,"tier":"low"}"#,
        },
        "lines": {"spine.node.kind": "for_each", "spine.rule.indexes": "[1,1,2]"},
        "screening": {"spine.decision.asked": false, "spine.decision.by": null},
        "outcome": {
            "spine.recommendation": r#"{"action":"pay","amount":250.49999999999999999,"basis":"receipt"}"#,
            "spine.decision.by": "Handler 7",
            "spine.decision.is_override": true,
            "spine.decision.reason": "The wine is not covered",
        },
        "payment": {"spine.node.kind": "policy", "error.type": null},
    });
    for (node, attributes) in expected.as_object().unwrap() {
        let node = span(&collector, &format!("node {node}"));
        assert_eq!((&node.trace_id, &node.parent_span_id), (&run.trace_id, &run.span_id));
        assert_attributes(&node.attributes, attributes.clone());
    }
    assert_eq!(spans(&collector).len(), 8);
}

#[test]
fn each_call_is_a_child_of_its_node_and_holds_no_key() {
    let (case, collector) = traced();
    case.model("reading", &Mock::model(r#"{"cause": "delay"}"#).url);
    case.script("receipt", "cat ../case/receipt.json");
    case.script("outcome", "cat ../case/draft.json");
    case.piped(&[RUN], "Handler 7\nyes\naccept\nyes\n").succeeded();
    for (call, node) in
        [("chat small", "reading"), ("invoke_agent receipt", "receipt"), ("invoke_agent outcome", "outcome")]
    {
        let (call, node) = (span(&collector, call), span(&collector, &format!("node {node}")));
        assert_eq!((&call.trace_id, &call.parent_span_id), (&node.trace_id, &node.span_id));
        assert!(
            node.start_time_unix_nano <= call.start_time_unix_nano
                && call.end_time_unix_nano <= node.end_time_unix_nano
        );
    }
    assert_attributes(
        &span(&collector, "chat small").attributes,
        json!({"gen_ai.provider.name": "openai", "gen_ai.usage.input_tokens": 31, "gen_ai.response.finish_reasons": ["stop"]}),
    );
    assert_attributes(
        &span(&collector, "node reading").attributes,
        json!({"spine.answer.model": "openai/small-2026", "spine.answer.prompt_sha256": null}),
    );
    assert!(!everything_sent(&collector).contains(KEY));
}

#[test]
fn a_table_that_fails_marks_its_span_and_the_run() {
    let (case, collector) = traced();
    case.edit("policy/case/facts.json", r#""travellers": 3"#, r#""travellers": 0"#);
    case.spine(&[RUN, EDGES, DRAFT, ANSWER, VALUES]).exited(3, "");
    let node = span(&collector, "node cover");
    assert_attributes(
        &node.attributes,
        json!({"error.type": "arithmetic", "spine.table.version": "1.10", "spine.verdict": null}),
    );
    assert_has(failure(&node), "node `cover`");
    assert_has(failure(&span(&collector, "run claims")), "node `cover`");
}

#[test]
fn a_key_that_a_server_repeats_reaches_no_trace() {
    let (case, collector) = traced();
    case.model("outcome", &Mock::answering(401, &format!(r#"{{"error": {{"message": "Wrong key: {KEY}"}}}}"#)).url);
    case.spine(&[RUN, EDGES, ANSWER, VALUES]).exited(5, "node `outcome`");
    assert_has(failure(&span(&collector, "node outcome")), "Wrong key");
    assert!(!everything_sent(&collector).contains(KEY));
}

#[test]
fn an_interrupted_run_is_exported() {
    let (case, collector) = traced();
    crate::agents::interrupt(&case, Signal::TERM).exited(5, "node `reading`");
    assert_eq!(failure(&span(&collector, "node reading")), "agent-unreachable");
    assert_eq!(failure(&span(&collector, "run claims")), "agent-unreachable");
}

#[test]
fn personal_values_are_sent_only_when_the_command_asks() {
    let personal =
        ["My flight", "basic", "delay", "alcohol", "250.4999", "166.66", "Handler 7", "wine", "Policy owner"];
    for (flags, is_sent) in [("", false), (VALUES, true), ("--no-trace-values --trace-values", false)] {
        let (case, collector) = traced();
        case.edit("policy/tables/cover.dmn.yaml", "tier: low}", "tier: low}, annotation: Cheapest cover");
        case.with("SPINE_TRACE_VALUES", "true").spine(&[RUN, EDGES, DRAFT, ANSWER, flags]).succeeded();
        assert_eq!(everything_sent(&collector).contains("Cheapest cover"), is_sent);
        personal.iter().for_each(|value| assert_eq!(everything_sent(&collector).contains(value), is_sent, "{value}"));
        let kept = json!({"spine.table.id": "outcome", "spine.rule.index": 1, "spine.decision.is_override": true});
        assert_attributes(&span(&collector, "node outcome").attributes, kept);
    }
}

#[test]
fn messages_that_quote_values_are_left_out_with_them() {
    let (case, collector) = traced();
    case.write("policy/case/reading.json", r#"{"cause": "a diagnosis"}"#);
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(4, "a diagnosis");
    assert_eq!(failure(&span(&collector, "node reading")), "gate-rejected");
    assert!(!everything_sent(&collector).contains("diagnosis"));
}

#[test]
fn the_standard_variables_are_honoured() {
    let ((case, unused), collector) = (traced(), Mock::answering(200, ""));
    case.with("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &format!("{}/in", collector.url))
        .with("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20token,x-team=claims")
        .with("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        .with("OTEL_EXPORTER_OTLP_COMPRESSION", "none")
        .with("OTEL_SERVICE_NAME", "claims-desk")
        .with("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=test")
        .spine(&[RUN, EDGES, DRAFT, ANSWER])
        .succeeded();
    assert!(unused.received().is_empty());
    for part in ["post /in ", "authorization: bearer token", "x-team: claims"] {
        assert_has(&collector.received()[0].head, part);
    }
    let resource = exported(&collector)[0].resource.clone().unwrap();
    assert_attributes(
        &resource.attributes,
        json!({"service.name": "claims-desk", "deployment.environment.name": "test"}),
    );
}

#[test]
fn nothing_is_sent_when_it_is_off() {
    for (variable, value, saying) in [
        ("OTEL_SDK_DISABLED", "TRUE", ""),
        ("OTEL_TRACES_EXPORTER", "none", ""),
        ("OTEL_TRACES_SAMPLER", "always_off", ""),
        ("OTEL_TRACES_EXPORTER", "zipkin", "only `otlp` is supported"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "only `http/protobuf` is supported"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip", "OTLP compression is not supported"),
    ] {
        let (case, collector) = traced();
        let ran = case.with(variable, value).spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(0, saying);
        assert_eq!(ran.stderr.contains("warning"), !saying.is_empty(), "{}", ran.stderr);
        assert!(collector.received().is_empty(), "{variable}={value}");
    }
}

#[test]
fn a_collector_that_fails_is_only_a_warning() {
    for (collector, timeout, why) in [
        (Mock::answering(503, ""), "60000", "the collector answered 503"),
        (Mock::hanging_up(), "60000", "the collector cannot be reached"),
        (Mock::silent(), "100", "the collector did not answer in time"),
    ] {
        let case = Case::new().with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
        let ran = case.with("OTEL_EXPORTER_OTLP_TIMEOUT", timeout).spine(&[RUN, EDGES, DRAFT, ANSWER]);
        assert_eq!(ran.exited(0, &format!("warning: the trace is not exported: {why}")).json()["status"], "completed");
    }
}

#[test]
fn spans_that_a_collector_rejects_with_a_200_are_a_warning() {
    for (rejected_spans, message, warning) in [
        (3, "too \u{1b}old", Some(r"the trace is exported in part: the collector rejected 3 spans: too \u{1b}old")),
        (0, "use v2", Some("the collector took the trace, with a remark: use v2")),
        (0, "", None),
    ] {
        let partial_success = Some(ExportTracePartialSuccess { rejected_spans, error_message: message.to_owned() });
        let body = ExportTraceServiceResponse { partial_success }.encode_to_vec();
        let collector = Mock::answering(200, str::from_utf8(&body).unwrap());
        let case = traced().0.with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
        let ran = case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
        assert_eq!(ran.stderr.lines().find_map(|line| line.strip_prefix("warning: ")), warning);
    }
}

#[test]
fn a_socks_proxy_is_not_gone_around() {
    let case = Case::new().with("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.test");
    let ran = case.with("ALL_PROXY", "socks5://127.0.0.1:9").spine(&[RUN, EDGES, DRAFT, ANSWER]);
    ran.exited(0, "warning: the trace is not exported: ALL_PROXY names a SOCKS proxy");
}
