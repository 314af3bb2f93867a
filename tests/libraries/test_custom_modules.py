import shutil
from pathlib import Path

import pytest

import bpgen
from bpgen.terraform import compose
from tests.libraries.conftest import BASE
from tests.rig.terraform import Terraform
from tests.support import render

ECHO = """
variable "value" { type = any }
resource "terraform_data" "this" { input = var.value }
output "same" { value = var.value }
"""


def modules(files, text):
    files.write("echo/main.tf", ECHO)
    files.team(f"storage: {{data: {{type: bucket}}}}\nterraform:\n  modules: {{{text}}}")


def value(text):
    return f"m: {{source: ./echo, inputs: {{value: {text}}}}}"


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (value("{$output: netwrk}"), "unknown-output", "`network`"),
        (value("[{$output: storage.dat.id}]"), "unknown-output", "`storage.data`"),
        (value("{$output: network.id}"), "unknown-output", "`network`"),
        (value("{$output: network, x: 1}"), "unknown-output", "one key"),
        (value("{$output: modules.n.same}"), "unknown-output", "no `n`"),
        (value("{$output: modules.m.sane}"), "unknown-output", "`same`"),
        (value("{$output: modules.m.same}"), "module-input", "m -> m"),
        ("m: {source: ./echo, inputs: {valeu: 1}}", "module-input", "`value`"),
        ("m: {source: a/b/google, inputs: {count: 1}}", "module-input", "meta-arguments"),
        ("m: {source: ./none}", "module-source", ".tf file"),
        ("m: {source: ./echo, version: '1.0'}", "module-source", "registry"),
        ("m: {source: 'git::https://me:pw@example.com/a'}", "module-source", "credential"),
        ("m: {source: /srv/echo}", "invalid-value", "./"),
        ("m: {source: 'git::file:///srv/echo'}", "invalid-value", "./"),
        ("m: {source: bucket}", "invalid-value", "./"),
    ],
)
def test_mistakes(files, text, code, words):
    modules(files, text)
    assert files.error().code == code
    assert words in str(files.error())


def test_a_module_is_copied_without_its_litter_and_must_be_whole(files):
    modules(files, value(1))
    for name in ("terraform.tfstate", ".terraform/x", "secret.tfvars", "files/run.sh"):
        files.write(f"echo/{name}", "x")
    copied = [path for path in compose(bpgen.load("team.yaml")).files if "custom" in path]
    assert sorted(copied) == ["custom/m/files/run.sh", "custom/m/main.tf"]
    files.write("echo/more.tf", 'module "x" {\n  source = "../other"\n}')
    assert "../other" in files.error().message


@pytest.mark.parametrize(
    "text",
    [
        '# variable "old" {}',
        '/*\nvariable "old" {}\n*/',
        'locals {\n  note = <<-EOT\n    variable "old" {}\n  EOT\n}',
    ],
)
def test_a_variable_in_a_comment_or_a_string_is_not_declared(files, text):
    modules(files, "m: {source: ./echo, inputs: {old: 1}}")
    files.write("echo/old.tf", text)
    assert files.error().message == "the module has no variable `old`"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("more.tf", '\ufeffvariable "more" {}\r\n'),
        ("more.tf", "variable more {}"),
        ("more.tf", 'variable "more" {}\nlocals {\n  größe = 1\n}'),  # python-hcl2 cannot parse it
        ("more.tf", 'variable "more" {}\n/*\nmodule "x" {\n  source = "../old"\n}\n*/'),
        ("more.tf.json", '{"variable": {"more": {}}}'),
    ],
)
def test_a_module_that_terraform_accepts_is_accepted(files, name, text):
    modules(files, "m: {source: ./echo, inputs: {more: 1}}")
    files.write(f"echo/{name}", text)
    assert compose(bpgen.load("team.yaml")).root.modules["custom_m"].inputs == {"more": 1}


def test_a_json_module_cannot_call_outside_its_folder(files):
    modules(files, value(1))
    files.write("echo/more.tf.json", '{"module": {"x": {"source": "../other"}}}')
    assert "../other" in files.error().message


def test_a_librarys_module_comes_from_the_library(files):
    files.write("bpgen.yaml", "libraries: {acme: {path: lib}}")
    files.write("echo/main.tf", ECHO)
    files.write("lib/a4.yaml", BASE + "terraform: {modules: {m: {source: ../echo}}}")
    files.team(extends="acme:a4")
    assert files.error().code == "outside-library"
    files.write("lib/a4.yaml", BASE + "terraform: {modules: {m: {source: ./echo}}}")
    files.write("lib/echo/main.tf", "# the library's")
    assert files.load().terraform.modules["m"].files == {"main.tf": b"# the library's"}
    Path("lib/echo/link.tf").symlink_to("../../echo/main.tf")
    assert files.error().code == "outside-library"


def test_a_registry_module_and_teardown(files):
    inputs = "{net: {$output: network}}"
    modules(files, f"m: {{source: a/b/google, version: '~> 5.0', keep: true, inputs: {inputs}}}")
    folder = compose(bpgen.load("team.yaml"))
    call = folder.root.modules["custom_m"]
    assert (call.address, call.version) == ("a/b/google", "~> 5.0")
    assert {"custom_m", "network"} <= folder.kept


@pytest.mark.slow
def test_own_modules_and_own_files_reach_a_real_plan(files):
    literal = "text: '${var.x} %{if} $${y}', empty: {}, gaps: [null], big: 9007199254740993"
    wired = "project: {$output: project}, mount: {$output: storage.data.mount}"
    later = "n: {source: ./echo, inputs: {value: {$output: modules.m.same}}}"
    net = "o: {source: ./echo, inputs: {value: {$output: network}}}"
    modules(files, f"{value(f'{{{literal}, {wired}}}')}, {later}, {net}")
    folder = render(".", Path("team.yaml"))
    files.write(folder / "mine.tf", 'resource "terraform_data" "mine" { input = "mine" }')
    files.write(folder / "mine_override.tf", 'module "network" { mtu = 1500 }')
    render(".", Path("team.yaml"), "with.nodes=4")
    shutil.rmtree("echo")

    plan = Terraform(folder).init().plan()
    assert plan.one("terraform_data", "custom_n")["input"] == {
        "text": "${var.x} %{if} $${y}",
        "empty": {},
        "gaps": [None],
        "big": 9007199254740993,
        "project": "acme-ml",
        "mount": "/data",
    }
    call = plan.json["configuration"]["root_module"]["module_calls"]["custom_o"]
    assert "module.network.network_id" in call["expressions"]["value"]["references"]
    assert plan.actions["terraform_data.mine"] == "create"
    assert plan.one("google_compute_network", "network")["mtu"] == 1500
    assert str(Path.cwd()) not in (folder / "main.tf.json").read_text()
