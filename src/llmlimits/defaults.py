"""The settings of the official release."""

NAMESPACE = "llmlimits"
RELEASE_SEED = 20270102
ROWS_PER_CELL = {"test": 100, "validation": 50, "train": 500}
CANARY = "llmlimits:canary:e7f977e0-c7c0-4489-bd80-e8c506c98281"
