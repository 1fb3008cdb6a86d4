//! What follows a name and a dot, and where in a schema it is declared.

use spine_core::diagnostic::Span;
use spine_core::document::Node;
use spine_core::shape::{Field, Form, Shape};
use spine_core::value::Value;

use super::{Draft, Kind, Name};

impl Draft {
    /// Those of a list are those of its items.
    pub fn members(&self, parent: &Name) -> Vec<Name> {
        if !parent.outputs.is_empty() {
            return parent.outputs.clone();
        }
        let subschemas = self.subschemas(parent);
        let member = |field: &Field| {
            let properties = subschemas.iter().filter_map(|one| one.get("properties")?.entries().ok());
            let entry = properties.flatten().find(|entry| *entry.key == field.name);
            let span = entry.map(|entry| entry.key_span).or(parent.span);
            let mut name = Name::new(&field.name, Kind::Field, span).shaped(&field.shape);
            name.about.extend(field.doc.clone());
            Name { declared: entry.map(|entry| entry.value.clone()), ..name }
        };
        parent.shape.iter().flat_map(fields_of).map(|field| member(&field)).collect()
    }

    /// What a dotted path leads to, from the first of `names` that fits.
    pub fn resolve(&self, names: &[Name], path: &str) -> Option<Name> {
        if let Some(whole) = names.iter().find(|name| name.name == path) {
            return Some(whole.clone());
        }
        let mut steps = path.split('.');
        let first = steps.next()?;
        let from = |root: &Name| {
            let step = |parent: Name, step: &str| self.members(&parent).into_iter().find(|member| member.name == step);
            steps.clone().try_fold(root.clone(), step)
        };
        names.iter().filter(|name| name.name == first).find_map(from)
    }

    /// Where one of a name's values is listed.
    pub fn span_of_value(&self, name: &Name, value: &Value) -> Option<Span> {
        let (subschemas, text) = (self.subschemas(name), value.to_plain_text());
        let lists = subschemas.iter().flat_map(|one| ["values", "enum", "const"].map(|key| one.get(key))).flatten();
        let listed = lists.flat_map(Node::one_or_many).find(|item| item.text().is_ok_and(|item| item == text));
        listed.map(|item| item.span).or(name.span)
    }

    /// All that describe it, or its items.
    fn subschemas<'a>(&'a self, name: &'a Name) -> Vec<&'a Node> {
        let of_file = match name.shape.as_ref().map(|shape| &shape.form) {
            Some(Form::Checked(file)) => self.loader.document_of(file),
            _ => None,
        };
        let mut found: Vec<&Node> = of_file.or(name.declared.as_ref()).into_iter().collect();
        let mut next = 0;
        while let Some(&one) = found.get(next) {
            let parts = ["allOf", "anyOf", "oneOf", "items"].into_iter().filter_map(|key| one.get(key));
            for part in parts.flat_map(Node::one_or_many).chain(self.referred_to_by(one)) {
                if found.iter().all(|known| known.span != part.span) {
                    found.push(part);
                }
            }
            next += 1;
        }
        found
    }

    fn referred_to_by(&self, subschema: &Node) -> Option<&Node> {
        let pointer = subschema.get("$ref")?.text().ok()?.strip_prefix("#/")?;
        let root = self.loader.document_around(subschema.span)?;
        pointer.split('/').try_fold(root, |node, step| node.get(&step.replace("~1", "/").replace("~0", "~")))
    }
}

fn fields_of(shape: &Shape) -> Vec<Field> {
    match shape.inner() {
        Form::List(list) => fields_of(&list.item),
        Form::Object(object) => object.fields.clone(),
        Form::Union(union) => {
            union.names().into_iter().filter_map(|name| Some(Field::new(name, union.field(name)?))).collect()
        }
        _ => Vec::new(),
    }
}
