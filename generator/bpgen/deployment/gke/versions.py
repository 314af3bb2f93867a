"""Compares the versions of GKE and of Helm charts."""

import re


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


def minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def is_older(version: str, floor: str) -> bool:
    """A bare minor or patch version means its newest build."""
    own = version_numbers(version)
    return own < version_numbers(floor)[: len(own)]
