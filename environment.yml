# The dependencies of pyproject.toml, for conda and Binder. A test keeps the two in step.
name: ncmviz
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - hatchling
  - editables
  - anywidget>=0.11
  - bokeh>=3.10,<3.11
  - cachetools>=7.2
  - contourpy>=1.4
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - lazy-loader>=0.6
  - markdown-it-py>=4.2
  - markupsafe>=3
  - numba>=0.65,<0.69
  - numpy>=2.4
  - pandas>=3
  - platformdirs>=4.13
  - psutil>=7.2
  - scipy>=1.18
  - toytree>=3.0.11
  - tqdm>=4.70
  - voila>=0.5.11
