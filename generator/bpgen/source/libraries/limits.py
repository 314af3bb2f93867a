"""Limits on the work that a library's templates and schemas may do."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Work is counted, not timed, so that a library gets the same result on every machine.
MAX_WORK = 10_000_000  # per blueprint; a character costs 1
VALUE_COST = 25  # for each value that is read or created
TOKEN_COST = 500  # for each token in a template's source

CPU_SECONDS = 4


class LimitError(Exception):
    """The message has no subject. The caller adds one, such as "the template"."""


class Budget:
    def __init__(self) -> None:
        self.left = MAX_WORK
        self.cpu_limit = CpuLimit()

    def spend(self, work: int) -> None:
        self.left -= max(work, 0)
        if self.left < 0:
            raise LimitError("does too much work, or produces too much text")


class CpuLimit:
    """A time limit for work that cannot be counted, such as a backtracking regular expression.

    It counts processor time, so a busy machine does not trip it. Only a signal can interrupt
    `re`, and only the main thread of a Unix process gets signals.
    """

    def __init__(self) -> None:
        self.left = float(CPU_SECONDS)

    @contextmanager
    def enforced(self) -> Iterator[None]:
        if self.left <= 0:
            _expire()
        started = time.thread_time()
        try:
            with _alarm(self.left):
                yield
        finally:
            self.left -= time.thread_time() - started


def _expire(*_: object) -> None:
    raise LimitError(f"runs for more than {CPU_SECONDS} seconds")


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "SIGVTALRM") or threading.current_thread() != threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, _expire)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler or signal.SIG_DFL)
