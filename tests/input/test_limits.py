"""Past each stated limit comes a refusal, not a hang. docs/limits.md has the figures."""

import pytest

import bpgen
from tests.support import write_blueprint

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
)
TPU = "{machine: ct6e-standard-4t, topology: 2x4, slices: 1000}"
PAST_A_LIMIT = {
    "file size": ("description: " + "x" * 1024 * 1024, "larger than 1 MiB"),
    "nesting": ("labels: " + "[" * 100_000, "deeper than 40"),
    "alias expansion": (LAUGHS, "50,000 values"),
    "aliased text": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 500}]", "16 MiB"),
    "alias of itself": ("labels: &self {a: *self}", "deeper than 40"),
    "pools": ("pools:\n" + "".join(f"  p{n}:\n" for n in range(1001)), "at most 1,000 entries"),
    "nodes in a pool": ("pools: {p: {machine: n2-standard-8, nodes: 65001}}", "at most 65,000"),
    "nodes in all": (
        "pools:\n" + "".join(f"  p{n}: {TPU}\n" for n in range(40)),
        "the limit is 65,000",
    ),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_refusal_names_the_limit(limit, tmp_path):
    text, words = PAST_A_LIMIT[limit]
    (error,) = bpgen.validate(write_blueprint(tmp_path, text))
    assert error.severity == "error"
    assert words in error.message


def test_a_flood_of_mistakes_is_cut_short(tmp_path):
    found = bpgen.validate(write_blueprint(tmp_path, "".join(f"key{n}: 1\n" for n in range(2000))))
    assert len(found) == 500
