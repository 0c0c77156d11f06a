"""The one error that training raises for a cause the user can mend."""


class TrainingError(Exception):
    """Its message names the cause and the mend, and is shown without a traceback."""
