"""A note does not run into a progress bar."""

from ngraph.cli.errors import tell
from ngraph.utils.progress import progress


def test_a_note_gets_a_line_of_its_own(capsys):
    with progress("Reading", verbose=True):
        tell("Texts from column 'text'.")
    assert "Texts from column 'text'." in capsys.readouterr().err.splitlines()
