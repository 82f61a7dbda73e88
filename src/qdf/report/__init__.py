"""Tables, figures, claims and numbers for the manuscript, read from the summary tables."""
