//! Telling code from data, and the user's programs from the system's, so that a study knows which files of a process
//! role must not change between its runs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const SHELL_SCRIPTS: [&str; 6] = ["sh", "bash", "zsh", "ksh", "bat", "ps1"];
const OTHER_SCRIPTS: [&str; 21] = [
    "py", "pyw", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "pm", "lua", "r", "jl", "php", "tcl", "awk",
    "scm", "lisp", "clj", "exs", "m",
];
const COMPILED: [&str; 10] = ["so", "dylib", "dll", "exe", "pyd", "pyz", "node", "wasm", "class", "jar"];
/// What a compiler reads. A program that was built from these does not change until it is built again.
const COMPILER_SOURCES: [&str; 12] =
    ["c", "h", "cc", "cpp", "hpp", "rs", "go", "java", "kt", "cs", "hs", "zig"];
/// How a script with an interpreter line starts, and how the programs of Linux and macOS do.
const MAGIC_NUMBERS: [&[u8]; 4] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];
const INTERPRETERS: [&str; 22] = [
    "python",
    "pypy",
    "node",
    "deno",
    "bun",
    "ruby",
    "perl",
    "lua",
    "luajit",
    "Rscript",
    "julia",
    "php",
    "java",
    "env",
    "uv",
    "conda",
    "greenroom",
    "awk",
    "timeout",
    "nice",
    "stdbuf",
    "taskset",
];
/// Programs that build and start whatever project is in the current folder.
const BUILD_TOOLS: [&str; 7] = ["cargo", "go", "npm", "dotnet", "make", "mvn", "gradle"];
const SYSTEM_FOLDERS: [&str; 12] = [
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/etc",
    "/dev",
    "/proc",
    "/sys",
];
/// What build tools and package managers make.
const GENERATED_FOLDERS: [&str; 4] = ["__pycache__", "node_modules", "target", "obj"];

fn has_extension_in(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| greenroom_config::files::has_extension(path, extension))
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn is_code(file: &Path) -> bool {
    let known = [&SHELL_SCRIPTS[..], &OTHER_SCRIPTS, &COMPILED, &COMPILER_SOURCES];
    if known.iter().any(|extensions| has_extension_in(file, extensions)) {
        return true;
    }
    let mut start = [0; 4];
    let is_readable = File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_readable && MAGIC_NUMBERS.iter().any(|magic| start.starts_with(magic))
}

pub(super) fn is_compiler_source(file: &Path) -> bool {
    has_extension_in(file, &COMPILER_SOURCES)
}

/// Whether a file's language lets it use the other files of its folder without naming them.
pub(super) fn sees_its_folder(file: &Path) -> bool {
    has_extension_in(file, &["class", "java", "kt", "go", "cs"])
}

pub(super) fn is_shell_script(file: &Path, text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(interpreter) => interpreter.split(['/', ' ']).any(|word| SHELLS.contains(&word)),
        None => file.extension().is_none() || has_extension_in(file, &SHELL_SCRIPTS),
    }
}

/// A program's name without its folder and version: `python` for `/opt/bin/python3.12`.
fn plain_name(program: &Path) -> &str {
    let name = program.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(".exe").trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
}

pub(super) fn is_build_tool(program: &Path) -> bool {
    BUILD_TOOLS.contains(&plain_name(program))
}

/// Whether a program runs other code. Each machine has its own build of such a program.
pub(super) fn is_interpreter(program: &Path) -> bool {
    let name = plain_name(program);
    SHELLS.contains(&name) || INTERPRETERS.contains(&name) || BUILD_TOOLS.contains(&name)
}

pub(super) fn belongs_to_system(path: &Path) -> bool {
    path == Path::new("/") || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Whether a folder holds installed Python packages, of which a role itself says which it loads.
pub(super) fn is_package_store(folder: &Path) -> bool {
    folder.ends_with("site-packages") || folder.ends_with("dist-packages")
}

/// Whether a file or folder inside a package is no part of its source.
pub(super) fn is_outside_source(path: &Path) -> bool {
    let is_virtual_environment = path.join("pyvenv.cfg").exists();
    is_hidden(path) || is_virtual_environment || GENERATED_FOLDERS.iter().any(|name| path.ends_with(name))
}

/// Whether a folder holds the results of a study or a run.
pub(super) fn is_results_folder(folder: &Path) -> bool {
    ["study.sqlite", "run.json"].iter().any(|name| folder.join(name).exists())
}

pub(super) fn is_code_file(path: &Path) -> bool {
    path.is_file() && is_code(path)
}

/// Whether a computed module name may be this file's. A script that starts studies is no role's module.
pub(super) fn may_be_loaded(path: &Path) -> bool {
    is_code_file(path) && !std::fs::read_to_string(path).is_ok_and(|text| text.contains("greenroom.study("))
}
