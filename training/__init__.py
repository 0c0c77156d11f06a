"""Tokenizer, model, training loop, sampling and export. Reads a build's plain files."""
