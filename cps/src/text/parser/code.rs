//! Reads one function.

use flint_ir::Span;

use super::operands::{BRACES, PARENTHESES, Scope};
use super::{Globals, Line, Names, source_name, starts_with};
use crate::text::lexer::{Cursor, Token};
use crate::text::vocabulary::TEMPORARY;
use crate::text::{Reading, fail};
use crate::{
    Continuation, ContinuationId, Declaration, Function, FunctionId, Representation, Statement,
    Test, Transfer, Variable, id,
};

/// What is still needed of a function's text once the function has been read.
pub(super) struct Body<'a> {
    pub variables: Names<'a, Declaration>,
    /// Each free variable, with its owner and what it is called there.
    pub free: Vec<(Variable, FunctionId, Token<'a>)>,
    /// The lines of each continuation, without those that declare free variables.
    pub spans: Vec<Vec<Span>>,
}

struct Reader<'s, 'a> {
    globals: &'s Globals<'a>,
    labels: Names<'a, Continuation>,
    function: Function,
    body: Body<'a>,
}

impl<'a> Body<'a> {
    pub fn parse(lines: &'a [Line<'a>], globals: &Globals<'a>) -> Reading<(Function, Self)> {
        let is_label = |line: &Line<'_>| line.last().is_some_and(|last| last.text == b":");
        let blocks: Vec<_> = lines.chunk_by(|_, next| !is_label(next)).collect();
        let name = lines[0][1];
        let mut reader = Reader {
            globals,
            labels: Names::new("continuation"),
            function: Function::new(source_name(name), name.span),
            body: Self { variables: Names::new("variable"), free: Vec::new(), spans: Vec::new() },
        };
        for block in &blocks[1..] {
            let name = Cursor::new(&block[0]).name()?;
            reader.labels.define(name, reader.function.continuation(&[]))?;
        }
        for (index, block) in blocks.into_iter().enumerate() {
            reader.continuation(id(index), block)?;
        }
        Ok((reader.function, reader.body))
    }
}

impl<'a> Reader<'_, 'a> {
    fn continuation(&mut self, label: ContinuationId, lines: &'a [Line<'a>]) -> Reading<()> {
        let code = lines.iter().filter(|line| !starts_with(line, "free"));
        self.body.spans.push(code.map(|line| line[0].span.to(line[line.len() - 1].span)).collect());
        let head = &mut Cursor::new(&lines[0]);
        if label == Function::ENTRY {
            self.signature(head)?
        } else {
            self.label(head, label)?
        }
        head.finish()?;
        let Some((last, statements)) = lines[1..].split_last() else {
            return fail(lines[0][0].span, "this continuation has no transfer");
        };
        for tokens in statements {
            let line = &mut Cursor::new(tokens);
            if label == Function::ENTRY && starts_with(tokens, "free") {
                self.free(line)?;
            } else {
                let statement = self.statement(line)?;
                self.function[label].statements.push(statement.at(extent(tokens)));
            }
            line.finish()?;
        }
        let line = &mut Cursor::new(last);
        self.function[label].transfer = self.transfer(line)?;
        self.function[label].span = extent(last);
        line.finish()
    }

    fn signature(&mut self, line: &mut Cursor<'a>) -> Reading<()> {
        self.function.top_level = line.name()?.text == b"chunk";
        line.name()?;
        self.function[Function::ENTRY].parameters =
            line.list(PARENTHESES, |line| self.binder(line))?;
        let mut has_result = line.accept("->");
        while has_result {
            self.function.results.push(line.spelled()?);
            has_result = line.accept(",");
        }
        if line.accept("closure") {
            let closure =
                self.bind(line.name()?, Declaration::temporary(Representation::Traced))?;
            self.function.closure = Some(closure);
        }
        self.function.forbids_allocation = line.accept("noalloc");
        self.function.stays_apart = self.function.forbids_allocation || line.accept("noinline");
        self.function.attributes = line.attributes()?;
        Ok(())
    }

    fn label(&mut self, line: &mut Cursor<'a>, label: ContinuationId) -> Reading<()> {
        line.name()?;
        if line.sees(0, "(") {
            self.function[label].parameters = line.list(PARENTHESES, |line| self.binder(line))?;
        }
        self.function[label].cold = line.accept("cold");
        line.expect(":")
    }

    fn free(&mut self, line: &mut Cursor<'a>) -> Reading<()> {
        line.expect("free")?;
        let local = self.binder(line)?;
        line.expect("=")?;
        let outer = line.name()?;
        line.expect("of")?;
        self.body.free.push((local, self.globals.functions.get(line.name()?)?, outer));
        Ok(())
    }

    fn statement(&mut self, line: &mut Cursor<'a>) -> Reading<Statement> {
        if !line.sees(1, ":") {
            return Ok(Statement::effect(self.scope().operation(line)?));
        }
        let (name, declaration) = (line.name()?, declaration(line)?);
        line.expect("=")?;
        let operation = self.scope().operation(line)?;
        Ok(Statement::bind(self.bind(name, declaration)?, operation))
    }

    fn binder(&mut self, line: &mut Cursor<'a>) -> Reading<Variable> {
        self.bind(line.name()?, declaration(line)?)
    }

    fn bind(&mut self, spelling: Token<'a>, declaration: Declaration) -> Reading<Variable> {
        let name = Some(source_name(spelling)).filter(|name| name.as_str() != TEMPORARY);
        let variable =
            self.function.variables.alloc(Declaration { name, span: spelling.span, ..declaration });
        self.body.variables.define(spelling, variable)?;
        Ok(variable)
    }

    fn transfer(&self, line: &mut Cursor<'a>) -> Reading<Transfer> {
        let scope = self.scope();
        let target = |line: &mut Cursor<'a>, keyword| {
            line.expect(keyword)?;
            self.labels.get(line.name()?)
        };
        Ok(if line.sees(0, "jump") {
            let target = target(line, "jump")?;
            let arguments = (!line.is_at_end()).then(|| scope.values(line)).transpose()?;
            Transfer::Jump { target, arguments: arguments.unwrap_or_default() }
        } else if line.accept("if") {
            let left = scope.value(line)?;
            let test = match line.accept("is") {
                true => line.expect("immediate").map(|()| Test::IsImmediate(left))?,
                false => Test::Compare(line.spelled()?, left, scope.value(line)?),
            };
            Transfer::Branch { test, then: target(line, "then")?, otherwise: target(line, "else")? }
        } else if line.accept("switch") {
            let (key, scrutinee, mut default) = (line.spelled()?, scope.value(line)?, None);
            let arms: Vec<_> = line.list(BRACES, |line| {
                if default.is_some() {
                    return fail(line.span(), "no case may follow the default");
                } else if line.accept("_") {
                    default = Some(target(line, ":")?);
                    return Ok(None);
                }
                Ok(Some((line.number("a number or `_`")?, target(line, ":")?)))
            })?;
            Transfer::Switch {
                scrutinee,
                key,
                cases: arms.into_iter().flatten().collect(),
                default,
            }
        } else if line.accept("checked") {
            let (left, arithmetic, right) =
                (scope.value(line)?, line.spelled()?, scope.value(line)?);
            let (next, overflow) = (target(line, "to")?, target(line, "overflow")?);
            Transfer::Checked { arithmetic, left, right, next, overflow }
        } else if line.accept("call") {
            let (call, next) = (scope.call(line)?, target(line, "to")?);
            let handler = (!line.is_at_end()).then(|| target(line, "handler")).transpose()?;
            Transfer::Call { call, next, handler }
        } else if line.accept("tail") {
            Transfer::TailCall(scope.call(line)?)
        } else if line.accept("return") {
            Transfer::Return(scope.values(line)?)
        } else if line.accept("raise") {
            Transfer::Raise(scope.value(line)?)
        } else if line.accept("reraise") {
            Transfer::Reraise(scope.value(line)?)
        } else if line.accept("unreachable") {
            Transfer::Unreachable
        } else {
            return line.unexpected("a transfer, since the continuation ends here");
        })
    }

    fn scope(&self) -> Scope<'_, 'a> {
        Scope { globals: self.globals, function: &self.function, variables: &self.body.variables }
    }
}

/// What follows the name of a variable where it is bound.
fn declaration(line: &mut Cursor<'_>) -> Reading<Declaration> {
    line.expect(":")?;
    let mut declaration = Declaration::temporary(line.spelled()?);
    declaration.bounded |= line.accept("bounded");
    // Version 1 has this fact, which no pass needs.
    line.accept("grows");
    declaration.product = line.accept("product");
    declaration.is_length = line.accept("length");
    Ok(declaration)
}

fn extent(line: &[Token<'_>]) -> Span {
    line.iter().fold(Span::NONE, |extent, token| extent.to(token.span))
}
