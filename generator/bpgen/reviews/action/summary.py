"""The Markdown for the job summary and the pull request comment."""

from bpgen.reviews.action.run import Run
from bpgen.reviews.formats.markdown import escape, to_markdown

_MAX_PROBLEMS = 10


def summary(run: Run, commit: str, max_bytes: int) -> str:
    name = run.input("name")
    parts = [f"### bpgen: {escape(name)}\n" if name else "### bpgen\n"]
    if problems := run.problems[:_MAX_PROBLEMS]:
        if omitted := len(run.problems) - len(problems):
            problems.append(f"And {omitted} more.")
        parts.append("".join(f"- :x: {escape(problem)}\n" for problem in problems))
    method = "Reviewed from the plan" if run.input("plan") else "Predicted from the blueprints"
    footer = f"<sub>{method if run.report else 'Not reviewed'} at {commit}.</sub>\n"
    if run.report:
        used = len("\n".join([*parts, footer]).encode())
        parts.append(to_markdown(run.report, max_bytes - used))
    return "\n".join([*parts, footer])
