"""The manuals agree with the program."""

import json
import re
import shlex
import textwrap

import yaml

from support import (ROOT, container, example, member, pod, podmutator, policy, wait_for,
                     wait_for_webhooks)
from support.commands import succeed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(), re.M | re.S)
    return [textwrap.dedent(block) for _, block in found]


def policies_in(page):
    """Those in YAML blocks, and those that a shell block gives as a here-document."""
    scripts = "".join(blocks(page, "(?:sh|bash|console)"))
    documents = [body for _, body in re.findall(r"<<\W*(\w+).*?\n(.*?)^\1$", scripts, re.M | re.S)]
    return [text for text in blocks(page, "yaml") + documents
            if re.search(r"^kind: (Namespaced)?PodMutationPolicy$", text, re.M)]


def test_every_policy_in_the_docs_is_valid(control_plane, tmp_path):
    for page in PAGES:
        for number, text in enumerate(policies_in(page)):
            (tmp_path / f"{page.stem}-{number}.yaml").write_text(text)
    assert list(tmp_path.glob("migrating-*"))
    succeed("validate", "--server", f"--kubeconfig={control_plane.kubeconfig}", "-p", tmp_path)


def test_a_teams_first_policy_does_what_its_page_says(cluster, api, tenant_operator,
                                                      tenant_components, tmp_path, monkeypatch):
    page = ROOT / "docs/tenants.md"
    team = member(cluster, cluster.add_namespace("shop"), "admin")
    running = api.create(pod("old", "shop"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "defaults.yaml").write_text(policies_in(page)[0])
    assert yaml.safe_load(policies_in(page)[0]) == example("tenants/defaults")

    def run(line):
        program, *arguments = shlex.split(line)
        runner = {"kubectl": cluster.kubectl, "podmutator": succeed}[program]
        return runner(*arguments, team.kubeconfig).stdout

    plan, apply, wait, try_pod = blocks(page, "sh")[1].splitlines()
    assert "shop/defaults" in run(plan)
    run(apply)
    run(wait)
    wait_for_webhooks(api)
    new = yaml.safe_load(run(try_pod))
    assert new["metadata"]["labels"]["team"] == "shop"
    assert [each["name"] for each in new["spec"]["containers"][0]["env"]] == ["TZ", "LOG_FORMAT"]
    wait_for(lambda: api.refresh(running).labels.get("team") == "shop")
    wait_for(lambda: "NeedsRecreation" in run("kubectl -n shop describe npmp defaults"))


def test_the_migrated_policy_does_what_its_page_says(save):
    own = [{"name": "TZ", "value": "CET"}]
    web = pod("web", "shop", {"tier": "web"}, containers=[container(), container("own", env=own)])
    result = succeed("render", "-p", "-", "-f", save(web),
                     input=policies_in(ROOT / "docs/migrating.md")[0])
    spec = yaml.safe_load(result.stdout)["spec"]
    assert [each["env"] for each in spec["containers"]] == [[{"name": "TZ", "value": "UTC"}], own]
    assert [each["volumeMounts"][0]["mountPath"] for each in spec["containers"]] == ["/cache"] * 2
    assert spec["volumes"] == [{"name": "cache", "emptyDir": {}}]


def test_the_readme_shows_what_its_policy_does(save):
    readme = ROOT / "README.md"
    web = pod("web", "shop", containers=[{"name": "app", "image": "web:1"}])
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {
        "name": "node-a", "labels": {"topology.kubernetes.io/zone": "zone-a"}}}
    result = succeed("render", "-p", "-", "-f", save(web, node), "--node=node-a", "-o", "diff",
                     input=policies_in(readme)[0])
    added = [line for line in result.stdout.splitlines()[3:] if line.startswith("+")]
    [shown] = blocks(readme, "diff")
    assert [line for line in shown.splitlines() if line.startswith("+")] == [
        line for line in added if not re.search("annotations:|podmutator.dev/applied", line)]


def table_rows(page, heading):
    """The cells of the table that starts with this row, without their backquotes."""
    table = (ROOT / "docs" / page).read_text().partition(heading)[2].partition("\n\n")[0]
    rows = [line.strip("| ").replace("`", "").split(" | ") for line in table.splitlines()[2:]]
    assert rows
    return rows


def rendered_specs(save, policies, pods):
    """Each pod's spec under the policy in the same place."""
    for number, (rules, subject) in enumerate(zip(policies, pods)):
        rules["metadata"]["name"] = subject["metadata"]["name"] = f"row-{number}"
        rules["spec"]["match"] = {"podNames": [f"row-{number}"]}
    result = succeed("render", "-p", save(*policies), "-f", save(*pods))
    return [each["spec"] for each in yaml.safe_load_all(result.stdout)]


def test_images_become_what_their_page_says(save):
    rows = table_rows("images.md", "| `from` | `to` | Image | Becomes |")
    specs = rendered_specs(
        save, [policy("a", imageRewrites=[{"name": "a", "from": old, "to": new}])
               for old, new, _, _ in rows],
        [pod("a", "shop", containers=[container(image=image)]) for _, _, image, _ in rows])
    assert [spec["containers"][0]["image"] for spec in specs] == [
        result.replace("The same", image) for _, _, image, result in rows]


def test_each_documented_path_removes_something(save):
    def full():
        app = container(
            resources={"limits": {"cpu": 1, "example.com/gpu": 1}}, env=[{"name": "DEBUG_SQL"}],
            volumeMounts=[{"name": "run", "mountPath": "/var/run/app"}],
            ports=[{"containerPort": 80, "hostPort": 80}], args=["--debug=sql"],
            securityContext={"capabilities": {"add": ["NET_RAW"]}})
        return pod("a", "shop", containers=[app], initContainers=[container("wait-for-db")],
                   volumes=[{"name": "run"}], tolerations=[{"key": "dedicated"}], affinity={
                       "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
                           {"topologyKey": "rack", "labelSelector": {}}]}})
    rows = table_rows("removals.md", "| In | Path | Removes |")
    specs = rendered_specs(
        save, [policy("a", removals=[{"name": "a", field: [path]}]) for field, path, _ in rows],
        [full() for _ in rows])
    assert [row for row, spec in zip(rows, specs) if spec == full()["spec"]] == []


def test_expressions_give_what_their_page_says():
    rows = [row for heading in ("| | Example | Gives |", "| Function | Example | Gives |")
            for row in table_rows("expressions.md", heading) if row[1:]]
    together = ", ".join(example.replace("\\|", "|") for _, example, _ in rows)
    results = json.loads(succeed("eval", f"[{together}]").stdout)
    assert [(row, result) for row, result in zip(rows, results, strict=True)
            if json.dumps(result, separators=(",", ":")) != row[2]] == []


def test_every_function_has_an_example():
    sources = "".join(path.read_text() for path in (ROOT / "src/cel").rglob("*.c"))
    names = set(re.findall(r'(?:FUNCTION\(|METHOD\(|\{(?="\w+", CEL_MACRO))"([\w.]+)"', sources))
    examples = "".join(row[1] for row in table_rows("expressions.md", "| Function |") if row[1:])
    assert len(names) > 60
    assert [name for name in names if f"{name}(" not in examples] == []


def test_the_safe_spellings_need_no_field(save):
    bare = save(pod("web", "shop", containers=[{"name": "app", "image": "web:1"}],
                    automountServiceAccountToken=False))
    for unsafe, safe in table_rows("expressions.md", "| Instead of | Write |"):
        assert podmutator("eval", unsafe, "-f", bare).returncode == 1
        succeed("eval", safe, "-f", bare)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)
    assert [page for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_manuals_name_every_flag():
    manual = (ROOT / "docs/podmutator.1").read_text().replace("\\-", "-")
    page = (ROOT / "docs/commands.md").read_text()
    for command in ("validate", "render", "test", "eval", "plan", "explain"):
        flags = re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", succeed(command, "--help").stdout, re.M)
        assert "--namespace" in flags
        assert [flag for flag in flags if flag not in manual or flag not in page] == []


def test_the_recipes_name_every_example():
    linked = set(re.findall(r"\(\.\./(examples/[^)]+)\)", (ROOT / "docs/recipes.md").read_text()))
    wanted = {str(path.relative_to(ROOT))
              for pattern in ("*.yaml", "tenants/*.yaml", "*/kustomization.yaml")
              for path in (ROOT / "examples").glob(pattern)}
    assert wanted - linked == set()
    assert [path for path in linked if not (ROOT / path).exists()] == []
