"""A role's ``params``, which notes the keys that are read so that a misspelt one cannot pass unseen."""

from collections.abc import Callable
from typing import Any

# The methods of a dict that are given one key, and those that hand out all.
_BY_KEY = ("__getitem__", "__contains__", "get", "pop", "setdefault")
_OF_ALL = ("__iter__", "__or__", "__ror__", "copy", "items", "keys", "popitem", "values")


class Params(dict[str, Any]):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.unread = set(dict.keys(self))

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        """A copy is a plain dict, and any of its keys may be read."""
        return dict, (dict(self.items()),)


def _noting(name: str) -> Callable[..., Any]:
    method = getattr(dict, name)

    def noting(self: Params, *arguments: Any) -> Any:
        if name in _OF_ALL:
            self.unread.clear()
        else:
            self.unread.discard(arguments[0])
        return method(self, *arguments)

    return noting


for _name in _BY_KEY + _OF_ALL:
    setattr(Params, _name, _noting(_name))
