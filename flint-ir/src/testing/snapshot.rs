//! Snapshot tests of passes on either IR.

use std::fmt;

use super::laws;
use crate::{Form, Pass, Report};

/// The remarks of a pass on a program in IR text, as comments, and then the program that it makes.
///
/// ```
/// # use flint_ir::{Diagnostic, Pass, Program, Report, Span};
/// # struct MyPass;
/// # impl Pass for MyPass {
/// #     fn name(&self) -> &'static str { "mine" }
/// #     fn description(&self) -> &'static str { "Does nothing" }
/// #     fn run(&self, _: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
/// #         report.remark(Span::NONE, || "nothing to do".into());
/// #         Ok(())
/// #     }
/// # }
/// insta::assert_snapshot!(flint_ir::testing::snapshot(&MyPass, "return 1"), @r"
///     ; nothing to do
///     return 1
/// ");
/// ```
///
/// # Panics
///
/// As a [`Snapshot`] does.
#[track_caller]
pub fn snapshot<P: Form>(pass: &dyn Pass<P>, source: &str) -> String {
    Snapshot::parse(source).run(pass).to_string()
}

/// A program on its way through some passes. It displays as a [`snapshot`].
///
/// The program must run to an end on the interpreter, and each pass must keep it
/// [well formed and behaving the same](laws::is_sound), or the method panics. Only code that runs is
/// compared, so the program should call what it defines.
pub struct Snapshot<P> {
    program: P,
    remarks: Report,
}

impl<P: Form> Snapshot<P> {
    /// Starts from IR text.
    #[track_caller]
    pub fn parse(source: &str) -> Self {
        match P::from_text(source) {
            Ok(program) => Self::new(program),
            Err(error) => panic!("the input is refused:\n{error}"),
        }
    }

    /// Starts from a program.
    #[track_caller]
    pub fn new(program: P) -> Self {
        let outcome = laws::outcome(&program);
        assert!(outcome.ending.is_complete(), "the input does not run to an end: {outcome:?}");
        Self { program, remarks: Report::with_remarks() }
    }

    /// Runs a pass, and shows its remarks.
    #[must_use]
    #[track_caller]
    pub fn run(mut self, pass: &dyn Pass<P>) -> Self {
        let report = self.apply(pass);
        self.remarks.join(report);
        self
    }

    /// Runs passes that only prepare the program or tidy it up, and leaves their remarks out.
    #[must_use]
    #[track_caller]
    pub fn run_quietly(mut self, passes: &[&dyn Pass<P>]) -> Self {
        for &pass in passes {
            self.apply(pass);
        }
        self
    }

    /// The program as it is by now.
    pub fn program(&self) -> &P {
        &self.program
    }

    #[track_caller]
    fn apply(&mut self, pass: &dyn Pass<P>) -> Report {
        let (expected, mut report) = (laws::behaviour(&self.program), Report::with_remarks());
        if let Err(violation) = laws::keeps(&mut self.program, pass, expected.as_ref(), &mut report)
        {
            panic!("{violation}\n\n{}", self.program);
        }
        report
    }
}

impl<P: Form> fmt::Display for Snapshot<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut remarks = self.remarks.remarks().into_iter();
        remarks.try_for_each(|remark| writeln!(formatter, "; {}", remark.message))?;
        self.program.fmt(formatter)
    }
}
