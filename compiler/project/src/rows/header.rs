//! Matching a CSV header to facts. A name is a path such as `order.grams`, or a column's name.

use spine_core::policy::Policy;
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

/// A fact, or an object of facts, that a header can name.
struct Fact {
    path: Vec<String>,
    /// Its dotted path, and the columns that are just this fact.
    names: Vec<String>,
    field: Field,
    /// Whether neither it nor any parent is optional.
    is_needed: bool,
    has_fields: bool,
}

pub struct Facts(Vec<Fact>);

impl Facts {
    pub fn of(policy: &Policy, given: Given) -> Self {
        let mut facts = Self(Vec::new());
        // In a whole case the facts are under `input`, which a header may leave out.
        let skipped = usize::from(given == Given::Cases);
        match given {
            Given::Facts => facts.gather(&policy.facts.fields, &[], true),
            Given::Cases => facts.gather(&case::shape(policy).fields, &[], true),
        }
        let columns = policy.lone_table().into_iter().flat_map(|table| &table.columns);
        let plain: Vec<_> = columns.filter_map(|column| Some((&column.name, column.formula.expr.as_path()?))).collect();
        for fact in facts.0.iter_mut().filter(|fact| given == Given::Facts || fact.path[0] == "input") {
            let own = &fact.path[skipped..];
            let named = plain.iter().filter(|(_, path)| path.names().eq(own)).map(|(name, _)| (*name).clone());
            for name in [own.join(".")].into_iter().chain(named) {
                if !name.is_empty() && !fact.names.contains(&name) {
                    fact.names.push(name);
                }
            }
        }
        facts
    }

    /// Where two policies read one file, a fact of the other is never a column's name for something else.
    pub fn beside(mut self, other: &Self) -> Self {
        for fact in &mut self.0 {
            let own = fact.names[0].clone();
            fact.names.retain(|name| *name == own || other.0.iter().all(|theirs| theirs.names[0] != *name));
        }
        self
    }

    /// For facts that are still being gathered, where no column has to be there.
    pub fn all_optional(mut self) -> Self {
        self.0.iter_mut().for_each(|fact| fact.is_needed = false);
        self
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
            self.0.push(Fact {
                names: vec![path.join(".")],
                path: path.clone(),
                field: field.clone(),
                is_needed,
                has_fields: !inner.is_empty(),
            });
            self.gather(&inner, &path, is_needed);
        }
    }

    /// An exact path wins, then an exact column, then the one fact that differs only in spelling.
    fn named(&self, header: &str) -> Option<usize> {
        let folded = Some(fold(header)).filter(|folded| !folded.is_empty());
        let loosely = || {
            let mut alike =
                (0..self.0.len()).filter(|&at| self.0[at].names.iter().any(|name| Some(fold(name)) == folded));
            alike.next().filter(|_| alike.next().is_none())
        };
        let by_column = || self.0.iter().position(|fact| fact.names.iter().any(|name| name == header));
        self.0.iter().position(|fact| fact.names[0] == header).or_else(by_column).or_else(loosely)
    }

    /// How much a row looks like the header.
    pub(super) fn score(&self, row: &[String]) -> usize {
        let names = || self.0.iter().flat_map(|fact| &fact.names).map(String::as_str);
        row.iter()
            .take(1024)
            .map(
                |cell| if self.named(cell).is_some() { 2 } else { usize::from(text::nearest(cell, names()).is_some()) },
            )
            .sum()
    }

    pub(super) fn is_spelt_exactly(&self, row: &[String]) -> bool {
        row.iter().all(|cell| self.named(cell).is_none_or(|fact| self.0[fact].names.contains(cell)))
    }

    pub(super) fn members(&self, header: &[String]) -> Result<Vec<Member>, String> {
        let (mut columns, mut unknown) = (vec![None; self.0.len()], Vec::new());
        let named: Vec<_> = header.iter().map(|name| self.named(name)).collect();
        for (column, (name, fact)) in header.iter().zip(&named).enumerate() {
            match fact {
                Some(fact) if self.0[*fact].names[1..].contains(name) && header.contains(&self.0[*fact].names[0]) => {}
                Some(fact) => {
                    if let Some(first) = columns[*fact].replace(column) {
                        let (path, first) = (&self.0[*fact].names[0], &header[first]);
                        return Err(format!("the header names `{path}` twice, as `{first}` and `{name}`: keep one"));
                    }
                }
                None => unknown.push(name.as_str()),
            }
        }
        let given = || self.0.iter().zip(&columns).filter(|(_, column)| column.is_some()).map(|(fact, _)| fact);
        if let Some(whole) = given()
            .find(|whole| given().any(|part| part.path.len() > whole.path.len() && part.path.starts_with(&whole.path)))
        {
            return Err(format!("the header names both `{}` and a field inside it: keep one", whole.names[0]));
        }
        let absent =
            self.0.iter().filter(|fact| !fact.has_fields && !given().any(|whole| fact.path.starts_with(&whole.path)));
        let faults = absent.clone().filter_map(|fact| {
            let tails: Vec<String> = (1..fact.path.len()).map(|skipped| fact.path[skipped..].join(".")).collect();
            let is_like = |name: &&&str| {
                text::nearest(name, fact.names.iter().chain(&tails).map(String::as_str)).is_some()
                    || name.strip_suffix(&fact.names[0]).is_some_and(|parent| parent.ends_with('.'))
            };
            match unknown.iter().find(is_like) {
                Some(typo) => Some(format!("the header `{typo}` is not a fact: did you mean `{}`?", fact.names[0])),
                None => fact.is_needed.then(|| format!("the header has no column for `{}`", fact.names[0])),
            }
        });
        let faults: Vec<String> = faults.collect();
        if given().next().is_none() && faults.is_empty() && !self.0.is_empty() {
            return Err(format!(
                "no row is a header that names the facts: {}",
                text::list(absent.map(|fact| &fact.names[0]))
            ));
        }
        if faults.is_empty() { Ok(self.below(&[], &columns)) } else { Err(faults.join("; ")) }
    }

    fn below(&self, parent: &[String], columns: &[Option<usize>]) -> Vec<Member> {
        let children = self
            .0
            .iter()
            .zip(columns)
            .filter(|(fact, _)| fact.path.len() == parent.len() + 1 && fact.path.starts_with(parent));
        let member = |(Fact { path, field, has_fields, .. }, column): (&Fact, &Option<usize>)| {
            let may_be_blank = may_be_blank(field);
            let source = match *column {
                Some(column) => Source::Cell { column, shape: field.shape.clone(), path: path.clone() },
                None if *has_fields || may_be_blank => Source::Object(self.below(path, columns)),
                None => return None,
            };
            let required = field.required && field.default.is_none();
            Some(Member { key: field.name.clone(), may_be_blank, required, source })
        };
        children.filter_map(member).collect()
    }
}

fn may_be_blank(field: &Field) -> bool {
    field.shape.may_be_null() || field.default.is_some()
}
