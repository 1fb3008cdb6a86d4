//! A table that is about to be written, and its `*.dmn.yaml`. Nothing here is checked.

use spine_core::Decimal;
use spine_core::diagnostic::Code;

use crate::yaml;

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Written as a comment at the top of the file.
    pub comment: Option<String>,
    pub id: String,
    pub name: Option<String>,
    pub version: String,
    /// As `HitPolicy::name` spells it.
    pub hit_policy: String,
    pub source: Option<String>,
    /// Each fact's name, and the path of its schema.
    pub input_data: Vec<(String, String)>,
    /// Whether a null in arithmetic is an error at run time, rather than at load.
    pub fails_on_null: bool,
    /// The paths of its libraries.
    pub uses: Vec<String>,
    /// Each step's name, and its FEEL.
    pub steps: Vec<(String, String)>,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub rules: Vec<Rule>,
    /// One for each output.
    pub default: Option<Vec<Then>>,
    /// Findings that the table had before it was imported.
    pub allow: Vec<Code>,
}

/// An input or an output.
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    /// FEEL. Only for an input, where it defaults to the name.
    pub expression: Option<String>,
    /// As the `type` key spells it. Without one, the compiler infers it.
    pub ty: Option<String>,
    /// The type of the items, for `type: list`.
    pub items: Option<String>,
    pub range: Option<String>,
    /// Empty for an open set.
    pub values: Vec<Literal>,
    pub optional: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// FEEL unary tests, one for each input. `None` accepts anything.
    pub cells: Vec<Option<String>>,
    /// One for each output.
    pub then: Vec<Then>,
    pub annotation: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Then {
    Literal(Literal),
    /// FEEL.
    Computed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Number(Decimal),
    /// A string; or a date, time or duration in its ISO spelling, if the column has that type.
    Text(String),
}

impl Table {
    pub fn to_yaml(&self) -> String {
        self.to_yaml_with_parts().into_iter().map(|(_, text)| text).collect()
    }

    /// The file in pieces, so that a diagnostic can be traced to what it was written from.
    pub fn to_yaml_with_parts(&self) -> Vec<(Part, String)> {
        let mut parts = vec![(Part::Table, self.header())];
        let mut section = |key: &str, items: Vec<(Part, String)>| {
            parts.push((Part::Table, format!("{key}:{}\n", if items.is_empty() { " []" } else { "" })));
            parts.extend(items);
        };
        let columns = |columns: &[Column], part: fn(usize) -> Part| {
            columns.iter().enumerate().map(|(index, column)| (part(index), column.to_yaml())).collect()
        };
        section("inputs", columns(&self.inputs, Part::Input));
        section("outputs", columns(&self.outputs, Part::Output));
        section("rules", self.rules.iter().enumerate().map(|(at, rule)| (Part::Rule(at), self.rule(rule))).collect());
        parts.push((Part::Table, self.footer()));
        parts
    }

    fn header(&self) -> String {
        let mut text = self.comment.as_deref().map(yaml::comment).unwrap_or_default();
        let keys = [
            ("id", Some(&self.id)),
            ("name", self.name.as_ref()),
            ("version", Some(&self.version)),
            ("hit_policy", Some(&self.hit_policy)),
            ("source", self.source.as_ref()),
        ];
        text.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", yaml::text(value?)))));
        if self.fails_on_null {
            text += "on_null: error\n";
        }
        if !self.uses.is_empty() {
            text += &format!("uses: {}\n", yaml::list(self.uses.iter().map(|path| yaml::text(path))));
        }
        if !self.input_data.is_empty() {
            text += "input_data:\n";
        }
        for (name, path) in &self.input_data {
            text += &format!("  {}: {{schema: {}}}\n", yaml::text(name), yaml::text(path));
        }
        if !self.steps.is_empty() {
            text += "let:\n";
        }
        for (name, expression) in &self.steps {
            text += &format!("  {}: {}\n", yaml::text(name), yaml::text(expression));
        }
        text
    }

    fn rule(&self, rule: &Rule) -> String {
        let cells = self.inputs.iter().zip(&rule.cells);
        let when = yaml::map(cells.filter_map(|(input, cell)| Some((&*input.name, yaml::quoted(cell.as_ref()?)))));
        let mut text = format!("  - when: {when}\n    then: {}\n", self.then(&rule.then));
        text.extend(rule.annotation.iter().map(|annotation| format!("    annotation: {}\n", yaml::text(annotation))));
        text
    }

    fn then(&self, then: &[Then]) -> String {
        yaml::map(self.outputs.iter().zip(then).map(|(output, then)| (&*output.name, then.to_yaml())))
    }

    fn footer(&self) -> String {
        let mut text: String = self.default.iter().map(|then| format!("default: {}\n", self.then(then))).collect();
        if !self.allow.is_empty() {
            text +=
                "# The table had these findings before it was imported. Remove this to see them in `spine check`.\n";
            text += &format!("allow: {}\n", yaml::list(self.allow.iter().map(|code| code.name().to_owned())));
        }
        text
    }
}

/// A piece of a table's file. Indices count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Table,
    Input(usize),
    Output(usize),
    Rule(usize),
}

impl Column {
    fn to_yaml(&self) -> String {
        let keys = [
            ("name", Some(yaml::text(&self.name))),
            ("expression", self.expression.as_deref().map(yaml::text)),
            ("type", self.ty.as_deref().map(yaml::text)),
            ("items", self.items.as_deref().map(yaml::text)),
            ("range", self.range.as_deref().map(yaml::quoted)),
            ("values", (!self.values.is_empty()).then(|| yaml::list(self.values.iter().map(Literal::to_yaml)))),
            ("optional", self.optional.then(|| "true".to_owned())),
        ];
        format!("  - {}\n", yaml::map(keys.into_iter().filter_map(|(key, value)| Some((key, value?)))))
    }
}

impl Then {
    fn to_yaml(&self) -> String {
        match self {
            Self::Literal(literal) => literal.to_yaml(),
            Self::Computed(expression) => yaml::map([("expression", yaml::text(expression))]),
        }
    }
}

impl Literal {
    /// This is its FEEL too.
    pub(crate) fn to_json(&self) -> String {
        if let Self::Text(text) = self { spine_core::json::quoted(text) } else { self.to_yaml() }
    }

    fn to_yaml(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Boolean(value) => value.to_string(),
            Self::Number(value) => value.to_string(),
            Self::Text(text) => yaml::text(text),
        }
    }
}
