//! What a cell's style says about its value.

use std::collections::HashMap;
use std::rc::Rc;

use roxmltree::Node;

use super::archive::{child, index, is_cleared, is_set, listed};
use super::font::{Colour, Font};
use super::format::Format;
use crate::sheet::drawing::Sides;
use crate::sheet::grid::STRUCK_OUT;

#[derive(Clone)]
pub struct Style {
    pub format: Rc<Format>,
    pub font: Font,
    /// `None` under a pattern or a gradient.
    pub background: Option<Colour>,
    /// Why no rule can go by a cell that looks like this.
    pub doubt: Option<&'static str>,
    pub double_lines: Sides,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            format: Format::built_in(0).into(),
            font: Font::default(),
            background: Some(Colour::WHITE),
            doubt: None,
            double_lines: Sides::default(),
        }
    }
}

pub fn read(root: Node<'_, '_>) -> Vec<Style> {
    let mut formats: HashMap<usize, Rc<Format>> = listed(root, "numFmts", "numFmt")
        .filter_map(|format| Some((index(format, "numFmtId")?, Format::parse(format.attribute("formatCode")?).into())))
        .collect();
    let fonts: Vec<Font> = listed(root, "fonts", "font").map(Font::read).collect();
    let borders: Vec<Node<'_, '_>> = listed(root, "borders", "border").collect();
    let named: Vec<Node<'_, '_>> = listed(root, "cellStyleXfs", "xf").collect();
    let backgrounds: Vec<Option<Colour>> = listed(root, "fills", "fill").map(background).collect();
    let font_of = |style| fonts.get(index(style, "fontId")?).copied();
    let mut styles = Vec::new();
    for style in listed(root, "cellXfs", "xf") {
        let id = index(style, "numFmtId").unwrap_or(0);
        let parent = index(style, "xfId").and_then(|id| named.get(id)).filter(|_| is_cleared(style, "applyFont"));
        let border = index(style, "borderId").and_then(|id| borders.get(id)).copied();
        let is_crossed = border.is_some_and(crosses_out);
        let is_double = |side| border.and_then(|border| child(border, side)?.attribute("style")) == Some("double");
        let font = font_of(style).unwrap_or_default();
        let fill = index(style, "fillId").and_then(|id| backgrounds.get(id));
        styles.push(Style {
            font,
            background: fill.copied().unwrap_or(Some(Colour::WHITE)),
            format: formats.entry(id).or_insert_with(|| Format::built_in(id).into()).clone(),
            doubt: font.doubt().or_else(|| font_of(*parent?)?.doubt()).or(is_crossed.then_some(STRUCK_OUT)),
            double_lines: Sides {
                left: is_double("left"),
                right: is_double("right"),
                top: is_double("top"),
                bottom: is_double("bottom"),
            },
        });
    }
    styles
}

fn background(fill: Node<'_, '_>) -> Option<Colour> {
    let pattern = child(fill, "patternFill")?;
    match pattern.attribute("patternType") {
        None | Some("none") => Some(Colour::WHITE),
        Some("solid") => Colour::read(child(pattern, "fgColor")?),
        Some(_) => None,
    }
}

fn crosses_out(border: Node<'_, '_>) -> bool {
    let line = child(border, "diagonal").and_then(|diagonal| diagonal.attribute("style"));
    line.is_some_and(|line| line != "none") && (is_set(border, "diagonalUp") || is_set(border, "diagonalDown"))
}
