"""Salt states for cloud machines that converge in one run."""
