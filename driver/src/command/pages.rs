//! HTML pages that are one file each and need no network.
//!
//! A page is written as ordinary files in a folder of `pages`, beside those that all pages share in
//! `pages/shared`. Its scripts are ES modules that import each other as `#pages/FOLDER/FILE.js`. An
//! import map resolves those names in the page, and `package.json` does for the type checker, so
//! nothing is bundled and a build needs no JavaScript tools.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec_zlib};
use serde_json::{Value, json};

/// What a page has whatever it shows.
pub(super) struct Page {
    /// The markup inside `<body>`.
    pub body: &'static str,
    /// The rules that follow those of `shared/style.css`.
    pub style: &'static str,
    /// Its own scripts. The first is run.
    pub modules: &'static [Module],
}

/// A script, and the name by which it is imported.
pub(super) struct Module {
    pub name: &'static str,
    pub text: &'static str,
}

/// The [`Module`] at this path within `pages`.
macro_rules! module {
    ($path:literal) => {
        $crate::command::pages::Module {
            name: concat!("#pages/", $path),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/command/pages/", $path)),
        }
    };
}
pub(super) use module;

const SHARED_STYLE: &str = include_str!("pages/shared/style.css");

const SHARED_MODULES: &[Module] = &[
    module!("shared/address.js"),
    module!("shared/data.js"),
    module!("shared/dom.js"),
    module!("shared/lines.js"),
    module!("shared/source.js"),
    module!("shared/splitter.js"),
    module!("shared/syntax.js"),
];

impl Page {
    /// The whole file. Its scripts get `data` from `pageData` in `shared/data.js`.
    pub(super) fn render(&self, title: &str, data: &Value) -> String {
        let Self { body, style, modules } = self;
        let imports = modules.iter().chain(SHARED_MODULES).map(|module| {
            (module.name, format!("data:text/javascript;base64,{}", BASE64.encode(module.text)))
        });
        let imports = json!({ "imports": imports.collect::<Value>() });
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        // With no `<` in it, nothing in the data can end the element that holds it.
        let data = data.to_string().replace('<', "\\u003c");
        let main = modules[0].name;
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{SHARED_STYLE}
{style}</style>
<script type="importmap">{imports}</script>
</head>
<body>
{body}<script id="data" type="application/json">{data}</script>
<script type="module">import "{main}";</script>
</body>
</html>
"#
        )
    }
}

/// A bulky part of a page's data, as a short string that costs the browser nothing until a script
/// gives it to `unpack` in `shared/data.js`.
pub(super) fn pack(part: &Value) -> String {
    let level = CompressionLevel::DefaultLevel as u8;
    BASE64.encode(compress_to_vec_zlib(part.to_string().as_bytes(), level))
}
