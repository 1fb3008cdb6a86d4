//! One call of a table on its own. It takes so little time that reading JSON and making objects would be most of it.

use std::borrow::Cow;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use spine_core::json;
use spine_core::policy::Indexed;
use spine_core::schema::FactTests;
use spine_core::table::{Formula, Outcome as Ruling, Table, Then};

use crate::dicts::DictReader;
use crate::failure::Outcome;
use crate::from_python::json_of_facts;
use crate::to_python;

pub struct TableCaller {
    indexed: Arc<Indexed>,
    reader: DictReader,
    tests: FactTests,
    /// Whether a call takes less time than letting another thread run would.
    is_quick: bool,
    /// For the default and each rule, once it has given outputs that are all literals. There are none if one is a list.
    known: Vec<PyOnceLock<Py<PyDict>>>,
}

/// The outputs, the rule that won, its annotation, whether the default applied, and the rules that were collected.
pub type Verdict<'a, 'py> = (Bound<'py, PyDict>, Option<u32>, Option<&'a str>, bool, Option<Vec<u32>>);

impl TableCaller {
    pub fn new(indexed: &Arc<Indexed>) -> Option<Self> {
        let table = indexed.policy.lone_table()?;
        let are_single = table.verdict.iter().all(|output| output.shape.as_scalar().is_some());
        Some(Self {
            indexed: indexed.clone(),
            reader: DictReader::new(&table.facts),
            tests: FactTests::new(&table.facts),
            is_quick: has_fixed_cost(table),
            known: (0..=table.rules.len()).filter(|_| are_single).map(|_| PyOnceLock::new()).collect(),
        })
    }

    pub fn call<'py>(&self, facts: &Bound<'py, PyAny>) -> Outcome<Verdict<'_, 'py>> {
        let (py, evaluator) = (facts.py(), self.indexed.evaluator(0));
        let table = &*evaluator.table;
        let ruling = match self.reader.read(facts).filter(|values| self.tests.pass(values)) {
            Some(values) if self.is_quick => evaluator.outcome(&values),
            Some(values) => py.detach(|| evaluator.outcome(&values)),
            None => {
                let json = json_of_facts(facts, &table.facts)?;
                py.detach(|| evaluator.outcome(&table.read_facts(json.as_bytes())?))
            }
        }?;
        let outputs = match (&ruling, self.known.get(ruling.rule.unwrap_or(0) as usize)) {
            (Cow::Borrowed(fixed), Some(known)) => {
                known.get_or_try_init(py, || outputs_of(py, table, fixed).map(Bound::unbind))?.bind(py).copy()?
            }
            _ => outputs_of(py, table, &ruling)?,
        };
        Ok((outputs, ruling.rule, table.annotation(ruling.rule), ruling.is_default, ruling.matched.clone()))
    }
}

fn outputs_of<'py>(py: Python<'py>, table: &Table, ruling: &Ruling) -> Outcome<Bound<'py, PyDict>> {
    let written = json::written(|out| table.write_outputs(&ruling.outputs, out));
    let outputs = to_python::parsed(&written, |json| to_python::outputs(py, Some(table), json))?;
    Ok(outputs.cast_into().map_err(PyErr::from)?)
}

fn has_fixed_cost(table: &Table) -> bool {
    let computed = table.results().flatten().filter_map(Then::formula);
    let mut formulas = table.columns.iter().map(|column| &column.formula).chain(computed);
    table.invariants.is_empty() && !formulas.any(Formula::spends)
}
