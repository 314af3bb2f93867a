"""SARIF 2.1.0, for code scanning."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from bpgen.annotations.common import locations_of, message_of, repository_path
from bpgen.diagnostics import Diagnostic, Location


def to_sarif(diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    from importlib import metadata  # slow to import, and only this format needs it

    codes = sorted({diagnostic.code for diagnostic in diagnostics})
    seen: Counter[str] = Counter()
    results = []
    for diagnostic in diagnostics:
        place, others = locations_of(diagnostic)
        # Leave the line number out of the fingerprint, so that an alert survives edits above it.
        key = f"{diagnostic.code} {repository_path(place.file)} {diagnostic.path}"
        seen[key] += 1
        fingerprint = hashlib.sha256(f"{key} {seen[key]}".encode(errors="replace")).hexdigest()
        results.append(
            {
                "ruleId": diagnostic.code,
                "ruleIndex": codes.index(diagnostic.code),
                "level": diagnostic.severity,
                "message": {"text": message_of(diagnostic)},
                "locations": [_location(place)],
                "relatedLocations": [
                    {"id": number, **_location(other), "message": {"text": caption}}
                    for number, (caption, other) in enumerate(others)
                ],
                "partialFingerprints": {"bpgen/v1": fingerprint},
            }
        )
    rules = [{"id": code, "shortDescription": {"text": code.replace("-", " ")}} for code in codes]
    driver = {"name": "bpgen", "version": metadata.version("bpgen"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }


def _location(place: Location) -> dict[str, Any]:
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endColumn": place.column + place.length,
    }
    uri = quote(os.fsencode(repository_path(place.file)))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
