//! Finds the libraries that a link names, as far as that can be done without the linker.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use flint_source::FileKind;
use object::read::elf::ElfFile64;
use object::{Architecture, LittleEndian, Object, ObjectKind, ReadCache, elf};

use super::Linkage;
use crate::Error;

/// The parts of the C library, which every program has.
const BUILT_IN: [&str; 6] = ["c", "m", "dl", "pthread", "rt", "util"];

/// The linker searches this before the system's directories, but not every dynamic linker does.
const LOCAL_DIRECTORY: &str = "/usr/local/lib";

/// Where both the linker and the dynamic linker look unasked.
const SYSTEM_DIRECTORIES: [&str; 6] = [
    "/usr/lib/x86_64-linux-gnu",
    "/lib/x86_64-linux-gnu",
    "/usr/lib64",
    "/lib64",
    "/usr/lib",
    "/lib",
];

/// What the dynamic linker takes for a separator or a variable in a run path. It has no escapes.
const SPECIAL: [&str; 5] = [":", "${", "$ORIGIN", "$LIB", "$PLATFORM"];

#[derive(Default)]
pub(super) struct Libraries {
    /// Whether only archives will do.
    pub is_static: bool,
    /// What to tell the linker, after the object files.
    pub words: Vec<OsString>,
    /// The files that were found.
    pub paths: Vec<PathBuf>,
    /// What the dynamic linker calls those that are shared libraries.
    pub names: Vec<OsString>,
    /// The directories in which it would not look for them unasked.
    pub run_path: Vec<PathBuf>,
    /// A directory that belongs there, and the part of its name that keeps it out.
    unlistable: Option<(PathBuf, &'static str)>,
    /// The first word that only the linker can obey.
    difficulty: Option<OsString>,
}

/// A word of a link command, as far as it matters here.
enum Request<'a> {
    Directory(&'a OsStr),
    Library(&'a OsStr),
    File(&'a Path),
    Static,
    Other(OsString),
}

impl Libraries {
    pub(super) fn find(linkage: &Linkage) -> Self {
        let shared = linkage.files.iter().filter(|file| is_shared(file));
        let requests: Vec<_> = (shared.map(|file| Request::File(file)))
            .chain(linkage.directories.iter().map(|it| Request::Directory(it.as_os_str())))
            .chain(linkage.libraries.iter().map(|name| Request::Library(name.as_ref())))
            .chain(requests(&linkage.linker_options))
            .collect();
        // A directory counts for every library, wherever it stands.
        let named = requests.iter().filter_map(|request| match request {
            Request::Directory(directory) => Some(PathBuf::from(directory)),
            _ => None,
        });
        let variable = env::var_os("LIBRARY_PATH");
        let directories: Vec<_> = (named.chain(variable.iter().flat_map(env::split_paths)))
            .chain([LOCAL_DIRECTORY].into_iter().chain(SYSTEM_DIRECTORIES).map(PathBuf::from))
            .collect();

        let is_static =
            linkage.is_static || requests.iter().any(|it| matches!(it, Request::Static));
        let mut libraries = Self { is_static, ..Self::default() };
        for request in requests {
            let word = match request {
                Request::Directory(directory) => joined("-L", directory),
                Request::Library(name) => libraries.search(name, &directories),
                Request::File(path) => {
                    // Without a name of its own, a library is known by the path that it was given.
                    let path = path::absolute(path).unwrap_or_else(|_| path.into());
                    libraries.add(&path, path.as_os_str(), path.as_os_str());
                    path.into()
                }
                Request::Static => continue,
                Request::Other(word) => {
                    libraries.difficulty.get_or_insert_with(|| word.clone());
                    word
                }
            };
            libraries.words.push(word);
        }
        libraries
    }

    /// The file or the option that makes the linker necessary, if any does.
    pub(super) fn need_for_linker<'a>(&'a self, linkage: &'a Linkage) -> Option<&'a OsStr> {
        let file = linkage.files.iter().find(|file| !is_shared(file));
        file.map(|file| file.as_os_str()).or(self.difficulty.as_deref())
    }

    /// Fails if the executable would not find a library, unless the user has a run path for it.
    pub(super) fn check_run_path(&self) -> Result<(), Error> {
        let is_run_path = |word: &OsString| {
            let word = word.to_string_lossy();
            matches!(word.split('=').next(), Some("-rpath" | "--rpath" | "-R"))
        };
        match &self.unlistable {
            Some((directory, part)) if !self.words.iter().any(is_run_path) => {
                Err(Error::message(format!(
                    "an executable cannot look for libraries in `{}`, since that name has `{part}` \
                     in it; rename it, or say where they will be with `-Wl,-rpath,DIR`",
                    directory.display()
                )))
            }
            _ => Ok(()),
        }
    }

    /// Looks for what `-l` names, and gives the word with which the linker finds the same.
    fn search(&mut self, name: &OsStr, directories: &[PathBuf]) -> OsString {
        let word = joined("-l", name);
        if BUILT_IN.iter().any(|known| name == *known) {
            return word;
        }
        let candidates = match name.as_bytes().strip_prefix(b":") {
            Some(file) => vec![OsStr::from_bytes(file).into()],
            None if self.is_static => vec![joined(joined("lib", name), ".a")],
            None => [".so", ".a"].map(|end| joined(joined("lib", name), end)).into(),
        };
        let mut paths =
            directories.iter().flat_map(|it| candidates.iter().map(|file| it.join(file)));
        if let Some(path) = paths.find(|path| path.is_file()) {
            self.add(&path, path.file_name().unwrap_or_default(), &word);
            word
        } else if let Some(path) =
            directories.iter().find_map(|it| newest_version(it, &candidates[0]))
        {
            let file = path.file_name().unwrap_or_default();
            self.add(&path, file, &word);
            joined("-l:", file)
        } else {
            self.difficulty.get_or_insert_with(|| word.clone());
            word
        }
    }

    fn add(&mut self, path: &Path, default_name: &OsStr, word: &OsStr) {
        self.paths.push(path.into());
        let name = shared_name(path, default_name);
        let is_searched_for = name.as_ref().is_none_or(|name| !Path::new(name).is_absolute());
        match name {
            Some(name) => self.names.push(name),
            None => _ = self.difficulty.get_or_insert_with(|| word.into()),
        }
        // A script's libraries usually lie beside it.
        let may_be_loaded = path.extension().is_none_or(|extension| extension != "a");
        if let Some(Ok(directory)) = path.parent().map(|it| path::absolute(Path::new(".").join(it)))
            && may_be_loaded
            && !SYSTEM_DIRECTORIES.iter().any(|system| directory == Path::new(system))
            && !self.run_path.contains(&directory)
        {
            match SPECIAL.into_iter().find(|part| directory.to_string_lossy().contains(part)) {
                Some(part) if is_searched_for => self.unlistable = Some((directory, part)),
                Some(_) => {}
                None => self.run_path.push(directory),
            }
        }
    }
}

/// Whether a file is a shared library, or a script that stands for one, by its name.
pub(super) fn is_shared(file: &Path) -> bool {
    let is_static = |end: &OsStr| end.eq_ignore_ascii_case("o") || end.eq_ignore_ascii_case("a");
    FileKind::of(file) == Some(FileKind::Binary) && !file.extension().is_some_and(is_static)
}

/// Takes `-Wl,` apart, and finds the libraries and directories among all the words.
fn requests(options: &[OsString]) -> Vec<Request<'_>> {
    let mut words = Vec::new();
    let mut options = options.iter().map(|option| option.as_bytes());
    while let Some(option) = options.next() {
        if let Some(list) = option.strip_prefix(b"-Wl,") {
            words.extend(list.split(|&byte| byte == b',').map(|word| (word, true)));
        } else if option == b"-Xlinker" && options.len() > 0 {
            words.extend(options.next().map(|word| (word, true)));
        } else {
            words.push((option, false));
        }
    }

    let (mut requests, mut words) = (Vec::new(), words.into_iter());
    while let Some((word, is_for_linker)) = words.next() {
        let mut value = |flag: &[u8]| match word.strip_prefix(flag)? {
            [] => words.next().map(|(next, _)| OsStr::from_bytes(next)),
            rest => Some(OsStr::from_bytes(rest)),
        };
        let whole = OsStr::from_bytes(word);
        if let Some(directory) = value(b"-L") {
            requests.push(Request::Directory(directory));
        } else if let Some(name) = value(b"-l") {
            requests.push(Request::Library(name));
        } else if is_for_linker {
            requests.extend([Request::Other("-Xlinker".into()), Request::Other(whole.into())]);
        } else if matches!(word, b"-static" | b"--static") {
            requests.push(Request::Static);
        } else if is_shared(whole.as_ref()) && !word.starts_with(b"-") {
            requests.push(Request::File(whole.as_ref()));
        } else {
            requests.push(Request::Other(whole.into()));
        }
    }
    requests
}

/// `libNAME.so.N` with the greatest `N`, for a library that is installed only to be run.
fn newest_version(directory: &Path, plain: &OsStr) -> Option<PathBuf> {
    let versions = fs::read_dir(directory).ok()?.flatten().filter_map(|entry| {
        let file = entry.file_name();
        let version = file.as_bytes().strip_prefix(plain.as_bytes())?.strip_prefix(b".")?;
        let numbers = str::from_utf8(version).ok()?.split('.').map(|number| number.parse().ok());
        Some((numbers.collect::<Option<Vec<u32>>>()?, entry.path()))
    });
    versions.max().map(|(_, path)| path)
}

/// The SONAME of a shared library for this machine, or `default` if it has none. Anything else
/// gives `None`.
fn shared_name(path: &Path, default: &OsStr) -> Option<OsString> {
    let contents = ReadCache::new(fs::File::open(path).ok()?);
    let file = ElfFile64::<LittleEndian, _>::parse(&contents).ok()?;
    if (file.kind(), file.architecture()) != (ObjectKind::Dynamic, Architecture::X86_64) {
        return None;
    }
    let sections = file.elf_section_table();
    let (entries, names) = sections.dynamic(LittleEndian, &contents).ok()??;
    let Some(entry) = entries.iter().find(|it| it.d_tag.get(LittleEndian) == elf::DT_SONAME) else {
        return Some(default.into());
    };
    let names = sections.strings(LittleEndian, &contents, names).ok()?;
    Some(OsStr::from_bytes(names.get(entry.d_val.get(LittleEndian) as u32).ok()?).into())
}

fn joined(start: impl Into<OsString>, end: impl AsRef<OsStr>) -> OsString {
    let mut word = start.into();
    word.push(end);
    word
}
