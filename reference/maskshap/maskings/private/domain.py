"""What the steward declares to be public: bounds, labels, kinds, roles and rules."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.table.column import Kind, Role

MOST_DECIMALS = 15
RULES = ("never", "ordered", "sums")


@dataclass(frozen=True)
class PublicColumn:
    """What is public of one column. What is None is learned with noise."""

    bounds: tuple[float, float] | None = None  # of a date, in days since 1970
    labels: tuple[Any, ...] | None = None
    decimals: int | None = None
    missing: bool | None = None  # whether the column may have missing values
    format: str | None = None  # of dates that are written as text, such as "%d/%m/%Y"
    kind: Kind | None = None
    role: Role | None = None


@dataclass(frozen=True)
class Domain:
    """Public facts about a table's columns, and rules that each of its rows obeys."""

    columns: Mapping[Any, PublicColumn] = field(default_factory=dict)
    never: tuple[Mapping[Any, Any], ...] = ()  # combinations of values that no row has
    ordered: tuple[tuple[Any, ...], ...] = ()  # columns whose values never fall from left to right
    sums: Mapping[Any, tuple[Any, ...]] = field(default_factory=dict)  # a total, and its parts

    @classmethod
    def of(cls, given: "Domain | Mapping[Any, Any] | None") -> "Domain":
        """A domain from `{name: declaration}`, or from `{"columns": {…}, "rules": {…}}`.

        A declaration is a tuple of bounds, a list of labels, or a dict of `PublicColumn`'s fields.

        >>> Domain.of({"age": (18, 90)}).columns["age"].bounds
        (18.0, 90.0)
        """
        if given is None or isinstance(given, Domain):
            return given or cls()
        sections = _mapping(given, "The domain")
        if not ({*sections} <= {"columns", "rules"} and _all_mappings(sections.values())):
            sections = {"columns": sections}
        rules = _with_keys(sections.get("rules", {}), RULES, "rule")
        sums = _mapping(rules.get("sums", {}), 'The rule "sums"')
        return cls(
            {name: _declared(name, entry) for name, entry in sections.get("columns", {}).items()},
            tuple(_mapping(each, 'Each of "never"') for each in _list(rules.get("never", []))),
            tuple(_list(names) for names in _list(rules.get("ordered", []))),
            {total: _list(parts) for total, parts in sums.items()},
        )

    def found_in(self, names: Iterable[Any]) -> "Domain":
        """The same domain, with its columns spelt as the table spells them."""
        known = list(names)

        def found(name: Any) -> Any:
            return checks.find(name, known, "column", ", which the domain names")

        return Domain(
            {found(name): declared for name, declared in self.columns.items()},
            tuple({found(name): value for name, value in each.items()} for each in self.never),
            tuple(tuple(map(found, each)) for each in self.ordered),
            {found(total): tuple(map(found, parts)) for total, parts in self.sums.items()},
        )

    def names_of(self, *kinds: Kind) -> tuple[Any, ...]:
        """The columns that are declared to be of one of these kinds."""
        return tuple(name for name, declared in self.columns.items() if declared.kind in kinds)

    def about(self, name: Any) -> PublicColumn:
        return self.columns.get(name, PublicColumn())


def read_domain(path: str | Path) -> Domain:
    """The domain in a JSON file, if its name ends in .json, or else in a TOML file."""
    path = Path(path)
    loads = json.loads if path.suffix.lower() == ".json" else tomllib.loads
    try:
        content = loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"The domain {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(
            f"The domain {path} cannot be read: {error}.",
            "Save it in UTF-8, as TOML, or as JSON with a name that ends in .json.",
        ) from None
    return Domain.of(_mapping(content, f"The domain {path}"))


def _declared(name: Any, entry: Any) -> PublicColumn:
    if isinstance(entry, tuple) and len(entry) == 2 and not _all_text(entry):
        entry = {"bounds": entry}
    elif isinstance(entry, list) and len(entry) == 2 and all(map(_is_number, entry)):
        raise InputError(
            f'The domain gives "{name}" as {entry}, which could be bounds or labels.',
            f"Write {{bounds = {entry}}} or {{labels = {entry}}}.",
        )
    elif not isinstance(entry, Mapping):
        entry = {"labels": entry}
    keys = [each.name for each in fields(PublicColumn)]
    declared = PublicColumn(**_with_keys(entry, keys, f'fact about "{name}"'))
    if declared.kind is not None:
        declared = replace(declared, kind=checks.find(declared.kind, Kind, "kind"))
    if declared.role is not None:
        declared = replace(declared, role=checks.find(declared.role, Role, "role"))
    if declared.missing not in (None, True, False):
        raise InputError(f'The domain gives "{name}" a wrong "missing".', "Use true or false.")
    if declared.format is not None:
        if "%" not in str(declared.format) or declared.kind not in (None, Kind.DATE):
            raise InputError(
                f'The domain gives "{name}" the format {declared.format!r}.',
                'Only a date has a format, such as "%d/%m/%Y".',
            )
        declared = replace(declared, kind=Kind.DATE)
    if declared.labels is not None:
        return _with_labels(name, declared)
    if declared.kind == Kind.WHOLE:
        declared = replace(declared, decimals=0)
    if declared.decimals is not None:
        decimals = checks.whole(
            declared.decimals, f'"{name}": decimals', least=0, most=MOST_DECIMALS
        )
        declared = replace(declared, decimals=decimals)
    return declared if declared.bounds is None else _with_bounds(name, declared)


def _with_labels(name: Any, declared: PublicColumn) -> PublicColumn:
    labels = _list(declared.labels)
    if declared.bounds is not None or declared.kind not in (None, Kind.CATEGORY):
        raise InputError(
            f'The domain gives "{name}" labels, so it is a category.',
            "Give it no bounds and no other kind.",
        )
    if not labels or not all(isinstance(label, str | Real | np.bool_) for label in labels):
        raise InputError(f'The labels of "{name}" must be a list of texts or numbers.')
    return replace(declared, labels=labels, kind=Kind.CATEGORY)


def _with_bounds(name: Any, declared: PublicColumn) -> PublicColumn:
    given = _list(declared.bounds)
    try:
        low, high = (_number_or_days(bound) for bound in given)
    except (TypeError, ValueError):
        low, high = np.nan, np.nan
    if not -checks.LARGEST <= low <= high <= checks.LARGEST or declared.kind == Kind.CATEGORY:
        raise InputError(
            f'The domain gives "{name}" the bounds {list(given)}.',
            "Bounds are two numbers, or two dates like 2024-11-05, with the lower one first.",
        )
    are_dates = not all(map(_is_number, given))
    kind = Kind.DATE if are_dates else declared.kind or Kind.NUMBER
    return replace(declared, bounds=(low, high), kind=declared.kind or kind)


def _number_or_days(bound: Any) -> float:
    if _is_number(bound):
        return float(bound)
    return float((np.datetime64(str(bound), "s") - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _all_text(values: Iterable[Any]) -> bool:
    return all(isinstance(value, str) and not value[:4].isdigit() for value in values)


def _all_mappings(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Mapping) for value in values)


def _mapping(value: Any, what: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must map names to values, but it is {value!r}.")
    return value


def _list(value: Any) -> tuple[Any, ...]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"The domain has {value!r} where a list must stand.")
    return tuple(value)


def _with_keys(entry: Mapping[Any, Any], known: Iterable[str], what: str) -> dict[str, Any]:
    return {checks.find(key, known, what, " in a domain"): value for key, value in entry.items()}
