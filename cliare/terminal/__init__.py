"""Internal. What all commands share: their options, their streams and their progress."""
