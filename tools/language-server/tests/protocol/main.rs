//! The server as an editor meets it: every test speaks the protocol to it, over pipes.

mod client;
mod features;
mod lifecycle;
mod optimiser;
mod positions;
mod projects;
mod property;
mod renaming;

use std::fmt::Write;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::{fs, io};

use flint_frontend::Options;
use flint_language_server::{Ending, serve};
use serde_json::{Value, json};
use tempfile::TempDir;

use client::{Client, position};

const BASIS: &str = "$(SML_LIB)/basis/basis.mlb";

/// A server, and the folder that it serves.
struct Editor {
    client: Client,
    server: Option<JoinHandle<io::Result<Ending>>>,
    folder: Option<TempDir>,
}

impl Editor {
    fn with(files: &[(&str, &str)]) -> Self {
        let mut editor = Self::uninitialised(files);
        editor.initialise(json!({}), Value::Null);
        editor
    }

    /// With `main.sml` open, and on the disk.
    fn on(text: &str) -> Self {
        let mut editor = Self::with(&[("main.sml", text)]);
        editor.visit("main.sml");
        editor
    }

    fn uninitialised(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::with_prefix("a é%").unwrap();
        let mut editor = Self::in_folder(folder.path());
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor.folder = Some(folder);
        editor
    }

    fn in_folder(root: &Path) -> Self {
        let ((input, requests), (responses, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let run = || serve(io::BufReader::new(input), output, Options::default(), optimiser::Mock);
        let client = Client::new(responses, requests, root);
        Self { client, server: Some(thread::spawn(run)), folder: None }
    }

    fn ending(&mut self) -> Ending {
        self.server.take().unwrap().join().unwrap().unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn visit(&mut self, name: &str) {
        let text = self.read(name);
        self.open(name, &text);
    }

    /// Asks about the place in a saved file that `^` marks in `context`.
    fn at(
        &mut self,
        what: &str,
        name: &str,
        context: &str,
        mut more: Value,
    ) -> Result<Value, Value> {
        let (text, mark) = (self.read(name), context.find('^').unwrap());
        let place = position(&text, text.find(&context.replacen('^', "", 1)).unwrap() + mark);
        (more["position"], more["range"]) =
            (place.clone(), json!({ "start": place, "end": place }));
        self.ask(what, name, more)
    }

    fn hover(&mut self, name: &str, context: &str) -> String {
        let hover = self.at("hover", name, context, json!({})).unwrap();
        hover["contents"]["value"].as_str().unwrap_or("nothing").into()
    }

    /// A line for each diagnostic, with its place and its headline.
    fn problems(&mut self) -> String {
        let mut text = String::new();
        for (uri, all) in self.settle() {
            for diagnostic in list(&all) {
                let headline = diagnostic["message"].as_str().unwrap().lines().next().unwrap();
                let headline = headline.replace(self.root.to_str().unwrap(), "");
                writeln!(text, "{} {headline}", self.place(&uri, &diagnostic["range"])).unwrap();
            }
        }
        text
    }

    fn place(&self, uri: &str, range: &Value) -> String {
        let [start, end] = [&range["start"], &range["end"]];
        let name = uri.strip_prefix(&self.uri("")).unwrap_or(uri);
        format!("{name}:{}:{}-{}", start["line"], start["character"], end["character"])
    }

    fn places(&self, locations: &Value) -> Vec<String> {
        let place = |it: &Value| self.place(it["uri"].as_str().unwrap(), &it["range"]);
        list(locations).iter().map(place).collect()
    }

    /// Makes the edits on the disk, in files of ASCII with LF.
    fn apply(&self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = uri.strip_prefix(&self.uri("")).unwrap();
            let mut text = self.read(name);
            for edit in list(edits).iter().rev() {
                let [start, end] = ["start", "end"].map(|end| {
                    let number = |key| edit["range"][end][key].as_u64().unwrap() as usize;
                    let lines = text.split_inclusive('\n').take(number("line"));
                    lines.map(str::len).sum::<usize>() + number("character")
                });
                text.replace_range(start..end, edit["newText"].as_str().unwrap());
            }
            self.write(name, text);
        }
    }
}

/// Waits for the server, which removes its temporary files.
impl Drop for Editor {
    fn drop(&mut self) {
        if self.server.is_some() && !thread::panicking() {
            self.finish();
            assert_eq!(self.ending(), Ending::Orderly);
        }
    }
}

impl Deref for Editor {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// One field of each of a list of objects.
fn each<'a>(value: &'a Value, key: &str) -> Vec<&'a str> {
    list(value).iter().map(|item| item[key].as_str().unwrap()).collect()
}
