"""Reads a file's bytes and decodes them as UTF-8, UTF-16 or UTF-32."""

import json
from pathlib import Path

from bpgen.diagnostics import BlueprintError, Diagnostic, Location

MAX_BYTES = 1024 * 1024


def read_bytes(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        message = f"cannot read this file: {error.strerror}"
        raise BlueprintError(
            Diagnostic("unreadable-file", Location(name), message, "check the path")
        ) from None


def decode(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        message = f"the file is larger than {MAX_BYTES // 1024**2} MiB"
        raise BlueprintError(
            Diagnostic("too-large", Location(name), message, "check that this is a blueprint")
        )
    try:
        text = data.decode(json.detect_encoding(data))  # YAML detects encodings as JSON does
    except UnicodeDecodeError as error:
        at = Location(name, data.count(b"\n", 0, error.start) + 1)
        raise BlueprintError(
            Diagnostic("bad-encoding", at, "this is not UTF-8 text", "save the file as UTF-8")
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
