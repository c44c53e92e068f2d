"""Make the network that the pipeline trained the one that the package ships."""

from pgcc.errors import InputError
from pgcc.lab.common.storage import atomic_write
from pgcc.models import runtime
from stages.common import paths
from stages.common.running import run
from stages.params import load

LARGEST_BYTES = 1_000_000


def main() -> None:
    params = load()
    trained = paths.model(paths.EVIDENCE, params.seed)
    card, weights = runtime.load(trained).card, trained.read_bytes()
    if params.profile != "paper":
        raise InputError(
            f"the profile {params.profile} trains too briefly to ship; run `make weights` first"
        )
    if len(weights) > LARGEST_BYTES:
        raise InputError(f"{trained} has {len(weights)} bytes; the limit is {LARGEST_BYTES}")
    with atomic_write(paths.SHIPPED) as partial:
        partial.write_bytes(weights)
    print(
        f"{paths.SHIPPED} is now {trained}, "
        f"trained on {len(card.speakers)} speakers of {card.corpus}."
    )


if __name__ == "__main__":
    run(main)
