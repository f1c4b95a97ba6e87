"""The fields of src/pod/schema_table.h, with what the server's OpenAPI adds about them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..api import Api
from ..process import ROOT
from .trees import Json

ROW = re.compile(r"^(FIELD|KEYED|KEYED_TWICE)\((.*)\)$", re.MULTILINE)
POD = "PodTemplateSpec"


@dataclass(frozen=True)
class Field:
    holder: str
    name: str
    form: str  # ONE, LIST or MAP
    type: str
    keys: tuple[str, ...]
    required: bool
    enum: tuple[str, ...]
    description: str

    @property
    def id(self) -> str:
        return f"{self.holder}.{self.name}"


class Schema:
    """`types` has the fields that this server knows too, and `unknown` names the table's others."""

    def __init__(self, api: Api):
        published = api.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
        served = {name.split(".")[-1]: each for name, each in published.items()}
        self.types: dict[str, dict[str, Field]] = {}
        self.unknown: list[str] = []
        for macro, arguments in ROW.findall((ROOT / "src/pod/schema_table.h").read_text()):
            holder, name, *rest = arguments.split(", ")
            form, type_name, *keys = rest if macro == "FIELD" else ["LIST", *rest]
            described = served.get(holder, {}).get("properties", {}).get(name)
            if described is None:
                self.unknown.append(f"{holder}.{name}")
                continue
            self.types.setdefault(holder, {})[name] = Field(
                holder, name, form, type_name, tuple(keys),
                required=name in served[holder].get("required", ()),
                enum=tuple(described.get("items", described).get("enum", ())),
                description=described.get("description", ""))

    def fields(self) -> Iterator[Field]:
        for members in self.types.values():
            yield from members.values()

    def member(self, type_name: str, name: str) -> Field | None:
        return self.types.get(type_name, {}).get(name)

    def routes(self, type_name: str = POD) -> Iterator[tuple[Field, ...]]:
        """Every way down to a field."""
        for field in self.types.get(type_name, {}).values():
            yield (field,)
            for rest in self.routes(field.type):
                yield (field, *rest)

    def used_in(self, value: Json, type_name: str) -> Iterator[str]:
        """The ids of the fields that a value has."""
        for name, member in value.items():
            if member is not None and (field := self.member(type_name, name)):
                yield field.id
                if field.type in self.types:
                    for entry in member if field.form == "LIST" else [member]:
                        yield from self.used_in(entry, field.type)
