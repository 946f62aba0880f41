"""How things are shown. Nothing here is imported until something is."""
