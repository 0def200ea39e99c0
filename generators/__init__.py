"""One module or package per dataset, each registered under `llmlimits.generators`."""
