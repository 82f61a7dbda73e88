"""The render stage: paper/paper.qmd to paper/paper.html and paper/paper.pdf."""
