"""Scenarios run in threads, and `functools.cache` lets two of them make the same first call."""

import threading
from functools import cache, wraps


def once(function):
    """Like `cache`, for a function with side effects: other callers wait for the first."""
    cached, lock = cache(function), threading.Lock()

    @wraps(function)
    def locked(*arguments):
        with lock:
            return cached(*arguments)

    return locked
