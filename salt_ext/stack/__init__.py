"""Whole stacks: their order, their runs and their reports. The runner `infra` is the way in."""
