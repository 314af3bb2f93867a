"""Keeps the credentials that people put in git URLs out of locks and messages."""

import re

# An SSH user name is not secret, but an HTTP user name is often a token.
_USER = re.compile(
    r"""(?<=://)(?:(?<!ssh://)[^/\s]+|[^/\s:"']*:[^\s@"']{0,2000}+)(?=@)""", re.IGNORECASE
)
_QUERY = re.compile(r"""(://[^\s?]{1,500}\?)([^\s"',}]+)""")


def without_credentials(url: str) -> str:
    return _USER.sub("", url).replace("://@", "://").partition("?")[0]


def masked(text: str, *urls: str) -> str:
    """Replaces credentials in `text`, including those from `urls`, with as many asterisks."""
    for url in urls:
        found = [*_USER.findall(url), *(query for _, query in _QUERY.findall(url))]
        for secret in (part for each in found for part in re.split("[:=&]", each)[::-1]):
            text = text.replace(secret, "*" * len(secret)) if len(secret) > 5 else text
    text = _USER.sub(lambda match: "*" * len(match[0]), text)
    return _QUERY.sub(lambda match: match[1] + "*" * len(match[2]), text)
