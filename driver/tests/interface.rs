//! A crate that depends on `flintc` alone can name every type that its interface mentions.
//!
//! The lint `unnameable_types` sees to a crate's own types. This finds those of other crates, in
//! rustdoc's JSON.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const STANDARD: [&str; 3] = ["std", "core", "alloc"];

#[test]
#[ignore = "it documents every crate"]
fn everything_that_the_interface_mentions_can_be_named() {
    let folder = document();
    let (mut pending, mut documented) = (vec!["flintc".to_owned()], BTreeSet::new());
    let (mut exported, mut mentioned) = (BTreeSet::new(), BTreeSet::new());
    while let Some(name) = pending.pop() {
        let text = fs::read(folder.join(&name).with_extension("json")).unwrap();
        let documentation: Value = serde_json::from_slice(&text).unwrap();
        let path = |id: &Value| {
            let parts = documentation["paths"][id.to_string()]["path"].as_array()?;
            Some(parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("::"))
        };
        for item in own_items(&documentation) {
            if let Some(path) = path(&item["inner"]["use"]["id"]) {
                if path.starts_with("flint") && !path.contains("::") && !exported.contains(&path) {
                    pending.push(path.clone());
                }
                exported.insert(path);
            }
            for_each_type(&item["inner"], &mut |id| mentioned.extend(path(id)));
        }
        documented.insert(name);
    }
    assert!(mentioned.contains("la_arena::Arena"), "the JSON has changed its form");
    mentioned.retain(|path: &String| {
        let owner = path.split("::").next().unwrap();
        let is_whole = STANDARD.contains(&owner) || documented.contains(owner);
        !(is_whole || exported.contains(owner) || exported.contains(path))
    });
    assert_eq!(mentioned, BTreeSet::new());
}

/// The crate's public items, without its implementations of traits, whose types others have chosen.
fn own_items(documentation: &Value) -> impl Iterator<Item = &Value> {
    let items = || documentation["index"].as_object().unwrap().values();
    let is_of_trait = |item: &Value| item["inner"]["impl"]["trait"].is_object();
    let members = items().filter(|item| is_of_trait(item));
    let members = members.flat_map(|item| item["inner"]["impl"]["items"].as_array().unwrap());
    let members: BTreeSet<_> = members.map(Value::as_u64).collect();
    items().filter(move |item| {
        item["crate_id"] == 0 && !is_of_trait(item) && !members.contains(&item["id"].as_u64())
    })
}

/// Visits the id of each type and each trait that is referred to.
fn for_each_type(value: &Value, visit: &mut dyn FnMut(&Value)) {
    value.as_array().into_iter().flatten().for_each(|part| for_each_type(part, visit));
    for (key, part) in value.as_object().into_iter().flatten() {
        if key == "resolved_path" || key == "trait" {
            visit(&part["id"]);
        }
        for_each_type(part, visit);
    }
}

/// Gives the folder of the JSON.
fn document() -> PathBuf {
    // The format is unstable. Only rustdoc is told that it may use it, or everything would be rebuilt.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let rustdoc = scratch.join("rustdoc-json");
    let script = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";
    fs::write(&rustdoc, script).unwrap();
    fs::set_permissions(&rustdoc, fs::Permissions::from_mode(0o755)).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["doc", "--lib", "--no-deps", "--workspace"]);
    cargo.env("RUSTDOC", rustdoc).env("RUSTDOCFLAGS", "-Z unstable-options --output-format json");
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    scratch.with_file_name("doc")
}
