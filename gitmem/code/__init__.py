"""Ties notes to the code that they cite, and tells when that code has changed."""
