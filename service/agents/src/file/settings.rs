//! The providers, and the settings that each of them takes.

use spine_core::{Decimal, json, number, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Azure,
    Ollama,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::OpenAi, Self::Azure, Self::Ollama];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Azure => "azure_openai",
            Self::Ollama => "ollama",
        }
    }

    /// An error says what to write instead.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let named = |provider: &Self| text::fold(provider.name()) == text::fold(typed);
        let known = Self::ALL.into_iter().find(named);
        known.ok_or_else(|| text::suggest(typed.trim(), Self::ALL.map(Self::name)))
    }
}

/// A key under `model` that bears on the answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Temperature,
    TopP,
    TopK,
    MinP,
    MaxTokens,
    Seed,
    FrequencyPenalty,
    PresencePenalty,
    RepeatPenalty,
    ReasoningEffort,
    Think,
    NumCtx,
}

impl Setting {
    pub const ALL: [Self; 12] = [
        Self::Temperature,
        Self::TopP,
        Self::TopK,
        Self::MinP,
        Self::MaxTokens,
        Self::Seed,
        Self::FrequencyPenalty,
        Self::PresencePenalty,
        Self::RepeatPenalty,
        Self::ReasoningEffort,
        Self::Think,
        Self::NumCtx,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Temperature => "temperature",
            Self::TopP => "top_p",
            Self::TopK => "top_k",
            Self::MinP => "min_p",
            Self::MaxTokens => "max_tokens",
            Self::Seed => "seed",
            Self::FrequencyPenalty => "frequency_penalty",
            Self::PresencePenalty => "presence_penalty",
            Self::RepeatPenalty => "repeat_penalty",
            Self::ReasoningEffort => "reasoning_effort",
            Self::Think => "think",
            Self::NumCtx => "num_ctx",
        }
    }

    fn is_taken_by(self, provider: Provider) -> bool {
        use Provider::{Anthropic, Azure, Ollama, OpenAi};
        match self {
            Self::Temperature | Self::TopP | Self::MaxTokens => true,
            // These two are for compatible servers. OpenAI's own refuses them.
            Self::TopK => provider != Azure,
            Self::MinP => matches!(provider, OpenAi | Ollama),
            Self::Seed | Self::FrequencyPenalty | Self::PresencePenalty => provider != Anthropic,
            Self::ReasoningEffort => provider != Ollama,
            Self::RepeatPenalty | Self::Think | Self::NumCtx => provider == Ollama,
        }
    }

    /// What is wrong and what to do, if the provider has no such setting.
    pub fn refusal(self, provider: Provider) -> Option<(String, String)> {
        if self.is_taken_by(provider) {
            return None;
        }
        let help = match self {
            Self::ReasoningEffort => "write `think` instead".to_owned(),
            Self::Think => "write `reasoning_effort` instead".to_owned(),
            _ => {
                let takers = Provider::ALL.into_iter().filter(|other| self.is_taken_by(*other));
                let names = takers.map(|other| format!("`{}`", other.name()));
                format!("remove it: it is only for {}", text::list(names))
            }
        };
        Some((format!("`{}` does not take `{}`", provider.name(), self.key()), help))
    }

    /// The value as JSON. An error says what to write instead.
    pub fn value(self, typed: &str) -> Result<String, String> {
        const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
        const THINKING: [&str; 6] = ["true", "false", "low", "medium", "high", "max"];
        // Ollama reads every number as a float, which holds whole numbers up to this.
        const LARGEST_SEED: i64 = 1 << 53;
        let typed = typed.trim();
        match self {
            Self::Temperature | Self::RepeatPenalty => decimal(typed, 0, 2),
            Self::TopP | Self::MinP => decimal(typed, 0, 1),
            Self::FrequencyPenalty | Self::PresencePenalty => decimal(typed, -2, 2),
            Self::MaxTokens | Self::NumCtx => whole(typed, 1, i32::MAX.into()),
            Self::TopK => whole(typed, 0, i32::MAX.into()),
            Self::Seed => whole(typed, 0, LARGEST_SEED),
            Self::ReasoningEffort => word(typed, &EFFORTS),
            Self::Think => word(typed, &THINKING),
        }
    }
}

fn within(typed: &str, low: i64, high: i64) -> Option<Decimal> {
    let number = number::parse(typed).ok()?;
    (Decimal::from(low)..=Decimal::from(high)).contains(&number).then(|| number.normalize())
}

fn decimal(typed: &str, low: i64, high: i64) -> Result<String, String> {
    match within(typed, low, high) {
        Some(number) => Ok(number.to_string()),
        None => Err(format!("write a number from {low} to {high}")),
    }
}

fn whole(typed: &str, low: i64, high: i64) -> Result<String, String> {
    match within(typed, low, high).filter(Decimal::is_integer) {
        Some(number) => Ok(number.to_string()),
        None => Err(format!("write a whole number from {low} to {high}")),
    }
}

fn word(typed: &str, known: &[&str]) -> Result<String, String> {
    match known.iter().find(|word| word.eq_ignore_ascii_case(typed)) {
        Some(&flag @ ("true" | "false")) => Ok(flag.to_owned()),
        Some(word) => Ok(json::quoted(word)),
        None => Err(text::suggest(typed, known.iter().copied())),
    }
}
