"""An editor's decisions, as edits to `recipe.toml`."""
