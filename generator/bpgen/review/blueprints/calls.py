"""A deployment as the module calls that it renders to, with inputs that can be compared."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import asdict
from typing import Any, NamedTuple

from bpgen import terraform
from bpgen.deployment import Deployment, Group, Pool
from bpgen.review import knowledge
from bpgen.review.changeset import Subject
from bpgen.review.knowledge import ImpactTable
from bpgen.review.model import Impact, Size, total
from bpgen.review.sizes import sized
from bpgen.terraform.root import Expr, Module

_FILE = re.compile(r'\$\{path\.module\}/([^"]+)')
_BLOCK = re.compile(rb'^\s*(?:resource\s+"?(\w+)|module\s)', re.MULTILINE)
_OUTPUT = re.compile(r"\bmodule\.([\w-]+)\.(\w+)")


class Call(NamedTuple):
    subject: Subject
    facts: ImpactTable
    inputs: Mapping[str, Any]
    size: Size | None = None
    inside: str | None = None  # the call that really holds it


class ModuleCalls:
    def __init__(self, deployment: Deployment) -> None:
        folder = terraform.compose_terraform(deployment)
        self.name, self.root, self._files = deployment.name, folder.root, folder.files
        self.calls = {
            module.name: self._call(module)
            for root in (folder.root, *folder.other_roots.values())
            for module in root.modules.values()
        }
        for pool in deployment.pools:
            self.calls.update(list(self._pool_calls(deployment, pool)))

    def inputs(self, name: str, renewed: Mapping[str, Set[str]]) -> Any:
        """As plain data. `renewed` has the calls being replaced, each with the outputs it keeps."""

        def plain(value: Any) -> Any:
            if isinstance(value, Expr):
                used = _OUTPUT.findall(value.code)
                if any(call in renewed and output not in renewed[call] for call, output in used):
                    return "(known after apply)"
                return " ".join([value.code, *map(self._digest, _FILE.findall(value.code))])
            if isinstance(value, Mapping):
                return {
                    key: plain(entry) for key, entry in value.items() if entry not in (None, {})
                }
            return [plain(entry) for entry in value] if isinstance(value, list | tuple) else value

        return plain(self.calls[name].inputs)

    def _digest(self, path: str) -> str:
        """Of a file that bpgen writes, or of all those in a folder."""
        names = [path] if path in self._files else [n for n in self._files if n.startswith(path)]
        contents = b"\0".join(name.encode() + self._files[name] for name in sorted(names))
        return hashlib.sha256(contents).hexdigest()

    def _call(self, module: Module) -> Call:
        facts, subject = (
            knowledge.facts("modules").get(module.source),
            knowledge.subject_of(module.name),
        )
        if not facts or not subject:
            source = [module.source, module.version, self._digest(module.address[2:] + "/")]
            inputs = {**module.inputs, "source": source}
            return Call(Subject("", f"module.{module.name}"), self._foreign(module), inputs)
        size = None
        if subject.kind == "reservation" and (nodes := module.inputs.get("nodes")):
            size = sized(nodes, nodes, module.inputs["machine"]["type"], "reserved")
        return Call(subject, facts, module.inputs, size)

    def _foreign(self, module: Module) -> ImpactTable:
        """An edit to someone else's module could lose all it holds. Unread, that is anything."""
        folder, known = module.address[2:] + "/", knowledge.facts("resources")
        files = {name: data for name, data in self._files.items() if name.startswith(folder)}
        code = b"\n".join(data for name, data in files.items() if name.endswith(".tf"))
        types = [found.decode() for found in _BLOCK.findall(code)]  # "" for a call to another
        is_read = types and all(types) and not any(name.endswith(".tf.json") for name in files)
        holds_data = any(known[name].deleted == Impact.DATA_LOSS for name in known.keys() & types)
        worst = Impact.DESTROY if is_read and not holds_data else Impact.DATA_LOSS
        return ImpactTable(
            "module", created=Impact.GROW, replaced=worst, deleted=worst, otherwise=worst
        )

    def _pool_calls(self, deployment: Deployment, pool: Pool) -> Iterator[tuple[str, Call]]:
        subject, modules = knowledge.pool(pool.name), knowledge.facts("modules")
        sizes = {f"pool_{group.name}": _size(deployment, pool, group) for group in pool.groups}
        if sizes.keys() <= self.calls.keys():
            for name, size in sizes.items():
                yield name, Call(subject, self.calls[name].facts, self.calls[name].inputs, size)
            return
        name, size = f"pool_{pool.name}", total(sizes.values())
        cluster = self.calls.get("cluster")
        if name in self.calls:
            yield name, Call(subject, self.calls[name].facts, self.calls[name].inputs, size)
        elif cluster and (key := cluster.facts.pools):
            facts = modules[f"{self.root.modules['cluster'].source}.{key}"]
            yield name, Call(subject, facts, cluster.inputs[key][pool.name], size, "cluster")
        else:
            inputs = {
                "machine": pool.machine.name,
                "zone": pool.zone,
                "capacity": asdict(pool.capacity),
            }
            yield name, Call(subject, modules["on-request"], inputs, size)


def _size(deployment: Deployment, pool: Pool, group: Group) -> Size:
    capacity, on_gke = pool.capacity, deployment.orchestrator == "gke"
    return sized(
        0 if on_gke and capacity.type == "flex-start" else group.min_nodes,
        group.max_nodes,
        pool.machine.name,
        "reserved" if capacity.reservation else capacity.type,
        at_once=pool.spec.max_unavailable if on_gke else None,
    )
