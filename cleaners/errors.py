"""The one error that curation raises for a fault the user can mend."""


class CurationError(Exception):
    """Its message names the cause and the mend, and is shown with no traceback."""
