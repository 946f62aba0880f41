"""How much tfnb takes on. Each limit is above what real configurations need, and keeps a mistake from hanging."""

FILE_BYTES = 5_000_000
NESTING = 100  # brackets, blocks and templates inside one another
MODULE_DEPTH = 32
MODULE_CALLS = 10_000
INSTANCES = 500_000
COLLECTION_ITEMS = 1_000_000
STRING_LENGTH = 20_000_000
DECIMAL_EXPONENT = 10_000
