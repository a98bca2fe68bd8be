"""The one exception that callers need to catch."""


class MPCNError(Exception):
    """A fault that the person can mend. The message names the cause and the remedy."""
