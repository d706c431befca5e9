"""Plans, waits, the journal and errors. Nothing here knows a provider."""
