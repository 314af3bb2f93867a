"""The deployment folder while it is being put together."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from bpgen.terraform.root import Module, Root
from bpgen.terraform.templating import fill

Topic = Literal["before", "connect", "test", "health", "teardown"]


@dataclass
class DeploymentFolder:
    root: Root
    other_roots: dict[str, Root] = field(default_factory=dict)  # by subfolder
    files: dict[str, bytes] = field(default_factory=dict)
    guide: dict[Topic, list[str]] = field(default_factory=lambda: defaultdict(list))
    kept: set[str] = field(default_factory=set)  # modules that teardown leaves
    purchases: dict[str, str] = field(default_factory=dict)  # requested reservations, in words
    _for_people: deque[Callable[[], None]] = field(default_factory=deque)

    def write(self, path: str, text: str) -> None:
        self.files[path] = text.encode()

    def defer(self, step: Callable[[], None]) -> None:
        """Puts off making what only people read, which a `diff` never needs."""
        self._for_people.append(step)

    def add_readme_section(self, topic: Topic, template: str, /, **values: Any) -> None:
        """Adds to a section of the folder's README."""
        self.defer(
            lambda: self.guide[topic].extend(filter(None, [fill(template, **values).strip()]))
        )

    def finish(self) -> None:
        while self._for_people:
            self._for_people.popleft()()

    def keep(self, module: Module) -> None:
        """Leaves a module, and all that it needs, standing at teardown."""
        self.kept.add(module.name)
        for name in module.needs - self.kept:
            self.keep(self.root.modules[name])

    @property
    def teardown_targets(self) -> list[str]:
        """The fewest modules whose destruction takes along all that is not kept.

        Only `depends_on` ties a whole module to another; an input ties just the resources using it.
        """
        going = {name: m for name, m in self.root.modules.items() if name not in self.kept}
        return sorted(n for n, m in going.items() if not any(d.name in going for d in m.depends_on))
