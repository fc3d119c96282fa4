"""Where a network's nodes and edges go."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"place": ["lay_out"]})
