//! What the top of a case's page says of the form that was sent.

use maud::{Markup, html};
use spine_report::Text;
use spine_runtime::workflow::view::{Entry, RecordView};

use super::answer::{Answer, Slip};
use super::form;
use crate::cases::Case;
use crate::inbox::{layout, list};

pub enum News {
    Nothing,
    Recorded {
        was_sent_twice: bool,
    },
    Slips(Vec<Slip>),
    /// The form was sent under a sign-in that has ended.
    Unsent,
    /// The case no longer waits at the node that was answered.
    TooLate,
}

impl News {
    pub fn status(&self) -> u16 {
        match self {
            Self::Nothing | Self::Recorded { .. } => 200,
            Self::Unsent => 403,
            Self::TooLate => 409,
            Self::Slips(_) => 422,
        }
    }

    pub fn slips(&self) -> &[Slip] {
        if let Self::Slips(slips) = self { slips } else { &[] }
    }

    /// Who decided is read from the record, and never from the address.
    pub fn render(&self, case: &Case, record: RecordView<'_>, answer: &Answer, name: &str) -> Markup {
        match self {
            Self::Nothing => html! {},
            Self::Recorded { was_sent_twice } => {
                let is_theirs = |entry: &Entry<'_>| decided_by(entry).as_deref() == Some(name.trim());
                let Some(entry) = record.entries().filter(is_theirs).last() else { return html! {} };
                let is_unissued = case.outcome.is_some_and(|outcome| !outcome.is_emitted());
                html! {
                    p.notice.good[!is_unissued].bad[record.error().is_some()] role="status" {
                        "Your decision on " (Text(&entry.id)) " is recorded."
                        @if *was_sent_twice { " It was sent twice, and counts once." }
                        @if is_unissued { " The case has ended with nothing issued." }
                        " " a href=(list::WAITING) { "Back to the waiting cases" }
                    }
                }
            }
            Self::Slips(slips) => form::summary(slips),
            Self::Unsent => html! {
                (layout::alert("Nothing was saved, since the form was not from this sign-in. Check what you typed, and send it again."))
                @if record.entry(answer.node()).as_ref().and_then(decided_by).is_some() || case.outcome.is_some() {
                    (layout::typed(&answer.0))
                }
            },
            Self::TooLate => lost(record.entry(answer.node()).as_ref().and_then(decided_by), answer, name),
        }
    }
}

fn decided_by(entry: &Entry<'_>) -> Option<String> {
    Some(entry.decision()?.decided_by.to_string())
}

pub fn lost(winner: Option<String>, answer: &Answer, name: &str) -> Markup {
    let why = match winner {
        Some(winner) if winner == name.trim() => "You had already decided this. The first decision stands.".to_owned(),
        Some(winner) => format!("Your decision was not recorded: {winner} decided first."),
        None => "Your decision was not recorded: the case is not waiting for it.".to_owned(),
    };
    html! { (layout::alert(&why)) (layout::typed(&answer.0)) }
}
