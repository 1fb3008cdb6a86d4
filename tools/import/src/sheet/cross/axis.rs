//! The headings down the side or along the top, and what each means beside the others.

use std::collections::{BTreeMap, HashSet};

use spine_core::number;

use crate::Error;
use crate::sheet::Options;
use crate::sheet::column::Column;
use crate::sheet::grid::{Grid, Place, Row};
use crate::sheet::heading::Heading;
use crate::sheet::names::Names;
use crate::sheet::notes::Notes;

pub struct Axis {
    /// The cells that head each line of values, outermost first.
    lines: Vec<Vec<Place>>,
    /// The column of the rules that takes the outermost.
    first_column: u32,
    /// A row for each line, even one with no values, in the columns that the rules have.
    grid: Grid,
    /// The lines and levels that say `otherwise`.
    leftovers: HashSet<(usize, usize)>,
    /// The first heading that was carried on from the line before.
    pub carried: Option<Place>,
}

/// The FEEL of each heading, by line and level. `None` accepts anything.
pub struct Conditions<'a> {
    axis: &'a Axis,
    lines: Vec<Vec<Option<String>>>,
}

impl Axis {
    /// CSV keeps only the first cell of a merged area, so an outer heading that is empty carries on.
    pub fn read(sheet: &Grid, lines: impl Iterator<Item = Vec<Place>>, first_column: u32) -> Result<Self, Error> {
        let mut grid = sheet.rearranged();
        let mut axis =
            Self { lines: Vec::new(), first_column, grid: Grid::default(), leftovers: HashSet::new(), carried: None };
        let mut seen = HashSet::new();
        for (at, mut line) in lines.enumerate() {
            let innermost = line[line.len() - 1];
            let empty = line.iter().take_while(|place| sheet.cell(**place).is_none()).count();
            if let Some(before) = axis.lines.last().filter(|_| 0 < empty && empty < line.len()) {
                axis.carried.get_or_insert(line[0]);
                line[..empty].copy_from_slice(&before[..empty]);
            }
            let shown = |&place: &Place| {
                let missing = || sheet.fault_at(place, "this heading is empty: fill it in, or write `-` for anything");
                sheet.content_at(place)?.map(ToString::to_string).ok_or_else(missing)
            };
            let shown = line.iter().map(shown).collect::<Result<Vec<_>, _>>()?;
            for (level, text) in shown.iter().enumerate() {
                if matches!(&*text.to_lowercase(), "otherwise" | "else") {
                    axis.leftovers.insert((at, level));
                }
            }
            if !seen.insert(shown) {
                let help = "if the headings have more levels, name each with `--down` and `--across`";
                return Err(sheet.fault_at(innermost, format!("the cross table has this heading twice: {help}")));
            }
            axis.lines.push(line);
            axis.copy(at, sheet, &mut grid, at as u32)?;
        }
        Ok(Self { grid, ..axis })
    }

    /// Puts the headings of a line into a row of rules.
    pub fn copy(&self, line: usize, sheet: &Grid, rules: &mut Grid, row: u32) -> Result<(), Error> {
        for (level, &origin) in self.lines[line].iter().enumerate() {
            let cell = sheet.cell(origin).filter(|_| !self.leftovers.contains(&(line, level)));
            rules.put((row, self.first_column + level as u32), cell.cloned(), origin)?;
        }
        Ok(())
    }

    pub fn conditions(
        &self,
        headings: &[Heading],
        names: &Names<'_>,
        options: &Options,
    ) -> Result<Conditions<'_>, Vec<Error>> {
        let rows: Vec<&Row> = self.grid.rows.values().collect();
        let columns = self.first_column..self.first_column + self.lines[0].len() as u32;
        let mut lines = vec![Vec::new(); rows.len()];
        // The rules give the same notes when they are read.
        let notes = &mut Notes::default();
        for heading in headings.iter().filter(|heading| columns.contains(&heading.column)) {
            let cells = Column::read(&self.grid, heading, names, &rows, options, notes)?.conditions(notes)?;
            lines.iter_mut().zip(cells).for_each(|(line, cell)| line.push(cell));
        }
        Ok(Conditions { axis: self, lines })
    }
}

impl Conditions<'_> {
    /// `None` too if the column is of the other axis.
    pub fn of(&self, line: usize, column: u32) -> Option<&str> {
        self.lines[line].get(column.checked_sub(self.axis.first_column)? as usize)?.as_deref()
    }

    fn place(&self, line: usize, level: usize) -> Place {
        (line as u32, self.axis.first_column + level as u32)
    }

    /// The lines whose headings agree at the chosen levels.
    fn groups(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut groups: BTreeMap<Vec<_>, Vec<usize>> = BTreeMap::new();
        for (at, line) in self.lines.iter().enumerate() {
            let key = line.iter().enumerate().filter(|(level, _)| is_chosen(*level)).collect();
            groups.entry(key).or_default().push(at);
        }
        groups.into_values().collect()
    }

    /// `otherwise` is all that the other headings of its level leave, under the same outer ones.
    pub fn close_leftovers(&mut self) -> Result<(), Error> {
        for level in 0..self.lines[0].len() {
            for group in self.groups(|other| other < level) {
                let (leftovers, others): (Vec<_>, Vec<_>) =
                    group.into_iter().partition(|&line| self.axis.leftovers.contains(&(line, level)));
                let Some(&first) = leftovers.first().filter(|_| !others.is_empty()) else { continue };
                let negatable =
                    |&line: &usize| self.lines[line][level].as_deref().filter(|feel| !feel.starts_with("not("));
                let Some(mut tests) = others.iter().map(negatable).collect::<Option<Vec<_>>>() else {
                    let message = "`otherwise` stands beside a negation or `-`: write out what it accepts";
                    return Err(self.axis.grid.fault_at(self.place(first, level), message));
                };
                tests.dedup();
                let feel = format!("not({})", tests.join(", "));
                for line in leftovers {
                    self.lines[line][level] = Some(feel.clone());
                }
            }
        }
        Ok(())
    }

    /// After `up to 1`, `up to 5` is the band from 1 to 5. Before `50+`, `10+` is the band from 10 to 50.
    pub fn narrow_ladders(&mut self, notes: &mut Notes) {
        let mut bands = Vec::new();
        for level in 0..self.lines[0].len() {
            for group in self.groups(|other| other != level) {
                for direction in ['<', '>'] {
                    let rung = |&line: &usize| Rung::parse(line, self.lines[line][level].as_deref()?, direction);
                    let rungs: Vec<Rung<'_>> = group.iter().filter_map(rung).collect();
                    bands.extend(ladder(rungs, direction).into_iter().map(|(line, band)| (line, level, band)));
                }
            }
        }
        for (line, level, band) in bands {
            let (row, column) = self.place(line, level);
            let example = format!("{} is {band}", self.axis.grid.address(row, column));
            notes.reading("in a series of limits, each band stops where the next begins", example);
            self.lines[line][level] = Some(band);
        }
    }
}

/// A heading that is one limit, such as `<= 5`.
struct Rung<'a> {
    line: usize,
    limit: &'a str,
    includes_limit: bool,
}

impl<'a> Rung<'a> {
    fn parse(line: usize, feel: &'a str, direction: char) -> Option<Self> {
        let (sign, limit) = feel.strip_prefix(direction)?.split_once(' ')?;
        let is_dated = (limit.starts_with("date(\"") || limit.starts_with("time(\"")) && !limit.contains(' ');
        (is_dated || number::parse(limit).is_ok()).then_some(Self { line, limit, includes_limit: sign == "=" })
    }

    /// ISO's dates and times sort as text.
    fn is_below(&self, other: &Self) -> bool {
        match (number::parse(self.limit), number::parse(other.limit)) {
            (Ok(own), Ok(other)) => own < other,
            _ => self.limit < other.limit,
        }
    }
}

/// The band of each line that has a tighter limit beside it. Limits that are out of order are left to overlap.
fn ladder(mut rungs: Vec<Rung<'_>>, direction: char) -> Vec<(usize, String)> {
    if matches!(&rungs[..], [first, second, ..] if second.is_below(first)) {
        rungs.reverse();
    }
    if !rungs.is_sorted_by(Rung::is_below) {
        return Vec::new();
    }
    let band = |pair: &[Rung<'_>]| {
        let (low, high) = (&pair[0], &pair[1]);
        let (line, includes_low, includes_high) = match direction {
            '<' => (high.line, !low.includes_limit, high.includes_limit),
            _ => (low.line, low.includes_limit, !high.includes_limit),
        };
        let open = if includes_low { '[' } else { '(' };
        let close = if includes_high { ']' } else { ')' };
        (line, format!("{open}{}..{}{close}", low.limit, high.limit))
    };
    rungs.windows(2).map(band).collect()
}
