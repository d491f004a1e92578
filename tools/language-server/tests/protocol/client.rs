//! An editor's end of the protocol. The benchmark and the tests of the command line use it too.

#![allow(dead_code, reason = "each of its users needs only a part")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

/// Files are named by their paths from the root.
pub struct Client {
    input: Box<dyn BufRead>,
    output: Box<dyn Write>,
    pub root: PathBuf,
    /// The last id of a request or version of a document.
    count: i64,
    /// By URI, for the files that have any.
    diagnostics: BTreeMap<String, Value>,
    /// The server's other notifications, and its requests.
    pub heard: Vec<Value>,
}

impl Client {
    pub fn new(input: impl Read + 'static, output: impl Write + 'static, root: &Path) -> Self {
        let (input, output) = (Box::new(BufReader::new(input)), Box::new(output));
        let (count, diagnostics, heard) = Default::default();
        Self { input, output, root: root.into(), count, diagnostics, heard }
    }

    pub fn spawn(command: &mut Command, root: &Path) -> (Self, Child) {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        (Self::new(child.stdout.take().unwrap(), child.stdin.take().unwrap(), root), child)
    }

    pub fn initialise(&mut self, capabilities: Value, settings: Value) -> Value {
        let params = json!({
            "rootUri": self.uri(""), "capabilities": capabilities, "initializationOptions": settings,
        });
        let result = self.result("initialize", params);
        self.notify("initialized", json!({}));
        result
    }

    pub fn finish(&mut self) {
        assert_eq!(self.result("shutdown", Value::Null), Value::Null);
        self.notify("exit", Value::Null);
    }

    pub fn uri(&self, name: &str) -> String {
        let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let path = self.root.join(name).into_os_string();
        format!("file://{}", path.as_encoded_bytes().iter().map(escape).collect::<String>())
    }

    pub fn open(&mut self, name: &str, text: &str) -> i64 {
        self.count += 1;
        let item = json!({ "uri": self.uri(name), "languageId": "sml", "version": self.count, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.count
    }

    /// Replaces a range, or the whole text if that is null. Gives the new version.
    pub fn change(&mut self, name: &str, range: Value, text: &str) -> i64 {
        self.count += 1;
        let params = json!({
            "textDocument": { "uri": self.uri(name), "version": self.count },
            "contentChanges": [{ "range": range, "text": text }],
        });
        self.notify("textDocument/didChange", params);
        self.count
    }

    /// Sends `didSave` or `didClose`.
    pub fn tell(&mut self, event: &str, name: &str) {
        let params = json!({ "textDocument": { "uri": self.uri(name) } });
        self.notify(&format!("textDocument/{event}"), params);
    }

    /// A request about a document, with further parameters.
    pub fn ask(&mut self, what: &str, name: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{what}"), params)
    }

    pub fn command(&mut self, command: &str, arguments: Value) -> Result<Value, Value> {
        let params = json!({ "command": command, "arguments": arguments });
        self.request("workspace/executeCommand", params)
    }

    /// All the diagnostics, once there are no more to come.
    pub fn settle(&mut self) -> BTreeMap<String, Value> {
        self.result("flintc/settle", Value::Null);
        self.diagnostics.clone()
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        let id = self.count;
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let response = self.receive(|message| message["id"] == id && message["method"].is_null());
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn send(&mut self, body: &impl ToString) {
        let body = body.to_string();
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.output.write_all(message.as_bytes()).unwrap();
    }

    /// Reads up to the first message that is wanted.
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.input.read_line(&mut header).unwrap());
            let length = header.strip_prefix("Content-Length: ").expect("a message should come");
            let mut body = vec![0; length.trim_end().parse().unwrap()];
            self.input.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["method"] == "textDocument/publishDiagnostics" {
                let (uri, all) = (&message["params"]["uri"], &message["params"]["diagnostics"]);
                self.diagnostics.insert(uri.as_str().unwrap().into(), all.clone());
                self.diagnostics.retain(|_, all| *all != json!([]));
            } else if message["method"].is_string() {
                self.heard.push(message.clone());
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }
}

/// In UTF-16.
pub fn position(text: &str, offset: usize) -> Value {
    let before = text[..offset].replace("\r\n", "\n");
    let lines: Vec<_> = before.split(['\n', '\r']).collect();
    json!({ "line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count() })
}

pub fn range(text: &str, start: usize, end: usize) -> Value {
    json!({ "start": position(text, start), "end": position(text, end) })
}
