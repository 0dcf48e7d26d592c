"""The step on which a returning patient opens."""
