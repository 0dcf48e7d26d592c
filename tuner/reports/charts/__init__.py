"""Every chart, described once as a plain value, for the screen and for paper."""
