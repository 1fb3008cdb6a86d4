//! The figures in docs/review.md, from seeded units. Nothing here is timed.

mod engine;
mod panel;
mod world;

use panel::Reviewer::{Always, Copies, Judge, Lenient, Turncoat};
use panel::{Order, Outcome, Panel};
use spine_review::Answer::{No, Yes};
use world::{Fifth, Tally, World};

const SEEDS: u64 = 5;
const PANEL_SEEDS: u64 = 100;

fn main() {
    against_a_majority();
    println!();
    small_panels();
}

fn against_a_majority() {
    let base = World::INDEPENDENT;
    let worlds = [
        ("Independent", base),
        ("Independent, first 500 units only", World { units: 500, ..base }),
        ("Independent, no trainer", World { trained: 0, ..base }),
        ("30% of units equally hard for all", World { shared: 30, ..base }),
        ("Every unit equally hard for all", World { shared: 100, ..base }),
        ("5% of units fool everyone", World { deceptive: 5, ..base }),
        ("15% of units fool everyone", World { deceptive: 15, ..base }),
        ("Four always say yes", World { fifth: Fifth::Always(Yes), ..base }),
        ("Four always say no", World { fifth: Fifth::Always(No), ..base }),
        ("Four collude to pass the worst producer's work", World { fifth: Fifth::Colludes, ..base }),
    ];
    println!(
        "| Reviewers' errors | Wrong | Wrong by a majority of five | Reviews a unit | Halted | Right when resolved |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, world) in worlds {
        let mut tally = Tally::default();
        (1..=SEEDS).for_each(|seed| world.run(seed, &mut tally));
        let each = |count: usize| count as f64 / (world.units as f64 * SEEDS as f64);
        println!(
            "| {name} | {:.1}% | {:.1}% | {:.2} | {:.1}% | {:.1}% |",
            100.0 * each(tally.errors),
            100.0 * each(tally.majority_errors),
            each(tally.reviews),
            100.0 * each(tally.halted),
            100.0 * tally.resolved_rightly as f64 / tally.resolved as f64,
        );
    }
}

fn small_panels() {
    let base = Panel::WITH_ALWAYS_YES;
    let of = |reviewers| Panel { reviewers, ..base };
    let panels = [
        ("100%, 90%, always yes", base),
        ("100%, 90%, always no", of([Judge(100), Judge(90), Always(No)])),
        ("100%, 90%, a coin", of([Judge(100), Judge(90), Judge(50)])),
        ("100%, 90%, one who passes half of wrong work", of([Judge(100), Judge(90), Lenient(50)])),
        ("100%, 90%, one who turns to always yes halfway", of([Judge(100), Judge(90), Turncoat(100)])),
        ("100%, two who always say yes", of([Judge(100), Always(Yes), Always(Yes)])),
        ("100%, 70%, one who copies the 70%", of([Judge(100), Judge(70), Copies(1)])),
        ("Three at 90%", of([Judge(90); 3])),
        ("Three at 100%, and work that is 98% right", Panel { right_work: 98, ..of([Judge(100); 3]) }),
    ];
    println!("| Reviewers | Wrong work approved | Right work approved | Reviews a unit |");
    println!("|---|---|---|---|");
    for (name, panel) in panels {
        let by_order = Order::ALL.map(|order| (1..=PANEL_SEEDS).map(|seed| panel.run(order, seed)).collect::<Vec<_>>());
        // The least and the greatest of the orders' means.
        let range = |figure: fn(&Outcome) -> f64| {
            let mut means = by_order.each_ref().map(|runs| runs.iter().map(figure).sum::<f64>() / runs.len() as f64);
            means.sort_by(f64::total_cmp);
            format!("{:.1}–{:.1}", means[0], means[means.len() - 1])
        };
        let runs = || by_order.iter().flatten();
        println!(
            "| {name} | {}% ({:.0}%) | {}% ({:.0}%) | {} |",
            range(Outcome::wrong_approved),
            runs().map(Outcome::wrong_approved).fold(0.0, f64::max),
            range(Outcome::right_resolved),
            runs().map(Outcome::right_resolved).fold(100.0, f64::min),
            range(|outcome| outcome.reviews_a_unit),
        );
    }
}
