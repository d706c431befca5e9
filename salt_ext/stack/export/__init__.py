"""Writes states for what exists."""
