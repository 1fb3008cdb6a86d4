//! An XML element that is being written. Whatever is put in it stays text.

use std::io;

use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), text: String::new(), children: Vec::new() }
    }

    pub fn of_text(name: &'static str, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::new(name) }
    }

    /// One that holds FEEL in a `<text>`.
    pub fn of_feel(name: &'static str, feel: impl Into<String>) -> Self {
        Self::new(name).holding([Self::of_text("text", feel)])
    }

    pub fn with(self, attribute: &'static str, value: impl Into<String>) -> Self {
        self.with_some(attribute, Some(value))
    }

    pub fn with_some(mut self, attribute: &'static str, value: Option<impl Into<String>>) -> Self {
        self.attributes.extend(value.map(|value| (attribute, value.into())));
        self
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn to_document(&self) -> Result<String, String> {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
        xml.write_event(declaration).and_then(|()| self.write(&mut xml)).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(xml.into_inner()).expect("only text was written") + "\n")
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let mut element = xml.create_element(self.name);
        for (name, value) in &self.attributes {
            element = element.with_attribute((*name, allowed(value)?));
        }
        if !self.children.is_empty() {
            element.write_inner_content(|xml| self.children.iter().try_for_each(|child| child.write(xml)))?;
        } else if self.text.is_empty() {
            element.write_empty()?;
        } else {
            // FEEL is full of quotes, which are easier to read unescaped.
            element.write_text_content(BytesText::from_escaped(partial_escape(allowed(&self.text)?)))?;
        }
        Ok(())
    }
}

/// XML 1.0 cannot hold most control characters, even escaped.
fn allowed(text: &str) -> io::Result<&str> {
    let is_barred = |&c: &char| matches!(c, ..' ' | '\u{FFFE}' | '\u{FFFF}') && !matches!(c, '\t' | '\n' | '\r');
    let Some(letter) = text.chars().find(is_barred) else { return Ok(text) };
    let shown = spine_core::text::clip(text);
    Err(io::Error::other(format!("XML cannot hold the character U+{:04X} in `{shown}`: remove it", letter as u32)))
}
