"""Commands that rebuild data, and check the core package."""
