//! Writes a generated SML file from a template.

use std::fmt::Arguments;

use flint_source::{SourceFile, Span};

use crate::Output;
use crate::scanner::Code;

/// A file in the making. `write!` works on it, and cannot fail.
pub struct Writer<'a> {
    specification: &'a SourceFile,
    /// The specification's name without its folder, unless a line directive cannot hold it.
    name: Option<&'a str>,
    output: Output,
    line: usize,
}

impl<'a> Writer<'a> {
    pub fn new(specification: &'a SourceFile, suffix: &'static str) -> Self {
        let name = specification.path().rsplit('/').next().filter(|name| {
            !["\"", "(*", "*)", "\n", "\r"].iter().any(|awkward| name.contains(awkward))
        });
        Self { specification, name, output: Output { suffix, text: Vec::new() }, line: 1 }
    }

    /// Writes all of `template`, and has `fill` write in place of each `${hole}`. A line that ends
    /// with `?feature` is kept only if `has` the feature.
    pub fn expand(
        mut self,
        template: &str,
        has: impl Fn(&str) -> bool,
        mut fill: impl FnMut(&mut Self, &str),
    ) -> Output {
        for line in template.lines() {
            let mut line = match line.rsplit_once('?') {
                Some((line, feature)) if has(feature) => line.trim_end(),
                Some(_) => continue,
                None => line,
            };
            while let Some((before, rest)) = line.split_once("${") {
                let (hole, after) = rest.split_once('}').expect("a template's holes are closed");
                self.text(before);
                fill(&mut self, hole);
                line = after;
            }
            writeln!(self, "{line}");
        }
        self.finish()
    }

    pub fn finish(self) -> Output {
        self.output
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub fn write_fmt(&mut self, arguments: Arguments<'_>) {
        self.text(&arguments.to_string());
    }

    /// Copies the user's code, under its own position.
    pub fn code(&mut self, code: Code<'_>) {
        self.code_then(code, "");
    }

    /// Copies the user's code and adds `more`, which messages will also blame on the specification.
    pub fn code_then(&mut self, code: Code<'_>, more: &str) {
        self.point_at(code.span);
        for (index, &byte) in code.text.iter().enumerate() {
            match byte {
                b'\r' if code.text.get(index + 1) == Some(&b'\n') => {}
                b'\r' => self.text("\n"),
                _ => self.bytes(&[byte]),
            }
        }
        self.text(more);
        if let Some(name) = self.name {
            // The directive gives the position of the line break after it.
            let (line, suffix) = (self.line, self.output.suffix);
            writeln!(self, "(*#line {line}.1 \"{name}{suffix}\"*)");
        }
    }

    /// Writes a function of type `int -> int` that indexes `numbers`. They are digits in one string,
    /// which costs a compiler far less than a list would.
    pub fn numbers(&mut self, numbers: &[usize]) {
        /// The characters from `0` to `Z` need no escape.
        const BASE: usize = 43;
        const LINE_LENGTH: usize = 96;
        let width = numbers.iter().max().and_then(|most| most.checked_ilog(BASE)).unwrap_or(0) + 1;
        let digits_of = |number: usize| {
            (0..width).map(move |place| b'0' + (number / BASE.pow(place) % BASE) as u8)
        };
        let digits: Vec<u8> = numbers.iter().copied().flat_map(digits_of).collect();
        self.text("let val digits = \"\\\n");
        for line in digits.chunks(LINE_LENGTH) {
            self.text("\\");
            self.bytes(line);
            self.text("\\\n");
        }
        self.text("\\\"\n      fun digit at = Char.ord (String.sub (digits, at)) - 48\n");
        write!(self, "      in fn index => digit ({width} * index)");
        for place in 1..width {
            write!(self, " + {} * digit ({width} * index + {place})", BASE.pow(place));
        }
        self.text(" end");
    }

    fn point_at(&mut self, span: Span) {
        if let Some(name) = self.name {
            let offset = self.specification.range(span).start;
            let (line, column) = self.specification.line_and_column(offset);
            write!(self, "(*#line {line}.{column} \"{name}\"*)");
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.line += bytes.iter().filter(|&&byte| byte == b'\n').count();
        self.output.text.extend_from_slice(bytes);
    }
}
