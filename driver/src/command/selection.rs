//! Turns the options that name passes into a pipeline.

use flint_ir::Pass;
use flint_source::FileKind;

use super::arguments::{Action, DumpFormat, PassSetting, Settings};
use super::reduce::Reduce;
use super::{CONVERT, Customisation, PARSE};
use crate::{Level, Passes, Pipeline, UnknownPass};

/// What can be named like a pass, but is in no list.
const STEPS: [&str; 4] = [PARSE, "lower", CONVERT, "asm"];

/// The pipeline that the options describe, once every pass that they name is known to exist.
pub(super) fn pipeline(
    action: &Action,
    settings: &Settings,
    ir: Option<FileKind>,
    customisations: &[Customisation],
) -> Result<Pipeline, Mistake> {
    let mut pipeline = Pipeline::standard(settings.level(), settings.specialize.into());
    customisations.iter().try_for_each(|change| change(&mut pipeline))?;
    check_options(&pipeline, settings)?;
    configure(&mut pipeline.lambda, settings)?;
    configure(&mut pipeline.cps, settings)?;
    if let Action::Optimise { passes: Some(passes), .. }
    | Action::Reduce(Reduce { passes: Some(passes), .. }) = action
    {
        pipeline = chosen(pipeline, passes, ir)?;
    }
    disable(&mut pipeline, settings)?;
    if let Action::Interpret { after: Some(last), .. } = action {
        if ir == Some(FileKind::Cps) {
            pipeline.lambda = Passes::default();
        }
        pipeline.stop_after(last)?;
    }
    Ok(pipeline)
}

fn check_options(every: &Pipeline, settings: &Settings) -> Result<(), Mistake> {
    let mut names = vec![PARSE, "lower"];
    names.extend(every.lambda.distinct().map(Pass::name));
    names.push(CONVERT);
    names.extend(every.cps.distinct().map(Pass::name));
    names.push("asm");
    let mut mentioned = settings.named_passes();
    if let Some(name) = mentioned.find(|name| !names.contains(name)) {
        return Err(UnknownPass::new(name, names).into());
    }

    flint_runtime::check_options(&settings.runtime.join(" ")).map_err(Mistake)?;
    if let Some(folder) = settings.sml_lib.iter().find(|folder| !folder.is_dir()) {
        return Err(Mistake(format!("`--sml-lib {}` names no directory", folder.display())));
    }

    let is_partial = settings.dump_diff || settings.dump_function.is_some();
    if is_partial && settings.dump_format == Some(DumpFormat::Json) {
        let message = "JSON dumps are whole, so `--dump-diff` and `--dump-function` do not apply";
        return Err(Mistake(message.into()));
    }
    Ok(())
}

/// Obeys `--enable-pass` and `--pass-option`, for the passes of one list.
fn configure<P: 'static>(passes: &mut Passes<P>, settings: &Settings) -> Result<(), Mistake> {
    for name in &settings.enable_pass {
        if passes.knows(name) {
            passes.turn_on(name)?;
        }
    }
    for PassSetting { pass, option, value } in &settings.pass_option {
        if passes.knows(pass) {
            passes.set_option(pass, option, value)?;
        } else if STEPS.contains(&pass.as_str()) {
            return Err(Mistake(format!("the step `{pass}` has no options")));
        }
    }
    Ok(())
}

fn disable(pipeline: &mut Pipeline, settings: &Settings) -> Result<(), Mistake> {
    let required = Pipeline::standard(Level::O0, settings.specialize.into());
    for name in &settings.disable_pass {
        let is_step = STEPS.contains(&name.as_str());
        if is_step || required.lambda.contains(name) || required.cps.contains(name) {
            return Err(Mistake(format!("the pass `{name}` is required")));
        }
        pipeline.lambda.retain(|pass| pass.name() != name);
        pipeline.cps.retain(|pass| pass.name() != name);
    }
    Ok(())
}

/// The pipeline of `opt --passes`: lambda passes, then perhaps `convert` and CPS passes. A
/// `.cps` file has been converted already.
fn chosen(
    mut pipeline: Pipeline,
    names: &[String],
    ir: Option<FileKind>,
) -> Result<Pipeline, Mistake> {
    let is_implied = ir == Some(FileKind::Cps) && names.first().is_none_or(|name| name != CONVERT);
    let names = is_implied.then_some(CONVERT).into_iter().chain(names.iter().map(String::as_str));
    let mut names = names.filter(|name| !name.is_empty());
    let lambda: Vec<_> = names.by_ref().take_while(|&name| name != CONVERT).collect();
    let is_early = |name: &&&str| pipeline.cps.knows(name) && !pipeline.lambda.knows(name);
    if let Some(name) = lambda.iter().find(is_early) {
        return Err(Mistake(format!("`{name}` is a pass on CPS, so `{CONVERT}` must come first")));
    }
    pipeline.lambda.reorder(lambda)?;
    pipeline.cps.reorder(names)?;
    Ok(pipeline)
}

/// A command line that parses but cannot be obeyed.
pub(super) struct Mistake(pub String);

impl From<UnknownPass> for Mistake {
    fn from(error: UnknownPass) -> Self {
        Self(error.to_string())
    }
}
