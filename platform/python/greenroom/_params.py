"""A role's ``params``, which notes the keys that are read so that a misspelt one cannot pass unseen."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

# The methods of a dict that are given one key, and those that hand out all.
_BY_KEY = ("__getitem__", "__contains__", "get", "pop", "setdefault")
_OF_ALL = ("__iter__", "__or__", "__ror__", "copy", "items", "keys", "popitem", "values")

# The types of the values that a society may give, by the type of a key's default. A bool is also an int.
_KINDS: list[tuple[type | tuple[type, ...], tuple[type, ...], str]] = [
    (bool, (bool,), "true or false"),
    (int, (int,), "a whole number"),
    (float, (int, float), "a number"),
    (str, (str,), "text"),
    ((list, tuple), (list,), "a list"),
    (dict, (dict,), "a table"),
]


def with_defaults(
    given: Mapping[str, Any], defaults: Mapping[str, Any], path: str = "params"
) -> dict[str, Any]:
    """The given values over their defaults. A dict with entries among the defaults declares keys too."""
    values = {**copy.deepcopy(dict(defaults)), **given}
    for key in given.keys() & defaults.keys():
        value, default = given[key], defaults[key]
        for kind, allowed, words in _KINDS:
            if isinstance(default, kind):
                if type(value) not in allowed:
                    raise TypeError(f"`{path}.{key}` is {value!r}, and must be {words} as its default is")
                break
        if isinstance(default, dict) and default:
            for inner in value.keys() - default.keys():
                raise ValueError(f"`{path}.{key}` has no key `{inner}`; choose from: {', '.join(default)}")
            values[key] = with_defaults(value, default, f"{path}.{key}")
    return values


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
