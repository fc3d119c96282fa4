"""From gene trees to a whole result: is there gene flow, between whom, and how sure is it?"""
