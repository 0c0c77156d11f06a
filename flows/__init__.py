"""Prefect flows and their deployments. The only package that imports prefect."""
