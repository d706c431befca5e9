"""Execution modules: plain data in and out."""
