"""The modules and data files that a role has loaded, which a study compares from run to run."""

import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

# These come with the interpreter or its installation, and so differ between the machines of a cluster.
_PLATFORM_MODULES = sys.stdlib_module_names | {"greenroom", "sitecustomize", "usercustomize"}
# What the interpreter and package installers keep for themselves.
_BOOKKEEPING_SUFFIXES = ("__pycache__", ".dist-info", ".egg-info", ".pyc")
# A file that is opened with one of these flags is being written, and not read for what it held.
_WRITING_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Keeps an answer within the length that the platform accepts. Further files go with later answers.
_MAX_FILES_PER_ANSWER = 10_000


class LoadedFiles:
    """Finds modules in ``sys.modules``, and data files through an audit hook (PEP 578)."""

    def __init__(self) -> None:
        self._is_watching = True
        self._start_folder = Path.cwd()
        self._seen_modules: set[str] = set()
        self._module_count = 0
        self._seen_files: set[Path] = set()
        self._module_files: set[Path] = set()
        self._unreported_files: list[Path] = []
        sys.addaudithook(self._audit)

    def stop(self) -> None:
        """Stops noting files. An audit hook cannot be removed."""
        self._is_watching = False

    def take_new(self) -> dict[str, str]:
        """The path of each file loaded since the last call, by name. A data file's name has a slash."""
        return self._take_modules() | self._take_data_files()

    def _audit(self, event: str, arguments: tuple[object, ...]) -> None:
        if not self._is_watching:
            return
        if event == "open":
            path, _mode, flags = arguments
            self._note(path, is_read=isinstance(flags, int) and not flags & _WRITING_FLAGS)
        elif event == "os.rename":
            self._note(arguments[1], is_read=False)

    def _note(self, name: object, *, is_read: bool) -> None:
        """Notes a file's first use. A file that the role writes before it reads it is no input."""
        if not isinstance(name, str | bytes | os.PathLike):
            return
        try:
            path = Path(os.fsdecode(name)).absolute()
            if path in self._seen_files or (is_read and not path.is_file()):
                return
        except OSError:
            # An error in the hook would be raised by the role's own call.
            return
        self._seen_files.add(path)
        if is_read:
            self._unreported_files.append(path)

    def _take_modules(self) -> dict[str, str]:
        if len(sys.modules) == self._module_count:
            return {}
        modules = sys.modules.copy()
        self._module_count = len(modules)
        paths = {}
        for name in modules.keys() - self._seen_modules:
            path = _file_of(modules[name])
            if path is None:
                continue
            self._module_files.add(path)
            if _is_roles_module(name):
                paths[name] = str(path)
        self._seen_modules.update(modules)
        return paths

    def _take_data_files(self) -> dict[str, str]:
        taken = self._unreported_files[:_MAX_FILES_PER_ANSWER]
        del self._unreported_files[: len(taken)]
        paths = {}
        for path in taken:
            if path not in self._module_files and _is_roles_data(path):
                paths[self._name_of(path)] = str(path)
        return paths

    def _name_of(self, path: Path) -> str:
        """A file beneath the role's folder has the same name on every machine."""
        if path.is_relative_to(self._start_folder):
            return f"./{path.relative_to(self._start_folder).as_posix()}"
        return path.as_posix()


def _is_roles_module(name: str) -> bool:
    package = name.partition(".")[0]
    # Installers give the hooks that they load into every interpreter names such as `_virtualenv`.
    is_hook = package.startswith("_") and package != "__main__"
    return package not in _PLATFORM_MODULES and not is_hook


def _is_roles_data(path: Path) -> bool:
    if not str(path).isprintable() or any(part.endswith(_BOOKKEEPING_SUFFIXES) for part in path.parts):
        return False
    # Installed packages may be kept inside the standard library's folder.
    return "site-packages" in path.parts or not path.is_relative_to(sysconfig.get_path("stdlib"))


def _file_of(module: object) -> Path | None:
    if not issubclass(type(module), ModuleType):
        return None
    # Asking a lazy module for an attribute in the usual way would load it.
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return Path(file).absolute() if isinstance(file, str) and file.isprintable() else None
