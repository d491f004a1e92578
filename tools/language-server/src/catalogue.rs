//! The programs that the ML Basis and CM files on the disk describe.
//!
//! A description that another includes is no program of its own: a file is best checked in the
//! whole that uses it, where all its references can be seen.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flint_frontend::Options;
use flint_frontend::service::Session;
use flint_source::FileKind;

use crate::editor::canonical;

/// The most directory entries to look at under one folder, which may be the user's home.
const SEARCH_LIMIT: usize = 20_000;

#[derive(Default)]
pub(crate) struct Catalogue {
    /// Each description with its text, which shows when the programs are out of date.
    descriptions: BTreeMap<PathBuf, Vec<u8>>,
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
}

impl Program {
    /// Orders the programs that include the file at `path`, the best for it first.
    pub(crate) fn rank(&self, path: &Path) -> impl Ord + use<> {
        let folder = self.root.parent().unwrap_or(&self.root);
        let is_eponymous = self.root.file_stem() == folder.file_name();
        Reverse((path.starts_with(folder), is_eponymous, self.files.len()))
    }
}

impl Catalogue {
    /// Makes these the descriptions. The programs are kept if none has changed.
    pub(crate) fn update(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let read = |path: PathBuf| fs::read(&path).ok().map(|text| (path, text));
        let descriptions = paths.into_iter().filter_map(read).collect();
        if descriptions != self.descriptions {
            *self = Self { descriptions, ..Self::default() };
        }
    }

    pub(crate) fn programs(&self, tier: Tier, options: &Options) -> &[Rc<Program>] {
        self.tiers[tier as usize].get_or_init(|| {
            let mut roots: Vec<_> = self.descriptions.keys().collect();
            // Outer ones tend to include the others, which then need no listing.
            roots.sort_by_key(|root| root.components().count());
            let mut programs = Vec::<Rc<Program>>::new();
            for root in roots {
                if !programs.iter().any(|it| it.files.contains(root))
                    && let Some(files) = self.list(root, tier, options)
                {
                    programs.retain(|it| !files.contains(&it.root));
                    programs.push(Program { root: root.clone(), files }.into());
                }
            }
            programs
        })
    }

    /// The files of the description at `root`, if it is of this tier.
    fn list(&self, root: &PathBuf, tier: Tier, options: &Options) -> Option<HashSet<PathBuf>> {
        if tier == Tier::Broken {
            let sound = [Tier::Basis, Tier::CompilationManager].into_iter();
            let mut sound = sound.flat_map(|tier| self.programs(tier, options));
            let session = || Session::new(vec![root.clone()], options.clone());
            let is_broken = !sound.any(|program| program.files.contains(root));
            return is_broken.then(|| session().files().into_iter().collect());
        } else if tier != Tier::of(root) {
            return None;
        }
        let files = flint_frontend::source_files(std::slice::from_ref(root), options).ok()?;
        Some(files.iter().map(|path| canonical(path)).collect())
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

/// The descriptions anywhere under `folders`, apart from hidden ones, and in the folders above `files`.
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
    descriptions.map(|path| canonical(path)).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}
