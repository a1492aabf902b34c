"""A hook for MkDocs that fills in the reference of flags and of the API from the code."""

import io
import re
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

from mkdocs.structure.files import File

from cegis import cli
from cegis.jobs import options
from cegis.runtime.keywords import described

EXAMPLES = Path(__file__).parent.parent / "examples"
JOBS = {
    "synthesize": options.SynthesizeOptions,
    "simplify": options.SimplifyOptions,
    "repair": options.RepairOptions,
    "Session": options.SessionOptions,
}


def flags():
    for command in cli.COMMANDS:
        with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
            cli.dispatch([command, "--help"])
        yield f"## cegis {command}\n\n```text\n{text.getvalue()}```\n"


def api():
    yield "## The options of the jobs\n\n| Keyword | Meaning | Taken by |\n|---|---|---|"
    every = {name: entry for job in JOBS.values() for name, entry in described(job).items()}
    for name, (_, option) in every.items():
        takers = ", ".join(f"`{job}`" for job, own in JOBS.items() if name in described(own))
        yield f"| `{name}` | {option.help} | {takers} |"
    for module in ("cegis", "cegis.learning", "cegis.experiments"):
        yield f"\n## {module}\n"
        for name in import_module(module).__all__:
            yield f"::: {module}.{name}\n"


def on_files(files, config):
    """The examples lie beside the manual in a checkout, and inside it on the site."""
    for path in EXAMPLES.glob("*.*"):
        files.append(File.generated(config, f"examples/{path.name}.txt", abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, **_):
    generated = {"reference/flags.md": flags, "reference/api.md": api}.get(page.file.src_uri, list)
    markdown = re.sub(r"\]\(\.\./((?:\.\./)*examples/[^)]+)\)", r"](\1.txt)", markdown)
    return "\n".join([markdown, *generated()])
