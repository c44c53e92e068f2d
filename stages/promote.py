"""Make the network that the pipeline trained the one that the package ships."""

from pgcc.errors import InputError
from pgcc.lab.common.storage import atomic_write
from pgcc.models import runtime as models
from stages import paths
from stages.params import Params
from stages.running import run

LARGEST_BYTES = 1_000_000


def main(params: Params) -> None:
    trained = paths.model(paths.EVIDENCE, params.seed)
    card, weights = models.load(trained).card, trained.read_bytes()
    if params.profile != "paper":
        raise InputError(
            f"the profile {params.profile} trains too briefly to ship; run `make weights` first"
        )
    if len(weights) > LARGEST_BYTES:
        raise InputError(f"{trained} has {len(weights)} bytes; the limit is {LARGEST_BYTES}")
    with atomic_write(models.SHIPPED) as partial:
        partial.write_bytes(weights)
    print(
        f"pgcc/{models.SHIPPED.name} is now {trained}, "
        f"trained on {len(card.speakers)} speakers of {card.corpus}."
    )


if __name__ == "__main__":
    run(main)
