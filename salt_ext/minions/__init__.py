"""Machines as minions: the keys that the cloud vouches for, and first highstates."""
