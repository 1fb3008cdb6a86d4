//! A backtest as text and as JSON.

use spine_core::json::{self, ObjectWriter};
use spine_core::text::{clip, printable};
use spine_core::{Decimal, number};

use super::result::{Apart, Backtest, By, Example, Move, Shift};
use crate::exit::counted;

pub const FORMAT: &str = "spine-backtest/1";
/// Text is for reading, so it stops at this many pairs of an output, and this many moves.
const PAIRS: usize = 10;
const MOVES: usize = 50;

pub fn cases(count: u64) -> String {
    counted(count as usize, "case")
}

impl Backtest {
    pub fn summary(&self) -> String {
        let apart = self.cases - self.unchanged - self.changed;
        format!("{}: {} changed, {} unchanged, {apart} set apart", cases(self.cases), self.changed, self.unchanged)
    }

    pub fn text(&self) -> String {
        let mut lines = vec![format!("{} against {}", self.new, self.old), self.summary()];
        let mut section =
            |title: String, body: Vec<String>| lines.extend([String::new(), title].into_iter().chain(body));
        if self.changed > 0 {
            section("By output".to_owned(), self.shifts.iter().flat_map(Shift::lines).collect());
            let more = self.moves.len().checked_sub(MOVES).filter(|&more| more > 0);
            let more = more.map(|more| format!("  and {more} more, which `--format json` lists"));
            section("By rule".to_owned(), self.moves.iter().take(MOVES).flat_map(Move::lines).chain(more).collect());
        }
        for apart in &self.apart {
            section(format!("{}: {}", apart.reason.title(), cases(apart.cases)), apart.lines());
        }
        lines.iter().map(|line| printable(line).into_owned() + "\n").collect()
    }

    pub fn json(&self) -> String {
        json::written(|out| {
            let mut object = ObjectWriter::new(out);
            object.string("format", FORMAT);
            object.string("old", &self.old);
            object.string("new", &self.new);
            for (key, count) in [("cases", self.cases), ("changed", self.changed), ("unchanged", self.unchanged)] {
                object.raw(key, &count.to_string());
            }
            json::write_array(&self.shifts, object.key("shifts"), Shift::write);
            json::write_array(&self.moves, object.key("moves"), Move::write);
            json::write_array(&self.apart, object.key("apart"), Apart::write);
            object.end();
            out.push('\n');
        })
    }
}

impl Shift {
    pub fn name(&self) -> String {
        self.output.as_ref().map_or_else(|| self.node.clone(), |output| format!("{}.{output}", self.node))
    }

    /// How many cases, and what they add up to.
    pub fn size(&self) -> String {
        let net = |net: Decimal| format!(", net {}{}", if net > Decimal::ZERO { "+" } else { "" }, net.normalize());
        cases(self.cases) + &self.net.map(net).unwrap_or_default()
    }

    fn lines(&self) -> Vec<String> {
        let shown = &self.pairs[..self.pairs.len().min(PAIRS)];
        let rest = self.cases - shown.iter().map(|pair| pair.cases).sum::<u64>();
        let mut lines = vec![format!("  {}: {}", self.name(), self.size())];
        lines
            .extend(shown.iter().map(|pair| format!("    {} -> {}: {}", clip(&pair.from), clip(&pair.to), pair.cases)));
        lines.extend((rest > 0).then(|| format!("    other values: {rest}")));
        lines
    }

    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        object.string("node", &self.node);
        object.raw("output", &self.output.as_deref().map_or_else(|| "null".to_owned(), json::quoted));
        object.raw("cases", &self.cases.to_string());
        match self.net {
            Some(net) => number::write(net, object.key("net")),
            None => object.raw("net", "null"),
        }
        json::write_array(&self.pairs, object.key("pairs"), |pair, out| {
            let members = [("from", &pair.from), ("to", &pair.to), ("cases", &pair.cases.to_string())];
            json::write_object(members, out, |value, out| out.push_str(value));
        });
        object.end();
    }
}

impl Move {
    /// The old and the new outputs, or what there was instead.
    pub fn sides(&self, example: &Example) -> [String; 2] {
        [(&example.old, &self.from), (&example.new, &self.to)]
            .map(|(outputs, by)| outputs.clone().unwrap_or_else(|| by.to_string()))
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("  {}: {} -> {}: {}", self.node, self.from, self.to, cases(self.cases))];
        for example in &self.examples {
            lines.push(format!("    {}: {}", example.case, clip(&example.facts)));
            lines.push(format!("      {}", self.sides(example).join(" -> ")));
        }
        lines
    }

    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        object.string("node", &self.node);
        self.from.write(object.key("from"));
        self.to.write(object.key("to"));
        object.raw("cases", &self.cases.to_string());
        json::write_array(&self.examples, object.key("examples"), |example, out| {
            let mut object = ObjectWriter::new(out);
            object.string("case", &example.case);
            object.raw("facts", &example.facts);
            object.raw("old", example.old.as_deref().unwrap_or("null"));
            object.raw("new", example.new.as_deref().unwrap_or("null"));
            object.end();
        });
        object.end();
    }
}

impl By {
    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        object.string("kind", self.kind());
        match self {
            Self::Rules(rules) => {
                json::write_array(rules, object.key("rules"), |&rule, out| number::write_integer(rule.into(), out));
            }
            Self::Error(code) => object.string("code", code),
            _ => {}
        }
        object.end();
    }
}

impl Apart {
    fn lines(&self) -> Vec<String> {
        let more = self.cases - self.listed.len() as u64;
        let more = (more > 0).then(|| format!("  and {more} more: raise `--list` to see them"));
        self.listed.iter().map(|(case, why)| format!("  {case}: {why}")).chain(more).collect()
    }

    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        object.string("reason", self.reason.code());
        object.raw("cases", &self.cases.to_string());
        json::write_array(&self.listed, object.key("listed"), |(case, why), out| {
            json::write_object([("case", case), ("why", why)], out, |text, out| json::write_string(text, out));
        });
        object.end();
    }
}
