"""Probing the models of a workspace, which takes both its runs and its corpus."""
