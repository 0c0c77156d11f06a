"""The checks that `audit` runs, a module a kind of fault."""
