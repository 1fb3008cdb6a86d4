//! Exporting a run's spans over OTLP. Whatever goes wrong here is a warning, and never fails the run.

mod arrays;
mod client;
mod settings;

use std::time::Duration;

use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry::{Context, InstrumentationScope, Key};
use opentelemetry_otlp::{Protocol, RetryPolicy, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use spine_core::text::printable;
use spine_runtime::Record;
use spine_runtime::telemetry::{PersonalValues, RunTrace};
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::layer::SubscriberExt;

use crate::exit;
use arrays::WithArrays;
use client::Client;
use settings::Settings;

const TIMED_OUT: &str = "the collector did not answer in time";

pub struct Telemetry {
    trace: RunTrace,
    export: Option<Export>,
    /// An interrupted call never lets go of its node's span, which holds the run's, so these are ended by hand.
    held: Vec<Context>,
}

struct Export {
    provider: SdkTracerProvider,
    client: Client,
    timeout: Duration,
}

impl Telemetry {
    pub fn start(workflow: &str, values: PersonalValues) -> Self {
        let settings = Settings::read(|name| std::env::var(name).ok());
        let export = settings.and_then(|settings| settings.as_ref().map(Export::install).transpose());
        let export = export.inspect_err(|why| warn(why)).ok().flatten();
        let trace = RunTrace::start(workflow, values);
        let held = export.iter().map(|_| trace.span().context()).collect();
        Self { trace, export, held }
    }

    pub fn node(&mut self, id: &str) -> Span {
        let span = self.trace.node(id);
        self.held.extend(self.export.iter().map(|_| span.context()));
        span
    }

    pub fn finish(self, record: &Record) {
        let Some(Export { provider, client, timeout }) = self.export else { return };
        self.trace.finish(record);
        self.held.iter().rev().for_each(|context| context.span().end());
        let flushed = provider.shutdown_with_timeout(timeout);
        if let Some(why) = client.first_failure().or(flushed.err().map(|_| TIMED_OUT)) {
            warn(why);
        }
        if let Some(remark) = client.partial_success() {
            exit::tell(&format!("warning: {}\n", printable(&remark)));
        }
    }
}

impl Export {
    fn install(settings: &Settings) -> Result<Self, String> {
        let client = Client::new(settings)?;
        let exporter = SpanExporter::builder()
            .with_http()
            .with_protocol(Protocol::HttpBinary)
            .with_endpoint(settings.endpoint.to_string())
            .with_timeout(settings.timeout)
            .with_retry_policy(RetryPolicy::disabled())
            .with_http_client(client.clone())
            .build()
            .map_err(|error| error.to_string())?;
        let provider =
            SdkTracerProvider::builder().with_batch_exporter(WithArrays(exporter)).with_resource(resource()).build();
        let scope = InstrumentationScope::builder("spine").with_version(env!("CARGO_PKG_VERSION")).build();
        let layer = tracing_opentelemetry::layer()
            .with_tracer(provider.tracer_with_scope(scope))
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false);
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))
            .map_err(|error| error.to_string())?;
        Ok(Self { provider, client, timeout: settings.timeout })
    }
}

fn resource() -> Resource {
    let detected = Resource::builder().build();
    match detected.get(&Key::from_static_str("service.name")) {
        Some(name) if !name.as_str().starts_with("unknown_service") => detected,
        _ => Resource::builder().with_service_name("spine").build(),
    }
}

fn warn(why: &str) {
    exit::tell(&format!("warning: the trace is not exported: {}\n", printable(why)));
}
