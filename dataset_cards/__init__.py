"""One card template per dataset."""
