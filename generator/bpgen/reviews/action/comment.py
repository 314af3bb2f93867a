"""Keeps one comment on a pull request up to date."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from github import Auth, Github, GithubException

PostResult = Literal["created", "updated", "unchanged", "skipped"]


class CommentError(Exception):
    pass


@dataclass(frozen=True)
class PullRequest:
    api: str
    repository: str
    number: int
    token: str = field(repr=False)

    def post(self, key: str, text: str, *, create: bool) -> PostResult:
        """Updates the comment for `key`. If there is none, adds one only if `create` is set."""
        marker = f"<!-- bpgen:{quote(key).replace('-', '%2D')} -->"
        body = f"{marker}\n{text}"
        auth = Auth.Token(self.token) if self.token else None
        # No retries: repeating a POST could add the comment twice.
        github = Github(auth=auth, base_url=self.api, timeout=30, per_page=100, lazy=True, retry=0)
        try:
            author = _own_login(github)
            issue = github.get_repo(self.repository).get_issue(self.number)
            for comment in issue.get_comments():
                # Check the author too, since anyone can type the marker.
                if (
                    comment.user
                    and comment.user.login == author
                    and comment.body.startswith(marker)
                ):
                    if comment.body.strip() == body.strip():
                        return "unchanged"
                    comment.edit(body)
                    return "updated"
            if not create:
                return "skipped"
            issue.create_comment(body)
            return "created"
        except GithubException as error:
            raise CommentError(f"GitHub answered {error.status}") from None
        except (OSError, RuntimeError, ValueError) as error:  # network, redirect, malformed JSON
            raise CommentError(f"the request to GitHub failed: {error}") from None


def _own_login(github: Github) -> str:
    try:
        return github.get_user().login
    except GithubException as error:
        if error.status != 403:
            raise
    # REST refuses the token of a workflow or an app, which is not a user. GraphQL knows its name.
    try:
        _, answer = github.requester.graphql_query("{viewer{login}}", {})
        return f"{answer['data']['viewer']['login'].removesuffix('[bot]')}[bot]"
    except (GithubException, KeyError, TypeError):
        return "github-actions[bot]"
