"""One module for each subject's figures, all in one style."""
