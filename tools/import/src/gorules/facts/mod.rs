//! The shape of the request, which a graph need not declare.
//!
//! It starts from the input node's schema and the tests, and grows as expressions read it. Each change is
//! noted, and the graph is translated again until there is none. Types only become more definite, so that ends.

mod declared;
mod schema;

use std::collections::BTreeSet;

use spine_core::json::{self, Json};

use super::term::{Entry, Field, Kind, Op, Term, Type};
pub use declared::declared;
pub use schema::Absence;

/// From the top of the request.
pub type Path = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Item,
}

#[derive(Clone, Default)]
pub struct Shape {
    form: Form,
    /// It is neither absent nor null.
    is_required: bool,
    /// It may be absent, but not null.
    refuses_null: bool,
    /// The graph's schema gives its type.
    is_declared: bool,
    /// The tests give it several types.
    varies: bool,
    is_date: bool,
    /// It has no keys but those that are known.
    is_closed: bool,
    /// An expression goes through all its keys. A null would count among them, so none may be.
    is_listed: bool,
    words: Option<BTreeSet<String>>,
    /// Keywords of the graph's schema that are kept as they are, each with its JSON.
    keywords: Vec<(String, String)>,
}

#[derive(Clone, Default)]
enum Form {
    #[default]
    Unknown,
    Boolean,
    Number,
    Integer,
    Text,
    List(Box<Shape>),
    Object(Vec<(String, Shape)>),
}

#[derive(Clone)]
pub struct Facts {
    request: Shape,
    /// The fact that stands for ZEN's clock, if the graph reads that.
    pub clock: Option<String>,
    has_changed: bool,
    /// Types that a use suggests, but does not show.
    guesses: Vec<(Path, Kind)>,
    /// Paths without which ZEN always fails.
    needed: Vec<Path>,
    /// The paths whose types rest on a guess.
    pub guessed: Vec<String>,
}

impl Facts {
    pub fn new(mut request: Shape) -> Self {
        request.is_required = true;
        if !matches!(request.form, Form::Object(_)) {
            request.form = Form::Object(Vec::new());
        }
        Self { request, clock: None, has_changed: false, guesses: Vec::new(), needed: Vec::new(), guessed: Vec::new() }
    }

    pub fn add_example(&mut self, request: Json<'_>) {
        self.request.add_example(request);
    }

    /// Each key at the top of the request is a fact.
    pub fn shapes(&self) -> &[(String, Shape)] {
        if let Form::Object(fields) = &self.request.form { fields } else { &[] }
    }

    pub fn request(&self) -> Term {
        let entry = |field: &Field| {
            let fact = Term::new(Op::Fact(field.name.clone()), Vec::new(), field.ty.clone());
            Entry { is_overwritten: false, ..Entry::given_if(&field.name, fact.clone(), fact.is_present()) }
        };
        let mut request = Term::object(self.request.ty(&Vec::new()).fields().iter().map(entry).collect());
        request.ty.origins.insert(Vec::new());
        request
    }

    /// The text of the date and time that ZEN would take from its clock.
    pub fn read_clock(&mut self) -> Term {
        let is_free = |name: &String| self.shapes().iter().all(|(fact, _)| fact != name);
        let numbered = (2..).map(|number| format!("now_{number}"));
        let name = std::iter::once("now".to_owned()).chain(numbered).find(is_free);
        self.has_changed |= self.clock != name;
        self.clock = name;
        Term::new(Op::Fact(self.clock.clone().unwrap_or_default()), Vec::new(), Type::of(Kind::Date))
    }

    /// Whether anything was learnt since the last call. Guesses are taken only when there is nothing else.
    pub fn has_learnt(&mut self) -> bool {
        let guesses = std::mem::take(&mut self.guesses);
        if !self.has_changed {
            for (path, kind) in guesses {
                if self.set_form(&path, &kind) {
                    self.guessed.push(format!("`{}` ({kind})", describe(&path)));
                }
            }
        }
        // What is needed cannot be told until every type is known.
        let needed = std::mem::take(&mut self.needed);
        if !self.has_changed {
            for path in needed {
                if let Some(shape) = self.request.at(&path) {
                    self.has_changed |= !std::mem::replace(&mut shape.is_required, true);
                }
            }
        }
        std::mem::take(&mut self.has_changed)
    }

    /// Whether there will be another pass, so that the terms of this one are not kept.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// The value is used as this kind.
    pub fn learn(&mut self, ty: &Type, kind: &Kind) {
        ty.origins.iter().for_each(|path| _ = self.set_form(path, kind));
    }

    pub fn guess(&mut self, ty: &Type, kind: &Kind) {
        self.guesses.extend(ty.origins.iter().map(|path| (path.clone(), kind.clone())));
    }

    /// Where a fact and another value take each other's place, the fact has the other's type.
    pub fn settle(&mut self, ty: &Type) {
        self.learn(ty, &ty.kind);
        if let Kind::List(item) = &ty.kind {
            self.settle(item);
        }
        ty.fields().iter().for_each(|field| self.settle(&field.ty));
    }

    /// The key is read of this value, so the request may have it.
    pub fn read_key(&mut self, of: &Type, key: &str) {
        for path in inside(of, key) {
            self.has_changed |= self.request.add(&path);
        }
    }

    /// ZEN fails on every request in which the term is null. So if it is just a fact, that is required.
    pub fn require(&mut self, term: &Term) {
        let mut keys = Vec::new();
        let mut part = term;
        while let Op::Field(key) = part.op() {
            keys.insert(0, Step::Key(key.clone()));
            part = &part.parts()[0];
        }
        let Op::Fact(fact) = part.op() else { return };
        keys.insert(0, Step::Key(fact.clone()));
        self.needed.extend((1..=keys.len()).map(|length| keys[..length].to_vec()));
    }

    /// All the keys of the value are read, so one that is unknown or null would change the result.
    /// Gives whether the request has any part in the value.
    pub fn close(&mut self, ty: &Type) -> bool {
        let mut is_in_request = false;
        for path in &ty.origins {
            if let Some(shape) = self.request.at(path) {
                shape.is_listed = true;
                is_in_request = true;
            }
        }
        is_in_request
    }

    /// In a merge, a null replaces a value where an absent key does not. Spine cannot tell the two apart, so such a
    /// key of the request may only be absent. The error is for a key of a computed object.
    pub fn refuse_nulls_merged_into(&mut self, base: &Term, patch: &Term) -> Result<(), String> {
        for new in patch.entries() {
            let Some(old) = base.entry(&new.key) else { continue };
            if old.value == new.value || old.value.ty.kind.is_null() {
                continue;
            }
            if new.is_given != patch.is_present() {
                if new.value.ty.hides_null {
                    return Err(format!(
                        "an object's `{}` is sometimes null and sometimes absent, which ZEN merges in two ways; \
                         give each of the objects the same keys",
                        new.key
                    ));
                }
                for path in &new.value.ty.origins {
                    self.request.at(path).into_iter().for_each(|shape| shape.refuses_null = true);
                }
            }
            self.refuse_nulls_merged_into(&old.value, &new.value)?;
        }
        Ok(())
    }

    /// The paths whose types the graph does not declare, each with its type.
    pub fn inferred(&self) -> Vec<String> {
        let mut inferred = Vec::new();
        self.request.list_inferred(&Vec::new(), &mut inferred);
        inferred
    }

    fn set_form(&mut self, path: &[Step], kind: &Kind) -> bool {
        let Some(shape) = self.request.at(path).filter(|shape| matches!(shape.form, Form::Unknown)) else {
            return false;
        };
        shape.form = match kind {
            Kind::Boolean => Form::Boolean,
            Kind::Number => Form::Number,
            Kind::Text => Form::Text,
            Kind::List(_) => Form::list(),
            Kind::Object(_) => Form::Object(Vec::new()),
            Kind::Null | Kind::Unknown | Kind::Date | Kind::Mixed(_) => return false,
        };
        self.has_changed = true;
        true
    }
}

impl Form {
    fn list() -> Self {
        Self::List(Shape { is_required: true, ..Shape::default() }.into())
    }
}

impl Shape {
    pub fn is_required(&self) -> bool {
        self.is_required
    }

    fn at(&mut self, path: &[Step]) -> Option<&mut Self> {
        let Some((step, rest)) = path.split_first() else { return Some(self) };
        match (&mut self.form, step) {
            (Form::List(item), Step::Item) => item.at(rest),
            (Form::Object(fields), Step::Key(key)) => fields.iter_mut().find(|(name, _)| name == key)?.1.at(rest),
            _ => None,
        }
    }

    /// Whether the path is new.
    fn add(&mut self, path: &[Step]) -> bool {
        let Some((step, rest)) = path.split_first() else { return false };
        if matches!((&self.form, step), (Form::Unknown, Step::Key(_))) {
            self.form = Form::Object(Vec::new());
        }
        match (&mut self.form, step) {
            (Form::List(item), Step::Item) => item.add(rest),
            (Form::Object(fields), Step::Key(key)) => {
                let count = fields.len();
                field(fields, key).add(rest) || fields.len() > count
            }
            _ => false,
        }
    }

    fn add_example(&mut self, value: Json<'_>) {
        let form = match value.kind() {
            json::Kind::Null => {
                self.is_required &= self.is_declared;
                return;
            }
            json::Kind::Boolean => Form::Boolean,
            json::Kind::Number => Form::Number,
            json::Kind::String => Form::Text,
            json::Kind::Array => Form::list(),
            json::Kind::Object => Form::Object(Vec::new()),
        };
        if matches!(self.form, Form::Unknown) && !self.varies {
            self.form = form;
        } else if !self.is_declared && std::mem::discriminant(&self.form) != std::mem::discriminant(&form) {
            self.form = Form::Unknown;
            self.varies = true;
        }
        match (&mut self.form, value.kind()) {
            (Form::List(item), json::Kind::Array) => value.items().for_each(|value| item.add_example(value)),
            (Form::Object(fields), json::Kind::Object) => {
                value.members().for_each(|(key, value)| field(fields, &key.string()).add_example(value));
            }
            _ => {}
        }
    }

    fn ty(&self, path: &Path) -> Type {
        let within = |step: Step| [&path[..], &[step]].concat();
        let field = |(name, shape): &(String, Self)| Field {
            name: name.clone(),
            ty: shape.ty(&within(Step::Key(name.clone()))),
            is_always_given: false,
            hides_null: false,
        };
        let kind = match &self.form {
            Form::Unknown => Kind::Unknown,
            Form::Boolean => Kind::Boolean,
            Form::Number | Form::Integer => Kind::Number,
            Form::Text => Kind::Text,
            Form::List(item) => Kind::list(item.ty(&within(Step::Item))),
            Form::Object(fields) => Kind::Object(fields.iter().map(field).collect()),
        };
        Type {
            kind,
            nullable: !self.is_required,
            origins: BTreeSet::from([path.clone()]),
            words: self.words.clone().map(Into::into),
            is_declared_date: self.is_date,
            hides_null: false,
        }
    }

    fn list_inferred(&self, path: &Path, inferred: &mut Vec<String>) {
        let within = |step: Step| [&path[..], &[step]].concat();
        match &self.form {
            Form::List(item) => item.list_inferred(&within(Step::Item), inferred),
            Form::Object(fields) => {
                fields.iter().for_each(|(name, shape)| shape.list_inferred(&within(Step::Key(name.clone())), inferred));
            }
            _ if self.is_declared => {}
            _ => inferred.push(format!("`{}` ({})", describe(path), self.ty(path).kind)),
        }
    }
}

/// Where the key of this value would be in the request.
pub fn inside(of: &Type, key: &str) -> BTreeSet<Path> {
    of.origins.iter().map(|path| [&path[..], &[Step::Key(key.to_owned())]].concat()).collect()
}

fn field<'a>(fields: &'a mut Vec<(String, Shape)>, key: &str) -> &'a mut Shape {
    let position = fields.iter().position(|(name, _)| name == key).unwrap_or(fields.len());
    if position == fields.len() {
        fields.push((key.to_owned(), Shape::default()));
    }
    &mut fields[position].1
}

fn describe(path: &[Step]) -> String {
    let step = |step: &Step| if let Step::Key(key) = step { format!(".{key}") } else { "[]".to_owned() };
    path.iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
}
