"""Bayesian inference for choices. Everything here takes arrays and returns arrays.

"Birlutiu & Heskes" is A. Birlutiu and T. Heskes, "Optimal experimental design in a hierarchical
setting for probabilistic choice models". docs/methods.md describes the methods and lists the
other references.
"""
