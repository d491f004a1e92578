//! The command line as a user meets it, and the library as the author of a pass does.

mod attributes;
mod backtraces;
mod c;
mod cm;
mod command_line;
mod coverage;
mod debuggers;
mod examples;
mod fusion;
mod generators;
mod inspection;
mod library;
mod linking;
mod lsp;
mod mlton;
mod options;
mod oracle;
mod outputs;
mod profile;
mod reading;
mod regions;
mod released;
mod rules;
mod statically;
mod stencils;
mod tasks;
mod top_level;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const HELLO: &str = r#"val () = print "hello\n""#;

/// A scratch directory in which shell commands run, with flintc on their path.
struct Project(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
            fs::write(project.path(name), text).unwrap();
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, script: &str) -> Ran {
        let tools = Path::new(env!("CARGO_BIN_EXE_flintc")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("PATH", format!("{}:/usr/bin:/bin", tools.display()));
        let output = shell.current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap_or(-1);
        Ran { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The standard output of a script that succeeds.
    #[track_caller]
    fn output(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!(ran.status, 0, "{script}\n{ran:#?}");
        ran.stdout
    }

    #[track_caller]
    fn assert_fails(&self, script: &str, status: i32, words: &str) {
        let ran = self.run(script);
        assert!(ran.status == status && ran.stderr.contains(words), "{script}\n{ran:#?}");
    }
}
