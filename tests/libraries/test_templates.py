import json
import subprocess
import sys
from pathlib import Path

import pytest

from bpgen.source.libraries import limits
from tests.libraries.conftest import BASE

PARAMETERS = """parameters:
  text: {default: "007"}
  words: {default: [b, a]}
  pairs: {default: {z: 1, a: 2}}
  nothing: {type: string, default: null}"""


def library(files, template, team=""):
    base = BASE.replace("parameters:", PARAMETERS)
    files.write("base.yaml", f"{base}description: {json.dumps(template)}")
    files.team(team)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ text }}", "007"),
        ("{{ nodes * 2 }} nodes, {{ 2 ** nodes }}, {{ nodes > 2 }}", "16 nodes, 256, true"),
        ("{{ words | sort | join(',') | upper }}", "A,B"),
        ("{{ '%03d' % nodes }} {{ '%s!' | format(text) }} {{ text[1:] }}", "008 007! 07"),
        ("{% for k, v in pairs.items() %}{{ loop.index }}{{ k }}{{ v }} {% endfor %}", "1a2 2z1 "),
        ("{% set n = nodes // 4 %}{% for i in range(n) if i %}{{ i }}{% endfor %}", "1"),
        ("{% if nothing %}x{% elif nodes is even %}y{% endif %}\nz\n", "yz\n"),
        ("{{ pairs | tojson }} {{ pairs.a }} {{ pairs.b | default(3) }}", '{"a": 2, "z": 1} 2 3'),
        ("{{ text.split('0') | last }} {{ (nodes / 3) | round(0, 'ceil') | int }}", "7 3"),
        ("{% raw %}{{ x }}{% endraw %} ${#a[@]} %{b} ${c}", "{{ x }} ${#a[@]} %{b} ${c}"),
        ("{{ nothing if nothing }}", ""),
    ],
)
def test_templates(files, template, expected):
    library(files, template)
    assert files.load().description == expected


def test_keys_and_whole_sections_can_be_holes(files):
    holes = "labels: '{{ pairs }}'\nstorage: {'{{ words[0] }}': {type: bucket}}"
    files.write("base.yaml", BASE.replace("parameters:", PARAMETERS) + holes)
    files.team()
    assert (files.load().labels, list(files.load().storage)) == ({"a": "2", "z": "1"}, ["b"])


def test_only_files_with_parameters_have_templates_and_values_stay_data(files):
    library(files, "<{{ text }}>", "with: {text: '{{ 7 * 7 }}'}")
    assert files.load().description == "<{{ 7 * 7 }}>"
    files.team("description: '{{ nodes }}'")
    assert files.load().description == "{{ nodes }}"
    files.team("parameters: {}")
    assert files.load("with.text='{{ 7 }}'").description == "<{{ 7 }}>"


@pytest.mark.parametrize(
    "template",
    [
        "{{ text.__class__ }}",
        "{{ text['__class__'] }}",
        "{{ text | attr('upper') }}",
        "{{ '{0.real}'.format(1) }}",
        "{{ text.upper }}",
        "{{ text.zfill(9) }}",
        "{{ words.append(1) }}",
        "{{ self }}",
        "{{ range }}",
        "{{ lipsum() }}",
        "{{ words | random }}",
        "{% include 'team.yaml' %}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% for w in words recursive %}{{ loop(words) }}{% endfor %}",
        "{{ [unknown] }}",
        "{{ 1 / 0 }}",
        "a{{ nothing }}",
    ],
)
def test_a_template_is_only_data(files, template):
    library(files, template)
    assert (files.error().code, files.error().path) == ("bad-template", "description")


RUNAWAYS = [
    "{{ 9 ** (9 ** 9) }}",
    "{{ 'x' * 10 ** 12 }}",
    "{{ 10 ** 12 * words }}",
    "{{ range(10 ** 12) | list }}",
    "{% for a in range(999) %}{% for b in range(999) %}{% for c in range(999) %}"
    "{% endfor %}{% endfor %}{% endfor %}",
    "{% set a = text %}" + "{% set a = a ~ a %}" * 60,
    "{% set a = words %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}",
    "{% set a = 3 %}" + "{% set a = a * a %}" * 60,
    "{{ text | center(10 ** 12) }}",
    "{{ text | indent(width=10 ** 12, first=true) }}",
    "{{ '%999999999999d' | format(1) }}",
    "{{ '%.*f' % (2000000000, 1.0) }}",
    "{{ ('%(a)s' * 99999) % {'a': 'x' * 99999} }}",
    "{{ ('x' * 99999) | replace('x', 'y' * 99999) }}",
    "{{ ('x' * 99999) | join('y' * 99999) }}",
    "{{ 1.5 | round(10 ** 9, 'ceil') }}",
    "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    "{{ 1 }}" * 9000,
]


@pytest.mark.slow
def test_runaways_are_refused_in_little_memory(files):
    for index, template in enumerate(RUNAWAYS):
        library(files, template)
        files.write(f"{index}.yaml", Path("base.yaml").read_text() + "\nname: runaway")
    code = f"""
import resource, bpgen
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for index in range({len(RUNAWAYS)}):
    print(*[d.code + ":" + d.message for d in bpgen.validate(f"{{index}}.yaml")])"""
    said = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert [line.partition(":")[0] for line in said] == ["too-large"] * len(RUNAWAYS)
    # Counting stopped them, and not the clock or the lack of memory.
    assert [line for line in said if "seconds" in line or "memory" in line] == []


def test_a_pattern_that_backtracks_is_cut_short(files, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.2)
    declared = f"parameters:\n  p: {{pattern: '^(a+)+$', default: {'a' * 60}b}}"
    files.write("base.yaml", BASE.replace("parameters:", declared))
    files.team()
    assert files.error().code == "too-large"


@pytest.mark.parametrize("target", ["#", "#/missing", "other.json"])
def test_a_schema_refers_only_to_its_own_parts(files, target):
    other = files.write("other.json", "{}").absolute().as_uri()
    declared = f"parameters:\n  p: {{$ref: '{target.replace('other.json', other)}', default: 1}}"
    files.write("base.yaml", BASE.replace("parameters:", declared))
    files.team()
    assert files.error().code == "bad-schema"


def test_a_chain_has_an_end(files):
    for index in range(60):
        files.write(f"{index}.yaml", f"extends: [./{index + 1}.yaml, ./{index + 1}.yaml]")
    files.team(extends="./0.yaml")
    assert files.error().code == "too-large"


def test_a_large_value_cannot_be_handed_round_for_free(files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 10_000)
    for index in range(5):
        files.write(f"{index}.yaml", "extends: ./base.yaml\nparameters: {p: {}}")
    files.team(f"with: {{p: {[1] * 100}}}", "./0.yaml")
    assert files.errors() == []
    files.team(f"with: {{p: {[1] * 100}}}", "[./0, ./1, ./2, ./3, ./4]")
    assert files.error().code == "too-large"
