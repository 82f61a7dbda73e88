"""Known parameters: populations, the Bayes error and the two-variate LDF."""
