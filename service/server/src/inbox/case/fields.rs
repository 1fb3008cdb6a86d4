//! An output as fields that a person can fill in, and what they typed as JSON again.
//!
//! Nobody reads or types JSON. An object has a field for each member, and a list of plain values a line for each item.
//! A field that comes back as it was sent keeps the recommended value, even one that a field cannot hold exactly.

use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_core::shape::{Form, Shape};
use spine_core::table::Output;
use spine_core::text::is_control;
use spine_core::value::Value;
use spine_core::{Decimal, read};

use super::answer::{Answer, Slip};
use super::wanted::wanted;

pub struct Field {
    /// Made of places, since an output may be called anything.
    pub name: String,
    pub label: String,
    /// The label after those of the fields around it.
    title: String,
    pub shape: Shape,
    pub control: Control,
    /// What it holds until it is changed.
    pub prefilled: String,
    /// As JSON.
    recommended: String,
}

pub enum Control {
    Text,
    /// The values as JSON.
    Select(Vec<String>),
    /// A list of values of this shape.
    Lines(Shape),
    Members(Vec<Member>),
    /// A blank one comes last, for an item to add.
    Items(Vec<Field>),
    /// It has no fixed parts to fill in.
    Fixed,
}

/// The label of its field is its key.
pub struct Member {
    pub field: Field,
    /// Its key is written even if it has no value.
    is_required: bool,
}

impl Field {
    /// The field of the output at this place.
    pub fn of_output(place: usize, output: &Output, value: Json<'_>) -> Self {
        Self::new(format!("output-{place}"), output.name.clone(), output.name.clone(), &output.shape, Some(value))
    }

    fn new(name: String, label: String, title: String, shape: &Shape, value: Option<Json<'_>>) -> Self {
        let value = value.filter(|value| !value.is_null());
        let items = || value.into_iter().flat_map(Json::items);
        let (control, prefilled) = match shape.inner() {
            Form::Scalar(_, set) => match set.members() {
                Some(members) => {
                    let options = members.iter().map(|member| json::written(|out| member.write_json(out)));
                    (Control::Select(options.collect()), value.map(Json::canonical).unwrap_or_default())
                }
                None => (Control::Text, value.map(plain).unwrap_or_default()),
            },
            Form::List(list) if list.item.as_scalar().is_some() && items().all(fits_on_a_line) => {
                (Control::Lines(list.item.clone()), Vec::from_iter(items().map(plain)).join("\n"))
            }
            Form::List(list) => {
                let items = items().map(Some).chain([None]).enumerate();
                let items = items.map(|(place, item)| {
                    let number = place + 1;
                    Self::new(
                        format!("{name}-{place}"),
                        format!("{label} {number}"),
                        format!("{title} {number}"),
                        &list.item,
                        item,
                    )
                });
                (Control::Items(items.collect()), String::new())
            }
            Form::Object(object) => {
                let members = object.fields.iter().enumerate().map(|(place, member)| {
                    let value = value.and_then(|value| value.get(&member.name));
                    let title = format!("{title}, {}", member.name);
                    let field = Self::new(format!("{name}-{place}"), member.name.clone(), title, &member.shape, value);
                    Member { field, is_required: member.required }
                });
                (Control::Members(members.collect()), String::new())
            }
            _ => (Control::Fixed, String::new()),
        };
        let recommended = value.map_or_else(|| "null".to_owned(), Json::canonical);
        Self { name, label, title, shape: shape.clone(), control, prefilled, recommended }
    }

    pub fn current<'a>(&'a self, answer: &'a Answer) -> &'a str {
        answer.get(&self.name).unwrap_or(&self.prefilled)
    }

    pub fn slip(&self, words: impl Into<String>) -> Slip {
        Slip::at(&self.name, &self.title, words)
    }

    fn parts(&self) -> Vec<&Self> {
        match &self.control {
            Control::Members(members) => members.iter().map(|member| &member.field).collect(),
            Control::Items(items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_edited(&self, answer: &Answer) -> bool {
        tidy(self.current(answer)) != tidy(&self.prefilled) || self.parts().iter().any(|part| part.is_edited(answer))
    }

    fn is_blank(&self, answer: &Answer) -> bool {
        let is_kept = matches!(self.control, Control::Fixed) && self.recommended != "null";
        !is_kept && tidy(self.current(answer)).is_empty() && self.parts().iter().all(|part| part.is_blank(answer))
    }

    /// What was typed, as JSON. It stands for nothing if a slip has been added.
    pub fn read(&self, answer: &Answer, slips: &mut Vec<Slip>) -> String {
        if !self.is_edited(answer) {
            return self.recommended.clone();
        }
        if self.is_blank(answer) && self.shape.may_be_null() {
            return "null".to_owned();
        }
        let typed = tidy(self.current(answer));
        let mut single = |shape: &Shape, typed: &str, line: Option<usize>| {
            single_value(shape, typed).unwrap_or_else(|| {
                let place = line.map(|line| format!("On line {line}: ")).unwrap_or_default();
                slips.push(self.slip(format!("{place}Give {}.", wanted(shape))));
                "null".to_owned()
            })
        };
        match &self.control {
            Control::Select(options) if options.contains(&typed) => typed,
            Control::Text | Control::Select(_) => single(&self.shape, &typed, None),
            Control::Lines(item) => {
                let lines = (1..).zip(typed.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
                list(lines.map(|(number, line)| single(item, line, Some(number))).collect())
            }
            Control::Items(items) => {
                let is_kept = |(place, item): &(usize, &Self)| {
                    !item.is_blank(answer) || (*place + 1 < items.len() && !item.is_edited(answer))
                };
                list(items.iter().enumerate().filter(is_kept).map(|(_, item)| item.read(answer, slips)).collect())
            }
            Control::Members(members) => json::written(|out| {
                let mut object = ObjectWriter::new(out);
                for Member { field, is_required } in members {
                    let json = field.read_member(answer, slips);
                    if *is_required || json != "null" {
                        object.raw(&field.label, &json);
                    }
                }
                object.end();
            }),
            Control::Fixed => self.recommended.clone(),
        }
    }

    /// A member of an object that was not there before may be needed, though nothing was typed in it.
    fn read_member(&self, answer: &Answer, slips: &mut Vec<Slip>) -> String {
        let before = slips.len();
        let json = self.read(answer, slips);
        if json != "null" || self.shape.may_be_null() || slips.len() > before {
            return json;
        }
        if matches!(self.shape.inner(), Form::List(_)) {
            return "[]".to_owned();
        }
        slips.push(self.slip(format!("Give {}.", wanted(&self.shape))));
        json
    }
}

fn list(items: Vec<String>) -> String {
    format!("[{}]", items.join(","))
}

/// Whether it would come back as it is, from a line of a box in which another line was changed.
fn fits_on_a_line(item: Json<'_>) -> bool {
    let is_plain = |text: &str| !text.is_empty() && text.trim() == text && !text.contains(is_control);
    !item.is_null() && (item.kind() != Kind::String || is_plain(&item.string()))
}

/// A value without its quotes. A character that a browser would drop or hide is spelt out.
pub fn plain(value: Json<'_>) -> String {
    if value.kind() != Kind::String {
        return if value.is_null() { String::new() } else { value.source().to_owned() };
    }
    let spelt =
        |c: char| if is_control(c) && !c.is_ascii_whitespace() { c.escape_default().collect() } else { c.to_string() };
    value.string().chars().map(spelt).collect()
}

/// A browser sends every line break as CRLF.
pub fn tidy(typed: &str) -> String {
    typed.trim().replace("\r\n", "\n").replace('\r', "\n")
}

fn single_value(shape: &Shape, typed: &str) -> Option<String> {
    let (scalar, set) = shape.as_scalar().filter(|_| !typed.is_empty())?;
    // People write `.5` and `05`, which JSON does not.
    let as_number = || Decimal::from_str_exact(typed).map_or_else(|_| typed.to_owned(), |number| number.to_string());
    let json = if scalar.is_text() { json::quoted(typed) } else { as_number() };
    let value: Value = read::from_bytes(json.as_bytes(), |json, faults| shape.read(json, faults)).ok()?;
    (!value.is_null() && set.contains(&value)).then_some(json)
}
