//! XML as other programs save it, with the line of each element.

use std::fmt;
use std::rc::Rc;

use spine_core::{limits, text};

use crate::Error;
use crate::xml_limits;

/// Where something is in the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// Only for a file that the model imports.
    file: Option<Rc<str>>,
    line: usize,
    element: Rc<str>,
}

pub struct Document<'a> {
    tree: roxmltree::Document<'a>,
    line_starts: Vec<usize>,
    file: Option<Rc<str>>,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: roxmltree::Node<'a, 'a>,
    line_starts: &'a [usize],
    file: Option<&'a Rc<str>>,
}

/// The declaration's `encoding` is not read, since editors leave it stale.
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    if bytes.len() > limits::BYTES {
        return Err(Error::in_file(format!("the file is over {} MiB", limits::BYTES >> 20)));
    }
    let decoded = text::decode(bytes).map_err(|error| Error::in_file(error.to_string()))?;
    Ok(decoded.replace("\r\n", "\n").replace('\r', "\n"))
}

impl<'a> Document<'a> {
    /// `file` names it in errors, unless it is the one that the command was given.
    pub fn parse(text: &'a str, file: Option<&str>) -> Result<Self, Error> {
        match (Self::unnamed(text), file) {
            (Ok(document), _) => Ok(Self { file: file.map(Rc::from), ..document }),
            (Err(error), Some(file)) => Err(Error::new(format_args!("in {file}, {}", error.place), error.message)),
            (Err(error), None) => Err(error),
        }
    }

    fn unnamed(text: &'a str) -> Result<Self, Error> {
        xml_limits::check(text)?;
        let trimmed = text.trim_start();
        let blank_lines = text[..text.len() - trimmed.len()].matches('\n').count();
        let tree = roxmltree::Document::parse(trimmed).map_err(|error| {
            let line = match error {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => text.lines().count(),
                _ => error.pos().row as usize + blank_lines,
            };
            Error::new(format_args!("line {line}"), format!("this is not well-formed XML: {error}"))
        })?;
        let starts = std::iter::repeat_n(0, blank_lines + 1).chain(trimmed.match_indices('\n').map(|(at, _)| at + 1));
        Ok(Self { tree, line_starts: starts.collect(), file: None })
    }

    pub fn root(&self) -> Element<'_> {
        Element { node: self.tree.root_element(), line_starts: &self.line_starts, file: self.file.as_ref() }
    }
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn namespace(self) -> &'a str {
        self.node.tag_name().namespace().unwrap_or_default()
    }

    /// Whether a prefix stands for a namespace whose address holds this text.
    pub fn declares_namespace(self, part: &str) -> bool {
        self.node.namespaces().any(|namespace| namespace.uri().contains(part))
    }

    /// An attribute without a prefix, unless it is blank.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.find_attribute(name, false)
    }

    /// An attribute from another namespace, such as `xsi:type`.
    pub fn foreign_attribute(self, name: &str) -> Option<&'a str> {
        self.find_attribute(name, true)
    }

    fn find_attribute(self, name: &str, is_foreign: bool) -> Option<&'a str> {
        let found = self.node.attributes().find(|one| one.name() == name && one.namespace().is_some() == is_foreign);
        found.map(|one| one.value().trim()).filter(|value| !value.is_empty())
    }

    /// With its white space collapsed, as FEEL compares names.
    pub fn name(self) -> Option<String> {
        self.attribute("name").map(collapse)
    }

    pub fn required_name(self) -> Result<String, Error> {
        match self.name() {
            Some(name) if name.contains('`') => Err(self.error("a name cannot hold a backtick")),
            name => name.ok_or_else(|| self.error("it has no `name`")),
        }
    }

    /// The children in this element's own namespace. Vendors' extensions have theirs.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let children = self.node.children().filter(roxmltree::Node::is_element);
        children.map(move |node| Self { node, ..self }).filter(move |child| child.namespace() == self.namespace())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &'a str) -> Option<Self> {
        self.children(tag).next()
    }

    pub fn required_child(self, tag: &'a str) -> Result<Self, Error> {
        self.child(tag).ok_or_else(|| self.error(format!("it has no <{tag}>")))
    }

    /// All of it, even where a comment splits it.
    pub fn text(self) -> String {
        self.node.children().filter(roxmltree::Node::is_text).filter_map(|node| node.text()).collect()
    }

    pub fn line(self) -> usize {
        self.line_starts.partition_point(|&start| start <= self.node.range().start)
    }

    pub fn place(self) -> Place {
        let is_top =
            |node: &roxmltree::Node<'_, '_>| node.parent_element().is_some_and(|up| up.parent_element().is_none());
        let owner = self.node.ancestors().find(is_top).map_or(self, |node| Self { node, ..self });
        let name = owner.name().or(owner.attribute("id").map(str::to_owned)).unwrap_or_default();
        let named = format!("<{}> `{}`", owner.tag(), text::clip(&name));
        let named = named.trim_end_matches(" ``");
        let element =
            if owner.node == self.node { named.into() } else { format!("<{}> in {named}", self.tag()).into() };
        Place { file: self.file.cloned(), line: self.line(), element }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        self.place().error(message)
    }
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self, message)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "in {file}, ")?;
        }
        write!(formatter, "line {}, {}", self.line, self.element)
    }
}

pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
