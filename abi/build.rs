//! Tells the runtime's build script where this crate is, so that it can build the stub against it.

fn main() {
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("cargo should set CARGO_MANIFEST_DIR");
    println!("cargo::metadata=root={root}");
    // The path is absolute so that this runs again when the tree has moved.
    println!("cargo::rerun-if-changed={root}/src");
}
