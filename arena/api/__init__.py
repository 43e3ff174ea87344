"""All that the command line does, as Python. Import its names from `arena`."""
