"""Writes JSON Schemas for editors and kubeconform: one for each CRD, and one for PodMutationTest.

usage: json_schemas.py FOLDER
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
# The newest draft that both yaml-language-server and kubeconform know.
DRAFT = "http://json-schema.org/draft-07/schema#"

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
ANY_OBJECT = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def list_of(items: dict, description: str) -> dict:
    return {"type": "array", "items": items, "description": description}


def text(description: str) -> dict:
    return {**STRING, "minLength": 1, "description": description}


# A CRD says only that `metadata` is an object, since the API server knows the rest.
METADATA = {"type": "object", "properties": {
    **dict.fromkeys(("name", "generateName", "namespace", "uid", "resourceVersion", "selfLink",
                     "creationTimestamp", "deletionTimestamp"), STRING),
    **dict.fromkeys(("generation", "deletionGracePeriodSeconds"), INTEGER),
    **dict.fromkeys(("labels", "annotations"), {"type": "object", "additionalProperties": STRING}),
    **dict.fromkeys(("ownerReferences", "managedFields"), {"type": "array", "items": ANY_OBJECT}),
    "finalizers": {"type": "array", "items": STRING},
}}


def or_null(schema: dict) -> dict:
    """The API server takes a member that is null for an absent one."""
    if "type" not in schema:
        return schema
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return {**schema, "type": [*types, "null"], **choices}


def converted(field: dict, takes_null: bool = True) -> dict:
    """From Kubernetes' OpenAPI, in which an object is closed unless it says otherwise."""
    schema = {key: value for key, value in field.items()
              if not key.startswith("x-kubernetes-") and key not in ("format", "nullable")}

    def member(inner: dict, is_required: bool = False) -> dict:
        result = converted(inner, takes_null)
        return or_null(result) if takes_null and not is_required else result

    if field.get("x-kubernetes-int-or-string"):
        schema["type"] = ["integer", "string"]
    if field.get("x-kubernetes-list-type") == "set":
        schema["uniqueItems"] = True
    if "items" in field:
        schema["items"] = converted(field["items"], takes_null)
    if "properties" in field:
        schema["properties"] = {name: member(inner, name in field.get("required", []))
                                for name, inner in field["properties"].items()}
    if "additionalProperties" in field:
        schema["additionalProperties"] = member(field["additionalProperties"])
    elif field.get("type") == "object" and not field.get("x-kubernetes-preserve-unknown-fields"):
        schema["additionalProperties"] = False
    return schema


def of_kind(api_version: str, kind: str, root: dict, takes_null: bool = True) -> tuple[str, dict]:
    """The file's name is what kubeconform makes of {{.ResourceKind}}_{{.ResourceAPIVersion}}."""
    schema = converted({
        **root, "required": ["apiVersion", "kind", *root["required"]],
        "properties": {**root["properties"], "apiVersion": {**STRING, "enum": [api_version]},
                       "kind": {**STRING, "enum": [kind]}}}, takes_null)
    schema["properties"]["metadata"] = converted(METADATA)
    return f"{kind}_{api_version.split('/')[1]}.json".lower(), {
        "$schema": DRAFT, "$comment": "Written by hack/generate-crds: do not edit.", "title": kind,
        **schema}


def of_crds() -> Iterator[tuple[str, dict]]:
    for name in yaml.safe_load((ROOT / "crds/kustomization.yaml").read_text())["resources"]:
        crd = yaml.safe_load((ROOT / "crds" / name).read_text())["spec"]
        for version in crd["versions"]:
            root = version["schema"]["openAPIV3Schema"]
            yield of_kind(f"{crd['group']}/{version['name']}", crd["names"]["kind"],
                          {**root, "required": ["metadata", *root["required"]]})


def of_tests() -> tuple[str, dict]:
    """No server stores a PodMutationTest, so it has no CRD. src/cli/testing/ reads it."""
    reasons = re.findall(r'"(\w+)", COVERAGE_SKIPPED', (ROOT / "src/engine/outcome.c").read_text())
    path = text("A file or folder, from this file's folder.")
    expected_pod = {
        "type": "object", "description": "Part of the pod as admission leaves it.",
        "properties": {"apiVersion": {**STRING, "enum": ["v1"]},
                       "kind": {**STRING, "enum": ["Pod"]},
                       "metadata": ANY_OBJECT, "spec": ANY_OBJECT}}
    case = {"type": "object", "required": ["name"], "properties": {
        "name": text("Tells the case from the file's others."),
        "manifests": list_of(path, "One pod or workload, and any namespaces, nodes and claims."),
        "object": {**ANY_OBJECT, "description": "The pod or workload, written here."},
        "node": text("Also bind the pod to this Node, which must be among the manifests."),
        "expect": expected_pod,
        "expectAbsent": list_of(STRING, "Paths that the pod must lack, such as spec.nodeSelector."),
        "expectSkipped": list_of({**STRING, "enum": reasons}, "Why rules are skipped, if any are."),
        "expectUnchanged": {"type": "boolean", "description": "No policy changes the pod."}}}
    return of_kind("podmutator.dev/v1alpha1", "PodMutationTest", {
        "type": "object", "description": "Cases for `podmutator test` to run.",
        "required": ["policies", "cases"],
        "properties": {"policies": {**list_of(path, "The policies to test."), "minItems": 1},
                       "cases": {**list_of(case, "Each has one pod or workload."), "minItems": 1}},
    }, takes_null=False)


if __name__ == "__main__":
    for file_name, contents in (*of_crds(), of_tests()):
        Path(sys.argv[1], file_name).write_text(json.dumps(contents, indent=2) + "\n")
