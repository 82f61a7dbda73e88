"""Compiled inner loops. Nothing here knows about labels, files or studies."""
