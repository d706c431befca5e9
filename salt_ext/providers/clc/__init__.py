"""CenturyLink Cloud, API v2."""
