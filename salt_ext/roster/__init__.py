"""Rosters, for salt-ssh."""
