"""The one error that the benchmark reports without a traceback."""


class BenchmarkError(Exception):
    """A run gave a wrong answer or could not finish, so its figures do not count."""
