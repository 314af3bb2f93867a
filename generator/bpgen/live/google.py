"""GET requests to Google's APIs, with paging, retries and time-outs."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from bpgen.diagnostics import BpgenError
from bpgen.wording import printable

Json = Mapping[str, Any]

# Each API's own address, and the Terraform provider's name for the variable that overrides it.
_APIS = {
    "cloudquotas": ("https://cloudquotas.googleapis.com/v1/", "CLOUD_QUOTAS"),
    "cloudresourcemanager": ("https://cloudresourcemanager.googleapis.com/v1/", "RESOURCE_MANAGER"),
    "compute": ("https://compute.googleapis.com/compute/v1/", "COMPUTE"),
    "compute-beta": ("https://compute.googleapis.com/compute/v1/", "COMPUTE"),
    "container": ("https://container.googleapis.com/v1/", "CONTAINER"),
    "serviceusage": ("https://serviceusage.googleapis.com/v1/", "SERVICE_USAGE"),
}
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_SIGN_IN = "run `gcloud auth application-default login`"
_RETRIES = 3
_BACKOFF_SECONDS = 0.5


class UnreadableError(BpgenError):
    """Google did not say, so the thing may well exist."""


class ForbiddenError(UnreadableError):
    """Google answered 403."""


class Google:
    def __init__(self, project: str, timeout: float) -> None:
        self._project, self._timeout = project, timeout
        self._session = _session()
        self._answers: dict[str, Json | UnreadableError | None] = {}
        self._silent: dict[str, UnreadableError] = {}  # by API, so that each is waited for once

    def find(self, api: str, path: str, **query: str) -> Json | None:
        """None only where Google says that it does not exist. Nothing is asked for twice."""
        key = f"{api} {path} {query}"
        if key not in self._answers:
            self._answers[key] = self._silent.get(api) or self._ask(api, path, query)
        if isinstance(answer := self._answers[key], UnreadableError):
            raise answer
        return answer

    def get(self, api: str, path: str, **query: str) -> Json:
        if (found := self.find(api, path, **query)) is None:
            raise UnreadableError(f"{api} has no {path}")
        return found

    def each(self, api: str, path: str, key: str = "items", **query: str) -> Iterator[Json]:
        """The entries of a list, across its pages."""
        page, seen = self.get(api, path, **query), set()
        yield from page.get(key, ())
        while (token := page.get("nextPageToken")) and token not in seen:
            seen.add(token)
            page = self.get(api, path, **query, pageToken=token)
            yield from page.get(key, ())

    def _ask(self, api: str, path: str, query: Mapping[str, str]) -> Json | UnreadableError | None:
        from google.auth.exceptions import GoogleAuthError
        from requests import RequestException

        default, name = _APIS[api]
        base = os.environ.get(f"GOOGLE_{name}_CUSTOM_ENDPOINT") or default
        if api.endswith("-beta"):  # the same server, so that an override covers both
            base = f"{base.rstrip('/').rpartition('/')[0]}/beta/"
        # Cloud Quotas serves a person only on behalf of a project.
        headers = {"X-Goog-User-Project": self._project} if api == "cloudquotas" else {}
        try:
            response = self._session.get(
                f"{base.rstrip('/')}/{path}", params=query, headers=headers, timeout=self._timeout
            )
        except GoogleAuthError as error:
            raise BpgenError(f"could not sign in to Google: {error.args[0]}; {_SIGN_IN}") from None
        except RequestException as error:
            slow = "timed out" in str(error).lower()
            what = f"did not answer within {self._timeout:g} s" if slow else "could not be reached"
            return self._silent.setdefault(api, UnreadableError(f"{base} {what}"))
        return _read(api, response)


def _read(api: str, response: Any) -> Json | UnreadableError | None:
    status = response.status_code
    if status == 401:
        raise BpgenError(f"Google refused the credentials; {_SIGN_IN}")
    try:
        body = response.json()
    except ValueError:
        body = None
    # A proxy's page is not Google's word on anything, even with a 404.
    if not isinstance(body, dict) or not (response.ok or isinstance(body.get("error"), dict)):
        return UnreadableError(f"{api} answered {status}, but not as Google does")
    if response.ok:
        return body
    if status == 404:
        return None
    return (ForbiddenError if status == 403 else UnreadableError)(
        f"{api} answered {status}: {printable(str(body['error'].get('message')))}"
    )


def _session() -> Any:
    try:
        import google.auth
        from google.auth.exceptions import GoogleAuthError
        from google.auth.transport.requests import AuthorizedSession
        from google.oauth2.credentials import Credentials
        from requests.adapters import HTTPAdapter
        from urllib3 import Retry
    except ImportError:
        raise BpgenError(
            "asking Google needs the `live` extra: pip install 'google-auth[requests]'"
        ) from None

    credentials: Any
    if token := os.environ.get("GOOGLE_OAUTH_ACCESS_TOKEN", "").strip():
        credentials = Credentials(token)  # type: ignore[no-untyped-call]
    else:
        try:
            credentials, _ = google.auth.default(scopes=[_SCOPE])
        except GoogleAuthError:
            raise BpgenError(f"found no usable Google credentials; {_SIGN_IN}") from None
    session = AuthorizedSession(credentials, refresh_status_codes=())  # type: ignore[no-untyped-call]
    retry = Retry(
        total=_RETRIES,
        read=1,
        backoff_factor=_BACKOFF_SECONDS,
        status_forcelist=(429, 500, 502, 503, 504),
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session
