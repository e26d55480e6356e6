"""The modules that a role has loaded, which a study compares from run to run."""

import sys
from pathlib import Path
from types import ModuleType

# These come with the interpreter or its installation, and so differ between the machines of a cluster.
_PLATFORM = sys.stdlib_module_names | {"greenroom", "sitecustomize", "usercustomize"}


class ModuleWatch:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._count = 0

    def new_modules(self) -> dict[str, str]:
        """The file of each module that has been loaded since the last call, by the module's name."""
        if len(sys.modules) == self._count:
            return {}
        modules = sys.modules.copy()
        self._count = len(modules)
        files = {}
        for name in modules.keys() - self._seen:
            if _is_roles(name) and (file := _file_of(modules[name])):
                files[name] = file
        self._seen.update(modules)
        return files


def _is_roles(name: str) -> bool:
    package = name.partition(".")[0]
    # Installers give the hooks that they load into every interpreter names such as `_virtualenv`.
    is_hook = package.startswith("_") and package != "__main__"
    return package not in _PLATFORM and not is_hook


def _file_of(module: object) -> str | None:
    if not issubclass(type(module), ModuleType):
        return None
    # Asking a lazy module for an attribute in the usual way would load it.
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return str(Path(file).absolute()) if isinstance(file, str) and file.isprintable() else None
