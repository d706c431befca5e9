"""The state modules that Salt loads. ``salt_io/states.py`` makes each function from a kind."""
