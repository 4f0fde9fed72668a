"""Some hundreds of installed programs, against truth that needs no labelling."""
