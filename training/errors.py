"""The one error that training raises for a cause the user can mend."""


class TrainingError(Exception):
    """Its message names the cause and the mend, and is shown without a traceback."""


EXTRA_MODULES = ("torch", "safetensors", "sentencepiece", "gguf")
NEEDS_EXTRA = (
    "Models need the `train` extra. In bookloom's folder, with its environment active, "
    'run: pip install ".[train]"'
)
