"""What an edit to `gke.authorized_networks` does to those who use the control plane."""

from collections.abc import Sequence
from ipaddress import IPv4Network, collapse_addresses

from bpgen.reviews.changeset import SettingChange
from bpgen.reviews.model import Impact
from bpgen.wording import join_and

_LOCKOUT = "Applying from any other address can lock you out before the apply has finished."
_RECONNECT = "Everyone must run the README's `get-credentials` command again."


def judge(
    setting: SettingChange, old: Sequence[str] | None, new: Sequence[str] | None
) -> SettingChange:
    """It is `restart` if anyone loses access, since they can no longer submit or manage jobs."""
    if not new:
        advice = ["This closes the public endpoint, and opens the DNS endpoint, which IAM guards."]
        advice += ["That can lock you out before the apply has finished; if so, apply again."]
        advice += [_RECONNECT]
    elif not old:
        advice = ["This opens a public endpoint to these ranges, and closes the DNS endpoint."]
        advice += [_LOCKOUT, _RECONNECT]
    elif lost := _not_covered(old, new):
        advice = [f"The public endpoint no longer admits all of {join_and(lost)}."]
        advice += ["Applying from there can lock you out before the apply has finished."]
    else:
        return setting._replace(advice=["The public endpoint still admits every old range."])
    return setting._replace(impact=Impact.RESTART, advice=advice)


def _not_covered(old: Sequence[str], new: Sequence[str]) -> list[str]:
    admitted = list(collapse_addresses(map(IPv4Network, new)))
    return [cidr for cidr in old if not any(map(IPv4Network(cidr).subnet_of, admitted))]
