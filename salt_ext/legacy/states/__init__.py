"""The old states. Salt loads each file by its name."""
