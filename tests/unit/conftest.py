import pytest

from pgcc.cli.main import main


@pytest.fixture
def run(capsys):
    """Calls the command; gives its status, standard output and standard error."""

    def call(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call
