//! Expressions of a given type.

use std::rc::Rc;

use super::Writer;
use super::scope::{Constructor, Variable};
use super::types::{Head, LABELS, Type, fields};

/// A way to make an expression of any type, which gives up if the scope lacks what it needs.
type Rule = fn(&mut Writer, &Type, usize) -> Option<String>;

/// How many variables are tried in search of one that leads to a type.
const TRIES: usize = 10;

/// An expression with no size left may still have parts, and more than one on average. This is how
/// deep they may nest.
const DEEPEST_OVERDRAFT: usize = 4;

/// A step from a value to one that it holds or computes.
enum Step<'a> {
    Apply(&'a Type),
    /// `#label` or `!`.
    Project(String),
}

impl Writer {
    pub(super) fn expression(&mut self, ty: &Type, size: usize) -> String {
        let is_spent = usize::from(size <= 1);
        self.overdraft += is_spent;
        let expression = self.any_form(ty, size);
        self.overdraft -= is_spent;
        expression
    }

    /// Whether only forms that are sure to end may be chosen.
    fn must_end(&self) -> bool {
        self.overdraft > DEEPEST_OVERDRAFT
    }

    fn any_form(&mut self, ty: &Type, size: usize) -> String {
        if *ty == Type::COUNT {
            return self.count(size);
        } else if size <= 1 && *ty == Type::UNIT && !self.must_end() && self.random.bool() {
            return self.statement(0).unwrap_or_else(|| self.observation(0));
        } else if size <= 1 {
            return self.leaf(ty);
        }
        let is_unit = usize::from(*ty == Type::UNIT);
        let is_mutable = usize::from(matches!(ty.head, Head::Ref | Head::Array | Head::Label));
        let is_compound = usize::from(!ty.parts.is_empty() || matches!(ty.head, Head::Named(_)));
        let rules: [(usize, Rule); 14] = [
            (14 + 60 * is_mutable, Self::use_variable),
            (16, Self::library_call),
            (12 * is_compound, |writer, ty, size| Some(writer.construction(ty, size))),
            (3, |writer, ty, size| {
                let holes = [Type::BOOL, ty.clone(), ty.clone()];
                Some(writer.fill("if $ then $ else $", &holes, size))
            }),
            (3, |writer, ty, size| Some(writer.fill("$; $", &[Type::UNIT, ty.clone()], size))),
            (5, Self::case),
            (5, Self::local_declarations),
            (2, Self::handle),
            (1, Self::raise),
            (4, Self::control),
            (2, Self::sweep),
            (14 * is_unit, |writer, _, size| Some(writer.observation(size))),
            (8 * is_unit, |writer, _, size| Some(writer.chain(size))),
            (24 * is_unit, |writer, _, size| writer.statement(size)),
        ];
        loop {
            if let Some(expression) = self.weighted(&rules)(self, ty, size - 1) {
                return expression;
            }
        }
    }

    /// Puts an expression of each type in place of each `$`.
    pub(super) fn fill(&mut self, template: &str, holes: &[Type], size: usize) -> String {
        let (mut text, mut holes_left) = (String::from("("), holes.iter());
        for piece in template.split('$') {
            text += piece;
            if let Some(hole) = holes_left.next() {
                let share = self.share(size, holes.len());
                text += &self.expression(hole, share);
            }
        }
        text + ")"
    }

    /// The size of one of several parts.
    pub(super) fn share(&mut self, size: usize, parts: usize) -> usize {
        let mean = size / parts.max(1);
        self.random.usize(mean / 2..=mean + mean / 2 + 1).min(size)
    }

    pub(super) fn leaf(&mut self, ty: &Type) -> String {
        let is_wanted = *ty != Type::UNIT && *ty != Type::COUNT && !self.one_in(6);
        let variable = is_wanted.then(|| self.use_variable(ty, 0)).flatten();
        variable.unwrap_or_else(|| self.construction(ty, 0))
    }

    /// A leaf that has no statements in it, and so cannot raise.
    pub(super) fn inert_leaf(&mut self, ty: &Type) -> String {
        self.inertly(|writer| writer.leaf(ty))
    }

    /// Has the parts of what is written be such leaves.
    pub(super) fn inertly(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.overdraft, DEEPEST_OVERDRAFT + 1);
        let text = write(self);
        self.overdraft = outer;
        text
    }

    /// A variable, or what is reached from one by calls and selections. With no size, no calls.
    fn use_variable(&mut self, target: &Type, size: usize) -> Option<String> {
        for _ in 0..TRIES {
            let variable = self.recent_variable()?;
            let (mut ty, mut steps) = (&variable.ty, Vec::new());
            loop {
                if let Some(substitution) = ty.matching(target, &variable.generics, &[]) {
                    return Some(self.follow(&variable, &steps, substitution, size).0);
                }
                match self.step(ty) {
                    Some((Step::Apply(_), _)) if size == 0 => break,
                    Some((step, next)) => (_, ty) = (steps.push(step), next),
                    None => break,
                }
            }
        }
        None
    }

    /// An expression of whatever type the variables in scope lead to, so that they get used.
    pub(super) fn subject(&mut self, size: usize) -> (String, Type) {
        if !self.one_in(3)
            && let Some(variable) = self.recent_variable()
        {
            return self.use_fully(&variable, size);
        }
        let ty = self.any_type();
        (self.expression(&ty, size), ty)
    }

    /// Calls a variable if it is a function, and perhaps selects from the result.
    pub(super) fn use_fully(&mut self, variable: &Variable, size: usize) -> (String, Type) {
        let (mut ty, mut steps) = (&variable.ty, Vec::new());
        while (ty.head == Head::Function || self.one_in(4))
            && let Some((step, next)) = self.step(ty)
        {
            (_, ty) = (steps.push(step), next);
        }
        let (expression, substitution) = self.follow(variable, &steps, Vec::new(), size);
        (expression, ty.substitute(&substitution))
    }

    fn step<'a>(&mut self, ty: &'a Type) -> Option<(Step<'a>, &'a Type)> {
        let field = self.random.choice(0..ty.parts.len())?;
        let step = match ty.head {
            Head::Function => return Some((Step::Apply(&ty.parts[0]), &ty.parts[1])),
            Head::Tuple => format!("#{}", field + 1),
            Head::Record => format!("#{}", LABELS[field]),
            Head::Ref => "!".into(),
            _ => return None,
        };
        Some((Step::Project(step), &ty.parts[field]))
    }

    fn follow(
        &mut self,
        variable: &Variable,
        steps: &[Step<'_>],
        mut substitution: Vec<(Type, Type)>,
        size: usize,
    ) -> (String, Vec<(Type, Type)>) {
        self.complete(&variable.generics, &mut substitution);
        let mut text = variable.name.clone();
        for step in steps {
            text = match step {
                Step::Apply(parameter) => {
                    let argument =
                        self.expression(&parameter.substitute(&substitution), size / steps.len());
                    format!("({text} {argument})")
                }
                Step::Project(function) => format!("({function} {text})"),
            };
        }
        (text, substitution)
    }

    /// A new value, built in the way that its type suggests.
    pub(super) fn construction(&mut self, ty: &Type, size: usize) -> String {
        let parts = &ty.parts[..];
        match &ty.head {
            Head::Bool => self.choose(&["true", "false", "(zero = 0)", "(zero > 0)"]).into(),
            Head::Char => self.character(),
            Head::String if self.random.bool() => self.text(),
            Head::String => format!("(String.extract ({}, zero, NONE))", self.text()),
            Head::Count => self.count(0),
            Head::Number(number) => self.number(*number),
            Head::Exn => {
                let exception = self.exception();
                self.construct(&exception, size)
            }
            Head::Tuple | Head::Record => {
                let values = parts.iter().map(|part| self.expression(part, size / parts.len()));
                fields(&ty.head, "=", values.collect::<Vec<_>>())
            }
            Head::Function => self.lambda(&parts[0], &parts[1], size),
            Head::Label => format!("(NONE : {ty})"),
            Head::Option if self.one_in(4) => format!("(NONE : {ty})"),
            Head::Option => self.fill("SOME $", parts, size),
            Head::Ref => self.fill("ref $", parts, size),
            Head::Stream => self.fill("iterate (fn x => x) $", parts, size),
            Head::List if self.one_in(6) => format!("([] : {ty})"),
            Head::List => self.elements(&parts[0], size),
            Head::Array if self.random.bool() => {
                self.fill("Array.array (zero + 5, $)", parts, size)
            }
            Head::Array => format!("(Array.fromList {})", self.elements(&parts[0], size)),
            Head::Vector => format!("(Vector.fromList {})", self.elements(&parts[0], size)),
            Head::Named(named) => named.witness.clone().unwrap_or_else(|| {
                let mut constructors = self.scope.constructors(ty);
                // Only the first constructor is sure to end the recursion.
                if self.must_end() || size == 0 && !self.one_in(3) {
                    constructors.truncate(1);
                }
                let constructor = self.choose(&constructors);
                format!("({} : {ty})", self.construct(&constructor, size))
            }),
        }
    }

    fn elements(&mut self, ty: &Type, size: usize) -> String {
        let most = if ty.parts.is_empty() { 4 } else { 2 };
        format!(
            "[{}]",
            self.several(1, most, |writer| writer.expression(ty, size / most)).join(", ")
        )
    }

    fn construct(&mut self, Constructor { name, argument }: &Constructor, size: usize) -> String {
        match argument {
            Some(argument) => format!("({name} {})", self.expression(argument, size)),
            None => name.clone(),
        }
    }

    pub(super) fn exception(&mut self) -> Constructor {
        // An exception of the program's may carry others.
        if !self.must_end()
            && !self.one_in(4)
            && let Some(exception) = self.random.choice(&self.scope.exceptions)
        {
            return exception.clone();
        }
        let name = self.choose(&["Overflow", "Overflow", "Div", "Subscript", "Match", "Fail"]);
        let argument = (name == "Fail").then_some(Type::plain(Head::String));
        Constructor { name: name.into(), argument }
    }

    fn case(&mut self, ty: &Type, size: usize) -> Option<String> {
        let (mut subject, mut subject_type) = self.subject(size / 3);
        if self.one_in(4) {
            let (second, second_type) = self.subject(size / 4);
            subject = format!("({subject}, {second})");
            subject_type = Type::new(Head::Tuple, [subject_type, second_type]);
        }
        Some(format!("(case {subject} of {})", self.rules(&subject_type, ty, size * 2 / 3)))
    }

    fn handle(&mut self, ty: &Type, size: usize) -> Option<String> {
        let body = self.expression(ty, size * 2 / 3);
        Some(format!("({body} handle {})", self.rules(&Type::EXN, ty, size / 3)))
    }

    fn raise(&mut self, ty: &Type, size: usize) -> Option<String> {
        Some(self.fill("if $ then raise $ else $", &[Type::BOOL, Type::EXN, ty.clone()], size))
    }

    fn local_declarations(&mut self, ty: &Type, size: usize) -> Option<String> {
        self.scoped(|writer| {
            let declarations = writer.several(1, 2, |writer| writer.local_declaration(size / 3));
            // Most of what was declared would be dead otherwise.
            let mut body = writer.expression(ty, size / 2);
            if writer.random.bool() {
                body = format!("{body} before {}", writer.observation(0));
            }
            Some(format!("(let {} in {body} end)", declarations.join(" ")))
        })
    }

    /// An assignment or a loop.
    fn statement(&mut self, size: usize) -> Option<String> {
        if size > 2 && self.one_in(5) {
            let (counter, count) = (self.fresh("i"), self.count(size / 4));
            let body = self.scoped(|writer| {
                writer.scope.bind(&format!("(!{counter})"), &Type::INT);
                writer.expression(&Type::UNIT, size)
            });
            return Some(format!(
                "(let val {counter} = ref {count} in \
                 while !{counter} > 0 do ({counter} := !{counter} - 1; {body}) end)"
            ));
        }
        let is_mutable =
            |variable: &&Rc<Variable>| matches!(variable.ty.head, Head::Ref | Head::Array);
        let targets: Vec<_> = self.scope.variables.iter().filter(is_mutable).cloned().collect();
        let target = self.random.choice(targets)?;
        let (name, element) = (&target.name, target.ty.parts[0].clone());
        Some(if target.ty.head == Head::Ref {
            self.fill(&format!("{name} := $"), &[element], size)
        } else {
            self.fill(&format!("Array.update ({name}, $ div 2, $)"), &[Type::COUNT, element], size)
        })
    }
}
