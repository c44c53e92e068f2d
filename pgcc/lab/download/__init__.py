"""Fetching a public corpus."""
