//! A backtest's statistics, against a calculation in whole numbers that keeps and sorts every case.

use serde_json::{Value, json};
use spine_random::Rng;

use crate::support::Folder;

/// The old version pays the fact `old`, and the new one the fact `new`.
pub fn paying() -> Folder {
    let table = |version: &str| {
        format!(
            "id: t\nversion: {version}\n\
             inputs: [{{name: old, type: number, optional: true}}, {{name: new, type: number, optional: true}}]\n\
             outputs: [{{name: pay, type: number, optional: true}}]\nrules: [then: {{pay: {{expression: {version}}}}}]\n"
        )
    };
    Folder::empty().with("old.dmn.yaml", table("old")).with("new.dmn.yaml", table("new"))
}

pub const PAY: &str = "backtest new.dmn.yaml --against old.dmn.yaml --input rows.csv";

/// Amounts are in cents, and the weight in tenths.
#[derive(Clone, Copy)]
struct Row {
    line: usize,
    old: Option<i64>,
    new: Option<i64>,
    tenths: i64,
    region: &'static str,
}

impl Row {
    fn change(&self) -> i64 {
        self.new.unwrap_or(0) - self.old.unwrap_or(0)
    }

    fn way(&self) -> &'static str {
        match (self.old, self.new) {
            (None, None) => "without",
            (None, _) => "appears",
            (_, None) => "disappears",
            (old, new) if new > old => "rises",
            (old, new) if new < old => "falls",
            _ => "same",
        }
    }
}

/// Changes are of up to `reach` cents, and a few are much larger.
fn rows(seed: u64, count: usize, reach: usize) -> Vec<Row> {
    let rng = &mut Rng(seed);
    let row = |line| {
        let old = rng.below(100_000) as i64;
        let change = match rng.below(200) {
            0 => (rng.below(reach) as i64 - reach as i64 / 2) * 1000,
            1..20 => 0,
            _ => rng.below(reach) as i64 - reach as i64 / 3,
        };
        let [old, new] = [old, old + change].map(|amount| (!rng.one_in(40)).then_some(amount));
        Row { line, old, new, tenths: rng.below(500) as i64, region: rng.pick(&["north", "south", "west", ""]) }
    };
    (2..count + 2).map(row).collect()
}

fn backtest(rows: &[Row], flags: &str) -> Value {
    let cell = |cents: Option<i64>| cents.map_or(String::new(), |cents| format!("{:.2}", cents as f64 / 100.0));
    let line =
        |row: &Row| format!("{},{},{},{:.1}\n", row.region, cell(row.old), cell(row.new), row.tenths as f64 / 10.0);
    let csv = "region,old,new,w\n".to_owned() + &rows.iter().map(line).collect::<String>();
    let run = paying().with("rows.csv", csv).run(&format!("{PAY} --format json{flags}"));
    assert_eq!(run.exit, 0, "{}", run.stderr);
    run.lines().remove(0)
}

/// A figure as a whole number of `1 / parts`, which it must be.
#[track_caller]
fn units(figure: &Value, parts: f64) -> i64 {
    let scaled = figure.as_f64().unwrap() * parts;
    assert!((scaled - scaled.round()).abs() < 0.1, "{figure}");
    scaled.round() as i64
}

#[track_caller]
fn assert_count(found: &Value, rows: &[Row]) {
    assert_eq!(found["cases"], rows.len());
    assert_eq!(units(found.get("weight").unwrap_or(&found["cases"]), 10.0), weight(rows));
}

fn weight(rows: &[Row]) -> i64 {
    rows.iter().map(|row| row.tenths).sum()
}

fn total(rows: &[Row], amount: impl Fn(&Row) -> i64) -> i64 {
    rows.iter().map(|row| amount(row) * row.tenths).sum()
}

fn those(rows: &[Row], is_wanted: impl Fn(&Row) -> bool) -> Vec<Row> {
    rows.iter().copied().filter(is_wanted).collect()
}

fn assert_mean(found: &Value, rows: &[Row]) {
    let mean = total(rows, Row::change) as f64 / weight(rows) as f64 / 100.0;
    assert!((found.as_f64().unwrap() - mean).abs() <= mean.abs() * 1e-12, "{found} is not {mean}");
}

fn assert_spread(found: &Value, mut rows: Vec<Row>, error: f64) {
    assert_mean(&found["mean"], &rows);
    rows.sort_by_key(Row::change);
    let all = weight(&rows);
    for percent in [1, 5, 10, 25, 50, 75, 90, 95, 99] {
        let mut below = 0;
        let reached = rows.iter().find(|row| {
            below += row.tenths;
            below * 100 >= all * percent
        });
        let expected = reached.unwrap().change();
        let given = units(&found["percentiles"][percent.to_string()], 100.0);
        assert!((given - expected).abs() as f64 <= expected.abs() as f64 * error, "{percent}%: {given}, {expected}");
    }
}

fn assert_histogram(bins: &[Value], moved: &[Row]) {
    for bin in bins {
        let from = bin["from"].as_f64().unwrap();
        let to = bin["to"].as_f64().unwrap_or(f64::INFINITY * from.signum());
        let holds = |row: &Row| {
            let change = row.change() as f64 / 100.0;
            change == from || from < change && change < to || to < change && change < from
        };
        assert_count(bin, &those(moved, holds));
    }
    assert_eq!(bins.iter().map(|bin| bin["cases"].as_u64().unwrap()).sum::<u64>(), moved.len() as u64);
    let fullest = bins.iter().map(|bin| bin["cases"].as_u64().unwrap()).max().unwrap();
    assert!(bins.len() <= 26 && fullest < moved.len() as u64 / 2, "{bins:?}");
}

/// Gives the error that the figures admit to.
fn assert_figures(found: &Value, rows: &[Row]) -> f64 {
    assert_count(found, rows);
    assert_eq!(found["changed"], those(rows, |row| row.old != row.new).len());
    let impact = &found["impacts"][0];
    assert_eq!(units(&impact["old_total"], 1000.0), total(rows, |row| row.old.unwrap_or(0)));
    assert_eq!(units(&impact["new_total"], 1000.0), total(rows, |row| row.new.unwrap_or(0)));
    assert_eq!(units(&impact["net"], 1000.0), total(rows, Row::change));
    for way in ["same", "without"] {
        assert_count(&impact[way], &those(rows, |row| row.way() == way));
    }
    for way in ["rises", "falls", "appears", "disappears"] {
        let (flow, rows) = (&impact[way], those(rows, |row| row.way() == way));
        assert_count(flow, &rows);
        assert_eq!(units(&flow["total"], 1000.0), total(&rows, Row::change));
        assert_mean(&flow["mean"], &rows);
        let largest = rows.iter().min_by_key(|row| -row.change().abs()).unwrap();
        assert_eq!(units(&flow["largest"]["change"], 100.0), largest.change());
        assert_eq!(flow["largest"]["case"], format!("line {}", largest.line));
    }
    let error = impact["percentile_error"].as_f64().unwrap();
    let moved = those(rows, |row| ["rises", "falls"].contains(&row.way()));
    assert_histogram(impact["histogram"].as_array().unwrap(), &moved);
    assert_spread(&impact["of_changed"], moved, error);
    assert_spread(&impact["of_all"], those(rows, |row| row.old.is_some() && row.new.is_some()), error);
    error
}

/// Of all the cases, and then of each group.
fn assert_grouped(found: &Value, rows: &[Row]) -> Vec<f64> {
    let groups = found["groups"].as_array().unwrap();
    let values: Vec<&Value> = groups.iter().map(|group| &group["value"]).collect();
    assert_eq!(json!(values), json!(["north", "south", "west", null]));
    let of_group =
        |group: &Value| assert_figures(group, &those(rows, |row| row.region == group["value"].as_str().unwrap_or("")));
    [assert_figures(found, rows)].into_iter().chain(groups.iter().map(of_group)).collect()
}

#[test]
fn every_figure_is_exact_while_the_changes_are_of_few_sizes() {
    for (seed, reach) in [(1, 7), (2, 900), (3, 5_000_000)] {
        let rows = rows(seed, 2000, reach);
        assert_eq!(assert_grouped(&backtest(&rows, " --by region --weight w"), &rows), [0.0; 5]);
        let unweighted: Vec<Row> = rows.iter().map(|row| Row { tenths: 10, ..*row }).collect();
        assert_eq!(assert_figures(&backtest(&rows, ""), &unweighted), 0.0);
    }
}

/// Which case is named among equals depends on the order.
fn without_cases(mut found: Value) -> Value {
    for way in ["rises", "falls", "appears", "disappears"] {
        found["impacts"][0][way]["largest"] = found["impacts"][0][way]["largest"]["change"].take();
    }
    found["impacts"].take()
}

#[test]
fn past_the_bound_only_percentiles_are_approximate_and_neither_order_nor_threads_matter() {
    let mut rows = rows(4, 64_000, 40_000_000);
    let found = backtest(&rows, " --by region --weight w --jobs 3");
    let errors = assert_grouped(&found, &rows);
    assert!(errors.iter().all(|&error| error > 0.0 && error <= 0.001), "{errors:?}");

    rows.sort_by_key(Row::change);
    let sorted = backtest(&rows, " --by region --weight w --jobs 1");
    assert_eq!(without_cases(sorted["groups"][1].clone()), without_cases(found["groups"][1].clone()));
    assert_eq!(without_cases(sorted), without_cases(found));
}

#[test]
fn totals_keep_digits_that_no_single_number_could() {
    let (large, small) = ("9999999999999999999999999999", "0.0000000000000000000000000001");
    let rows = format!("old,new,w\n-{large},{large},{large}\n0,{small},{small}\n{small},-{large},1\n");
    let folder = paying().with("rows.csv", rows);
    let shown = folder.run(PAY).stdout;
    // 2L + s, and then -L - s.
    let rises = "+19999999999999999999999999998.0000000000000000000000000001 in all";
    let falls = "-9999999999999999999999999999.0000000000000000000000000001 in all";
    assert!([rises, falls, &format!("net +{large}\n")].iter().all(|part| shown.contains(part)), "{shown}");
    // 2L² + s², where L = 10^28 - 1.
    let squares = format!("1{}6{}2.{}1", "9".repeat(27), "0".repeat(27), "0".repeat(55));
    let weighted = folder.run(&format!("{PAY} --weight w --format json")).stdout;
    assert!(weighted.contains(&format!(r#""total":{squares},"#)), "{weighted}");
    assert_eq!(folder.run(&format!("{} --weight w --out -", PAY.replace("backtest", "report"))).exit, 0);
}

#[test]
fn the_most_frequent_changes_are_found_however_late_they_come() {
    let frequent = "1,7\n".repeat(30) + &"2,9\n".repeat(50);
    for (rare, is_approximate) in [(500, false), (21_000, true)] {
        let rows: String = (0..rare).map(|old| format!("{old},-1\n")).collect();
        let folder = paying().with("rows.csv", format!("old,new\n{rows}{frequent}"));
        let found = folder.run(&format!("{PAY} --format json")).lines().remove(0);
        let shift = &found["shifts"][0];
        let expected = json!([{"from": 2, "to": 9, "cases": 50}, {"from": 1, "to": 7, "cases": 30}]);
        assert_eq!(json!(shift["pairs"].as_array().unwrap()[..2]), expected);
        assert_eq!(shift.get("pairs_short_by"), is_approximate.then_some(&json!(1)));
    }
}

#[test]
fn a_list_of_numbers_counts_as_its_sum_and_a_case_that_fails_has_none() {
    let schema = r#"{"type": "array", "items": {"type": "number"}}"#;
    let table = "id: t\nversion: 1\ninputs: [{name: age, type: number}]\noutputs: [{name: pay, type: number}]\n\
        rules: [{when: {age: '< 18'}, then: {pay: 10}}, {when: {age: '>= 18'}, then: {pay: 4}}]\n";
    let workflow = "name: w\nversion: 1\ninput_data: {ages: {schema: ages.json}}\n\
        nodes: [{id: each, decision: t.dmn.yaml, inputs: [ages], for_each: {age: ages}}]\n";
    let folder = Folder::empty().with("ages.json", schema).table(table).with("old.yaml", workflow);
    let folder = folder.with("new.yaml", workflow.replace("t.dmn", "u.dmn"));
    let folder = folder.with("u.dmn.yaml", table.replace("< 18", "< 16").replace(">= 18", "[16..90]"));
    let rows = ["[17, 16, 40]", "[]", "[3]", "[3, 95]"].map(|ages| format!("{{\"ages\": {ages}}}\n")).concat();
    let run = folder.with("rows.jsonl", rows).run("backtest new.yaml --against old.yaml --input rows.jsonl");
    let expected = "  each.pay: 2 cases, net -26
    total: 48 -> 22, with each case's items summed
    rises: 0 cases
    falls: 1 case (25%), -12 in all, mean -12, largest -12 (line 1: 24 -> 12)
    now has no number: 1 case (25%), -14 in all, mean -14, largest -14 (line 4: 14 -> none)
    stays the same: 2 cases (50%)\n";
    assert!(run.stdout.contains(expected), "{run:#?}");
}
