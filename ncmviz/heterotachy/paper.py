"""Moved to `accuracy`."""

from ncmviz.heterotachy.accuracy import FIGURES as FIGURES
from ncmviz.heterotachy.accuracy import heterotachy_figure as heterotachy_figure
