"""Checking, comparing, patching and hiding properties. Nothing in here calls AWS."""
