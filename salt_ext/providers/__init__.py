"""Clients for one API each. Nothing here knows Salt."""
