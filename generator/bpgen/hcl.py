"""Reads and writes HCL. python-hcl2 takes 0.2 s to load, so it is imported on first use."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# python-hcl2's form: a block is a list of dicts, nested once per label, and strings keep their
# quotes. So `a "b" { c = "d" }` is {"a": [{'"b"': {"c": '"d"', "__is_block__": True}}]}.
Body = dict[str, Any]

_IS_BLOCK = "__is_block__"
_MAX_BYTES = 256 * 1024  # parsing a larger file takes seconds


def loads(text: str) -> Body:
    """Parses bpgen's own HCL, without its comments. A syntax error is a bug, and raises."""
    import hcl2

    return hcl2.loads(text, serialization_options=hcl2.SerializationOptions(with_comments=False))


def dumps(body: Body) -> str:
    import hcl2

    return hcl2.dumps(body)


def merge(base: Body, changes: Body) -> Body:
    """Merges objects and single unlabelled blocks deeply. Any other value replaces the old one."""
    merged = dict(base)
    for key, new in changes.items():
        match base.get(key), new:
            case dict(old), dict():
                merged[key] = merge(old, new)
            case [dict(old)], [dict(block)] if _IS_BLOCK in old and _IS_BLOCK in block:
                merged[key] = [merge(old, block)]
            case _:
                merged[key] = new
    return merged


@lru_cache(maxsize=256)
def try_load(data: bytes) -> Body | None:
    """Parses a user's file, or returns None: Terraform may accept what python-hcl2 cannot read.

    The result is shared between callers, so do not change it.
    """
    if len(data) > _MAX_BYTES:
        return None
    try:
        return loads(data.decode("utf-8-sig"))
    except Exception:  # python-hcl2 has no base class for its errors
        return None


def block_names(block_type: str, files: Mapping[str, bytes]) -> set[str] | None:
    """The first label of each top-level block of a type: variable names, resource types and so on.

    Returns None if any Terraform file is JSON or cannot be parsed. Other files are ignored.
    """
    if any(path.endswith(".tf.json") for path in files):
        return None
    names = set()
    for path, data in files.items():
        if not path.endswith(".tf"):
            continue
        body = try_load(data)
        blocks = None if body is None else body.get(block_type, [])
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            return None
        names |= {label.strip('"') for block in blocks for label in block if label != _IS_BLOCK}
    return names
