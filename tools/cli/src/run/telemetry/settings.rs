//! The variables that say whether and where to export. The SDK reads the rest: headers, sampler and resource.

use std::time::Duration;

use ureq::http::Uri;

const DEFAULT_ENDPOINT: &str = "http://localhost:4318";
/// The standard's ten seconds suit a service. Here, someone is waiting for the command to end.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    pub endpoint: Uri,
    pub timeout: Duration,
}

impl Settings {
    /// `None` if tracing is off. An error never quotes the endpoint, which may hold a key.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, String> {
        let set = |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let for_traces = |name: &str| set(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"));
        let for_all = |name: &str| set(&format!("OTEL_EXPORTER_OTLP_{name}"));
        let either = |name: &str| for_traces(name).or_else(|| for_all(name));

        if set("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            return Ok(None);
        }
        match set("OTEL_TRACES_EXPORTER").map(|names| names.to_lowercase()) {
            Some(names) if names.split(',').any(|name| name.trim() == "otlp") => {}
            Some(names) if names == "none" => return Ok(None),
            Some(names) => return Err(format!("OTEL_TRACES_EXPORTER is `{names}`, and only `otlp` is supported")),
            None if either("ENDPOINT").is_none() => return Ok(None),
            None => {}
        }
        if let Some(protocol) = either("PROTOCOL").filter(|protocol| !protocol.eq_ignore_ascii_case("http/protobuf")) {
            return Err(format!("the OTLP protocol is `{protocol}`, and only `http/protobuf` is supported"));
        }
        if either("COMPRESSION").is_some_and(|compression| !compression.eq_ignore_ascii_case("none")) {
            return Err("OTLP compression is not supported: unset it, or set it to `none`".to_owned());
        }
        let endpoint = for_traces("ENDPOINT").unwrap_or_else(|| {
            format!("{}/v1/traces", for_all("ENDPOINT").as_deref().unwrap_or(DEFAULT_ENDPOINT).trim_end_matches('/'))
        });
        let endpoint = endpoint.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let timeout = match either("TIMEOUT").and_then(|milliseconds| milliseconds.parse::<u32>().ok()) {
            // The standard reads zero as no limit.
            Some(0) => Duration::from_millis(u32::MAX.into()),
            Some(milliseconds) => Duration::from_millis(milliseconds.into()),
            None => DEFAULT_TIMEOUT,
        };
        Ok(Some(Self { endpoint: endpoint.ok_or("the OTLP endpoint is not an http:// or https:// URL")?, timeout }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Option<Settings>, String> {
        Settings::read(|name| variables.iter().find(|(set, _)| *set == name).map(|(_, value)| (*value).to_owned()))
    }

    #[test]
    fn it_is_off_until_an_endpoint_or_the_exporter_is_named() {
        assert_eq!(read(&[("OTEL_SERVICE_NAME", "claims"), ("OTEL_EXPORTER_OTLP_ENDPOINT", "")]), Ok(None));
        let default =
            Settings { endpoint: Uri::from_static("http://localhost:4318/v1/traces"), timeout: DEFAULT_TIMEOUT };
        assert_eq!(read(&[("OTEL_TRACES_EXPORTER", "console, OTLP")]), Ok(Some(default)));
    }

    #[test]
    fn the_variables_for_traces_win() {
        let settings = read(&[
            ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://all.example"),
            ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "https://traces.example/in"),
            ("OTEL_EXPORTER_OTLP_TIMEOUT", "1"),
            ("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", "7000"),
        ]);
        let endpoint = Uri::from_static("https://traces.example/in");
        assert_eq!(settings, Ok(Some(Settings { endpoint, timeout: Duration::from_secs(7) })));
    }

    #[test]
    fn an_endpoint_needs_its_scheme() {
        let refused = read(&[("OTEL_EXPORTER_OTLP_ENDPOINT", "collector.example:4318")]);
        assert_eq!(refused.unwrap_err(), "the OTLP endpoint is not an http:// or https:// URL");
    }
}
