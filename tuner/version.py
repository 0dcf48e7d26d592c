"""The version of Tuner."""

__version__ = "0.3.0"
