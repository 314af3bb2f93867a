"""A blueprint, all that it extends and its overrides, as one document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bpgen.diagnostics import BlueprintError, Diagnostic
from bpgen.project.parameters import Parameter, mapping_in, parameters_of
from bpgen.project.workspace import Workspace
from bpgen.source import Document, Node, text
from bpgen.source.document import Argument, Related
from bpgen.source.libraries import templates
from bpgen.source.libraries.chain import Layer, layers_of, split
from bpgen.source.libraries.library import BUILTIN, File, OwnFiles
from bpgen.source.libraries.limits import Budget
from bpgen.source.merge import merge_all
from bpgen.source.overrides import parse_override
from bpgen.wording import closest, join_and, quoted

Arguments = dict[str, Argument]


@dataclass(frozen=True)
class Assembly:
    document: Document
    bodies: Mapping[Layer, Node]  # with their holes filled, in the order of merging

    def file_of(self, node: Node) -> File:
        """The file that a value was written in. An override counts as the blueprint's own."""
        written = next((a.node for a in node.given_arguments()), node)
        if written.value != node.value:  # only a part of it was passed
            written = node
        *ancestors, own = self.bodies
        return next((a.file for a in ancestors if a.file.label == written.at.file), own.file)

    @property
    def inherited(self) -> Node | None:
        """What the project's libraries say or, if it extends none of them, what it inherits."""
        *ancestors, _ = self.bodies
        named = [a for a in ancestors if a.file.library.name not in (None, BUILTIN)]
        counted = {each for layer in named for each in (layer, *layer.inherits)} or ancestors
        return merge_all(self.bodies[a] for a in ancestors if a in counted) if counted else None


def assemble(path: Path, overrides: Sequence[str], workspace: Workspace) -> Assembly:
    """Raises `BlueprintError`."""
    root = workspace.reader.parse(text.read_bytes(path, str(path)), str(path))
    settings = [split(parse_override(setting)) for setting in overrides]
    if isinstance(root.value, dict) and any(header for header, _ in settings):
        own_header, body = split(root)
        headers = (Node(header, root.at) for header in (own_header, *(h for h, _ in settings)))
        root = replace(root, value={**merge_all(headers).entries, **body.entries})

    project = workspace.project(path.parent)
    layers = layers_of(File(OwnFiles(), path.as_posix()), root, project.library, workspace.reader)
    bodies = _Filling(layers).bodies()
    merged = merge_all([*bodies.values(), *(body for header, body in settings if not header)])
    merged = replace(merged, at=root.at, overrode=None)
    ancestors = {layer.file.label: layer.ancestor for layer in layers if layer.ancestor}
    return Assembly(Document(merged, ancestors, merged), bodies)


class _Filling:
    """Hands values from the blueprint down to its ancestors, filling each file on the way."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers
        self.budget = Budget()
        self.declared = {layer: parameters_of(layer, self.budget.clock) for layer in layers}
        self.offers: dict[Layer, Arguments] = {layer: {} for layer in layers}
        self.problems: list[Diagnostic] = []
        self.misspelt: set[str] = set()

    def bodies(self) -> dict[Layer, Node]:
        bodies: dict[Layer, Node] = {}
        failed: set[Layer] = set()
        for layer in reversed(self.layers):
            try:
                if layer not in failed:
                    bodies[layer] = self.fill(layer)
            except BlueprintError as error:
                self.problems += error.diagnostics
                if any(problem.code == "too-large" for problem in error.diagnostics):
                    break
                failed.update(layer.inherits)  # they would only miss the values that it passes on
        if self.problems:
            raise BlueprintError(*self.problems)
        return dict(reversed(bodies.items()))

    def fill(self, layer: Layer) -> Node:
        own, offered = self.declared[layer], self.offers[layer]
        above = {name: p for a in layer.inherits for name, p in self.declared[a].items()}
        written = mapping_in(layer, "with", "nodes: 16")
        for name in written:
            if name not in above and name not in own and not templates.is_template(name):
                self.unknown(layer, name, written[name], {**above, **own})

        # A file's `with` is for its ancestors, but a name that only the file has is for itself.
        for_itself = {n: Argument(n, written[n]) for n in written if n in own and n not in above}
        arguments = self.bind(own, for_itself | offered)
        passed = {name: node for name, node in written.items() if name not in for_itself}
        body = layer.body
        if "parameters" in layer.header:
            # What --set passes is data, even beside templates.
            section = Node({k: v for k, v in passed.items() if v.at.file == body.at.file}, body.at)
            filled = templates.fill(section, ("with",), arguments, self.budget, layer.related)
            passed = {k: v for k, v in passed.items() if k not in section.entries}
            passed |= filled.entries
            body = templates.fill(body, (), arguments, self.budget, layer.related)

        onward = arguments | {name: Argument(name, node) for name, node in passed.items()}
        for name, offer in offered.items():
            if name not in own and not (offer.is_default and name in passed):
                onward[name] = offer.over(onward.get(name))
        for parent in layer.parents:
            self.offer(self.offers[parent], onward)
        return body

    @staticmethod
    def offer(offers: Arguments, more: Arguments) -> None:
        """Where two files share an ancestor, the later has offered first, and wins."""
        for name, argument in more.items():
            if name not in offers or (offers[name].is_default and not argument.is_default):
                offers[name] = argument

    def bind(self, parameters: Mapping[str, Parameter], offered: Arguments) -> Arguments:
        arguments: Arguments = {}
        problems: list[Diagnostic] = []
        for name, parameter in parameters.items():
            try:
                arguments[name] = parameter.bind(offered.get(name), self.budget)
            except BlueprintError as error:
                if name in offered or name not in self.misspelt:
                    problems += error.diagnostics
                if error.diagnostics[0].code == "too-large":
                    break
        if len(arguments) < len(parameters):
            raise BlueprintError(*problems)
        return arguments

    def unknown(self, layer: Layer, name: str, node: Node, known: Mapping[str, Parameter]) -> None:
        if len(self.problems) > 100:
            return
        meant = closest(name, known)
        related: Related = layer.related
        if meant:
            self.misspelt.add(meant)
            fix = f"did you mean `{meant}`?"
            related += (("declared here", known[meant].node.place),)
        elif known:
            fix = f"use {join_and(f'`{each}`' for each in known)}, or set the key itself"
            sections = dict.fromkeys(p.layer.header["parameters"].place for p in known.values())
            related += tuple(("the parameters are here", place) for place in sections)
        else:
            fix = "nothing that this file extends has parameters; set the key itself"
        message = f"no parameter is called {quoted(name)}"
        at, path = node.key_at or node.at, f"with.{name}"
        self.problems.append(
            Diagnostic("unknown-parameter", at, message, fix, path, related=related)
        )
