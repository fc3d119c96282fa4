"""Search that scores every candidate."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"search": ["build_common_tables"]}
)
