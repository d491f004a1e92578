//! What the user can set in the editor. Each setting is named after an option of the command line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flint_frontend::{Options, PathDefinition, check_annotation};
use serde::Deserialize;
use serde_json::Value;

use crate::editor::canonical;

#[derive(Default)]
pub(crate) struct Settings {
    pub options: Options,
    /// The only ML Basis and CM files to consider, unless there are none.
    pub projects: Vec<PathBuf>,
    /// The function that the optimiser's programs call last.
    pub main: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    projects: Vec<PathBuf>,
    as_mlton: bool,
    path_maps: Vec<PathBuf>,
    path_variables: BTreeMap<String, String>,
    sml_lib: Vec<PathBuf>,
    default_types: Vec<String>,
    default_annotations: Vec<String>,
    main: Option<String>,
}

impl Settings {
    /// Adds what is written in `value` to `options`. Its paths start from `folder`.
    pub(crate) fn read(value: &Value, mut options: Options, folder: &Path) -> Result<Self, String> {
        let written = Option::<Written>::deserialize(value).map_err(|error| error.to_string())?;
        let written = written.unwrap_or_default();
        let resolve = |path: &PathBuf| canonical(&folder.join(path));
        if written.as_mlton {
            options.follow_mlton();
        }
        for name in &written.default_types {
            options.default_types.set(name).map_err(|error| error.to_string())?;
        }
        written.default_annotations.iter().try_for_each(|text| check_annotation(text))?;
        options.default_annotations.extend(written.default_annotations);

        let maps = written.path_maps.iter().map(resolve).map(PathDefinition::Map);
        let variable = |(name, value): (_, String)| PathDefinition::Variable(name, value.into());
        let variables = written.path_variables.into_iter().map(variable);
        options.path_definitions.extend(maps.chain(variables));
        options.library_path.splice(..0, written.sml_lib.iter().map(resolve));

        let projects: Vec<_> = written.projects.iter().map(resolve).collect();
        match projects.iter().find(|path| !path.is_file()) {
            Some(path) => Err(format!("there is no project `{}`", path.display())),
            None => Ok(Self { options, projects, main: written.main }),
        }
    }
}
