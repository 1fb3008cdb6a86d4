//! `instance of`, and the types that follow it.

use super::{Parsed, Parser};
use crate::feel::dialect::Role;
use crate::feel::syntax::{Ast, Name, Syntax, TypeName};

/// These hold `and`, which ends any other name.
const LONG_NAMES: [&str; 3] = ["date and time", "days and time duration", "years and months duration"];

impl Parser<'_> {
    pub(super) fn with_type_test(&mut self, value: Ast) -> Parsed {
        if !self.scan.eat_word("instance") {
            return Ok(value);
        }
        self.scan.expect_word("of")?;
        let ty = self.type_name()?;
        self.node(value.at.start, Syntax::InstanceOf(value.into(), ty))
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        self.nested(|parser| match parser.long_name() {
            Some(name) => Ok(TypeName::Named(name)),
            None => parser.short_type(),
        })
    }

    fn long_name(&mut self) -> Option<Name> {
        let start = self.scan.next_at();
        LONG_NAMES.into_iter().find_map(|name| {
            let mut ahead = self.scan;
            if !name.split(' ').all(|word| ahead.eat_word(word)) {
                return None;
            }
            self.scan = ahead;
            Some(Name { text: name.to_owned(), at: start..ahead.at })
        })
    }

    fn short_type(&mut self) -> Parsed<TypeName> {
        let name = self.name(Role::Type)?;
        if !["list", "range", "context", "function"].contains(&name.text.as_str()) || !self.scan.eat("<") {
            return Ok(TypeName::Named(name));
        }
        Ok(match name.text.as_str() {
            "context" => TypeName::Context(self.several(">", |parser| {
                let key = parser.name(Role::Key)?;
                parser.scan.expect(":")?;
                Ok((key, parser.type_name()?))
            })?),
            "function" => {
                let parameters = self.several(">", Self::type_name)?;
                self.scan.expect("->")?;
                TypeName::Function(parameters, self.type_name()?.into())
            }
            word => {
                let inner = self.type_name()?.into();
                self.scan.expect(">")?;
                if word == "list" { TypeName::List(inner) } else { TypeName::Range(inner) }
            }
        })
    }
}
