//! `tracing` has no lists, so the attribute that the GenAI conventions make an array comes as JSON text.

use std::time::Duration;

use opentelemetry::{Array, StringValue, Value};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use spine_core::json::{self, Json};

const FINISH_REASONS: &str = "gen_ai.response.finish_reasons";

/// An exporter that makes it an array again.
#[derive(Debug)]
pub struct WithArrays<E>(pub E);

impl<E: SpanExporter> SpanExporter for WithArrays<E> {
    async fn export(&self, mut batch: Vec<SpanData>) -> OTelSdkResult {
        for attribute in batch.iter_mut().flat_map(|span| &mut span.attributes) {
            if attribute.key.as_str() == FINISH_REASONS
                && let Some(reasons) = strings(&attribute.value.as_str())
            {
                attribute.value = Value::Array(Array::String(reasons));
            }
        }
        self.0.export(batch).await
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.0.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}

fn strings(list: &str) -> Option<Vec<StringValue>> {
    let tape = json::parse(list).ok()?;
    Some(tape.root().items().filter_map(Json::as_str).map(|text| text.into_owned().into()).collect())
}
