"""Talking with a tuned model: the template, replies, prompt files and the grade log."""
