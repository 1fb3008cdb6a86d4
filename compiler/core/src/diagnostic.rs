//! Faults and findings in policy files, as data. The compiler renders them.

use crate::value::Value;

/// A range of bytes in one of the loaded files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    Unreadable "unreadable",
    Encoding "encoding",
    Syntax "syntax",
    Limit "limit",
    UnknownKey "unknown-key",
    MissingKey "missing-key",
    Duplicate "duplicate",
    InvalidValue "invalid-value",
    FeelSyntax "feel-syntax",
    Unsupported "unsupported",
    UnknownName "unknown-name",
    UnknownValue "unknown-value",
    TypeMismatch "type-mismatch",
    AmbiguousType "ambiguous-type",
    UnsupportedKeyword "unsupported-keyword",
    Cycle "cycle",
    // Those from here on are findings.
    ModelVerdict "model-verdict",
    Unreviewed "unreviewed",
    NotTotal "not-total",
    Invariant "invariant",
    UnprovenInvariant "unproven-invariant",
    DeadInvariant "dead-invariant",
    Gap "gap",
    Overlap "overlap",
    DeadRule "dead-rule",
    FailingRule "failing-rule",
    Unproven "unproven",
}

impl Code {
    /// The codes that can be allowed.
    pub const LINTS: [Self; 5] = [Self::Gap, Self::Overlap, Self::DeadRule, Self::FailingRule, Self::Unproven];

    /// The lint of this name, or why there is none.
    pub fn lint(name: &str) -> Result<Self, String> {
        let named = |code: &&Self| crate::text::fold(code.name()) == crate::text::fold(name);
        match Self::ALL.iter().find(named) {
            Some(code) if Self::LINTS.contains(code) => Ok(*code),
            Some(code) => Err(format!("`{}` can never be allowed", code.name())),
            None => {
                let help = crate::text::suggest(name, Self::LINTS.map(Self::name));
                Err(format!("`{name}` is not a lint: {help}"))
            }
        }
    }

    /// Whether it is about a policy that loaded whole.
    pub fn is_finding(self) -> bool {
        self >= Self::ModelVerdict
    }

    pub fn is_error(self) -> bool {
        !matches!(self, Self::DeadRule | Self::FailingRule | Self::Unproven | Self::DeadInvariant)
    }
}

/// One fault or finding. Boxed, so that it is cheap to return.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: String,
    /// The rules concerned, counted from 1.
    pub rules: Vec<u32>,
    /// A value for every column.
    pub example: Vec<(String, Value)>,
    /// JSON facts that reproduce the example under the row scan.
    pub facts: Option<String>,
    /// The rest of the example, such as the answers of edge nodes: JSON, by its key.
    pub more: Vec<(&'static str, String)>,
    pub fix: Option<Fix>,
}

/// What an editor can do about a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// The text at this place, and the same in quotes.
    Quote(Span, String),
    /// A rule with this `when`, as YAML, for the table that the diagnostic is in.
    AddRule(String),
}

impl Diagnostic {
    /// Every diagnostic says what is wrong, where, and what to do.
    pub fn new(code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            span,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: help.into(),
            rules: Vec::new(),
            example: Vec::new(),
            facts: None,
            more: Vec::new(),
            fix: None,
        }))
    }

    /// Its message and its label, for where no excerpt is shown.
    pub fn headline(&self) -> String {
        if self.label.is_empty() { self.message.clone() } else { format!("{}: {}", self.message, self.label) }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    pub fn fix(mut self, fix: Fix) -> Self {
        self.0.fix = Some(fix);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// Gathers diagnostics, so that a stage reports all of them before it stops.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    pub fn add(&mut self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.push(Diagnostic::new(code, span, message, help));
    }

    /// In the order of their files and lines.
    pub fn sorted(self) -> Vec<Diagnostic> {
        let Self(mut diagnostics) = self;
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        // An anchor or a table that is used several times would otherwise repeat its faults.
        let mut seen = std::collections::HashSet::new();
        diagnostics.retain(|one| seen.insert((one.span, one.message.clone(), one.label.clone())));
        diagnostics
    }

    /// Keeps the diagnostic of a failed step, and lets the stage go on.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|diagnostic| diagnostic.code.is_error())
    }
}
