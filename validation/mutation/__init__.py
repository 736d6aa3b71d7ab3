"""Mutation testing: do the laws notice a wrong formula, and does anything notice a wrong law?"""
