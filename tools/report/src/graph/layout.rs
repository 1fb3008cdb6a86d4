//! Placing a graph in columns. A line that skips a column has a lane there, so it crosses no box.

pub const WIDTH: usize = 150;
pub const HEIGHT: usize = 48;
const ACROSS: usize = 34;
const BETWEEN: usize = 14;

pub struct Layout {
    pub width: usize,
    pub height: usize,
    /// Each vertex's column.
    depths: Vec<usize>,
    /// For each vertex, the middle of its box and then of its lane in each column that it crosses.
    middles: Vec<Vec<usize>>,
}

/// A line between two columns, or along a lane.
pub struct Stretch {
    pub from: (usize, usize),
    pub to: (usize, usize),
}

impl Layout {
    /// `inputs` has the inputs of each vertex, all of which come before it.
    pub fn new(inputs: &[Vec<usize>]) -> Self {
        let count = inputs.len();
        let mut depths = vec![0; count];
        for vertex in 0..count {
            depths[vertex] = inputs[vertex].iter().map(|&input| depths[input] + 1).max().unwrap_or(0);
        }
        let mut readers = vec![Vec::new(); count];
        for (inputs, &depth) in inputs.iter().zip(&depths) {
            inputs.iter().for_each(|&input| readers[input].push(depth));
        }
        // A fact stands just before its first reader, which saves it some lanes.
        for vertex in (0..count).filter(|&vertex| inputs[vertex].is_empty()) {
            depths[vertex] = readers[vertex].iter().min().map_or(0, |depth| depth - 1);
        }
        let ends: Vec<usize> = (0..count).map(|at| *readers[at].iter().max().unwrap_or(&(depths[at] + 1))).collect();
        let columns = depths.iter().max().map_or(0, |depth| depth + 1);
        let members = |column: usize| (0..count).filter(|&at| (depths[at]..ends[at]).contains(&column)).collect();
        let members: Vec<Vec<usize>> = (0..columns).map(members).collect();
        let room = |vertex: usize, column: usize| BETWEEN + if depths[vertex] == column { HEIGHT } else { 0 };
        let filled = |column: usize| members[column].iter().map(|&vertex| room(vertex, column)).sum::<usize>();
        let height = (0..columns).map(filled).max().unwrap_or(0);

        let mut middles = vec![Vec::new(); count];
        for (column, members) in members.iter().enumerate() {
            // Each goes level with what it comes from, so that few lines cross.
            let mut order = members.clone();
            order.sort_by_cached_key(|&vertex| {
                let sources = if depths[vertex] == column { &inputs[vertex][..] } else { &[vertex] };
                let sum: usize = sources.iter().filter_map(|&source| middles[source].last()).sum();
                sum.checked_div(sources.len()).unwrap_or(usize::MAX)
            });
            let mut top = (height - filled(column)) / 2;
            for vertex in order {
                middles[vertex].push(top + room(vertex, column) / 2);
                top += room(vertex, column);
            }
        }
        Self { width: left(columns).saturating_sub(ACROSS) + 2, height, depths, middles }
    }

    /// The top left corner of a box.
    pub fn corner(&self, vertex: usize) -> (usize, usize) {
        (left(self.depths[vertex]), self.middles[vertex][0] - HEIGHT / 2)
    }

    /// The line from a box through all its lanes. Its readers branch from that.
    pub fn trunk(&self, vertex: usize) -> impl Iterator<Item = Stretch> {
        (self.depths[vertex] + 1..).zip(self.middles[vertex].windows(2)).flat_map(|(column, middles)| {
            let (start, x) = ((left(column) - ACROSS, middles[0]), left(column));
            [
                Stretch { from: start, to: (x, middles[1]) },
                Stretch { from: (x, middles[1]), to: (x + WIDTH, middles[1]) },
            ]
        })
    }

    pub fn branch(&self, input: usize, reader: usize) -> Stretch {
        let (column, x) = (self.depths[reader], left(self.depths[reader]));
        let from = (x - ACROSS, self.middles[input][column - 1 - self.depths[input]]);
        Stretch { from, to: (x, self.middles[reader][0]) }
    }
}

fn left(column: usize) -> usize {
    2 + column * (WIDTH + ACROSS)
}
