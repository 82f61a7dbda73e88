"""Building, checking and publishing the paper. Not part of the installed package."""
