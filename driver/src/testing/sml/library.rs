//! Reads the rules of `library.txt`, and applies them.

use std::iter::Peekable;
use std::str::SplitWhitespace;
use std::sync::LazyLock;

use super::types::{Class, Head, Number, Substitution, Type};
use super::{Dialect, Writer};

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let lines = include_str!("library.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Rule::parse).collect()
});

struct Rule {
    is_in: fn(Dialect) -> bool,
    template: &'static str,
    variables: Vec<Type>,
    holes: Vec<Type>,
    result: Type,
    raises: bool,
}

impl Writer {
    pub(super) fn library_call(&mut self, ty: &Type, size: usize) -> Option<String> {
        // The rules that give any type at all would otherwise crowd out the others.
        let is_general = self.one_in(4);
        let fits = |rule: &&Rule| {
            (rule.is_in)(self.dialect)
                && is_general
                    == (rule.variables.contains(&rule.result) && rule.result.class() == Class::Any)
        };
        let candidates = RULES
            .iter()
            .filter(fits)
            .filter_map(|rule| Some((rule, rule.result.matching(ty, &rule.variables, &[])?)));
        let (rule, mut substitution) = self.random.choice(candidates.collect::<Vec<_>>())?;
        self.prefer_variables(rule, &mut substitution);
        self.complete(&rule.variables, &mut substitution);

        let mut template = rule.template.to_owned();
        for (variable, ty) in &substitution {
            if let (
                Head::Number(number),
                Class::Integer | Class::FixedInteger | Class::Word | Class::Real,
            ) = (&ty.head, variable.class())
            {
                let capitals = format!("{}.", variable.to_string()[1..].to_uppercase());
                template = template.replace(&capitals, &format!("{}.", number.structure));
            }
        }
        let holes: Vec<_> = rule.holes.iter().map(|hole| hole.substitute(&substitution)).collect();
        let call = self.fill(&template, &holes, size);
        Some(if rule.raises && !self.one_in(4) {
            format!("({call} handle _ => {})", self.leaf(ty))
        } else {
            call
        })
    }

    /// Chooses open types so that some variable in scope fits a hole.
    fn prefer_variables(&mut self, rule: &Rule, substitution: &mut Substitution) {
        for hole in rule.holes.iter().rev().cycle().take(8) {
            if let Some(variable) = self.recent_variable()
                && variable.generics.is_empty()
                && let Some(more) = hole.matching(&variable.ty, &rule.variables, substitution)
            {
                *substitution = more;
            }
        }
    }
}

impl Rule {
    fn parse(line: &'static str) -> Self {
        let (is_in, line): (fn(Dialect) -> bool, _) = match line.split_once(' ') {
            Some(("@continuations", rest)) => (|dialect| dialect.continuations, rest),
            Some(("@threads", rest)) => (|dialect| dialect.threads, rest),
            _ => (|_| true, line),
        };
        let (template, signature) = line.rsplit_once(" :: ").expect("a rule has a signature");
        let signature = signature.replace('(', "( ").replace(')', " )").replace(',', " ,");
        let mut parser =
            Parser { words: signature.split_whitespace().peekable(), variables: Vec::new() };
        let mut holes = vec![parser.function()];
        while parser.eat(",") {
            holes.push(parser.function());
        }
        assert!(parser.eat("=>") && holes.len() == template.matches('$').count(), "in `{line}`");
        let (result, raises) = (parser.function(), parser.eat("!"));
        Self { is_in, template, variables: parser.variables, holes, result, raises }
    }
}

struct Parser<'a> {
    words: Peekable<SplitWhitespace<'a>>,
    variables: Vec<Type>,
}

impl Parser<'_> {
    fn function(&mut self) -> Type {
        let mut parts = vec![self.application()];
        while self.eat("*") {
            parts.push(self.application());
        }
        let ty = if parts.len() == 1 { parts.remove(0) } else { Type::new(Head::Tuple, parts) };
        if self.eat("->") { Type::function(ty, self.function()) } else { ty }
    }

    fn application(&mut self) -> Type {
        let mut ty = self.atom();
        loop {
            let head = match self.words.peek().copied() {
                Some("list") => Head::List,
                Some("option") => Head::Option,
                Some("ref") => Head::Ref,
                Some("array") => Head::Array,
                Some("vector") => Head::Vector,
                Some("stream") => Head::Stream,
                Some("label") => Head::Label,
                _ => return ty,
            };
            self.words.next();
            ty = Type::new(head, [ty]);
        }
    }

    fn atom(&mut self) -> Type {
        Type::plain(match self.words.next().expect("a type is missing") {
            "(" => {
                let ty = self.function();
                assert!(self.eat(")"), "a parenthesis is missing");
                return ty;
            }
            name if name.starts_with('\'') => return self.variable(name),
            "unit" => Head::Tuple,
            "bool" => Head::Bool,
            "char" => Head::Char,
            "string" => Head::String,
            "exn" => Head::Exn,
            "count" => Head::Count,
            name => {
                let is_named = |number: &&Number| number.structure.eq_ignore_ascii_case(name);
                Head::Number(*Number::ALL.iter().find(is_named).expect("the type is unknown"))
            }
        })
    }

    fn variable(&mut self, name: &str) -> Type {
        let class = match name {
            "'int" => Class::Integer,
            "'fixed" => Class::FixedInteger,
            "'word" => Class::Word,
            "'real" => Class::Real,
            _ if name.starts_with("''") => Class::Equality,
            _ => Class::Any,
        };
        let variable = Type::variable(name.into(), class, None);
        if !self.variables.contains(&variable) {
            self.variables.push(variable.clone());
        }
        variable
    }

    fn eat(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }
}
