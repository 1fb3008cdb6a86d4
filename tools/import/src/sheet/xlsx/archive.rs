//! The XML parts of a workbook, unpacked within limits.

use std::io::{Cursor, Read};

use roxmltree::{Document, Node};
use spine_core::{limits, text};
use zip::ZipArchive;

use crate::{Error, xml_limits};

/// Bytes that all the parts that are read may unpack to.
const MOST_BYTES: u64 = limits::BYTES as u64;

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
}

pub struct Part {
    path: String,
    xml: String,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| Error::in_file(format!("the workbook is damaged or cut short: {error}")))?;
        Ok(Self { zip, bytes_left: MOST_BYTES })
    }

    pub fn part(&mut self, path: &str) -> Result<Part, Error> {
        let damaged = |why: &dyn std::fmt::Display| Error::new(path, format!("this is not a sound .xlsx file: {why}"));
        let too_large = || Error::new(path, format!("the workbook unpacks to more than {} MiB", MOST_BYTES >> 20));
        let entry = self.zip.by_name(path).map_err(|error| damaged(&error))?;
        if entry.size() > self.bytes_left {
            return Err(too_large());
        }
        // The size that an archive states may be false.
        let mut bytes = Vec::new();
        entry.take(self.bytes_left + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        let xml = text::decode(&bytes).map_err(|_| damaged(&"this part is not text"))?.into_owned();
        Ok(Part { path: path.to_owned(), xml })
    }
}

impl Part {
    pub fn parse(&self) -> Result<Document<'_>, Error> {
        xml_limits::check(&self.xml).map_err(|error| Error::new(&self.path, error.message))?;
        Document::parse(&self.xml)
            .map_err(|error| Error::new(&self.path, format!("this is not a sound .xlsx file: {error}")))
    }
}

/// Names are matched without their namespace, which differs between the format's two editions.
pub fn children<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub fn child<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> Option<Node<'a, 'x>> {
    children(node, name).next()
}

/// The elements called `item` in the child called `list`.
pub fn listed<'a, 'x>(
    node: Node<'a, 'x>,
    list: &'static str,
    item: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    children(node, list).flat_map(move |list| children(list, item))
}

pub fn index(node: Node<'_, '_>, attribute: &str) -> Option<usize> {
    node.attribute(attribute)?.trim().parse().ok()
}

pub fn is_set(node: Node<'_, '_>, attribute: &str) -> bool {
    matches!(node.attribute(attribute), Some("1" | "true"))
}

pub fn is_cleared(node: Node<'_, '_>, attribute: &str) -> bool {
    matches!(node.attribute(attribute), Some("0" | "false"))
}
