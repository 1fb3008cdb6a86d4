//! Test results as JUnit XML: a suite for each file.

use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};
use spine_core::text::is_control;
use spine_project::Style;
use spine_project::test::{CaseReport, Invalid, Report};

type Writer = quick_xml::Writer<Vec<u8>>;
type Element<'a> = quick_xml::ElementWriter<'a, Vec<u8>>;

pub(super) fn document(reports: &[Report], invalid: &[Invalid]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut xml, reports, invalid).expect("writing to memory cannot fail");
    String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
}

fn write(xml: &mut Writer, reports: &[Report], invalid: &[Invalid]) -> io::Result<()> {
    let cases: usize = reports.iter().map(|report| report.cases.len()).sum();
    let failures = reports.iter().flat_map(Report::failed).count();
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = xml.create_element("testsuites").with_attribute(("name", "spine"));
    counted(root, cases + invalid.len(), failures, invalid.len()).write_inner_content(|xml| {
        reports.iter().try_for_each(|report| write_suite(xml, report))?;
        invalid.iter().try_for_each(|file| write_invalid(xml, file))
    })?;
    Ok(())
}

fn write_suite(xml: &mut Writer, report: &Report) -> io::Result<()> {
    let suite = element(xml, "testsuite", &[("name", &report.path)]);
    counted(suite, report.cases.len(), report.failed().count(), 0)
        .write_inner_content(|xml| report.cases.iter().try_for_each(|case| write_case(xml, case, &report.path)))?;
    Ok(())
}

fn write_case(xml: &mut Writer, case: &CaseReport, path: &str) -> io::Result<()> {
    let opening = element(xml, "testcase", &[("name", &case.name), ("classname", path)]);
    let Some(first) = case.differences.first() else { return opening.write_empty().map(drop) };
    let details = format!("{}\n{}", case.position, case.differences.join("\n"));
    opening.write_inner_content(|xml| write_fault(xml, "failure", first, &details))?;
    Ok(())
}

/// An invalid file is one case in error, so that a dashboard cannot show it as green.
fn write_invalid(xml: &mut Writer, invalid: &Invalid) -> io::Result<()> {
    let (path, diagnostics) = (&invalid.path, invalid.render(Style::Plain));
    counted(element(xml, "testsuite", &[("name", path)]), 1, 0, 1).write_inner_content(|xml| {
        element(xml, "testcase", &[("name", "load"), ("classname", path)])
            .write_inner_content(|xml| write_fault(xml, "error", "the file is invalid", diagnostics.trim_end()))?;
        Ok(())
    })?;
    Ok(())
}

fn write_fault(xml: &mut Writer, kind: &'static str, message: &str, details: &str) -> io::Result<()> {
    element(xml, kind, &[("message", message)]).write_text_content(BytesText::new(&spelt_out(details)))?;
    Ok(())
}

fn element<'a>(xml: &'a mut Writer, name: &'static str, attributes: &[(&str, &str)]) -> Element<'a> {
    let mut element = xml.create_element(name);
    for &(key, value) in attributes {
        element = element.with_attribute((key, &*spelt_out(value)));
    }
    element
}

fn counted(suite: Element<'_>, tests: usize, failures: usize, errors: usize) -> Element<'_> {
    suite
        .with_attribute(("tests", &*tests.to_string()))
        .with_attribute(("failures", &*failures.to_string()))
        .with_attribute(("errors", &*errors.to_string()))
}

/// XML 1.0 cannot hold most control characters, even escaped.
fn spelt_out(text: &str) -> String {
    let is_barred = |c| c != '\n' && is_control(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.chars().map(|c| if is_barred(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
