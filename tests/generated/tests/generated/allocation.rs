//! `evaluate` allocates nothing unless it computes a string.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use spine_dmn::policy::schemas::{
    Application, ApplicationEmployment, ApplicationFields, Order, OrderFields, OrderZone,
};
use spine_dmn::policy::{affordability, shipping};
use spine_dmn::samples::motor;
use spine_generated::{FIXTURES, RANDOM};

use crate::engines;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to `System` with its arguments unchanged. The counter has no destructor
// and needs no initialisation, so touching it never calls the allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const COMPUTE_STRINGS_OR_LISTS: [&str; 9] = [
    "stays",
    "zones",
    "collect_max",
    "loop_lists",
    "names",
    "positions",
    "structures",
    "reading_cells",
    "collect_distinct",
];

#[test]
fn a_verdict_allocates_nothing() {
    let mut verdicts = 0;
    for (folder, group) in [(engines::written("random"), RANDOM), (engines::fixtures(), FIXTURES)] {
        for engine in group.iter().filter(|engine| !COMPUTE_STRINGS_OR_LISTS.contains(&engine.name)) {
            for facts in engines::facts(&folder, engine) {
                if let Ok((_, allocations)) = (engine.run)(&facts, || ALLOCATIONS.get()) {
                    assert_eq!(allocations, 0, "{} on {facts}", engine.name);
                    verdicts += 1;
                }
            }
        }
    }
    assert!(verdicts > 15_000, "{verdicts}");
}

#[test]
fn among_expressions_only_a_computed_string_allocates() {
    let engine = FIXTURES.iter().find(|engine| engine.name == "feel").unwrap();
    let facts = &engines::facts(&engines::fixtures(), engine)[0];
    let run =
        |case| (engine.run)(&facts.replace(r#""case": 1"#, &format!(r#""case": {case}"#)), || ALLOCATIONS.get()).ok();
    let verdicts: Vec<_> = (1..200).filter_map(run).collect();
    assert!(verdicts.len() > 70);
    for (verdict, allocations) in verdicts {
        assert_eq!(allocations, usize::from(!verdict.contains(r#""string":null"#)), "{verdict}");
    }
}

fn allocations_of<T>(call: impl Fn() -> Result<T, decisions::Error>) -> usize {
    // Patterns are compiled on first use.
    assert!(call().is_ok());
    let before = ALLOCATIONS.get();
    assert!(call().is_ok());
    ALLOCATIONS.get() - before
}

#[test]
fn validating_a_callers_values_or_plain_json_allocates_nothing() {
    let order = || Order::new(OrderFields { grams: 42_500, zone: OrderZone::Home });
    assert_eq!(allocations_of(|| shipping::evaluate(&shipping::Input { order: order()? })), 0);
    let json = r#"{"order": {"grams": 42500, "zone": "home"}}"#;
    assert_eq!(allocations_of(|| shipping::evaluate(&decisions::from_json(json)?)), 0);
    let application = || {
        Application::new(ApplicationFields {
            net_income: 3_200.into(),
            existing_repayments: 450.into(),
            new_repayment: 780.into(),
            employment: ApplicationEmployment::Permanent,
            credit_score: Some(710),
        })
    };
    assert_eq!(allocations_of(|| affordability::evaluate(&affordability::Input { application: application()? })), 0);
}

#[test]
fn a_whole_policy_allocates_only_its_lists_of_verdicts_and_its_strings() {
    let facts = decisions::from_json(include_str!("../../../../sample/motor/case/facts.json")).unwrap();
    let allocations = allocations_of(|| motor::evaluate(&facts));
    assert!(allocations <= 8, "{allocations}");
}
