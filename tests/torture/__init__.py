"""The promise under seeded faults and SIGKILL: `make torture`, and a slice of it in the tests."""
