"""How rows are kept on disk."""
