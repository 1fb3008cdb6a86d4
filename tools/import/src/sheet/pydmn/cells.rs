//! What one cell tests or gives, with the short forms that pyDMNrules adds to FEEL.

use spine_core::text;
use spine_project::notation::times;

use super::glossary::{Glossary, Variable};
use super::tokens::{self, Token, inside, split_at_commas};
use crate::sheet::bounds::Bounds;
use crate::sheet::constant::{Constant, Kind};
use crate::sheet::grid::Content;
use crate::sheet::reading::means_anything;

/// A cell may leave out their first argument, which is then the value that it tests.
const OF_ONE: [&str; 5] = ["not(", "odd(", "even(", "all(", "any("];
const OF_TWO: [&str; 5] = ["contains(", "starts with(", "ends with(", "list contains(", "matches("];
pub const COMPARISONS: [&str; 6] = ["=", "!=", "<", "<=", ">", ">="];

#[derive(Clone, Debug)]
pub enum Test {
    /// FEEL's unary tests.
    Alternatives { is_negated: bool, tests: Vec<Vec<Token>> },
    /// An expression, which names the subject.
    Condition(Vec<Token>),
}

pub struct Reader<'a> {
    pub glossary: &'a Glossary,
    /// The last text that was taken for one string, though pyDMNrules would need quotes around it.
    pub unquoted: Option<String>,
}

impl Reader<'_> {
    /// The tokens of an output. There `not applicable` and `in review` are words like any others.
    pub fn result(&mut self, content: &Content) -> Result<Vec<Token>, String> {
        self.value(content, &["not", "in", ","])
    }

    /// `wordlike` is the FEEL that may stand in a phrase, besides what joins words anywhere.
    fn value(&mut self, content: &Content, wordlike: &[&str]) -> Result<Vec<Token>, String> {
        let constant = match (content, content.text().unwrap_or_default()) {
            (Content::Number(number) | Content::Percentage(number), _) => Constant::Number(*number),
            (Content::Date(date), _) => Constant::Temporal(Kind::Date, date.to_string()),
            (Content::Boolean(value), _) => Constant::Boolean(*value),
            (_, word @ ("TRUE" | "FALSE")) => Constant::Boolean(word == "TRUE"),
            (_, text) => match times::parse(text).and_then(|time| Constant::temporal(&time.to_string())) {
                Some(time) => time,
                None => return self.phrase(text, wordlike),
            },
        };
        Ok(vec![Token::Constant(constant)])
    }

    /// Words with only spaces, dashes and slashes between them are one string.
    fn phrase(&mut self, text: &str, wordlike: &[&str]) -> Result<Vec<Token>, String> {
        let tokens = tokens::scan(text, self.glossary)?;
        let is_prose = |token: &Token| match token {
            Token::Feel(sign) => {
                matches!(sign.as_str(), "-" | "/" | "." | "and" | "or" | "of") || wordlike.contains(&sign.as_str())
            }
            Token::Word(_) | Token::Constant(Constant::Number(_)) => true,
            _ => false,
        };
        let has_words = tokens.iter().any(|token| matches!(token, Token::Word(_)));
        if tokens.len() > 1 && has_words && tokens.iter().all(is_prose) {
            self.unquoted = Some(text.to_owned());
            return Ok(vec![Token::Word(text.to_owned())]);
        }
        if tokens.is_empty() { Err("the cell holds only a comment: give it a value".to_owned()) } else { Ok(tokens) }
    }

    /// `None` if it accepts anything.
    pub fn test(&mut self, content: &Content, subject: Variable) -> Result<Option<Test>, String> {
        let text = content.text().unwrap_or_default();
        if text == "-" {
            return Ok(None);
        }
        let mut tokens = self.value(content, &[])?;
        let is_a_span = matches!(&tokens[..], [Token::Constant(_), dash, Token::Constant(_)] if dash.as_feel() == "-");
        let is_in_words = matches!(&tokens[..], [Token::Word(_)]) && Bounds::parse(text).is_some();
        if means_anything(text) || is_a_span || is_in_words {
            let help = "write it as in `-`, `< 5` or `[1..5]` or, if it is text, put it in double quotes";
            return Err(format!("pyDMNrules does not read `{}` as a condition: {help}", text::clip(text)));
        }
        if tokens.contains(&Token::Variable(subject)) {
            tokens
                .iter_mut()
                .filter(|token| **token == Token::Variable(subject))
                .for_each(|token| *token = Token::Subject);
            return Ok(Some(Test::Condition(tokens)));
        }
        let (is_negated, tokens) = match (inside(&tokens, "not(", ")"), &tokens[..]) {
            (Some(inner), _) if !inner.is_empty() => (true, inner),
            (_, [not, rest @ ..]) if not.as_feel() == "not" => (true, rest),
            _ => (false, &tokens[..]),
        };
        Ok(Some(call(tokens, is_negated).unwrap_or_else(|| alternatives(tokens, is_negated))))
    }
}

/// `starts with("A")`, `odd()` or `Penicillin in`. None of them accepts null, negated or not.
fn call(tokens: &[Token], mut is_negated: bool) -> Option<Test> {
    let (function, arguments) = match tokens {
        [item @ .., not, is_in] if not.as_feel() == "not" && is_in.as_feel() == "in" => {
            is_negated = !is_negated;
            ("list contains(", item)
        }
        [item @ .., is_in] if is_in.as_feel() == "in" => ("list contains(", item),
        _ => {
            let function = tokens.first()?.as_feel();
            let arguments = inside(tokens, function, ")")?;
            let most = if function == "matches(" { 2 } else { 1 };
            let lacks_first = OF_TWO.contains(&function) && split_at_commas(arguments).len() <= most;
            (lacks_first || (OF_ONE.contains(&function) && arguments.is_empty())).then_some((function, arguments))?
        }
    };
    let mut call = vec![Token::feel(function), Token::Subject];
    if !arguments.is_empty() {
        call.push(Token::feel(","));
    }
    call.extend(arguments.iter().cloned().chain([Token::feel(")")]));
    if is_negated {
        call = [&[Token::feel("not(")], &call[..], &[Token::feel(")")]].concat();
    }
    let is_given = [Token::Subject, Token::feel("!="), Token::Constant(Constant::Null), Token::feel("and")];
    Some(Test::Condition([&is_given[..], &call].concat()))
}

fn alternatives(mut tokens: &[Token], is_negated: bool) -> Test {
    if let [is_in, rest @ ..] = tokens
        && is_in.as_feel() == "in"
    {
        tokens = inside(rest, "(", ")").filter(|_| !is_range(rest)).unwrap_or(rest);
    }
    let tokens = inside(tokens, "[", "]").filter(|_| !is_range(tokens)).unwrap_or(tokens);
    Test::Alternatives { is_negated, tests: split_at_commas(tokens).into_iter().map(<[Token]>::to_vec).collect() }
}

pub fn is_range(tokens: &[Token]) -> bool {
    let count = |sign: &str| tokens.iter().filter(|token| token.as_feel() == sign).count();
    let is_list = tokens.len() > 2 && split_at_commas(&tokens[1..tokens.len() - 1]).len() > 1;
    count("..") == 1 && !is_list && matches!(tokens[0].as_feel(), "[" | "(" | "]")
}

impl Test {
    pub fn parts(&self) -> &[Vec<Token>] {
        match self {
            Self::Alternatives { tests, .. } => tests,
            Self::Condition(tokens) => std::slice::from_ref(tokens),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.parts().iter().flat_map(|tokens| tokens::variables(tokens))
    }

    /// The other variables that it calculates with.
    pub fn operands(&self) -> impl Iterator<Item = Variable> {
        let calculates =
            |tokens: &&Vec<Token>| tokens.iter().any(|token| matches!(token.as_feel(), "+" | "-" | "*" | "/" | "**"));
        let only = Some(self.parts()).filter(|parts| parts.len() == 1).unwrap_or_default();
        only.iter().filter(calculates).flat_map(|tokens| tokens::variables(tokens))
    }

    /// The values, if it only lists some.
    pub fn constants(&self) -> Option<Vec<Constant>> {
        let Self::Alternatives { is_negated: false, tests } = self else { return None };
        tests.iter().map(|test| if let [only] = &test[..] { only.constant() } else { None }).collect()
    }

    /// As the cell of a table.
    pub fn to_cell(&self, is_list: &dyn Fn(Variable) -> bool, name: &mut dyn FnMut(Variable) -> String) -> String {
        let Self::Alternatives { is_negated, tests } = self else { return self.to_condition("?", is_list, name) };
        let names_a_list = tests.iter().any(|test| listed(test).is_some_and(is_list));
        if names_a_list || self.accepts_null_outside_a_range() {
            return self.to_condition("?", is_list, name);
        }
        let tests: Vec<String> = tests.iter().map(|test| tokens::to_feel(test, "?", name)).collect();
        if *is_negated { format!("not({})", tests.join(", ")) } else { tests.join(", ") }
    }

    /// To pyDMNrules null is in no range, so it passes the negation of one. In Spine it passes neither.
    fn accepts_null_outside_a_range(&self) -> bool {
        let Self::Alternatives { is_negated: true, tests } = self else { return false };
        let is_ordering = |test: &Vec<Token>| test.first().is_some_and(|sign| sign.as_feel().starts_with(['<', '>']));
        let has_null = tests.iter().any(|test| test[..] == [Token::Constant(Constant::Null)]);
        !has_null && tests.iter().any(|test| is_range(test) || (tests.len() > 1 && is_ordering(test)))
    }

    /// As an expression that can be joined to others with `and`.
    pub fn to_condition(
        &self,
        subject: &str,
        is_list: &dyn Fn(Variable) -> bool,
        name: &mut dyn FnMut(Variable) -> String,
    ) -> String {
        let (is_negated, tests) = match self {
            Self::Alternatives { is_negated, tests } => (*is_negated, tests),
            Self::Condition(tokens) if subject == "?" => return tokens::to_feel(tokens, subject, name),
            Self::Condition(tokens) => return format!("({})", tokens::to_feel(tokens, subject, name)),
        };
        let one = |test: &Vec<Token>| {
            if let Some(list) = listed(test).filter(|variable| is_list(*variable)).map(&mut *name) {
                return format!("({list} != null and list contains({list}, {subject}))");
            }
            let feel = tokens::to_feel(test, subject, name);
            match test.first().map(Token::as_feel) {
                Some(sign) if COMPARISONS.contains(&sign) => format!("{subject} {feel}"),
                _ if is_range(test) => format!("{subject} in {feel}"),
                _ => format!("{subject} = {feel}"),
            }
        };
        let any = tests.iter().map(one).collect::<Vec<_>>().join(" or ");
        match is_negated {
            true if self.accepts_null_outside_a_range() => format!("({subject} = null or not({any}))"),
            true => format!("not({any})"),
            false if tests.len() > 1 => format!("({any})"),
            false => any,
        }
    }
}

/// The variable of a test such as `Codes` or `= Codes`, which may be a list to look in.
fn listed(test: &[Token]) -> Option<Variable> {
    match test {
        [Token::Variable(variable)] => Some(*variable),
        [sign, Token::Variable(variable)] if sign.as_feel() == "=" => Some(*variable),
        _ => None,
    }
}
