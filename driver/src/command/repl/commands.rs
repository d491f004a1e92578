//! The lines that start with a colon.

use std::time::Instant;

use flint_ir::{Name, PrintOptions};

use super::scanner::{Entry, is_alphanumeric};
use super::session::{Session, Stop};
use crate::command::{highlight, output};

type Action = fn(&mut Session<'_, '_>, &Entry) -> Result<(), Stop>;

pub(super) struct Command {
    pub name: &'static str,
    /// What follows the name, if anything does.
    operand: &'static str,
    help: &'static str,
    action: Action,
}

#[rustfmt::skip]
pub(super) const COMMANDS: [Command; 9] = [
    Command { name: "type", operand: "EXPRESSION", help: "its type; nothing is run", action: show_type },
    Command { name: "show", operand: "NAME", help: "a structure, signature, functor, type or value in full", action: show },
    Command { name: "time", operand: "PHRASE", help: "run it, and say how long that took", action: time },
    Command { name: "ir", operand: "FUNCTION", help: "its optimised lambda IR", action: ir },
    Command { name: "asm", operand: "FUNCTION", help: "its machine code", action: assembly },
    Command { name: "load", operand: "FILE", help: "the same as use \"FILE\";", action: load },
    Command { name: "reload", operand: "", help: "load again the files that have been loaded", action: reload },
    Command { name: "help", operand: "", help: "this list", action: help },
    Command { name: "quit", operand: "", help: "leave, as Ctrl-D does", action: |session, _| session.finish() },
];

/// The start of a name stands for the first command that has it.
pub(super) fn obey(session: &mut Session<'_, '_>, name: &str, operand: &Entry) -> Result<(), Stop> {
    let Some(command) = COMMANDS.iter().find(|it| !name.is_empty() && it.name.starts_with(name))
    else {
        return session.refuse(format!("there is no command `:{name}`; `:help` lists them"));
    };
    if command.operand.is_empty() != operand.words().is_empty() {
        let usage = format!(":{} {}", command.name, command.operand);
        return session.refuse(format!("this command is written `{}`", usage.trim_end()));
    }
    (command.action)(session, operand)
}

fn show_type(session: &mut Session<'_, '_>, expression: &Entry) -> Result<(), Stop> {
    for phrase in session.read(expression)? {
        let ty = session.top_level.type_of(&phrase);
        let ty = session.accept(ty)?;
        session.print_code(&format!("{} : {ty}\n", expression.words()))?;
    }
    Ok(())
}

fn show(session: &mut Session<'_, '_>, name: &Entry) -> Result<(), Stop> {
    match &session.top_level.specifications(&name.words())[..] {
        [] => session.refuse(format!("nothing in scope is called `{}`", name.words())),
        lines => session.print_code(&(lines.join("\n") + "\n")),
    }
}

fn time(session: &mut Session<'_, '_>, phrase: &Entry) -> Result<(), Stop> {
    let (start, earlier) = (Instant::now(), session.running_time);
    session.evaluate(phrase)?;
    let running = session.running_time - earlier;
    let compiling = start.elapsed().saturating_sub(running);
    Ok(output::print(format!("ran in {running:.1?}, after {compiling:.1?} to compile\n"))?)
}

fn ir(session: &mut Session<'_, '_>, function: &Entry) -> Result<(), Stop> {
    let (program, _) = exhibit(session, function)?;
    let options = PrintOptions::default()
        .with_library(true)
        .with_function(Some(Name::new(&name_of(function))));
    print_listing(session, function, &program.display(&options).to_string())
}

fn assembly(session: &mut Session<'_, '_>, function: &Entry) -> Result<(), Stop> {
    let (_, program) = exhibit(session, function)?;
    let generate = |processor| {
        flint_codegen_x64::generate_with(&program, processor, flint_codegen_x64::HeapChecks::Merged)
    };
    let image = session.compiler.generate(&program, generate);
    let (image, name) = (session.check(image)?, name_of(function));
    let listing = program.listing().only(&name);
    print_listing(
        session,
        function,
        &flint_codegen_x64::disassemble(&program, &image, |it| listing.shows(it)),
    )
}

/// The name of a function, without any `op` or annotation.
fn name_of(function: &Entry) -> String {
    let words = function.words();
    let first = words.split_whitespace().find(|&it| it != "op").unwrap_or_default();
    // A colon is part of a symbolic name, but ends any other.
    match first.split_once(':') {
        Some((name, _)) if name.bytes().last().is_some_and(is_alphanumeric) => name.into(),
        _ => first.into(),
    }
}

/// The optimised program that has a function, in both IRs.
fn exhibit(
    session: &mut Session<'_, '_>,
    function: &Entry,
) -> Result<(flint_ir::Program, flint_cps::Program), Stop> {
    let [phrase] = &session.read(function)?[..] else {
        return session.refuse("expected one function".into());
    };
    let program = session.top_level.exhibit(phrase);
    let mut program = session.accept(program)?;
    let converted = session.compiler.optimise_phrase(&mut program);
    Ok((program, session.check(converted)?))
}

fn print_listing(session: &mut Session<'_, '_>, function: &Entry, text: &str) -> Result<(), Stop> {
    if text.trim().is_empty() {
        return session.refuse(format!("`{}` has no code of its own", name_of(function)));
    }
    Ok(if session.has_colour { output::print(highlight::code(text)) } else { output::print(text) }?)
}

fn load(session: &mut Session<'_, '_>, file: &Entry) -> Result<(), Stop> {
    session.load_all(&[])?;
    session.use_file(file.words().trim_matches('"').as_ref())
}

fn reload(session: &mut Session<'_, '_>, _: &Entry) -> Result<(), Stop> {
    let folder = std::env::current_dir().unwrap_or_default();
    let shortened = session.loaded.iter().map(|it| it.strip_prefix(&folder).unwrap_or(it).into());
    match &shortened.collect::<Vec<_>>()[..] {
        [] => session.refuse("no file has been loaded".into()),
        paths => session.load_all(paths),
    }
}

fn help(_: &mut Session<'_, '_>, _: &Entry) -> Result<(), Stop> {
    let line =
        |it: &Command| format!("  {:18}{}\n", format!(":{} {}", it.name, it.operand), it.help);
    let commands: String = COMMANDS.iter().map(line).collect();
    Ok(output::print(format!(
        "Type a declaration or an expression, and end it with a semicolon.\n\
         Tab completes a name, and Ctrl-C stops a phrase.\n\n{commands}"
    ))?)
}
