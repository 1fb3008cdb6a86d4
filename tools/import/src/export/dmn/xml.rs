//! An XML element that is being written. Whatever is put in it stays text.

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
        let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        self.write(0, &mut out).map(|()| out)
    }

    fn write(&self, depth: usize, out: &mut String) -> Result<(), String> {
        let indent = "  ".repeat(depth);
        out.extend([&indent, "<", self.name]);
        for (name, value) in &self.attributes {
            out.extend([" ", name, "=\"", &escaped(value)?.replace('"', "&quot;"), "\""]);
        }
        match (&self.children[..], self.text.as_str()) {
            ([], "") => out.push_str("/>\n"),
            ([], text) => out.extend([">", &escaped(text)?, "</", self.name, ">\n"]),
            ([only], _) if only.name == "text" => {
                out.extend(["><text>", &escaped(&only.text)?, "</text></", self.name, ">\n"]);
            }
            (children, _) => {
                out.push_str(">\n");
                children.iter().try_for_each(|child| child.write(depth + 1, out))?;
                out.extend([&indent, "</", self.name, ">\n"]);
            }
        }
        Ok(())
    }
}

fn escaped(text: &str) -> Result<String, String> {
    let mut out = String::new();
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\t' | '\n' | '\r' => out.push_str(&format!("&#{};", letter as u32)),
            ..' ' | '\u{FFFE}' | '\u{FFFF}' => {
                let shown = spine_core::text::clip(text);
                return Err(format!("XML cannot hold the character U+{:04X} in `{shown}`: remove it", letter as u32));
            }
            _ => out.push(letter),
        }
    }
    Ok(out)
}
