//! Writes the code that makes and uses semantic values.
//!
//! The parser's stack holds one datatype, with a constructor `Of_x` for each symbol `x` that has a
//! type. A repair can undo reductions, so unless the grammar is `%pure` a value is a function, which
//! runs the actions below it from left to right and then its own. The rule `sum : sum PLUS term
//! (sum + term)` becomes, but for positions:
//!
//! ```text
//! case yystack of Of_term yyvalue2 :: _ :: Of_sum yyvalue0 :: yyrest =>
//!   Of_sum (fn () => let val sum = yyvalue0 () val term = yyvalue2 () in sum + term end)
//! ```

use std::collections::{HashMap, HashSet};

use super::grammar::{Grammar, Symbol};
use crate::scanner::{Code, is_reserved};
use crate::writer::Writer;

pub struct Values<'a> {
    pub grammar: &'a Grammar<'a>,
    pub is_delayed: bool,
}

impl Values<'_> {
    /// An abbreviation `of_x` for the type of each symbol `x`.
    pub fn types(&self, out: &mut Writer<'_>) {
        for (name, ty) in self.typed_symbols() {
            write!(out, "        type of_{name} = ");
            out.code(ty);
        }
    }

    pub fn constructors(&self, out: &mut Writer<'_>) {
        let delay = if self.is_delayed { "unit -> " } else { "" };
        write!(out, "Void | Effect of {delay}unit");
        for (name, _) in self.typed_symbols() {
            write!(out, "\n          | Of_{name} of {delay}of_{name}");
        }
    }

    pub fn result_type(&self) -> String {
        self.type_of(Symbol::Nonterminal(self.grammar.start)).unwrap_or_else(|| "unit".to_owned())
    }

    /// The clause that takes the result out of the start symbol's value.
    pub fn extract(&self, out: &mut Writer<'_>) {
        let constructor = self.constructor(Symbol::Nonterminal(self.grammar.start));
        write!(out, "{constructor} yyvalue => yyvalue{}", self.force());
    }

    /// A clause for each `%value`.
    pub fn inserted(&self, out: &mut Writer<'_>) {
        for (index, terminal) in self.grammar.terminals.iter().enumerate() {
            if let Some(code) = terminal.value {
                write!(out, "YYTable.T {index} => ");
                self.value(out, Symbol::Terminal(index), "", code);
                out.text("\n           | ");
            }
        }
    }

    /// The function that makes each token.
    pub fn tokens(&self, out: &mut Writer<'_>) {
        for (index, terminal) in self.grammar.terminals.iter().enumerate() {
            let name = terminal.declaration.name.text;
            let (parameter, value) = match terminal.declaration.ty {
                Some(_) => ("yyvalue, ", format!("Of_{name} ({}yyvalue)", self.delay())),
                None => ("", "Void".to_owned()),
            };
            write!(
                out,
                "\n    fun op {name} ({parameter}yyleft, yyright) =\
                 \n      yytoken ({index}, YYValue.{value}, yyleft, yyright)"
            );
        }
    }

    /// A clause for each rule.
    pub fn actions(&self, out: &mut Writer<'_>) {
        for (index, rule) in self.grammar.rules.iter().enumerate() {
            let Some((left, written)) = rule.written else { continue };
            let (pattern, bindings) = self.operands(&rule.right, written.action);
            writeln!(out, "{index} => (case yystack of {pattern}yyrest =>");
            write!(out, "            (YYTable.NT {left}, (");
            self.value(out, Symbol::Nonterminal(left), &bindings, written.action);
            match rule.right.len().checked_sub(1) {
                Some(last) => {
                    write!(out, ", yyleft0, yyright{last}), yyrest) | _ => raise YYStack)")
                }
                None => out.text(", yyposition, yyposition), yyrest))"),
            }
            out.text("\n          | ");
        }
    }

    /// The pattern for the top of the stack when `right` is on it, and the declarations that run the
    /// actions of `right` and bind the variables that `action` mentions.
    fn operands(&self, right: &[Symbol], action: Code<'_>) -> (String, String) {
        let mentioned: HashSet<&str> = action.words().filter(|word| !is_reserved(word)).collect();
        let mut occurrences = HashMap::new();
        let (mut patterns, mut bindings) = (Vec::new(), String::new());
        for (index, &symbol) in right.iter().enumerate() {
            let name = self.grammar.name(symbol);
            let occurrence =
                *occurrences.entry(symbol).and_modify(|count| *count += 1).or_insert(1);
            // The first `x` is both `x` and `x1`.
            let variables = |suffix: &str| {
                let plain = (occurrence == 1).then(|| format!("{name}{suffix}"));
                let all = plain.into_iter().chain([format!("{name}{occurrence}{suffix}")]);
                // A symbol may have the name of an infix operator.
                let used = all.filter(|it| mentioned.contains(it.as_str()));
                used.map(|it| format!("op {it}")).collect::<Vec<_>>().join(" as ")
            };
            let mut position = |side: &str, is_outermost: bool| {
                let variables = variables(side);
                if !variables.is_empty() {
                    bindings += &format!("val {variables} = yy{side}{index} ");
                } else if !is_outermost {
                    return "_".to_owned();
                }
                format!("yy{side}{index}")
            };
            let positions =
                [position("left", index == 0), position("right", index + 1 == right.len())];

            let is_typed = self.grammar.declaration(symbol).ty.is_some();
            let mut value = "_".to_owned();
            if is_typed || matches!(symbol, Symbol::Nonterminal(_)) {
                let variables = Some(variables("")).filter(|it| is_typed && !it.is_empty());
                let variables = variables.as_deref().unwrap_or("_");
                bindings += &format!("val {variables} = yyvalue{index}{} ", self.force());
                value = format!("{} yyvalue{index}", self.constructor(symbol));
            }
            patterns.push(format!("(_, ({value}, {})) :: ", positions.join(", ")));
        }
        (patterns.into_iter().rev().collect(), bindings)
    }

    /// The value of `symbol` that `code` computes. The constraint on its type puts the blame for a
    /// mismatch on the code.
    fn value(&self, out: &mut Writer<'_>, symbol: Symbol, bindings: &str, code: Code<'_>) {
        write!(out, "{} ({}let {bindings}", self.constructor(symbol), self.delay());
        if let Some(ty) = self.type_of(symbol) {
            out.text("in ");
            out.code_then(code, &format!(" : {ty}"));
            out.text("            end)");
        } else {
            out.text("val _ = ");
            out.code(code);
            out.text("            in () end)");
        }
    }

    fn typed_symbols(&self) -> impl Iterator<Item = (&str, Code<'_>)> {
        let terminals = self.grammar.terminals.iter().map(|it| it.declaration);
        let nonterminals = self.grammar.nonterminals.iter().map(|it| it.declaration);
        terminals.chain(nonterminals).filter_map(|it| Some((it.name.text, it.ty?)))
    }

    fn type_of(&self, symbol: Symbol) -> Option<String> {
        let declaration = self.grammar.declaration(symbol);
        declaration.ty.map(|_| format!("YYValue.of_{}", declaration.name.text))
    }

    fn constructor(&self, symbol: Symbol) -> String {
        match self.grammar.declaration(symbol).ty {
            Some(_) => format!("YYValue.Of_{}", self.grammar.name(symbol)),
            None => "YYValue.Effect".to_owned(),
        }
    }

    fn delay(&self) -> &'static str {
        if self.is_delayed { "fn () => " } else { "" }
    }

    fn force(&self) -> &'static str {
        if self.is_delayed { " ()" } else { "" }
    }
}
