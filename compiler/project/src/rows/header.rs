//! Matching a CSV header to facts. A name is a path such as `order.grams`, or a column's name.

use spine_core::json;
use spine_core::policy::{self, Policy};
use spine_core::shape::{Field, Form, Shape};
use spine_core::text::{self, fold};

use crate::{Given, case};

/// How one key of the facts is filled from a row.
pub struct Member {
    pub key: String,
    pub may_be_blank: bool,
    pub required: bool,
    pub source: Source,
}

pub enum Source {
    Cell { column: usize, shape: Shape, path: Vec<String> },
    Object(Vec<Member>),
}

impl Member {
    pub fn reads(&self, place: usize) -> bool {
        match &self.source {
            Source::Cell { column, .. } => *column == place,
            Source::Object(members) => members.iter().any(|member| member.reads(place)),
        }
    }
}

/// A fact that an argument names.
pub(crate) struct Declared {
    /// The keys that lead to it, each with its schema's default as JSON.
    pub steps: Vec<(String, Option<String>)>,
    pub shape: Shape,
}

/// A fact, or an object of facts, that a header can name.
struct Fact {
    path: Vec<String>,
    /// Its dotted path, and in a whole case the same without `input.`.
    paths: Vec<String>,
    /// The tables' columns that are just this fact.
    columns: Vec<String>,
    field: Field,
    /// Whether neither it nor any parent is optional.
    is_needed: bool,
    has_fields: bool,
    /// An agent's whole answer. Empty cells mean that it gave none, and never that it gave `{}`.
    is_answer: bool,
}

impl Fact {
    fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.paths.iter().chain(&self.columns)
    }
}

pub struct Facts {
    all: Vec<Fact>,
    given: Given,
    /// The paths that another version of the policy reads from the same file.
    elsewhere: Vec<String>,
}

impl Facts {
    pub fn of(policy: &Policy, given: Given) -> Self {
        let mut facts = Self { all: Vec::new(), given, elsewhere: Vec::new() };
        match given {
            Given::Facts => facts.gather(&policy.facts.fields, &[], true),
            Given::Cases => facts.gather(&case::shape(policy).fields, &[], true),
        }
        let columns = plain_columns(policy, given);
        for fact in &mut facts.all {
            match &fact.path[..] {
                _ if given == Given::Facts => {}
                [first, own @ ..] if first == "input" && !own.is_empty() => fact.paths.push(own.join(".")),
                [first, _] if first == "edges" => {
                    fact.is_answer = true;
                    fact.is_needed = true;
                }
                _ => {}
            }
            for (name, _) in columns.iter().filter(|(_, path)| *path == fact.path) {
                if fact.names().all(|known| known != name) {
                    fact.columns.push((*name).to_owned());
                }
            }
        }
        facts
    }

    /// Where two policies read one file, a fact of the other is never a column's name for something else.
    pub fn beside(mut self, other: &Self) -> Self {
        self.elsewhere = other.all.iter().flat_map(|fact| fact.paths.clone()).collect();
        for fact in &mut self.all {
            fact.columns.retain(|name| !self.elsewhere.contains(name));
        }
        self
    }

    /// For facts that are still being gathered, where no column has to be there.
    pub fn all_optional(mut self) -> Self {
        self.all.iter_mut().for_each(|fact| fact.is_needed = false);
        self
    }

    pub(crate) fn declared_at(&self, path: &str) -> Option<Declared> {
        self.with_path(path).map(|fact| self.declared(fact))
    }

    /// By any name that a header could give it, unless two tables give that name to different facts.
    pub(crate) fn declared_as(&self, name: &str) -> Option<Declared> {
        self.filled_by(name, &[]).ok()?.map(|fact| self.declared(fact))
    }

    fn declared(&self, fact: usize) -> Declared {
        let Fact { path, field, .. } = &self.all[fact];
        let step = |Fact { field, .. }: &Fact| {
            let default =
                field.default.as_ref().map(|default| json::written(|out| field.shape.write(&default.value, out)));
            (field.name.clone(), default)
        };
        let steps = self.all.iter().filter(|outer| path.starts_with(&outer.path)).map(step);
        Declared { steps: steps.collect(), shape: field.shape.clone() }
    }

    /// The paths of the facts that are neither lists nor objects.
    pub(crate) fn single_paths(&self) -> Vec<String> {
        self.all
            .iter()
            .filter(|fact| fact.field.shape.as_scalar().is_some())
            .map(|fact| fact.paths[0].clone())
            .collect()
    }

    fn gather(&mut self, fields: &[Field], parent: &[String], is_parent_needed: bool) {
        for field in fields {
            let path = [parent, std::slice::from_ref(&field.name)].concat();
            let inner = match field.shape.inner() {
                Form::Object(object) => object.fields.clone(),
                Form::Union(union) => union
                    .names()
                    .into_iter()
                    .map(|name| {
                        Field::new(name, union.field(name).unwrap_or(Shape { form: Form::Opaque, nullable: true }))
                    })
                    .collect(),
                _ => Vec::new(),
            };
            let is_needed = is_parent_needed && !may_be_blank(field);
            self.all.push(Fact {
                paths: vec![path.join(".")],
                columns: Vec::new(),
                path: path.clone(),
                field: field.clone(),
                is_needed,
                has_fields: !inner.is_empty(),
                is_answer: false,
            });
            self.gather(&inner, &path, is_needed);
        }
    }

    /// An exact path wins, then an exact column, then the one fact that differs only in spelling.
    fn named(&self, header: &str) -> Option<usize> {
        let folded = Some(fold(header)).filter(|folded| !folded.is_empty());
        let loosely = || {
            let mut alike =
                (0..self.all.len()).filter(|&at| self.all[at].names().any(|name| Some(fold(name)) == folded));
            alike.next().filter(|_| alike.next().is_none())
        };
        let by_column = || self.all.iter().position(|fact| fact.columns.iter().any(|name| name == header));
        self.with_path(header).or_else(by_column).or_else(loosely)
    }

    /// The fact that a cell of the header fills, if it fills one.
    fn filled_by(&self, name: &str, header: &[String]) -> Result<Option<usize>, String> {
        let has_column = |at: &usize| self.all[*at].columns.iter().any(|column| column == name);
        let by_column: Vec<usize> = (0..self.all.len()).filter(has_column).collect();
        if by_column.is_empty() || self.with_path(name).is_some() {
            return Ok(self.named(name));
        }
        // A path wins over a column's name.
        if by_column.iter().all(|&at| self.all[at].paths.iter().any(|path| header.contains(path))) {
            return Ok(None);
        }
        if let [only] = by_column[..] {
            return Ok(Some(only));
        }
        let paths = text::list(by_column.iter().map(|&at| format!("`{}`", self.all[at].paths[0])));
        Err(format!("the header `{name}` is a column's name for each of {paths}: write the path"))
    }

    fn with_path(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|fact| fact.paths.iter().any(|path| path == name))
    }

    /// An answer that is passed over could be a person's override.
    fn refuse_stray_answer(&self, name: &str) -> Result<(), String> {
        let is_answer = name.split_once('.').is_some_and(|(first, _)| ["edges", "answers"].contains(&&*fold(first)));
        if self.given == Given::Facts || !is_answer || self.elsewhere.iter().any(|path| fold(path) == fold(name)) {
            return Ok(());
        }
        let answers = self.all.iter().filter(|fact| fact.path[0] != "input" && !fact.has_fields);
        let help = text::suggest(name, answers.map(|fact| fact.paths[0].as_str()));
        Err(format!("the header `{name}` is no part of an answer: {help}"))
    }

    /// How much a row looks like the header.
    pub(super) fn score(&self, row: &[String]) -> usize {
        let names = || self.all.iter().flat_map(Fact::names).map(String::as_str);
        row.iter()
            .take(1024)
            .map(
                |cell| if self.named(cell).is_some() { 2 } else { usize::from(text::nearest(cell, names()).is_some()) },
            )
            .sum()
    }

    pub(super) fn is_spelt_exactly(&self, row: &[String]) -> bool {
        row.iter().all(|cell| self.named(cell).is_none_or(|fact| self.all[fact].names().any(|name| name == cell)))
    }

    pub(super) fn members(&self, header: &[String]) -> Result<Vec<Member>, String> {
        let (mut columns, mut unknown) = (vec![None; self.all.len()], Vec::new());
        for (column, name) in header.iter().enumerate() {
            match self.filled_by(name, header)? {
                Some(fact) => {
                    if let Some(first) = columns[fact].replace(column) {
                        let (path, first) = (&self.all[fact].paths[0], &header[first]);
                        return Err(format!("the header names `{path}` twice, as `{first}` and `{name}`: keep one"));
                    }
                }
                None if self.named(name).is_some() => {}
                None => {
                    self.refuse_stray_answer(name)?;
                    unknown.push(name.as_str());
                }
            }
        }
        let given = || self.all.iter().zip(&columns).filter(|(_, column)| column.is_some()).map(|(fact, _)| fact);
        if let Some(whole) = given()
            .find(|whole| given().any(|part| part.path.len() > whole.path.len() && part.path.starts_with(&whole.path)))
        {
            return Err(format!("the header names both `{}` and a field inside it: keep one", whole.paths[0]));
        }
        let absent =
            self.all.iter().filter(|fact| !fact.has_fields && !given().any(|whole| fact.path.starts_with(&whole.path)));
        let faults = absent.clone().filter_map(|fact| {
            let tails: Vec<String> = (1..fact.path.len()).map(|skipped| fact.path[skipped..].join(".")).collect();
            let is_like = |name: &&&str| {
                text::nearest(name, fact.names().chain(&tails).map(String::as_str)).is_some()
                    || fact.paths.iter().any(|path| name.strip_suffix(path).is_some_and(|parent| parent.ends_with('.')))
            };
            match unknown.iter().find(is_like) {
                Some(typo) => Some(format!("the header `{typo}` is not a fact: did you mean `{}`?", fact.paths[0])),
                None => fact.is_needed.then(|| format!("the header has no column for `{}`", fact.paths[0])),
            }
        });
        let mut faults: Vec<String> = faults.collect();
        let lacks_columns = |answer: &&Fact| {
            !given().any(|fact| fact.path.starts_with(&answer.path) || answer.path.starts_with(&fact.path))
        };
        let mut answers = self.all.iter().filter(|fact| fact.is_answer && fact.is_needed);
        if let Some(answer) = answers.find(lacks_columns).filter(|_| faults.is_empty()) {
            faults.push(format!("the header has no column for `{}`", answer.paths[0]));
        }
        if given().next().is_none() && faults.is_empty() && !self.all.is_empty() {
            return Err(format!(
                "no row is a header that names the facts: {}",
                text::list(absent.map(|fact| &fact.paths[0]))
            ));
        }
        if faults.is_empty() { Ok(self.below(&[], &columns)) } else { Err(faults.join("; ")) }
    }

    fn below(&self, parent: &[String], columns: &[Option<usize>]) -> Vec<Member> {
        let children = self
            .all
            .iter()
            .zip(columns)
            .filter(|(fact, _)| fact.path.len() == parent.len() + 1 && fact.path.starts_with(parent));
        let member = |(Fact { path, field, has_fields, is_answer, .. }, column): (&Fact, &Option<usize>)| {
            let may_be_blank = may_be_blank(field) || *is_answer;
            let source = match *column {
                Some(column) => Source::Cell { column, shape: field.shape.clone(), path: path.clone() },
                None if *has_fields || may_be_blank => Source::Object(self.below(path, columns)),
                None => return None,
            };
            let required = field.required && field.default.is_none() && !is_answer;
            Some(Member { key: field.name.clone(), may_be_blank, required, source })
        };
        children.filter_map(member).collect()
    }
}

/// Each table's columns that are just a fact or part of an agent's answer, with its path in a row.
fn plain_columns(policy: &Policy, given: Given) -> Vec<(&str, Vec<String>)> {
    let mut columns = Vec::new();
    for (_, _, decision) in policy.decisions() {
        for column in &decision.table.columns {
            let Some(path) = column.formula.expr.as_path() else { continue };
            let Some(source) = decision.source(&path.steps[0].name) else { continue };
            let parent = match (source, given) {
                (policy::Source::Fact(_), Given::Facts) => None,
                (policy::Source::Fact(_), Given::Cases) => Some("input"),
                (_, Given::Cases) if policy.is_edge(source) => Some("edges"),
                _ => continue,
            };
            let names = parent.into_iter().chain([policy.name_of(source)]).chain(path.names().skip(1));
            columns.push((column.name.as_str(), names.map(str::to_owned).collect()));
        }
    }
    columns
}

fn may_be_blank(field: &Field) -> bool {
    field.shape.may_be_null() || field.default.is_some()
}
