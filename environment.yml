# The dependencies of pyproject.toml, for conda and Binder. A test keeps the two in step.
name: ncmviz
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - hatchling
  - editables
  - anywidget>=0.11
  - bokeh>=3.9,<3.11
  - cachetools>=5.3
  - contourpy>=1.2
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - lazy-loader>=0.4
  - markdown-it-py>=3
  - markupsafe>=3
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - platformdirs>=4
  - psutil>=5.9
  - scipy>=1.13
  - toytree>=3.0.11
  - tqdm>=4.66
  - voila>=0.5.11
