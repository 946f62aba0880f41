"""Why things happen. Each answer is a chain of causes, read from what the engine recorded."""
