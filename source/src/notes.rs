//! Sites in the text of an IR. They are comments, so both IRs share them and any reader accepts them.
//!
//! ```text
//! let sum = add[int](x, 1)  ;@2
//!
//! ;@1 = user "main.sml" 7:9-7:15 "next n"
//! ;@2 = user "main.sml" 3:14-3:19 "x + 1" in "next" from 1
//! ```
//!
//! All the code on a line has the site that the line ends with. A site has its file, its extent, the
//! start of its text, its function and the call at which that was inlined. Reading makes a stand-in
//! for each file, which has only the lines that they touch, blank but for those texts. So the IR text needs nothing beside it.

use std::collections::BTreeMap;
use std::fmt::Write;

use hashbrown::HashMap;

use crate::site::Kind;
use crate::{
    Diagnostic, Frame, LineDirective, Name, Origin, Scope, SourceFile, Sources, Span, quoted,
    unquote,
};

const MARK: &str = ";@";

/// How many characters of a site's text are kept.
const EXCERPT_LENGTH: usize = 40;

/// The most bytes in the stand-ins of one text.
const MOST_BYTES: usize = 1 << 26;

/// A line and a column.
type Position = (usize, usize);

impl Sources {
    /// Joins lines of IR into a text that keeps their sites.
    pub fn annotate(&self, lines: impl IntoIterator<Item = (String, Span)>) -> String {
        let mut table = Table {
            sources: self,
            text: String::new(),
            links: HashMap::new(),
            scopes: HashMap::new(),
        };
        let mut text = String::new();
        for (line, site) in lines {
            text += &line;
            text += &match site {
                Span::NONE => "\n".into(),
                site => format!("  {MARK}{}\n", table.number(site, None)),
            };
        }
        if table.text.is_empty() { text } else { text + "\n" + &table.text }
    }

    fn define(&self, number: usize, frame: Frame, from: Option<usize>, table: &mut String) {
        let file = self.file(frame.span).expect("a site lies in a file");
        let range = file.range(frame.span);
        let origin = if file.origin() == Origin::Library { "library" } else { "user" };
        let [first, last] = [frame.span.start, frame.span.end].map(|offset| {
            self.locate(Span::new(offset, offset)).expect("it lies in the same file")
        });
        let (line, column) = (first.line, first.column);
        // A line directive may lie between the two.
        let (end_line, end_column) = (line, column).max((last.line, last.column));
        // One byte for each character keeps the columns of the stand-in true.
        let start = &file.text()[range.start..range.end.min(range.start + 4 * EXCERPT_LENGTH)];
        let excerpt: String = String::from_utf8_lossy(start)
            .chars()
            .take_while(|next| !matches!(next, '\n' | '\r'))
            .take(EXCERPT_LENGTH)
            .map(|next| if next.is_ascii() { next } else { '?' })
            .collect();
        let (path, excerpt) = (quoted(first.path.as_bytes()), quoted(excerpt.as_bytes()));
        let function = frame.function.map(|it| format!(" in {}", quoted(it.as_str().as_bytes())));
        let from = from.map(|from| format!(" from {from}"));
        let (function, from) = (function.unwrap_or_default(), from.unwrap_or_default());
        let extent = format!("{line}:{column}-{end_line}:{end_column}");
        writeln!(table, "{MARK}{number} = {origin} {path} {extent} {excerpt}{function}{from}")
            .expect("writing to a string succeeds");
    }
}

/// The number of a call's definition, unless the code has not been inlined.
type Caller = Option<usize>;

/// The definitions that have been written.
struct Table<'a> {
    sources: &'a Sources,
    text: String,
    links: HashMap<(Frame, Caller), usize>,
    /// The innermost function and call of a scope, under a further call. Sites share the ends of their
    /// chains, so each is followed only once.
    scopes: HashMap<(Scope, Caller), (Option<Name>, Caller)>,
}

impl Table<'_> {
    fn number(&mut self, site: Span, outer: Caller) -> usize {
        let (function, from) = self.innermost(site.scope(), outer);
        let (frame, next) = (
            Frame { span: site.unscoped(), function, definition: Span::NONE },
            self.links.len() + 1,
        );
        *self.links.entry((frame, from)).or_insert_with(|| {
            self.sources.define(next, frame, from, &mut self.text);
            next
        })
    }

    fn innermost(&mut self, scope: Scope, outer: Caller) -> (Option<Name>, Caller) {
        let (code, call) = match self.sources.scopes.kind(scope) {
            None => return (None, outer),
            Some(Kind::Function { name, .. }) => return (Some(name), outer),
            Some(Kind::Inlined { code, call }) => (code, call),
        };
        self.scopes.get(&(scope, outer)).copied().unwrap_or_else(|| {
            let from = self.number(call, outer);
            let found = self.innermost(code, Some(from));
            self.scopes.insert((scope, outer), found);
            found
        })
    }
}

/// The sites that a text gives to its lines.
#[derive(Debug)]
pub struct SiteNotes {
    /// Where each line ends, and its site.
    lines: Vec<(u32, Span)>,
}

impl SiteNotes {
    /// Reads the notes of `file`, if it defines any site, and adds what they need to `sources`.
    ///
    /// # Errors
    ///
    /// At a definition that is malformed, or a number that has none.
    pub fn read(file: &SourceFile, sources: &mut Sources) -> Result<Option<Self>, Box<Diagnostic>> {
        let (mut definitions, mut uses) = (Vec::new(), Vec::new());
        for (start, line) in file.lines() {
            let span = file.span(start..start + line.len());
            let text = String::from_utf8_lossy(line);
            match text.rsplit_once(MARK).and_then(|(_, number)| number.trim().parse().ok()) {
                None if text
                    .strip_prefix(MARK)
                    .is_some_and(|it| it.starts_with(char::is_numeric)) =>
                {
                    let next = definitions.len() + 1;
                    let malformed = || error(span, format!("this is no definition of site {next}"));
                    definitions.push(Definition::parse(&text, next).ok_or_else(malformed)?);
                }
                number => uses.push((span, number)),
            }
        }
        if definitions.is_empty() {
            return Ok(None);
        }
        let sites = sites(&definitions, sources).ok_or_else(|| {
            error(
                file.span(0..0),
                format!("the sites span more than {MOST_BYTES} bytes, the limit"),
            )
        })?;
        let resolve = |(line, number): (Span, Option<usize>)| match number {
            None => Ok((line.end, Span::NONE)),
            Some(number) => match sites.get(number.wrapping_sub(1)) {
                Some(&site) => Ok((line.end, site)),
                None => Err(error(line, format!("there is no site {number}"))),
            },
        };
        Ok(Some(Self { lines: uses.into_iter().map(resolve).collect::<Result<_, _>>()? }))
    }

    /// The site of the code at a place in the text.
    pub fn site(&self, place: Span) -> Span {
        let line = self.lines.get(self.lines.partition_point(|&(end, _)| end < place.start));
        line.filter(|_| place != Span::NONE).map_or(Span::NONE, |&(_, site)| site)
    }
}

fn error(span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}

struct Definition {
    is_library: bool,
    path: String,
    extent: [Position; 2],
    excerpt: String,
    function: Option<Name>,
    /// The index of an earlier definition.
    from: Option<usize>,
}

impl Definition {
    fn parse(line: &str, number: usize) -> Option<Self> {
        let rest = &mut line.strip_prefix(&format!("{MARK}{number} = "))?.trim_end();
        let is_library = match word(rest) {
            "library" => true,
            "user" => false,
            _ => return None,
        };
        let path = string(rest)?;
        let (start, end) = word(rest).split_once('-')?;
        let extent = [position(start)?, position(end)?];
        let excerpt =
            string(rest).filter(|text| text.is_ascii() && !text.contains(['\n', '\r']))?;
        let (mut function, mut from) = (None, None);
        while !rest.is_empty() {
            match word(rest) {
                "in" => function = Some(Name::new(&string(rest)?)),
                "from" => {
                    from = Some(word(rest).parse().ok().filter(|it| (1..number).contains(it))? - 1)
                }
                _ => return None,
            }
        }
        (extent[0] <= extent[1]).then_some(Self {
            is_library,
            path,
            extent,
            excerpt,
            function,
            from,
        })
    }
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
    *rest = after;
    word
}

fn string(rest: &mut &str) -> Option<String> {
    let (bytes, length) = unquote(rest.starts_with('"').then_some(rest.as_bytes())?).ok()?;
    *rest = rest[length..].trim_start();
    String::from_utf8(bytes).ok()
}

fn position(text: &str) -> Option<Position> {
    let (line, column) = text.split_once(':')?;
    let number = |text: &str| text.parse().ok().filter(|it| (1..=u32::MAX as usize).contains(it));
    number(line).zip(number(column))
}

/// Adds the stand-ins and the scopes, and gives the site of each definition.
fn sites(definitions: &[Definition], sources: &mut Sources) -> Option<Vec<Span>> {
    let mut by_file = BTreeMap::<_, Vec<usize>>::new();
    for (index, definition) in definitions.iter().enumerate() {
        by_file.entry((&definition.path, definition.is_library)).or_default().push(index);
    }
    let (mut sites, mut room) = (vec![Span::NONE; definitions.len()], MOST_BYTES);
    for ((path, is_library), members) in by_file {
        let StandIn { text, lines } =
            StandIn::new(members.iter().map(|&it| &definitions[it]), room)?;
        room -= text.len();
        let file = sources.add(
            path.clone(),
            text,
            if is_library { Origin::Library } else { Origin::User },
        )?;
        let numbered = |(&line, &start): (&usize, &usize)| LineDirective {
            range: start..start,
            path: path.clone(),
            line: line as u32,
            column: 1,
        };
        file.set_line_directives(lines.iter().map(numbered).collect());
        for index in members {
            let [start, end] =
                definitions[index].extent.map(|(line, column)| lines[&line] + column - 1);
            sites[index] = file.span(start..end);
        }
    }
    let mut scopes = HashMap::<_, Scope>::new();
    for (index, &Definition { function, from, .. }) in definitions.iter().enumerate() {
        let written = *scopes.entry((function, None)).or_insert_with(|| {
            function.map_or(Scope::TOP_LEVEL, |name| sources.function_scope(name))
        });
        let scope = *scopes.entry((function, from)).or_insert_with(|| {
            from.map_or(written, |call| sources.inlined_scope(written, sites[call]))
        });
        sites[index] = sites[index].within(scope);
    }
    Some(sites)
}

/// A text that has each excerpt at its line and column.
struct StandIn {
    text: Vec<u8>,
    /// Where each line that a site touches starts.
    lines: BTreeMap<usize, usize>,
}

impl StandIn {
    fn new<'a>(sites: impl Iterator<Item = &'a Definition> + Clone, room: usize) -> Option<Self> {
        let mut widths = BTreeMap::<usize, usize>::new();
        for Definition { extent: [(line, column), end], excerpt, .. } in sites.clone() {
            for (line, column) in [(*line, column + excerpt.len()), *end] {
                let width = widths.entry(line).or_default();
                *width = (column - 1).max(*width);
            }
        }
        (widths.values().sum::<usize>() + widths.len() <= room).then_some(())?;
        let (mut text, mut lines) = (Vec::new(), BTreeMap::new());
        for (line, width) in widths {
            lines.insert(line, text.len());
            text.resize(text.len() + width, b' ');
            text.push(b'\n');
        }
        for Definition { extent: [(line, column), _], excerpt, .. } in sites {
            text[lines[line] + column - 1..][..excerpt.len()].copy_from_slice(excerpt.as_bytes());
        }
        Some(Self { text, lines })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Sources, Vec<(String, Span)>), String> {
        let mut sources = Sources::default();
        let file = sources.add("ir", text.as_bytes().to_vec(), Origin::User).unwrap();
        let notes = SiteNotes::read(&file, &mut sources).map_err(|error| error.message)?.unwrap();
        let site = |line: &str| notes.site(file.span(text.find(line).unwrap()..text.len()));
        Ok((sources, ["one", "two", "three"].map(|line| (line.into(), site(line))).into()))
    }

    #[test]
    fn sites_come_back_with_their_places_texts_and_chains() {
        let text = "one  ;@2\ntwo\nthree  ;@1\n\n\
                    ;@1 = user \"a \\\"b\\\".sml\" 7:9-8:3 \"next n\"\n\
                    ;@2 = library \"list.sml\" 300000000:14-300000000:19 \"x + 1\" in \"List.next\" from 1\n";
        let (sources, lines) = read(text).unwrap();
        assert_eq!(sources.locate(lines[0].1).unwrap().to_string(), "list.sml:300000000:14");
        assert!(sources.is_library(lines[0].1) && sources.is_users(lines[0].1));
        assert_eq!(sources.annotate(lines), text);
    }

    #[test]
    fn a_damaged_note_is_an_error() {
        let fault = |table: &str| read(&format!("one  ;@2\ntwo\nthree\n{table}")).unwrap_err();
        assert_eq!(fault(";@1 = user \"a\" 1:1-1:2 \"x\""), "there is no site 2");
        assert_eq!(
            fault(";@1 = user \"a\" 1:1-1:2 \"x\" from 1"),
            "this is no definition of site 1"
        );
        assert!(fault(";@1 = user \"a\" 1:1-200000000:200000000 \"x\"").contains("the limit"));
    }
}
