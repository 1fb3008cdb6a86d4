//! Random arithmetic on facts whose bounds are near what one `i64` holds, with values at those bounds.

use std::fs;
use std::path::Path;

use crate::Rng;

/// Each fact's name, its keywords, and its values.
const FACTS: &[(&str, &str, &str)] = &[
    ("grams", r#""type": "integer", "minimum": 1, "maximum": 1000000"#, "1 29999 30000 30001 1000000 3e4"),
    ("root", r#""type": "integer", "minimum": -3037000499, "maximum": 3037000499"#, "-3037000499 3037000499 0 7"),
    ("past", r#""type": "integer", "minimum": -3037000500, "maximum": 0"#, "-3037000500 0 -3"),
    ("half", r#""type": "integer", "minimum": -4611686018427387903, "maximum": 4611686018427387903"#, HALVES),
    ("whole", r#""type": "integer""#, "9223372036854775807 -9223372036854775808 0 -1 2"),
    ("money", r#""type": "number", "minimum": -1000000, "maximum": 1000000, "multipleOf": 0.01"#, MONEY),
    ("rate", r#""type": "number", "minimum": 0, "exclusiveMaximum": 1, "multipleOf": 0.0025"#, "0 0.9975 0.5 0.0025"),
    ("cents", r#""type": "number", "minimum": 0, "maximum": 92233720368547758, "multipleOf": 0.01"#, CENTS),
    ("free", r#""type": "number""#, "79228162514264337593543950335 1e-28 -0.5 2.5 0.3333333333333333333333333333 0"),
];
const HALVES: &str = "4611686018427387903 -4611686018427387903 1";
const MONEY: &str = "-1000000 1000000 999999.99 0 -0.01 0.05 12.500000000000000000000000 30";
const CENTS: &str = "92233720368547758 92233720368547757.99 0 0.01 30.000";
const LITERALS: &[&str] = &["2", "3", "0.5", "0.80", "1000", "0.001", "12", "1e9", "-4", "0.0000000001", "625"];
const ROUNDINGS: &[&str] =
    &["decimal", "round up", "round down", "round half up", "round half down", "floor", "ceiling"];
const THRESHOLDS: &[&str] = &["0", "30", "-0.01", "0.0025", "1000000", "9223372030926249001", "1e-20"];
const FACTS_FOR_A_CASE: usize = 25;

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        return if rng.one_in(4) { rng.pick(LITERALS).to_owned() } else { format!("f.{}", rng.pick(FACTS).0) };
    }
    let [left, right] = [depth - 1, rng.below(depth)].map(|depth| expression(rng, depth));
    let (rounding, places) = (rng.pick(ROUNDINGS), rng.pick(&[0, 2, 8, 9]));
    match rng.below(12) {
        0..7 => format!("({left} {} {right})", rng.pick(&["+", "-", "*"])),
        7 | 8 => format!("({left} / {})", rng.pick(LITERALS)),
        9 => format!("{rounding}({left} / {right}, {places})"),
        10 => format!("{rounding}({left}, {places})"),
        _ => format!("{}({left}, -{right})", rng.pick(&["min", "max"])),
    }
}

fn facts(rng: &mut Rng, case: usize) -> String {
    let member = |(name, _, values): &(&str, &str, &str)| {
        format!(r#""{name}":{}"#, rng.pick(&values.split(' ').collect::<Vec<_>>()))
    };
    format!(r#"{{"f":{{"case":{case},{}}}}}"#, FACTS.iter().map(member).collect::<Vec<_>>().join(","))
}

/// Writes `ID.dmn.yaml`, its schema, and facts in `ID.jsonl`. A column is compared, and `case` picks an output.
pub fn write_arithmetic(folder: &Path, id: &str, seed: u64, cases: usize) {
    let rng = &mut Rng(seed);
    let properties = FACTS.iter().map(|(name, keywords, _)| format!(r#", "{name}": {{{keywords}}}"#));
    let required = FACTS.iter().map(|(name, ..)| format!(r#", "{name}""#));
    let schema = format!(
        r#"{{"type": "object", "required": ["case"{}], "properties": {{"case": {{"type": "integer"}}{}}}}}"#,
        String::from_iter(required),
        String::from_iter(properties),
    );
    let mut table = format!(
        "id: {id}\nversion: 1\nhit_policy: FIRST\nallow: [dead-rule, unproven]\ninput_data: {{f: {{schema: {id}.json}}}}\n\
         inputs: [{{name: case, expression: f.case}}, {{name: x, type: number, expression: '{}'}}]\n\
         outputs: [{{name: n, type: number}}]\ndefault: {{n: {{expression: x}}}}\nrules:\n",
        expression(rng, 1)
    );
    let mut rows = Vec::new();
    for case in 0..cases {
        let (comparison, threshold) = (rng.pick(&["<", "<=", ">", ">=", "!="]), rng.pick(THRESHOLDS));
        let output = format!("{}{}", rng.pick(&["", "", "x + ", "x * "]), expression(rng, 1 + case % 3));
        table += &format!(
            "  - {{when: {{case: {case}, x: '{comparison} {threshold}'}}, then: {{n: {{expression: '{output}'}}}}}}\n"
        );
        rows.extend((0..FACTS_FOR_A_CASE).map(|_| facts(rng, case)));
    }
    fs::write(folder.join(format!("{id}.json")), schema).unwrap();
    fs::write(folder.join(format!("{id}.dmn.yaml")), table).unwrap();
    fs::write(folder.join(format!("{id}.jsonl")), rows.join("\n")).unwrap();
}
