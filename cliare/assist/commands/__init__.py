"""The `cliare assist` commands. A warm `ask` pays for what is imported here, so nothing is."""
