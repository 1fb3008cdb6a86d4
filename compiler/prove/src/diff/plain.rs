//! Two plain tables in which the first match wins are compared on their classes, which is far quicker than the solver.

use spine_core::error::ErrorKind;
use spine_core::feel::expr::Type;
use spine_core::index::cover::{Area, Cover, Region, Steps, cover};
use spine_core::table::{Table, Then};
use spine_core::value::Value;

use super::boxes::Part;
use super::piece::{Ending, Piece};
use super::space::Space;
use crate::grid::{corner, intersection, intersects, widen};

/// Whether a verdict is just the literals of the first rule whose area has the case, with the same outputs in both versions.
pub fn applies(space: &Space<'_>) -> bool {
    let has_all_in_areas = |table: &Table| table.columns.iter().all(|column| column.ty.is_scalar());
    let [old, new] = space.tables.map(|table| {
        table.outputs.iter().map(|output| (&output.name, Type::of_shape(&output.shape))).collect::<Vec<_>>()
    });
    // Equal times can be written with other offsets.
    let has_single_values = old.iter().all(|(_, ty)| ty.split().0.is_scalar() && !ty.holds_times());
    space.is_plain
        && space.tables.into_iter().all(|table| table.hit_policy.first_wins() && has_all_in_areas(table))
        && old == new
        && has_single_values
}

/// One way in which a version can end in a part.
struct Way<'a> {
    ending: Ending,
    area: &'a Region,
    /// `None` for a gap.
    outputs: Option<Vec<Value>>,
}

/// Whether each case of the part in which the versions differ is in a piece that is listed. `false` shows nothing.
pub fn is_all_listed(space: &Space<'_>, part: &Part, listed: &[Piece], steps: &mut Steps) -> bool {
    let [old, new] = [0, 1].map(|side| ways(space, part, side));
    let listed: Vec<&Piece> = listed.iter().filter(|piece| intersects(&piece.region, &part.region)).collect();
    let regions = old.iter().chain(&new).map(|way| way.area).chain(listed.iter().map(|piece| &piece.region));
    let areas: Vec<Area<'_>> = regions.map(|region| region.iter().collect()).collect();
    let ids = [0, 1].map(|side| Vec::from_iter(part.rules[side].iter().map(|&rule| space.ids[side][rule as usize])));
    // A rule that the other version has too, before the way that it takes, would win there.
    let comes_earlier = |side: usize, own: usize, other: usize| {
        ids[side].get(own).is_some_and(|id| ids[1 - side][..other].contains(id))
    };
    for (at_old, ours) in old.iter().enumerate() {
        for (at_new, theirs) in new.iter().enumerate() {
            let is_impossible = comes_earlier(0, at_old, at_new) || comes_earlier(1, at_new, at_old);
            if is_impossible || ours.outputs == theirs.outputs {
                continue;
            }
            let both = intersection(&intersection(ours.area, theirs.area), &part.region);
            if both.iter().any(|classes| classes.is_empty()) {
                continue;
            }
            let mut rivals: Vec<usize> = (0..at_old).chain(old.len()..old.len() + at_new).collect();
            let alike = (0..listed.len()).filter(|&piece| listed[piece].endings == [ours.ending, theirs.ending]);
            rivals.extend(alike.map(|piece| old.len() + new.len() + piece));
            if !matches!(cover(both, &areas, rivals, steps), Ok(Cover::By(_))) {
                return false;
            }
        }
    }
    true
}

/// Whether the endings of a piece are those of more than `most` pieces. Counting them here spares an example of each.
pub fn is_one_of_many(space: &Space<'_>, piece: &Piece, most: usize, steps: &mut Steps) -> bool {
    let mut rivals: Vec<&Region> = Vec::new();
    for side in [0, 1] {
        let rules = space.precedence[side].iter().map(|&rule| rule as usize);
        let earlier = rules.take_while(|&rule| Ending::Row(rule) != piece.endings[side]);
        rivals.extend(earlier.map(|rule| &space.areas[side][rule]).filter(|area| intersects(area, &piece.within)));
    }
    let classes: Vec<_> = space.dimensions.iter().map(|dimension| &dimension.classes).collect();
    let mut pieces = vec![piece.region.clone()];
    while pieces.len() <= most {
        let areas: Vec<Area<'_>> = rivals.iter().copied().chain(&pieces).map(|area| area.iter().collect()).collect();
        let Ok(Cover::Misses(free)) = cover(piece.within.clone(), &areas, (0..areas.len()).collect(), steps) else {
            return false;
        };
        let next = widen(corner(&free), &piece.within, &areas, &classes);
        pieces.push(next);
    }
    true
}

/// Its rules in order of precedence, and then its default or its gap.
fn ways<'a>(space: &'a Space<'_>, part: &'a Part, side: usize) -> Vec<Way<'a>> {
    let table = space.tables[side];
    let of_rule = |rule: usize| Way {
        ending: Ending::Row(rule),
        area: &space.areas[side][rule],
        outputs: Then::literals(&table.rules[rule].then),
    };
    let ending =
        if table.default.is_some() { Ending::Row(table.rules.len()) } else { Ending::Error(ErrorKind::NoMatch) };
    let last = Way { ending, area: &part.region, outputs: table.default.as_deref().and_then(Then::literals) };
    part.rules[side].iter().map(|&rule| of_rule(rule as usize)).chain([last]).collect()
}
