"""The rules applied to a user's own data: classifiers and `qdf assess`."""
