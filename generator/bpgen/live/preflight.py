"""Asks Google what a blueprint cannot be checked for offline."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bpgen.blueprint.fields import KUBERNETES, SLURM
from bpgen.blueprint.pools import CustomImage
from bpgen.catalog import Machine
from bpgen.deployment import Deployment, gke, slurm
from bpgen.deployment.images import Image, pool_image
from bpgen.deployment.requirements import requirements
from bpgen.diagnostics import KeyPath
from bpgen.live import quota, reservations
from bpgen.live.google import ForbiddenError, Google, UnreadableError
from bpgen.live.outcome import Outcome, Question, Questions, Status, Verdict, Verdicts
from bpgen.rules.gke import gke_version_too_old
from bpgen.wording import count, join_and, join_or


def preflight(google: Google, deployment: Deployment) -> Iterator[Outcome]:
    ask = partial(_project, google, deployment)
    project = Question("project", deployment.project, ("project",), ask).outcomes()
    yield from project
    if project[0].verdict.status == "error":
        return  # everything in it would be reported missing too
    asked = set()
    for question in _questions(google, deployment):
        if (question.check, question.subject) not in asked:
            asked.add((question.check, question.subject))
            yield from question.outcomes()


def _questions(google: Google, deployment: Deployment) -> Questions:
    yield Question("apis", deployment.project, ("project",), partial(_apis, google, deployment))
    nodes = list(_nodes(deployment))
    for path, machine, zone, _ in nodes:
        ask = partial(_machine, google, deployment.project, machine, zone)
        yield Question("machine", f"{machine.name} in {zone}", (*path, "machine"), ask)
    for path, machine, _, image in nodes:
        if image:
            ask = partial(_image, google, image, machine)
            yield Question("image", f"{image} on {machine.arch}", (*path, "image"), ask)
    if deployment.orchestrator in KUBERNETES:
        ask = partial(_gke_version, google, deployment)
        yield Question("gke-version", deployment.region, ("gke", "version"), ask)
    yield from quota.questions(google, deployment)
    yield from reservations.questions(google, deployment)


def _nodes(deployment: Deployment) -> Iterator[tuple[KeyPath, Machine, str, Image | None]]:
    """Each kind of VM that the blueprint puts in a zone. Vertex AI picks its own zones."""
    if deployment.orchestrator == "vertex":
        return
    for pool in deployment.pools:
        own = pool.spec.image
        stated = Image(own.project, own.family, own.name) if isinstance(own, CustomImage) else None
        yield pool.at(), pool.machine, pool.zone, stated or pool_image(deployment, pool)
    if deployment.orchestrator == "slurm":
        for key, host in slurm.hosts(deployment).items():
            yield ("slurm", key), host.machine, deployment.zone, host.image
    elif deployment.orchestrator in SLURM:
        yield ("slurm", "login"), slurm.login_machine(deployment), deployment.zone, None


def _project(google: Google, deployment: Deployment) -> Verdicts:
    path, fix = f"projects/{deployment.project}", "check the ID with `gcloud projects list`"
    try:
        found = google.find("cloudresourcemanager", path)
    except ForbiddenError as error:
        # Resource Manager answers so for a project that does not exist, too. Compute Engine tells.
        if not _is_missing(google, path):
            yield Verdict("unknown", f"may not exist, or you may not read it: {error}", fix)
            return
        found = None
    if found is None:
        yield Verdict("error", "does not exist", fix)
    elif (state := found.get("lifecycleState", "ACTIVE")) != "ACTIVE":
        yield Verdict("error", f"is {state}", "restore it, or use another")
    else:
        yield Verdict("ok", "is active")


def _is_missing(google: Google, project: str) -> bool:
    try:
        return google.find("compute", project) is None
    except UnreadableError:
        return False


def _apis(google: Google, deployment: Deployment) -> Verdicts:
    path = f"projects/{deployment.project}/services"
    services = google.each("serviceusage", path, "services", filter="state:ENABLED", pageSize="200")
    enabled = {service["name"].rpartition("/")[2] for service in services}
    needed = requirements(deployment).apis
    if off := [api for api in needed if api not in enabled]:
        fix = "the apply enables them; until then, the checks that need them are unknown"
        yield Verdict("warning", f"not enabled: {join_and(off)}", fix)
    else:
        yield Verdict("ok", f"all {count(len(needed), 'API')} are enabled")


def _machine(google: Google, project: str, machine: Machine, zone: str) -> Verdicts:
    if google.find("compute", f"projects/{project}/zones/{zone}/machineTypes/{machine.name}"):
        yield Verdict("ok", "is offered")
    elif machine.kind == "tpu" and not machine.images:
        yield Verdict("unknown", "is not listed by Compute Engine, which does not sell this TPU")
    else:
        where = (
            f"gcloud compute machine-types list --project {project} --filter name={machine.name}"
        )
        yield Verdict("error", "is not offered to this project", f"`{where}` shows where it is")


def _image(google: Google, image: Image, machine: Machine) -> Verdicts:
    found = google.find("compute", image.id)
    if found is None and image.build:
        yield Verdict("warning", "is not built yet", "run Packer first, as the README says")
        if not google.find("compute", image.build.base.id):
            yield Verdict("error", f"its base, {image.build.base}, does not exist", "set `image`")
    elif found is None:
        fix = f"`gcloud compute images list --project {image.project}` shows those that do"
        yield Verdict("error", "does not exist", fix)
    elif (arch := found.get("architecture", "").lower()) in {"arm64", "x86_64"} - {machine.arch}:
        yield Verdict("error", f"is built for {arch}", f"{machine.name} needs {machine.arch}")
    elif (state := found.get("deprecated", {}).get("state", "ACTIVE")) != "ACTIVE":
        status: Status = "warning" if state == "DEPRECATED" else "error"
        yield Verdict(status, f"is {state.lower()}", "set a newer `image`")
    else:
        yield Verdict("ok", f"is {found['name']}")


def _gke_version(google: Google, deployment: Deployment) -> Verdicts:
    """Finds the build that a new cluster would get, and holds it to the machines' floors."""
    path = f"projects/{deployment.project}/locations/{deployment.region}/serverConfig"
    config, spec = google.get("container", path), deployment.blueprint.gke
    channel = gke.cluster_settings(deployment).release_channel
    if channel == "none":
        where = "outside the channels"
        offered, default = config.get("validMasterVersions"), config.get("defaultClusterVersion")
    else:
        where = f"in the {channel} channel"
        listed = {each.get("channel"): each for each in config.get("channels", ())}
        facts = listed.get(channel.upper(), {})
        offered, default = facts.get("validVersions"), facts.get("defaultVersion")
    if not offered or not default:
        yield Verdict("unknown", f"GKE lists no versions {where}")
        return

    wanted = gke.version_numbers(spec.version or default)
    matching = [v for v in (*offered, default) if gke.version_numbers(v)[: len(wanted)] == wanted]
    if not matching and any(pool.machine.gke.custom_image for pool in deployment.pools):
        yield Verdict("unknown", f"{spec.version} is not listed; your account team may supply it")
        return
    if not matching:
        minors = sorted({gke.version_numbers(v)[:2] for v in offered})
        fix = f"a new cluster needs {join_or(f'{major}.{minor}' for major, minor in minors)}"
        yield Verdict("error", f"{spec.version} is not offered {where}", fix)
        return
    version = max(matching, key=gke.version_numbers)
    pinned = {"gke": spec.model_copy(update={"version": version})}
    as_built = replace(deployment, blueprint=deployment.blueprint.model_copy(update=pinned))
    if problem := next(iter(gke_version_too_old(as_built)), None):
        fix = "set a later `gke.version`, or a faster `gke.release_channel`"
        yield Verdict("error", problem.message, fix)
    else:
        yield Verdict("ok", f"a new cluster gets {version} {where}")
