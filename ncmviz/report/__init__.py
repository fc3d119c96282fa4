"""An inference for readers: the sections that the app, a notebook and the report all show."""
