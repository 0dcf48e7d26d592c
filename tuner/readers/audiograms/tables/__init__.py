"""Read audiograms from tables. Each level is either read, or named as left out.

``proposal`` makes a mapping, with the help of ``headers``, ``columns`` and ``titles``. ``people``
divides its rows among people and dates, and ``points`` reads the levels of the chosen one.
"""
