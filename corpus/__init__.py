"""The recipe, and the steps that work on many books at once."""
