//! Reads a program from lines of tokens.
//!
//! Functions, statics and continuations may be mentioned before they are defined, so their names
//! are collected first. A variable must be bound on an earlier line than its uses.

mod code;
mod operands;

use flint_ir::{Name, Span};
use flint_source::unquote;
use hashbrown::HashMap;
use la_arena::{Arena, Idx};

use self::code::Body;
use self::operands::Scope;
use super::lexer::{Cursor, Kind, Token};
use super::vocabulary::DATA;
use super::{Reading, VERSION, fail};
use crate::{Contents, Free, Function, FunctionId, Program, Static, Table, check, id, position};

type Line<'a> = Vec<Token<'a>>;

/// The ids that the spellings of one kind of thing stand for.
struct Names<'a, T> {
    what: &'static str,
    ids: HashMap<&'a [u8], Idx<T>>,
}

impl<'a, T> Names<'a, T> {
    fn new(what: &'static str) -> Self {
        Self { what, ids: HashMap::new() }
    }

    fn define(&mut self, name: Token<'a>, id: Idx<T>) -> Reading<()> {
        match self.ids.insert(name.text, id) {
            None => Ok(()),
            Some(_) => {
                fail(name.span, format!("the {} {} is defined twice", self.what, name.shown()))
            }
        }
    }

    fn get(&self, name: Token<'_>) -> Reading<Idx<T>> {
        let unknown = || fail(name.span, format!("there is no {} {}", self.what, name.shown()));
        self.ids.get(name.text).map_or_else(unknown, |&id| Ok(id))
    }
}

struct Globals<'a> {
    functions: Names<'a, Function>,
    statics: Names<'a, Static>,
}

/// `start` is the start of the file.
pub(super) fn parse<'a>(lines: &'a [Line<'a>], start: Span) -> Reading<Program> {
    let is_function = |line: &Line<'_>| starts_with(line, "function") || starts_with(line, "chunk");
    let (preamble, code) =
        lines.split_at(lines.iter().position(is_function).unwrap_or(lines.len()));
    let code: Vec<_> = code.chunk_by(|_, next| !is_function(next)).collect();
    let mut globals = Globals { functions: Names::new("function"), statics: Names::new("static") };
    for (index, line) in preamble.iter().filter(|line| starts_with(line, "static")).enumerate() {
        globals.statics.define(static_name(&mut Cursor::new(line))?, id(index))?;
    }
    for (index, lines) in code.iter().enumerate() {
        let mut line = Cursor::new(&lines[0]);
        line.name()?;
        globals.functions.define(line.name()?, id(index))?;
    }
    let mut program = Program::new(Function::new("main".into(), Span::NONE));
    for line in preamble {
        preamble_line(&mut Cursor::new(line), &globals, &mut program)?;
    }
    if code.is_empty() {
        return fail(start, "a program needs a function to start at");
    }
    let bodies = code.iter().map(|lines| Body::parse(lines, &globals));
    let (functions, bodies): (Vec<_>, Vec<_>) =
        bodies.collect::<Reading<Vec<_>>>()?.into_iter().unzip();
    program.functions = Arena::from_iter(functions);
    let bodies = Table::<FunctionId, _>::from_iter(bodies);
    for (function, body) in program.functions.values_mut().zip(bodies.values()) {
        for &(local, owner, name) in &body.free {
            let variable = bodies[owner].variables.get(name)?;
            function.free.push(Free { local, owner, variable });
        }
    }
    match check::first_fault(&program) {
        None => Ok(program),
        Some(check::Fault::InStatic(object, fault)) => fail(program[object].span, fault),
        Some(check::Fault::InCode(function, check::Place { label, line }, fault)) => {
            fail(bodies[function].spans[position(label)][line], fault)
        }
    }
}

/// Keywords are not reserved, so a line may also start with a variable or a label of that name.
fn starts_with(line: &[Token<'_>], keyword: &str) -> bool {
    let line = Cursor::new(line);
    line.sees(0, keyword) && !line.sees(1, ":")
}

fn static_name<'a>(line: &mut Cursor<'a>) -> Reading<Token<'a>> {
    line.expect("static")?;
    line.expect("@")?;
    line.name()
}

fn preamble_line<'a>(
    line: &mut Cursor<'a>,
    globals: &Globals<'a>,
    program: &mut Program,
) -> Reading<()> {
    if line.accept("cps") {
        let (span, version) = (line.span(), line.number::<u32>("a version")?);
        if version != VERSION {
            let message =
                format!("this is version {version} of the format, and only {VERSION} can be read");
            return fail(span, message);
        }
    } else if line.accept("main") {
        program.main = globals.functions.get(line.name()?)?;
    } else if line.accept("rounding") {
        line.expect("varies")?;
        program.rounding_varies = true;
    } else if line.sees(0, "static") {
        let name = static_name(line)?;
        line.expect("=")?;
        let contents = if line.accept("big") {
            Contents::BigInteger(line.number("an integer")?)
        } else if line.accept("slot") {
            Contents::Slot(line.spelled()?)
        } else if let Ok(bytes) = line.string() {
            Contents::String(bytes.into())
        } else {
            let (function, variables) = (&program[id::<Function>(0)], &Names::new("variable"));
            Contents::Record(Scope { globals, function, variables }.record(line)?)
        };
        let (span, name) = (name.span, Some(source_name(name)).filter(|it| it.as_str() != DATA));
        let bounded = line.accept("bounded");
        program.statics.alloc(Static { name, span, bounded, ..Static::anonymous(contents) });
    } else {
        return line.unexpected("`static`, `function` or `chunk`");
    }
    line.finish()
}

/// The name that a spelling was made from.
fn source_name(spelling: Token<'_>) -> Name {
    let stem = match spelling.kind {
        Kind::Quoted => unquote(spelling.text).expect("the lexer has read it once").0,
        _ => {
            let is_suffix = |pair: &[u8]| {
                pair[0] == b'.' && !(pair[1].is_ascii_alphabetic() || pair[1] == b'_')
            };
            spelling.text
                [..spelling.text.windows(2).position(is_suffix).unwrap_or(spelling.text.len())]
                .into()
        }
    };
    Name::new(&String::from_utf8_lossy(&stem))
}
