"""Any input gives diagnostics or a deployment, never a traceback."""

import copy

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bpgen import pipeline
from bpgen.blueprint import schema
from bpgen.cli.frames import frame
from bpgen.terraform import compose
from bpgen.terraform.readme import readme
from tests.rules.catalogue import examples
from tests.support import CASES, HEADER, dump_yaml, load_yaml

SEEDS = [path.read_text() for path in sorted(CASES.glob("*.yaml"))]
DATA = [{**HEADER, **load_yaml(text)} for text in [*SEEDS, *(e.fails for e in examples())]]
SYNTAX = [
    *"{}[]:,-#&*!|>'\"%@`?\t\n\r\0 \u00a0\u201c\u2028\x85",
    "<<: ",
    "---\n",
    "\\U",
    "!!",
    "%YAML 9.9\n",
]
ODD = [
    None,
    True,
    -1,
    0,
    1,
    18,
    10**30,
    1.5,
    "",
    "x",
    "1d",
    "1TiB",
    "2x2",
    "10.0.0.0/31",
    [],
    {},
    [[]],
    {"": {}},
]


def keys_and_words(node, path=()):
    """Every key path that the schema knows, with the words that it takes there."""
    for branch in node.get("anyOf", [node]):
        yield path, branch.get("enum", []) + branch.get("examples", [])
        for key, child in branch.get("properties", {}).items():
            yield from keys_and_words(child, (*path, key))
        if isinstance(branch.get("additionalProperties"), dict):
            yield from keys_and_words(branch["additionalProperties"], (*path, "*"))


KEYS = [entry for entry in keys_and_words(schema.load("blueprint")) if entry[0]]


@st.composite
def edited_data(draw):
    data = copy.deepcopy(draw(st.sampled_from(DATA)))
    for path, words in draw(st.lists(st.sampled_from(KEYS), min_size=1, max_size=3)):
        holder = data
        for step in path:
            key = next(iter(holder), "p") if step == "*" else step
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            parent, holder = holder, holder[key]
        parent[key] = copy.deepcopy(draw(st.sampled_from(words or ODD) | st.sampled_from(ODD)))
    return dump_yaml(data).encode()


@st.composite
def edited_text(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start] + draw(st.sampled_from(SYNTAX)) + text[start + draw(st.integers(0, 8)) :]
        )
    return text.encode()


@settings(max_examples=400, phases=[Phase.generate])  # shrinking a file takes minutes
@given(edited_data() | edited_text() | st.binary())
def test_never_a_traceback(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any-input.yaml"
    path.write_bytes(content)

    checked = pipeline.check(path)

    for diagnostic in checked.diagnostics:
        assert diagnostic.fix
        assert diagnostic.code in frame(diagnostic)
    assert any(d.severity == "error" for d in checked.diagnostics) == (checked.deployment is None)
    if checked.deployment:
        assert checked.deployment.name in readme(checked.deployment, compose(checked.deployment))
