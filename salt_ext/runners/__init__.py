"""Runners, for salt-run."""
