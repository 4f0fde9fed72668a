"""Usage as trees, with the one parser, matcher and speller of argument lists."""
