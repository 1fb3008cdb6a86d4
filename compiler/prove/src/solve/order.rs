//! Which variable to decide next: the one that was in the most recent conflicts, or else the earliest.

const DECAY: f64 = 0.93;
const ABSENT: usize = usize::MAX;

/// A binary heap that knows where each variable is.
pub struct Order {
    heap: Vec<usize>,
    places: Vec<usize>,
    activities: Vec<f64>,
    increment: f64,
}

impl Default for Order {
    fn default() -> Self {
        Self { heap: Vec::new(), places: Vec::new(), activities: Vec::new(), increment: 1.0 }
    }
}

impl Order {
    pub fn add_variable(&mut self) {
        self.places.push(ABSENT);
        self.activities.push(0.0);
    }

    pub fn is_active(&self, variable: usize) -> bool {
        self.activities[variable] > 0.0
    }

    pub fn insert(&mut self, variable: usize) {
        if self.places[variable] == ABSENT {
            self.heap.push(variable);
            self.raise(variable, self.heap.len() - 1);
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let last = self.heap.pop()?;
        let first = self.heap.first().copied().unwrap_or(last);
        self.places[first] = ABSENT;
        if first != last {
            self.lower(last);
        }
        Some(first)
    }

    pub fn bump(&mut self, variable: usize) {
        self.activities[variable] += self.increment;
        if self.places[variable] != ABSENT {
            self.raise(variable, self.places[variable]);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > 1e100 {
            self.activities.iter_mut().for_each(|activity| *activity *= 1e-100);
            self.increment *= 1e-100;
        }
    }

    fn is_before(&self, a: usize, b: usize) -> bool {
        let (ours, theirs) = (self.activities[a], self.activities[b]);
        ours > theirs || ours == theirs && a < b
    }

    fn put(&mut self, variable: usize, place: usize) {
        self.heap[place] = variable;
        self.places[variable] = place;
    }

    fn raise(&mut self, variable: usize, mut place: usize) {
        while place > 0 && self.is_before(variable, self.heap[(place - 1) / 2]) {
            self.put(self.heap[(place - 1) / 2], place);
            place = (place - 1) / 2;
        }
        self.put(variable, place);
    }

    /// From the top.
    fn lower(&mut self, variable: usize) {
        let mut place = 0;
        while 2 * place + 1 < self.heap.len() {
            let mut child = 2 * place + 1;
            if child + 1 < self.heap.len() && self.is_before(self.heap[child + 1], self.heap[child]) {
                child += 1;
            }
            if !self.is_before(self.heap[child], variable) {
                break;
            }
            self.put(self.heap[child], place);
            place = child;
        }
        self.put(variable, place);
    }
}
