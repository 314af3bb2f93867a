"""What goes inside a GKE cluster, and when GKE may upgrade it."""

from bpgen.blueprint.fields import KUBERNETES
from bpgen.deployment import Deployment, gke_maintenance, manifests
from bpgen.deployment.gke_components import Component, components
from bpgen.rules.registry import Problem, Problems, rule
from bpgen.units import DAY, HOUR, BadValueError, format_duration
from bpgen.wording import join_and, join_or

_AT = ("gke", "components")


def _takes(component: Component) -> set[str]:
    if component.source == "omitted":
        takes = set()
    elif component.source == "chart":
        takes = {"version", "values"}
    else:
        takes = {"image"} & component.facts.keys() if component.source == "built" else set()
    if component.pools and component.source != "omitted":
        takes.add("manifest")
    return takes | {"enabled"} | ({"sidecar_image"} & component.facts.keys())


@rule("gke-component-setting", only=KUBERNETES)
def gke_component_setting(deployment: Deployment) -> Problems:
    """A component can be changed only if the cluster needs it, and only in ways that it takes."""
    if len(deployment.pools) < len(deployment.blueprint.pools):
        return  # an unknown machine might need it
    needed = components(deployment)
    for name, stated in deployment.blueprint.gke.components.items():
        if name in needed:
            takes = _takes(needed[name])
            for key in sorted(stated.model_fields_set - takes):
                fix = f"remove it; as it stands, `{name}` takes only {join_or(sorted(takes))}"
                yield Problem((*_AT, name, key), f"`{key}` would be ignored", fix)
        elif stated.enabled:
            fix = f"remove it; this cluster has {join_and(needed) or 'no component'}"
            yield Problem((*_AT, name), f"no pool or add-on needs `{name}`", fix)


@rule("gke-component-text", only=KUBERNETES)
def gke_component_text(deployment: Deployment) -> Problems:
    """A component's `manifest` holds Kubernetes objects but no Secret, and `values` one mapping."""
    for name, stated in deployment.blueprint.gke.components.items():
        for key, check in (("manifest", _check_manifest), ("values", _check_values)):
            try:
                if (text := getattr(stated, key)) is not None:
                    check(text)
            except BadValueError as error:
                yield Problem((*_AT, name, key), f"`{key}` {error}", error.fix)


def _check_manifest(text: str) -> None:
    if any(each["kind"] == "Secret" for each in manifests.objects(text)):
        fix = "remove it, and create it with kubectl"
        raise BadValueError("holds a Secret, which would end up in Terraform's state", fix)


def _check_values(text: str) -> None:
    if len(manifests.documents(text)) > 1:
        raise BadValueError("has several documents, and Helm reads one", "remove the `---`")


@rule("gke-vendor-manifest", warns=True, only=KUBERNETES)
def gke_vendor_manifest(deployment: Deployment) -> Problems:
    """Some components work only as their vendor wrote them, so the blueprint carries a copy."""
    for name, component in components(deployment).items():
        if component.source == "missing":
            pool = component.pools[0]
            message = f"{pool.machine.title} needs `{name}`, which bpgen cannot write for you"
            fix = (
                f"paste {component.vendor} as `gke.components.{name}.manifest`, "
                "or set `enabled: false` there and install it yourself"
            )
            yield Problem(pool.at("machine"), message, fix)


@rule("gke-plugin-pair", warns=True, only=KUBERNETES)
def gke_plugin_pair(deployment: Deployment) -> Problems:
    """The TCPX and TCPXO plugins work only with the sidecar that was released with them."""
    for name, component in components(deployment).items():
        given = {"image", "sidecar_image"} & component.stated.model_fields_set
        if component.source == "built" and component.sidecar_image and len(given) == 1:
            (key,), (other,) = given, {"image", "sidecar_image"} - given
            message = f"`{key}` is changed, but `{other}` stays {getattr(component, other)}"
            yield Problem((*_AT, name, key), message, f"state `{other}` too, from the same release")


@rule("gke-maintenance-window", only=KUBERNETES)
def gke_maintenance_window(deployment: Deployment) -> Problems:
    """GKE wants 48 hours of maintenance in any 32 days, in windows of 4 hours or more."""
    window, at = deployment.blueprint.gke.maintenance, ("gke", "maintenance")
    if not gke_maintenance.SHORTEST <= window.seconds <= DAY:
        message = f"a window cannot last {format_duration(window.seconds)}"
        yield Problem((*at, "duration"), message, "give 4h to 24h")
    elif (seconds := gke_maintenance.least_open(window)) < gke_maintenance.MIN_OPEN:
        message = f"the window is open for {seconds // HOUR} hours in 32 days, and GKE needs 48"
        yield Problem(at, message, "add a day, or lengthen `duration`; one day a week needs 12h")
