"""Make the network that the pipeline trained the one that the package ships, if it is no worse."""

from pgcc.errors import blaming, require
from pgcc.lab.common.storage import atomic_write, read_json, sha256
from pgcc.lab.comparison import promotion
from pgcc.lab.comparison.changes import TABLES, read_figures
from stages.common import paths
from stages.common.running import run

LARGEST_BYTES = 1_000_000
_TABLES = [paths.REPORTS / name for name in TABLES]


def main() -> None:
    """All that it goes by is the run's record and scores, whatever params.yaml says by now."""
    require(paths.RUN.is_file(), "there are no scores to judge a network by; run `make weights`")
    record, shipped_sha256 = read_json(paths.RUN), sha256(paths.SHIPPED)
    params = record["params"]
    trained = paths.model(paths.EVIDENCE, params["seed"])
    if sha256(trained) == shipped_sha256:
        return print(f"{paths.SHIPPED} is already {trained}.")
    with blaming(f"{trained} is not promoted"):
        scored = record["training"][f"{paths.EVIDENCE}/{trained.stem}"]["sha256"]
        require(
            (scored, record["shipped_sha256"]) == (sha256(trained), shipped_sha256),
            "the last report did not score it beside the shipped network; "
            "run `dvc repro` with evaluate.shipped: true",
        )
        require(params["trainer"]["seeds"] == 1, "its scores are a mean over seeds; use one seed")
        size = trained.stat().st_size
        require(size <= LARGEST_BYTES, f"it has {size} bytes; the limit is {LARGEST_BYTES}")
        tables = (table.read_text(encoding="utf-8") for table in _TABLES)
        outcome = promotion.require_no_worse(read_figures(*tables), "trained", "pgcc")
        utterances = params["profiles"][params["profile"]]["split"]["test"]
        require(
            utterances >= promotion.LEAST_UTTERANCES,
            f"it was scored on {utterances} utterances; it takes {promotion.LEAST_UTTERANCES}",
        )
    with atomic_write(paths.SHIPPED) as partial:
        partial.write_bytes(trained.read_bytes())
    print(f"{paths.SHIPPED} is now {trained}: {outcome}.")


if __name__ == "__main__":
    run(main)
