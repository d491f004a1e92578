//! Builds this crate's sources a second time, as the executable that flintc embeds.
//!
//! The stub needs settings that a dependency cannot ask for (no unwinding, fixed addresses, full
//! optimisation in every profile), so it gets a manifest and a Cargo invocation of its own. The
//! static stub is a second link of the same object.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use flint_abi::{CODE_BASE, DESCRIPTOR, NURSERY_BASE, NURSERY_SPAN, STATE};

/// Where the sections of fixed address go.
///
/// Neighbours differ in their permissions, or the linker would join them and fill the gap. The
/// last keeps the runtime and C's heap out of the addresses of static data and the nursery.
const SECTIONS: [(&str, u32); 4] = [
    (".flint.state", STATE),
    (".flint.code", CODE_BASE),
    (".flint.data", DESCRIPTOR),
    (".flint.end", NURSERY_BASE + NURSERY_SPAN),
];

/// Settings of the outer build that must not reach the inner one.
const INHERITED: [&str; 7] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_TARGET",
    "CARGO_BUILD_BUILD_DIR",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
];

/// The static stub's section that lists its C symbols.
const SYMBOL_SECTION: &str = ".flint.symbols";

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=static");
    println!("cargo::rustc-env=FLINT_SYMBOL_SECTION={SYMBOL_SECTION}");
    let out = PathBuf::from(variable("OUT_DIR"));
    let placement =
        SECTIONS.map(|(name, address)| format!("-Wl,--section-start={name}={address:#x}"));
    println!("cargo::rustc-env=FLINT_PLACEMENT={}", placement.join(" "));
    if cfg!(clippy) {
        // Linting runs nothing, and has an output directory of its own.
        for name in ["stub", "stub.o", "static-stub"] {
            fs::write(out.join(name), []).expect("OUT_DIR should be writable");
        }
        return;
    }

    let target = variable("TARGET");
    assert!(
        target == "x86_64-unknown-linux-gnu",
        "flintc supports only x86_64-unknown-linux-gnu, not {target}"
    );
    let manifest = out.join("Cargo.toml");
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")).join("src/lib.rs");
    let abi = PathBuf::from(variable("DEP_FLINT_ABI_ROOT"));
    fs::write(&manifest, stub_manifest(&root, &abi)).expect("OUT_DIR should be writable");

    // The outer build has fetched the same dependencies. No lock file is copied in, because
    // `cargo install` ignores it, and the versions that it names might then be missing.
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["rustc", "--profile=stub", "--offline", "--quiet", "--target", &target]);
    cargo.arg("--manifest-path").arg(&manifest).arg("--target-dir").arg(out.join("target"));
    cargo.args(["--", "--cfg", "stub", "--check-cfg", "cfg(stub)"]);
    // Every executable would have the stub's build id, and `perf` caches symbols by it.
    cargo.arg("-Clink-arg=-Wl,--build-id=none");
    cargo.args(placement.iter().map(|option| format!("-Clink-arg={option}")));
    // Link-time optimisation leaves one object, which has all that the runtime needs but C's library.
    cargo.arg(format!("--emit=obj={}", out.join("stub.o").display()));
    for name in INHERITED {
        cargo.env_remove(name);
    }
    let flags = ["-Crelocation-model=static".into()].into_iter().chain(remappings(&out, &abi));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.collect::<Vec<_>>().join("\x1f"));
    let status = cargo.status().expect("cargo should start");
    assert!(status.success(), "the runtime stub did not build");

    let built = out.join("target").join(target).join("stub/flint-stub");
    fs::copy(built, out.join("stub")).expect("cargo should have written the stub");

    // Many systems have no static C library, and all the rest of flintc works there.
    if let Err(reason) = link_static_stub(&out, &placement) {
        println!("cargo::warning=`--static` will not work without glibc's libc.a: {reason}");
        println!("cargo::rustc-env=FLINT_STATIC_FAILURE={reason}");
        fs::write(out.join("static-stub"), []).expect("OUT_DIR should be writable");
    }
}

/// Options that keep this machine's folders out of the messages of panics, and so out of every program.
/// The last that fits a path counts.
fn remappings(out: &Path, abi: &Path) -> Vec<String> {
    let folder = |name| env::var_os(name).map(PathBuf::from);
    let cargo = folder("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = cargo.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let registries =
        registries.into_iter().flatten().flatten().map(|it| (Some(it.path()), "crates"));
    let own = [
        (folder("CARGO_MANIFEST_DIR"), "runtime"),
        (Some(abi.into()), "abi"),
        (Some(out.into()), "stub"),
    ];
    let folders = [(folder("RUSTUP_HOME"), "rustup")].into_iter().chain(registries).chain(own);
    let option = |(from, to): (Option<PathBuf>, &str)| {
        Some(format!("--remap-path-prefix={}={to}", from?.display()))
    };
    folders.filter_map(option).collect()
}

/// Fails with the linker's first complaint.
fn link_static_stub(out: &Path, placement: &[String]) -> Result<(), String> {
    fs::write(out.join("symbols.s"), symbol_table()).expect("OUT_DIR should be writable");
    let mut linker = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.args(["-static", "-no-pie", "-Wl,--build-id=none,--gc-sections,--strip-debug"]);
    linker.args(placement).args([out.join("stub.o"), out.join("symbols.s")]);
    linker.args(["static/start.s", "-lm", "-o"]).arg(out.join("static-stub")).env("LC_ALL", "C");
    let output = linker.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    let error = messages.lines().find(|line| !line.contains("warning:") && !line.ends_with(':'));
    Err(error.unwrap_or("the linker failed").into())
}

/// Assembly text that draws each symbol into the link, and records its address.
///
/// ELF's own table would not do: for `sin`, `strlen` and others it has the code that chooses a version
/// for the processor. A 32-bit reference makes the linker give an address that can be called.
fn symbol_table() -> String {
    let lines = include_str!("static/symbols.txt").lines().filter(|line| !line.starts_with('#'));
    let entries: String = (lines.flat_map(str::split_whitespace))
        .map(|name| format!(".long {name}\n.asciz \"{name}\"\n"))
        .collect();
    format!(
        ".section .note.GNU-stack, \"\", @progbits\n\
         .section {SYMBOL_SECTION}, \"aR\", @progbits\n{entries}"
    )
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("cargo should set {name}: {error}"))
}

fn stub_manifest(root: &Path, abi: &Path) -> String {
    let [root, abi] = [root, abi]
        .map(|path| path.display().to_string().replace('\\', "\\\\").replace('"', "\\\""));
    format!(
        r#"[workspace]

[package]
name = "flint-stub"
edition = "2024"

[[bin]]
name = "flint-stub"
path = "{root}"

[dependencies]
dashu-int = {{ version = "0.6", default-features = false }}
flint-abi = {{ path = "{abi}" }}
libc = {{ version = "0.2", default-features = false }}

# A profile of its own, which the user's settings for `release` do not override.
[profile.stub]
inherits = "release"
opt-level = 3
debug = false
debug-assertions = false
overflow-checks = false
panic = "abort"
lto = true
codegen-units = 1
strip = "debuginfo"
"#
    )
}
