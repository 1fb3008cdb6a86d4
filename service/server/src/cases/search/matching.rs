//! Which cases a search finds, of those that the caller may see.

use jiff::civil::Date;

use super::set::{Bits, CaseSet};
use super::words::words;
use super::{Filter, Term};
use crate::auth::{Caller, Role};
use crate::cases::{State, access};
use crate::http::Page;
use crate::problem::Result;
use crate::store::{self, Param, Row, ToParam, Tx, params};

pub struct Found {
    pub rows: Vec<Row>,
    /// On all pages.
    pub count: i64,
    /// The `after` of the next page, if there is one.
    pub next: Option<i64>,
}

/// One page of the cases that match. `select` is a query of `cases c` that stops before its `WHERE`.
pub fn find(tx: &mut Tx<'_>, caller: &Caller, filter: &Filter<'_>, page: &Page, select: &str) -> Result<Found> {
    let matches = matching(tx, caller, filter)?;
    let limit = page.limit as usize;
    let mut seqs = matches.page(page.after, limit + 1, filter.is_newest_first);
    let next = (seqs.len() > limit).then(|| seqs[limit - 1]);
    seqs.truncate(limit);
    if seqs.is_empty() {
        return Ok(Found { rows: Vec::new(), count: matches.len(), next });
    }
    let mut params = Vec::new();
    let mut sql = format!("{select} WHERE c.seq IN {}", store::list(&mut params, &seqs));
    // A case may have moved on since its terms were read. The `||` keeps the planner off the index of states.
    if let Some(state) = &filter.state {
        params.push(state.to_param());
        sql += &format!(" AND c.state || '' = ${}", params.len());
    }
    if !caller.has(Role::Read) {
        sql += &format!(" AND {}", access::is_seen_by_decider(caller, &mut params));
    }
    sql += if filter.is_newest_first { " ORDER BY c.seq DESC" } else { " ORDER BY c.seq" };
    Ok(Found { rows: tx.query(&sql, &params)?, count: matches.len(), next })
}

pub fn count(tx: &mut Tx<'_>, caller: &Caller, filter: &Filter<'_>) -> Result<i64> {
    Ok(matching(tx, caller, filter)?.len())
}

/// Whether each of these cases has the term.
pub fn having(tx: &mut Tx<'_>, term: Term<'_>, seqs: &[i64]) -> Result<Vec<bool>> {
    let mut cases = CaseSet::default();
    seqs.iter().for_each(|seq| cases.add(*seq));
    let with_term = Search { tx, left: Some(cases) }.with_any(&[term])?;
    Ok(seqs.iter().map(|seq| with_term.contains(*seq)).collect())
}

/// What usually matches least goes first.
fn matching(tx: &mut Tx<'_>, caller: &Caller, filter: &Filter<'_>) -> Result<CaseSet> {
    let mut search = Search { tx, left: None };
    if let Some(text) = filter.text {
        search.keep_text(text)?;
    }
    if let Some(person) = filter.person {
        search.keep_any(&[Term::DecidedBy(person)])?;
    }
    if filter.is_overridden == Some(true) {
        search.keep_any(&[Term::Overridden])?;
    }
    match filter.role {
        Some(role) if filter.state == Some(State::AwaitingPerson) => search.keep_any(&[Term::WaitsFor(Some(role))])?,
        Some(role) => search.keep_any(&[Term::WaitsFor(Some(role)), Term::DecidedAs(role)])?,
        None => {}
    }
    if !caller.has(Role::Read) {
        let mut theirs = waits_for(&caller.acts_as);
        if !filter.is_queue {
            theirs.push(Term::DecidedBy(&caller.name));
        }
        search.keep_any(&theirs)?;
    }
    if filter.from.is_some() || filter.to.is_some() {
        search.keep_days(filter.from.unwrap_or(Date::ZERO), filter.to.unwrap_or(Date::MAX))?;
    }
    if let Some(outcome) = filter.outcome {
        search.keep_any(&[Term::Outcome(outcome)])?;
    }
    if let Some(workflow) = filter.workflow {
        search.keep_any(&[Term::Workflow(workflow)])?;
    }
    if filter.is_unheld {
        search.keep_any(&[Term::Waiting])?;
        let held = access::held_roles(search.tx)?;
        search.remove(&waits_for(&held))?;
    }
    match filter.state {
        Some(state) => search.keep_states(&[state.as_str()])?,
        None if search.left.is_none() => search.keep_states(State::WORDS)?,
        None => {}
    }
    if filter.is_overridden == Some(false) {
        search.remove(&[Term::Overridden])?;
    }
    Ok(search.left.unwrap_or_default())
}

/// The terms of the cases that wait for one of these roles, or for anyone.
fn waits_for(roles: &[String]) -> Vec<Term<'_>> {
    roles.iter().map(|role| Some(role.as_str())).chain([None]).map(Term::WaitsFor).collect()
}

struct Search<'a, 'tx> {
    tx: &'a mut Tx<'tx>,
    /// The cases that have passed every test so far. Before the first there is no need to say which those are.
    left: Option<CaseSet>,
}

impl Search<'_, '_> {
    fn keep(&mut self, cases: CaseSet) {
        match &mut self.left {
            Some(left) => left.keep(&cases),
            None => self.left = Some(cases),
        }
    }

    fn keep_any(&mut self, terms: &[Term<'_>]) -> Result<()> {
        let cases = self.with_any(terms)?;
        self.keep(cases);
        Ok(())
    }

    fn remove(&mut self, terms: &[Term<'_>]) -> Result<()> {
        let cases = self.with_any(terms)?;
        if let Some(left) = &mut self.left {
            left.remove(&cases);
        }
        Ok(())
    }

    /// A text with no word in it finds nothing.
    fn keep_text(&mut self, text: &str) -> Result<()> {
        let mut by_id = CaseSet::default();
        self.add_cases(&mut by_id, "SELECT seq FROM cases WHERE id = $1", params![text.to_ascii_lowercase()])?;
        let mut words = Vec::from_iter(words(text));
        if words.is_empty() || by_id.len() > 0 {
            self.keep(by_id);
            return Ok(());
        }
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        words.iter().try_for_each(|word| self.keep_any(&[Term::Word(word)]))
    }

    fn keep_days(&mut self, first: Date, last: Date) -> Result<()> {
        let mut cases = CaseSet::default();
        for [low, high] in Term::of_days(first, last) {
            self.add_blocks(&mut cases, "term BETWEEN $3 AND $4", params![low.text(), high.text()])?;
        }
        self.keep(cases);
        Ok(())
    }

    /// The states that a case passes through quickly have no terms.
    fn keep_states(&mut self, states: &[&str]) -> Result<()> {
        let mut cases = CaseSet::default();
        for state in states {
            match State::parse(state) {
                Ok(State::AwaitingPerson) => self.add_term(&mut cases, Term::Waiting)?,
                Ok(State::Terminal) => self.add_term(&mut cases, Term::Ended)?,
                _ => self.add_cases(&mut cases, "SELECT seq FROM cases WHERE state = $1", params![state])?,
            }
        }
        self.keep(cases);
        Ok(())
    }

    fn with_any(&mut self, terms: &[Term<'_>]) -> Result<CaseSet> {
        let mut cases = CaseSet::default();
        terms.iter().try_for_each(|term| self.add_term(&mut cases, *term))?;
        Ok(cases)
    }

    fn add_term(&mut self, cases: &mut CaseSet, term: Term<'_>) -> Result<()> {
        self.add_blocks(cases, "term = $3", params![term.text()])
    }

    /// Reads only the blocks in which a case may be left. The parameters of `condition` start at `$3`.
    fn add_blocks(&mut self, cases: &mut CaseSet, condition: &str, terms: &[Param<'_>]) -> Result<()> {
        let Some([first, last]) = self.left.as_ref().map_or(Some([0, i64::MAX]), CaseSet::span) else { return Ok(()) };
        let sql = format!(
            "SELECT block, bits0, bits1, bits2, bits3 FROM case_terms WHERE {condition} AND block BETWEEN $1 AND $2"
        );
        for row in self.tx.query(&sql, &[params![first, last], terms].concat())? {
            cases.add_block(row.get(0)?, Bits([row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?]));
        }
        Ok(())
    }

    fn add_cases(&mut self, cases: &mut CaseSet, sql: &str, params: &[Param<'_>]) -> Result<()> {
        for row in self.tx.query(sql, params)? {
            cases.add(row.get(0)?);
        }
        Ok(())
    }
}
