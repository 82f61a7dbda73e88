"""The commands of dvc.yaml, one module each, so that a stage depends only on what it runs."""
