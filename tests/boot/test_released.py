"""The released controller cannot start Slurm. The manual's upgrade step brings it up."""

import pytest

from tests.boot.slurm import EXAMPLE, seed_reservations
from tests.upgrade import released

pytestmark = [pytest.mark.slow, pytest.mark.boot]


def test_an_upgrade_and_a_reset_mend_it(lab):
    seed_reservations(lab)
    lab.terraform(released.render(EXAMPLE, lab.scratch / "deployments")).apply()
    controller = lab.host("controller")
    # That script gets as far as Slurm only if MariaDB has started, and keeps its data here.
    controller.run("systemctl start mariadb && cp -a /var/lib/mariadb /var/lib/mysql")
    controller.start_script()
    controller.wait_for_log("slurmdbd.service failed")
    assert "Usage: /usr/sbin/slurmdbd" in controller.journal("slurmdbd")

    lab.apply(EXAMPLE)
    controller.crash()
    lab.power_on(controller).start_script().wait_until_ready()
    assert "is UP" in lab.boot("login").run("scontrol ping")
