"""Hypothesis strategies for testing claims of your own, and the types that they generate."""

from crowdpop.theory.formulas import Item
from crowdpop.theory.worlds import World
from crowdpop.toy.datasets import Dataset
from crowdpop.toy.strategies import datasets, probabilities, tables, worlds

__all__ = ["Dataset", "Item", "World", "datasets", "probabilities", "tables", "worlds"]
