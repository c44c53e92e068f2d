from pgcc.errors import require
from pgcc.lab.common.storage import write_json
from stages import planning
from stages.common.running import run
from stages.common.settings import about
from stages.params import load
from stages.plan import orphans


def main() -> None:
    params = load()
    for name, network in params.networks.items():
        with about(f"networks.{name}.code"):
            require(network.code.is_file(), f"there is no file {network.code}")
    for path, content in planning.plan(params).items():
        write_json(path, content)
    orphans.remove(
        {
            "train": params.networks,
            "simulate": params.scenarios,
            "evaluate": params.scenarios,
            "score": params.recordings,
        }
    )


if __name__ == "__main__":
    run(main)
