//! What a font does to the meaning of its text.

use roxmltree::Node;

use super::archive::{child, index, is_cleared};
use crate::sheet::grid::STRUCK_OUT;

const RAISED: &str = "raised or lowered text in the cell may be a footnote mark: move it to a column headed `Note`";

#[derive(Clone, Copy, Default)]
pub struct Font {
    pub is_struck_out: bool,
    pub is_underlined: bool,
    pub script: Script,
    /// In points.
    pub size: Option<f32>,
    pub colour: Option<Colour>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Script {
    #[default]
    Level,
    Raised,
    Lowered,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Rgb(u32),
    Theme { index: usize, tint: f32 },
    Indexed(usize),
}

impl Font {
    pub fn read(node: Node<'_, '_>) -> Self {
        let value = |name| child(node, name)?.attribute("val");
        let script = match value("vertAlign") {
            Some("superscript") => Script::Raised,
            Some("subscript") => Script::Lowered,
            _ => Script::Level,
        };
        Self {
            is_struck_out: child(node, "strike").is_some_and(|strike| !is_cleared(strike, "val")),
            is_underlined: child(node, "u").is_some() && value("u") != Some("none"),
            script,
            size: value("sz").and_then(|size| size.parse().ok()),
            colour: child(node, "color").and_then(Colour::read),
        }
    }

    pub fn doubt(self) -> Option<&'static str> {
        if self.is_struck_out {
            return Some(STRUCK_OUT);
        }
        (self.script != Script::Level).then_some(RAISED)
    }

    pub fn doubt_on(self, background: Option<Colour>) -> Option<&'static str> {
        let is_unseen = self.colour.is_some() && self.colour == background;
        is_unseen.then_some("text in the cell has the colour of its background: change the colour, or delete the text")
    }
}

impl Colour {
    pub const WHITE: Self = Self::Rgb(0xFF_FFFF);
    const BLACK: Self = Self::Rgb(0);

    pub fn read(node: Node<'_, '_>) -> Option<Self> {
        if let Some(digits) = node.attribute("rgb") {
            // The first of four bytes is an opacity, which spreadsheets ignore.
            return u32::from_str_radix(digits, 16).ok().map(|colour| Self::Rgb(colour & 0xFF_FFFF));
        }
        let tint = node.attribute("tint").and_then(|tint| tint.parse().ok()).unwrap_or(0.0);
        match (index(node, "theme"), index(node, "indexed")) {
            (Some(0), _) if tint >= 0.0 => Some(Self::WHITE),
            (Some(1), _) if tint <= 0.0 => Some(Self::BLACK),
            (Some(index), _) => Some(Self::Theme { index, tint }),
            (None, Some(1 | 9)) => Some(Self::WHITE),
            (None, Some(0 | 8)) => Some(Self::BLACK),
            // The rest of the indices stand for the system's colours.
            (None, Some(index @ ..64)) => Some(Self::Indexed(index)),
            (None, _) => None,
        }
    }
}
