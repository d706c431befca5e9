"""Plans, applies and removes whole stacks. `commands.py` is the way in for the runner `infra`."""
