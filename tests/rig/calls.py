"""Requests to the fake Google API, for its own tests."""

import http.client
import json
from urllib.parse import urlsplit

PROJECT = "projects/acme-ml"
NETWORKS = f"{PROJECT}/global/networks"
SUBNETS = f"{PROJECT}/regions/us-central1/subnetworks"
TEMPLATES = f"{PROJECT}/regions/us-central1/instanceTemplates"
ZONE = f"{PROJECT}/zones/us-central1-b"
CLUSTERS = f"{PROJECT}/locations/us-central1/clusters"


def call(google, verb, api, path, body=None):
    url = urlsplit(google.endpoint(api))
    connection = http.client.HTTPConnection(url.netloc)
    connection.request(verb, url.path + path, json.dumps(body) if body else None)
    response = connection.getresponse()
    answer = json.load(response)
    connection.close()
    return response.status, answer


def accept(google, *request):
    status, answer = call(google, *request)
    assert status == 200, answer
    return answer


def refusal(google, *request):
    before = google.inventory()
    status, answer = call(google, *request)
    assert status >= 400
    assert google.inventory() == before
    return answer["error"]["message"]


def network(name, profile=None):
    link = profile and f"{PROJECT}/global/networkProfiles/us-central1-b-vpc-{profile}"
    return {"name": name, "networkProfile": link}


def subnet(name, vpc, cidr="10.9.0.0/24", **more):
    return {"name": name, "network": f"{NETWORKS}/{vpc}", "ipCidrRange": cidr, **more}


def nic(name, nic_type="GVNIC", **more):
    return {"subnetwork": f"{SUBNETS}/{name}", "nicType": nic_type, **more}


def template(*nics, **more):
    machine = {"machineType": "a4-highgpu-8g", "networkInterfaces": nics, "disks": [{"boot": True}]}
    return {"name": "new", "properties": machine | more}


def group(size=0):
    versions = [{"instanceTemplate": f"{TEMPLATES}/new"}]
    return {"name": "group", "targetSize": size, "versions": versions}
