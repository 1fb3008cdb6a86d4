//! A table's verdicts as JSON.

use super::{Outcome, Output, Table};
use crate::value::Value;
use crate::{json, verdict};

/// What is the same in every verdict of a table, written once.
#[derive(Debug)]
pub struct Written {
    heading: String,
    /// In the order of the outputs' names: the place of each, and the text before its value.
    keys: Vec<(usize, String)>,
}

impl Written {
    fn of(table: &Table) -> Self {
        let mut places: Vec<usize> = (0..table.verdict.len()).collect();
        places.sort_by_key(|&place| &table.verdict[place].name);
        let key = |(at, place): (usize, usize)| {
            let comma = if at == 0 { "" } else { "," };
            (place, format!("{comma}{}:", json::quoted(&table.verdict[place].name)))
        };
        let keys = places.into_iter().enumerate().map(key).collect();
        Self { heading: verdict::heading(&table.id, &table.version), keys }
    }
}

impl Table {
    fn written(&self) -> &Written {
        self.written.get_or_init(|| Written::of(self))
    }

    /// The start of a verdict, up to the value of its `outputs`.
    pub fn heading(&self) -> &str {
        &self.written().heading
    }

    /// Writes a verdict as `spine eval` prints it.
    pub fn write_verdict(&self, outcome: &Outcome, out: &mut String) {
        self.write_verdict_after(self.heading(), outcome, out);
    }

    /// The same with another heading.
    pub fn write_verdict_after(&self, heading: &str, outcome: &Outcome, out: &mut String) {
        let outputs = |out: &mut String| self.write_outputs(&outcome.outputs, out);
        match &outcome.matched {
            Some(matched) => {
                verdict::write_collected(heading, matched.iter().copied(), outcome.is_default, out, outputs)
            }
            None => verdict::write(heading, outcome.rule, self.annotation(outcome.rule), out, outputs),
        }
    }

    /// Writes outputs as a JSON object with sorted keys.
    pub fn write_outputs(&self, outputs: &[Value], out: &mut String) {
        self.write_each_output(out, |place, output, out| output.shape.write(&outputs[place], out));
    }

    /// Writes the outputs of several verdicts as one object, with a list for each output.
    pub fn write_outputs_by_name<'a>(&self, verdicts: impl Iterator<Item = &'a [Value]> + Clone, out: &mut String) {
        self.write_each_output(out, |place, output, out| {
            json::write_array(verdicts.clone(), out, |outputs, out| output.shape.write(&outputs[place], out));
        });
    }

    fn write_each_output(&self, out: &mut String, write: impl Fn(usize, &Output, &mut String)) {
        out.push('{');
        for (place, key) in &self.written().keys {
            out.push_str(key);
            write(*place, &self.verdict[*place], out);
        }
        out.push('}');
    }
}
