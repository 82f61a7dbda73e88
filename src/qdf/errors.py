"""The one exception that means "the input is at fault", shown to users without a traceback."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""
