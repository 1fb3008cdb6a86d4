//! The search form above a list of cases, and the query that it sends.

use std::collections::BTreeSet;

use maud::{Markup, html};
use spine_report::Text;

use super::{layout, list};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases::search::{FILTERS, Filter};
use crate::cases::{self, Outcome, State};
use crate::http::Request;
use crate::problem::Result;

/// The parameters that have a value. A browser also sends those that were left blank.
pub struct Query<'a> {
    pub path: &'static str,
    pairs: Vec<(&'static str, &'a str)>,
}

fn filter_names() -> impl Iterator<Item = &'static str> + Clone {
    FILTERS.into_iter().map(|(name, _)| name)
}

impl<'a> Query<'a> {
    /// With no filter at all, the first page of the inbox is of the waiting cases.
    pub fn of(request: &'a Request) -> Self {
        let path = if request.whole_path() == list::WAITING { list::WAITING } else { list::ALL };
        let given = filter_names().chain(["limit"]).filter_map(|name| Some((name, request.query(name)?)));
        let mut pairs: Vec<_> = given.filter(|(_, value)| !value.is_empty()).collect();
        if path == list::WAITING && filter_names().all(|name| name == "order" || request.query(name).is_none()) {
            pairs.push(("state", State::AwaitingPerson.as_str()));
        }
        Self { path, pairs }
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.pairs.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// A queue is worked from its oldest case, and anything else is read from the newest.
    pub fn filter(&self, request: &Request) -> Result<Filter<'a>> {
        request.check_query(filter_names().chain(["after", "limit"]))?;
        let mut filter = Filter::read(|name| self.get(name))?;
        filter.is_queue = filter.state == Some(State::AwaitingPerson);
        if self.get("order").is_none() {
            filter.is_newest_first = !filter.is_queue;
        }
        Ok(filter)
    }

    /// Whether anything but the state picks the cases.
    pub fn is_narrowed(&self) -> bool {
        self.has_other_than(&["state", "order", "limit"])
    }

    fn has_other_than(&self, names: &[&str]) -> bool {
        self.pairs.iter().any(|(name, _)| !names.contains(name))
    }

    /// The same search, with some parameters set or left out.
    pub fn link(&self, path: &str, changes: &[(&str, Option<&str>)]) -> String {
        let kept = self.pairs.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let changed = changes.iter().filter_map(|(name, value)| Some((*name, (*value)?)));
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(kept).extend_pairs(changed);
        // Without it, the first page of the inbox would turn back into the waiting cases.
        if path == list::WAITING && self.get("state").is_none() {
            query.append_pair("state", "");
        }
        format!("{path}?{}", query.finish())
    }

    /// A value that is not among the choices is added, or the form would show another search than was made.
    fn select(&self, name: &str, label: &str, blank: &str, choices: &[(&str, &str)]) -> Markup {
        let given = self.get(name);
        let unlisted = given.filter(|given| choices.iter().all(|(value, _)| value != given));
        html! {
            div.field {
                label for=(name) { (label) }
                select id=(name) name=(name) {
                    option value="" { (blank) }
                    @for (value, words) in choices.iter().copied().chain(unlisted.map(|value| (value, value))) {
                        option value=(value) selected[given == Some(value)] { (Text(words)) }
                    }
                }
            }
        }
    }

    fn names(&self, name: &str, label: &str, names: &BTreeSet<String>) -> Markup {
        self.select(name, label, "Any", &Vec::from_iter(names.iter().map(|name| (name.as_str(), name.as_str()))))
    }

    fn day(&self, name: &str, label: &str) -> Markup {
        html! { div.field { label for=(name) { (label) } input id=(name) name=(name) type="date" value=[self.get(name)]; } }
    }
}

pub fn form(app: &App, caller: &Caller, query: &Query<'_>) -> Result<Markup> {
    let states = [State::AwaitingPerson, State::AwaitingReview, State::Terminal];
    let states = states.map(|state| (state.as_str(), layout::state_words(state)));
    let outcomes = Outcome::WORDS.iter().filter_map(|word| Outcome::parse(word).ok());
    let outcomes: Vec<_> = outcomes.map(|outcome| (outcome.as_str(), layout::outcome_words(outcome))).collect();
    let mut workflows = texts(app, "SELECT workflow FROM outcome_counts")?;
    workflows.extend(app.policies.all().map(|policy| policy.checked.name.clone()));
    let people = if caller.has(Role::Read) {
        texts(app, "SELECT name FROM tokens WHERE kind = 'person' AND roles LIKE '%decide%'")?
    } else {
        BTreeSet::from([caller.name.clone()])
    };
    let has_filters = query.has_other_than(&["q", "state", "limit"]);
    Ok(html! {
        form.panel.search role="search" method="get" action=(query.path) {
            div.row {
                div.field.words {
                    label for="q" { "Search by name, reference or key" }
                    input id="q" name="q" type="search" value=[query.get("q")];
                }
                (query.select("state", "State", "Any", &states))
                button.primary { "Search" }
            }
            details open[has_filters] {
                summary { "More filters" }
                div.filters {
                    (query.names("workflow", "Workflow", &workflows))
                    (query.names("role", "Role", &cases::deployed_roles(app).map(str::to_owned).collect()))
                    (query.select("outcome", "Outcome", "Any", &outcomes))
                    (query.names("person", "Decided by", &people))
                    (query.select("overridden", "Overrides", "Any", &[("true", "Overridden"), ("false", "Not overridden")]))
                    (query.day("from", "From (UTC)"))
                    (query.day("to", "To (UTC)"))
                    (query.select("unheld", "Role held", "Either way", &[("true", "By nobody")]))
                    (query.select("order", "Order", "Automatic", &[("oldest", "Oldest first"), ("newest", "Newest first")]))
                }
                p.row { button { "Apply the filters" } @if has_filters { a href=(query.path) { "Clear them" } } }
            }
        }
    })
}

fn texts(app: &App, sql: &str) -> Result<BTreeSet<String>> {
    app.store.read(|tx| tx.query(sql, &[]))?.iter().map(|row| row.get(0)).collect()
}
