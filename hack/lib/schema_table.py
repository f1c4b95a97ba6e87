"""Turns an API server's OpenAPI into the rows of src/pod/schema_table.h."""

from collections.abc import Iterator

from support import ROOT, ControlPlane

TABLE = ROOT / "src/pod/schema_table.h"
HEADING = """\
/*
 * The pod of Kubernetes 1.{minor}. Written by hack/generate-schema: do not edit.
 *
 * TYPE(name) is followed by its fields, each FIELD(holder, name, form, type). A list whose entries
 * the server tells apart is KEYED(holder, name, type, key) or KEYED_TWICE(..., key, second key).
 */
/* clang-format off */
"""

# The types that have no fields. pod/schema.h declares them.
SCALARS = {"Quantity", "IntOrString", "Time", "FieldsV1"}
PRIMITIVES = {("string", None): "String", ("boolean", None): "Boolean",
              ("integer", "int32"): "Int32", ("integer", "int64"): "Int64"}


def type_of(value: dict) -> str:
    """The name of the type that an OpenAPI schema refers to, or of its primitive."""
    reference = value.get("allOf", [value])[0].get("$ref")
    return reference.split(".")[-1] if reference else PRIMITIVES[value["type"], value.get("format")]


def element_of(field: dict) -> dict:
    return field.get("items") or field.get("additionalProperties") or field


def row_of(holder: str, name: str, field: dict) -> str:
    element = type_of(element_of(field))
    keys = field.get("x-kubernetes-list-map-keys")
    if keys:
        macro = {1: "KEYED", 2: "KEYED_TWICE"}[len(keys)]
        return f"{macro}({holder}, {name}, {element}, {', '.join(keys)})"
    form = "LIST" if "items" in field else "MAP" if "additionalProperties" in field else "ONE"
    return f"FIELD({holder}, {name}, {form}, {element})"


def fields_by_type(schemas: dict, full_name: str, found: dict[str, dict]) -> dict[str, dict]:
    """Adds a type to `found`, and each that it leads to."""
    name, fields = full_name.split(".")[-1], schemas[full_name].get("properties")
    if name in SCALARS or found.get(name) is fields:
        return found
    if name in found:
        raise ValueError(f"two types are called {name}")
    found[name] = fields
    for field in fields.values():
        element = element_of(field)
        if reference := element.get("allOf", [element])[0].get("$ref"):
            fields_by_type(schemas, reference.split("/")[-1], found)
    return found


def rows(cluster: ControlPlane) -> Iterator[str]:
    """A template is the part of a pod that its author writes: the metadata and the spec."""
    schemas = cluster.api.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
    types = fields_by_type(schemas, "io.k8s.api.core.v1.PodTemplateSpec", {})
    for holder, fields in sorted(types.items()):
        yield f"TYPE({holder})"
        for name, field in sorted(fields.items()):
            yield row_of(holder, name, field)


def table(cluster: ControlPlane) -> str:
    return HEADING.format(minor=cluster.minor_version) + "\n".join(rows(cluster)) + "\n"


if __name__ == "__main__":
    with ControlPlane(nodes={}) as control_plane:
        TABLE.write_text(table(control_plane))
