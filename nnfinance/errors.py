"""The error that our checks raise. This imports nothing, so that the command line can use it from the start."""


class Refusal(ValueError):
    """Input that one of our checks turned down. Its message names the cause and the remedy.

    Any other error comes from code, most likely an edit, so the command line shows its file and line.
    """
