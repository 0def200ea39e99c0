"""Our datasets and scorer inside other people's harnesses."""
