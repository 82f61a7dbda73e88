"""The sources' statements and quoted numbers, judged against our tables."""
