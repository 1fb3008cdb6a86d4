//! A backtest in the format `spine-backtest/1`.

use spine_core::json::{self, ObjectWriter};
use spine_core::number;

use super::result::{Apart, Backtest, By, Move, Shift};

const FORMAT: &str = "spine-backtest/1";

impl Backtest {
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
