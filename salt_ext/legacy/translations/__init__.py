"""For each old state: its arguments, and the native states that it stands for."""
