"""Monte Carlo studies: their design, sampling, running and summaries."""
