"""One JSON Schema per dataset, and the schema of the manifest."""
