//! A backtest as text.

use spine_core::text::{clip, printable};
use spine_project::backtest::{Apart, Backtest, Move, Shift, cases};

/// Text is for reading, so it stops at this many pairs of an output, and this many moves.
const PAIRS: usize = 10;
const MOVES: usize = 50;

pub fn text(backtest: &Backtest) -> String {
    let mut lines = vec![format!("{} against {}", backtest.new, backtest.old), backtest.summary()];
    lines.extend(backtest.what_counts());
    if backtest.changed > 0 {
        lines.extend([String::new(), "By output".to_owned()]);
        lines.extend(backtest.shifts.iter().flat_map(of_shift));
        lines.extend([String::new(), "By rule".to_owned()]);
        lines.extend(backtest.moves.iter().take(MOVES).flat_map(of_move));
        if backtest.moves.len() > MOVES {
            lines.push(format!("  and {} more, which `--format json` lists", backtest.moves.len() - MOVES));
        }
    }
    lines.extend(backtest.apart.iter().flat_map(of_apart));
    lines.iter().map(|line| printable(line).into_owned() + "\n").collect()
}

fn of_shift(shift: &Shift) -> Vec<String> {
    let shown = &shift.pairs[..shift.pairs.len().min(PAIRS)];
    let mut lines = vec![format!("  {}: {}", shift.name(), shift.size())];
    lines.extend(shown.iter().map(|pair| format!("    {} -> {}: {}", clip(&pair.from), clip(&pair.to), pair.cases)));
    let rest = shift.cases - shown.iter().map(|pair| pair.cases).sum::<u64>();
    if rest > 0 {
        lines.push(format!("    other values: {rest}"));
    }
    lines
}

fn of_move(moved: &Move) -> Vec<String> {
    let mut lines = vec![format!("  {}: {} -> {}: {}", moved.node, moved.from, moved.to, cases(moved.cases))];
    for example in &moved.examples {
        lines.push(format!("    {}: {}", example.case, clip(&example.facts)));
        lines.push(format!("      {}", moved.sides(example).join(" -> ")));
    }
    lines
}

fn of_apart(apart: &Apart) -> Vec<String> {
    let mut lines = vec![String::new(), format!("{}: {}", apart.reason.title(), cases(apart.cases))];
    lines.extend(apart.listed.iter().map(|(case, why)| format!("  {case}: {why}")));
    let more = apart.cases - apart.listed.len() as u64;
    if more > 0 {
        lines.push(format!("  and {more} more: raise `--list` to see them"));
    }
    lines
}
