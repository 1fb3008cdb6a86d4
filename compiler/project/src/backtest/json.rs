//! A backtest in the format `spine-backtest/1`.

use std::fmt::Display;

use spine_core::json::{self, ObjectWriter};

use super::impact::{Bin, Extreme, Flow, Impact, Spread};
use super::result::{Apart, Backtest, Count, Figures, Group, Move, Shift};
use super::rules::By;

const FORMAT: &str = "spine-backtest/1";

impl Backtest {
    pub fn json(&self) -> String {
        let writer = Writer { is_weighted: self.weight.is_some() };
        json::written(|out| {
            let mut object = ObjectWriter::new(out);
            object.string("format", FORMAT);
            object.string("old", &self.names.old);
            object.string("new", &self.names.new);
            self.weight.iter().for_each(|weight| object.string("weighted_by", weight));
            writer.figures(&self.all, &mut object);
            if let Some(by) = &self.by {
                object.string("grouped_by", by);
                json::write_array(&self.groups, object.key("groups"), |group, out| writer.group(group, out));
            }
            json::write_array(&self.moves, object.key("moves"), |moved, out| writer.moved(moved, out));
            json::write_array(&self.apart, object.key("apart"), |apart, out| writer.apart(apart, out));
            object.end();
            out.push('\n');
        })
    }
}

struct Writer {
    is_weighted: bool,
}

/// An object whose members `fill` writes, or null if there is nothing to fill it with.
fn object_of<T>(value: Option<T>, out: &mut String, fill: impl FnOnce(T, &mut ObjectWriter<'_>)) {
    match value {
        Some(value) => object(out, |object| fill(value, object)),
        None => out.push_str("null"),
    }
}

fn object(out: &mut String, fill: impl FnOnce(&mut ObjectWriter<'_>)) {
    let mut object = ObjectWriter::new(out);
    fill(&mut object);
    object.end();
}

fn or_null(value: Option<impl Display>) -> String {
    value.map_or_else(|| "null".to_owned(), |value| value.to_string())
}

impl Writer {
    fn count(&self, count: &Count, object: &mut ObjectWriter<'_>) {
        object.raw("cases", &count.cases.to_string());
        if self.is_weighted {
            object.raw("weight", &count.weight.to_string());
        }
    }

    fn figures(&self, figures: &Figures, object: &mut ObjectWriter<'_>) {
        self.count(&figures.cases(), object);
        for (key, count) in [("changed", &figures.changed), ("unchanged", &figures.unchanged)] {
            object.raw(key, &count.cases.to_string());
            if self.is_weighted {
                object.raw(&format!("{key}_weight"), &count.weight.to_string());
            }
        }
        json::write_array(&figures.impacts, object.key("impacts"), |impact, out| self.impact(impact, out));
        json::write_array(&figures.shifts, object.key("shifts"), |shift, out| self.shift(shift, out));
    }

    fn group(&self, group: &Group, out: &mut String) {
        object(out, |object| {
            object.raw("value", &group.value);
            self.figures(&group.figures, object);
        });
    }

    fn impact(&self, impact: &Impact, out: &mut String) {
        object(out, |members| {
            members.string("node", &impact.result.node);
            members.string("output", &impact.result.output);
            members.raw("is_sum", &impact.result.is_sum.to_string());
            members.raw("old_total", &impact.old_total.to_string());
            members.raw("new_total", &impact.new_total.to_string());
            members.raw("net", &impact.net().to_string());
            self.flow(&impact.rises, members.key("rises"));
            self.flow(&impact.falls, members.key("falls"));
            self.flow(&impact.appears, members.key("appears"));
            self.flow(&impact.disappears, members.key("disappears"));
            object(members.key("same"), |same| self.count(&impact.same, same));
            object(members.key("without"), |without| self.count(&impact.without, without));
            object_of(impact.of_all.as_ref(), members.key("of_all"), spread);
            object_of(impact.of_changed.as_ref(), members.key("of_changed"), spread);
            members.raw("percentile_error", &impact.relative_error().to_string());
            json::write_array(&impact.histogram, members.key("histogram"), |bin, out| self.bin(bin, out));
        });
    }

    fn flow(&self, flow: &Flow, out: &mut String) {
        object(out, |object| {
            self.count(&flow.count, object);
            object.raw("total", &flow.total.to_string());
            object.raw("mean", &or_null(flow.mean()));
            object_of(flow.largest.as_ref(), object.key("largest"), extreme);
        });
    }

    fn bin(&self, bin: &Bin, out: &mut String) {
        object(out, |object| {
            object.raw("from", &bin.from.to_string());
            object.raw("to", &or_null(bin.to.as_ref()));
            self.count(&bin.count, object);
        });
    }

    fn shift(&self, shift: &Shift, out: &mut String) {
        object(out, |members| {
            members.string("node", &shift.node);
            json::write_optional(shift.output.as_deref(), members.key("output"));
            self.count(&shift.count, members);
            members.raw("net", &or_null(shift.net.as_ref()));
            json::write_array(&shift.pairs, members.key("pairs"), |pair, out| {
                object(out, |object| {
                    object.raw("from", &pair.from);
                    object.raw("to", &pair.to);
                    self.count(&pair.count, object);
                });
            });
            shift.shortfall.iter().for_each(|most| members.raw("pairs_short_by", &most.to_string()));
        });
    }

    fn moved(&self, moved: &Move, out: &mut String) {
        object(out, |members| {
            members.string("node", &moved.node);
            by(&moved.from, members.key("from"));
            by(&moved.to, members.key("to"));
            members.raw("is_same_rule", &(moved.from != By::Other && moved.from.is_alike(&moved.to)).to_string());
            self.count(&moved.count, members);
            json::write_array(&moved.examples, members.key("examples"), |example, out| {
                object(out, |object| {
                    object.string("case", &example.source.case);
                    object.raw("facts", &example.source.facts());
                    object.raw("old", &or_null(example.old.as_ref()));
                    object.raw("new", &or_null(example.new.as_ref()));
                });
            });
        });
    }

    fn apart(&self, apart: &Apart, out: &mut String) {
        object(out, |object| {
            object.string("reason", apart.reason.code());
            self.count(&apart.count, object);
            json::write_array(&apart.listed, object.key("listed"), |(case, why), out| {
                json::write_object([("case", case), ("why", why)], out, |text, out| json::write_string(text, out));
            });
        });
    }
}

fn extreme(extreme: &Extreme, object: &mut ObjectWriter<'_>) {
    object.raw("change", &extreme.change.to_string());
    object.raw("old", &or_null(extreme.old.as_ref()));
    object.raw("new", &or_null(extreme.new.as_ref()));
    object.string("case", &extreme.source.case);
    object.raw("facts", &extreme.source.facts());
}

fn spread(spread: &Spread, object: &mut ObjectWriter<'_>) {
    object.raw("mean", &spread.mean.to_string());
    let percentiles = spread.percentiles.iter().map(|(percent, change)| (percent.to_string(), change.to_string()));
    json::write_object(percentiles, object.key("percentiles"), |change, out| out.push_str(&change));
}

fn by(by: &By, out: &mut String) {
    object(out, |members| {
        members.string("kind", by.kind());
        match by {
            By::Rules(rules) => {
                json::write_array(rules, members.key("rules"), |rule, out| out.push_str(&rule.number.to_string()));
                json::write_array(rules, members.key("conditions"), |rule, out| {
                    json::write_string(&rule.conditions.to_string(), out)
                });
                json::write_array(rules, members.key("notes"), |rule, out| {
                    json::write_optional(rule.note.as_deref(), out)
                });
            }
            By::Error(code) => members.string("code", code),
            _ => {}
        }
    });
}
