"""Tokenizer, model, training loop, sampling and export. Reads a build's plain files."""

import os

# OpenMP reads this once, as torch loads. By default its threads spin while they wait for each
# other, and on a machine that is also in use that makes two of them far slower than one.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
