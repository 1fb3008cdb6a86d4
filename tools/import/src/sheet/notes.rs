//! What an import assumed, for the user to check.

#[derive(Default)]
pub struct Notes {
    sentences: Vec<String>,
    /// Each way of reading cells that was used, with its first example and how often.
    readings: Vec<(&'static str, String, usize)>,
}

impl Notes {
    pub fn add(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    pub fn reading(&mut self, rule: &'static str, example: String) {
        match self.readings.iter_mut().find(|(known, ..)| *known == rule) {
            Some((.., count)) => *count += 1,
            None => self.readings.push((rule, example, 1)),
        }
    }

    pub fn into_sentences(self) -> Vec<String> {
        let readings = self.readings.into_iter().map(|(rule, example, count)| match count {
            1 => format!("{rule}: {example}"),
            _ => format!("{rule}: {example}, and {} more like it", count - 1),
        });
        self.sentences.into_iter().chain(readings).collect()
    }
}
