"""Our own refusals, and where any other error was raised. Nothing here is slow to import."""

import traceback
from pathlib import Path

PACKAGE = Path(__file__).parent
MOST_CALLS = 6  # enough to reach from a helper in `numerics` up to the equation that called it


class Refusal(ValueError):
    """Input that one of our checks turned down. Its message names the cause and the remedy.

    Any other error comes from code, most likely an edit, so the command line shows its file and line.
    """

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows these lines in place of the calls that led here."""
        return [f"nnfinance: {self}"]


def note_the_place(error: BaseException) -> None:
    """Add a note of the last calls within this package that led to an error, unless it has that note already."""
    heading = "It came from this code, with the latest call last:"
    if any(note.startswith(heading) for note in getattr(error, "__notes__", [])):
        return
    calls = [call for call in traceback.extract_tb(error.__traceback__) if PACKAGE in Path(call.filename).parents]
    error.add_note(heading + "\n" + "".join(traceback.format_list(calls[-MOST_CALLS:])).rstrip())
