"""Caches work that many blueprints share."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from bpgen.diagnostics import BlueprintError

Result = TypeVar("Result")


class Memoized(Generic[Result]):
    """Caches errors as well as results, so that a fetch that timed out is not tried again."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        self._function = function
        self._outcomes: dict[Hashable, Result | BlueprintError] = {}

    def __call__(self, key: Hashable) -> Result:
        if key not in self._outcomes:
            try:
                self._outcomes[key] = self._function(key)
            except BlueprintError as error:
                self._outcomes[key] = error
        outcome = self._outcomes[key]
        if isinstance(outcome, BlueprintError):
            raise BlueprintError(*outcome.diagnostics)
        return outcome
