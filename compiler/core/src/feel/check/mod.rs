//! Gives each expression a type, and refuses what could be null where null has no meaning.

mod calls;
mod comparisons;
mod defined;
mod durations;
mod entries;
mod identity;
mod instance;
mod lets;
mod ranges;
mod structures;
mod times;
mod zones;

pub(crate) use calls::converted;
pub(super) use comparisons::unknown_value;
use defined::Call;
pub(crate) use defined::function;
pub(crate) use times::temporal_literal;

use std::borrow::Cow;

use super::Problem;
use super::expr::{Expr, Op, Type};
use super::functions::{self, Operation};
use super::path::Path;
use super::syntax::{Ast, Comparison, Name, Syntax, Test};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::domain::Set;
use crate::language::Language;
use crate::library::Definitions;
use crate::shape::Object;
use crate::value::Value;
use crate::{limits, text};

type Checked<T = Expr> = Result<T, Problem>;

/// A column, as the outputs and cells of its table see it.
pub struct Named<'a> {
    pub name: Cow<'a, str>,
    /// Its value: the column itself, or else its expression again.
    pub expr: Expr,
    pub set: &'a Set,
    /// Where it is declared, if that is under `let`.
    pub step: Option<Span>,
}

/// A name that has two meanings, and so cannot be read.
#[derive(Clone)]
pub struct Ambiguity {
    pub name: String,
    /// Each as a noun with its article, and where it is declared.
    pub meanings: [(&'static str, Span); 2],
}

impl Ambiguity {
    pub fn problem(&self, at: &std::ops::Range<usize>) -> Problem {
        let [(first, here), (second, there)] = self.meanings;
        let other = if first == second { "another" } else { second };
        let message = format!("`{}` could mean {first} or {other}", self.name);
        let problem = Problem::new(Code::Duplicate, at, message, "rename one of them");
        problem.related(here, format!("{first} here")).related(there, format!("{second} here"))
    }

    /// As a fault in the first of the two declarations.
    pub fn declared(&self) -> Diagnostic {
        let Problem { code, message, help, mut related, .. } = self.problem(&(0..0));
        let (span, label) = related.remove(0);
        let mut diagnostic = Diagnostic::new(code, span, message, help).label(label);
        diagnostic.related = related;
        diagnostic
    }
}

/// What an expression can read. A column hides a fact of the same name, unless that is `ambiguous`.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub facts: &'a Object,
    pub columns: &'a [Named<'a>],
    /// Whether a null where none may be is an error at run time, rather than at load.
    pub null_fails: bool,
    /// The table's outputs. It cannot read them, and an error says so.
    pub outputs: &'a [String],
    pub language: Language,
    pub definitions: Option<&'a Definitions>,
    pub ambiguous: &'a [Ambiguity],
    /// What the node's `only_if` has shown not to be null.
    pub present: &'a [Op],
}

impl<'a> Context<'a> {
    pub fn of_facts(facts: &'a Object, language: Language) -> Self {
        let (definitions, null_fails) = (None, false);
        Self { facts, columns: &[], null_fails, outputs: &[], language, definitions, ambiguous: &[], present: &[] }
    }

    pub fn with(self, definitions: &'a Definitions) -> Self {
        Self { definitions: Some(definitions), ..self }
    }

    pub fn sets(&self) -> Vec<&'a Set> {
        self.columns.iter().map(|column| column.set).collect()
    }
}

struct Checker<'a> {
    text: &'a str,
    context: Context<'a>,
    /// By number, from the outermost.
    locals: Vec<Local>,
    /// What the enclosing conditions have shown not to be null.
    present: Vec<Op>,
    /// Those conditions, and how each came out. They are kept only where there are definitions.
    conditions: Vec<(Expr, bool)>,
    /// The function whose body `text` is.
    call: Option<Call>,
    /// What each local that holds an argument may be.
    arguments: Vec<(usize, Set)>,
    /// Whether a function is checked with no call.
    is_on_its_own: bool,
    /// How many parts the calls so far have expanded to.
    expanded: usize,
    depth: usize,
}

struct Local {
    name: String,
    ty: Type,
    /// Whether its fields are in scope too, as an item's are in a filter.
    is_open: bool,
}

/// Checks the parse of `text`.
pub fn expression(text: &str, ast: &Ast, context: Context<'_>) -> Checked {
    Checker::new(text, context).check(ast)
}

/// The same for one that must be true or false. A null is not true, so the result is never null.
pub fn condition(text: &str, ast: &Ast, context: Context<'_>) -> Checked {
    Checker::new(text, context).condition(ast).map(Expr::or_false)
}

/// What cannot be null where a condition is true.
pub fn shown_present(condition: &Expr) -> Vec<Op> {
    let mut present = Vec::new();
    note_present(condition.as_written(), true, &mut present);
    present
}

impl<'a> Checker<'a> {
    fn new(text: &'a str, context: Context<'a>) -> Self {
        Self {
            text,
            context,
            locals: Vec::new(),
            present: context.present.to_vec(),
            conditions: Vec::new(),
            call: None,
            arguments: Vec::new(),
            is_on_its_own: false,
            expanded: 0,
            depth: 0,
        }
    }

    fn source(&self, ast: &Ast) -> String {
        text::clip(&self.text[ast.at.clone()]).into_owned()
    }

    fn check(&mut self, ast: &Ast) -> Checked {
        if self.call.is_some() {
            self.expand(1, &ast.at)?;
        }
        self.depth += 1;
        let expr = self.typed(ast);
        self.depth -= 1;
        expr
    }

    fn typed(&mut self, ast: &Ast) -> Checked {
        let expr = match &ast.syntax {
            Syntax::Literal(value) => Expr::literal(value.clone()),
            Syntax::Path(names) => self.path(names)?,
            Syntax::Field(of, name) => self.field_of(of, name)?,
            Syntax::List(items) => self.list(items)?,
            Syntax::Context(entries) => self.context(entries, None)?,
            Syntax::Filter(list, condition) => self.filter(list, condition)?,
            Syntax::Each(each, name, list, body) => self.each(*each, name, list, body)?,
            Syntax::Call(name, arguments) => {
                self.call(ast, name, &super::arguments::in_order(name, arguments, self.context.definitions)?)?
            }
            Syntax::Named(_, value) => self.check(value)?,
            Syntax::Range(test) => self.range(ast, test)?,
            Syntax::InstanceOf(value, wanted) => self.instance_of(value, wanted)?,
            Syntax::Function(..) | Syntax::Invoke(..) => {
                let message = "an expression cannot define a function, except for `sort` or `list replace`";
                let help = "put it under `functions` in a library, and name that in `uses`";
                return Err(Problem::new(Code::Unsupported, &ast.at, message, help));
            }
            Syntax::And(left, right) => self.connective(left, right, true, Op::And)?,
            Syntax::Or(left, right) => self.connective(left, right, false, Op::Or)?,
            Syntax::If(condition, then, otherwise) => self.conditional(condition, then, otherwise)?,
            Syntax::Passes(value, tests) => self.passes(value, tests)?,
        };
        if expr.ty.size() > 2 * limits::SUBSCHEMAS {
            return Err(Problem::new(
                Code::Limit,
                &ast.at,
                "this value has too many fields, counting those inside others",
                "compute less in one expression",
            ));
        }
        Ok(expr)
    }

    fn path(&mut self, names: &[Name]) -> Checked {
        let (start, read) = self.start_of(names)?;
        names[read..].iter().try_fold(self.narrowed(start), |of, name| self.field(of, name))
    }

    /// What a path starts at, and how many of its names that takes.
    fn start_of(&mut self, names: &[Name]) -> Checked<(Expr, usize)> {
        let (root, columns) = (&names[0], self.context.columns);
        let column = |name: &str| columns.iter().find(|column| column.name == name).map(|column| column.expr.clone());
        // `?` is read as the name of its column, which nothing can then hide. So is a name that nobody wrote.
        let is_subject = self.call.is_none() && matches!(self.text.get(root.at.clone()), Some("?" | ""));
        if let Some(subject) = column(&root.text).filter(|_| is_subject) {
            return Ok((subject, 1));
        }
        if let Some(local) = self.local(root)? {
            return Ok((local, 1));
        }
        if let Some(defined) = self.defined(root)? {
            return Ok((defined, 1));
        }
        let written = names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".");
        let is_meant = |name: &String| *name == written || *name == root.text;
        if let Some(ambiguity) = self.context.ambiguous.iter().find(|one| is_meant(&one.name)) {
            return Err(ambiguity.problem(&(root.at.start..names[names.len() - 1].at.end)));
        }
        if let Some(column) = column(&written) {
            return Ok((column, names.len()));
        }
        // A column `order` of the fact `order.total` leaves the rest of that fact in scope.
        match column(&root.text).filter(|_| self.context.facts.position(&root.text).is_none()) {
            Some(parent) => Ok((parent, 1)),
            None => self.fact(names, &written),
        }
    }

    fn local(&self, name: &Name) -> Checked<Option<Expr>> {
        let first = self.call.as_ref().map_or(0, |call| call.first_local);
        for (number, local) in self.locals.iter().enumerate().skip(first).rev() {
            let whole = Expr::of(&local.ty, Op::Local(number));
            if let Some(field) = whole.ty.field(&name.text).filter(|_| local.is_open) {
                self.refuse_hiding(name)?;
                let ty = field.or_null(whole.nullable);
                return Ok(Some(Expr::of(&ty, Op::Field(whole.into(), name.text.as_str().into()))));
            }
            if local.name == name.text {
                return Ok(Some(whole));
            }
        }
        Ok(None)
    }

    /// The fact, and how many of the names lead to it. Any more are properties, such as `.year`.
    fn fact(&self, names: &[Name], written: &str) -> Checked<(Expr, usize)> {
        let root = &names[0];
        let is_named = |output: &&String| text::fold(output) == text::fold(&root.text) || **output == written;
        if self.context.facts.position(&root.text).is_none()
            && let Some(output) = self.context.outputs.iter().find(is_named)
        {
            let message = format!("`{output}` is an output, and a table cannot read its own outputs");
            let help = "name the value under `let`, which outputs can read; a fact of that name needs a column";
            return Err(Problem::new(Code::UnknownName, &root.at, message, help));
        }
        let resolve = |count: usize| Path::resolve(self.context.facts, &names[..count]).map(|path| (path, count));
        let with_property = |problem| match names.split_last() {
            Some((last, [_, ..])) if functions::is_property(&last.text) => {
                resolve(names.len() - 1).ok().filter(|(path, _)| path.ty.is_scalar()).ok_or(problem)
            }
            _ => Err(problem),
        };
        let (path, read) = resolve(names.len()).or_else(with_property).map_err(|mut problem| {
            if let Some(column) = text::nearest(written, self.context.columns.iter().map(|column| &*column.name)) {
                problem.help = format!("did you mean the column `{column}`?");
            } else if let Some(constant) = self.context.definitions.and_then(|all| all.nearest_constant(&root.text)) {
                problem.help = format!("did you mean the constant `{constant}`?");
            }
            problem
        })?;
        Ok((Expr::of_path(path), read))
    }

    /// Makes use of what the enclosing conditions have shown.
    fn narrowed(&self, expr: Expr) -> Expr {
        let is_present = |known: &Op| match (known, expr.as_path().and_then(Path::nullable_prefix)) {
            (Op::Fact(known), Some(prefix)) => known.starts_with(prefix),
            _ => *known == expr.op,
        };
        match expr.op {
            _ if !expr.nullable || !self.present.iter().any(is_present) => expr,
            Op::Fact(_) | Op::Column(_) => Expr { nullable: false, ..expr },
            _ => expr.required(),
        }
    }

    /// Checks an expression that must not be null.
    fn definite(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        self.made_definite(expr, ast)
    }

    fn made_definite(&self, expr: Expr, ast: &Ast) -> Checked {
        if expr.nullable && !self.context.null_fails { Err(self.may_be_null(ast)) } else { Ok(expr.required()) }
    }

    fn may_be_null(&self, ast: &Ast) -> Problem {
        let source = self.source(ast);
        let help = format!("guard it: `if {source} = null then ... else ...`, or `get or else({source}, ...)`");
        Problem::new(Code::TypeMismatch, &ast.at, format!("`{source}` may be null here"), help)
    }

    fn mismatch(&self, ast: &Ast, found: &Type, expected: impl std::fmt::Display) -> Problem {
        let source = self.source(ast);
        let message = if expected.to_string() == found.to_string() {
            format!("expected {expected:#}, but `{source}` is {found:#}")
        } else {
            format!("expected {expected}, but `{source}` is {found}")
        };
        Problem::new(
            Code::TypeMismatch,
            &ast.at,
            message,
            "change the expression, or the declared type of what it reads",
        )
    }

    /// A boolean, which may be null.
    fn condition(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        if matches!(expr.ty, Type::Boolean | Type::Null) {
            Ok(Expr { ty: Type::Boolean, ..expr })
        } else {
            Err(self.mismatch(ast, &expr.ty, Type::Boolean))
        }
    }

    fn assuming(&mut self, condition: &Expr, is: bool, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let before = self.present.len();
        note_present(condition, is, &mut self.present);
        let conditions = self.conditions.len();
        if self.context.definitions.is_some_and(|definitions| !definitions.is_empty()) {
            self.conditions.push((condition.clone(), is));
        }
        let checked = check(self);
        self.conditions.truncate(conditions);
        self.present.truncate(before);
        checked
    }

    fn connective(
        &mut self,
        left: &Ast,
        right: &Ast,
        goes_on_if: bool,
        join: fn(Box<Expr>, Box<Expr>) -> Op,
    ) -> Checked {
        let left = self.condition(left)?;
        let right = self.assuming(&left, goes_on_if, |checker| checker.condition(right))?;
        Ok(Expr { ty: Type::Boolean, nullable: left.nullable || right.nullable, op: join(left.into(), right.into()) })
    }

    fn conditional(&mut self, condition: &Ast, then_ast: &Ast, otherwise_ast: &Ast) -> Checked {
        let condition = self.condition(condition)?;
        let then = self.assuming(&condition, true, |checker| checker.check(then_ast))?;
        let otherwise = self.assuming(&condition, false, |checker| checker.check(otherwise_ast))?;
        let ty = then.ty.unify(&otherwise.ty).ok_or_else(|| self.mismatch(otherwise_ast, &otherwise.ty, &then.ty))?;
        if ty == Type::Null {
            return Err(self.mismatch(otherwise_ast, &ty, "a value in one branch at least"));
        }
        let (then, otherwise) = (converted(then, &ty), converted(otherwise, &ty));
        Ok(Expr {
            ty,
            nullable: then.nullable || otherwise.nullable,
            op: Op::If(condition.into(), then.into(), otherwise.into()),
        })
    }

    /// Applies `apply` unless an operand is null, in which case the result is null.
    fn unless_null(&self, operands: Vec<Expr>, apply: impl FnOnce(Vec<Expr>) -> Checked) -> Checked {
        let mut bound = Vec::new();
        let bind = |operand: Expr| {
            if !operand.nullable {
                return operand;
            }
            let local = Expr { ty: operand.ty.clone(), nullable: true, op: Op::Local(self.locals.len() + bound.len()) };
            bound.push((operand, local.clone()));
            local.required()
        };
        let applied = apply(operands.into_iter().map(bind).collect())?;
        Ok(bound.into_iter().enumerate().rfold(applied, |inner, (at, (operand, local))| {
            let ty = inner.ty.clone();
            let guarded = Op::If(
                Expr::new(Type::Boolean, Op::IsNull(local.into())).into(),
                Expr::literal(Value::Null).into(),
                inner.into(),
            );
            Expr::with_local(self.locals.len() + at, operand, Expr { ty, nullable: true, op: guarded })
        }))
    }
}

/// Notes what cannot be null, given that `condition` did not come out as the opposite of `is`.
fn note_present(condition: &Expr, is: bool, present: &mut Vec<Op>) {
    let is_definite =
        |test: &Test<Expr>| test.ends().all(|(comparison, end)| comparison != Comparison::NotEqual && !end.nullable);
    match (&condition.op, is) {
        (Op::IsNull(value), false) => present.push(value.op.clone()),
        (Op::Passes(value, tests), true) if tests.iter().all(is_definite) => present.push(value.op.clone()),
        (Op::Call(function, arguments), _) if function.operation == Operation::Not => {
            note_present(&arguments[0], !is, present)
        }
        (Op::And(left, right), true) | (Op::Or(left, right), false) => {
            note_present(left, is, present);
            note_present(right, is, present);
        }
        _ => {}
    }
}
