"""docs/reference/rules.md, from the rules and the examples that test them."""

import shlex

from bpgen.rules import Rule, all_rules
from scripts.pages import page, table
from tests.rules.catalogue import examples

_INTRO = (
    "Each rule, with a blueprint that breaks it (`version`, `name`, `project` and `zone` are left "
    "out) and an edit that fixes it. `waive: {CODE: reason}` turns off a warning, or an error "
    "based on facts that can become outdated. Syntax, schema, library and policy errors are in "
    "the [error reference](errors.md)."
)


def files() -> dict[str, str]:
    rules = all_rules().values()
    index = table(
        ["Rule", "Kind", "Says"], ([f"[{r.code}](#{r.code})", _kind(r), r.summary] for r in rules)
    )
    first = {example.rule: example for example in reversed(examples())}
    entries = [
        f"## {rule.code}\n\n{rule.summary}\n\n```yaml\n{first[rule.code].fails.rstrip()}\n```\n\n"
        f"Fixed by `{shlex.join(word for fix in first[rule.code].fix for word in ('--set', fix))}`."
        for rule in rules
    ]
    return {"docs/reference/rules.md": page("Rule reference", _INTRO, index, *entries)}


def _kind(rule: Rule) -> str:
    return "error, waivable" if rule.waivable and rule.severity == "error" else rule.severity
