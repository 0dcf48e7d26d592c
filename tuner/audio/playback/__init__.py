"""Playback. No other package imports sounddevice, pulsectl or pycaw."""
