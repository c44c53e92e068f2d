from pgcc.lab.augmentation import bank
from stages.bank.settings import BankSettings
from stages.common import paths
from stages.common.running import run
from stages.compute import workers


def main() -> None:
    settings = BankSettings.load()
    with workers():
        bank.write(paths.BANK, settings.size.spacings, settings.size.rooms, settings.seed)


if __name__ == "__main__":
    run(main)
