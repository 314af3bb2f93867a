"""What is done to Pods and Jobs as they are created: by GKE's multi-networking, and by Kueue."""

import json
import threading
from base64 import b64encode
from contextlib import contextmanager

from tests.rig import loopback
from tests.rig.kubernetes import collection
from tests.scheduling.kueue import QUEUE_LABEL, NotAdmittedError
from tests.scheduling.nodes import network_resources


@contextmanager
def serving(kubernetes, kueue):
    server = loopback.Server((loopback.HOST, 0), _Handler)
    server.socket = loopback.tls_context(loopback.HOST).wrap_socket(server.socket, server_side=True)
    server.kueue, server.called = kueue, False
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        kubernetes.create(_configuration(server.server_port))
        kubernetes.wait_for(lambda: _try_a_pod(kubernetes) and server.called, "the webhook")
        yield
    finally:
        server.stop()


def _try_a_pod(kubernetes):
    """The API server takes a moment to notice a new webhook."""
    pod = {"metadata": {"name": "probe"}, "spec": {"containers": [{"name": "c", "image": "c"}]}}
    return kubernetes.request("POST", collection("v1", "pods", "default") + "?dryRun=All", pod)


def _configuration(port):
    rule = {
        "operations": ["CREATE"],
        "apiGroups": ["", "batch"],
        "apiVersions": ["v1"],
        "resources": ["pods", "jobs"],
    }
    webhook = {
        "name": "rig.example.com",
        "clientConfig": {
            "url": f"https://{loopback.HOST}:{port}/",
            "caBundle": b64encode(loopback.ca_file().read_bytes()).decode(),
        },
        "rules": [rule],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "timeoutSeconds": 30,
    }
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "rig"},
        "webhooks": [webhook],
    }


def _ask_for_networks(pod):
    """Google's multi-network guide shows such a Pod as `Insufficient .../NETWORK.IP`."""
    annotation = pod["metadata"].get("annotations", {}).get("networking.gke.io/interfaces", "[]")
    resources = pod["spec"]["containers"][0].setdefault("resources", {})
    for interface in json.loads(annotation):
        if interface["network"] != "default":
            for key in ("requests", "limits"):
                resources.setdefault(key, {}).update(network_resources(interface["network"]))


class _Handler(loopback.Handler):
    def do_POST(self):
        self.server.called = True
        review = json.loads(self.read())
        request = review.pop("request")
        created, response = request["object"], {"uid": request["uid"], "allowed": True}
        try:
            if created["kind"] == "Pod":
                _ask_for_networks(created)
            elif QUEUE_LABEL in created["metadata"].get("labels", {}):
                self.server.kueue.admit(created)
            patch = json.dumps([{"op": "replace", "path": "/spec", "value": created["spec"]}])
            response |= {"patchType": "JSONPatch", "patch": b64encode(patch.encode()).decode()}
        except NotAdmittedError as error:
            response |= {"allowed": False, "status": {"message": str(error)}}
        self.send(200, json.dumps(review | {"response": response}).encode(), "application/json")
