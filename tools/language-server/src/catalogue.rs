//! The programs that the ML Basis and CM files on the disk describe.
//!
//! A description that another includes is no program of its own: a file is best checked in the
//! whole that uses it, where all its references can be seen.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flint_frontend::service::Session;
use flint_frontend::{Options, PathDefinition};
use flint_source::FileKind;

use crate::editor::canonical;

/// The most directory entries to look at under one folder, which may be the user's home.
const SEARCH_LIMIT: usize = 20_000;

#[derive(Default)]
pub(crate) struct Catalogue {
    descriptions: BTreeSet<PathBuf>,
    /// The SML files that lie around them. A new one may be what a broken description lacks.
    sources: BTreeSet<PathBuf>,
    /// The descriptions and path maps that the programs were listed from, with the texts they had.
    consulted: RefCell<BTreeMap<PathBuf, Option<Vec<u8>>>>,
    tiers: [OnceCell<Vec<Rc<Program>>>; 3],
}

/// The kinds of program, in order of preference. Each is listed only when it is asked for, since
/// the later ones need all their sources parsed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tier {
    Basis,
    CompilationManager,
    /// Those whose descriptions have errors, with the files that can be found all the same.
    Broken,
}

pub(crate) struct Program {
    pub root: PathBuf,
    pub files: HashSet<PathBuf>,
    /// If it is broken, what its descriptions seem to name: whole paths, or the ends of paths.
    guesses: Vec<PathBuf>,
}

impl Program {
    /// The program at `root`, as its `session` has it.
    pub(crate) fn of(root: &Path, session: &mut Session) -> Self {
        let mut files: HashSet<_> = session.files().into_iter().collect();
        files.insert(root.into());
        let (is_broken, mut guesses) = (session.is_partial(), Vec::new());
        for path in files.iter().filter(|path| is_broken && is_description(path)) {
            let text = session.text(path).map(<[u8]>::to_vec).or_else(|| fs::read(path).ok());
            guesses.extend(guess_paths(path, &text.unwrap_or_default()));
        }
        Self { root: root.into(), files, guesses }
    }

    /// Whether it might have the file at `path`, but for its errors.
    pub(crate) fn may_lack(&self, path: &Path) -> bool {
        !self.files.contains(path) && self.guesses.iter().any(|guess| path.ends_with(guess))
    }

    /// Orders the programs that include the file at `path`, the best for it first.
    pub(crate) fn rank(&self, path: &Path) -> impl Ord + use<> {
        let folder = self.root.parent().unwrap_or(&self.root);
        let is_eponymous = self.root.file_stem() == folder.file_name();
        Reverse((
            self.files.contains(path),
            path.starts_with(folder),
            is_eponymous,
            self.files.len(),
        ))
    }
}

impl Catalogue {
    /// Takes the descriptions among these files. The programs are kept unless they may have changed.
    pub(crate) fn update(&mut self, files: BTreeSet<PathBuf>) {
        let (descriptions, sources): (BTreeSet<_>, BTreeSet<_>) =
            files.into_iter().partition(|path| is_description(path));
        let has_broken = self.tiers[Tier::Broken as usize].get().is_some_and(|it| !it.is_empty());
        let is_current = descriptions == self.descriptions
            && (sources == self.sources || !has_broken)
            && self.consulted.get_mut().iter().all(|(path, text)| fs::read(path).ok() == *text);
        if !is_current {
            *self = Self { descriptions, ..Self::default() };
        }
        self.sources = sources;
    }

    pub(crate) fn programs(&self, tier: Tier, options: &Options) -> &[Rc<Program>] {
        self.tiers[tier as usize].get_or_init(|| {
            for definition in &options.path_definitions {
                if let PathDefinition::Map(path) = definition {
                    self.consult(path);
                }
            }
            let mut roots: Vec<_> = self.descriptions.iter().collect();
            roots.iter().for_each(|root| self.consult(root));
            // Outer ones tend to include the others, which then need no listing.
            roots.sort_by_key(|root| root.components().count());
            let mut programs = Vec::<Rc<Program>>::new();
            for root in roots {
                if !programs.iter().any(|it| it.files.contains(root))
                    && let Some(program) = self.list(root, tier, options)
                {
                    let included = program.files.iter().filter(|path| is_description(path));
                    included.for_each(|path| self.consult(path));
                    programs.retain(|it| !program.files.contains(&it.root));
                    programs.push(program.into());
                }
            }
            programs
        })
    }

    fn consult(&self, path: &Path) {
        self.consulted.borrow_mut().entry(path.into()).or_insert_with(|| fs::read(path).ok());
    }

    /// The program of the description at `root`, if it is of this tier.
    fn list(&self, root: &PathBuf, tier: Tier, options: &Options) -> Option<Program> {
        if tier == Tier::Broken {
            let sound = [Tier::Basis, Tier::CompilationManager].into_iter();
            let mut sound = sound.flat_map(|tier| self.programs(tier, options));
            let session = || Session::new(vec![root.clone()], options.clone());
            let is_broken = !sound.any(|program| program.files.contains(root));
            return is_broken.then(|| Program::of(root, &mut session()));
        } else if tier != Tier::of(root) {
            return None;
        }
        let files = flint_frontend::source_files(std::slice::from_ref(root), options).ok()?;
        let files = files.iter().map(|path| canonical(path)).collect();
        Some(Program { root: root.clone(), files, guesses: Vec::new() })
    }
}

impl Tier {
    pub(crate) const ALL: [Self; 3] = [Self::Basis, Self::CompilationManager, Self::Broken];

    /// That of the program at `root`, if it is not broken.
    pub(crate) fn of(root: &Path) -> Self {
        match FileKind::of(root) {
            Some(FileKind::CompilationManager) => Self::CompilationManager,
            _ => Self::Basis,
        }
    }
}

pub(crate) fn is_description(path: &Path) -> bool {
    matches!(FileKind::of(path), Some(FileKind::Basis | FileKind::CompilationManager))
}

pub(crate) fn is_source(path: &Path) -> bool {
    matches!(FileKind::of(path), Some(FileKind::Sml | FileKind::Lexer | FileKind::Grammar))
}

/// The words that look like files in the `text` of a description, which need not parse. Of a path
/// with a variable or an anchor, only what follows that is known.
pub(crate) fn guess_paths(description: &Path, text: &[u8]) -> Vec<PathBuf> {
    let words = text.split(|byte| byte.is_ascii_whitespace() || b"\";".contains(byte));
    let paths = words.map(|word| Path::new(OsStr::from_bytes(word)));
    let is_variable = |part: &OsStr| part.as_bytes().contains(&b'$');
    let guess = |path: &Path| {
        if !path.iter().any(is_variable) {
            return Some(canonical(&description.parent()?.join(path)));
        }
        let end: Vec<_> =
            path.iter().rev().take_while(|&it| !is_variable(it) && it != "..").collect();
        (!end.is_empty()).then(|| end.into_iter().rev().collect::<PathBuf>())
    };
    paths.filter(|path| is_description(path) || is_source(path)).filter_map(guess).collect()
}

/// The descriptions and sources anywhere under `folders`, apart from hidden ones, and in the folders
/// above `files`.
pub(crate) fn search<'a>(
    folders: impl Iterator<Item = &'a Path>,
    files: impl Iterator<Item = &'a Path>,
) -> BTreeSet<PathBuf> {
    let above: BTreeSet<_> = files.flat_map(|file| file.ancestors().skip(1)).collect();
    let mut found: Vec<_> = above.into_iter().flat_map(entries).map(|it| it.path()).collect();
    for folder in folders {
        let (mut queue, limit) = (VecDeque::from([folder.to_owned()]), found.len() + SEARCH_LIMIT);
        while let Some(folder) = queue.pop_front().filter(|_| found.len() < limit) {
            for entry in entries(&folder) {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    queue.push_back(entry.path());
                }
                found.push(entry.path());
            }
        }
    }
    let descriptions = found.iter().filter(|path| is_description(path) && path.is_file());
    let sources = found.iter().filter(|path| is_source(path)).cloned();
    descriptions.map(|path| canonical(path)).chain(sources).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}
