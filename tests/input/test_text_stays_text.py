"""Arbitrary text comes out of each language unchanged and unevaluated."""

import json
import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bpgen.terraform.jinja import environment, markdown
from bpgen.terraform.root import Provider, Root, file, to_json
from bpgen.terraform.synth import synthesize
from bpgen.terraform.yaml import to_yaml
from tests.rig.terraform import Terraform
from tests.support import load_yaml

PIECES = [
    *"$%{}\\\"'`~#*_[]()<>&|!:;=+-. \n1aé集🚀",
    *[
        "${",
        "$${",
        "%{",
        "%%{",
        "${var.x}",
        "%{if true}",
        "{{ x }}",
        "$(id)",
        "&amp;",
        "<b>",
        "```",
        "    ",
    ],
    *["${TfToken[TOKEN.0]}", "#{TfToken[TOKEN.1]}", "&{TfToken[TOKEN.2]}", "www.example.com"],
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def samples(number):
    seeded = random.Random(1)
    return [
        *PIECES,
        *("".join(seeded.choices(PIECES, k=seeded.randint(2, 8))) for _ in range(number)),
    ]


def filtered(name, value):
    return environment().from_string(f"{{{{ value | {name} }}}}").render(value=value)


@pytest.mark.slow
@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_terraform(program, tmp_path):
    texts = samples(1000)
    given_value = {"values": texts, "keys": dict.fromkeys(texts, 1)}
    root = Root(providers={"random": Provider("~> 3.9", [{"alias": "unused"}])})
    echo = root.add("echo", "./echo", value={**given_value, "file": file("script")})
    root.output("value", echo["value"], "What went in.")
    (tmp_path / "main.tf.json").write_bytes(synthesize(root))
    (tmp_path / "script").write_text("".join(texts), encoding="utf-8")
    (tmp_path / "echo").mkdir()
    (tmp_path / "echo/main.tf").write_text(
        'variable "value" {}\noutput "value" { value = var.value }\n'
    )

    outputs = Terraform(tmp_path, program).init().plan().json["planned_values"]["outputs"]

    assert outputs["value"]["value"] == {**given_value, "file": "".join(texts)}


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("%{if true}", '${"%"}{if true}'),
        ("a${var.x}", 'a${"$"}{var.x}'),
        ("%%{ $%{", '${"%%"}{ ${"$%"}{'),
        ("100% {x} $1", "100% {x} $1"),
    ],
)
def test_terraform_gets_no_directive_in_a_key_or_a_value(text, written):
    root = Root()
    root.add("echo", "./echo", value={text: [text]})
    assert json.loads(synthesize(root))["module"]["echo"]["value"] == {written: [written]}


@given(TEXT)
def test_terraform_templates_hold_only_quoted_literals(text):
    """In HCL, a template treats only `${` and `%{` specially, and escapes them by doubling."""
    parts = re.split(r'\$\{"([$%T]+)"\}', to_json(text))
    assert "".join(parts) == text
    for literal in parts[:-1:2]:
        assert not literal.endswith("$")
    assert not any(re.search(r"[$%]\{", literal) for literal in parts[::2])


def test_shell():
    texts = samples(500)
    script = "printf '%s\\0' " + " ".join(filtered("shell", text) for text in texts)
    result = subprocess.run(["bash"], input=script.encode(), capture_output=True, check=True)
    assert result.stdout.decode().split("\0")[:-1] == texts


DATA = st.recursive(
    TEXT
    | st.text()
    | st.sampled_from(["no", "1_000", "~", "0x1", "a: b"])
    | st.integers()
    | st.booleans(),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3) | st.dictionaries(TEXT, inner, max_size=3)
    ),
    max_leaves=8,
)


@given(DATA)
def test_yaml(value):
    assert load_yaml("%YAML 1.1\n---\n" + to_yaml([{"key": value}])) == {"key": value}


@given(TEXT)
def test_markdown(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown(text))
    inline = [child for token in tokens for child in token.children or ()]

    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} <= {"text", "softbreak"}
    assert "".join(child.content for child in inline).replace(" ", "") == "".join(text.split())
