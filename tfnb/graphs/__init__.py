"""Which thing waits for which: the plan graph of blocks, and the apply graph of operations."""
