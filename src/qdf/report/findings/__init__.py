"""The manuscript's numbers, one function for each passage.

A function that backs a conclusion also returns `check`: whether the tables support it. The
manuscript prints a warning after the sentence if they do not.
"""
