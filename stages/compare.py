"""This run's results against a commit's or an experiment's: ``python -m stages.compare <base>``."""

from pathlib import Path

from pgcc.errors import InputError, blaming, require
from pgcc.lab.common.storage import write_text
from pgcc.lab.comparison import changes, summary
from pgcc.lab.git import git
from stages.common import paths
from stages.common.running import run
from stages.params import load
from stages.validate import freshness

OUTPUT = Path("comparison.md")
_TABLES = [paths.REPORTS / name for name in changes.TABLES]


def _commit(base: str) -> str:
    """A branch may be known only as the remote's, as in a clone of another branch."""
    experiments = git("for-each-ref", "--format=%(refname)", "refs/exps")
    named = [ref for ref in experiments.splitlines() if ref.endswith(f"/{base}")]
    for name in (base, f"origin/{base}", *named):
        if commit := git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
            return commit.strip()
    raise InputError(f"{base!r} is no commit, branch, tag or DVC experiment of this repository")


def _stored(table: Path, commit: str) -> str:
    text = git("show", f"{commit}:./{table.as_posix()}")
    require(text, f"it has no {table}; run `dvc repro` there, and commit reports/ with dvc.lock")
    return text


def main(base: str) -> None:
    OUTPUT.unlink(missing_ok=True)  # so that a refusal leaves no older comparison to be posted
    commit = _commit(base)
    with blaming(base):
        before = changes.read_figures(*(_stored(each, commit) for each in _TABLES))
    # Git also brings these tables, so unless the pipeline has run they are the base's own.
    for check in freshness.checks(load()):
        require(not (fault := check.fault()), f"the results are not those of this tree: {fault}")
    now = changes.read_figures(*(each.read_text("utf-8") for each in _TABLES))
    judged = changes.judged(before, now)
    text = summary.markdown(judged, f"{base} ({commit[:7]})")
    write_text(OUTPUT, text)
    print(text, end="", flush=True)
    require(len(changes.compared(judged)), f"no test set is the same as in {base}; see {OUTPUT}")
    worse = int((judged["verdict"] == changes.WORSE).sum())
    require(not worse, f"{worse} figures are worse than in {base}; see {OUTPUT}")


if __name__ == "__main__":
    run(main)
