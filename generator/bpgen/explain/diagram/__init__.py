"""A deployment as an SVG: services on top, then each set of pools above the rails it shares."""

from collections.abc import Iterable, Sequence

from bpgen.deployment import Deployment, Pool
from bpgen.explain.diagram.canvas import MARGIN, RIGHT, Canvas
from bpgen.explain.diagram.fabric import PORTS_HEIGHT, draw_fabric
from bpgen.explain.diagram.front import draw_services, draw_title, primary_rail
from bpgen.explain.diagram.pools import POOL_HEIGHT, draw_pool

_TRUNK = MARGIN + 14  # the primary subnet runs down the left, past every card
_GAP = 22


def diagram(deployment: Deployment) -> str:
    canvas = Canvas()
    y = draw_services(canvas, deployment, draw_title(canvas, deployment))
    rail, taps = primary_rail(y), []
    left = MARGIN + 32 if deployment.network else MARGIN
    for pools in _grouped_by_wiring(deployment):
        taps += [y + _GAP + 28 + index * POOL_HEIGHT for index in range(len(pools))]
        y = _draw_card(canvas, deployment, pools, left, y + _GAP)

    if deployment.network:
        trunk = f"M{RIGHT - 18} {rail}H{_TRUNK + 10}q-10 0 -10 10V{taps[-1]}"
        canvas.path(trunk, "primary", 2.5)
        for tap in taps:
            canvas.box(_TRUNK - 21, tap - 11, 46, 22, "primary-tint", "primary", radius=5)
            canvas.text(_TRUNK + 2, tap + 4, "nic0", "primary", 12, "bold", anchor="middle")
    if any(pool.always_on < pool.max_nodes for pool in deployment.pools):
        y += 24
        canvas.box(left, y - 10, 20, 12, None, "muted", radius=3, dashed=True)
        canvas.text(
            left + 28, y, "Created when needed, or once the reservation starts", "muted", 11
        )
        y -= 8
    return canvas.svg(f"{deployment.name}: pools, networks and storage", y + MARGIN)


def _grouped_by_wiring(deployment: Deployment) -> Iterable[Sequence[Pool]]:
    """Pools whose NICs attach to the same subnets share a card. Those with a fabric come first."""
    cards: dict[object, list[Pool]] = {}
    for pool in sorted(deployment.pools, key=lambda pool: pool.machine.fabric is None):
        fabric = pool.machine.fabric
        subnets = tuple(nic.subnet for nic in deployment.nics(pool))
        cards.setdefault((fabric and fabric.id, subnets), []).append(pool)
    return cards.values()


def _draw_card(
    canvas: Canvas, deployment: Deployment, pools: Sequence[Pool], left: float, top: float
) -> float:
    machine = pools[0].machine
    has_ports = bool(machine.fabric and deployment.network)
    bottom = top + len(pools) * POOL_HEIGHT
    canvas.box(left, top, RIGHT - left, bottom - top + PORTS_HEIGHT * has_ports, "panel", "edge")
    for index, pool in enumerate(pools):
        y = top + index * POOL_HEIGHT
        draw_pool(canvas, pool, left + 20, y)
        if has_ports or pool is not pools[-1]:
            canvas.path(f"M{left} {y + POOL_HEIGHT}H{RIGHT}", "edge", 1)
    if not has_ports:
        return bottom
    return draw_fabric(canvas, machine, deployment.nics(pools[0])[1:], left, bottom)
