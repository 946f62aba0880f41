"""The public objects. Each wraps one of the engine's records, and adds what a notebook needs."""
