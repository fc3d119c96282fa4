"""Can gene trees tell a network from its reversal?"""
