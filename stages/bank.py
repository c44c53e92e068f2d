"""Random rooms for training our network."""

from pgcc.lab.augmentation import bank
from stages import paths
from stages.params import Params
from stages.running import run


def main(params: Params) -> None:
    bank.write(paths.BANK, params.sizes.bank.spacings, params.sizes.bank.rooms, params.seed)


if __name__ == "__main__":
    run(main, fans_out=True)
